//! The matrix of inner products between the cases of a table.

use serde::{Deserialize, Serialize};
use serilab_core::wire::bulk;
use serilab_core::{Job, Result, Work};
use serilab_kernels::{InstructionSet, WIDEST, tiles};

use crate::table::Table;
use crate::transform::Rows;

/// The features that one task multiplies. Within a task sums are `f32`, and between tasks `f64`.
const TASK_DEPTH: usize = 1_024;

/// The lower triangle of a symmetric matrix, column after column.
#[derive(Clone, Serialize, Deserialize)]
pub struct Triangle {
    pub side: usize,
    #[serde(with = "bulk")]
    values: Vec<f64>,
}

impl Triangle {
    pub fn zeros(side: usize) -> Self {
        Self { side, values: vec![0.0; side * (side + 1) / 2] }
    }

    fn start(&self, column: usize) -> usize {
        self.values.len() - (self.side - column) * (self.side - column + 1) / 2
    }

    /// The entries of a column from the diagonal down.
    pub fn column(&self, column: usize) -> &[f64] {
        &self.values[self.start(column)..][..self.side - column]
    }

    pub fn trace(&self) -> f64 {
        (0..self.side).map(|column| self.column(column)[0]).sum()
    }

    pub fn add(&mut self, factor: f64, other: &Self) {
        self.values.iter_mut().zip(&other.values).for_each(|(sum, value)| *sum += factor * value);
    }
}

/// For a table of every case, in the order of the cases.
pub async fn gram(table: &Table, job: &Job) -> Result<Triangle> {
    let (side, tiles, features) = (table.cases.len(), table.tiles.len(), table.features());
    let tasks = (0..features).step_by(TASK_DEPTH).map(|first| {
        let parts: Vec<_> =
            table.tiles.iter().map(|tile| &tile[first..features.min(first + TASK_DEPTH)]).collect();
        Rows(parts.concat())
    });
    // Where each case's row of products starts, and where its column lies in the rows of later cases.
    let offsets = |place: usize| {
        let (tile, lane) = (place / WIDEST, place % WIDEST);
        ((tile * (tile + 1) / 2 * WIDEST + lane) * WIDEST, tile * WIDEST * WIDEST + lane)
    };
    let (offsets, mut triangle) =
        (Vec::from_iter(table.places().into_iter().map(offsets)), Triangle::zeros(side));
    let add = |_, Rows(products)| {
        let (products, mut rest): (&[f32], _) = (bytemuck::cast_slice(&products), &mut triangle.values[..]);
        for (column, one) in offsets.iter().enumerate() {
            let totals = rest.split_off_mut(..side - column).expect("the columns fill the triangle");
            for (total, other) in totals.iter_mut().zip(&offsets[column..]) {
                *total += f64::from(products[one.0.max(other.0) + one.1.min(other.1)]);
            }
        }
    };
    job.run(&Gram { tiles }, tasks, add).await?;
    Ok(triangle)
}

/// The work of multiplying some features of every tile by themselves.
#[derive(Serialize, Deserialize)]
pub struct Gram {
    tiles: usize,
}

impl Work for Gram {
    type Task = Rows;
    type Output = Rows;

    fn run(&self, Rows(rows): Rows) -> Rows {
        Rows(tiles::products(InstructionSet::best(), &rows, rows.len() / self.tiles))
    }

    fn task_bytes(&self) -> u64 {
        8 * ((self.tiles * WIDEST) as u64).pow(2)
    }
}
