//! How far a case lies from every class of the training data, whatever method classifies it.
//!
//! A case is summed up by a few dozen numbers per channel. Its distance is that to the nearest class mean, in units of
//! the spread within classes. Only means and spreads are kept, and no case.

use serilab_core::folds::stratified;
use serilab_core::{Error, Result, Series, Tensors, Training};
use serilab_methods::preprocess::{Moments, sum};

const SEGMENTS: usize = 8;
const QUANTILES: [f32; 7] = [0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98];
const LAGS: [usize; 10] = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32];
const PER_CHANNEL: usize = SEGMENTS + QUANTILES.len() + 2 * LAGS.len();
const FOLDS: usize = 10;
/// The share of known cases that may lie beyond the threshold.
const FALSE_ALARMS: f64 = 0.03;
/// Enough for means and a threshold, which keeps a large fit from waiting.
const MOST_CASES: usize = 4_000;

pub struct Familiarity {
    /// Of each channel, in the training data.
    deviations: Vec<f32>,
    classes: Classes,
    threshold: f64,
}

struct Classes {
    /// The summary of each class that has cases.
    means: Vec<f32>,
    /// One over each number's variance within classes.
    weights: Vec<f32>,
}

/// Level over time, the spread of the values, and how much they change over each lag, by itself and relative to that spread.
fn summary(series: &Series, case: usize, deviations: &[f32]) -> Vec<f32> {
    let mut numbers = Vec::with_capacity(PER_CHANNEL * deviations.len());
    for (channel, unit) in deviations.iter().enumerate() {
        let mut values: Vec<f32> = series.channel(case, channel).iter().map(|value| value / unit).collect();
        let (steps, own) = (values.len(), Moments::of([&values[..]].into_iter()).deviation as f32);
        let cut = |segment: usize| (segment as u64 * steps as u64 / SEGMENTS as u64) as usize;
        for segment in 0..SEGMENTS {
            let part = &values[cut(segment)..cut(segment + 1).max(cut(segment) + 1)];
            numbers.push((sum([part].into_iter(), |value| value) / part.len() as f64) as f32);
        }
        for lag in LAGS.map(|lag| lag.min(steps / 2)) {
            let change = values.iter().zip(&values[lag..]).map(|(a, b)| (b - a).abs()).sum::<f32>()
                / (steps - lag) as f32;
            numbers.extend([libm::logf(change + 1e-3), change / (own + 1e-4)]);
        }
        values.sort_unstable_by(f32::total_cmp);
        numbers.extend(QUANTILES.map(|share| values[(share * (steps - 1) as f32).round() as usize]));
    }
    numbers
}

impl Classes {
    fn fit(rows: &[(&[f32], usize)], classes: usize) -> Self {
        let (width, mut means, mut within) = (rows[0].0.len(), Vec::new(), vec![0.0; rows[0].0.len()]);
        for class in 0..classes {
            let own: Vec<&[f32]> = rows.iter().filter(|row| row.1 == class).map(|row| row.0).collect();
            let mut mean = vec![0.0; if own.is_empty() { 0 } else { width }];
            own.iter().for_each(|row| {
                mean.iter_mut().zip(*row).for_each(|(mean, value)| *mean += value / own.len() as f32)
            });
            for row in own {
                within
                    .iter_mut()
                    .zip(row.iter().zip(&mean))
                    .for_each(|(total, (value, mean))| *total += (value - mean).powi(2));
            }
            means.extend(mean);
        }
        let freedom = (rows.len() - means.len() / width).max(1) as f32;
        // The floor is a hundredth of a channel's deviation, so that what never varied in training cannot decide alone.
        Self { means, weights: within.into_iter().map(|total| 1.0 / (total / freedom + 1e-4)).collect() }
    }

    fn distance(&self, summary: &[f32]) -> f64 {
        let to = |mean: &[f32]| {
            let terms = mean.iter().zip(summary).zip(&self.weights);
            terms
                .map(|((&mean, &value), &weight)| f64::from(mean - value).powi(2) * f64::from(weight))
                .sum::<f64>()
        };
        (self.means.chunks(summary.len()).map(to).fold(f64::MAX, f64::min) / summary.len() as f64).sqrt()
    }
}

impl Familiarity {
    /// The series have no gaps and are not scaled. `None` if no unit can be held out.
    pub fn fit(train: &Training, seed: u64) -> Option<Self> {
        let train =
            train.select(&Vec::from_iter(serilab_core::order::spread(train.targets.len(), MOST_CASES)));
        let taken = train.targets.len();
        let deviation = |channel| {
            Moments::of((0..taken).map(|case| train.series.channel(case, channel))).deviation as f32
        };
        let deviations: Vec<f32> = (0..train.series.channels())
            .map(deviation)
            .map(|own| if own.is_normal() { own } else { 1.0 })
            .collect();
        let summaries: Vec<Vec<f32>> =
            (0..taken).map(|case| summary(&train.series, case, &deviations)).collect();
        let fit = |without: &[usize]| {
            let kept = (0..taken).filter(|case| without.binary_search(case).is_err());
            Classes::fit(
                &kept.map(|case| (&summaries[case][..], train.targets[case])).collect::<Vec<_>>(),
                train.classes,
            )
        };
        let folds = Some(stratified(&train.targets, train.units.clone(), FOLDS, seed))
            .filter(|folds| folds.len() > 1)?;
        let mut distances = Vec::new();
        for fold in &folds {
            let (classes, mut sizes) = (fit(fold), train.class_sizes());
            fold.iter().for_each(|&case| sizes[train.targets[case]] -= 1);
            // A case whose whole class left with it is rightly unfamiliar.
            let fair = fold.iter().filter(|&&case| sizes[train.targets[case]] > 0);
            distances.extend(fair.map(|&case| classes.distance(&summaries[case]) as f32));
        }
        distances.sort_unstable_by(f32::total_cmp);
        // A new case is as likely to take any rank among these, as in conformal prediction.
        let beyond = ((FALSE_ALARMS * (distances.len() + 1) as f64) as usize).saturating_sub(1);
        let threshold = f64::from(*distances.iter().nth_back(beyond)?).max(1e-3);
        let found = Self { deviations, classes: fit(&[]), threshold };
        (threshold.is_finite() && found.classes.means.iter().all(|mean| mean.is_finite())).then_some(found)
    }

    /// Each case's distance over the threshold, so that above 1 it is unfamiliar.
    pub fn strangeness(&self, series: &Series) -> Vec<f64> {
        let of_case = |case| self.classes.distance(&summary(series, case, &self.deviations)) / self.threshold;
        (0..series.len()).map(of_case).map(|ratio| ratio.min(f64::MAX)).collect()
    }

    pub fn save(&self, tensors: &mut Tensors) {
        tensors.put("deviations", self.deviations.clone());
        tensors.put("means", self.classes.means.clone());
        tensors.put("weights", self.classes.weights.clone());
        tensors.put("threshold", vec![self.threshold]);
    }

    /// `None` for a model without one.
    pub fn load(tensors: &mut Tensors, channels: usize) -> Result<Option<Self>> {
        if tensors.0.is_empty() {
            return Ok(None);
        }
        let (deviations, width) = (tensors.take_shaped("deviations", &[channels])?, PER_CHANNEL * channels);
        let classes = Classes {
            means: tensors.take_finite("means")?,
            weights: tensors.take_shaped("weights", &[width])?,
        };
        if classes.means.is_empty() || !classes.means.len().is_multiple_of(width) {
            return Err(Error::damaged("its summary of the classes is incomplete"));
        }
        Ok(Some(Self { deviations, classes, threshold: tensors.take_shaped("threshold", &[1])?[0] }))
    }
}
