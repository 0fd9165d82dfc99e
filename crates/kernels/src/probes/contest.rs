//! Hydra's competing filters (Dempster et al. 2023).

use fearless_simd::prelude::*;

use super::strip::{Extent, Strip, add_tap};
use super::{GROUP, Probe, TAPS};
use crate::vector::{Tally, add_where, greatest, least, load};
use crate::{Signals, Sink};

#[inline(always)]
pub fn pool<S: Simd>(simd: S, signals: &Signals, probe: &Probe, strip: &mut Strip, sink: &mut Sink<'_>) {
    let Extent { steps, longest, dilation } = Extent::of(simd, signals, probe);
    let shape = (TAPS / 2 * dilation, longest + (TAPS - 1) * dilation);
    let strip = strip.fill(simd, signals, probe, probe.channels.len(), shape);
    let weights: &[[f32; GROUP]; TAPS - 1] =
        probe.values.as_chunks().0.try_into().expect("weights for each tap but the first");
    let zero = S::f32s::splat(simd, 0.0);
    let (mut wins, mut losses) = ([zero; GROUP], [Tally::new(simd); GROUP]);
    for step in 0..longest {
        let (first, mut responses) = (load(simd, strip, step), [zero; GROUP]);
        for (tap, weights) in weights.iter().enumerate() {
            add_tap::<S>(&mut responses, load(simd, strip, step + (tap + 1) * dilation) - first, weights);
        }
        let (mut top, mut bottom) = (responses[0], responses[0]);
        for &response in &responses[1..] {
            (top, bottom) = (greatest::<S>(top, response), least::<S>(bottom, response));
        }
        // NaN equals nothing. On a flat stretch all respond with 0, and the first filter alone is the least.
        let (exists, nobody) = (steps.simd_gt(step as i32), S::f32s::splat(simd, f32::NAN));
        let sole_bottom = (exists & bottom.simd_lt(top)).select(bottom, nobody);
        let (top, bottom) = (exists.select(top, nobody), exists.select(bottom, nobody));
        for (filter, &response) in responses.iter().enumerate() {
            add_where(simd, &mut wins[filter], response.simd_eq(top), response);
            losses[filter].add(response.simd_eq(if filter == 0 { bottom } else { sole_bottom }));
        }
    }
    for (&won, lost) in wins.iter().zip(&losses) {
        sink.push::<S>(greatest::<S>(won, zero).sqrt());
        sink.push::<S>(lost.total().sqrt());
    }
}
