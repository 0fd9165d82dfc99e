//! Batch normalisation over rows of channels, fused with a shortcut and ReLU.

use fearless_simd::dispatch;

use super::filters::add_rows;
use crate::InstructionSet;

/// Each channel's mean, and then each channel's sum of squared deviations from it.
pub fn moments(set: InstructionSet, rows: &[f32], channels: usize) -> Vec<f32> {
    let mut moments = vec![0.0; 2 * channels];
    let (means, squares) = moments.split_at_mut(channels);
    add_rows(set, rows, means);
    means.iter_mut().for_each(|mean| *mean /= (rows.len() / channels) as f32);
    dispatch!(set.0, _ => for row in rows.chunks_exact(channels) {
        for ((square, value), mean) in squares.iter_mut().zip(row).zip(&*means) {
            *square += (value - mean) * (value - mean);
        }
    });
    moments
}

/// `(value - centre) * scale + shift`, for each channel.
pub struct Line {
    pub centres: Vec<f32>,
    pub scales: Vec<f32>,
    pub shifts: Vec<f32>,
}

impl Line {
    /// Adds the line's value at `rows` to `out`, and then applies ReLU if asked.
    pub fn add_to(&self, set: InstructionSet, rows: &[f32], relu: bool, out: &mut [f32]) {
        let (channels, floor) = (self.centres.len(), if relu { 0.0 } else { f32::NEG_INFINITY });
        dispatch!(set.0, _ => for (row, out) in rows.chunks_exact(channels).zip(out.chunks_exact_mut(channels)) {
            for ((out, value), (centre, scale, shift)) in out.iter_mut().zip(row).zip(self.terms()) {
                let value = *out + (value - centre) * scale + shift;
                *out = if value < floor { floor } else { value };
            }
        });
    }

    /// Multiplies `out` by each channel's gain, and adds the line's value at `rows`.
    pub fn add_to_scaled(&self, set: InstructionSet, rows: &[f32], gains: &[f32], out: &mut [f32]) {
        let channels = self.centres.len();
        dispatch!(set.0, _ => for (row, out) in rows.chunks_exact(channels).zip(out.chunks_exact_mut(channels)) {
            for (((out, value), gain), (centre, scale, shift)) in out.iter_mut().zip(row).zip(gains).zip(self.terms()) {
                *out = *out * gain + (value - centre) * scale + shift;
            }
        });
    }

    #[inline(always)]
    fn terms(&self) -> impl Iterator<Item = (f32, f32, f32)> {
        let terms = self.centres.iter().zip(&self.scales).zip(&self.shifts);
        terms.map(|((&centre, &scale), &shift)| (centre, scale, shift))
    }
}

/// Each channel's sum of gradient × deviation from the mean, and then each channel's sum of gradients.
pub fn gradient_sums(set: InstructionSet, rows: &[f32], means: &[f32], gradient: &[f32]) -> Vec<f32> {
    let channels = means.len();
    let mut sums = vec![0.0; 2 * channels];
    let (weighted, plain) = sums.split_at_mut(channels);
    dispatch!(set.0, _ => for (row, slopes) in rows.chunks_exact(channels).zip(gradient.chunks_exact(channels)) {
        let terms = row.iter().zip(means).zip(slopes);
        for ((weighted, plain), ((value, mean), slope)) in weighted.iter_mut().zip(&mut *plain).zip(terms) {
            *weighted += slope * (value - mean);
            *plain += slope;
        }
    });
    sums
}
