//! Distances between cases, with every column scaled to deviation 1.

use ndarray::{Array2, ArrayView2};
use serilab_core::{Job, Result};
use serilab_methods::gram::gram;
use serilab_methods::scaler::{Scaler, Scaling};
use serilab_methods::table::Table;

/// The inner products of the centred, scaled rows of a table.
pub struct Geometry(pub Array2<f64>);

impl Geometry {
    /// Of the rows of all `tables`, one below the other.
    pub async fn of(tables: &[ArrayView2<'_, f32>], job: &Job) -> Result<Self> {
        Self::of_table(Table::from_rows(tables), job).await
    }

    pub async fn of_table(mut table: Table, job: &Job) -> Result<Self> {
        Scaler::fit(&table, Scaling::Standard { first_sparse: table.features() }).apply_to(&mut table);
        let triangle = gram(&table, job).await?;
        let entry = |(a, b): (usize, usize)| triangle.column(a.min(b))[a.abs_diff(b)];
        Ok(Self(Array2::from_shape_fn((triangle.side, triangle.side), entry)))
    }

    /// Of the points that would have these distances, as far as any could.
    pub fn of_squared_distances(distances: &Array2<f64>) -> Self {
        let both = |a: usize, b: usize| (distances[(a, b)] + distances[(b, a)]) / 2.0;
        let side = distances.nrows();
        let means: Vec<f64> =
            (0..side).map(|a| (0..side).map(|b| both(a, b)).sum::<f64>() / side as f64).collect();
        let mean = means.iter().sum::<f64>() / side as f64;
        Self(Array2::from_shape_fn((side, side), |(a, b)| (means[a] + means[b] - mean - both(a, b)) / 2.0))
    }

    pub fn squared_distance(&self, a: usize, b: usize) -> f64 {
        (self.0[(a, a)] + self.0[(b, b)] - 2.0 * self.0[(a, b)]).max(0.0)
    }
}
