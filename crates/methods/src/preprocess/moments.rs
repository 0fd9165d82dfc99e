//! Means and deviations of values that may have gaps.

use serilab_core::{Error, Result, Series, Tensors};

/// A mean and a population deviation. A constant has deviation 1, so that it standardises to 0.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Moments {
    pub mean: f64,
    pub deviation: f64,
}

impl Moments {
    /// Over every value that is not missing.
    pub fn of<'a>(runs: impl Iterator<Item = &'a [f32]> + Clone) -> Self {
        let count = sum(runs.clone(), |_| 1.0).max(1.0);
        let mean = sum(runs.clone(), |value| value) / count;
        let variance = sum(runs, |value| (value - mean) * (value - mean)) / count;
        Self::new(mean, variance)
    }

    fn new(mean: f64, variance: f64) -> Self {
        Self { mean, deviation: if variance > 0.0 { variance.sqrt() } else { 1.0 } }
    }

    /// Across cases of one length and without gaps, for each place in a case.
    pub fn by_place(series: &Series) -> Vec<Self> {
        let mean = |term: &dyn Fn(usize, f64) -> f64| {
            let mut totals = vec![0.0; series.case_values(0).len()];
            for case in 0..series.len() {
                let terms = series
                    .case_values(case)
                    .iter()
                    .enumerate()
                    .map(|(place, &value)| term(place, value.into()));
                totals.iter_mut().zip(terms).for_each(|(total, term)| *total += term);
            }
            totals.into_iter().map(|total| total / series.len() as f64).collect::<Vec<f64>>()
        };
        let means = mean(&|_, value| value);
        let variances = mean(&|place, value| (value - means[place]).powi(2));
        means.iter().zip(variances).map(|(&mean, variance)| Self::new(mean, variance)).collect()
    }

    pub fn save(all: &[Self], name: &str, tensors: &mut Tensors) {
        tensors.put_shaped(
            name,
            &[all.len(), 2],
            all.iter().flat_map(|moments| [moments.mean, moments.deviation]).collect(),
        );
    }

    pub fn load(name: &str, count: usize, tensors: &mut Tensors) -> Result<Vec<Self>> {
        let pairs: Vec<f64> = tensors.take_shaped(name, &[count, 2])?;
        let moments = |pair: &[f64]| (pair[1] > 0.0).then_some(Self { mean: pair[0], deviation: pair[1] });
        pairs
            .chunks(2)
            .map(moments)
            .collect::<Option<_>>()
            .ok_or_else(|| Error::damaged("its preprocessing is impossible"))
    }

    pub fn standardise(self, values: &mut [f32]) {
        let factor = self.deviation.recip();
        for value in values {
            *value = ((f64::from(*value) - self.mean) * factor) as f32;
        }
    }
}

/// Sums `term` over the values that are not missing, in eight running totals so that it vectorises.
pub fn sum<'a>(runs: impl Iterator<Item = &'a [f32]>, term: impl Fn(f64) -> f64) -> f64 {
    let mut totals = [0.0; 8];
    let mut add = |values: &[f32]| {
        for (total, &value) in totals.iter_mut().zip(values) {
            *total += if value.is_nan() { 0.0 } else { term(value.into()) };
        }
    };
    for run in runs {
        let (chunks, rest) = run.as_chunks::<8>();
        chunks.iter().for_each(|chunk| add(chunk));
        add(rest);
    }
    totals.iter().sum()
}
