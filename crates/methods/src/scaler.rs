//! Putting features on a common scale.

use serde::{Deserialize, Serialize};
use serilab_core::wire::bulk;
use serilab_core::{Result, Tensors};
use serilab_kernels::tiles::{self, Finish, Moments};
use serilab_kernels::{InstructionSet, Row};

use crate::table::Table;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Scaling {
    /// To deviation 1. From this feature on by Hydra's rule, which damps those that are mostly 0.
    Standard { first_sparse: usize },
    /// By the deviation plus `floor` times the mean deviation, and then squeezed into ±1. An odd value in a rarely
    /// varying feature then cannot outvote the rest.
    Squashed { floor: f32 },
    /// All by one factor.
    Alike,
}

/// How far out, in deviations, a squashed feature is at 0.7.
const KNEE: f32 = 1.5;

#[derive(Clone, Serialize, Deserialize)]
pub struct Scaler {
    #[serde(with = "bulk")]
    means: Vec<f32>,
    #[serde(with = "bulk")]
    factors: Vec<f32>,
    first_sparse: usize,
    squashed: bool,
}

impl Scaler {
    pub fn fit(table: &Table, scaling: Scaling) -> Self {
        let (moments, cases) = (table.moments(), table.cases.len() as f32);
        let typical = (moments.iter().map(|moments| f64::from(moments.variance.sqrt())).sum::<f64>()
            / moments.len() as f64) as f32;
        let factor = |(feature, &Moments { mean, variance, zeros }): (usize, &Moments)| {
            let deviation = match scaling {
                // A feature that varies only by rounding is constant: scaling it up would turn the rounding of
                // another machine into a large score.
                _ if variance.sqrt() <= 1e-6 * mean.abs() + 1e-30 => return 0.0,
                Scaling::Standard { first_sparse } if feature >= first_sparse => {
                    (variance * cases / (cases - 1.0)).sqrt() + zeros.powi(4) + 1e-8
                }
                Scaling::Standard { .. } => variance.sqrt(),
                Scaling::Squashed { floor } => KNEE * (variance.sqrt() + floor * typical),
                Scaling::Alike => typical,
            };
            deviation.recip()
        };
        Self {
            means: moments.iter().map(|moments| moments.mean).collect(),
            factors: moments.iter().enumerate().map(factor).collect(),
            first_sparse: if let Scaling::Standard { first_sparse } = scaling {
                first_sparse
            } else {
                moments.len()
            },
            squashed: matches!(scaling, Scaling::Squashed { .. }),
        }
    }

    /// Scales rows that start at feature `first`.
    pub fn apply(&self, rows: &mut [Row], first: usize) {
        let dense = self.first_sparse.saturating_sub(first).min(rows.len());
        let (dense_rows, sparse_rows) = rows.split_at_mut(dense);
        let finish = if self.squashed { Finish::Squashed } else { Finish::Plain };
        for (rows, first, finish) in
            [(dense_rows, first, finish), (sparse_rows, first + dense, Finish::Sparse)]
        {
            tiles::scale(InstructionSet::best(), rows, &self.means[first..], &self.factors[first..], finish);
        }
    }

    /// Each feature's mean and factor, which are all there is to a plain scaling.
    pub fn lines(&self) -> impl Iterator<Item = (f32, f32)> {
        self.means.iter().copied().zip(self.factors.iter().copied())
    }

    pub fn apply_to(&self, table: &mut Table) {
        table.tiles.iter_mut().for_each(|tile| self.apply(tile, 0));
    }

    /// Scales the table that it was fitted on, and takes out the means that are left. Returns those.
    pub fn centre(&self, table: &mut Table) -> Vec<f32> {
        self.apply_to(table);
        let features = self.means.len();
        if !self.squashed && self.first_sparse >= features {
            return vec![0.0; features];
        }
        let means = table.moments().iter().map(|moments| moments.mean).collect();
        let centring = Self { means, factors: vec![1.0; features], first_sparse: features, squashed: false };
        centring.apply_to(table);
        centring.means
    }

    pub fn save(&self, tensors: &mut Tensors) {
        for (name, values) in [("head.means", &self.means), ("head.factors", &self.factors)] {
            tensors.put(name, values.iter().map(|&value| f64::from(value)).collect());
        }
        if self.squashed || self.first_sparse < self.means.len() {
            tensors.put("head.finish", vec![self.squashed.into(), self.first_sparse as u32]);
        }
    }

    pub fn load(tensors: &mut Tensors, features: usize) -> Result<Self> {
        let finish = match tensors.0.contains_key("head.finish") {
            true => tensors.take_shaped("head.finish", &[2])?,
            false => vec![0, features as u32],
        };
        let mut take = |name| -> Result<Vec<f32>> {
            let narrow = |value: f64| value.clamp(f32::MIN.into(), f32::MAX.into()) as f32;
            Ok(tensors.take_shaped(name, &[features])?.into_iter().map(narrow).collect())
        };
        let (means, factors) = (take("head.means")?, take("head.factors")?);
        Ok(Self { means, factors, first_sparse: finish[1] as usize, squashed: finish[0] > 0 })
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn hydras_rule_keeps_zeros_and_damps_rare_features() {
        let mut table =
            Table::from_rows(&[
                array![[0.0, 0.0, 7.0], [0.0, 0.0, 7.0], [0.0, 0.0, 7.0], [4.0, 4.0, 7.0]].view()
            ]);
        Scaler::fit(&table, Scaling::Standard { first_sparse: 1 }).apply_to(&mut table);
        let (rows, root) = (table.to_rows(), 3f64.sqrt());
        let expected = array![[-1.0 / root, 0.0, 0.0], [root, 3.0 / (2.0 + 0.75f64.powi(4)), 0.0]];
        assert!((&rows.slice(ndarray::s![2.., ..]) - expected).iter().all(|error| error.abs() < 1e-6));
    }
}
