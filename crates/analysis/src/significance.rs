//! Tests of whether methods differ, after Demšar (2006) and Benavoli et al. (2016). All are two-sided.

use std::f64::consts::SQRT_2;
use std::ops::Range;

use serilab_core::order::ranking;

use crate::f_test::ln_beta_tail;

pub const LEVEL: f64 = 0.05;

/// Removes the rounding that would tell 0.3 - 0.2 from 0.2 - 0.1.
pub fn settled(value: f64) -> f64 {
    (value * 1e12).round() / 1e12
}

/// From 1 for the least, with ties averaged. Also gives the sum of t³ - t over the sizes of the ties.
pub fn ranks(values: &[f64]) -> (Vec<f64>, f64) {
    let (mut ranks, mut ties, mut below) = (vec![0.0; values.len()], 0.0, 0.0);
    for tie in ranking(values.len(), &|a, b| values[a].total_cmp(&values[b]))
        .chunk_by(|&a, &b| values[a] == values[b])
    {
        let size = tie.len() as f64;
        tie.iter().for_each(|&index| ranks[index] = below + (size + 1.0) / 2.0);
        (ties, below) = (ties + size.powi(3) - size, below + size);
    }
    (ranks, ties)
}

/// The p-value of Wilcoxon's signed-rank test. Like SciPy it drops zeros, and is exact up to 50 pairs, or up to 13
/// where there are ties or zeros.
pub fn wilcoxon(differences: &[f64]) -> f64 {
    let signed: Vec<f64> = differences
        .iter()
        .map(|&difference| settled(difference))
        .filter(|&difference| difference != 0.0)
        .collect();
    let (ranks, ties) = ranks(&signed.iter().map(|difference| difference.abs()).collect::<Vec<_>>());
    let positive: f64 =
        ranks.iter().zip(&signed).filter(|(_, difference)| **difference > 0.0).map(|(rank, _)| rank).sum();
    let count = signed.len() as f64;
    let lesser = positive.min(count * (count + 1.0) / 2.0 - positive);
    let is_plain = ties == 0.0 && signed.len() == differences.len();
    if signed.is_empty() || differences.len() <= if is_plain { 50 } else { 13 } {
        // The chance of each sum of doubled ranks, up to the one that was seen.
        let mut chances = vec![0.0; (2.0 * lesser) as usize + 1];
        chances[0] = 1.0;
        for rank in ranks.iter().map(|rank| (2.0 * rank) as usize) {
            for sum in (0..chances.len()).rev() {
                chances[sum] = (chances[sum] + sum.checked_sub(rank).map_or(0.0, |rest| chances[rest])) / 2.0;
            }
        }
        return (2.0 * chances.iter().sum::<f64>()).min(1.0);
    }
    let variance = count * (count + 1.0) * (2.0 * count + 1.0) / 24.0 - ties / 48.0;
    libm::erfc((count * (count + 1.0) / 4.0 - lesser) / variance.sqrt() / SQRT_2)
}

/// Holm's adjusted p-values.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let (mut adjusted, mut highest) = (vec![0.0; p_values.len()], 0.0_f64);
    for (place, index) in
        ranking(p_values.len(), &|a, b| p_values[a].total_cmp(&p_values[b])).into_iter().enumerate()
    {
        highest = highest.max((p_values.len() - place) as f64 * p_values[index]);
        adjusted[index] = highest.min(1.0);
    }
    adjusted
}

pub struct Friedman {
    /// Per method, where 1 is the best.
    pub mean_ranks: Vec<f64>,
    pub statistic: f64,
    pub p: f64,
}

/// `scores` has a row for each of at least one data set, and a higher score is better.
pub fn friedman(scores: &[Vec<f64>]) -> Friedman {
    let (sets, methods) = (scores.len() as f64, scores[0].len());
    let (mut sums, mut ties) = (vec![0.0; methods], 0.0);
    for row in scores {
        let (ranks, tied) = ranks(&row.iter().map(|&score| settled(1.0 - score)).collect::<Vec<_>>());
        sums.iter_mut().zip(ranks).for_each(|(sum, rank)| *sum += rank);
        ties += tied;
    }
    let k = methods as f64;
    let spread: f64 = sums.iter().map(|sum| (sum - sets * (k + 1.0) / 2.0).powi(2)).sum();
    let statistic =
        if spread > 0.0 { 12.0 * spread / (sets * k * (k + 1.0) - ties / (k - 1.0)) } else { 0.0 };
    Friedman {
        mean_ranks: sums.iter().map(|sum| sum / sets).collect(),
        statistic,
        p: chi_squared_tail(statistic, methods - 1),
    }
}

/// By the finite sums of Abramowitz and Stegun 26.4.4 and 26.4.5.
fn chi_squared_tail(statistic: f64, freedom: usize) -> f64 {
    if statistic <= 0.0 {
        return 1.0;
    }
    let (half, odd) = (statistic / 2.0, (freedom % 2) as f64);
    let term = |index: usize| {
        let power = index as f64 + odd / 2.0;
        libm::exp(power * libm::log(half) - half - libm::lgamma(power + 1.0))
    };
    (odd * libm::erfc(half.sqrt()) + (0..freedom / 2).map(term).sum::<f64>()).min(1.0)
}

/// The runs of methods, in order of rank, whose first differs from none of the others. None lies within another.
pub fn cliques(methods: usize, differ: &dyn Fn(usize, usize) -> bool) -> Vec<Range<usize>> {
    let mut cliques: Vec<Range<usize>> = Vec::new();
    for first in 0..methods {
        let end = (first + 1..methods).find(|&other| differ(first, other)).unwrap_or(methods);
        if end > first + 1 && cliques.last().is_none_or(|last| end > last.end) {
            cliques.push(first..end);
        }
    }
    cliques
}

/// Repeated runs of one method on one data set.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Runs {
    pub mean: f64,
    /// Of the sample, and 0 for a single run.
    pub deviation: f64,
    pub count: usize,
}

impl Runs {
    pub fn of(values: &[f64]) -> Self {
        let (count, mean) = (values.len(), values.iter().sum::<f64>() / values.len() as f64);
        let variance =
            values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1).max(1) as f64;
        Self { mean: settled(mean), deviation: settled(variance.sqrt()), count }
    }

    /// The p-value of Welch's t-test. Without any spread, different means differ for certain.
    pub fn welch(self, other: Self) -> f64 {
        let errors = [self, other]
            .map(|runs| (runs.deviation.powi(2) / runs.count as f64, (runs.count - 1).max(1) as f64));
        let (gap, variance) = (self.mean - other.mean, errors[0].0 + errors[1].0);
        if gap == 0.0 || variance == 0.0 {
            return f64::from(gap == 0.0);
        }
        let freedom =
            variance.powi(2) / errors.iter().map(|(error, freedom)| error * error / freedom).sum::<f64>();
        libm::exp(ln_beta_tail(freedom / 2.0, 0.5, freedom / (freedom + gap * gap / variance)))
    }
}

/// Spearman's rank correlation, unless either side is constant.
pub fn spearman(a: &[f64], b: &[f64]) -> Option<f64> {
    let ([a, b], middle) = ([a, b].map(|values| ranks(values).0), (a.len() as f64 + 1.0) / 2.0);
    let product =
        |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| (a - middle) * (b - middle)).sum::<f64>();
    Some(product(&a, &b) / (product(&a, &a) * product(&b, &b)).sqrt())
        .filter(|correlation| correlation.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holm_steps_down_and_never_falls() {
        let adjusted = holm(&[0.04, 0.01, 0.03, 0.5]);
        assert!(
            adjusted
                .iter()
                .zip([0.09, 0.04, 0.09, 0.5])
                .all(|(found, expected)| (found - expected).abs() < 1e-12)
        );
    }

    #[test]
    fn cliques_leave_out_single_methods_and_runs_within_others() {
        assert_eq!(cliques(6, &|a, b| ![(0, 1), (0, 2), (1, 2), (2, 3)].contains(&(a, b))), [0..3, 2..4]);
    }

    #[test]
    fn no_difference_at_all_is_not_significant() {
        assert_eq!((wilcoxon(&[0.0; 60]), friedman(&[vec![0.5; 3], vec![0.7; 3]]).p), (1.0, 1.0));
    }
}
