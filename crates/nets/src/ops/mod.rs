//! The costly operations, each in two forms: fused loops of our own for the CPU, and burn's stock
//! operations for a GPU. Tests hold the first to the second.
//!
//! Every tensor has three dimensions, and data is cases × steps × channels.

mod adam;
mod convolve;
mod diversity;
mod extension;
mod lstm;
mod normalise;
mod pool;
mod separable;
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

/// Threads take whole cases with this many steps at a time: more where there are plenty for all.
const SHARE_STEPS: (usize, usize) = (128, 384);

/// Each part of a sum over cases needs a copy of the weights, so there are few and large ones.
const LEAST_PART_STEPS: usize = 768;
const MOST_PARTS: usize = 16;

/// Only for work in which no case touches another's result.
fn cases_per_share([cases, steps, _]: [usize; 3]) -> usize {
    cases.div_ceil(rayon::current_num_threads()).clamp(SHARE_STEPS.0 / steps, SHARE_STEPS.1 / steps).max(1)
}

/// Sums over cases are cut into parts by shape alone, so that they are the same on any number of threads.
fn cases_per_part([cases, steps, _]: [usize; 3]) -> usize {
    cases.div_ceil((cases * steps / LEAST_PART_STEPS).clamp(1, MOST_PARTS))
}

fn sum_in_order(parts: Vec<Vec<f32>>) -> Vec<f32> {
    let add = |mut total: Vec<f32>, part: Vec<f32>| {
        total.iter_mut().zip(part).for_each(|(total, value)| *total += value);
        total
    };
    parts.into_iter().reduce(add).expect("there is a case")
}
