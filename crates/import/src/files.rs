//! Which files hold data, once zips and workbooks are opened, and which split each belongs to.

use serilab_core::text::{listed, quoted};
use serilab_core::{Error, Result};
use serilab_formats::tables::{ARRAYS, TEXTS, WORKBOOKS};
use serilab_formats::{Choices, Input, Name, Split};

use crate::records::Reach;
use crate::words::{self, SIDE_FILES};
use crate::{Attempt, arrays, describe, tables, workbook};

/// A zip may hold a zip per recording, and that a workbook.
const MOST_NESTING: usize = 3;

pub struct Files {
    pub set: String,
    pub sheets: Vec<String>,
    /// There is at least one, and training comes first.
    pub splits: Vec<(Option<Split>, Batch)>,
}

/// The files of one split.
#[derive(Clone)]
pub struct Batch {
    pub name: String,
    pub files: Vec<Input>,
    notes: Vec<String>,
}

impl Files {
    pub fn gather(inputs: &[Input], choices: &Choices) -> Result<Self> {
        let mut found = Found { choices, files: Vec::new(), sheets: Vec::new(), notes: Vec::new() };
        inputs.iter().for_each(|input| found.add(input, MOST_NESTING));
        let Found { mut files, sheets, mut notes, .. } = found;
        let name = match inputs {
            [only] => only.name.clone(),
            _ => common_folder(inputs).trim_end_matches('/').to_owned(),
        };
        if files.len() > 1 {
            let start = common_folder(&files).len();
            let others = files.extract_if(.., |file| !holds_data(&file.name, start));
            let others = listed(others.map(|file| quoted(&file.name[start..])));
            notes.extend((!others.is_empty()).then(|| format!("Passed over {others}: not data.")));
        }
        if files.is_empty() {
            let fix = "Use CSV, Excel, NumPy, .ts or ARFF files.";
            return Err(Error::new("no file here holds a table or an array", fix).in_file(&name));
        }
        files.sort_by_cached_key(|file| words::natural_order(&file.name));
        let start = common_folder(&files).len();
        let of_split = |split| {
            files.iter().filter(|file| split_of(&file.name[start..]) == Some(split)).cloned().collect()
        };
        let pair: [Vec<Input>; 2] = [Split::Train, Split::Test].map(of_split);
        let is_pair =
            pair.iter().all(|files| !files.is_empty()) && pair[0].len() + pair[1].len() == files.len();
        let name = if name.is_empty() { "recordings".to_owned() } else { name };
        let batch = |files: Vec<Input>, side: &str| {
            let name = match &files[..] {
                [only] if inputs.len() > 1 || is_pair => only.name.clone(),
                _ => format!("{name}{side}"),
            };
            Batch { name, files, notes: notes.clone() }
        };
        let Name { set, split, .. } =
            Name::parse(if inputs.len() == 2 && is_pair { &inputs[0].name } else { &name });
        let splits = match pair {
            [train, test] if is_pair => {
                vec![
                    (Some(Split::Train), batch(train, " (training)")),
                    (Some(Split::Test), batch(test, " (test)")),
                ]
            }
            _ => vec![(split, batch(files, ""))],
        };
        Ok(Self { set, sheets, splits })
    }
}

impl Batch {
    pub fn size(&self) -> u64 {
        self.files.iter().map(|file| file.size).sum()
    }

    pub fn read(&self, choices: &Choices, reach: &mut Reach<'_>) -> Attempt {
        let mut attempt = match arrays::read(self, choices) {
            Ok(arrays::Outcome::Cases(data)) => Ok(*data).into(),
            Ok(arrays::Outcome::Tables(files)) => tables::read(&self.name, &files, choices, reach),
            Err(error) => Err(error).into(),
        };
        if let Ok(data) = &mut attempt.data {
            data.notes
                .extend(self.notes.iter().cloned().chain(describe::near_twins(data)).collect::<Vec<_>>());
        }
        attempt.data = attempt.data.map_err(|error| error.in_file(&self.name));
        attempt
    }
}

struct Found<'a> {
    choices: &'a Choices,
    files: Vec<Input>,
    sheets: Vec<String>,
    notes: Vec<String>,
}

impl Found<'_> {
    fn add(&mut self, input: &Input, depth: usize) {
        let Name { set, extension, .. } = Name::parse(&input.name);
        let within = match extension.as_str() {
            // What Office leaves beside an open file.
            _ if set.starts_with("~$") => return,
            "zip" | "npz" if depth > 0 => input.entries(),
            kind if WORKBOOKS.contains(&kind) && depth > 0 => {
                workbook::sheets(input, self.choices, &mut self.sheets, &mut self.notes)
            }
            _ => return self.files.push(input.clone()),
        };
        match within {
            Ok(sheets) if WORKBOOKS.contains(&extension.as_str()) => self.files.extend(sheets),
            Ok(entries) => entries.iter().for_each(|entry| self.add(entry, depth - 1)),
            // It fails again when it is read, and so counts as one bad file.
            Err(error) => self.files.push(Input::new(input.name.clone(), 0, move |_| Err(error.clone()))),
        }
    }
}

/// The path counts from `start`, since the folders above are not the data's.
fn holds_data(path: &str, start: usize) -> bool {
    let Name { set, extension, .. } = Name::parse(path);
    let is_aside = |part: &str| SIDE_FILES.contains(&part.to_lowercase().as_str());
    let is_sheet = path.split('/').any(|part| WORKBOOKS.contains(&Name::parse(part).extension.as_str()));
    let kinds = [&TEXTS[..], &ARRAYS, &["zip"]].concat();
    (is_sheet || kinds.contains(&extension.as_str()))
        && !is_aside(&set)
        && !path[start..].split('/').any(is_aside)
}

/// With its final slash.
pub fn common_folder(files: &[Input]) -> &str {
    let first = files.first().map_or("", |file| &file.name);
    let mut folders = first.rmatch_indices('/').map(|(end, _)| &first[..=end]);
    folders.find(|folder| files.iter().all(|file| file.name.starts_with(folder))).unwrap_or("")
}

fn split_of(path: &str) -> Option<Split> {
    words::split(path).iter().find_map(|word| match word.trim_matches(['x', 'y']) {
        "train" | "training" => Some(Split::Train),
        "test" | "testing" => Some(Split::Test),
        _ => None,
    })
}
