//! The hot loops, each written once for AVX-512, AVX2, NEON and wasm simd128.
//!
//! Outside `neural` and `splits`, every SIMD lane holds its own case. No kernel needs a shuffle or a horizontal sum,
//! and a case's result does not depend on its neighbours or on the width of the vector.

pub mod convolution;
pub mod distance;
mod lanes;
pub mod neural;
pub mod probes;
pub mod quantiles;
mod signals;
pub mod splits;
pub mod tiles;
mod vector;

pub use lanes::{InstructionSet, Lanes, WIDEST};
pub use signals::{Row, Signals, Sink, measure};
