//! Distances to dilated shapelets (Guillaume et al. 2022).

use fearless_simd::prelude::*;

use super::strip::{Extent, Spread, Strip};
use super::{GROUP, Probe, SHAPELET_TAPS};
use crate::vector::{least, load};
use crate::{Signals, Sink};

/// A window with less deviation than this, in a series of deviation 1, is flat but for rounding.
const FLAT: f32 = 1e-6;

struct Windows<'a> {
    strip: &'a [f32],
    /// The vectors in each channel of the strip.
    reach: usize,
    dilation: usize,
    shapelets: &'a [[[f32; GROUP]; SHAPELET_TAPS]],
    scaled: bool,
}

impl<'a> Windows<'a> {
    #[inline(always)]
    fn new<S: Simd>(
        simd: S,
        signals: &Signals,
        probe: &'a Probe,
        scaled: bool,
        strip: &'a mut Strip,
    ) -> Self {
        let extent = Extent::of(simd, signals, probe);
        let (reach, shapelets) =
            (extent.reach(SHAPELET_TAPS), probe.values[GROUP..].as_chunks().0.as_chunks().0);
        let strip = strip.fill(simd, signals, probe, 1, (0, reach));
        Self { strip, reach, dilation: extent.dilation, shapelets, scaled }
    }

    /// The city-block distance from the window at `step` to each shapelet.
    #[inline(always)]
    fn distances<S: Simd>(&self, simd: S, step: usize) -> [S::f32s; GROUP] {
        let zero = S::f32s::splat(simd, 0.0);
        let mut distances = [zero; GROUP];
        for (channel, shapelets) in self.shapelets.iter().enumerate() {
            let start = channel * self.reach + step;
            let (mut centre, mut factor) = (zero, zero + 1.0);
            if self.scaled {
                let (first, mut spread) = (load(simd, self.strip, start), Spread::new(simd));
                for tap in 1..SHAPELET_TAPS {
                    spread.add(load(simd, self.strip, start + tap * self.dilation) - first);
                }
                let (mean, deviation) = spread.finish(SHAPELET_TAPS);
                (centre, factor) = (first + mean, deviation.simd_gt(FLAT).select(factor / deviation, zero));
            }
            for (tap, shapelets) in shapelets.iter().enumerate() {
                let value = (load(simd, self.strip, start + tap * self.dilation) - centre) * factor;
                for (distance, &expected) in distances.iter_mut().zip(shapelets) {
                    *distance += (value - expected).abs();
                }
            }
        }
        distances
    }
}

#[inline(always)]
pub fn pool<S: Simd>(
    simd: S,
    signals: &Signals,
    probe: &Probe,
    scaled: bool,
    strip: &mut Strip,
    sink: &mut Sink<'_>,
) {
    let (counts, most) = Extent::of(simd, signals, probe).windows(SHAPELET_TAPS);
    let (windows, far) =
        (Windows::new(simd, signals, probe, scaled, strip), S::f32s::splat(simd, f32::INFINITY));
    let thresholds: &[f32; GROUP] = probe.values.first_chunk().expect("a threshold for each shapelet");
    let (mut nearest, [mut places, mut matches]) = ([far; GROUP], [[S::i32s::splat(simd, 0); GROUP]; 2]);
    for step in 0..most {
        let place = S::i32s::splat(simd, step as i32);
        let exists = counts.simd_gt(place);
        for (index, &distance) in windows.distances(simd, step).iter().enumerate() {
            let distance = exists.select(distance, far);
            places[index] = distance.simd_lt(nearest[index]).select(place, places[index]);
            nearest[index] = least::<S>(nearest[index], distance);
            matches[index] -= distance.simd_lt(thresholds[index]).to_vector();
        }
    }
    for index in 0..GROUP {
        sink.push::<S>(nearest[index]);
        sink.push::<S>(places[index].to_float());
        sink.push::<S>(matches[index].to_float());
    }
}

#[inline(always)]
pub fn trace<S: Simd>(
    simd: S,
    signals: &Signals,
    probe: &Probe,
    scaled: bool,
    strip: &mut Strip,
) -> Vec<f32> {
    let (_, most) = Extent::of(simd, signals, probe).windows(SHAPELET_TAPS);
    let (windows, mut trace) = (Windows::new(simd, signals, probe, scaled, strip), Vec::new());
    for step in 0..most {
        trace.extend_from_slice(&windows.distances(simd, step).map(|distance| distance[0]));
    }
    trace
}
