//! Settings files: YAML with a line for each setting.

use std::path::{Path, PathBuf};

use saphyr_parser::{Event, Parser};
use serilab_core::text::quoted;

use crate::{Device, Error, Recipe, Result, files, params, spec};

const FORM: &str = "Write one setting to a line, such as `epochs: 300`.";

/// All that a file can say. What it leaves out is empty.
#[derive(Debug, Clone, Default)]
pub struct Settings {
    pub model: Option<String>,
    pub seed: Option<u64>,
    pub device: Option<Device>,
    pub folds: Option<u32>,
    pub datasets: Vec<String>,
    /// Relative paths in a file start from its own folder.
    pub data: Option<PathBuf>,
    pub out: Option<PathBuf>,
    pub from: Vec<PathBuf>,
    /// The method's own settings.
    entries: Vec<Entry>,
    file: String,
}

#[derive(Debug, Clone)]
struct Entry {
    key: String,
    /// One, unless it is a list.
    values: Vec<String>,
    line: usize,
}

impl Settings {
    /// The settings that repeat a run of `recipe`, which should be complete.
    pub fn of(recipe: &Recipe, seed: u64) -> Self {
        let entry = |(key, value): (&String, &String)| Entry {
            key: key.clone(),
            values: value.split(',').map(String::from).collect(),
            line: 0,
        };
        Self {
            model: Some(recipe.method.clone()),
            seed: Some(seed),
            entries: recipe.settings.iter().map(entry).collect(),
            ..Self::default()
        }
    }

    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&files::read(path)?)
    }

    pub fn parse(file: &crate::formats::File) -> Result<Self> {
        let path = Path::new(&file.name);
        let mut settings = Self { file: file.name.clone(), ..Self::default() };
        let text = crate::formats::any_encoding(&file.bytes).map_err(|error| error.in_file(&file.name))?;
        for entry in entries(&text).map_err(|error| error.in_file(&file.name))? {
            let line = entry.line;
            settings
                .take(entry, path.parent().unwrap_or(path))
                .map_err(|error| error.at_line(line).in_file(&file.name))?;
        }
        Ok(settings)
    }

    fn take(&mut self, entry: Entry, folder: &Path) -> Result<()> {
        let text = entry.values.join(",");
        let wrong = |allowed: &str| {
            Error::new(format!("`{}` cannot be {}", entry.key, quoted(&text)), format!("Use {allowed}."))
        };
        match entry.key.as_str() {
            "model" => self.model = Some(spec(&text)?.id.to_owned()),
            "seed" => self.seed = Some(text.parse().map_err(|_| wrong("a whole number"))?),
            "device" => self.device = Some(Device::named(&text).ok_or_else(|| wrong("auto or cpu or gpu"))?),
            "folds" => {
                self.folds = Some(
                    text.parse()
                        .ok()
                        .filter(|&folds| folds > 1)
                        .ok_or_else(|| wrong("a whole number from 2"))?,
                )
            }
            "datasets" => self.datasets = text.split(',').map(|name| name.trim().to_owned()).collect(),
            "data" => self.data = Some(folder.join(text)),
            "out" => self.out = Some(folder.join(text)),
            "from" => self.from = entry.values.iter().map(|path| folder.join(path)).collect(),
            _ => self.entries.push(entry),
        }
        Ok(())
    }

    /// `recipe` with the method's settings from this file, each checked at its line.
    pub fn apply(&self, mut recipe: Recipe) -> Result<Recipe> {
        let declared = params(spec(&recipe.method)?);
        for Entry { key, values, line } in &self.entries {
            let alone = [(key.clone(), values.join(","))].into();
            serilab_core::Params::check(&declared, &alone)
                .map_err(|error| error.at_line(*line).in_file(&self.file))?;
            recipe.settings.extend(alone);
        }
        Ok(recipe)
    }

    /// The file's text. It names no device, since a run can be repeated on any.
    pub fn to_yaml(&self) -> String {
        // JSON's strings are YAML's too.
        let quote = |text: &str| serde_json::json!(text).to_string();
        let path =
            |path: &PathBuf| quote(&std::path::absolute(path).unwrap_or(path.clone()).to_string_lossy());
        let general = [
            ("model", Vec::from_iter(self.model.clone())),
            ("seed", self.seed.iter().map(u64::to_string).collect()),
            ("folds", self.folds.iter().map(u32::to_string).collect()),
            ("datasets", self.datasets.iter().map(|name| quote(name)).collect()),
            ("data", self.data.iter().map(path).collect()),
            ("from", self.from.iter().map(path).collect()),
        ];
        let line = |(key, values): (&str, Vec<String>)| match &values[..] {
            [] => String::new(),
            [value] => format!("{key}: {value}\n"),
            values => format!("{key}: [{}]\n", values.join(", ")),
        };
        general
            .into_iter()
            .chain(self.entries.iter().map(|entry| (entry.key.as_str(), entry.values.clone())))
            .map(line)
            .collect()
    }
}

/// Every key with its value or list of values. A heading over further keys only groups them.
fn entries(text: &str) -> Result<Vec<Entry>> {
    let (mut entries, mut open, mut depth, mut in_list) = (Vec::<Entry>::new(), None::<Entry>, 0, false);
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| {
            Error::new(format!("this is not YAML ({})", error.info()), FORM).at_line(error.marker().line())
        })?;
        let line = span.start.line();
        match (event, &mut open) {
            (Event::Scalar(key, ..), None) if depth > 0 => {
                let key = key.to_ascii_lowercase().replace('-', "_");
                if let Some(first) = entries.iter().find(|entry| entry.key == key) {
                    let problem = format!("{} is already set on line {}", quoted(&key), first.line);
                    return Err(Error::new(problem, "Remove one of the two.").at_line(line));
                }
                open = Some(Entry { key, values: Vec::new(), line });
            }
            (Event::Scalar(value, ..), Some(entry)) => {
                entry.values.push(value.into_owned());
                entries.extend(open.take_if(|_| !in_list));
            }
            (Event::SequenceStart(..), Some(_)) if !in_list => in_list = true,
            (Event::SequenceEnd, _) => {
                in_list = false;
                entries.extend(open.take());
            }
            (Event::MappingStart(..), _) if !in_list => (open, depth) = (None, depth + 1),
            (Event::MappingEnd, _) => depth -= 1,
            (Event::Scalar(..) | Event::SequenceStart(..) | Event::MappingStart(..) | Event::Alias(_), _) => {
                return Err(Error::new("this is not a setting", FORM).at_line(line));
            }
            _ => {}
        }
    }
    if entries.is_empty() { Err(Error::new("it holds no setting", FORM).at_line(1)) } else { Ok(entries) }
}
