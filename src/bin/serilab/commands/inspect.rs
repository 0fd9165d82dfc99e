//! `serilab inspect`.

use std::path::PathBuf;

use serde_json::{Map, Value, json};
use serilab::{Result, Summary, files};
use serilab_core::text::{grouped, span};

use crate::inputs::Tables;
use crate::options::Common;
use crate::output::{Report, merged, row, table};

#[derive(clap::Args)]
pub struct Arguments {
    /// A table, an array, a .ts or ARFF file, or a zip or folder with one data set, or a model
    file: PathBuf,
    #[command(flatten)]
    tables: Tables,
}

pub fn run(arguments: &Arguments, common: &Common) -> Result<Report> {
    if let Some(card) = files::card(&arguments.file)? {
        let facts = card.facts().into_iter().map(|(name, value)| row![name.to_lowercase(), value]);
        return Ok(Report { text: table(2, facts), json: json!(card) });
    }
    let problem = arguments.tables.problem(&arguments.file, common)?;
    let summary = Summary::of(&problem.data);
    let mut report = Report { text: text(&summary), json: json(&summary) };
    if let Some(test) = problem.test.as_ref().map(Summary::of) {
        report.text += &format!("\n\n{}", text(&test));
        report.json["test"] = json(&test);
    }
    Ok(report)
}

fn json(summary: &Summary) -> Value {
    let classes: Map<_, _> =
        summary.classes.iter().map(|(class, cases)| (class.clone(), json!(cases))).collect();
    merged(summary, json!({ "classes": classes }))
}

fn text(summary: &Summary) -> String {
    let mut facts = vec![
        row!["cases", grouped(summary.cases)],
        row!["channels", grouped(summary.channels)],
        row!["steps", span(summary.min_length, summary.max_length)],
        row!["missing values", grouped(summary.missing)],
        row!["classes", grouped(summary.classes.len())],
    ];
    facts.extend(summary.classes.iter().map(|(class, cases)| row![format!("  {class}"), grouped(*cases)]));
    let optional = [("unlabelled cases", summary.unlabelled), ("groups", summary.groups)];
    facts
        .extend(optional.iter().filter(|fact| fact.1 > 0).map(|(name, number)| row![name, grouped(*number)]));
    format!("{}\n{}", summary.name, table(1, facts))
}
