//! Learned convolution with "same" padding: outputs, and the gradients of inputs and weights.
//!
//! All three are products with overlapping rows. Where it saves work they are taken between
//! Winograd-transformed tiles. A long filter is then cut into pieces of one tile's length, so that all
//! pieces share the same transformed signal.

use std::cell::RefCell;

use fearless_simd::dispatch;

use super::product::{self, PANEL, Panels, Windows, block_rows, copy_rows, stride};
use super::winograd::{Spacing, TILE, Winograd};
use crate::lanes::Aligned;
use crate::{InstructionSet, WIDEST};

/// Whole cases are worked on about this many steps at a time, to stay in cache.
const BLOCK_STEPS: usize = 384;

/// Weights are laid out as taps × inputs × outputs.
#[derive(Debug, Clone, Copy)]
pub struct Shape {
    pub steps: usize,
    pub taps: usize,
    pub inputs: usize,
    pub outputs: usize,
}

/// Some neighbouring channels of a buffer that has `channels` for each step.
#[derive(Debug, Clone, Copy)]
pub struct Band {
    pub first: usize,
    pub channels: usize,
}

impl Band {
    pub fn whole(channels: usize) -> Self {
        Self { first: 0, channels }
    }
}

/// Weights in the form that the products take.
pub struct Filters {
    plan: Plan,
    weights: Aligned,
}

impl Filters {
    /// Where the padding is odd, the extra zero is on the right.
    pub fn new(set: InstructionSet, shape: Shape, weights: &[f32]) -> Self {
        Self::prepare(Plan::new(set, shape, (shape.taps - 1) / 2), |panels, to| panels.write(weights, 0, to))
    }

    /// The filters that turn the gradient of the outputs into that of the inputs.
    pub fn backward(set: InstructionSet, shape: Shape, weights: &[f32]) -> Self {
        let swapped = Shape { inputs: shape.outputs, outputs: shape.inputs, ..shape };
        Self::prepare(Plan::new(set, swapped, shape.taps / 2), |panels, to| {
            for (tap, weights) in weights.chunks(shape.inputs * shape.outputs).rev().enumerate() {
                panels.write_transposed(weights, tap * shape.outputs, to);
            }
        })
    }

    fn prepare(plan: Plan, write: impl FnOnce(Panels, &mut [f32])) -> Self {
        let (mut weights, panels) = (Aligned::default(), plan.panels());
        let out = weights.filled(plan.points * panels.size(), 0.0);
        match plan.winograd {
            None => write(panels, out),
            Some(Winograd { filter, .. }) => SCRATCH.with_borrow_mut(|scratch| {
                let (plain, tap) =
                    (Panels { rows: panels.rows * filter.taken, ..panels }, plan.shape.inputs * PANEL);
                let taps = scratch.padded.filled(plain.size(), 0.0);
                write(plain, taps);
                let (from, to) = (
                    Spacing { row: tap, group: filter.taken * tap },
                    Spacing { row: panels.size(), group: tap },
                );
                filter.mix(plan.set, [panels.count() * plan.pieces, tap], (taps, from), (out, to));
            }),
        }
        Self { plan, weights }
    }

    /// Adds the convolution of whole cases and `bias` to `out`, and then applies ReLU if asked.
    pub fn add_to(
        &self,
        (input, from): (&[f32], Band),
        bias: &[f32],
        relu: bool,
        (out, to): (&mut [f32], Band),
    ) {
        let Plan { set, shape, tiles, points, .. } = self.plan;
        let (row, block) = (stride(shape.outputs), self.plan.block_cases() * shape.steps);
        let floor = if relu { 0.0 } else { f32::NEG_INFINITY };
        SCRATCH.with_borrow_mut(|Scratch { padded, signal, starts, products, results }| {
            for (input, out) in input.chunks(block * from.channels).zip(out.chunks_mut(block * to.channels)) {
                let planes = self.plan.windows((input, from), padded, signal, starts);
                let rows = planes[0].starts.len();
                let plane = rows.next_multiple_of(block_rows(set)) * row;
                let mut sums = products.sized(points * plane);
                let weights = self.weights.values().chunks(self.plan.panels().size());
                for ((&windows, weights), sums) in planes.iter().zip(weights).zip(sums.chunks_mut(plane)) {
                    product::multiply(set, windows, weights, shape.outputs, sums);
                }
                if let Some(Winograd { outputs, .. }) = self.plan.winograd {
                    let steps = results.sized(rows * TILE * row);
                    let (from, to) = (Spacing { row: plane, group: row }, Spacing { row, group: TILE * row });
                    outputs.mix(
                        set,
                        [rows, shape.outputs.next_multiple_of(WIDEST)],
                        (sums, from),
                        (steps, to),
                    );
                    sums = steps;
                }
                let cases =
                    sums.chunks(tiles * self.plan.tile * row).zip(out.chunks_mut(shape.steps * to.channels));
                dispatch!(set.0, _ => for (sums, out) in cases {
                    for (sums, out) in sums.chunks_exact(row).zip(out.chunks_exact_mut(to.channels)) {
                        finish(&sums[..shape.outputs], bias, floor, &mut out[to.first..]);
                    }
                });
            }
        });
    }
}

#[inline(always)]
fn finish(sums: &[f32], bias: &[f32], floor: f32, out: &mut [f32]) {
    for ((out, sum), bias) in out.iter_mut().zip(sums).zip(bias) {
        let value = *out + sum + bias;
        // Unlike `max`, this lets a NaN through to the loss.
        *out = if value < floor { floor } else { value };
    }
}

/// Writes the gradient of the weights, given whole cases and the gradient of their outputs.
pub fn weight_gradient(
    set: InstructionSet,
    shape: Shape,
    input: &[f32],
    (gradient, band): (&[f32], Band),
    out: &mut [f32],
) {
    let plan = Plan::new(set, shape, (shape.taps - 1) / 2);
    let (row, block) = (stride(shape.outputs), plan.block_cases() * shape.steps);
    let plane = (plan.pieces * shape.inputs).next_multiple_of(block_rows(set)) * row;
    let mut spread = None;
    SCRATCH.with_borrow_mut(|Scratch { padded, signal, starts, products, results }| {
        let mut totals = Aligned::default();
        let mut totals = totals.filled(plan.points * plane, 0.0);
        for (input, gradient) in
            input.chunks(block * shape.inputs).zip(gradient.chunks(block * band.channels))
        {
            let planes = plan.windows((input, Band::whole(shape.inputs)), padded, signal, starts);
            let rows = planes[0].starts.len();
            let mut slopes = results.sized(rows * plan.tile * row);
            let cases = gradient.chunks(shape.steps * band.channels);
            for (gradient, slopes) in cases.zip(slopes.chunks_mut(plan.tiles * plan.tile * row)) {
                let (steps, margin) = slopes.split_at_mut(shape.steps * row);
                copy_rows(&gradient[band.first..], band.channels, steps, row, shape.outputs);
                margin.fill(0.0);
            }
            if let Some(Winograd { outputs, .. }) = plan.winograd {
                let points = products.sized(plan.points * rows * row);
                let (from, to) =
                    (Spacing { row, group: TILE * row }, Spacing { row: rows * row, group: row });
                let size = [rows, shape.outputs.next_multiple_of(WIDEST)];
                spread.get_or_insert_with(|| outputs.transposed()).mix(
                    set,
                    size,
                    (slopes, from),
                    (points, to),
                );
                slopes = points;
            }
            for ((&windows, slopes), totals) in
                planes.iter().zip(slopes.chunks(rows * row)).zip(totals.chunks_mut(plane))
            {
                product::add_transposed(set, windows, slopes, shape.outputs, totals);
            }
        }
        if let Some(Winograd { filter, .. }) = plan.winograd {
            let tap = shape.inputs * row;
            let taps = results.sized(plan.pieces * filter.taken * tap);
            let (from, to) =
                (Spacing { row: plane, group: tap }, Spacing { row: tap, group: filter.taken * tap });
            filter.transposed().mix(set, [plan.pieces, tap], (totals, from), (taps, to));
            totals = taps;
        }
        copy_rows(totals, row, out, shape.outputs, shape.outputs);
    });
}

/// How a convolution is cut up. The direct way is the case of one step per tile and one tap per piece.
#[derive(Clone, Copy)]
struct Plan {
    set: InstructionSet,
    shape: Shape,
    /// Zeros before the first step.
    left: usize,
    winograd: Option<Winograd>,
    /// Steps in a tile, tiles in a case, pieces in a filter, and products for a tile.
    tile: usize,
    tiles: usize,
    pieces: usize,
    points: usize,
}

impl Plan {
    fn new(set: InstructionSet, shape: Shape, left: usize) -> Self {
        let Shape { steps, taps, inputs, outputs } = shape;
        let direct =
            Self { set, shape, left, winograd: None, tile: 1, tiles: steps, pieces: taps, points: 1 };
        let piece = if taps <= 5 { taps } else { TILE };
        let (tiles, pieces, points) = (steps.div_ceil(TILE), taps.div_ceil(piece), TILE + piece - 1);
        // The transforms are repaid only if there are many channels to multiply.
        let pays = inputs.is_multiple_of(WIDEST)
            && outputs >= WIDEST
            && 3 * tiles * pieces * points <= 2 * steps * taps;
        if taps < 3 || !pays {
            return direct;
        }
        Self { winograd: Some(Winograd::new(piece)), tile: TILE, tiles, pieces, points, ..direct }
    }

    /// The weights for one point.
    fn panels(&self) -> Panels {
        Panels { rows: self.pieces * self.shape.inputs, columns: self.shape.outputs }
    }

    fn block_cases(&self) -> usize {
        (BLOCK_STEPS / self.shape.steps).max(1)
    }

    /// For each point, a window on the padded and transformed cases for each of their tiles.
    fn windows<'a>(
        &self,
        (input, band): (&[f32], Band),
        padded: &'a mut Aligned,
        signal: &'a mut Aligned,
        starts: &'a mut Vec<usize>,
    ) -> Vec<Windows<'a>> {
        let Shape { steps, inputs, .. } = self.shape;
        let cases = input.len() / (steps * band.channels);
        // No tile sees two cases, or rounding would carry one into the other.
        let period = self.tiles + self.pieces - usize::from(self.winograd.is_none());
        let rows = cases * period;
        let mut values = padded.sized(rows * self.tile * inputs + WIDEST);
        for (case, padded) in
            input.chunks(steps * band.channels).zip(values.chunks_mut(period * self.tile * inputs))
        {
            let (before, rest) = padded.split_at_mut(self.left * inputs);
            let (within, after) = rest.split_at_mut(steps * inputs);
            copy_rows(&case[band.first..], band.channels, within, inputs, inputs);
            before.fill(0.0);
            after.fill(0.0);
        }
        // One more line keeps the planes in different cache sets.
        let plane = (rows * inputs).next_multiple_of(2 * WIDEST) + WIDEST;
        if let Some(winograd) = self.winograd {
            let points = signal.sized(self.points * plane);
            let (from, to) =
                (Spacing { row: inputs, group: TILE * inputs }, Spacing { row: plane, group: inputs });
            winograd.signal.mix(self.set, [rows - 1, inputs], (values, from), (points, to));
            values = points;
        }
        starts.clear();
        starts.extend(
            (0..cases).flat_map(|case| (0..self.tiles).map(move |tile| (case * period + tile) * inputs)),
        );
        let (values, starts, width) = (&*values, &**starts, self.pieces * inputs);
        (0..self.points).map(|point| Windows { values: &values[point * plane..], starts, width }).collect()
    }
}

#[derive(Default)]
struct Scratch {
    padded: Aligned,
    signal: Aligned,
    starts: Vec<usize>,
    products: Aligned,
    results: Aligned,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

/// Turns the gradient after a ReLU into the one before it.
pub fn through_relu(set: InstructionSet, output: &[f32], gradient: &mut [f32]) {
    dispatch!(set.0, _ => for (slope, &output) in gradient.iter_mut().zip(output) {
        *slope = if output > 0.0 { *slope } else { 0.0 };
    });
}

/// Adds every row of `rows` to `total`.
pub fn add_rows(set: InstructionSet, rows: &[f32], total: &mut [f32]) {
    dispatch!(set.0, _ => for row in rows.chunks_exact(total.len()) {
        total.iter_mut().zip(row).for_each(|(total, value)| *total += value);
    });
}
