//! Matrix products whose left rows may overlap, which makes them convolutions without a copy of each
//! window. Every sum is taken in one order, whatever else is in the product.

use fearless_simd::{dispatch, prelude::*};

use crate::vector::{load, store};
use crate::{InstructionSet, WIDEST};

pub const PANEL: usize = 2 * WIDEST;

/// The distance between the rows of a plain right operand or of a result: whole vectors, and never a multiple
/// of four cache lines, which would crowd a column into few cache sets.
pub fn stride(columns: usize) -> usize {
    let lines = columns.div_ceil(WIDEST);
    (lines + usize::from(lines.is_multiple_of(4))) * WIDEST
}

/// Results are computed this many rows at a time: as many as fit in registers, two vectors each.
pub fn block_rows(set: InstructionSet) -> usize {
    match set.width() {
        16 => 8,
        8 => 6,
        _ => 4,
    }
}

/// Row `i` is the `width` values from `starts[i]`.
#[derive(Clone, Copy)]
pub struct Windows<'a> {
    pub values: &'a [f32],
    pub starts: &'a [usize],
    pub width: usize,
}

/// A right operand that is used many times, in panels of [`PANEL`] columns. A panel is read from end to end,
/// which lets the processor fetch it ahead.
#[derive(Clone, Copy)]
pub struct Panels {
    pub rows: usize,
    pub columns: usize,
}

impl Panels {
    pub fn count(self) -> usize {
        self.columns.div_ceil(PANEL)
    }

    pub fn size(self) -> usize {
        self.count() * self.rows * PANEL
    }

    /// Writes the rows of `from`, starting at row `first`.
    pub fn write(self, from: &[f32], first: usize, to: &mut [f32]) {
        for (panel, to) in to[..self.size()].chunks_exact_mut(self.rows * PANEL).enumerate() {
            let (targets, width) =
                (to[first * PANEL..].as_chunks_mut::<PANEL>().0, PANEL.min(self.columns - panel * PANEL));
            for (row, target) in from.chunks_exact(self.columns).zip(targets) {
                match row[panel * PANEL..].first_chunk() {
                    Some(whole) => *target = *whole,
                    None => target[..width].copy_from_slice(&row[panel * PANEL..]),
                }
            }
        }
    }

    /// Writes the columns of `from` as rows, starting at row `first`.
    pub fn write_transposed(self, from: &[f32], first: usize, to: &mut [f32]) {
        const BAND: usize = 8;
        let rows = from.len() / self.columns;
        for (band, from) in from.chunks(BAND * rows).enumerate() {
            let (panel, column) = (band * BAND / PANEL, band * BAND % PANEL);
            let targets = &mut to[(panel * self.rows + first) * PANEL..].as_chunks_mut::<PANEL>().0[..rows];
            // A short band repeats its last row into the padding, whose results nobody reads.
            let from: [&[f32]; BAND] =
                std::array::from_fn(|index| &from[(index * rows).min(from.len() - rows)..][..rows]);
            for (row, target) in targets.iter_mut().enumerate() {
                target[column..][..BAND].copy_from_slice(&from.map(|values| values[row]));
            }
        }
    }
}

/// `out = left · right`, where `right` is in [`Panels`]. `out` must have room for whole blocks of rows.
pub fn multiply(set: InstructionSet, left: Windows<'_>, right: &[f32], columns: usize, out: &mut [f32]) {
    Product::<false> { left, right, columns }.run(set, out);
}

/// `out += leftᵀ · right`. `out` and each window must have room for whole blocks of rows.
pub fn add_transposed(
    set: InstructionSet,
    left: Windows<'_>,
    right: &[f32],
    columns: usize,
    out: &mut [f32],
) {
    Product::<true> { left, right, columns }.run(set, out);
}

struct Product<'a, const TRANSPOSED: bool> {
    left: Windows<'a>,
    right: &'a [f32],
    columns: usize,
}

impl<const TRANSPOSED: bool> Product<'_, TRANSPOSED> {
    fn run(&self, set: InstructionSet, out: &mut [f32]) {
        dispatch!(set.0, simd => self.run_with(simd, out));
    }

    #[inline(always)]
    fn run_with<S: Simd>(&self, simd: S, out: &mut [f32]) {
        match S::f32s::LEN {
            16 => self.blocks::<S, 8>(simd, out),
            8 => self.blocks::<S, 6>(simd, out),
            _ => self.blocks::<S, 4>(simd, out),
        }
    }

    #[inline(always)]
    fn blocks<S: Simd, const ROWS: usize>(&self, simd: S, out: &mut [f32]) {
        let rows = if TRANSPOSED { self.left.width } else { self.left.starts.len() };
        for column in (0..self.columns).step_by(2 * S::f32s::LEN) {
            for row in (0..rows).step_by(ROWS) {
                if self.columns - column > S::f32s::LEN {
                    self.block::<S, ROWS, 2>(simd, row, column, out);
                } else {
                    self.block::<S, ROWS, 1>(simd, row, column, out);
                }
            }
        }
    }

    #[inline(always)]
    fn block<S: Simd, const ROWS: usize, const VECTORS: usize>(
        &self,
        simd: S,
        row: usize,
        column: usize,
        out: &mut [f32],
    ) {
        let (Windows { values, starts, width }, stride) = (self.left, stride(self.columns));
        let span = column..column + VECTORS * S::f32s::LEN;
        assert!(span.start < span.end && span.end <= stride);
        let mut sums = [[S::f32s::splat(simd, 0.0); VECTORS]; ROWS];
        if TRANSPOSED {
            let mut right = self.right;
            for &start in starts {
                let factors = values[start + row..].first_chunk().expect("a window has room for a block");
                add_term(simd, &mut sums, *factors, &right[..stride][span.clone()]);
                right = &right[stride..];
            }
        } else {
            let mut windows = [values; ROWS];
            for (index, window) in windows.iter_mut().enumerate() {
                *window = &values[starts[(row + index).min(starts.len() - 1)]..][..width];
            }
            let panel = &self.right[column / PANEL * width * PANEL..].as_chunks::<PANEL>().0[..width];
            for (term, right) in panel.iter().enumerate() {
                let factors = std::array::from_fn(|index| windows[index][term]);
                add_term(simd, &mut sums, factors, &right[column % PANEL..][..span.len()]);
            }
        }
        // By reference, since an array that is iterated by value gets copied at every turn.
        for (index, sums) in sums.iter().enumerate() {
            let out = &mut out[(row + index) * stride..][span.clone()];
            for (vector, &sum) in sums.iter().enumerate() {
                store::<S>(if TRANSPOSED { sum + load(simd, out, vector) } else { sum }, out, vector);
            }
        }
    }
}

#[inline(always)]
pub fn add_term<S: Simd, const ROWS: usize, const VECTORS: usize>(
    simd: S,
    sums: &mut [[S::f32s; VECTORS]; ROWS],
    factors: [f32; ROWS],
    values: &[f32],
) {
    for (sums, &factor) in sums.iter_mut().zip(&factors) {
        for (vector, sum) in sums.iter_mut().enumerate() {
            *sum = S::f32s::splat(simd, factor).mul_add(load(simd, values, vector), *sum);
        }
    }
}

/// Copies rows of `columns` values between buffers with different distances between their rows.
pub fn copy_rows(from: &[f32], from_stride: usize, to: &mut [f32], to_stride: usize, columns: usize) {
    if from_stride == columns && to_stride == columns {
        let length = from.len().min(to.len());
        return to[..length].copy_from_slice(&from[..length]);
    }
    for (from, to) in from.chunks(from_stride).zip(to.chunks_mut(to_stride)) {
        to[..columns].copy_from_slice(&from[..columns]);
    }
}
