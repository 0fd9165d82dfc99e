//! Quantiles of intervals, as QUANT takes them (Dempster et al. 2024).

use fearless_simd::{dispatch, prelude::*};

use crate::lanes::Aligned;
use crate::signals::{MARGIN, Signals, Sink};
use crate::vector::{greatest, least, load};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Interval {
    pub start: usize,
    pub steps: usize,
    /// One is the median. More are evenly spaced from the least value to the greatest, and every second one has
    /// the interval's mean subtracted.
    pub quantiles: usize,
}

impl Signals {
    /// For cases of one channel and one length.
    pub fn quantiles(&self, intervals: &[Interval], sink: &mut Sink<'_>) {
        dispatch!(self.lanes.set.0, simd => self.quantiles_with(simd, intervals, sink));
    }

    #[inline(always)]
    fn quantiles_with<S: Simd>(&self, simd: S, intervals: &[Interval], sink: &mut Sink<'_>) {
        let (width, mut buffer) = (S::f32s::LEN, Aligned::default());
        for &Interval { start, steps, quantiles } in intervals {
            let values = buffer.sized(steps * width);
            values.copy_from_slice(&self.channel::<S>(0)[(MARGIN + start) * width..][..steps * width]);
            sort(simd, values);
            // Summed from the median, so that a flat interval has exactly its value as mean.
            let (middle, mut excess) = (load(simd, values, steps / 2), S::f32s::splat(simd, 0.0));
            for step in 0..steps {
                excess += load(simd, values, step) - middle;
            }
            let mean = middle + excess / steps as f32;
            for index in 0..quantiles {
                let (part, parts) =
                    if quantiles == 1 { (1, 2) } else { (index as u64, quantiles as u64 - 1) };
                let position = part * (steps as u64 - 1);
                let (below, fraction) =
                    ((position / parts) as usize, (position % parts) as f32 / parts as f32);
                let (low, high) = (load(simd, values, below), load(simd, values, (below + 1).min(steps - 1)));
                let quantile = low + (high - low) * fraction;
                sink.push::<S>(if index % 2 == 1 { quantile - mean } else { quantile });
            }
        }
    }
}

/// Sorts every lane by Batcher's odd-even merges, whose comparisons do not depend on the values.
#[inline(always)]
fn sort<S: Simd>(simd: S, values: &mut [f32]) {
    let (width, count) = (S::f32s::LEN, values.len() / S::f32s::LEN);
    let mut run = 1;
    while run < count {
        for merged in values.chunks_mut(2 * run * width) {
            let mut gap = run;
            while gap > 0 {
                let start = if gap == run { 0 } else { merged.len().min(gap * width) };
                for pair in merged[start..].chunks_mut(2 * gap * width) {
                    let (lows, highs) = pair.split_at_mut(pair.len().min(gap * width));
                    for (low, high) in lows.chunks_exact_mut(width).zip(highs.chunks_exact_mut(width)) {
                        let (a, b) = (S::f32s::from_slice(simd, low), S::f32s::from_slice(simd, high));
                        least::<S>(a, b).store_slice(low);
                        greatest::<S>(a, b).store_slice(high);
                    }
                }
                gap /= 2;
            }
        }
        run *= 2;
    }
}
