//! NumPy arrays: all cases in one with their labels in another, or else one recording each.

use npyz::{DType, NpyFile, NpyHeader, Order, TypeChar};
use serilab_core::text::{count, key, listed, quoted};
use serilab_core::{Dataset, Error, Labels, Layout, Reading, Result, Role};
use serilab_formats::choices::NO_COLUMN;
use serilab_formats::text::whole_number_label;
use serilab_formats::{Builder, Choices, Input, Name};

use crate::cut::check_size;
use crate::files::Batch;
use crate::words::{self, GROUPS, LABELS};

const VALUES: [&str; 6] = ["x", "data", "signals", "series", "values", "features"];
/// Labels that change less often than this belong to steps, and not to cases.
const STEPS_PER_LABEL: usize = 200;
const MOST_CHANNELS_BY_GUESS: usize = 14;

pub enum Outcome {
    Cases(Box<Dataset>),
    /// The files, with any arrays among them as text.
    Tables(Vec<Input>),
}

fn is_array(file: &Input) -> bool {
    Name::parse(&file.name).extension == "npy"
}

fn stem(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    name.rsplit_once('.').filter(|(_, end)| end.eq_ignore_ascii_case("npy")).map_or(name, |(stem, _)| stem)
}

fn holds(path: &str, role: Role, choices: &Choices) -> bool {
    let known = if role == Role::Label {
        [LABELS[0], &["y", "ytrain", "ytest", "trainy", "testy"]].concat()
    } else {
        [GROUPS[0], &["group"]].concat()
    };
    match choices.column(role) {
        Some(chosen) => key(stem(chosen)) == key(stem(path)),
        None => words::split(stem(path)).iter().any(|word| words::is_one_of(word, &known)),
    }
}

/// Whether `other` holds the labels or groups of the array at `path`, as `y_train.npy` does for `X_train.npy`.
pub fn is_companion(path: &str, other: &str, choices: &Choices) -> bool {
    let rest = |path: &str, is_own: &dyn Fn(&str) -> bool| {
        words::split(stem(path)).into_iter().filter(|word| !is_own(word)).collect::<Vec<_>>()
    };
    [Role::Label, Role::Group].into_iter().filter(|&role| holds(other, role, choices)).any(|role| {
        let is_named_alike =
            rest(path, &|word| VALUES.contains(&word)) == rest(other, &|word| holds(word, role, choices));
        Name::parse(other).extension == "npy" && (choices.column(role).is_some() || is_named_alike)
    })
}

struct Array {
    shape: Vec<usize>,
    strides: Vec<usize>,
    numbers: Vec<f64>,
    texts: Vec<String>,
}

fn damaged(error: std::io::Error) -> Error {
    Error::new(format!("the array cannot be read ({error})"), "Save it again with numpy.save.")
}

fn shape(file: &Input) -> Result<Vec<u64>> {
    file.read(|reader| Ok(NpyHeader::from_reader(reader).map_err(damaged)?.shape().to_vec()))
}

impl Array {
    fn read(file: &Input) -> Result<Self> {
        file.read(|reader| {
            Self::parse(NpyFile::new(std::io::BufReader::new(reader)).map_err(damaged)?, file.size)
        })
    }

    fn parse(file: NpyFile<impl std::io::Read>, bytes: u64) -> Result<Self> {
        let cells: f64 = file.shape().iter().map(|&length| length as f64).product();
        let kind = match file.dtype() {
            DType::Plain(kind) if !kind.uses_pickled_array() => kind,
            _ => {
                let fix = "Save plain numbers or text, as with array.astype(float) or array.astype(str).";
                return Err(Error::new(
                    "the array holds Python objects or records, and a pickle could run code",
                    fix,
                ));
            }
        };
        if cells == 0.0 || cells * kind.num_bytes().unwrap_or(usize::MAX).max(1) as f64 > bytes as f64 {
            return Err(Error::new("the array is empty or cut short", "Save it again with numpy.save."));
        }
        check_size(cells)?;
        let shape: Vec<usize> = file.shape().iter().map(|&length| length as usize).collect();
        let stride = |axis: usize| {
            if file.order() == Order::C { &shape[axis + 1..] } else { &shape[..axis] }.iter().product()
        };
        let mut array = Self {
            strides: (0..shape.len()).map(stride).collect(),
            shape,
            numbers: Vec::new(),
            texts: Vec::new(),
        };
        macro_rules! numbers {
            ($type:ty) => {
                array.numbers =
                    file.into_vec::<$type>().map_err(damaged)?.into_iter().map(|value| value as f64).collect()
            };
        }
        match (kind.type_char(), kind.size_field()) {
            (TypeChar::Float, 4) => numbers!(f32),
            (TypeChar::Float, 8) => array.numbers = file.into_vec().map_err(damaged)?,
            (TypeChar::Int, 1) => numbers!(i8),
            (TypeChar::Int, 2) => numbers!(i16),
            (TypeChar::Int, 4) => numbers!(i32),
            (TypeChar::Int, 8) => numbers!(i64),
            (TypeChar::Uint, 1) => numbers!(u8),
            (TypeChar::Uint, 2) => numbers!(u16),
            (TypeChar::Uint, 4) => numbers!(u32),
            (TypeChar::Uint, 8) => numbers!(u64),
            (TypeChar::Bool, _) => {
                array.numbers = file.into_vec::<bool>().map_err(damaged)?.into_iter().map(f64::from).collect()
            }
            (TypeChar::UnicodeStr | TypeChar::ByteStr, _) => {
                array.texts = file.into_vec().map_err(damaged)?
            }
            _ => {
                return Err(Error::new(
                    format!("Serilab cannot read arrays of the type {kind}"),
                    "Save it with array.astype(float).",
                ));
            }
        }
        Ok(array)
    }

    fn at(&self, index: &[usize]) -> f64 {
        self.numbers[index.iter().zip(&self.strides).map(|(index, stride)| index * stride).sum::<usize>()]
    }

    /// A name per row. A row of several numbers is one-hot.
    fn tags(&self, rows: usize) -> Result<Vec<Option<String>>> {
        let width = self.shape.iter().skip(1).product::<usize>();
        if self.shape.first() != Some(&rows) || self.shape.len() > 2 || width > 1 && self.numbers.is_empty() {
            return Err(Error::new(
                format!("its shape is {:?}, and the values have {}", self.shape, count(rows, "row")),
                "Give each row one entry.",
            ));
        }
        let tag = |row: usize| match self.texts.get(row) {
            Some(text) => Some(text.clone()).filter(|text| !text.is_empty()),
            None if width > 1 => (0..width)
                .rev()
                .max_by(|&a, &b| self.at(&[row, a]).total_cmp(&self.at(&[row, b])))
                .map(|class| class.to_string()),
            None => Some(self.at(&[row]))
                .filter(|code| !code.is_nan())
                .map(|code| whole_number_label(&code.to_string()).into_owned()),
        };
        Ok((0..rows).map(tag).collect())
    }

    /// A row per step, with these named columns after the channels.
    fn table(&self, steps_first: Option<bool>, tags: &[(&str, &Vec<Option<String>>)]) -> Vec<u8> {
        let shape = [0, 1].map(|axis| self.shape.get(axis).copied().unwrap_or(1));
        let is_turned = !steps_first.unwrap_or(shape[0] >= shape[1]) && self.shape.len() > 1;
        let (steps, channels) = (shape[usize::from(is_turned)], shape[usize::from(!is_turned)]);
        let mut table = csv::Writer::from_writer(Vec::new());
        let mut write = |row: Vec<String>| table.write_record(row).expect("rows have one length");
        write(
            (0..channels)
                .map(|channel| format!("channel {channel}"))
                .chain(tags.iter().map(|tag| tag.0.to_owned()))
                .collect(),
        );
        for step in 0..steps {
            let value =
                |channel| self.at(&if is_turned { [channel, step] } else { [step, channel] }).to_string();
            write(
                (0..channels)
                    .map(value)
                    .chain(tags.iter().map(|tag| tag.1[step].clone().unwrap_or_default()))
                    .collect(),
            );
        }
        table.into_inner().expect("memory takes any bytes")
    }
}

pub fn read(batch: &Batch, choices: &Choices) -> Result<Outcome> {
    let files = &batch.files;
    if !files.iter().all(is_array) {
        return Ok(Outcome::Tables(recordings(files, choices)));
    }
    let named = |role| {
        files
            .iter()
            .find(|file| holds(&file.name, role, choices) && shape(file).is_ok_and(|shape| shape.len() < 3))
    };
    let size = |file: &&Input| (shape(file).map_or(0, |shape| shape.len()).min(3), file.size);
    let is_many = files.iter().filter(|file| shape(file).is_ok_and(|shape| shape.len() > 1)).count() > 2
        || files.len() > 6;
    if is_many && !files.iter().any(|file| words::mentions(stem(&file.name), &VALUES[..1])) {
        return Ok(Outcome::Tables(recordings(files, choices)));
    }
    let (mut labels, groups) = (named(Role::Label), named(Role::Group));
    let is_free = |file: &&Input| [labels, groups].iter().flatten().all(|taken| taken.name != file.name);
    let mut free: Vec<&Input> = files.iter().filter(is_free).collect();
    free.sort_by_key(size);
    let source = free.pop().unwrap_or(&files[0]);
    for (role, found) in [(Role::Label, labels), (Role::Group, groups)] {
        if let Some(name) =
            choices.column(role).filter(|name| found.is_none() && !name.eq_ignore_ascii_case(NO_COLUMN))
        {
            let names = listed(files.iter().map(|file| quoted(stem(&file.name))));
            return Err(Error::new(
                format!("there is no array {}", quoted(name)),
                format!("The arrays are {names}."),
            ));
        }
    }
    if labels.is_none() && choices.column(Role::Label).is_none() && free.len() == 1 {
        labels = free.pop();
    }
    let values = Array::read(source)?;
    if !(1..=3).contains(&values.shape.len()) || values.numbers.is_empty() {
        return Err(Error::new(
            "the array is not numbers in one to three dimensions",
            "Save cases × channels × steps.",
        )
        .in_file(&source.name));
    }
    let tags = |file: Option<&Input>| {
        file.map(|file| Array::read(file)?.tags(values.shape[0]).map_err(|error| error.in_file(&file.name)))
            .transpose()
    };
    let (label_tags, group_tags) = (tags(labels)?, tags(groups)?);
    if has_steps_in_rows(&values.shape, label_tags.as_deref(), choices) {
        let tags = [("label", &label_tags), ("group", &group_tags)]
            .into_iter()
            .filter_map(|(name, tags)| Some((name, tags.as_ref()?)));
        let tags: Vec<_> = tags.collect();
        let steps_first = if tags.is_empty() { choices.steps_first } else { Some(true) };
        return Ok(Outcome::Tables(vec![Input::of_bytes(&source.name, values.table(steps_first, &tags))]));
    }
    let mut data = cases(&batch.name, &values, label_tags.as_deref(), choices)
        .map_err(|error| error.in_file(&source.name))?;
    for (start, file, flag) in [("Classes", labels, "label"), ("Subjects", groups, "group")] {
        data.notes[0]
            .extend(file.map(|file| format!(" {start} from {} (--{flag}).", quoted(stem(&file.name)))));
    }
    let others = listed(free.iter().map(|file| quoted(stem(&file.name))));
    data.notes[0].extend((!others.is_empty()).then(|| format!(" Left out {others}.")));
    Ok(Outcome::Cases(Box::new(data.with_groups(group_tags.map(Labels::new)))))
}

fn has_steps_in_rows(shape: &[usize], labels: Option<&[Option<String>]>, choices: &Choices) -> bool {
    let layout = choices
        .layout
        .or(choices.window.map(|_| Layout::Continuous))
        .or(choices.like.as_ref().map(|like| like.layout));
    let runs = labels.map_or(1, |labels| labels.chunk_by(|a, b| a == b).count());
    match shape {
        [rows, columns] => layout
            .map_or(*columns <= MOST_CHANNELS_BY_GUESS && *rows >= STEPS_PER_LABEL * runs, |layout| {
                layout != Layout::Wide
            }),
        _ => shape.len() == 1,
    }
}

/// Each array is turned into text only when it is read.
fn recordings(files: &[Input], choices: &Choices) -> Vec<Input> {
    let as_text = |file: &Input| {
        let (array, steps_first) = (file.clone(), choices.steps_first);
        Input::new(file.name.clone(), file.size, move |consume| match Array::read(&array)? {
            array if (1..3).contains(&array.shape.len()) && array.texts.is_empty() => {
                consume(&mut &array.table(steps_first, &[])[..]);
                Ok(())
            }
            _ => Err(Error::new(
                "the array is not one recording",
                "Save steps × channels, or open this file alone.",
            )),
        })
    };
    files.iter().map(|file| if is_array(file) { as_text(file) } else { file.clone() }).collect()
}

fn cases(
    name: &str,
    values: &Array,
    labels: Option<&[Option<String>]>,
    choices: &Choices,
) -> Result<Dataset> {
    let chosen = choices.steps_first.or(choices.like.as_ref().and_then(|like| like.steps_first));
    // There are usually fewer channels than steps.
    let steps_first = values.shape.get(2).map(|&last| chosen.unwrap_or(values.shape[1] > last));
    let is_turned = steps_first != Some(false);
    let lengths = [values.shape[1], values.shape.get(2).copied().unwrap_or(1)];
    let (channels, steps) = (lengths[usize::from(is_turned)], lengths[usize::from(!is_turned)]);
    let mut builder = Builder::default();
    for case in 0..values.shape[0] {
        for channel in 0..channels {
            let value = |step| {
                values.at(&if is_turned { [case, step, channel] } else { [case, channel, step] }) as f32
            };
            builder.values.extend((0..steps).map(value));
            builder.end_channel();
        }
        let fix = "Replace it, with NaN for a missing value, or remove the case.";
        if builder.values.iter().any(|value| value.is_infinite()) {
            return Err(Error::new(format!("case {case} has a value that is infinite or too large"), fix));
        }
        builder
            .end_case(labels.and_then(|labels| labels[case].as_deref()))
            .map_err(|error| Error::new(format!("at case {case}, {}", error.problem), fix))?;
    }
    let axes = match steps_first {
        None => "cases × steps (--layout)",
        Some(true) => "cases × steps × channels (--axes)",
        Some(false) => "cases × channels × steps (--axes)",
    };
    builder.notes.push(format!("Read the array of shape {:?} as {axes}.", values.shape));
    let mut data = builder.finish(name)?;
    data.reading = Some(Reading { steps_first, ..Reading::new(Layout::Wide) });
    Ok(data)
}
