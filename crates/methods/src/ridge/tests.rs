//! The closed forms against refitting by Gaussian elimination.

use std::sync::Arc;

use ndarray::{Array1, Axis, concatenate, s};
use pollster::block_on;
use rand::RngExt;
use serilab_core::{Series, Work, random};

use super::*;
use crate::linear::Linear;
use crate::scaler::Scaling;
use crate::transform::{Means, Transform};

/// Weights, with the unpenalised intercept last, fitted on `rows` alone.
fn refit(x: &Array2<f64>, y: &Array2<f64>, rows: &[usize], penalty: f64) -> Array2<f64> {
    let (x, y) = (x.select(Axis(0), rows), y.select(Axis(0), rows));
    let side = x.ncols();
    let mut system = concatenate![Axis(1), x.t().dot(&x), x.t().dot(&y)];
    (0..side - 1).for_each(|index| system[(index, index)] += penalty);
    for pivot in 0..side {
        let row: Array1<f64> = &system.row(pivot) / system[(pivot, pivot)];
        for mut other in system.rows_mut() {
            let multiple = other[pivot];
            other.scaled_add(-multiple, &row);
        }
        system.row_mut(pivot).assign(&row);
    }
    system.slice(s![.., side..]).to_owned()
}

fn held_out(x: &Array2<f64>, y: &Array2<f64>, units: &[Vec<usize>], penalty: f64) -> Array2<f64> {
    let mut residuals = y.clone();
    for unit in units {
        let rest: Vec<usize> = (0..y.nrows()).filter(|case| !unit.contains(case)).collect();
        let predicted = x.dot(&refit(x, y, &rest, penalty));
        unit.iter().for_each(|&case| residuals.row_mut(case).scaled_add(-1.0, &predicted.row(case)));
    }
    residuals
}

struct Problem {
    train: Training,
    /// Standardised, with a column of ones.
    x: Array2<f64>,
    y: Array2<f64>,
}

/// Dual and primal shapes, each with single cases and with interleaved groups.
fn problems() -> impl Iterator<Item = Problem> {
    [(18, 40, 18), (18, 40, 5), (40, 70, 4), (150, 6, 150), (150, 6, 7)].into_iter().map(
        |(cases, width, groups)| {
            let mut rng = random(1, "ridge", groups as u64);
            let targets: Vec<usize> = (0..cases).map(|case| case % 3).collect();
            let features = Array2::from_shape_fn((cases, width), |(case, feature)| {
                5.0 + rng.random_range(-1.0..1.0) + f32::from(feature % 3 == targets[case])
            });
            let wide = features.mapv(f64::from);
            let scaled = (&wide - wide.mean_axis(Axis(0)).unwrap()) / wide.std_axis(Axis(0), 0.0);
            let y = Array2::from_shape_fn(
                (cases, 3),
                |(case, class)| if targets[case] == class { 1.0 } else { -1.0 },
            );
            let units = (0..groups).map(|group| (group..cases).step_by(groups).collect()).collect();
            let train = Training {
                series: Arc::new(Series::from_fn([cases, 1, width], |case, _, step| features[(case, step)])),
                targets,
                classes: 3,
                units,
                earlier: Vec::new(),
            };
            Problem { train, x: concatenate![Axis(1), scaled, Array2::ones((cases, 1))], y }
        },
    )
}

/// Each value of a case is a feature.
fn identity(train: &Training) -> (Transform, Scaling) {
    let segments = train.series.steps(0);
    (Transform::Means(Means { channels: 1, segments }), Scaling::Standard { first_sparse: segments })
}

#[test]
fn held_out_residuals_equal_those_of_refitting() {
    for Problem { train, x, y } in problems() {
        for primal in [false, true] {
            let (transform, scaling) = identity(&train);
            let (design, gram) =
                block_on(Design::measure(transform, scaling, &train.series, primal, &Job::new(0))).unwrap();
            let targets = &y - y.mean_axis(Axis(0)).unwrap();
            let system = System { gram, features: design.primal_rows(), targets, units: train.units.clone() };
            // The larger form is singular, so there a tiny penalty magnifies the rounding of `f32` products.
            let is_smaller = primal == (x.nrows() > x.ncols());
            for penalty in [if is_smaller { 1e-3 } else { 0.3 }, 1.0, 1e3] {
                let error = system.run(penalty).unwrap().residuals - held_out(&x, &y, &train.units, penalty);
                assert!(
                    error.iter().all(|error| error.abs() < 1e-4),
                    "primal {primal} at {penalty}: {error}"
                );
            }
        }
    }
}

#[test]
fn the_head_is_the_fit_with_the_least_held_out_error() {
    for Problem { train, x, y } in problems() {
        let standard = identity(&train).1;
        let hydra = Scaling::Standard { first_sparse: 0 };
        let sample = (x.nrows() as f64 / (x.nrows() - 1) as f64).sqrt();
        let scalings: [(_, &dyn Fn(f64) -> f64); 3] = [
            (standard, &|z| z),
            (hydra, &|z| z / sample),
            (Scaling::Squashed { floor: 0.0 }, &|z| z / 1.5 / (z / 1.5).hypot(1.0)),
        ];
        for (scaling, finish) in scalings {
            let mut x = x.clone();
            x.slice_mut(s![.., ..-1]).mapv_inplace(finish);
            let error = |penalty: f64| held_out(&x, &y, &train.units, penalty).pow2().sum();
            let penalties = (0..10).map(|index| 10f64.powf(-3.0 + 2.0 * f64::from(index) / 3.0));
            let best = penalties.min_by(|&a, &b| error(a).total_cmp(&error(b))).unwrap();
            let expected = x.dot(&refit(&x, &y, &(0..y.nrows()).collect::<Vec<_>>(), best));

            let job = Job::new(0);
            let (linear, _) =
                block_on(Linear::fit(identity(&train).0, (scaling, Penalties::ROCKET), &train, &job))
                    .unwrap();
            let difference = block_on(linear.scores(&train.series, &job)).unwrap() - &expected;
            assert!(difference.iter().all(|difference| difference.abs() < 1e-4), "{scaling:?}");
        }
    }
}
