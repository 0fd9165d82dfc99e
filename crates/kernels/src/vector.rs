//! Small operations on native-width vectors.
//!
//! Everything generic over `Simd` in this crate is `inline(always)`, so that it is compiled inside
//! the dispatched function, with that function's target features.

use fearless_simd::prelude::*;

/// The `index`th vector of `values`.
#[inline(always)]
pub fn load<S: Simd>(simd: S, values: &[f32], index: usize) -> S::f32s {
    S::f32s::from_slice(simd, &values[index * S::f32s::LEN..][..S::f32s::LEN])
}

#[inline(always)]
pub fn store<S: Simd>(vector: S::f32s, values: &mut [f32], index: usize) {
    vector.store_slice(&mut values[index * S::f32s::LEN..][..S::f32s::LEN]);
}

// WebAssembly's own min and max propagate NaN, which costs eight instructions on x86. A comparison
// and a selection compile to its `pmin` and `pmax`, which cost one.

#[inline(always)]
pub fn least<S: Simd>(a: S::f32s, b: S::f32s) -> S::f32s {
    if cfg!(target_family = "wasm") { b.simd_lt(a).select(b, a) } else { a.min(b) }
}

#[inline(always)]
pub fn greatest<S: Simd>(a: S::f32s, b: S::f32s) -> S::f32s {
    if cfg!(target_family = "wasm") { a.simd_lt(b).select(b, a) } else { a.max(b) }
}

#[inline(always)]
pub fn clamped<S: Simd>(simd: S, value: S::f32s, limit: f32) -> S::f32s {
    let limit = S::f32s::splat(simd, limit);
    greatest::<S>(least::<S>(value, limit), -limit)
}
