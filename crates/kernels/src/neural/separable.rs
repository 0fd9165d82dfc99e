//! Separable convolution: a dilated filter for each channel, and then a mix of the channels. What lies
//! between the two exists for one case at a time, in cache.

use fearless_simd::{dispatch, prelude::*};

use super::product::{self, Panels, Windows, block_rows, copy_rows, stride};
use crate::InstructionSet;
use crate::lanes::Aligned;
use crate::vector::{load, store};

/// Steps computed together: enough independent sums to hide the latency of a multiply-add.
const RUN: usize = 8;

/// The filters are taps × inputs, and the mix is inputs × outputs.
#[derive(Debug, Clone, Copy)]
pub struct Shape {
    pub steps: usize,
    pub taps: usize,
    pub dilation: usize,
    pub inputs: usize,
    pub outputs: usize,
}

pub struct Separable {
    set: InstructionSet,
    shape: Shape,
    filters: Aligned,
    reversed: Aligned,
    mix: Aligned,
    unmix: Aligned,
    /// Where each step starts in a buffer of inputs, and in one of outputs.
    starts: [Vec<usize>; 2],
}

impl Separable {
    pub fn new(set: InstructionSet, shape: Shape, filters: &[f32], mix: &[f32]) -> Self {
        let (Shape { steps, taps, inputs, outputs, .. }, row) = (shape, stride(shape.inputs));
        let [mut padded, mut reversed, mut mixing, mut unmix] = [(); 4].map(|()| Aligned::default());
        copy_rows(filters, inputs, padded.filled(taps * row, 0.0), row, inputs);
        for (to, from) in reversed.filled(taps * row, 0.0).chunks_mut(row).zip(filters.chunks(inputs).rev()) {
            to[..inputs].copy_from_slice(from);
        }
        let (forth, back) =
            (Panels { rows: inputs, columns: outputs }, Panels { rows: outputs, columns: inputs });
        forth.write(mix, 0, mixing.filled(forth.size(), 0.0));
        back.write_transposed(mix, 0, unmix.filled(back.size(), 0.0));
        let starts = [row, stride(outputs)].map(|row| (0..steps).map(|step| step * row).collect());
        Self { set, shape, filters: padded, reversed, mix: mixing, unmix, starts }
    }

    /// The zeros before and after a case. Where they are odd, the extra one is after.
    fn padding(&self) -> (usize, usize) {
        let reach = (self.shape.taps - 1) * self.shape.dilation;
        (reach / 2, reach - reach / 2)
    }

    /// Room for a case with its padding, and for whatever whole runs and blocks overhang.
    fn buffer(&self, channels: usize) -> Aligned {
        let (mut buffer, (left, right)) = (Aligned::default(), self.padding());
        buffer.filled((left + self.shape.steps + right + 2 * RUN) * stride(channels), 0.0);
        buffer
    }

    /// Pads one case and applies the filters.
    fn filter_case<'a>(&'a self, case: &[f32], padded: &mut [f32], filtered: &'a mut [f32]) -> Windows<'a> {
        let (inputs, row) = (self.shape.inputs, stride(self.shape.inputs));
        copy_rows(case, inputs, &mut padded[self.padding().0 * row..], row, inputs);
        self.filter(self.filters.values(), padded, filtered);
        Windows { values: filtered, starts: &self.starts[0], width: inputs }
    }

    /// Writes the outputs of whole cases.
    pub fn forward(&self, cases: &[f32], out: &mut [f32]) {
        let Shape { steps, inputs, outputs, .. } = self.shape;
        let mut buffers = [inputs, inputs, outputs].map(|channels| self.buffer(channels));
        let [padded, filtered, mixed] = buffers.each_mut().map(Aligned::values_mut);
        for (case, out) in cases.chunks(steps * inputs).zip(out.chunks_mut(steps * outputs)) {
            product::multiply(
                self.set,
                self.filter_case(case, padded, filtered),
                self.mix.values(),
                outputs,
                mixed,
            );
            copy_rows(mixed, stride(outputs), out, outputs, outputs);
        }
    }

    /// Gives the gradients of the filters and then of the mix, and writes that of the cases if there is room.
    pub fn backward(&self, cases: &[f32], gradient: &[f32], of_cases: &mut [f32]) -> Vec<f32> {
        let (Shape { steps, taps, inputs, outputs, .. }, set) = (self.shape, self.set);
        let (row, out_row, lead) = (stride(inputs), stride(outputs), self.padding().1);
        let mut buffers = [inputs, inputs, inputs, outputs].map(|channels| self.buffer(channels));
        let [padded, filtered, of_filtered, slopes] = buffers.each_mut().map(Aligned::values_mut);
        let [mut of_filters, mut of_mix] = [(); 2].map(|()| Aligned::default());
        let (of_filters, of_mix) =
            (of_filters.sized(taps * row), of_mix.sized(inputs.next_multiple_of(block_rows(set)) * out_row));
        let mut of_cases = of_cases.chunks_mut(steps * inputs);
        for (case, gradient) in cases.chunks(steps * inputs).zip(gradient.chunks(steps * outputs)) {
            copy_rows(gradient, outputs, slopes, out_row, outputs);
            product::add_transposed(set, self.filter_case(case, padded, filtered), slopes, outputs, of_mix);
            let within = &mut of_filtered[lead * row..];
            product::multiply(
                set,
                Windows { values: slopes, starts: &self.starts[1], width: outputs },
                self.unmix.values(),
                inputs,
                within,
            );
            within[steps * row..][..RUN * row].fill(0.0);
            dispatch!(set.0, simd => self.correlate(simd, padded, within, of_filters));
            if let Some(of_case) = of_cases.next() {
                self.filter(self.reversed.values(), of_filtered, filtered);
                copy_rows(filtered, row, of_case, inputs, inputs);
            }
        }
        let mut gradients = vec![0.0; (taps + outputs) * inputs];
        let (filters, mix) = gradients.split_at_mut(taps * inputs);
        copy_rows(of_filters, row, filters, inputs, inputs);
        copy_rows(of_mix, out_row, mix, outputs, outputs);
        gradients
    }

    fn filter(&self, filters: &[f32], padded: &[f32], out: &mut [f32]) {
        dispatch!(self.set.0, simd => self.filter_with(simd, filters, padded, out));
    }

    #[inline(always)]
    fn filter_with<S: Simd>(&self, simd: S, filters: &[f32], padded: &[f32], out: &mut [f32]) {
        let (Shape { steps, taps, dilation, inputs, .. }, row) = (self.shape, stride(self.shape.inputs));
        for step in (0..steps).step_by(RUN) {
            for column in (0..inputs).step_by(S::f32s::LEN) {
                let windows = windows(&padded[step * row + column..], row);
                let mut sums = [S::f32s::splat(simd, 0.0); RUN];
                for tap in 0..taps {
                    let weights = load(simd, &filters[tap * row + column..], 0);
                    for (sum, window) in sums.iter_mut().zip(&windows) {
                        *sum = load(simd, &window[tap * dilation * row..], 0).mul_add(weights, *sum);
                    }
                }
                for (offset, &sum) in sums.iter().enumerate() {
                    store::<S>(sum, &mut out[(step + offset) * row + column..], 0);
                }
            }
        }
    }

    /// Adds the gradient of the filters, given that of the filtered case with zeros after it.
    #[inline(always)]
    fn correlate<S: Simd>(&self, simd: S, padded: &[f32], gradient: &[f32], totals: &mut [f32]) {
        let (Shape { steps, taps, dilation, inputs, .. }, row) = (self.shape, stride(self.shape.inputs));
        for step in (0..steps).step_by(RUN) {
            for column in (0..inputs).step_by(S::f32s::LEN) {
                let windows = windows(&padded[step * row + column..], row);
                let mut slopes = [S::f32s::splat(simd, 0.0); RUN];
                for (offset, slope) in slopes.iter_mut().enumerate() {
                    *slope = load(simd, &gradient[(step + offset) * row + column..], 0);
                }
                for tap in 0..taps {
                    let total = &mut totals[tap * row + column..];
                    let mut sum = load(simd, total, 0);
                    for (&slope, window) in slopes.iter().zip(&windows) {
                        sum = load(simd, &window[tap * dilation * row..], 0).mul_add(slope, sum);
                    }
                    store::<S>(sum, total, 0);
                }
            }
        }
    }
}

/// Views from each of a run's steps on. They have one length, so one check of bounds serves them all.
#[inline(always)]
fn windows(values: &[f32], row: usize) -> [&[f32]; RUN] {
    let (length, mut windows) = (values.len() - (RUN - 1) * row, [values; RUN]);
    for (offset, window) in windows.iter_mut().enumerate() {
        *window = &values[offset * row..][..length];
    }
    windows
}
