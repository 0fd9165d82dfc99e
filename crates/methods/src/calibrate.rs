//! Probabilities from scores by temperature scaling (Guo et al. 2017), which never changes a label.

use ndarray::Array2;
use serilab_core::Training;

use crate::linear::HeldOut;

/// The range that is searched. The lower end keeps the order of the scores visible.
const SHARPNESS: (f64, f64) = (0.01, 100.0);

/// The multiplier for when no case can be held out. A score of 1 against -1 for the rest then reads as 88% or more.
pub fn uncalibrated(classes: usize) -> f64 {
    1.0 + libm::log((classes - 1).max(1) as f64)
}

/// The softmax of each row of `sharpness × scores`.
pub fn softmax(mut scores: Array2<f64>, sharpness: f64) -> Array2<f64> {
    for mut row in scores.rows_mut() {
        let top = row.fold(f64::NEG_INFINITY, |top, &score| top.max(score));
        row.mapv_inplace(|score| libm::exp(sharpness * (score - top)));
        row /= row.sum();
    }
    scores
}

/// The training cases by which held-out scores are judged, with the probabilities that they should get.
pub struct Jury {
    pub cases: Vec<usize>,
    /// As in Platt (1999), softened by the rule of succession, so that a few cases that were all right do not
    /// produce certainty.
    pub targets: Array2<f64>,
}

impl Jury {
    /// The cases that have a score in each of `held_out`. `None` if there is no fair one.
    pub fn new(held_out: &[&HeldOut], train: &Training) -> Option<Self> {
        let (mut sizes, mut cases) = (train.class_sizes(), Vec::new());
        for unit in train.inner_units() {
            unit.iter().for_each(|&case| sizes[train.targets[case]] -= 1);
            // A case whose whole class left with it could not have been right, and says nothing about confidence.
            let is_fair = |&case: &usize| {
                sizes[train.targets[case]] > 0 && held_out.iter().all(|scores| !scores[(case, 0)].is_nan())
            };
            cases.extend(unit.iter().copied().filter(is_fair));
            unit.iter().for_each(|&case| sizes[train.targets[case]] += 1);
        }
        let doubt = 1.0 / (cases.len() + 2) as f64;
        let targets = Array2::from_shape_fn((cases.len(), train.classes), |(row, class)| {
            if train.targets[cases[row]] == class { 1.0 - doubt } else { doubt / (train.classes - 1) as f64 }
        });
        (!cases.is_empty() && train.classes > 1).then_some(Self { cases, targets })
    }

    /// The rows of its cases.
    pub fn rows(&self, held_out: &HeldOut) -> Array2<f64> {
        Array2::from_shape_fn(self.targets.dim(), |(row, class)| held_out[(self.cases[row], class)])
    }

    /// The multiplier of those rows with the least log loss.
    pub fn sharpness(&self, scores: &Array2<f64>) -> f64 {
        // The loss is convex in the multiplier, so bisect on the sign of its slope.
        let (mut low, mut high) = SHARPNESS;
        for _ in 0..16 {
            let middle = (low * high).sqrt();
            let chances = softmax(scores.clone(), middle);
            let slope: f64 = chances
                .iter()
                .zip(&self.targets)
                .zip(scores)
                .map(|((chance, target), score)| (chance - target) * score)
                .sum();
            *(if slope > 0.0 { &mut high } else { &mut low }) = middle;
        }
        (low * high).sqrt()
    }
}

/// What scores like these should be multiplied by before the softmax.
pub fn sharpness(held_out: &HeldOut, train: &Training) -> f64 {
    Jury::new(&[held_out], train)
        .map_or(uncalibrated(train.classes), |jury| jury.sharpness(&jury.rows(held_out)))
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    fn training(targets: &[usize]) -> Training {
        let (series, units) =
            (serilab_core::Series::new(1).into(), (0..targets.len()).map(|case| vec![case]).collect());
        Training { series, targets: targets.to_vec(), classes: 2, units, earlier: Vec::new() }
    }

    #[test]
    fn recovers_the_multiplier_that_drew_the_labels() {
        let mut rng = serilab_core::random(3, "test", 0);
        let scores = Array2::from_shape_simple_fn((20_000, 2), || rng.random_range(-1.0..1.0));
        let truth = softmax(scores.clone(), 4.0);
        let targets: Vec<usize> =
            truth.column(1).iter().map(|&chance| rng.random_bool(chance).into()).collect();
        assert!((sharpness(&scores, &training(&targets)) - 4.0).abs() < 0.15);
    }

    #[test]
    fn eight_right_answers_give_nine_in_ten() {
        let targets = [0, 1, 0, 1, 0, 1, 0, 1];
        let scores =
            Array2::from_shape_fn((8, 2), |(case, class)| if targets[case] == class { 1.0 } else { -1.0 });
        let sharpness = sharpness(&scores, &training(&targets));
        assert!((softmax(scores, sharpness)[(0, 0)] - 0.9).abs() < 1e-3);
    }
}
