//! Cases laid out for measuring, and where the measured features go.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;

use crate::lanes::{InstructionSet, Lanes, WIDEST, longest};

/// Zeros kept on each side of a channel.
pub(crate) const MARGIN: usize = 7;

/// One feature of up to [`WIDEST`] cases.
#[derive(Debug, Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Row(pub [f32; WIDEST]);

/// Up to one vector's worth of cases, channel after channel.
pub struct Signals {
    pub(crate) lanes: Lanes,
    /// The steps in the longest case.
    pub(crate) longest: usize,
}

impl Signals {
    /// Takes at most `set.width()` cases, each given channel after channel.
    pub fn new(set: InstructionSet, channels: usize, cases: &[&[f32]]) -> Self {
        let longest = longest(channels, cases);
        let stride = longest + 2 * MARGIN;
        let place = |channel, step| channel * stride + MARGIN + step;
        Self { lanes: Lanes::pack(set, channels, cases, channels * stride, place), longest }
    }

    /// One channel with its margins.
    #[inline(always)]
    pub(crate) fn channel<S: Simd>(&self, channel: u32) -> &[f32] {
        let span = (self.longest + 2 * MARGIN) * S::f32s::LEN;
        &self.lanes.values()[channel as usize * span..][..span]
    }

    /// The steps in each lane. A lane without a case counts as the longest.
    #[inline(always)]
    pub(crate) fn steps<S: Simd>(&self, simd: S) -> S::i32s {
        S::i32s::from_fn(simd, |lane| self.lanes.lengths.get(lane).copied().unwrap_or(self.longest) as i32)
    }
}

/// Takes the features of some lanes, one feature after another.
pub struct Sink<'a> {
    rows: std::slice::IterMut<'a, Row>,
    first_lane: usize,
}

impl Sink<'_> {
    #[inline(always)]
    pub(crate) fn push<S: Simd>(&mut self, feature: S::f32s) {
        let row = self.rows.next().expect("there is a row for each feature");
        feature.store_slice(&mut row.0[self.first_lane..][..S::f32s::LEN]);
    }
}

/// Fills `features` for up to [`WIDEST`] cases, by running `kernel` on a vector's worth at a time.
pub fn measure(
    set: InstructionSet,
    channels: usize,
    cases: &[&[f32]],
    features: &mut [Row],
    kernel: &dyn Fn(&Signals, &mut Sink<'_>),
) {
    for (index, cases) in cases.chunks(set.width()).enumerate() {
        let mut sink = Sink { rows: features.iter_mut(), first_lane: index * set.width() };
        kernel(&Signals::new(set, channels, cases), &mut sink);
        assert_eq!(sink.rows.len(), 0, "a kernel gives every feature");
    }
}
