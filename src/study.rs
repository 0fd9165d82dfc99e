//! The tables of the study *Visualizing the Machine Learning Process in Multichannel Time Series Classification*,
//! with our values beside the printed ones.

use std::path::Path;

use serilab_core::text::number;

use crate::comparison::{Cell, DIAGNOSTICS, Gatherer, Measures, Results, SHAPE};
use crate::formats::any_encoding;
use crate::formats::grid::Grid;
use crate::{Entry, Result, Sheet, files};

/// Our name for each classifier, and the study's.
pub const CLASSIFIERS: [(&str, &str); 6] = [
    ("rocket", "ROCKET"),
    ("cnn", "CNN-1D"),
    ("lstm", "LSTM"),
    ("resnet", "ResNet"),
    ("inceptiontime", "InceptionTime"),
    ("transformer", "Transformer"),
];
pub const RUNS: u32 = 10;

/// Reads the printed values from `study_accuracy.csv`, `study_datasets.csv` and `study_diagnostics.csv`.
pub fn printed(folder: &Path) -> Result<Results> {
    let mut gatherer = Gatherer::new(any_encoding);
    gatherer.add(&files::read(&folder.join("study_accuracy.csv"))?)?;
    let mut printed = gatherer.finish();
    for name in ["study_datasets.csv", "study_diagnostics.csv"] {
        let file = files::read(&folder.join(name))?;
        printed.measures.read(&Grid::read(&file.name, &any_encoding(&file.bytes)?)?)?;
    }
    Ok(printed)
}

pub fn tables(ours: &Results, printed: &Results, datasets: &[String]) -> Vec<Sheet> {
    let measures = |name, title: &str, caption: &str, columns: &[(&str, &str)]| {
        let cell = |set: &str, key: &str| {
            let text = |measures: &Measures| {
                measures
                    .get(set, key)
                    .map(|value| if value.fract() == 0.0 { value.to_string() } else { number(value) })
            };
            Entry::from(beside(text(&ours.measures), text(&printed.measures)))
        };
        sheet((name, title, caption), datasets, columns, &cell)
    };
    let mut classifiers = CLASSIFIERS.to_vec();
    classifiers.retain(|(method, _)| ours.cells.contains_key(*method));
    let accuracy = |set: &str, method: &str| {
        let theirs = CLASSIFIERS
            .iter()
            .find(|pair| pair.0 == method)
            .and_then(|pair| printed.cells.get(pair.1)?.get(set));
        let own = ours.cells[method].get(set);
        Entry {
            text: beside(own.map(Cell::text), theirs.map(Cell::text)),
            bold: own.zip(theirs).is_some_and(|(own, theirs)| differ(own, theirs)),
        }
    };
    vec![
        measures("table-1", "Table 1: the data sets", "Printed values are in brackets.", &SHAPE),
        sheet(
            (
                "table-2",
                "Table 2: accuracy (%)",
                "Printed values are in brackets. Bold differs from them by more than 2 points and more than two deviations.",
            ),
            datasets,
            &classifiers,
            &accuracy,
        ),
        measures(
            "table-3",
            "Table 3: the diagnostics",
            "Printed values are in brackets. The study took its last five columns from a scrambled layout of the data, so they are not expected to agree.",
            &DIAGNOSTICS[..6],
        ),
    ]
}

/// `columns` has keys and titles.
fn sheet(
    (name, title, caption): (&'static str, &str, &str),
    datasets: &[String],
    columns: &[(&str, &str)],
    cell: &dyn Fn(&str, &str) -> Entry,
) -> Sheet {
    let row = |set: &String| {
        [set.into()].into_iter().chain(columns.iter().map(|(key, _)| cell(set, key))).collect()
    };
    Sheet {
        name,
        title: title.to_owned(),
        caption: caption.to_owned(),
        headings: ["Data set"]
            .into_iter()
            .chain(columns.iter().map(|column| column.1))
            .map(String::from)
            .collect(),
        rows: datasets.iter().map(row).collect(),
    }
}

fn beside(ours: Option<String>, printed: Option<String>) -> String {
    format!(
        "{}{}",
        ours.as_deref().unwrap_or("–"),
        printed.map(|printed| format!(" ({printed})")).unwrap_or_default()
    )
}

fn differ(own: &Cell, theirs: &Cell) -> bool {
    let deviation = own.runs().deviation.max(theirs.printed_deviation.unwrap_or(0.0));
    (own.runs().mean - theirs.runs().mean).abs() > (2.0 * deviation).max(0.02)
}
