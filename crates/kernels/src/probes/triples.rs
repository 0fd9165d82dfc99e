//! MiniRocket's filters (Dempster et al. 2021), with MultiRocket's pooling (Tan et al. 2022).

use fearless_simd::prelude::*;

use super::strip::Extent;
use super::{Measure, Probe, Scratch, TAPS, TRIPLES};
use crate::vector::{load, store};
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

/// An output for each step: three times the raised taps less all nine, whose total neighbouring probes share.
#[inline(always)]
pub fn convolve<'a, 'b, S: Simd>(
    simd: S,
    signals: &Signals,
    probe: &'a Probe,
    index: u32,
    scratch: &'b mut Scratch<'a>,
) -> &'b mut [f32] {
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
                *third = sum_of_three(simd, taps, step);
            }
            store::<S>(thirds[0] + thirds[1] + thirds[2], totals, step);
        }
    }
    let raised =
        RAISED[index as usize].map(|tap| &scratch.strip.values()[usize::from(tap) * gap..][..length]);
    let outputs = scratch.outputs.sized(length);
    for step in 0..longest {
        store::<S>(sum_of_three(simd, &raised, step) * 3.0 - load(simd, totals, step), outputs, step);
    }
    outputs
}

#[inline(always)]
fn sum_of_three<S: Simd>(simd: S, taps: &[&[f32]; 3], step: usize) -> S::f32s {
    load(simd, taps[0], step) + load(simd, taps[1], step) + load(simd, taps[2], step)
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

    let outputs = convolve(simd, signals, probe, index, scratch);
    let (from, to) = (first.reduce_min() as usize, end.reduce_max() as usize);
    if (from, to) != (first.reduce_max() as usize, end.reduce_min() as usize) {
        for step in from..to {
            let inside = first.simd_le(step as i32) & end.simd_gt(step as i32);
            let output = inside.select(load(simd, outputs, step), S::f32s::splat(simd, f32::NEG_INFINITY));
            store::<S>(output, outputs, step);
        }
    }
    let pooled = Pooled::<S> {
        outputs: &outputs[from * S::f32s::LEN..to * S::f32s::LEN],
        count: (end - first).to_float(),
        start: (zero + from as i32 - first).to_float(),
    };
    let mut biases = probe.values.as_slice();
    if multi {
        let (pairs, last) = biases.as_chunks::<2>();
        for pair in pairs {
            pooled.four_ways(simd, pair, sink);
        }
        if let [last] = last {
            pooled.four_ways(simd, &[*last], sink);
        }
        return;
    }
    while let Some((four, rest)) = biases.split_first_chunk::<4>() {
        pooled.shares(simd, four, sink);
        biases = rest;
    }
    match *biases {
        [a, b, c] => pooled.shares(simd, &[a, b, c], sink),
        [a, b] => pooled.shares(simd, &[a, b], sink),
        [a] => pooled.shares(simd, &[a], sink),
        _ => {}
    }
}

struct Pooled<'a, S: Simd> {
    /// Minus infinity where a lane has none.
    outputs: &'a [f32],
    count: S::f32s,
    /// The position of the first of them, counted from each lane's own first.
    start: S::f32s,
}

impl<S: Simd> Pooled<'_, S> {
    #[inline(always)]
    fn shares<const N: usize>(&self, simd: S, biases: &[f32; N], sink: &mut Sink<'_>) {
        let mut counts = [S::i32s::splat(simd, 0); N];
        for output in self.outputs.chunks_exact(S::f32s::LEN) {
            let output = S::f32s::from_slice(simd, output);
            for (count, &bias) in counts.iter_mut().zip(biases) {
                // A true lane is -1.
                *count -= output.simd_gt(bias).to_vector();
            }
        }
        for count in &counts {
            sink.push::<S>(count.to_float::<S::f32s>() / self.count);
        }
    }

    #[inline(always)]
    fn four_ways<const N: usize>(&self, simd: S, biases: &[f32; N], sink: &mut Sink<'_>) {
        let (none, zero) = (S::i32s::splat(simd, 0), S::f32s::splat(simd, 0.0));
        let [mut counts, mut runs, mut longest] = [[none; N]; 3];
        let (mut sums, mut places, mut place) = ([zero; N], [zero; N], self.start);
        for output in self.outputs.chunks_exact(S::f32s::LEN) {
            let output = S::f32s::from_slice(simd, output);
            for (index, &bias) in biases.iter().enumerate() {
                let above = output.simd_gt(bias);
                counts[index] -= above.to_vector();
                runs[index] = above.select(runs[index] + 1, none);
                longest[index] = longest[index].max(runs[index]);
                sums[index] += above.select(output, zero);
                places[index] += above.select(place, zero);
            }
            place += 1.0;
        }
        for (index, &bias) in biases.iter().enumerate() {
            let (count, any) = (counts[index].to_float::<S::f32s>(), counts[index].simd_gt(0));
            sink.push::<S>(count / self.count);
            sink.push::<S>(longest[index].to_float());
            sink.push::<S>(any.select(sums[index] / count - bias, zero));
            sink.push::<S>(any.select(places[index] / count, zero - 1.0));
        }
    }
}
