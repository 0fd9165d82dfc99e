//! Gathering accuracies from result files, zips of them, and published tables.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serilab_analysis::significance::Runs;
use serilab_core::text::quoted;
use serilab_core::{Error, Result};
use serilab_formats::grid::Grid;
use serilab_formats::{Decode, File, Input, Name, tsml, zipped};

use super::{Measures, Provenance, published};

/// The page stores this as JSON, so a new field needs a default.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Results {
    /// By method, and then by data set.
    pub cells: BTreeMap<String, BTreeMap<String, Cell>>,
    pub measures: Measures,
    pub notes: Vec<String>,
}

/// One method on one data set.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    /// By the number of the run.
    pub trials: BTreeMap<u64, Trial>,
    /// Whether it comes from a table and not from runs.
    pub published: bool,
    /// Where a table prints one beside a mean.
    pub printed_deviation: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    pub accuracy: f64,
    /// To fit and predict.
    pub seconds: Option<f64>,
    pub memory_bytes: Option<f64>,
}

impl Cell {
    pub fn runs(&self) -> Runs {
        Runs::of(&self.trials.values().map(|trial| trial.accuracy).collect::<Vec<_>>())
    }

    /// The p-value of a difference: paired where both have the same runs, which may share a resample, and else Welch's.
    pub(super) fn t_test(&self, other: &Self) -> f64 {
        if !self.trials.keys().eq(other.trials.keys()) {
            return self.runs().welch(other.runs());
        }
        let gaps =
            self.trials.values().zip(other.trials.values()).map(|(own, other)| own.accuracy - other.accuracy);
        Runs::of(&gaps.collect::<Vec<_>>()).welch(Runs::of(&[0.0]))
    }

    /// The mean over the runs, if all were timed.
    pub fn seconds(&self) -> Option<f64> {
        Some(self.trials.values().map(|trial| trial.seconds).sum::<Option<f64>>()? / self.trials.len() as f64)
    }
}

/// Reads files into [`Results`], and refuses to mix runs that were made in different ways.
pub struct Gatherer {
    results: Results,
    decode: Decode,
    /// Of the first run of each method, and of the first on each data set.
    firsts: [BTreeMap<String, Provenance>; 2],
}

impl Gatherer {
    pub fn new(decode: Decode) -> Self {
        Self { results: Results::default(), decode, firsts: Default::default() }
    }

    /// Whether a file inside a folder or a zip is read.
    pub fn wants(path: &str) -> bool {
        tsml::number(path).is_some() || Measures::is_file(path)
    }

    /// Whether a file is a result, or a zip with any.
    pub fn holds_results(file: &Input) -> bool {
        let is_result = |file: &Input| tsml::number(&file.name).is_some();
        let is_zip = Name::parse(&file.name).extension == "zip";
        is_result(file) || is_zip && file.entries().is_ok_and(|entries| entries.iter().any(is_result))
    }

    /// A file that is no result and no zip is taken for a published table.
    pub fn add(&mut self, file: &File) -> Result<()> {
        if !zipped::is_zip(&file.bytes) {
            return self.add_plain(&file.name, &file.bytes).map_err(|error| error.in_file(&file.name));
        }
        for entry in zipped::entries(&file.bytes).map_err(|error| error.in_file(&file.name))? {
            if Self::wants(&entry.path) {
                let added = entry.unpack().and_then(|bytes| self.add_plain(&entry.path, &bytes));
                added.map_err(|error| Error {
                    file: Some(format!("{}/{}", file.name, entry.path)),
                    ..error
                })?;
            }
        }
        Ok(())
    }

    fn add_plain(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        let text = (self.decode)(bytes)?;
        if tsml::number(name).is_some() {
            self.add_run(tsml::Run::read(name, &text)?)
        } else if Measures::is_file(name) {
            self.results.measures.read(&Grid::read(name, &text)?)
        } else {
            published::add(&Grid::read(name, &text)?, name, &mut self.results)
        }
    }

    fn add_run(&mut self, run: tsml::Run) -> Result<()> {
        if let Some(own) = Provenance::read(&run.parameters) {
            let first = self.firsts[0].entry(run.method.clone()).or_insert_with(|| own.clone());
            if let Some(conflict) = own.conflict(first, true, false) {
                let problem =
                    format!("unlike other runs of {}, it was made with {conflict}", quoted(&run.method));
                return Err(Error::new(problem, "Keep each way in a method folder of its own name."));
            }
            let first = self.firsts[1].entry(run.dataset.clone()).or_insert_with(|| own.clone());
            let note = own
                .conflict(first, false, true)
                .map(|conflict| format!("{} was run with {conflict}.", run.method));
            self.results.notes.extend(note.filter(|note| !self.results.notes.contains(note)));
        }
        let seconds = run.seconds[0].map(|fit| fit + run.seconds[1].unwrap_or(0.0));
        let trial = Trial { accuracy: run.accuracy, seconds, memory_bytes: run.memory_bytes };
        self.results.add(&run.method, &run.dataset, run.number, trial).map(drop)
    }

    /// A published method keeps its plain name unless runs have that name too.
    pub fn finish(mut self) -> Results {
        for method in self.results.cells.keys().cloned().collect::<Vec<_>>() {
            let is_free =
                |name: &&str| self.results.cells.keys().all(|other| !other.eq_ignore_ascii_case(name));
            if let Some(plain) = method.strip_suffix(published::SUFFIX).filter(is_free) {
                let cells = self.results.cells.remove(&method).unwrap_or_default();
                self.results.cells.insert(plain.to_owned(), cells);
            }
        }
        self.results
    }
}

impl Results {
    /// Data sets match in any letter case. The same run may come twice, but not with two accuracies.
    pub fn add(&mut self, method: &str, dataset: &str, number: u64, trial: Trial) -> Result<&mut Cell> {
        let is_known = self.cells.get(method).is_some_and(|cells| cells.contains_key(dataset));
        let spelling =
            || self.cells.values().flat_map(BTreeMap::keys).find(|known| known.eq_ignore_ascii_case(dataset));
        let dataset = if is_known { dataset } else { spelling().map_or(dataset, String::as_str) }.to_owned();
        let cell = self.cells.entry(method.to_owned()).or_default().entry(dataset.clone()).or_default();
        if cell
            .trials
            .insert(number, trial)
            .is_some_and(|earlier| (earlier.accuracy - trial.accuracy).abs() > 1e-9)
        {
            let problem = format!(
                "run {number} of {} on {} is there twice, with different accuracies",
                quoted(method),
                quoted(&dataset)
            );
            return Err(Error::new(problem, "Rename one of the method's two folders."));
        }
        Ok(cell)
    }
}
