//! Turning each case into a fixed number of features.

mod links;
mod means;

use std::ops::Range;

use serde::{Deserialize, Serialize};
use serilab_core::wire::bulk;
use serilab_core::{Result, Series, Tensors, Work};
use serilab_kernels::convolution::pool_alone;
use serilab_kernels::probes::{Measure, Probe};
use serilab_kernels::{InstructionSet, Row, Signals, Sink, WIDEST, measure};

pub use means::Means;

use crate::probes::store;
use crate::quant::Intervals;
use crate::rocket::Bank;

/// Features per task. With blocks of cases, this gives even a small data set a task for each core.
const TASK_FEATURES: usize = 5_000;
/// But a task lays out every channel first, which must not outweigh the rest.
const TASK_FEATURES_PER_CHANNEL: usize = 100;

/// A list of units, such as kernels, each of which gives a few features.
#[derive(Serialize, Deserialize)]
pub enum Transform {
    Rocket(Bank),
    Probes(Vec<Probe>),
    Intervals(Intervals),
    Means(Means),
    /// Between this many channels.
    Links(usize),
}

/// Consecutive units, and their features.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Part {
    units: Range<usize>,
    pub features: Range<usize>,
}

/// A row per feature, for up to [`WIDEST`] cases.
#[derive(Serialize, Deserialize)]
pub struct Rows(#[serde(with = "bulk")] pub Vec<Row>);

impl Transform {
    fn unit_features(&self) -> Vec<usize> {
        match self {
            Self::Rocket(bank) => vec![2; bank.len()],
            Self::Probes(probes) => probes.iter().map(Probe::features).collect(),
            Self::Intervals(intervals) => vec![intervals.channel_features(); intervals.channels],
            Self::Means(means) => vec![means.segments; means.channels],
            Self::Links(channels) => (0..*channels).map(links::features).collect(),
        }
    }

    pub fn features(&self) -> usize {
        self.unit_features().iter().sum()
    }

    /// Hydra's features, which are scaled in their own way, are the last and start here.
    pub fn first_sparse(&self) -> usize {
        let Self::Probes(probes) = self else { return self.features() };
        probes.iter().take_while(|probe| probe.measure != Measure::Contest).map(Probe::features).sum()
    }

    /// Roughly how many multiply-adds it takes to measure these cases.
    pub fn cost(&self, series: &Series) -> f64 {
        let step_cost = match self {
            Self::Rocket(bank) => bank.step_cost(),
            Self::Probes(probes) => probes.iter().map(Probe::step_cost).sum(),
            Self::Intervals(intervals) => 2_000 * intervals.channels,
            Self::Means(means) => 20 * means.channels,
            Self::Links(channels) => (200 + 4 * channels) * channels,
        };
        step_cost as f64 * (series.values().len() / series.channels()) as f64
    }

    pub fn whole(&self) -> Part {
        Part { units: 0..self.unit_features().len(), features: 0..self.features() }
    }

    /// Tasks for each block of [`WIDEST`] of these cases in turn.
    pub fn tasks<'a>(&self, series: &'a Series, cases: &'a [usize]) -> Tasks<'a> {
        let size = TASK_FEATURES.max(TASK_FEATURES_PER_CHANNEL * series.channels());
        let mut parts = vec![Part { units: 0..0, features: 0..0 }];
        for features in self.unit_features() {
            let Part { units, features: taken } = parts[parts.len() - 1].clone();
            if taken.len() < size {
                parts.pop();
                parts.push(Part {
                    units: units.start..units.end + 1,
                    features: taken.start..taken.end + features,
                });
            } else {
                parts.push(Part {
                    units: units.end..units.end + 1,
                    features: taken.end..taken.end + features,
                });
            }
        }
        Tasks { series, cases, parts }
    }

    /// For at most [`WIDEST`] cases.
    pub fn apply(&self, cases: &Series, part: &Part) -> Vec<Row> {
        let (mut rows, units) = (vec![Row::default(); part.features.len()], part.units.clone());
        let values: Vec<&[f32]> = (0..cases.len()).map(|case| cases.case_values(case)).collect();
        let set = InstructionSet::best();
        let mut slide = |kernel: &dyn Fn(&Signals, &mut Sink<'_>)| {
            measure(set, cases.channels(), &values, &mut rows, kernel);
        };
        match self {
            Self::Rocket(bank) => {
                let kernels: Vec<_> = units.map(|index| bank.kernel(index)).collect();
                // A case alone takes about twice the time that it takes in a full vector.
                if 3 * cases.len() <= set.width() {
                    values.iter().enumerate().for_each(|(lane, case)| {
                        pool_alone(set, (cases.channels(), case), &kernels, &mut rows, lane)
                    });
                } else {
                    slide(&|signals, sink| signals.pool(&kernels, sink));
                }
            }
            Self::Probes(probes) => slide(&|signals, sink| signals.probe(&probes[units.clone()], sink)),
            Self::Intervals(intervals) => intervals.apply(cases, units, &mut rows),
            Self::Means(means) => means.apply(cases, units, &mut rows),
            Self::Links(_) => links::apply(cases, units, &mut rows),
        }
        rows
    }

    pub fn save(&self, tensors: &mut Tensors) {
        match self {
            Self::Rocket(bank) => bank.save(tensors),
            Self::Probes(probes) => store::save(probes, tensors),
            Self::Intervals(intervals) => intervals.save(tensors),
            Self::Means(means) => means.save(tensors),
            Self::Links(channels) => tensors.put("links.channels", vec![*channels as u32]),
        }
    }

    /// Whichever kind the tensors hold.
    pub fn load(tensors: &mut Tensors, channels: usize) -> Result<Self> {
        let holds = |prefix| tensors.0.keys().any(|name| name.starts_with(prefix));
        Ok(if holds("rocket.") {
            Self::Rocket(Bank::load(tensors, channels)?)
        } else if holds("intervals.") {
            Self::Intervals(Intervals::load(tensors, channels)?)
        } else if holds("means.") {
            Self::Means(Means::load(tensors, channels)?)
        } else if holds("links.") {
            Self::Links(channels)
        } else {
            Self::Probes(store::load(tensors, channels)?)
        })
    }
}

impl Work for Transform {
    type Task = (Series, Part);
    type Output = Rows;

    fn run(&self, (cases, part): Self::Task) -> Rows {
        Rows(self.apply(&cases, &part))
    }
}

/// The table of cases by features, cut into tasks.
pub struct Tasks<'a> {
    series: &'a Series,
    cases: &'a [usize],
    parts: Vec<Part>,
}

impl Tasks<'_> {
    /// The cases and the features of a task.
    pub fn get(&self, index: usize) -> (&[usize], &Part) {
        let first = index / self.parts.len() * WIDEST;
        (&self.cases[first..self.cases.len().min(first + WIDEST)], &self.parts[index % self.parts.len()])
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Series, Part)> {
        (0..self.cases.len().div_ceil(WIDEST) * self.parts.len()).map(|index| {
            let (cases, part) = self.get(index);
            (self.series.select(cases), part.clone())
        })
    }
}
