//! Random dilated shapelets (Guillaume et al. 2022): short pieces of training cases. Their labels are not used,
//! which keeps held-out estimates on these features honest.

use rand::RngExt;
use serilab_core::{Random, Series};
use serilab_kernels::probes::{GROUP, Measure, Probe, SHAPELET_TAPS};

use crate::draw;
use crate::preprocess::Moments;

const MOST_CHANNELS: usize = 3;
const SCALED_SHARE: f64 = 0.7;
const DIFFERENCE_SHARE: f64 = 0.25;
/// The share of another case's windows that count as matches.
const MATCHES: std::ops::Range<f64> = 0.05..0.10;

pub fn draw(groups: usize, series: &Series, rng: &mut Random) -> Vec<Probe> {
    let steps = series.length_range().1;
    let group = |_| {
        let scaled = rng.random_bool(SCALED_SHARE);
        let mut probe = Probe {
            channels: draw::channels(rng, series.channels(), MOST_CHANNELS),
            difference: rng.random_bool(DIFFERENCE_SHARE),
            dilation: draw::dilation(rng, SHAPELET_TAPS, steps),
            measure: Measure::Shapelets { scaled },
            values: Vec::new(),
        };
        probe.values = vec![0.0; (1 + probe.channels.len() * SHAPELET_TAPS) * GROUP];
        for shapelet in 0..GROUP {
            let (case, dilation) = (super::any_case(series, rng), probe.dilation as usize);
            let start = super::any_start(series.steps(case), SHAPELET_TAPS, dilation, rng);
            for (slot, &channel) in probe.channels.iter().enumerate() {
                let mut piece: [f32; SHAPELET_TAPS] = std::array::from_fn(|tap| {
                    super::read(series, case, &[channel], probe.difference, start + tap * dilation)
                });
                if scaled {
                    Moments::of([&piece[..]].into_iter()).standardise(&mut piece);
                }
                for (tap, value) in piece.into_iter().enumerate() {
                    probe.values[(1 + slot * SHAPELET_TAPS + tap) * GROUP + shapelet] = value;
                }
            }
        }
        let distances = super::trace(&probe, series, super::any_case(series, rng));
        for shapelet in 0..GROUP {
            let mut own: Vec<f32> = distances[shapelet..].iter().step_by(GROUP).copied().collect();
            // A little above the quantile, which many windows may equal but for rounding.
            probe.values[shapelet] = 1.0001 * draw::quantile(&mut own, rng.random_range(MATCHES));
        }
        probe
    };
    (0..groups).map(group).collect()
}
