//! Weighing members by the log loss of their summed held-out scores (stacking, Wolpert 1992).
//!
//! The logarithms of the weights are held near those of a prior. With few cases or like members the mix then stays
//! near the prior, while a member that is clearly better can take over.

use ndarray::Array2;
use serilab_core::{Training, argmax};
use serilab_methods::calibrate::{Jury, softmax, uncalibrated};
use serilab_methods::linear::HeldOut;
use serilab_methods::ridge::solve_definite;

/// The log loss that a squared step from the prior costs.
const STIFFNESS: f64 = 0.25;
const ROUNDS: usize = 12;

pub struct Stack {
    /// What each member's scores are multiplied by.
    pub factors: Vec<f64>,
    /// Each member's share, once all are calibrated.
    pub shares: Vec<f64>,
    /// Of each member, and last of the mix. Empty where no case could be held out fairly.
    pub accuracies: Vec<f64>,
}

impl Stack {
    pub fn fit(held_out: &[&HeldOut], priors: &[f64], train: &Training) -> Self {
        let Some(jury) = Jury::new(held_out, train) else {
            let shares = normalised(priors);
            return Self {
                factors: shares.iter().map(|share| share * uncalibrated(train.classes)).collect(),
                shares,
                accuracies: Vec::new(),
            };
        };
        let mut scores: Vec<_> = held_out.iter().map(|scores| jury.rows(scores)).collect();
        let sharpness: Vec<f64> = scores.iter().map(|scores| jury.sharpness(scores)).collect();
        for (scores, sharpness) in scores.iter_mut().zip(&sharpness) {
            scores.iter_mut().for_each(|score| *score *= sharpness);
        }
        let start = jury.sharpness(&combined(&scores, priors));
        let (mut logs, mut weights) = (vec![0.0; priors.len()], Vec::new());
        for _ in 0..ROUNDS {
            weights = priors.iter().zip(&logs).map(|(prior, &log)| start * prior * libm::exp(log)).collect();
            let step = newton_step(&scores, &weights, &logs, &jury.targets).unwrap_or_default();
            // Far from the optimum the curvature says little.
            let damping = step.iter().fold(1.0, |longest: f64, step| longest.max(step.abs()));
            logs.iter_mut().zip(step).for_each(|(log, step)| *log -= step / damping);
        }
        scores.push(combined(&scores, &weights));
        let overall = jury.sharpness(&scores[priors.len()]);
        let accuracy = |scores: &Array2<f64>| {
            let right = jury
                .cases
                .iter()
                .zip(scores.rows())
                .filter(|&(&case, row)| argmax(row) == train.targets[case]);
            right.count() as f64 / jury.cases.len() as f64
        };
        Self {
            factors: weights
                .iter()
                .zip(&sharpness)
                .map(|(weight, sharpness)| overall * weight * sharpness)
                .collect(),
            shares: normalised(&weights),
            accuracies: scores.iter().map(accuracy).collect(),
        }
    }
}

fn normalised(weights: &[f64]) -> Vec<f64> {
    weights.iter().map(|weight| weight / weights.iter().sum::<f64>()).collect()
}

fn combined(scores: &[Array2<f64>], weights: &[f64]) -> Array2<f64> {
    let mut total = Array2::zeros(scores[0].dim());
    for (scores, weight) in scores.iter().zip(weights) {
        total.iter_mut().zip(scores).for_each(|(total, score)| *total += weight * score);
    }
    total
}

/// The Gauss-Newton step for the logarithms of the weights. Their mean, which only sets the confidence, is free.
fn newton_step(
    scores: &[Array2<f64>],
    weights: &[f64],
    logs: &[f64],
    targets: &Array2<f64>,
) -> Option<Vec<f64>> {
    let (members, chances) = (scores.len(), softmax(combined(scores, weights), 1.0));
    let mean_log = logs.iter().sum::<f64>() / members as f64;
    let mut slopes: Vec<f64> = logs.iter().map(|log| 2.0 * STIFFNESS * (log - mean_log)).collect();
    let (mut curvature, mut means, mut pulls) =
        (vec![0.0; members * members], vec![0.0; members], vec![0.0; members]);
    for (case, chances) in chances.rows().into_iter().enumerate() {
        for (mean, scores) in means.iter_mut().zip(scores) {
            *mean = chances.iter().enumerate().map(|(class, chance)| chance * scores[(case, class)]).sum();
        }
        for (class, chance) in chances.iter().enumerate() {
            for member in 0..members {
                pulls[member] = weights[member] * (scores[member][(case, class)] - means[member]);
                slopes[member] -= targets[(case, class)] * pulls[member];
                (0..=member).for_each(|other| {
                    curvature[member * members + other] += chance * pulls[member] * pulls[other]
                });
            }
        }
    }
    let penalty = |a, b| 2.0 * STIFFNESS * (if a == b { 1.001 } else { 0.0 } - 1.0 / members as f64);
    solve_definite(&|a, b| curvature[a * members + b] + penalty(a, b), &slopes)
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use serilab_core::{Series, random};

    use super::*;

    /// Scores of three members, and labels drawn from their sum with these factors.
    fn problem(cases: usize, factors: [f64; 3]) -> (Vec<HeldOut>, Training) {
        let rng = &mut random(1, "stack", 0);
        let scores: Vec<_> = (0..3)
            .map(|_| Array2::from_shape_simple_fn((cases, 2), || rng.random_range(-1.0..1.0)))
            .collect();
        let targets = softmax(combined(&scores, &factors), 1.0)
            .column(1)
            .iter()
            .map(|&chance| rng.random_bool(chance).into())
            .collect();
        let units = (0..cases).map(|case| vec![case]).collect();
        (scores, Training { series: Series::new(1).into(), targets, classes: 2, units, earlier: Vec::new() })
    }

    #[test]
    fn many_cases_overrule_the_prior_and_recover_the_true_factors() {
        let (scores, train) = problem(8_000, [3.0, 1.0, 0.0]);
        let stack = Stack::fit(&scores.iter().collect::<Vec<_>>(), &[0.3, 1.0, 3.0], &train);
        for (found, expected) in stack.factors.iter().zip([3.0, 1.0, 0.0]) {
            assert!((found - expected).abs() < 0.2, "{:?}", stack.factors);
        }
    }

    #[test]
    fn like_members_keep_their_prior() {
        let (scores, train) = problem(200, [2.0, 0.0, 0.0]);
        let stack = Stack::fit(&[&scores[0], &scores[0]], &[3.0, 1.0], &train);
        assert!((stack.shares[0] - 0.75).abs() < 1e-3, "{:?}", stack.shares);
    }
}
