//! Dilated convolution, pooled to the two features of ROCKET (Dempster et al. 2020).

use fearless_simd::{dispatch, prelude::*};

use crate::lanes::{InstructionSet, Lanes, longest};
use crate::vector::{greatest, load};

/// Outputs computed together: enough independent sums to hide the latency of a multiply-add.
const TILE: usize = 8;
/// Zeros kept on each side of a channel. A tap that reads further out is skipped instead.
const MARGIN: usize = TILE - 1;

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

/// Cases laid out for convolution: channel after channel.
pub struct Signals {
    lanes: Lanes,
    /// The vectors in one channel, with its margins.
    stride: usize,
}

impl Signals {
    /// Takes at most `set.width()` cases, each given channel after channel.
    pub fn new(set: InstructionSet, channels: usize, cases: &[&[f32]]) -> Self {
        let stride = longest(channels, cases) + 2 * MARGIN;
        let place = |channel, step| channel * stride + MARGIN + step;
        Self { lanes: Lanes::pack(set, channels, cases, channels * stride, place), stride }
    }

    /// Writes a row per case to `features`. A row holds, for each kernel, the proportion of
    /// positive outputs and then the greatest output.
    pub fn pool(&self, kernels: &[Kernel<'_>], features: &mut [f32]) {
        assert_eq!(features.len(), self.lanes.lengths.len() * kernels.len() * 2);
        dispatch!(self.lanes.set.0, simd => self.pool_with(simd, kernels, features));
    }

    #[inline(always)]
    fn pool_with<S: Simd>(&self, simd: S, kernels: &[Kernel<'_>], features: &mut [f32]) {
        let lengths = &self.lanes.lengths;
        let shortest = lengths.iter().copied().min().unwrap_or(0);
        let longest = self.stride - 2 * MARGIN;
        let steps = S::i32s::from_fn(simd, |lane| lengths.get(lane).copied().unwrap_or(longest) as i32);
        for (index, kernel) in kernels.iter().enumerate() {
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
            let share = pooled.positives.to_float::<S::f32s>() / pooled.outputs.to_float::<S::f32s>();
            for lane in 0..lengths.len() {
                let pair = [share.as_slice()[lane], pooled.peak.as_slice()[lane]];
                features[2 * (lane * kernels.len() + index)..][..2].copy_from_slice(&pair);
            }
        }
    }

    /// `N` consecutive outputs, from output `first`.
    #[inline(always)]
    fn convolve<S: Simd, const N: usize>(&self, simd: S, kernel: &Kernel<'_>, first: usize) -> [S::f32s; N] {
        let width = S::f32s::LEN;
        let (taps, span) = (kernel.taps(), self.stride * width);
        let mut sums = [S::f32s::splat(simd, kernel.bias); N];
        for (slot, &channel) in kernel.channels.iter().enumerate() {
            let signal = &self.lanes.values()[channel as usize * span..][..span];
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
