//! `serilab convert`.

use std::path::PathBuf;

use serde_json::json;
use serilab::Result;
use serilab::files::Destination;
use serilab::formats::Format;
use serilab_core::text::count;

use crate::inputs::Tables;
use crate::options::Common;
use crate::output::{self, Report};

#[derive(clap::Args)]
pub struct Arguments {
    /// The file to read
    input: PathBuf,
    /// The .ts or .arff file to write; from a zip with both splits, _TRAIN and _TEST are added
    output: PathBuf,
    #[command(flatten)]
    tables: Tables,
}

pub fn run(Arguments { input, output, tables }: &Arguments, common: &Common) -> Result<Report> {
    let format = Format::of(&output.to_string_lossy())?;
    let problem = tables.problem(input, common)?;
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
    if problem.data.is_windowed() {
        output::tell(
            "note",
            "The new file does not say which windows share a recording, so a score from it may be too high.",
        );
    }
    let mut text = String::new();
    for (path, data) in &splits {
        Destination::new(path, &[input, data.name.as_ref()])?.write(format.write(data)?.as_bytes())?;
        text += &format!("Wrote {} to {}\n", count(data.len(), "case"), path.display());
    }
    let written: Vec<_> = splits.iter().map(|(path, _)| path.to_string_lossy()).collect();
    Ok(Report { text, json: json!({ "written": written }) })
}
