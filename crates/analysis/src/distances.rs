//! Distances between cases, with every column scaled to deviation 1.

use ndarray::{Array2, ArrayView2};
use serilab_core::{Job, Result};
use serilab_methods::gram::gram;
use serilab_methods::scaler::{Scaler, Scaling};
use serilab_methods::table::Table;

/// The inner products of the centred, scaled rows of a table.
pub struct Geometry(pub Array2<f64>);

impl Geometry {
    pub async fn of(table: ArrayView2<'_, f32>, job: &Job) -> Result<Self> {
        let mut scaled = Table::from_rows(table);
        Scaler::fit(&scaled, Scaling::Standard { first_sparse: table.ncols() }).apply_to(&mut scaled);
        let triangle = gram(&scaled, job).await?;
        let entry = |(a, b): (usize, usize)| triangle.column(a.min(b))[a.abs_diff(b)];
        Ok(Self(Array2::from_shape_fn((table.nrows(), table.nrows()), entry)))
    }

    pub fn squared_distance(&self, a: usize, b: usize) -> f64 {
        (self.0[(a, a)] + self.0[(b, b)] - 2.0 * self.0[(a, b)]).max(0.0)
    }
}
