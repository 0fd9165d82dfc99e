//! Distances between cases, with every column scaled to deviation 1.

use ndarray::{Array2, ArrayView2, Axis, Slice};
use serilab_core::{Job, Result};
use serilab_methods::gram::{Triangle, gram};
use serilab_methods::scaler::{Scaler, Scaling};
use serilab_methods::table::Table;

const BLOCK_COLUMNS: usize = 16_384;

/// The inner products of the centred, scaled rows of a table.
pub struct Geometry(pub Array2<f64>);

impl Geometry {
    /// Of the rows of all `tables`, one below the other.
    pub async fn of(tables: &[ArrayView2<'_, f32>], job: &Job) -> Result<Self> {
        // Columns are scaled on their own and their products add, so only some need be copied at a time.
        let (columns, mut total) =
            (tables[0].ncols(), Triangle::zeros(tables.iter().map(ArrayView2::nrows).sum()));
        for first in (0..columns).step_by(BLOCK_COLUMNS) {
            let block = Slice::from(first..columns.min(first + BLOCK_COLUMNS));
            let parts: Vec<_> = tables.iter().map(|table| table.slice_axis(Axis(1), block)).collect();
            let job = job.part(first / BLOCK_COLUMNS, columns.div_ceil(BLOCK_COLUMNS));
            total.add(1.0, &products(Table::from_rows(&parts), &job).await?);
        }
        Ok(Self::of_products(&total))
    }

    pub async fn of_table(table: Table, job: &Job) -> Result<Self> {
        Ok(Self::of_products(&products(table, job).await?))
    }

    fn of_products(triangle: &Triangle) -> Self {
        let entry = |(a, b): (usize, usize)| triangle.column(a.min(b))[a.abs_diff(b)];
        Self(Array2::from_shape_fn((triangle.side, triangle.side), entry))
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

async fn products(mut table: Table, job: &Job) -> Result<Triangle> {
    Scaler::fit(&table, Scaling::Standard { first_sparse: table.features() }).apply_to(&mut table);
    gram(&table, job).await
}
