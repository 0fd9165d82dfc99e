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

/// Counts the true lanes of masks, in one instruction each.
#[derive(Clone, Copy)]
pub struct Tally<S: Simd>(S::f32s, S::i32s);

impl<S: Simd> Tally<S> {
    /// AVX-512 adds under a mask, but LLVM keeps that form only for floats. Elsewhere a true lane is already -1.
    const MASKED: bool = S::f32s::LEN == 16;

    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self(S::f32s::splat(simd, 0.0), S::i32s::splat(simd, 0))
    }

    #[inline(always)]
    pub fn add(&mut self, mask: S::mask32s) {
        if Self::MASKED { self.0 = mask.select(self.0 + 1.0, self.0) } else { self.1 -= mask.to_vector() }
    }

    #[inline(always)]
    pub fn total(self) -> S::f32s {
        if Self::MASKED { self.0 } else { self.1.to_float() }
    }
}

/// Adds `value` where `mask` holds, in the form that is cheapest on this instruction set.
#[inline(always)]
pub fn add_where<S: Simd>(simd: S, sum: &mut S::f32s, mask: S::mask32s, value: S::f32s) {
    *sum = if Tally::<S>::MASKED {
        mask.select(*sum + value, *sum)
    } else {
        *sum + mask.select(value, S::f32s::splat(simd, 0.0))
    };
}
