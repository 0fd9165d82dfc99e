//! Whether test cases differ from training cases of the same class by more than chance.

use faer::Mat;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use serilab_core::random;

use crate::distances::Geometry;
use crate::members;

const PERMUTATIONS: usize = 999;
pub const LEVEL: f64 = 0.05;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Shift {
    pub p_value: f64,
    /// Per class that is in both splits, its own p-value, not corrected for the number of classes.
    pub class_p_values: Vec<Option<f64>>,
    /// How much further apart two cases are across the splits than within one, as a fraction.
    pub size: f64,
    /// The same for each class that is in both splits.
    pub class_sizes: Vec<Option<f64>>,
}

impl Shift {
    pub fn is_significant(&self) -> bool {
        self.p_value <= LEVEL
    }

    /// The class whose test cases are least like its training cases.
    pub fn most_shifted(&self) -> usize {
        self.classes_by_size()[0]
    }

    /// The classes from the most shifted to the least.
    pub fn classes_by_size(&self) -> Vec<usize> {
        crate::ranked(
            &self.class_sizes.iter().map(|size| size.unwrap_or(f64::NEG_INFINITY)).collect::<Vec<_>>(),
        )
    }

    /// A permutation test of the energy distance (Székely and Rizzo 2004), shuffling the split within
    /// each class. The first `training` cases are the training split. The geometries must have been
    /// scaled on both splits together, or the splits would not be exchangeable.
    pub fn test(
        geometries: &[Geometry],
        targets: &[usize],
        classes: usize,
        training: usize,
        seed: u64,
    ) -> Self {
        let members = members(targets, classes);
        let tests = geometries.iter().map(|geometry| Self::one(geometry, &members, training, seed));
        let best = tests
            .min_by(|a, b| a.p_value.total_cmp(&b.p_value).then(b.size.total_cmp(&a.size)))
            .expect("there is a geometry");
        // Bonferroni's correction for having taken the least.
        let corrected = |p: f64| (p * geometries.len() as f64).min(1.0);
        Self {
            p_value: corrected(best.p_value),
            class_p_values: best.class_p_values.iter().map(|p| p.map(corrected)).collect(),
            ..best
        }
    }

    fn one(geometry: &Geometry, members: &[Vec<usize>], training: usize, seed: u64) -> Self {
        let (mut totals, mut class_p_values, mut class_sizes) =
            (vec![0.0; PERMUTATIONS + 1], vec![None; members.len()], vec![None; members.len()]);
        let (mut excess, mut spread) = (0.0, 0.0);
        for (class, cases) in members.iter().enumerate() {
            let trained = cases.iter().filter(|&&case| case < training).count();
            if (1..cases.len()).contains(&trained) {
                let distances = Mat::from_fn(cases.len(), cases.len(), |a, b| {
                    geometry.squared_distance(cases[a], cases[b]).sqrt()
                });
                let energies = energies(&distances, trained, &mut random(seed, "shift", class as u64));
                totals.iter_mut().zip(&energies).for_each(|(total, energy)| *total += energy);
                class_p_values[class] = Some(p_value(&energies));
                // Under shuffling, the statistic averages the mean distance between two cases.
                let usual = distances.sum() / (cases.len() * (cases.len() - 1)) as f64;
                let weight = (trained * (cases.len() - trained)) as f64 / cases.len() as f64;
                (excess, spread) = (excess + energies[0] - usual, spread + 2.0 * weight * usual);
                class_sizes[class] =
                    Some((energies[0] - usual) / (2.0 * weight * usual).max(f64::MIN_POSITIVE));
            }
        }
        Self { p_value: p_value(&totals), class_p_values, class_sizes, size: (excess / spread).max(0.0) }
    }
}

/// The statistic for the true split, and then for each shuffle. With weights w of 1/m on one side and
/// −1/n on the other, it is −wᵀDw · mn/(m + n), so all shuffles take one matrix product.
fn energies(distances: &Mat<f64>, trained: usize, rng: &mut serilab_core::Random) -> Vec<f64> {
    let cases = distances.nrows();
    let (m, n) = (trained as f64, (cases - trained) as f64);
    let mut weights =
        Mat::from_fn(cases, PERMUTATIONS + 1, |case, _| if case < trained { 1.0 / m } else { -1.0 / n });
    (1..=PERMUTATIONS).for_each(|column| weights.col_as_slice_mut(column).shuffle(rng));
    let products = distances * &weights;
    (0..=PERMUTATIONS)
        .map(|column| -(weights.col(column).transpose() * products.col(column)) * m * n / (m + n))
        .collect()
}

fn p_value(statistics: &[f64]) -> f64 {
    let bar = statistics[0] - 1e-9 * statistics[0].abs();
    statistics.iter().filter(|&&statistic| statistic >= bar).count() as f64 / statistics.len() as f64
}
