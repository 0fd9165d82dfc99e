//! The ridge solution and its held-out residuals for one penalty.
//!
//! Each penalty gets its own Cholesky factor. That is about as much arithmetic as one shared
//! eigendecomposition, but it is all matrix products and it falls into independent tasks.

use std::ops::Range;

use faer::Mat;
use ndarray::Array2;
use serde::{Deserialize, Serialize};
use serilab_core::Work;

use super::factor::Factor;
use crate::gram::Triangle;
use crate::matrix::{as_matrix, to_array};

/// About how many cases are held out by one triangular solve.
const BATCH_CASES: usize = 128;

#[derive(Serialize, Deserialize)]
pub struct System {
    pub(super) gram: Triangle,
    /// The standardised features, which only the primal form needs.
    pub(super) features: Option<Array2<f64>>,
    /// Centred, with a row per case.
    pub(super) targets: Array2<f64>,
    pub(super) units: Vec<Vec<usize>>,
}

#[derive(Serialize, Deserialize)]
pub struct Trial {
    /// A row per unknown.
    pub coefficients: Array2<f64>,
    /// Per case, its targets less what a fit without its unit predicts.
    pub residuals: Array2<f64>,
}

impl System {
    /// The held-out residuals of a unit solve `(diagonal·I + sign·ZᵀZ − offset·11ᵀ) e = r`, where Z
    /// has a column per case of the unit, taken from L⁻¹ (dual) or from L⁻¹Xᵀ (primal).
    fn hold_out(&self, factor: &Factor, fitted: &Mat<f64>, offset: f64) -> Option<Array2<f64>> {
        let (diagonal, sign) = if self.features.is_some() { (1.0, -1.0) } else { (0.0, 1.0) };
        let mut residuals = Array2::zeros(self.targets.dim());
        let units_per_batch = (BATCH_CASES * self.units.len() / self.targets.nrows()).max(1);
        for units in self.units.chunks(units_per_batch) {
            let columns = self.whitened(factor, &units.concat());
            let mut first = 0;
            for unit in units {
                let z = columns.subcols(first, unit.len());
                first += unit.len();
                let panel = |Range { start, end }| {
                    let products = z.get(.., start..).transpose() * z.get(.., start..end);
                    let entry = |i, j| sign * products[(i, j)] - offset + if i == j { diagonal } else { 0.0 };
                    Mat::from_fn(products.nrows(), products.ncols(), entry)
                };
                let mut held_out =
                    Mat::from_fn(unit.len(), fitted.ncols(), |i, class| fitted[(unit[i], class)]);
                Factor::new(unit.len(), &panel)?.solve(&mut held_out);
                for (i, &case) in unit.iter().enumerate() {
                    residuals
                        .row_mut(case)
                        .iter_mut()
                        .zip(held_out.row(i).iter())
                        .for_each(|(to, from)| *to = *from);
                }
            }
        }
        Some(residuals)
    }

    /// The columns of Z for these cases, without leading rows that are zero.
    fn whitened(&self, factor: &Factor, cases: &[usize]) -> Mat<f64> {
        let side = self.gram.side;
        let mut columns = match &self.features {
            Some(features) => Mat::from_fn(side, cases.len(), |row, column| features[(cases[column], row)]),
            None => {
                let first = cases.iter().copied().min().unwrap_or(0);
                Mat::from_fn(side - first, cases.len(), |row, column| f64::from(first + row == cases[column]))
            }
        };
        factor.whiten(&mut columns);
        columns
    }
}

impl Work for System {
    type Task = f64;
    /// `None` if rounding has left the system without a solution at this penalty.
    type Output = Option<Trial>;

    fn run(&self, penalty: f64) -> Option<Trial> {
        let (side, cases) = (self.gram.side, self.targets.nrows() as f64);
        // Centring gives XXᵀ a zero eigenvalue along 1. Adding a constant to every entry lifts just
        // that one, so that taking out the unpenalised intercept below does not cancel catastrophically.
        let lift = if self.features.is_some() { 0.0 } else { self.gram.trace() / (cases * cases) };
        let panel = |columns: Range<usize>| {
            let mut panel = Mat::zeros(side - columns.start, columns.len());
            for (place, column) in columns.enumerate() {
                let entries = &mut panel.col_as_slice_mut(place)[place..];
                entries
                    .iter_mut()
                    .zip(self.gram.column(column))
                    .for_each(|(entry, value)| *entry = value + lift);
                entries[0] += penalty;
            }
            panel
        };
        let factor = Factor::new(side, &panel)?;

        let targets = as_matrix(&self.targets);
        let features = self.features.as_ref().map(as_matrix);
        let mut coefficients =
            features.map_or_else(|| targets.to_owned(), |features| features.transpose() * targets);
        factor.solve(&mut coefficients);
        let residuals = match features {
            Some(features) => self.hold_out(&factor, &(targets - features * &coefficients), 1.0 / cases)?,
            None => self.hold_out(&factor, &coefficients, 1.0 / (cases * (penalty + cases * lift)))?,
        };
        Some(Trial { coefficients: to_array(&coefficients), residuals })
    }

    fn task_bytes(&self) -> u64 {
        6 * (self.gram.side as u64).pow(2)
    }
}
