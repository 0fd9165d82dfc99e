//! The one-way F-test (Fisher 1925), scored as −log₁₀ p.

use std::f64::consts::LN_10;

/// The test for each of several columns.
pub struct Anova {
    /// The share of each column's variance that lies between the classes. It orders columns as F does.
    pub shares: Vec<f64>,
    /// The degrees of freedom between and within the classes.
    freedom: (f64, f64),
}

impl Anova {
    /// From each column's sums of squares.
    pub fn new(between: &[f64], within: &[f64], classes: usize, rows: usize) -> Self {
        let testable = classes > 1 && rows > classes;
        // Capped, so that a column without any spread inside its classes still has a finite score.
        let share = |(&between, within): (&f64, &f64)| {
            if testable && between > 0.0 { (between / (between + within)).min(1.0 - 1e-12) } else { 0.0 }
        };
        Self {
            shares: between.iter().zip(within).map(share).collect(),
            freedom: (classes as f64 - 1.0, rows as f64 - classes as f64),
        }
    }

    /// The score of a column with this share.
    pub fn score(&self, share: f64) -> f64 {
        if share > 0.0 {
            (-ln_beta_tail(self.freedom.1 / 2.0, self.freedom.0 / 2.0, 1.0 - share) / LN_10).max(0.0)
        } else {
            0.0
        }
    }

    pub fn scores(&self) -> Vec<f64> {
        self.shares.iter().map(|&share| self.score(share)).collect()
    }

    /// The least share whose score is above `threshold` times the greatest score.
    pub fn cut(&self, threshold: f64) -> f64 {
        let (mut low, mut high) = (0.0, self.shares.iter().copied().fold(0.0, f64::max));
        let wanted = threshold * self.score(high);
        for _ in 0..50 {
            let middle = (low + high) / 2.0;
            *(if self.score(middle) > wanted { &mut high } else { &mut low }) = middle;
        }
        high
    }
}

/// The logarithm of the regularised incomplete beta function Iₓ(a, b), which itself underflows for
/// the p-values of large samples. Evaluates the continued fraction of DLMF 8.17.22 from the front.
pub(crate) fn ln_beta_tail(a: f64, b: f64, x: f64) -> f64 {
    if x > (a + 1.0) / (a + b + 2.0) + 1e-12 {
        return libm::log1p(-libm::exp(ln_beta_tail(b, a, 1.0 - x)));
    }
    let (mut fraction, mut ahead, mut behind) = (1.0, 1.0, 0.0);
    for index in 1..10_000_u32 {
        let m = f64::from(index / 2);
        let term = if index % 2 == 1 {
            -(a + m) * (a + b + m) * x / ((a + 2.0 * m) * (a + 2.0 * m + 1.0))
        } else {
            m * (b - m) * x / ((a + 2.0 * m - 1.0) * (a + 2.0 * m))
        };
        (ahead, behind) = (1.0 + term / ahead, 1.0 / (1.0 + term * behind));
        fraction *= ahead * behind;
        if (ahead * behind - 1.0).abs() < 1e-13 {
            break;
        }
    }
    let ln_beta = libm::lgamma(a) + libm::lgamma(b) - libm::lgamma(a + b);
    a * libm::log(x) + b * libm::log1p(-x) - ln_beta - libm::log(a * fraction)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn score(f: f64, classes: usize, rows: usize) -> f64 {
        let anova = Anova::new(&[f * (classes - 1) as f64], &[(rows - classes) as f64], classes, rows);
        anova.scores()[0]
    }

    #[test]
    fn three_classes_follow_the_closed_form_far_past_underflow() {
        for (f, rows) in [(0.01, 10), (1.0, 30), (7.5, 100), (5_000.0, 60_000)] {
            let freedom = f64::from(rows - 3);
            let expected = freedom / 2.0 * (1.0 + 2.0 * f / freedom).log10();
            assert!((score(f, 3, rows as usize) - expected).abs() < 1e-8 * (1.0 + expected), "F = {f}");
        }
    }

    #[test]
    fn tabulated_critical_values_give_their_levels() {
        for (f, classes, rows, p) in
            [(4.9646, 2, 12, 0.05_f64), (3.6990, 6, 36, 0.01), (1.8337, 13, 133, 0.05)]
        {
            assert!((score(f, classes, rows) + p.log10()).abs() < 1e-3, "F = {f}");
        }
    }

    #[test]
    fn constants_score_zero_and_perfect_columns_stay_finite() {
        let scores = Anova::new(&[0.0, 4.0], &[0.0, 0.0], 2, 10).scores();
        assert!(scores[0] == 0.0 && scores[1] > 10.0 && scores[1].is_finite());
    }
}
