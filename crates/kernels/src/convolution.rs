//! Dilated convolution, pooled to the two features of ROCKET (Dempster et al. 2020).

use fearless_simd::{dispatch, prelude::*};

use crate::InstructionSet;
use crate::signals::{MARGIN, Row, Signals, Sink};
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
    pub fn taps(&self) -> usize {
        self.weights.len() / self.channels.len()
    }

    /// A series too short for the kernel is extended with zeros until it gives one output.
    pub fn outputs(&self, steps: usize) -> usize {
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
        let span = (longest + 2 * MARGIN) * S::f32s::LEN;
        let layout = Layout { values: self.lanes.values(), span, margin: MARGIN, step: S::f32s::LEN };
        let shortest = steps.reduce_min() as usize;
        for kernel in kernels {
            let lost = ((kernel.taps() - 1) * kernel.dilation) as i32 - 2 * kernel.padding as i32;
            let mut pooled = Pooled::<S> {
                positives: S::i32s::splat(simd, 0),
                peak: S::f32s::splat(simd, f32::NEG_INFINITY),
                outputs: (steps - lost).max(1),
                shared_outputs: kernel.outputs(shortest),
            };
            pooled.add_all(simd, kernel, layout, kernel.outputs(longest));
            sink.push::<S>(pooled.positives.to_float::<S::f32s>() / pooled.outputs.to_float::<S::f32s>());
            sink.push::<S>(pooled.peak);
        }
    }
}

/// The features of one case, into its lane of `rows`. Here the lanes hold consecutive steps, so none is wasted. Each
/// output is summed in the same order as among other cases, and so has the same bits.
pub fn pool_alone(
    set: InstructionSet,
    (channels, case): (usize, &[f32]),
    kernels: &[Kernel<'_>],
    rows: &mut [Row],
    lane: usize,
) {
    let (steps, margin) = (case.len() / channels, TILE * set.width());
    let (span, mut values) = (steps + 2 * margin, vec![0.0; channels * (steps + 2 * margin)]);
    values
        .chunks_mut(span)
        .zip(case.chunks(steps))
        .for_each(|(to, from)| to[margin..][..steps].copy_from_slice(from));
    let layout = Layout { values: &values, span, margin, step: 1 };
    dispatch!(set.0, simd => pool_alone_with(simd, layout, steps, kernels, rows, lane));
}

#[inline(always)]
fn pool_alone_with<S: Simd>(
    simd: S,
    layout: Layout<'_>,
    steps: usize,
    kernels: &[Kernel<'_>],
    rows: &mut [Row],
    lane: usize,
) {
    let (width, lanes) = (S::f32s::LEN, S::i32s::from_fn(simd, |lane| lane as i32));
    for (kernel, rows) in kernels.iter().zip(rows.chunks_exact_mut(2)) {
        let outputs = kernel.outputs(steps);
        let mut pooled = Pooled::<S> {
            positives: S::i32s::splat(simd, 0),
            peak: S::f32s::splat(simd, f32::NEG_INFINITY),
            outputs: (-lanes + (outputs + width - 1) as i32) >> width.ilog2(),
            shared_outputs: outputs / width,
        };
        pooled.add_all(simd, kernel, layout, outputs.div_ceil(width));
        rows[0].0[lane] = pooled.positives.as_slice().iter().sum::<i32>() as f32 / outputs as f32;
        rows[1].0[lane] = pooled.peak.reduce_max();
    }
}

/// Channels between margins of zeros.
#[derive(Clone, Copy)]
struct Layout<'a> {
    values: &'a [f32],
    /// The values from one channel to the next, the steps in a margin, and the values from one step to the next.
    span: usize,
    margin: usize,
    step: usize,
}

/// `N` consecutive vectors of outputs, from vector `first`.
#[inline(always)]
fn convolve<S: Simd, const N: usize>(
    simd: S,
    kernel: &Kernel<'_>,
    layout: Layout<'_>,
    first: usize,
) -> [S::f32s; N] {
    let width = S::f32s::LEN;
    let taps = kernel.taps();
    let mut sums = [S::f32s::splat(simd, kernel.bias); N];
    for (slot, &channel) in kernel.channels.iter().enumerate() {
        let signal = &layout.values[channel as usize * layout.span..][..layout.span];
        let last_start = signal.len() - N * width;
        // Left of the margin this wraps to a huge number, so one test covers both ends.
        let mut start =
            layout.margin.wrapping_sub(kernel.padding).wrapping_mul(layout.step).wrapping_add(first * width);
        for &weight in &kernel.weights[slot * taps..][..taps] {
            if start <= last_start {
                let (window, weight) = (&signal[start..][..N * width], S::f32s::splat(simd, weight));
                for (offset, sum) in sums.iter_mut().enumerate() {
                    *sum = load(simd, window, offset).mul_add(weight, *sum);
                }
            }
            start = start.wrapping_add(kernel.dilation * layout.step);
        }
    }
    sums
}

/// One kernel's running features in every lane.
struct Pooled<S: Simd> {
    positives: S::i32s,
    peak: S::f32s,
    /// How many outputs each lane has.
    outputs: S::i32s,
    /// How many outputs every lane has.
    shared_outputs: usize,
}

impl<S: Simd> Pooled<S> {
    #[inline(always)]
    fn add_all(&mut self, simd: S, kernel: &Kernel<'_>, layout: Layout<'_>, vectors: usize) {
        let mut first = 0;
        while first + TILE <= vectors {
            self.add(simd, first, convolve::<S, TILE>(simd, kernel, layout, first));
            first += TILE;
        }
        match vectors - first {
            0 => {}
            1..=2 => self.add(simd, first, convolve::<S, 2>(simd, kernel, layout, first)),
            3..=4 => self.add(simd, first, convolve::<S, 4>(simd, kernel, layout, first)),
            _ => self.add(simd, first, convolve::<S, TILE>(simd, kernel, layout, first)),
        }
    }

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
