//! Comparing methods over data sets and runs: ranks, tests, tables and figures.

mod export;
mod figures;
mod measures;
mod provenance;
mod published;
mod results;
mod sheets;

use std::ops::Range;

use serde::Serialize;
use serilab_analysis::significance::{self, LEVEL, Runs, friedman, holm, settled, wilcoxon};
use serilab_core::order::{inserted, ranking, sorted};
use serilab_core::text::{count, listed, quoted, span};
use serilab_core::{Error, Result};

pub use figures::Plate;
pub use measures::{DIAGNOSTICS, Measures, SHAPE};
pub use provenance::Provenance;
pub use published::SUFFIX as PUBLISHED_SUFFIX;
pub use results::{Cell, Gatherer, Results, Trial};

/// Far above any paper's. Every pair of methods is tested.
const MOST_METHODS: usize = 200;

pub struct Comparison {
    /// The best first.
    pub methods: Vec<Standing>,
    /// Each data set, with a cell per method.
    pub rows: Vec<(String, Vec<Option<Cell>>)>,
    /// The rows in which every method has a cell. Means, ranks and tests are over these.
    pub complete: Vec<usize>,
    pub pairs: Vec<Pair>,
    /// The statistic and its p-value, where there are at least two methods and two data sets.
    pub friedman: Option<(f64, f64)>,
    /// Runs of methods that are not shown to differ.
    pub cliques: Vec<Range<usize>>,
    pub measures: Measures,
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct Standing {
    pub name: String,
    pub mean_accuracy: f64,
    pub mean_rank: f64,
    /// For one run on each data set.
    pub seconds: Option<f64>,
    pub peak_memory_bytes: Option<f64>,
}

/// Two methods, of which the first ranks better, by their mean accuracy on each data set.
pub struct Pair {
    pub methods: [usize; 2],
    /// The first one's wins, ties and losses.
    pub record: [usize; 3],
    pub p: f64,
    /// After Holm's correction over all pairs.
    pub adjusted_p: f64,
}

impl Comparison {
    /// Where there are runs as well as published tables, only the data sets that were run count.
    pub fn new(results: &Results) -> Result<Self> {
        let mut notes = results.notes.clone();
        let all = || results.cells.values().flatten();
        let has_runs = all().any(|(_, cell)| !cell.published);
        let sets: std::collections::BTreeSet<_> =
            inserted(all().filter(|(_, cell)| cell.published != has_runs).map(|(name, _)| name));
        let sets = sorted(sets.into_iter().collect(), |a, b| a.to_lowercase().cmp(&b.to_lowercase()));
        let (names, absent): (Vec<_>, Vec<_>) = results
            .cells
            .keys()
            .partition(|&name| sets.iter().any(|&set| results.cells[name].contains_key(set)));
        if !(1..=MOST_METHODS).contains(&names.len()) {
            let problem = format!("there are results of {}", count(names.len(), "method"));
            return Err(Error::new(
                problem,
                format!("Supply from 1 to {MOST_METHODS}, as testResample files or as a table."),
            ));
        }
        notes.extend((!absent.is_empty()).then(|| {
            format!("Left out {}, with no result on these data sets.", listed(absent.into_iter().cloned()))
        }));
        let cell = |method: usize, set: usize| results.cells[names[method]].get(sets[set]);
        let complete: Vec<usize> = (0..sets.len())
            .filter(|&set| (0..names.len()).all(|method| cell(method, set).is_some()))
            .collect();
        let cells = |method| complete.iter().filter_map(move |&set| cell(method, set));
        let means: Vec<Vec<f64>> =
            (0..names.len()).map(|method| cells(method).map(|cell| cell.runs().mean).collect()).collect();
        let test = (!complete.is_empty()).then(|| {
            friedman(
                &(0..complete.len())
                    .map(|set| means.iter().map(|means| means[set]).collect())
                    .collect::<Vec<_>>(),
            )
        });

        let standing = |method: usize| Standing {
            name: names[method].clone(),
            mean_accuracy: match test {
                Some(_) => Runs::of(&means[method]).mean,
                None => {
                    Runs::of(
                        &(0..sets.len())
                            .filter_map(|set| Some(cell(method, set)?.runs().mean))
                            .collect::<Vec<_>>(),
                    )
                    .mean
                }
            },
            mean_rank: test.as_ref().map_or(f64::NAN, |test| test.mean_ranks[method]),
            seconds: cells(method).map(Cell::seconds).sum::<Option<f64>>().filter(|_| test.is_some()),
            peak_memory_bytes: cells(method)
                .flat_map(|cell| cell.trials.values())
                .filter_map(|trial| trial.memory_bytes)
                .reduce(f64::max),
        };
        let standings: Vec<Standing> = (0..names.len()).map(standing).collect();
        let better = |a: &Standing, b: &Standing| {
            a.mean_rank.total_cmp(&b.mean_rank).then(b.mean_accuracy.total_cmp(&a.mean_accuracy))
        };
        let order = ranking(names.len(), &|a, b| better(&standings[a], &standings[b]));
        let friedman =
            test.filter(|_| names.len().min(complete.len()) > 1).map(|test| (test.statistic, test.p));
        let pairs = if friedman.is_some() {
            pairs(&order.iter().map(|&method| &means[method][..]).collect::<Vec<_>>())
        } else {
            Vec::new()
        };
        let differ = |a, b| pairs.iter().any(|pair| pair.methods == [a, b] && pair.adjusted_p < LEVEL);
        let cliques = friedman.map_or(Vec::new(), |(_, p)| {
            significance::cliques(names.len(), &|a, b| p < LEVEL && differ(a, b))
        });
        let row = |set: usize| {
            (sets[set].clone(), order.iter().map(|&method| cell(method, set).cloned()).collect())
        };
        let (rows, methods) = ((0..sets.len()).map(row).collect(), sorted(standings, better));
        let mut comparison = Self {
            methods,
            rows,
            complete,
            pairs,
            friedman,
            cliques,
            measures: results.measures.clone(),
            notes,
        };
        comparison.note_gaps();
        Ok(comparison)
    }

    fn note_gaps(&mut self) {
        let gappy = self.rows.iter().filter(|(_, cells)| cells.contains(&None)).map(|(name, _)| quoted(name));
        if self.complete.is_empty() {
            self.notes
                .push("No data set has a result of every method, so there are no ranks or tests, and means do not compare.".to_owned());
        } else if self.complete.len() < self.rows.len() {
            self.notes.push(format!(
                "Means, ranks and tests leave out {}, where a method has no result.",
                listed(gappy)
            ));
        }
        let runs = || {
            self.rows
                .iter()
                .flat_map(|(_, cells)| cells)
                .flatten()
                .filter(|cell| !cell.published)
                .map(|cell| cell.trials.len())
        };
        if let Some((least, most)) = runs().min().zip(runs().max()).filter(|(least, most)| least < most) {
            self.notes.push(format!("The number of runs is uneven: {}.", span(least, most)));
        }
    }

    /// For each method on one data set, the Holm-adjusted p-value against the best, and whether it is among the best:
    /// those in order of mean, up to the first that is shown to be worse.
    pub fn against_best(&self, row: usize) -> Vec<(Option<f64>, bool)> {
        let cells =
            self.rows[row].1.iter().enumerate().filter_map(|(method, cell)| Some((method, cell.as_ref()?)));
        let mut cells = sorted(cells.collect(), |a, b| b.1.runs().mean.total_cmp(&a.1.runs().mean));
        let (best, mut found, mut is_tied) = (cells.remove(0), vec![(None, false); self.methods.len()], true);
        found[best.0].1 = true;
        let adjusted = holm(&cells.iter().map(|(_, cell)| best.1.t_test(cell)).collect::<Vec<_>>());
        for ((method, _), p) in cells.iter().zip(adjusted) {
            is_tied &= p >= LEVEL;
            found[*method] = (Some(p), is_tied);
        }
        found
    }

    /// A method's mean accuracy on each complete data set.
    fn means(&self, method: usize) -> impl Iterator<Item = (&str, f64)> {
        self.complete.iter().filter_map(move |&row| {
            Some((self.rows[row].0.as_str(), self.rows[row].1[method].as_ref()?.runs().mean))
        })
    }
}

fn pairs(means: &[&[f64]]) -> Vec<Pair> {
    let pair = |[a, b]: [usize; 2]| {
        let gaps: Vec<f64> = means[a].iter().zip(means[b]).map(|(a, b)| settled(a - b)).collect();
        let [wins, losses] = [1.0, -1.0].map(|sign| gaps.iter().filter(|&gap| gap * sign > 0.0).count());
        Pair {
            methods: [a, b],
            record: [wins, gaps.len() - wins - losses, losses],
            p: wilcoxon(&gaps),
            adjusted_p: 1.0,
        }
    };
    let mut pairs: Vec<Pair> =
        (0..means.len()).flat_map(|a| (a + 1..means.len()).map(move |b| [a, b])).map(pair).collect();
    let adjusted = holm(&pairs.iter().map(|pair| pair.p).collect::<Vec<_>>());
    pairs.iter_mut().zip(adjusted).for_each(|(pair, p)| pair.adjusted_p = p);
    pairs
}
