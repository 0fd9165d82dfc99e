//! The costly operations, each in two forms: fused loops of our own for the CPU, and burn's stock
//! operations for a GPU. Tests hold the first to the second.
//!
//! Every tensor has three dimensions, and data is cases × steps × channels.

mod adam;
mod convolve;
mod extension;
mod lstm;
mod normalise;
mod pool;
#[cfg(test)]
mod tests;

pub use adam::Optimised;
use serilab_kernels::InstructionSet;
pub use serilab_kernels::neural::pool::Pool;

#[derive(Debug, Clone, Copy)]
pub enum Ops {
    Fused(InstructionSet),
    #[cfg_attr(not(any(test, feature = "gpu")), expect(dead_code))]
    Stock,
}

/// Threads share work out in whole cases with about this many steps. Since the shares depend on shapes
/// alone, and their sums are added in order, a result is the same on any number of threads.
const SHARE_STEPS: usize = 384;

fn cases_per_share(steps: usize) -> usize {
    (SHARE_STEPS / steps).max(1)
}

fn sum_in_order(parts: Vec<Vec<f32>>) -> Vec<f32> {
    let add = |mut total: Vec<f32>, part: Vec<f32>| {
        total.iter_mut().zip(part).for_each(|(total, value)| *total += value);
        total
    };
    parts.into_iter().reduce(add).expect("there is a case")
}
