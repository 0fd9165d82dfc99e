//! Random choices that the ROCKET family shares.

use std::cmp::Ordering;

use rand::RngExt;
use serilab_core::Random;

/// ⌊2^U(0, log2 end)⌋, and at least 1. libm gives the same bits on every platform.
pub fn log_uniform(rng: &mut Random, end: f64) -> u32 {
    (libm::pow(end, rng.random()) as u32).max(1)
}

/// A dilation at which `taps` fit into `steps`.
pub fn dilation(rng: &mut Random, taps: usize, steps: usize) -> u32 {
    log_uniform(rng, (steps.max(taps) - 1) as f64 / (taps - 1) as f64)
}

/// Up to `most` distinct channels, and more often few than many.
pub fn channels(rng: &mut Random, channels: usize, most: usize) -> Vec<u32> {
    let most = most.min(channels);
    let (count, mut chosen) = (most.min(log_uniform(rng, most as f64 + 1.0) as usize), Vec::new());
    while chosen.len() < count {
        let channel = rng.random_range(0..channels as u32);
        if !chosen.contains(&channel) {
            chosen.push(channel);
        }
    }
    chosen
}

/// The value at this share of the way through the sorted values, by linear interpolation. Reorders them.
pub fn quantile(values: &mut [f32], share: f64) -> f32 {
    let position = share * (values.len() - 1) as f64;
    let (_, &mut low, above) = values.select_nth_unstable_by(position as usize, |a, b| {
        if a < b { Ordering::Less } else { (b < a).cmp(&false) }
    });
    let high = above.iter().copied().reduce(f32::min).unwrap_or(low);
    low + (high - low) * position.fract() as f32
}
