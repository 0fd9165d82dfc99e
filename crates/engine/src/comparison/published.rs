//! Tables of published accuracies: with a column per method; with a row per method and data set; or tsml's table of one
//! method, with a column per run.

use std::collections::BTreeMap;

use serilab_core::Result;
use serilab_core::text::{listed, quoted};
use serilab_formats::Name;
use serilab_formats::grid::Grid;

use super::{Results, Trial};

/// Tells a published method from runs of the same name.
pub const SUFFIX: &str = " (published)";
/// The first words of rows that sum up a table.
const SUMMARIES: [&str; 8] = ["total", "sum", "mean", "average", "avg", "median", "rank", "wins"];

struct Found {
    row: usize,
    run: u64,
    accuracy: f64,
    deviation: Option<f64>,
}

pub fn add(grid: &Grid, name: &str, results: &mut Results) -> Result<()> {
    let has_text = |&column: &usize| grid.rows().any(|row| !grid.text(row, column).is_empty());
    let sets = grid
        .column(&["dataset", "data set", "problem"])
        .or((0..grid.headings.len()).find(has_text))
        .unwrap_or(0);
    let is_summary = |&row: &usize| {
        let word = grid.text(row, sets).split([' ', '.', ':']).next().unwrap_or_default();
        SUMMARIES.iter().any(|summary| summary.eq_ignore_ascii_case(word))
    };
    let (summaries, rows): (Vec<usize>, Vec<usize>) = grid.rows().partition(is_summary);
    let long = grid.column(&["model", "method", "classifier"]).zip(grid.column(&["mean", "accuracy"]));
    let columns =
        (0..grid.headings.len()).filter(|&column| column != sets && long.is_none_or(|long| column == long.1));
    let has_number =
        |&column: &usize| rows.iter().any(|&row| matches!(grid.number(row, column), Ok(Some(_))));
    let (columns, remarks): (Vec<usize>, Vec<usize>) = columns.filter(has_text).partition(has_number);
    let skipped = summaries
        .iter()
        .map(|&row| grid.text(row, sets))
        .chain(remarks.iter().map(|&column| grid.headings[column].as_str()));
    let (skipped, file) = (listed(skipped.map(quoted)), Name::parse(name).set);
    results
        .notes
        .extend((!skipped.is_empty()).then(|| format!("In {file}, passed over {skipped}, as no result.")));

    let (deviations, runs) =
        (grid.column(&["sd", "std", "deviation"]), grid.column(&["run", "resample", "seed"]));
    let mut methods: BTreeMap<&str, Vec<Found>> = BTreeMap::new();
    for (row, column) in rows.iter().flat_map(|&row| columns.iter().map(move |&column| (row, column))) {
        let Some(accuracy) = grid.number(row, column)? else { continue };
        let beside = |other: Option<usize>| other.map_or(Ok(None), |other| grid.number(row, other));
        let (method, run, deviation) = match long {
            Some((methods, _)) => {
                (grid.text(row, methods), beside(runs)?.unwrap_or(0.0) as u64, beside(deviations)?)
            }
            None if grid.column(&["Resamples:"]) == Some(0) => {
                (file.trim_end_matches("_accuracy"), column as u64 - 1, None)
            }
            None => (grid.headings[column].as_str(), 0, None),
        };
        if method.is_empty() || grid.text(row, sets).is_empty() {
            return Err(grid.refusal(
                row,
                "an accuracy lacks its method or its data set".into(),
                "Name both, or remove it.",
            ));
        }
        methods.entry(method).or_default().push(Found { row, run, accuracy, deviation });
    }
    for (method, found) in methods {
        let whole = if 2 * found.iter().filter(|found| found.accuracy > 1.0).count() > found.len() {
            100.0
        } else {
            1.0
        };
        for Found { row, run, accuracy, deviation } in found {
            if !(0.0..=whole).contains(&accuracy) {
                return Err(grid.refusal(
                    row,
                    format!("{accuracy} is not an accuracy"),
                    "Use fractions throughout, or percentages.",
                ));
            }
            let trial = Trial { accuracy: accuracy / whole, seconds: None, memory_bytes: None };
            let cell = results.add(&format!("{method}{SUFFIX}"), grid.text(row, sets), run, trial);
            let cell = cell.map_err(|error| {
                grid.refusal(row, error.problem, "Leave one of the two out, or rename its method.")
            })?;
            (cell.published, cell.printed_deviation) = (true, deviation.map(|deviation| deviation / whole));
        }
    }
    Ok(())
}
