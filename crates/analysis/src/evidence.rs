//! Which channels differ between the classes by more than chance, whatever their units.

use std::ops::Range;

use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};

use crate::character::{TRAITS, Trait};
use crate::{ClassMoments, Sample};

/// The chance that anything is called significant in data where nothing differs.
pub const LEVEL: f64 = 0.01;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    /// −log₁₀ p of the channel's strongest F-test, after Bonferroni's correction for every cell and
    /// trait of every channel. It goes below 0, so that it also orders channels of noise.
    pub score: f64,
    /// The trait that gave the score, or `None` if a step did.
    pub source: Option<Trait>,
    /// The significant stretch of steps with the most evidence.
    pub steps: Option<Range<usize>>,
}

impl Evidence {
    pub fn is_significant(&self) -> bool {
        self.score > -LEVEL.log10()
    }

    /// Per channel. `character` is the sample's table of traits.
    pub fn of(sample: &Sample, moments: &ClassMoments, character: ArrayView2<'_, f32>) -> Vec<Self> {
        let (cells, traits) = (moments.anova(), ClassMoments::of_rows(character, &sample.members()).anova());
        // Each of the two families of tests gets half of the level.
        let [cell_cost, trait_cost] =
            [&cells, &traits].map(|tests| (2.0 * tests.shares.len() as f64).log10());
        let channel = |(steps, own): (&[f64], &[f64])| {
            let (peak, best) = (strongest(steps), strongest(own));
            let (by_step, by_trait) =
                (cells.score(steps[peak]) - cell_cost, traits.score(own[best]) - trait_cost);
            // Around the peak, a step counts while it has half of the peak's share and would be significant alone.
            let holds = |step: &usize| {
                steps[*step] >= steps[peak] / 2.0 && cells.score(steps[*step]) > -LEVEL.log10()
            };
            let stretch = || {
                peak - (0..peak).rev().take_while(holds).count()
                    ..peak + (peak..steps.len()).take_while(holds).count()
            };
            Self {
                score: by_step.max(by_trait),
                source: (by_trait > by_step).then_some(TRAITS[best]),
                steps: (by_step > -LEVEL.log10()).then(stretch),
            }
        };
        cells.shares.chunks(sample.steps()).zip(traits.shares.chunks(TRAITS.len())).map(channel).collect()
    }
}

fn strongest(shares: &[f64]) -> usize {
    serilab_core::argmax(shares.into())
}
