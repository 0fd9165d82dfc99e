//! MiniRocket's filters (Dempster et al. 2021), with MultiRocket's pooling (Tan et al. 2022).

use std::ops::Range;

use fearless_simd::prelude::*;

use super::strip::Extent;
use super::{Measure, Probe, Scratch, TAPS, TRIPLES};
use crate::lanes::Aligned;
use crate::vector::{Tally, add_where, load, store};
use crate::{Signals, Sink};

/// The taps with weight 2, in lexicographic order. The others have -1.
const RAISED: [[u8; 3]; TRIPLES] = {
    let (mut triples, mut code, mut found) = ([[0; 3]; TRIPLES], 0, 0);
    while found < TRIPLES {
        let taps = [(code / (TAPS * TAPS)) as u8, (code / TAPS % TAPS) as u8, (code % TAPS) as u8];
        if taps[0] < taps[1] && taps[1] < taps[2] {
            triples[found] = taps;
            found += 1;
        }
        code += 1;
    }
    triples
};

pub fn triple_weights(index: u32) -> [f32; TAPS] {
    std::array::from_fn(|tap| if RAISED[index as usize].contains(&(tap as u8)) { 2.0 } else { -1.0 })
}

/// A filter's outputs: three times the raised taps less all nine, whose total neighbouring probes share.
#[derive(Clone, Copy)]
struct Outputs<'a> {
    raised: [&'a [f32]; 3],
    totals: &'a [f32],
}

impl<'a> Outputs<'a> {
    /// With all four of one length, a step takes one bounds check.
    #[inline(always)]
    fn within<S: Simd>(self, steps: &Range<usize>) -> Self {
        let (start, length) = (steps.start * S::f32s::LEN, steps.len() * S::f32s::LEN);
        let ([a, b, c], part) = (self.raised, |values: &'a [f32]| &values[start..][..length]);
        Self { raised: [part(a), part(b), part(c)], totals: part(self.totals) }
    }

    #[inline(always)]
    fn at<S: Simd>(self, simd: S, place: usize) -> S::f32s {
        let [a, b, c] = self.raised;
        (load(simd, a, place) + load(simd, b, place) + load(simd, c, place)) * 3.0
            - load(simd, self.totals, place)
    }
}

#[inline(always)]
fn convolve<'a, 'b, S: Simd>(
    simd: S,
    signals: &Signals,
    probe: &'a Probe,
    index: u32,
    scratch: &'b mut Scratch<'a>,
) -> (Outputs<'b>, &'b mut Aligned) {
    let Extent { longest, dilation, .. } = Extent::of(simd, signals, probe);
    let (length, gap) = (longest * S::f32s::LEN, dilation * S::f32s::LEN);
    let source = |probe: &'a Probe| (probe.dilation, probe.difference, &probe.channels);
    let totals = scratch.totals.sized(length);
    if scratch.made_for.replace(probe).map(source) != Some(source(probe)) {
        let shape = (TAPS / 2 * dilation, longest + (TAPS - 1) * dilation);
        let strip = scratch.strip.fill(simd, signals, probe, probe.channels.len(), shape);
        let taps: [&[f32]; TAPS] = std::array::from_fn(|tap| &strip[tap * gap..][..length]);
        for step in 0..longest {
            let mut thirds = [S::f32s::splat(simd, 0.0); 3];
            for (third, taps) in thirds.iter_mut().zip(taps.as_chunks::<3>().0) {
                *third = load(simd, taps[0], step) + load(simd, taps[1], step) + load(simd, taps[2], step);
            }
            store::<S>(thirds[0] + thirds[1] + thirds[2], totals, step);
        }
    }
    let raised =
        RAISED[index as usize].map(|tap| &scratch.strip.values()[usize::from(tap) * gap..][..length]);
    (Outputs { raised, totals }, &mut scratch.outputs)
}

#[inline(always)]
pub fn trace<'a, S: Simd>(
    simd: S,
    signals: &Signals,
    probe: &'a Probe,
    index: u32,
    scratch: &mut Scratch<'a>,
) -> Vec<f32> {
    let mut trace = vec![0.0; Extent::of(simd, signals, probe).longest];
    let outputs = convolve(simd, signals, probe, index, scratch).0;
    for (step, value) in trace.iter_mut().enumerate() {
        *value = outputs.at(simd, step)[0];
    }
    trace
}

#[inline(always)]
pub fn pool<'a, S: Simd>(
    simd: S,
    signals: &Signals,
    probe: &'a Probe,
    scratch: &mut Scratch<'a>,
    sink: &mut Sink<'_>,
) {
    let Measure::Triple { index, trimmed, multi } = probe.measure else { unreachable!() };
    let Extent { steps, dilation, .. } = Extent::of(simd, signals, probe);
    let (zero, padding) = (S::i32s::splat(simd, 0), if trimmed { (TAPS / 2 * dilation) as i32 } else { 0 });
    // A case with no unpadded output keeps them all.
    let first = steps.simd_gt(2 * padding).select(zero + padding, zero);
    let end = steps - first;

    let (outputs, buffer) = convolve(simd, signals, probe, index, scratch);
    let steps = first.reduce_min() as usize..end.reduce_max() as usize;
    let is_ragged = steps != (first.reduce_max() as usize..end.reduce_min() as usize);
    let pooled = Pooled { outputs: outputs.within::<S>(&steps), steps, first, end, is_ragged };
    if multi {
        // Four features take enough registers that each pass serves only two biases, so outputs are kept.
        let kept = buffer.sized(pooled.steps.len() * S::f32s::LEN);
        for place in 0..pooled.steps.len() {
            store::<S>(pooled.output(simd, place), kept, place);
        }
        let (pairs, last) = probe.values.as_chunks::<2>();
        for pair in pairs {
            pooled.four_ways(simd, kept, pair, sink);
        }
        if let [last] = last {
            pooled.four_ways(simd, kept, &[*last], sink);
        }
        return;
    }
    for biases in probe.values.chunks(8) {
        match biases.len() {
            ..=3 => pooled.shares::<3>(simd, biases, sink),
            4 => pooled.shares::<4>(simd, biases, sink),
            _ => pooled.shares::<8>(simd, biases, sink),
        }
    }
}

struct Pooled<'a, S: Simd> {
    outputs: Outputs<'a>,
    /// The steps that any lane pools, and those that each does.
    steps: Range<usize>,
    first: S::i32s,
    end: S::i32s,
    is_ragged: bool,
}

impl<S: Simd> Pooled<'_, S> {
    /// Minus infinity in the lanes that do not pool this place among `steps`.
    #[inline(always)]
    fn output(&self, simd: S, place: usize) -> S::f32s {
        let output = self.outputs.at(simd, place);
        if !self.is_ragged {
            return output;
        }
        let step = (self.steps.start + place) as i32;
        (self.first.simd_le(step) & self.end.simd_gt(step))
            .select(output, S::f32s::splat(simd, f32::NEG_INFINITY))
    }

    #[inline(always)]
    fn share(&self, count: Tally<S>) -> S::f32s {
        count.total() / (self.end - self.first).to_float::<S::f32s>()
    }

    /// For up to `N` biases.
    #[inline(always)]
    fn shares<const N: usize>(&self, simd: S, biases: &[f32], sink: &mut Sink<'_>) {
        let padded: [f32; N] = std::array::from_fn(|index| biases[index.min(biases.len() - 1)]);
        let mut counts = [Tally::new(simd); N];
        for place in 0..self.outputs.totals.len() / S::f32s::LEN {
            let output = self.output(simd, place);
            for (count, &bias) in counts.iter_mut().zip(&padded) {
                count.add(output.simd_gt(bias));
            }
        }
        for (index, &count) in counts.iter().enumerate() {
            if index < biases.len() {
                sink.push::<S>(self.share(count));
            }
        }
    }

    #[inline(always)]
    fn four_ways<const N: usize>(&self, simd: S, outputs: &[f32], biases: &[f32; N], sink: &mut Sink<'_>) {
        let (none, zero) = (S::i32s::splat(simd, 0), S::f32s::splat(simd, 0.0));
        let (mut counts, mut runs, mut longest) = ([Tally::new(simd); N], [none; N], [none; N]);
        let (mut sums, mut places) = ([zero; N], [zero; N]);
        let mut place: S::f32s = (none + self.steps.start as i32 - self.first).to_float();
        for output in outputs.chunks_exact(S::f32s::LEN) {
            let output = S::f32s::from_slice(simd, output);
            for (index, &bias) in biases.iter().enumerate() {
                let above = output.simd_gt(bias);
                counts[index].add(above);
                runs[index] = above.select(runs[index] + 1, none);
                longest[index] = longest[index].max(runs[index]);
                add_where(simd, &mut sums[index], above, output);
                add_where(simd, &mut places[index], above, place);
            }
            place += 1.0;
        }
        for (index, &bias) in biases.iter().enumerate() {
            let (count, any) = (counts[index].total(), counts[index].total().simd_gt(0.0));
            sink.push::<S>(self.share(counts[index]));
            sink.push::<S>(longest[index].to_float());
            sink.push::<S>(any.select(sums[index] / count - bias, zero));
            sink.push::<S>(any.select(places[index] / count, zero - 1.0));
        }
    }
}
