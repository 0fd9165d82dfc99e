//! Which channels differ between the classes by more than chance, whatever their units.

use std::ops::Range;

use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};

use crate::character::{TRAITS, Trait};
use crate::f_test::Anova;
use crate::{ClassMoments, Sample, members};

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
        let traits = ClassMoments::of_rows(character, &sample.members()).anova();
        Self::of_tests(&moments.anova(), &traits, sample.steps())
    }

    /// The same for cases that come in units, such as subjects. A unit counts once for each of its classes, by its mean.
    pub fn of_units(sample: &Sample, units: &[Vec<usize>], character: ArrayView2<'_, f32>) -> Vec<Self> {
        let by_class = |unit: &Vec<usize>| {
            let mut parts = vec![Vec::new(); sample.classes];
            unit.iter().for_each(|&case| parts[sample.targets[case]].push(case));
            parts
        };
        let parts: Vec<Vec<usize>> =
            units.iter().flat_map(by_class).filter(|part| !part.is_empty()).collect();
        let targets: Vec<usize> = parts.iter().map(|part| sample.targets[part[0]]).collect();
        let anova = |table: ArrayView2<'_, f32>| {
            let means = ClassMoments::of_rows(table, &parts).means.mapv(|mean| mean as f32);
            ClassMoments::of_rows(means.view(), &members(&targets, sample.classes)).anova()
        };
        Self::of_tests(&anova(sample.table()), &anova(character), sample.steps())
    }

    fn of_tests(cells: &Anova, traits: &Anova, steps: usize) -> Vec<Self> {
        // Each of the two families of tests gets half of the level.
        let [cell_cost, trait_cost] = [cells, traits].map(|tests| (2.0 * tests.shares.len() as f64).log10());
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
        cells.shares.chunks(steps).zip(traits.shares.chunks(TRAITS.len())).map(channel).collect()
    }
}

fn strongest(shares: &[f64]) -> usize {
    serilab_core::argmax(shares.into())
}
