//! The shape and the diagnostics of each data set, to set accuracy against.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serilab_analysis::pooled::closest;
use serilab_core::Result;
use serilab_formats::grid::Grid;

use crate::{Diagnosis, Entry, Sheet};

/// By data set, and then by the key of a measure.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Measures(pub BTreeMap<String, BTreeMap<String, f64>>);

fn share(part: usize, whole: usize) -> Option<f64> {
    Some(100.0 * part as f64 / whole as f64)
}

/// Keys and titles. The keys are those of the study's tables.
pub const SHAPE: [(&str, &str); 6] = [
    ("train", "Training cases"),
    ("test", "Test cases"),
    ("channels", "Channels"),
    ("length", "Steps"),
    ("classes", "Classes"),
    ("default_accuracy_pct", "Baseline (%)"),
];
pub const DIAGNOSTICS: [(&str, &str); 7] = [
    ("channels_pct", "Channels kept (%)"),
    ("f_test_pct", "Steps by F-test (%)"),
    ("mi_pct", "Steps by mutual information (%)"),
    ("min_euclidean", "Closest classes, Euclidean"),
    ("min_dtw", "Closest classes, DTW"),
    ("train_test_dtw", "Training to test, DTW"),
    ("separability_pct", "Separability (%)"),
];

impl Measures {
    pub const FILE: &str = "diagnostics.csv";

    pub fn is_file(path: &str) -> bool {
        path.rsplit(['/', '\\']).next() == Some(Self::FILE)
    }

    pub fn add(&mut self, dataset: &str, diagnosis: &Diagnosis) {
        let Diagnosis { survey, pooled, .. } = diagnosis;
        let shape = [
            survey.train_sizes.iter().sum(),
            survey.test_sizes.iter().sum(),
            survey.channels.len(),
            survey.steps,
            survey.classes.len(),
        ];
        let rest = [
            Some(100.0 * survey.majority_baseline()),
            share(survey.elbow.kept.len(), survey.channels.len()),
            share(pooled.f_steps.len(), survey.steps),
            share(pooled.mi_steps.len(), survey.steps),
            Some(closest(&pooled.euclidean).1),
            Some(closest(&pooled.dtw).1),
            diagnosis.train_test_dtw().map(|(mean, _)| mean),
            Some(100.0 * diagnosis.verdict().separability),
        ];
        let values = shape.map(|size: usize| Some(size as f64)).into_iter().chain(rest);
        let known = SHAPE
            .iter()
            .chain(&DIAGNOSTICS)
            .zip(values)
            .filter_map(|((key, _), value)| Some((key.to_string(), value?)));
        self.0.entry(dataset.to_owned()).or_default().extend(known);
    }

    pub fn get(&self, dataset: &str, key: &str) -> Option<f64> {
        self.0.get(dataset)?.get(key).copied()
    }

    /// Adds the columns that are named by a key.
    pub fn read(&mut self, grid: &Grid) -> Result<()> {
        for (key, column) in
            SHAPE.iter().chain(&DIAGNOSTICS).filter_map(|(key, _)| Some((key, grid.column(&[key])?)))
        {
            for row in grid.rows() {
                self.0
                    .entry(grid.text(row, 0).to_owned())
                    .or_default()
                    .extend(grid.number(row, column)?.map(|value| (key.to_string(), value)));
            }
        }
        Ok(())
    }

    /// What `read` reads.
    pub fn csv(&self) -> String {
        let keys = || SHAPE.iter().chain(&DIAGNOSTICS).map(|(key, _)| *key);
        let row = |name: &String| {
            let cell =
                |key| Entry::from(self.get(name, key).map(|value| value.to_string()).unwrap_or_default());
            [name.into()].into_iter().chain(keys().map(cell)).collect()
        };
        let headings = ["dataset"].into_iter().chain(keys()).map(String::from).collect();
        Sheet { headings, rows: self.0.keys().map(row).collect(), ..Sheet::default() }.csv()
    }
}
