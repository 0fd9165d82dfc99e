//! The Cholesky factor L of a matrix LLᵀ, in panels of columns, so that the empty half takes no memory.

use std::ops::Range;

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::matmul;
use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_upper_triangular_in_place};
use faer::{Accum, Mat, Par};

/// Tests take narrow panels, so that small systems have several.
const WIDTH: usize = if cfg!(test) { 7 } else { 384 };

/// Each panel runs from the diagonal down.
pub struct Factor(Vec<Mat<f64>>);

impl Factor {
    /// `panel` gives these columns of the matrix, from the row of the first one's number down. `None` unless the matrix
    /// is positive definite.
    pub fn new(side: usize, panel: &dyn Fn(Range<usize>) -> Mat<f64>) -> Option<Self> {
        let mut panels = Vec::<Mat<f64>>::new();
        let scratch = cholesky_in_place_scratch::<f64>(side.min(WIDTH), Par::Seq, Default::default());
        let mut memory = MemBuffer::new(scratch);
        for first in (0..side).step_by(WIDTH) {
            let width = WIDTH.min(side - first);
            let mut new = panel(first..first + width);
            for earlier in &panels {
                let rows = earlier.get(earlier.nrows() - new.nrows().., ..);
                matmul(new.as_mut(), Accum::Add, rows, rows.get(..width, ..).transpose(), -1.0, Par::Seq);
            }
            let (mut top, below) = new.split_at_row_mut(width);
            let stack = MemStack::new(&mut memory);
            cholesky_in_place(top.as_mut(), Default::default(), Par::Seq, stack, Default::default()).ok()?;
            solve_lower_triangular_in_place(top.as_ref(), below.transpose_mut(), Par::Seq);
            panels.push(new);
        }
        Some(Self(panels))
    }

    /// Multiplies by L⁻¹. Leading rows of zeros may be left out of `columns`.
    pub fn whiten(&self, columns: &mut Mat<f64>) {
        let rows = columns.nrows();
        for panel in &self.0 {
            let skipped = panel.nrows().saturating_sub(rows);
            if skipped < panel.ncols() {
                let panel = panel.get(skipped.., skipped..);
                let (top, below) = panel.split_at_row(panel.ncols());
                let (mut own, later) =
                    columns.get_mut(rows - panel.nrows().., ..).split_at_row_mut(top.nrows());
                solve_lower_triangular_in_place(top, own.as_mut(), Par::Seq);
                matmul(later, Accum::Add, below, own.as_ref(), -1.0, Par::Seq);
            }
        }
    }

    /// Multiplies by the inverse of the whole matrix.
    pub fn solve(&self, columns: &mut Mat<f64>) {
        self.whiten(columns);
        let rows = columns.nrows();
        for panel in self.0.iter().rev() {
            let (top, below) = panel.split_at_row(panel.ncols());
            let (mut own, later) = columns.get_mut(rows - panel.nrows().., ..).split_at_row_mut(top.nrows());
            matmul(own.as_mut(), Accum::Add, below.transpose(), later.as_ref(), -1.0, Par::Seq);
            solve_upper_triangular_in_place(top.transpose(), own, Par::Seq);
        }
    }
}

/// x, where `entry(i, j)` is a positive definite matrix and that times x is `right_side`.
pub fn solve_definite(entry: &dyn Fn(usize, usize) -> f64, right_side: &[f64]) -> Option<Vec<f64>> {
    let side = right_side.len();
    let panel =
        |Range { start, end }| Mat::from_fn(side - start, end - start, |i, j| entry(start + i, start + j));
    let mut solution = Mat::from_fn(side, 1, |row, _| right_side[row]);
    Factor::new(side, &panel)?.solve(&mut solution);
    Some(solution.col_as_slice(0).to_vec())
}
