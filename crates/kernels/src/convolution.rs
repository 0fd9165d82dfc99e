//! Dilated convolution, pooled to the two features of ROCKET (Dempster et al. 2020).

use fearless_simd::{dispatch, prelude::*};

use crate::signals::{MARGIN, Signals, Sink};
use crate::vector::{greatest, load};

/// Outputs computed together: enough independent sums to hide the latency of a multiply-add. A tap that reads
/// beyond the margin is skipped.
const TILE: usize = MARGIN + 1;

#[derive(Debug, Clone, Copy)]
pub struct Kernel<'a> {
    pub channels: &'a [u32],
    /// The same number of taps for each channel.
    pub weights: &'a [f32],
    pub bias: f32,
    pub dilation: usize,
    /// Zeros on each side of the series.
    pub padding: usize,
}

impl Kernel<'_> {
    fn taps(&self) -> usize {
        self.weights.len() / self.channels.len()
    }

    /// A series too short for the kernel is extended with zeros until it gives one output.
    fn outputs(&self, steps: usize) -> usize {
        (steps + 2 * self.padding).saturating_sub((self.taps() - 1) * self.dilation).max(1)
    }
}

impl Signals {
    /// For each kernel, the proportion of positive outputs and then the greatest output.
    pub fn pool(&self, kernels: &[Kernel<'_>], sink: &mut Sink<'_>) {
        dispatch!(self.lanes.set.0, simd => self.pool_with(simd, kernels, sink));
    }

    #[inline(always)]
    fn pool_with<S: Simd>(&self, simd: S, kernels: &[Kernel<'_>], sink: &mut Sink<'_>) {
        let (steps, longest) = (self.steps(simd), self.longest);
        let shortest = steps.reduce_min() as usize;
        for kernel in kernels {
            let lost = ((kernel.taps() - 1) * kernel.dilation) as i32 - 2 * kernel.padding as i32;
            let mut pooled = Pooled::<S> {
                positives: S::i32s::splat(simd, 0),
                peak: S::f32s::splat(simd, f32::NEG_INFINITY),
                outputs: (steps - lost).max(1),
                shared_outputs: kernel.outputs(shortest),
            };
            let outputs = kernel.outputs(longest);
            let mut first = 0;
            while first + TILE <= outputs {
                pooled.add(simd, first, self.convolve::<S, TILE>(simd, kernel, first));
                first += TILE;
            }
            match outputs - first {
                0 => {}
                1..=2 => pooled.add(simd, first, self.convolve::<S, 2>(simd, kernel, first)),
                3..=4 => pooled.add(simd, first, self.convolve::<S, 4>(simd, kernel, first)),
                _ => pooled.add(simd, first, self.convolve::<S, TILE>(simd, kernel, first)),
            }
            sink.push::<S>(pooled.positives.to_float::<S::f32s>() / pooled.outputs.to_float::<S::f32s>());
            sink.push::<S>(pooled.peak);
        }
    }

    /// `N` consecutive outputs, from output `first`.
    #[inline(always)]
    fn convolve<S: Simd, const N: usize>(&self, simd: S, kernel: &Kernel<'_>, first: usize) -> [S::f32s; N] {
        let width = S::f32s::LEN;
        let taps = kernel.taps();
        let mut sums = [S::f32s::splat(simd, kernel.bias); N];
        for (slot, &channel) in kernel.channels.iter().enumerate() {
            let signal = self.channel::<S>(channel);
            let last_start = signal.len() - N * width;
            // Left of the margin this wraps to a huge number, so one test covers both ends.
            let mut start = (first + MARGIN).wrapping_sub(kernel.padding).wrapping_mul(width);
            for &weight in &kernel.weights[slot * taps..][..taps] {
                if start <= last_start {
                    let (window, weight) = (&signal[start..][..N * width], S::f32s::splat(simd, weight));
                    for (offset, sum) in sums.iter_mut().enumerate() {
                        *sum = load(simd, window, offset).mul_add(weight, *sum);
                    }
                }
                start = start.wrapping_add(kernel.dilation * width);
            }
        }
        sums
    }
}

/// One kernel's running features in every lane.
struct Pooled<S: Simd> {
    positives: S::i32s,
    peak: S::f32s,
    /// How many outputs each lane's case has.
    outputs: S::i32s,
    /// How many outputs every lane has.
    shared_outputs: usize,
}

impl<S: Simd> Pooled<S> {
    #[inline(always)]
    fn add<const N: usize>(&mut self, simd: S, first: usize, mut sums: [S::f32s; N]) {
        if first + N > self.shared_outputs {
            for (offset, sum) in sums.iter_mut().enumerate() {
                let exists = self.outputs.simd_gt((first + offset) as i32);
                *sum = exists.select(*sum, S::f32s::splat(simd, f32::NEG_INFINITY));
            }
        }
        for sum in sums {
            // A true lane is -1.
            self.positives -= sum.simd_gt(0.0).to_vector();
            self.peak = greatest::<S>(self.peak, sum);
        }
    }
}
