//! Max-pooling over the steps of one case.

use std::ops::Range;

use fearless_simd::dispatch;

use crate::InstructionSet;

#[derive(Debug, Clone, Copy)]
pub struct Pool {
    pub size: usize,
    pub stride: usize,
    /// Steps by which windows may overhang each end.
    pub padding: usize,
}

impl Pool {
    /// A remainder too short for a window is dropped.
    pub fn outputs(&self, steps: usize) -> usize {
        (steps + 2 * self.padding - self.size) / self.stride + 1
    }

    #[inline(always)]
    fn window(&self, output: usize, channels: usize, length: usize) -> Range<usize> {
        let start = output * self.stride;
        start.saturating_sub(self.padding) * channels
            ..((start + self.size - self.padding) * channels).min(length)
    }

    pub fn forward(&self, set: InstructionSet, channels: usize, case: &[f32], out: &mut [f32]) {
        dispatch!(set.0, _ => for (output, out) in out.chunks_exact_mut(channels).enumerate() {
            let (first, others) = case[self.window(output, channels, case.len())].split_at(channels);
            out.copy_from_slice(first);
            for row in others.chunks_exact(channels) {
                for (out, &value) in out.iter_mut().zip(row) {
                    *out = if value > *out { value } else { *out };
                }
            }
        });
    }

    /// Moves each value of `gradient` to the first step that attained the maximum, adding to `out`.
    pub fn backward(
        &self,
        set: InstructionSet,
        channels: usize,
        (case, maxima): (&[f32], &[f32]),
        gradient: &mut [f32],
        out: &mut [f32],
    ) {
        let outputs = maxima.chunks_exact(channels).zip(gradient.chunks_exact_mut(channels)).enumerate();
        dispatch!(set.0, _ => for (output, (maxima, slopes)) in outputs {
            let window = self.window(output, channels, case.len());
            for (row, out) in case[window.clone()].chunks_exact(channels).zip(out[window].chunks_exact_mut(channels)) {
                for (((out, slope), value), maximum) in out.iter_mut().zip(&mut *slopes).zip(row).zip(maxima) {
                    let share = if value == maximum { *slope } else { 0.0 };
                    *out += share;
                    *slope -= share;
                }
            }
        });
    }
}
