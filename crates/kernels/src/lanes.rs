//! A few cases interleaved so that each has a SIMD lane.

use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, dispatch, prelude::*};

/// The most lanes that any instruction set has.
pub const WIDEST: usize = 16;

/// Up to one vector's worth of cases. Steps past the end of a case, and lanes without one, are 0.
pub struct Lanes {
    pub(crate) set: InstructionSet,
    pub(crate) channels: usize,
    pub(crate) lengths: Vec<usize>,
    values: Aligned,
}

impl Lanes {
    /// Interleaves `cases`, each given channel after channel, into `vectors` vectors. `place` maps
    /// a channel and a step to its vector.
    pub(crate) fn pack(
        set: InstructionSet,
        channels: usize,
        cases: &[&[f32]],
        vectors: usize,
        place: impl Fn(usize, usize) -> usize,
    ) -> Self {
        let width = set.width();
        assert!((1..=width).contains(&cases.len()), "one case per lane");
        let lengths: Vec<usize> = cases.iter().map(|case| case.len() / channels).collect();
        let mut values = Aligned::default();
        let packed = values.filled(vectors * width, 0.0);
        for channel in 0..channels {
            for (lane, (case, &length)) in cases.iter().zip(&lengths).enumerate() {
                for (step, &value) in case[channel * length..][..length].iter().enumerate() {
                    packed[place(channel, step) * width + lane] = value;
                }
            }
        }
        Self { set, channels, lengths, values }
    }

    pub(crate) fn values(&self) -> &[f32] {
        self.values.values()
    }
}

/// The steps in the longest of `cases`.
pub(crate) fn longest(channels: usize, cases: &[&[f32]]) -> usize {
    cases.iter().map(|case| case.len() / channels).max().unwrap_or(0)
}

/// A buffer in which no vector straddles two cache lines.
#[derive(Default)]
pub(crate) struct Aligned(Vec<Line>);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([f32; WIDEST]);

impl Aligned {
    pub(crate) fn filled(&mut self, length: usize, value: f32) -> &mut [f32] {
        self.0.clear();
        self.0.resize(length.div_ceil(WIDEST), Line([value; WIDEST]));
        bytemuck::cast_slice_mut(&mut self.0)
    }

    /// Holds whatever it held before, and zeros where it has grown.
    pub(crate) fn sized(&mut self, length: usize) -> &mut [f32] {
        self.0.resize(self.0.len().max(length.div_ceil(WIDEST)), Line::zeroed());
        &mut bytemuck::cast_slice_mut(&mut self.0)[..length]
    }

    pub(crate) fn values(&self) -> &[f32] {
        bytemuck::cast_slice(&self.0)
    }

    pub(crate) fn values_mut(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

/// Proof that this processor supports an instruction set.
#[derive(Debug, Clone, Copy)]
pub struct InstructionSet(pub(crate) Level);

impl InstructionSet {
    /// The widest, or the widest within `SERILAB_LANES`, with which one machine can be timed as a lesser one.
    pub fn best() -> Self {
        static BEST: LazyLock<InstructionSet> = LazyLock::new(|| {
            let most =
                std::env::var("SERILAB_LANES").ok().and_then(|lanes| lanes.parse().ok()).unwrap_or(WIDEST);
            let sets = InstructionSet::available();
            sets.iter().copied().find(|set| set.width() <= most).unwrap_or(sets[0])
        });
        if cfg!(target_family = "wasm") { Self(Level::new()) } else { *BEST }
    }

    /// One set for each vector width that this processor supports.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        #[cfg(target_arch = "x86_64")]
        let levels = [Some(best), best.as_avx2().map(Level::Avx2), Some(Level::baseline())];
        #[cfg(not(target_arch = "x86_64"))]
        let levels = [Some(best)];
        let mut sets: Vec<Self> = levels.into_iter().flatten().map(Self).collect();
        sets.dedup_by_key(|set| set.width());
        sets
    }

    /// The number of `f32` lanes.
    pub fn width(self) -> usize {
        fn width<S: Simd>(_: S) -> usize {
            S::f32s::LEN
        }
        dispatch!(self.0, simd => width(simd))
    }
}
