//! The loops that train networks. Values are laid out as cases × steps × channels, so here the lanes
//! hold channels, and a window of steps is one run of memory.

pub mod adam;
pub mod diversity;
pub mod filters;
pub mod lstm;
pub mod norm;
pub mod pool;
pub(crate) mod product;
pub mod separable;
mod winograd;

/// Gradients that fade towards nothing are cut off, since arithmetic on subnormal numbers is a
/// hundred times slower on many processors.
#[inline(always)]
fn flushed(value: f32) -> f32 {
    if value.abs() < 1e-24 { 0.0 } else { value }
}
