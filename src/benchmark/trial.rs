//! One run of one method on one data set.

use std::path::PathBuf;
use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::resample::{class_order, resampled};
use crate::comparison::Provenance;
use crate::formats::{Columns, tsml};
use crate::{Dataset, Error, Job, Model, Problem, Recipe, Result, block_on, files};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Trial {
    pub method: String,
    pub dataset: String,
    pub run: u32,
    /// The folder of the data set.
    pub source: PathBuf,
    pub columns: Columns,
    pub provenance: Provenance,
    /// Guesses, by which trials are ordered and share the memory.
    pub cost: f64,
    pub bytes: u64,
}

/// The labelled cases of both splits.
pub(super) fn splits(Problem { data, test }: &Problem) -> Result<[Dataset; 2]> {
    let test = test.as_ref().map(Dataset::labelled).filter(|test| !test.is_empty());
    let missing = || {
        Error::new("a benchmark needs labelled test cases", "Put a labelled _TEST file beside it.")
            .in_file(&data.name)
    };
    Ok([data.labelled(), test.ok_or_else(missing)?])
}

impl Trial {
    pub fn seed(&self) -> u64 {
        self.provenance.first_seed.wrapping_add(self.run.into())
    }

    /// The text of its result file. Its memory is that of the whole process, so give it one of its own.
    pub fn run(&self, job: &Job) -> Result<String> {
        let problem = files::problem(&self.source, &self.columns)?;
        if crate::archive::checksum(&problem).finalize() != self.provenance.data {
            return Err(Error::new(
                "the data changed while the benchmark ran",
                "Start again in a new folder.",
            )
            .in_file(&problem.data.name));
        }
        let [mut train, mut test] = splits(&problem)?;
        drop(problem);
        if self.provenance.resampled && self.run > 0 {
            [train, test] = resampled(&train, &test, self.run)?;
        }
        let (recipe, start) = (
            Recipe { method: self.method.clone(), settings: self.provenance.settings.clone() },
            Instant::now(),
        );
        let model = block_on(Model::fit(&recipe, &train, job))?;
        let fitted = Instant::now();
        let found = block_on(model.predict(&test, job))?;
        let seconds = [fitted - start, fitted.elapsed()].map(|time| Some(time.as_secs_f64()));

        let classes = class_order(found.classes.iter().chain(test.labels().names()).map(String::as_str));
        let index =
            |name: &str| classes.iter().position(|&class| class == name).expect("every class is listed");
        let columns: Vec<_> =
            classes.iter().map(|&class| found.classes.iter().position(|known| known == class)).collect();
        let case = |case: usize| {
            let chances =
                columns.iter().map(|column| column.map_or(0.0, |column| found.probabilities[case][column]));
            (
                index(test.labels().name(case).expect("the case is labelled")),
                index(&found.labels[case]),
                chances.collect(),
            )
        };
        let cases: Vec<(_, _, Vec<f64>)> = (0..test.len()).map(case).collect();
        let run = tsml::Run {
            dataset: self.dataset.clone(),
            method: self.method.clone(),
            number: self.run.into(),
            parameters: self.provenance.write(),
            accuracy: cases.iter().filter(|(truth, predicted, _)| truth == predicted).count() as f64
                / cases.len() as f64,
            seconds,
            memory_bytes: peak_memory(),
        };
        Ok(run.write(&classes.iter().map(|&class| class.to_owned()).collect::<Vec<_>>(), &cases))
    }
}

/// Only Linux keeps this where a safe program can read it.
fn peak_memory() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.trim().strip_suffix(" kB")?;
    Some(1024.0 * kibibytes.parse::<f64>().ok()?)
}
