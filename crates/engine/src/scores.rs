//! How well predictions agree with the truth.

use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};
use serilab_core::argmax;

/// The floor under a probability in the log loss, so that one sure mistake is not infinite.
const LEAST_PROBABILITY: f64 = 1e-15;
/// The 97.5th percentile of the normal distribution.
const Z: f64 = 1.959_963_984_540_054;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Scores {
    pub cases: usize,
    pub accuracy: f64,
    /// Wilson's 95% interval, widened where the cases come in groups or recordings.
    pub accuracy_interval: (f64, f64),
    /// The accuracy of always answering the commonest class among the scored cases.
    pub majority_baseline: f64,
    /// The mean recall of the classes that occur.
    pub balanced_accuracy: f64,
    pub log_loss: f64,
    pub per_class: Vec<ClassScores>,
    /// `confusion[true class][predicted class]`.
    pub confusion: Vec<Vec<usize>>,
}

/// A ratio with nothing to divide by is `None`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ClassScores {
    pub class: String,
    pub cases: usize,
    pub precision: Option<f64>,
    pub recall: Option<f64>,
    pub f1: Option<f64>,
}

impl Scores {
    /// `probabilities` may lack columns for the last classes, which the model never saw.
    pub fn new(classes: &[String], truth: &[usize], probabilities: ArrayView2<'_, f64>) -> Self {
        let mut confusion = vec![vec![0; classes.len()]; classes.len()];
        let mut loss = 0.0;
        for (&class, row) in truth.iter().zip(probabilities.rows()) {
            confusion[class][argmax(row)] += 1;
            loss -= row.get(class).copied().unwrap_or(0.0).max(LEAST_PROBABILITY).ln();
        }
        let ratio = |part: usize, whole: usize| (whole > 0).then(|| part as f64 / whole as f64);
        let of_class = |(class, name): (usize, &String)| {
            let (right, cases) = (confusion[class][class], confusion[class].iter().sum());
            let predicted = confusion.iter().map(|row| row[class]).sum();
            let (precision, recall, f1) =
                (ratio(right, predicted), ratio(right, cases), ratio(2 * right, cases + predicted));
            ClassScores { class: name.clone(), cases, precision, recall, f1 }
        };
        let per_class: Vec<ClassScores> = classes.iter().enumerate().map(of_class).collect();
        let recalls: Vec<f64> = per_class.iter().filter_map(|class| class.recall).collect();
        let total = truth.len() as f64;
        let accuracy = (0..classes.len()).map(|class| confusion[class][class]).sum::<usize>() as f64 / total;
        Self {
            cases: truth.len(),
            accuracy,
            accuracy_interval: wilson(accuracy, total),
            majority_baseline: per_class.iter().map(|class| class.cases).max().unwrap_or(0) as f64 / total,
            balanced_accuracy: recalls.iter().sum::<f64>() / recalls.len() as f64,
            log_loss: loss / total,
            per_class,
            confusion,
        }
    }

    pub fn classes(&self) -> Vec<String> {
        self.per_class.iter().map(|class| class.class.clone()).collect()
    }

    /// Whether accuracy would flatter, so that balanced accuracy is the score to lead with.
    pub fn is_uneven(&self) -> bool {
        let sizes = self.per_class.iter().map(|class| class.cases).filter(|&cases| cases > 0);
        sizes.clone().max() >= sizes.min().map(|least| 2 * least)
    }

    /// Cases of one subject succeed and fail together, so they count for fewer (Korn and Graubard 1998). Each
    /// tally has a subject's right and scored cases.
    pub(crate) fn allow_for(&mut self, tallies: &[[usize; 2]]) {
        let (total, share) = (self.cases as f64, self.accuracy);
        let units = tallies.iter().filter(|tally| tally[1] > 0).count();
        if !(2..self.cases).contains(&units) {
            return;
        }
        let squares: f64 =
            tallies.iter().map(|&[right, cases]| (right as f64 - share * cases as f64).powi(2)).sum();
        let variance = squares / (total * total) * units as f64 / (units - 1) as f64;
        // `min` also takes the total where 0 is divided by 0.
        let effective = (share * (1.0 - share) / variance).min(total);
        self.accuracy_interval = wilson(share, effective * (Z / student(units - 1)).powi(2));
    }

    /// Whether the whole interval lies above the baseline.
    pub fn beats_baseline(&self) -> bool {
        self.accuracy_interval.0 > self.majority_baseline
    }
}

/// The 97.5th percentile of Student's t. Beyond three degrees of freedom it is the Cornish-Fisher series, good to 0.4%.
fn student(freedom: usize) -> f64 {
    let inverse = 1.0 / freedom as f64;
    let series = Z + inverse * (2.372_272 + inverse * (2.822_499 + inverse * 2.555_850));
    [12.706, 4.303, 3.182].get(freedom - 1).copied().unwrap_or(series)
}

pub(crate) fn wilson(share: f64, total: f64) -> (f64, f64) {
    let lower = |share: f64| {
        let spread = Z * (share * (1.0 - share) / total + Z * Z / (4.0 * total * total)).sqrt();
        if share == 0.0 { 0.0 } else { (share + Z * Z / (2.0 * total) - spread) / (1.0 + Z * Z / total) }
    };
    (lower(share), 1.0 - lower(1.0 - share))
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn scores_match_a_table_worked_by_hand() {
        let classes = ["a", "b", "unseen"].map(String::from);
        let probabilities = array![[0.8, 0.2], [0.6, 0.4], [0.3, 0.7], [0.1, 0.9], [0.9, 0.1]];
        let scores = Scores::new(&classes, &[0, 0, 0, 1, 2], probabilities.view());
        assert_eq!(scores.confusion, [[2, 1, 0], [0, 1, 0], [1, 0, 0]]);
        assert_eq!((scores.accuracy, scores.majority_baseline), (0.6, 0.6));
        assert!((scores.balanced_accuracy - 5.0 / 9.0).abs() < 1e-12);
        assert!((scores.log_loss + (0.8f64 * 0.6 * 0.3 * 0.9 * 1e-15).ln() / 5.0).abs() < 1e-12);
        let ratios: Vec<_> =
            scores.per_class.iter().map(|class| [class.precision, class.recall, class.f1]).collect();
        assert_eq!(ratios[1..], [[Some(0.5), Some(1.0), Some(2.0 / 3.0)], [None, Some(0.0), Some(0.0)]]);
    }

    #[test]
    fn subjects_that_differ_widen_the_interval() {
        // Tables give 2.776 and 2.228.
        assert!((student(4) - 2.776).abs() < 0.01 && (student(10) - 2.228).abs() < 0.001);
        let probabilities =
            ndarray::Array2::from_shape_fn((500, 2), |(case, class)| f64::from((case < 400) == (class == 0)));
        let mut scores = Scores::new(&["a".into(), "b".into()], &[0; 500], probabilities.view());
        // Four subjects all right and one all wrong: the variance is 0.04, so the 500 cases count as 4 × (z/t)².
        scores.allow_for(&[[100, 100], [100, 100], [100, 100], [100, 100], [0, 100]]);
        let expected = wilson(0.8, 4.0 * (1.96f64 / 2.776).powi(2));
        assert!((scores.accuracy_interval.0 - expected.0).abs() < 0.002);
    }

    #[test]
    fn the_interval_matches_newcombes_examples() {
        // Newcombe (1998), table II, the score method.
        for (right, total, low, high) in
            [(81.0, 263.0, 0.2553, 0.3662), (0.0, 20.0, 0.0, 0.1611), (1.0, 29.0, 0.0061, 0.1718)]
        {
            let found = wilson(right / total, total);
            assert!((found.0 - low).abs() < 1e-4 && (found.1 - high).abs() < 1e-4, "{found:?}");
        }
    }
}
