//! Means and deviations of values that may have gaps.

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
        Self { mean, deviation: if variance > 0.0 { variance.sqrt() } else { 1.0 } }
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
