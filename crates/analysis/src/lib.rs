//! Measures of why a data set is easy or hard, and the selection of channels and steps.
//!
//! A *cell* is one channel at one step. Every function takes cases of one length, without gaps.

pub mod character;
pub mod distances;
pub mod elbow;
pub mod evidence;
pub mod f_test;
pub mod familiarity;
pub mod information;
pub mod map;
mod moments;
pub mod outliers;
pub mod pooled;
pub mod probes;
pub mod prototypes;
pub mod selection;
pub mod shift;
pub mod significance;
pub mod stationarity;

use std::sync::Arc;

use ndarray::ArrayView2;
use serilab_core::Series;

pub use moments::{ClassMoments, Scale};

/// Labelled cases of one length, without gaps.
#[derive(Clone)]
pub struct Sample {
    pub series: Arc<Series>,
    /// The class of each case, below `classes`. A class may have no case.
    pub targets: Vec<usize>,
    pub classes: usize,
}

impl Sample {
    pub fn len(&self) -> usize {
        self.targets.len()
    }

    pub fn is_empty(&self) -> bool {
        self.targets.is_empty()
    }

    pub fn channels(&self) -> usize {
        self.series.channels()
    }

    pub fn steps(&self) -> usize {
        self.series.steps(0)
    }

    /// A row per case and a column per cell.
    pub fn table(&self) -> ArrayView2<'_, f32> {
        ArrayView2::from_shape((self.len(), self.channels() * self.steps()), self.series.values())
            .expect("cases of one length")
    }

    /// Per class, the indices of its cases.
    pub fn members(&self) -> Vec<Vec<usize>> {
        members(&self.targets, self.classes)
    }

    pub fn select(&self, cases: &[usize]) -> Self {
        if cases.iter().copied().eq(0..self.len()) {
            return self.clone();
        }
        let targets = cases.iter().map(|&case| self.targets[case]).collect();
        Self { series: Arc::new(self.series.select(cases)), targets, classes: self.classes }
    }

    /// About `most` cases in file order, spread evenly through each class, and some of every class.
    pub fn thinned(&self, most: usize) -> Vec<usize> {
        let of_class = |cases: Vec<usize>| {
            let kept = (cases.len() as u64 * most as u64).div_ceil(self.len() as u64).max(10);
            serilab_core::order::spread(cases.len(), kept as usize).map(move |place| cases[place])
        };
        let mut cases: Vec<usize> = self.members().into_iter().flat_map(of_class).collect();
        cases.sort_unstable();
        cases
    }
}

fn members(targets: &[usize], classes: usize) -> Vec<Vec<usize>> {
    let mut members = vec![Vec::new(); classes];
    targets.iter().enumerate().for_each(|(case, &class)| members[class].push(case));
    members
}

/// The indices whose score is above `threshold` times the greatest. None if every score is 0.
pub fn relevant(scores: &[f64], threshold: f64) -> Vec<usize> {
    let top = scores.iter().copied().fold(0.0, f64::max);
    (0..scores.len()).filter(|&index| scores[index] > threshold * top).collect()
}

/// The indices from the greatest score down. Equal scores keep their order.
pub fn ranked(scores: &[f64]) -> Vec<usize> {
    serilab_core::order::ranking(scores.len(), &|a, b| scores[b].total_cmp(&scores[a]))
}

/// The `q`th quantile of sorted values, interpolated linearly.
fn quantile(sorted: &[f64], q: f64) -> f64 {
    let position = q * (sorted.len() - 1) as f64;
    let below = sorted[position as usize];
    below + (sorted[position.ceil() as usize] - below) * position.fract()
}

fn sort(values: &mut [f64]) {
    values.sort_unstable_by(f64::total_cmp);
}

fn median(values: &mut [f64]) -> f64 {
    sort(values);
    quantile(values, 0.5)
}
