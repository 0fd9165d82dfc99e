//! NumPy arrays: all cases in one with their labels in another, or else one recording each.

use serilab_core::text::{key, listed, quoted};
use serilab_core::{Dataset, Error, Labels, Layout, Reading, Result, Role};
use serilab_formats::choices::NO_COLUMN;
use serilab_formats::{Builder, Choices, Input, Name};

use crate::files::Batch;
use crate::npy::{Array, shape};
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
