//! The members that a mix can have.

use serilab_core::{Series, random};
use serilab_kernels::probes::Probe;
use serilab_methods::probes::minirocket::Triples;
use serilab_methods::probes::{hydra, shapelets, words};
use serilab_methods::ridge::Penalties;
use serilab_methods::rocket::Bank;
use serilab_methods::scaler::Scaling;
use serilab_methods::transform::{Means, Transform};

/// A transform for a linear head.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Family {
    MultiRocket,
    Changes,
    Shapelets,
    Rocket,
    Words,
    Hydra,
    /// Several of those under one head, for data with so many cases that heads are the main cost.
    Patterns,
    /// Each channel's mean in a few segments, for slow signals under noise, such as EEG.
    Trend,
    /// In as many as can be afforded, for aligned curves such as spectra.
    Curve,
    /// Correlations between channels.
    Links,
}

/// A family's fixed numbers. Those of its size hold at normal effort, for one channel.
pub struct Profile {
    pub name: &'static str,
    /// The biases, groups, kernels or dictionaries to draw.
    units: f64,
    pub features: f64,
    pub step_cost: f64,
    /// Its weight in the joint head, and in the mix until the data says otherwise.
    pub share: f64,
    pub prior: f64,
}

const PATTERNS: [(Family, f64); 4] =
    [(Family::MultiRocket, 0.5), (Family::Changes, 0.4), (Family::Shapelets, 0.4), (Family::Hydra, 0.5)];
const TREND_SEGMENTS: usize = 16;
const CURVE_SEGMENTS: usize = 512;
pub const MOST_PLAIN_FEATURES: usize = 16_384;

impl Family {
    pub fn profile(self) -> Profile {
        let (name, units, features, step_cost, share, prior) = match self {
            Self::MultiRocket => ("MultiRocket", 4_200.0, 16_800.0, 4e4, 2.0, 1.0),
            Self::Changes => ("MultiRocket on changes", 2_520.0, 10_080.0, 3e4, 1.0, 1.0),
            Self::Shapelets => ("Shapelets", 900.0, 21_600.0, 2.5e5, 2.0, 1.0),
            Self::Rocket => ("ROCKET", 8_000.0, 16_000.0, 1e5, 1.0, 1.0),
            Self::Words => ("Words (WEASEL 2)", 160.0, 40_960.0, 6e4, 2.0, 1.0),
            Self::Hydra => ("Hydra", 64.0, 6_000.0, 5e4, 1.0, 0.5),
            Self::Patterns => ("MultiRocket, shapelets and Hydra", 0.0, 24_000.0, 1.6e5, 0.0, 5.0),
            Self::Trend => ("Linear, on slow changes", 0.0, 0.0, 0.0, 0.0, 0.3),
            Self::Curve => ("Linear, on the whole curve", 0.0, 0.0, 0.0, 0.0, 0.3),
            Self::Links => ("Linear, on links between channels", 0.0, 0.0, 0.0, 0.0, 0.3),
        };
        Profile { name, units, features, step_cost, share, prior }
    }

    /// For the families that draw nothing and have one size.
    pub fn plain(self, channels: usize, steps: usize) -> Option<Transform> {
        let means = |most: usize| {
            Transform::Means(Means {
                channels,
                segments: most.min(steps).min(MOST_PLAIN_FEATURES / channels).max(1),
            })
        };
        match self {
            Self::Trend => Some(means(TREND_SEGMENTS)),
            Self::Curve => Some(means(CURVE_SEGMENTS)),
            Self::Links => Some(Transform::Links(channels)),
            _ => None,
        }
    }

    pub fn head(self) -> (Scaling, Penalties) {
        let few = Penalties { powers: [-2.5, 0.5], count: 4, relative: true };
        match self {
            Self::Trend | Self::Curve => (Scaling::Alike, Penalties { powers: [-5.0, 2.0], count: 8, ..few }),
            Self::Links => {
                (Scaling::Squashed { floor: 0.0 }, Penalties { powers: [-3.0, 1.0], count: 5, ..few })
            }
            // Most words and many of Hydra's counts hardly ever occur.
            Self::Words => (Scaling::Squashed { floor: 1.0 }, few),
            Self::Hydra => (Scaling::Squashed { floor: 0.3 }, few),
            Self::Patterns => {
                (Scaling::Squashed { floor: 0.0 }, Penalties { powers: [-1.5, 0.5], count: 3, ..few })
            }
            _ => (Scaling::Squashed { floor: 0.0 }, few),
        }
    }

    pub fn draw(self, size: f64, series: &Series, seed: u64) -> Transform {
        let (channels, steps) = (series.channels(), series.length_range().1);
        match self.plain(channels, steps) {
            Some(transform) => transform,
            None if self == Self::Rocket => {
                Transform::Rocket(Bank::draw(self.units(size), channels, steps, seed))
            }
            None => Transform::Probes(self.probes(size, series, seed)),
        }
    }

    fn units(self, size: f64) -> usize {
        (self.profile().units * size).ceil() as usize
    }

    fn probes(self, size: f64, series: &Series, seed: u64) -> Vec<Probe> {
        let (units, rng) = (self.units(size), &mut random(seed, "auto", self as u64));
        match self {
            Self::Shapelets => shapelets::draw(units, series, rng),
            Self::Words => words::draw(units, series, rng),
            Self::Hydra => hydra::draw(units, series, rng),
            Self::Patterns => {
                PATTERNS.iter().flat_map(|(family, part)| family.probes(part * size, series, seed)).collect()
            }
            _ => Triples { biases: units, difference: self == Self::Changes, multi: true }.draw(series, rng),
        }
    }
}
