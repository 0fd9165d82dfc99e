//! Counting words of thresholded filters, as in WEASEL 2 (Schäfer and Leser 2023).

use fearless_simd::prelude::*;

use super::strip::{Extent, Spread, Strip, add_tap};
use super::{GROUP, Probe};
use crate::vector::load;
use crate::{Signals, Sink, WIDEST};

const WORDS: usize = 1 << GROUP;

#[inline(always)]
pub fn pool<S: Simd>(simd: S, signals: &Signals, probe: &Probe, strip: &mut Strip, sink: &mut Sink<'_>) {
    let [thresholds, sums, weights @ ..] = probe.values.as_chunks::<GROUP>().0 else { unreachable!() };
    let (extent, taps) = (Extent::of(simd, signals, probe), weights.len() + 1);
    let strip = strip.fill(simd, signals, probe, probe.channels.len(), (0, extent.reach(taps)));
    let (windows, most) = extent.windows(taps);
    // The last row takes the steps that a lane does not have.
    let mut counts = [[0; WIDEST]; WORDS + 1];
    for step in 0..most {
        let (first, mut spread) = (load(simd, strip, step), Spread::new(simd));
        let mut responses = [S::f32s::splat(simd, 0.0); GROUP];
        add_tap::<S>(&mut responses, first, sums);
        for (tap, weights) in weights.iter().enumerate() {
            let rise = load(simd, strip, step + (tap + 1) * extent.dilation) - first;
            add_tap::<S>(&mut responses, rise, weights);
            spread.add(rise);
        }
        let (deviation, mut word) = (spread.finish(taps).1, S::i32s::splat(simd, 0));
        for (response, &threshold) in responses.iter().zip(thresholds) {
            word = word + word - response.simd_gt(deviation * threshold).to_vector();
        }
        let word = windows.simd_gt(step as i32).select(word, S::i32s::splat(simd, WORDS as i32));
        for (lane, &word) in word.as_slice().iter().enumerate() {
            counts[word as usize][lane] += 1;
        }
    }
    let share = S::f32s::splat(simd, 1.0) / windows.to_float::<S::f32s>();
    for counts in &counts[..WORDS] {
        sink.push::<S>(
            (S::i32s::from_slice(simd, &counts[..S::f32s::LEN]).to_float::<S::f32s>() * share).sqrt(),
        );
    }
}
