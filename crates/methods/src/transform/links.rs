//! How the channels move together: their correlations and the logarithms of their deviations, for the series and
//! for its first difference.

use std::ops::Range;

use serilab_core::Series;
use serilab_kernels::Row;

use crate::preprocess::Moments;

/// A channel has one with itself, and one with each before it.
pub fn features(channel: usize) -> usize {
    2 * (channel + 1)
}

pub fn apply(cases: &Series, channels: Range<usize>, rows: &mut [Row]) {
    for case in 0..cases.len() {
        for lag in 0..2 {
            let standardised = |channel| {
                let values = cases.channel(case, channel);
                let mut values: Vec<f32> =
                    values.iter().zip(&values[lag..]).map(|(a, b)| b - lag as f32 * a).collect();
                let moments = Moments::of([&values[..]].into_iter());
                moments.standardise(&mut values);
                let size = if values.iter().all(|&value| value == 0.0) { 0.0 } else { moments.deviation };
                (values, libm::log(size + 1e-4) as f32)
            };
            let all: Vec<_> = (0..channels.end).map(standardised).collect();
            let pairs = channels.clone().flat_map(|channel| (0..=channel).map(move |other| (channel, other)));
            for ((channel, other), row) in pairs.zip(rows[lag..].iter_mut().step_by(2)) {
                row.0[case] = if channel == other {
                    all[channel].1
                } else {
                    mean_product(&all[channel].0, &all[other].0)
                };
            }
        }
    }
}

/// In eight running totals, so that it vectorises.
fn mean_product(a: &[f32], b: &[f32]) -> f32 {
    let ((a_chunks, a_rest), (b_chunks, b_rest), mut totals) =
        (a.as_chunks::<8>(), b.as_chunks::<8>(), [0.0; 8]);
    let mut add = |a: &[f32], b: &[f32]| {
        totals.iter_mut().zip(a.iter().zip(b)).for_each(|(total, (a, b))| *total += a * b)
    };
    a_chunks.iter().zip(b_chunks).for_each(|(a, b)| add(a, b));
    add(a_rest, b_rest);
    totals.iter().sum::<f32>() / a.len().max(1) as f32
}
