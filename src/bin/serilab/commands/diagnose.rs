//! `serilab diagnose`.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use serilab::analysis::pooled::closest;
use serilab::files::Destination;
use serilab::formats::Name;
use serilab::{Diagnose, Diagnosis, Illustrate, Result};

use crate::inputs::Tables;
use crate::options::{Common, setting};
use crate::output::{self, Report, row, table};

#[derive(clap::Args)]
pub struct Arguments {
    /// The training file, a folder or zip of recordings, or one with _TRAIN and _TEST files
    train: PathBuf,
    /// The test file, to look for a shift
    test: Option<PathBuf>,
    /// Also write a report with the pictures, as one HTML file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// elbow=pairwise|sum, prototype=mean|median|mad or threshold=0.5; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = setting)]
    set: Vec<(String, String)>,
    #[command(flatten)]
    tables: Tables,
}

pub fn run(arguments: &Arguments, common: &Common) -> Result<Report> {
    let problem = arguments.tables.pair(&arguments.train, arguments.test.as_deref(), common)?;
    let read = [&problem.data].into_iter().chain(&problem.test).map(|data| Path::new(&data.name));
    let inputs: Vec<&Path> = read.chain([&*arguments.train]).chain(arguments.test.as_deref()).collect();
    let destination = arguments.out.as_ref().map(|out| Destination::new(out, &inputs)).transpose()?;
    let diagnosis = common.run(Diagnose { settings: arguments.set.iter().cloned().collect() }, &problem)?;
    output::notes(&diagnosis.survey.notes);
    if let Some(destination) = destination {
        let (title, illustrations) =
            (&Name::parse(&problem.data.name).set, common.run(Illustrate::new(&diagnosis), &problem)?);
        destination
            .write(serilab::Report { title, diagnosis: &diagnosis, illustrations }.html().as_bytes())?;
    }
    Ok(Report { text: text(&diagnosis), json: json(&diagnosis) })
}

fn text(diagnosis: &Diagnosis) -> String {
    let verdict = diagnosis.verdict();
    let findings = verdict.findings.iter().map(|finding| {
        let setting =
            finding.setting.map(|(key, value)| format!(" (--set {key}={value})")).unwrap_or_default();
        format!("{}: {}{setting}\n", finding.topic, finding.text)
    });
    let numbers = diagnosis
        .survey
        .shape()
        .into_iter()
        .chain(diagnosis.measures())
        .map(|(name, value)| row![name, value]);
    format!("{}.\n\n{}\n{}", verdict.difficulty.headline(), findings.collect::<String>(), table(2, numbers))
}

fn json(diagnosis: &Diagnosis) -> Value {
    let Diagnosis { survey, pooled, .. } = diagnosis;
    let of_steps = |steps: &[usize]| 100.0 * steps.len() as f64 / survey.steps as f64;
    let (mean_shift, least_shift) = diagnosis.train_test_dtw().unzip();
    json!({
        "relevant_channels": survey.elbow.kept,
        "relevant_features_f_percent": of_steps(&pooled.f_steps),
        "relevant_features_mi_percent": of_steps(&pooled.mi_steps),
        "min_euclidean": closest(&pooled.euclidean).1,
        "min_dtw": closest(&pooled.dtw).1,
        "min_euclidean_channels_apart": closest(&pooled.channels_apart).1,
        "train_test_dtw": mean_shift,
        "train_test_dtw_min": least_shift,
        "train_test_dtw_by_class": pooled.train_test_dtw,
        "relevant_steps": { "f_test": pooled.f_steps, "mi": pooled.mi_steps },
        "distances": { "euclidean": pooled.euclidean, "dtw": pooled.dtw, "channels_apart": pooled.channels_apart },
        "significant_channels": survey.significant(),
        "channels": survey.channels,
        "channel_distances": survey.elbow.distances,
        "classes": survey.classes,
        "train_sizes": survey.train_sizes,
        "test_sizes": survey.test_sizes,
        "steps": survey.steps,
        "majority_baseline": survey.majority_baseline(),
        "probes": diagnosis.probes,
        "shift": diagnosis.shift,
        "outliers": diagnosis.outliers,
        "stationarity": diagnosis.stationarity,
        "verdict": diagnosis.verdict(),
        "settings": survey.settings,
        "notes": survey.notes,
    })
}
