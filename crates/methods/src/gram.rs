//! Standardising features, and their matrix of inner products.

use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::{Accum, Mat, Par};
use ndarray::{Array2, ArrayView2, s};
use serde::{Deserialize, Serialize};
use serilab_core::wire::bulk;
use serilab_core::{Job, Result, Work};

use crate::matrix::as_matrix;

/// The columns (or rows) that one task multiplies.
const TASK_DEPTH: usize = 1_000;

/// What is multiplied with what. A ridge takes the form that gives the smaller system.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Form {
    /// Cases with cases.
    Dual,
    /// Features with features.
    Primal,
}

/// Per feature, the training mean and the reciprocal of the deviation.
#[derive(Clone, Serialize, Deserialize)]
pub struct Scaler {
    #[serde(with = "bulk")]
    pub means: Vec<f64>,
    #[serde(with = "bulk")]
    pub factors: Vec<f64>,
}

impl Scaler {
    pub fn fit(features: ArrayView2<'_, f32>) -> Self {
        let cases = features.nrows() as f64;
        let column_means = |term: &dyn Fn(&mut [f64], &[f32])| {
            let mut totals = vec![0.0; features.ncols()];
            features
                .rows()
                .into_iter()
                .for_each(|row| term(&mut totals, row.as_slice().expect("contiguous rows")));
            totals.into_iter().map(|total| total / cases).collect::<Vec<f64>>()
        };
        let means = column_means(&|totals, row| {
            totals.iter_mut().zip(row).for_each(|(total, &value)| *total += f64::from(value));
        });
        let variances = column_means(&|totals, row| {
            for ((total, &value), mean) in totals.iter_mut().zip(row).zip(&means) {
                *total += (f64::from(value) - mean) * (f64::from(value) - mean);
            }
        });
        // A feature that varies only by `f32` rounding is constant: scaling it up would turn the
        // rounding of another machine into a large score.
        let factor = |(variance, mean): (&f64, &f64)| {
            if variance.sqrt() > 1e-6 * mean.abs() + 1e-30 { variance.sqrt().recip() } else { 0.0 }
        };
        Self { factors: variances.iter().zip(&means).map(factor).collect(), means }
    }

    /// Standardises a block whose first column is feature `first`.
    pub fn apply(&self, block: ArrayView2<'_, f32>, first: usize) -> Array2<f64> {
        let mut values = Vec::with_capacity(block.len());
        for row in block.rows() {
            let row = row.to_slice().expect("contiguous rows").iter();
            let scales = self.means[first..].iter().zip(&self.factors[first..]);
            values.extend(row.zip(scales).map(|(&value, (mean, factor))| (f64::from(value) - mean) * factor));
        }
        Array2::from_shape_vec(block.dim(), values).expect("a value per cell")
    }
}

/// The lower triangle of a symmetric matrix, column after column.
#[derive(Serialize, Deserialize)]
pub struct Triangle {
    pub side: usize,
    #[serde(with = "bulk")]
    values: Vec<f64>,
}

impl Triangle {
    /// The entries of a column from the diagonal down.
    pub fn column(&self, column: usize) -> &[f64] {
        let below = self.side - column;
        &self.values[self.values.len() - below * (below + 1) / 2..][..below]
    }
}

/// XXᵀ for the dual form or XᵀX for the primal, where X holds the standardised features.
pub async fn gram(features: ArrayView2<'_, f32>, scaler: &Scaler, form: Form, job: &Job) -> Result<Triangle> {
    let (cases, width) = features.dim();
    let (side, depth) = if form == Form::Dual { (cases, width) } else { (width, cases) };
    let tasks = (0..depth).step_by(TASK_DEPTH).map(|first| {
        let range = first..depth.min(first + TASK_DEPTH);
        let (block, first_feature) = match form {
            Form::Dual => (features.slice(s![.., range]), first),
            Form::Primal => (features.slice(s![range, ..]), 0),
        };
        let mut values = Vec::with_capacity(block.len());
        block
            .rows()
            .into_iter()
            .for_each(|row| values.extend_from_slice(row.to_slice().expect("contiguous rows")));
        Block { shape: block.dim(), first_feature, values }
    });
    let mut total = Triangle { side, values: vec![0.0; side * (side + 1) / 2] };
    let add =
        |_, part: Triangle| total.values.iter_mut().zip(part.values).for_each(|(sum, value)| *sum += value);
    job.run(&Gram { scaler: scaler.clone(), form, side }, tasks, add).await?;
    Ok(total)
}

/// The work of multiplying blocks of features by themselves.
#[derive(Serialize, Deserialize)]
pub struct Gram {
    scaler: Scaler,
    form: Form,
    side: usize,
}

#[derive(Serialize, Deserialize)]
pub struct Block {
    shape: (usize, usize),
    first_feature: usize,
    #[serde(with = "bulk")]
    values: Vec<f32>,
}

impl Work for Gram {
    type Task = Block;
    type Output = Triangle;

    fn run(&self, block: Block) -> Triangle {
        let view = ArrayView2::from_shape(block.shape, &block.values).expect("a value per cell");
        let scaled = self.scaler.apply(view, block.first_feature);
        let rows = if self.form == Form::Dual { as_matrix(&scaled) } else { as_matrix(&scaled).transpose() };
        let mut product = Mat::zeros(self.side, self.side);
        let (lower, whole) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
        matmul(&mut product, lower, Accum::Replace, rows, whole, rows.transpose(), whole, 1.0, Par::Seq);
        let mut values = Vec::with_capacity(self.side * (self.side + 1) / 2);
        (0..self.side).for_each(|column| values.extend_from_slice(&product.col_as_slice(column)[column..]));
        Triangle { side: self.side, values }
    }

    fn task_bytes(&self) -> u64 {
        16 * (self.side as u64).pow(2)
    }
}
