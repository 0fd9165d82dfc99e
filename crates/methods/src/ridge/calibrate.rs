//! Probabilities from scores by temperature scaling (Guo et al. 2017), which never changes a label.

use ndarray::{Array2, ArrayView2, Axis};

/// The range that is searched. The lower end keeps the order of the scores visible.
const SHARPNESS: (f64, f64) = (0.01, 100.0);
/// For when no case can be held out. A score of 1 against -1 then reads as 88%.
const UNCALIBRATED: f64 = 1.0;

/// The softmax of each row of `sharpness × scores`.
pub fn softmax(mut scores: Array2<f64>, sharpness: f64) -> Array2<f64> {
    for mut row in scores.rows_mut() {
        let top = row.fold(f64::NEG_INFINITY, |top, &score| top.max(score));
        row.mapv_inplace(|score| libm::exp(sharpness * (score - top)));
        row /= row.sum();
    }
    scores
}

/// The multiplier of held-out `scores` with the least log loss.
///
/// As in Platt (1999), the targets are softened by the rule of succession, so that a few cases that
/// were all right do not produce certainty.
pub fn sharpness(scores: ArrayView2<'_, f64>, targets: &[usize], units: &[Vec<usize>]) -> f64 {
    let classes = scores.ncols();
    let mut sizes = vec![0; classes];
    targets.iter().for_each(|&class| sizes[class] += 1);
    // A case whose whole class left with it could not have been right, and says nothing about confidence.
    let mut fair = Vec::new();
    for unit in units {
        unit.iter().for_each(|&case| sizes[targets[case]] -= 1);
        fair.extend(unit.iter().filter(|&&case| sizes[targets[case]] > 0));
        unit.iter().for_each(|&case| sizes[targets[case]] += 1);
    }
    if fair.is_empty() || classes < 2 {
        return UNCALIBRATED;
    }
    let scores = scores.select(Axis(0), &fair);
    let doubt = 1.0 / (fair.len() + 2) as f64;
    let softened = Array2::from_shape_fn(scores.dim(), |(row, class)| {
        if targets[fair[row]] == class { 1.0 - doubt } else { doubt / (classes - 1) as f64 }
    });
    // The loss is convex in the multiplier, so bisect on the sign of its slope.
    let (mut low, mut high) = SHARPNESS;
    for _ in 0..16 {
        let middle = (low * high).sqrt();
        let slope = ((softmax(scores.clone(), middle) - &softened) * &scores).sum();
        *(if slope > 0.0 { &mut high } else { &mut low }) = middle;
    }
    (low * high).sqrt()
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    fn singles(cases: usize) -> Vec<Vec<usize>> {
        (0..cases).map(|case| vec![case]).collect()
    }

    #[test]
    fn recovers_the_multiplier_that_drew_the_labels() {
        let mut rng = serilab_core::random(3, "test", 0);
        let scores = Array2::from_shape_simple_fn((20_000, 2), || rng.random_range(-1.0..1.0));
        let truth = softmax(scores.clone(), 4.0);
        let targets: Vec<usize> =
            truth.column(1).iter().map(|&chance| rng.random_bool(chance).into()).collect();
        assert!((sharpness(scores.view(), &targets, &singles(20_000)) - 4.0).abs() < 0.15);
    }

    #[test]
    fn eight_right_answers_give_nine_in_ten() {
        let targets = [0, 1, 0, 1, 0, 1, 0, 1];
        let scores =
            Array2::from_shape_fn((8, 2), |(case, class)| if targets[case] == class { 1.0 } else { -1.0 });
        let sharpness = sharpness(scores.view(), &targets, &singles(8));
        assert!((softmax(scores, sharpness)[(0, 0)] - 0.9).abs() < 1e-3);
    }
}
