//! The plainest features: each channel's mean over equal parts of the case.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use serilab_core::{Error, Result, Series, Tensors};
use serilab_kernels::Row;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Means {
    pub channels: usize,
    pub segments: usize,
}

impl Means {
    pub const MOST_SEGMENTS: usize = 1_024;

    pub(super) fn apply(self, cases: &Series, channels: Range<usize>, rows: &mut [Row]) {
        for (channel, rows) in channels.zip(rows.chunks_exact_mut(self.segments)) {
            for case in 0..cases.len() {
                let values = cases.channel(case, channel);
                let cut =
                    |segment: usize| (segment as u64 * values.len() as u64 / self.segments as u64) as usize;
                for (segment, row) in rows.iter_mut().enumerate() {
                    let values = &values[cut(segment)..cut(segment + 1).max(cut(segment) + 1)];
                    row.0[case] = values.iter().sum::<f32>() / values.len() as f32;
                }
            }
        }
    }

    pub(super) fn save(self, tensors: &mut Tensors) {
        tensors.put("means.segments", vec![self.segments as u32]);
    }

    pub(super) fn load(tensors: &mut Tensors, channels: usize) -> Result<Self> {
        let segments = tensors.take_shaped::<u32>("means.segments", &[1])?[0] as usize;
        let means = (1..=Self::MOST_SEGMENTS).contains(&segments).then_some(Self { channels, segments });
        means.ok_or_else(|| Error::damaged("its segments are impossible"))
    }
}
