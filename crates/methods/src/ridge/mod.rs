//! Ridge classification, with the penalty chosen by leaving out each case (or each group) in closed form.

mod design;
mod factor;
mod solve;

use ndarray::Array2;
use serilab_core::{Error, Job, Result, Training};

pub use design::Design;
pub use factor::solve_definite;
pub use solve::System;

use crate::calibrate::Jury;
use crate::gram::Triangle;
use crate::linear::HeldOut;

/// Beyond this the cubic cost of a ridge is out of proportion, unless the features are few and the groups small.
pub const MOST_CASES: usize = 8_000;
const FEW: usize = 1_024;
/// A browser gives one worker 4 GB. The program has the same limit, so that both fit the same model.
const MOST_BYTES: f64 = 3.2e9;

/// A larger system tries its penalties in pairs from the strongest down, until the error rises.
pub(crate) const MOST_EXHAUSTIVE: usize = if cfg!(test) { 30 } else { 2_000 };

/// The memory of a fit: the features, their products, and two factors of those.
pub fn bytes(cases: usize, features: usize) -> f64 {
    table_bytes(cases, features) + 14.0 * (cases.min(features) as f64).powi(2)
}

fn table_bytes(cases: usize, features: usize) -> f64 {
    let copies = if cases > features { 6.0 } else { 1.0 };
    4.0 * copies * cases as f64 * features as f64
}

/// Whether a ridge is the right tool for a table of this size.
pub fn suits(train: &Training, features: usize) -> bool {
    let (cases, largest) = (train.targets.len(), train.inner_units().iter().map(Vec::len).max().unwrap_or(0));
    let side = cases.min(features) as f64;
    (cases <= MOST_CASES || features.max(largest) <= FEW)
        && table_bytes(cases, features) + 32.0 * side * side <= MOST_BYTES
}

/// Costs are roughly in `f32` multiply-adds.
pub fn gram_cost(cases: usize, features: usize) -> f64 {
    cases as f64 * features as f64 * (100.0 + cases.min(features) as f64 / 2.0)
}

/// Penalties at equal ratios.
#[derive(Debug, Clone, Copy)]
pub struct Penalties {
    /// The powers of ten of the first and the last.
    pub powers: [f64; 2],
    pub count: usize,
    /// Whether they are multiples of a case's mean squared length.
    pub relative: bool,
}

impl Penalties {
    pub const ROCKET: Self = Self { powers: [-3.0, 3.0], count: 10, relative: false };

    pub fn cost(self, cases: usize, features: usize) -> f64 {
        1.5 * self.count as f64 * (cases.min(features) as f64).powi(2) * cases as f64
    }
}

pub struct Solution {
    /// A row per case, or in the primal form per feature.
    pub coefficients: Array2<f64>,
    pub intercepts: Vec<f64>,
}

impl Solution {
    pub fn scaled(&self, coefficients: f64, intercepts: f64) -> Self {
        Self {
            coefficients: self.coefficients.map(|coefficient| coefficient * coefficients),
            intercepts: self.intercepts.iter().map(|intercept| intercept * intercepts).collect(),
        }
    }
}

/// `gram` holds the products of centred cases. In the primal form it holds those of features, and `rows` the cases.
pub async fn solve(
    gram: Triangle,
    rows: Option<Array2<f64>>,
    penalties: Penalties,
    train: &Training,
    job: &Job,
) -> Result<(Solution, HeldOut)> {
    let cases = train.targets.len();
    let mut intercepts = vec![-1.0; train.classes];
    train.targets.iter().for_each(|&class| intercepts[class] += 2.0 / cases as f64);
    let sign = |case: usize, class| if train.targets[case] == class { 1.0 } else { -1.0 };
    let targets =
        Array2::from_shape_fn((cases, train.classes), |(case, class)| sign(case, class) - intercepts[class]);

    let Penalties { powers: [first, last], count, relative } = penalties;
    let unit = Some(gram.trace() / cases as f64).filter(|&size| relative && size > 0.0).unwrap_or(1.0);
    // With one unit per class every held-out case is wrong, which would favour the penalty that learns least.
    let tried = if relative && Jury::new(&[], train).is_none() { 1 } else { count };
    let penalty = |index| unit * libm::pow(10.0, first + (last - first) * index as f64 / (count - 1) as f64);
    let (wave, job) =
        (if gram.side > MOST_EXHAUSTIVE { 2 } else { count }, job.clone().stage("Weighing patterns"));
    let system = System { gram, features: rows, targets, units: train.inner_units() };
    let mut best = None;
    for (turn, end) in (1..=tried).rev().step_by(wave).enumerate() {
        let (indices, mut is_falling) = ((end.saturating_sub(wave)..end).rev(), false);
        let keep_best = |_, trial: Option<solve::Trial>| {
            let error =
                trial.as_ref().map_or(f64::NAN, |trial| trial.residuals.iter().map(|gap| gap * gap).sum());
            is_falling = error <= best.as_ref().map_or(f64::MAX, |best: &(f64, _)| best.0);
            if is_falling {
                best = trial.map(|trial| (error, trial));
            }
        };
        job.part(turn, tried.div_ceil(wave)).run(&system, indices.map(penalty), keep_best).await?;
        if !is_falling {
            break;
        }
    }
    job.meter().report(1.0);
    let (_, trial) = best.ok_or_else(|| {
        Error::new("the features are too extreme to weigh", "Set `normalize` to `series` or `train`.")
    })?;
    let held_out = Array2::from_shape_fn((cases, train.classes), |(case, class)| {
        sign(case, class) - trial.residuals[(case, class)]
    });
    Ok((Solution { coefficients: trial.coefficients, intercepts }, held_out))
}

#[cfg(test)]
mod tests;
