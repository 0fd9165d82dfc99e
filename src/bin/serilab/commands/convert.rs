//! `serilab convert`.

use std::path::PathBuf;

use serde_json::json;
use serilab::Result;
use serilab::files::Destination;
use serilab::formats::Format;
use serilab_core::text::count;

use crate::inputs;
use crate::options::Common;
use crate::output::{self, Report};

#[derive(clap::Args)]
pub struct Arguments {
    /// The file to read
    input: PathBuf,
    /// The .ts or .arff file to write; from a zip with both splits, _TRAIN and _TEST are added
    output: PathBuf,
}

pub fn run(Arguments { input, output }: &Arguments, common: &Common) -> Result<Report> {
    let format = Format::of(&output.to_string_lossy())?;
    let problem = inputs::problem(input, &common.columns())?;
    let with_suffix = |suffix: &str| {
        let [stem, extension] =
            [output.file_stem(), output.extension()].map(|part| part.unwrap_or_default().display());
        output.with_file_name(format!("{stem}_{suffix}.{extension}"))
    };
    let splits = match &problem.test {
        None => vec![(output.clone(), &problem.data)],
        Some(test) => vec![(with_suffix("TRAIN"), &problem.data), (with_suffix("TEST"), test)],
    };
    if format == Format::Ts && problem.data.groups().is_some() {
        output::tell("note", "A .ts file has no place for groups, so scores from it will not be by group.");
    }
    let mut text = String::new();
    for (path, data) in &splits {
        Destination::new(path, &[input, data.name.as_ref()])?.write(format.write(data)?.as_bytes())?;
        text += &format!("Wrote {} to {}\n", count(data.len(), "case"), path.display());
    }
    let written: Vec<_> = splits.iter().map(|(path, _)| path.to_string_lossy()).collect();
    Ok(Report { text, json: json!({ "written": written }) })
}
