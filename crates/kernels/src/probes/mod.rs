//! Dilated filters that slide along a series and are pooled to a few features each.
//!
//! These kernels count comparisons, so the last bit of a response matters wherever many are tied, as on a flat
//! stretch. Each is therefore arranged to give such a stretch the same bits with and without fused multiply-add.

mod contest;
mod shapelets;
mod strip;
mod triples;
mod words;

use fearless_simd::{dispatch, prelude::*};
use serde::{Deserialize, Serialize};
use serilab_core::wire::bulk;

use crate::lanes::Aligned;
use crate::{InstructionSet, Signals, Sink};
use strip::Strip;
pub use triples::triple_weights;

/// How many filters of a probe run side by side.
pub const GROUP: usize = 8;
/// The taps of a MiniRocket or Hydra filter.
pub const TAPS: usize = 9;
/// The ways to choose three of them.
pub const TRIPLES: usize = 84;
pub const SHAPELET_TAPS: usize = 11;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Probe {
    /// Shapelets read these side by side, and other measures read their sum.
    #[serde(with = "bulk")]
    pub channels: Vec<u32>,
    /// Whether it reads the first difference instead of the series.
    pub difference: bool,
    pub dilation: u32,
    pub measure: Measure,
    #[serde(with = "bulk")]
    pub values: Vec<f32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Measure {
    /// The `index`th MiniRocket filter. The values are biases, and each gives the share of outputs above it.
    Triple {
        index: u32,
        /// Whether to leave out the outputs that read padding.
        trimmed: bool,
        /// Whether a bias also gives the longest run, the mean excess and the mean position of those outputs.
        multi: bool,
    },
    /// Hydra's competing filters: for each, the sum of its responses where they are the greatest, and the number
    /// of steps where they are the least. The values hold a [`GROUP`] of weights for each tap but the first, whose
    /// weight is what makes a filter sum to 0. The features are square roots.
    Contest,
    /// For each shapelet the least distance to a window, where that is, and how many windows are nearer than a
    /// threshold. The values hold the thresholds, and then a [`GROUP`] for each channel and tap.
    Shapelets {
        /// Whether each window is first standardised.
        scaled: bool,
    },
    /// For each word, the square root of the share of windows that spell it. A bit of a word says whether a filter
    /// exceeds its threshold times the window's deviation. The values hold the thresholds, the filters' sums, and
    /// a [`GROUP`] of weights for each tap but the first.
    Words,
}

impl Probe {
    pub fn features(&self) -> usize {
        match self.measure {
            Measure::Triple { multi, .. } => self.values.len() * if multi { 4 } else { 1 },
            Measure::Contest => 2 * GROUP,
            Measure::Shapelets { .. } => 3 * GROUP,
            Measure::Words => 1 << GROUP,
        }
    }

    /// Roughly the operations for one step of one case.
    pub fn step_cost(&self) -> usize {
        let own = match self.measure {
            Measure::Triple { multi, .. } => 6 + self.values.len() * if multi { 5 } else { 2 },
            Measure::Contest => 100,
            Measure::Shapelets { .. } => 2 * self.values.len() + 30,
            Measure::Words => self.values.len() + 100,
        };
        own + if self.channels.len() > 1 { 2 * self.channels.len() + TAPS } else { 0 }
    }

    /// Whether it can run on series with this many channels.
    pub fn is_possible(&self, channels: usize) -> bool {
        let values = self.values.len();
        let fits = match self.measure {
            Measure::Triple { index, .. } => (index as usize) < TRIPLES && values > 0,
            Measure::Contest => values == (TAPS - 1) * GROUP,
            Measure::Shapelets { .. } => values == (1 + self.channels.len() * SHAPELET_TAPS) * GROUP,
            Measure::Words => values.is_multiple_of(GROUP) && (3..=256).contains(&(values / GROUP)),
        };
        fits && self.dilation > 0
            && (1..=TAPS).contains(&self.channels.len())
            && self.channels.iter().all(|&channel| (channel as usize) < channels)
    }

    /// What is pooled for one case, step by step: a triple's padded outputs, or a [`GROUP`] of shapelet distances.
    ///
    /// # Panics
    /// For another measure.
    pub fn trace(&self, set: InstructionSet, case: &[f32], channels: usize) -> Vec<f32> {
        let steps = case.len() / channels;
        let read: Vec<&[f32]> =
            self.channels.iter().map(|&channel| &case[channel as usize * steps..][..steps]).collect();
        let signals = Signals::new(set, read.len(), &[&read.concat()]);
        let probe = Self { channels: (0..read.len() as u32).collect(), ..self.clone() };
        dispatch!(set.0, simd => probe.trace_with(simd, &signals))
    }

    #[inline(always)]
    fn trace_with<S: Simd>(&self, simd: S, signals: &Signals) -> Vec<f32> {
        let mut scratch = Scratch::default();
        match self.measure {
            Measure::Triple { index, .. } => triples::trace(simd, signals, self, index, &mut scratch),
            Measure::Shapelets { scaled } => {
                shapelets::trace(simd, signals, self, scaled, &mut scratch.strip)
            }
            _ => panic!("only triples and shapelets have a trace"),
        }
    }
}

#[derive(Default)]
struct Scratch<'a> {
    strip: Strip,
    /// The triple that `strip` and `totals` were last made for.
    made_for: Option<&'a Probe>,
    totals: Aligned,
    outputs: Aligned,
}

impl Signals {
    pub fn probe(&self, probes: &[Probe], sink: &mut Sink<'_>) {
        let (mut scratch, set) = (Scratch::default(), self.lanes.set.0);
        for probe in probes {
            if !matches!(probe.measure, Measure::Triple { .. }) {
                scratch.made_for = None;
            }
            let strip = &mut scratch.strip;
            match probe.measure {
                Measure::Triple { .. } => {
                    dispatch!(set, simd => triples::pool(simd, self, probe, &mut scratch, sink))
                }
                Measure::Contest => dispatch!(set, simd => contest::pool(simd, self, probe, strip, sink)),
                Measure::Shapelets { scaled } => {
                    dispatch!(set, simd => shapelets::pool(simd, self, probe, scaled, strip, sink));
                }
                Measure::Words => dispatch!(set, simd => words::pool(simd, self, probe, strip, sink)),
            }
        }
    }
}
