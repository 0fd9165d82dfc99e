//! What a probe reads: its channels or their sum, perhaps differenced, between margins of zeros.

use fearless_simd::prelude::*;

use super::{GROUP, Probe};
use crate::lanes::Aligned;
use crate::signals::{MARGIN, Signals};
use crate::vector::{load, store};

#[derive(Default)]
pub struct Strip(Aligned);

/// The lengths that a probe sees.
#[derive(Clone, Copy)]
pub struct Extent<S: Simd> {
    pub steps: S::i32s,
    pub longest: usize,
    /// Capped where every further tap would read only zeros, which bounds the margins.
    pub dilation: usize,
}

impl<S: Simd> Extent<S> {
    #[inline(always)]
    pub fn of(simd: S, signals: &Signals, probe: &Probe) -> Self {
        let lost = usize::from(probe.difference);
        // The difference of a single step is one zero.
        let longest = (signals.longest - lost).max(1);
        let steps = (signals.steps(simd) - lost as i32).max(1);
        Self { steps, longest, dilation: longest.min(probe.dilation as usize) }
    }

    /// How many unpadded windows each lane has, and the most. A case that is too short is extended to give one.
    #[inline(always)]
    pub fn windows(self, taps: usize) -> (S::i32s, usize) {
        let span = ((taps - 1) * self.dilation).min(self.longest);
        ((self.steps - span as i32).max(1), (self.longest - span).max(1))
    }

    /// The steps that those windows read.
    #[inline(always)]
    pub fn reach(self, taps: usize) -> usize {
        self.longest.max((taps - 1) * self.dilation + 1)
    }
}

impl Strip {
    pub fn values(&self) -> &[f32] {
        self.0.values()
    }

    /// Makes a row of `steps` vectors for each `summed` of the probe's channels, with `margin` zeros in front.
    #[inline(always)]
    pub fn fill<S: Simd>(
        &mut self,
        simd: S,
        signals: &Signals,
        probe: &Probe,
        summed: usize,
        (margin, steps): (usize, usize),
    ) -> &[f32] {
        let (width, longest) = (S::f32s::LEN, signals.longest);
        let rows = self.0.sized(probe.channels.len() / summed * steps * width);
        for (channels, row) in probe.channels.chunks(summed).zip(rows.chunks_exact_mut(steps * width)) {
            let (before, row) = row.split_at_mut(margin * width);
            let kept = longest - usize::from(probe.difference);
            let (row, after) = row.split_at_mut(kept * width);
            before.fill(0.0);
            after.fill(0.0);
            for (index, &channel) in channels.iter().enumerate() {
                let values = &signals.channel::<S>(channel)[MARGIN * width..];
                let last = signals.steps(simd) - 1;
                for step in 0..kept {
                    let mut value = load(simd, values, step);
                    if probe.difference {
                        let change = load(simd, values, step + 1) - value;
                        value = last.simd_gt(step as i32).select(change, S::f32s::splat(simd, 0.0));
                    }
                    store::<S>(if index == 0 { value } else { value + load(simd, row, step) }, row, step);
                }
            }
        }
        rows
    }
}

/// Adds one tap to the responses of a group of filters.
#[inline(always)]
pub fn add_tap<S: Simd>(responses: &mut [S::f32s; GROUP], value: S::f32s, weights: &[f32; GROUP]) {
    for (response, &weight) in responses.iter_mut().zip(weights) {
        *response = value.mul_add(weight, *response);
    }
}

/// The mean and deviation of a window, from its values less the first, so that a flat one has deviation 0.
pub struct Spread<S: Simd> {
    sum: S::f32s,
    squares: S::f32s,
}

impl<S: Simd> Spread<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self { sum: S::f32s::splat(simd, 0.0), squares: S::f32s::splat(simd, 0.0) }
    }

    #[inline(always)]
    pub fn add(&mut self, rise: S::f32s) {
        self.sum += rise;
        self.squares += rise * rise;
    }

    /// The mean less the first value, and the deviation.
    #[inline(always)]
    pub fn finish(&self, taps: usize) -> (S::f32s, S::f32s) {
        let share = (taps as f32).recip();
        let mean = self.sum * share;
        (mean, (self.squares * share - mean * mean).abs().sqrt())
    }
}
