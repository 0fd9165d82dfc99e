//! Ridge classification on standardised features, with the penalty chosen by leaving out each case
//! (or each group) in closed form.

mod calibrate;
mod head;
mod solve;

use ndarray::{Array2, ArrayView2, Axis, s};
use serilab_core::text::{count, grouped};
use serilab_core::{Error, Job, Result, Training, WorkKind};

pub use head::Head;

use crate::gram::{self, Form, Gram, Scaler};
use crate::matrix::{as_matrix, to_array};
use solve::{Solution, System};

pub const WORK: [WorkKind; 2] = [WorkKind::of::<Gram>(), WorkKind::of::<System>()];

const PENALTIES: usize = 10;

/// The most memory that a fit may need: a browser gives one worker 4 GB.
const MOST_BYTES: f64 = if cfg!(target_family = "wasm") { 3.2e9 } else { 16e9 };

/// Refuses a problem whose matrices cannot be held.
pub fn check_size(cases: usize, features: usize) -> Result<()> {
    let (cells, side) = (cases as f64 * features as f64, cases.min(features) as f64);
    let copies = if cases > features { 5.0 } else { 1.0 };
    let bytes = 4.0 * copies * cells + 4.0 * 8.0 * side * side;
    if bytes <= MOST_BYTES {
        return Ok(());
    }
    Err(Error::new(
        format!(
            "training on {} with {} features needs about {:.0} GB of memory, and the limit here is {:.0} GB",
            count(cases, "case"),
            grouped(features),
            (bytes / 1e9).ceil(),
            MOST_BYTES / 1e9
        ),
        "Use fewer kernels, such as 1000, or fewer cases.",
    ))
}

/// Roughly how many `f32` multiply-adds a fit is worth, to apportion progress.
pub fn cost(cases: usize, features: usize) -> f64 {
    stage_costs(cases, features).iter().sum()
}

fn stage_costs(cases: usize, features: usize) -> [f64; 2] {
    let (side, other) = (cases.min(features) as f64, cases.max(features) as f64);
    [side * side * other, PENALTIES as f64 * side * side * cases as f64]
}

/// Fits a head to `features`, which has a row per training case.
pub async fn fit(features: ArrayView2<'_, f32>, train: &Training, job: &Job) -> Result<Head> {
    let (cases, width) = features.dim();
    let scaler = Scaler::fit(features);
    let mut targets =
        Array2::from_shape_fn(
            (cases, train.classes),
            |(case, class)| {
                if train.targets[case] == class { 1.0 } else { -1.0 }
            },
        );
    let intercepts = targets.mean_axis(Axis(0)).expect("there are training cases");
    targets -= &intercepts;

    // With a single group there is nothing to hold it out against.
    let units =
        if train.units.len() > 1 { train.units.clone() } else { (0..cases).map(|case| vec![case]).collect() };
    let form = if cases > width { Form::Primal } else { Form::Dual };
    let [multiplying, solving] = job.split(stage_costs(cases, width));
    let gram = gram::gram(features, &scaler, form, &multiplying.stage("Comparing cases")).await?;
    let system = System::new(form, gram, || scaler.apply(features, 0), targets.clone(), units);

    let mut best: Option<(f64, Solution)> = None;
    let penalties = (0..PENALTIES).map(|index| libm::pow(10.0, -3.0 + 2.0 * index as f64 / 3.0));
    let keep_best = |_, solution: Option<Solution>| {
        let Some(solution) = solution else { return };
        let error = solution.residuals.iter().map(|residual| residual * residual).sum::<f64>();
        if error < best.as_ref().map_or(f64::INFINITY, |best| best.0) {
            best = Some((error, solution));
        }
    };
    solving.stage("Weighing patterns").run(&system, penalties, keep_best).await?;
    let (_, solution) = best.ok_or_else(|| {
        Error::new("the features are too extreme to weigh", "Set `normalize` to `series` or `train`.")
    })?;

    let held_out_scores = targets - &solution.residuals + &intercepts;
    let sharpness = calibrate::sharpness(held_out_scores.view(), &train.targets, system.units());
    let weights = match form {
        Form::Primal => solution.coefficients,
        Form::Dual => {
            let mut weights = Array2::zeros((width, train.classes));
            for first in (0..width).step_by(256) {
                let columns = first..width.min(first + 256);
                let block = scaler.apply(features.slice(s![.., columns.clone()]), first);
                let product = as_matrix(&block).transpose() * as_matrix(&solution.coefficients);
                weights.slice_mut(s![columns, ..]).assign(&to_array(&product));
            }
            weights
        }
    };
    Ok(Head::new(scaler, weights, intercepts.to_vec(), sharpness))
}

#[cfg(test)]
mod tests;
