//! Drawing the filters of MiniRocket, MultiRocket, Hydra, dilated shapelets and words.

pub mod hydra;
pub mod minirocket;
pub mod shapelets;
pub(crate) mod store;
pub mod words;

use rand::RngExt;
use serilab_core::{Random, Series};
use serilab_kernels::InstructionSet;
use serilab_kernels::probes::Probe;

fn any_case(series: &Series, rng: &mut Random) -> usize {
    rng.random_range(0..series.len() as u32) as usize
}

/// The first step of a window that fits into `steps`, or 0 if none does.
fn any_start(steps: usize, taps: usize, dilation: usize, rng: &mut Random) -> usize {
    rng.random_range(0..steps.saturating_sub((taps - 1) * dilation).max(1) as u32) as usize
}

fn trace(probe: &Probe, series: &Series, case: usize) -> Vec<f32> {
    probe.trace(InstructionSet::best(), series.case_values(case), series.channels())
}

/// What a probe reads at one step of a case, summed over `channels`. Past the end that is 0.
fn read(series: &Series, case: usize, channels: &[u32], difference: bool, step: usize) -> f32 {
    let value = |&channel: &u32| match series.channel(case, channel as usize).get(step..) {
        Some([value, next, ..]) if difference => next - value,
        Some([value, ..]) if !difference => *value,
        _ => 0.0,
    };
    channels.iter().map(value).sum()
}
