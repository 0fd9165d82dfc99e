//! Which members to train, and how large. Only the data's shape and the effort count, never a clock.
//!
//! Costs are roughly in multiply-adds.

use serilab_core::Series;
use serilab_methods::forest::{self, try_cost};
use serilab_methods::linear::Linear;
use serilab_methods::quant::Intervals;
use serilab_methods::ridge::{self, gram_cost};

use crate::member::{Family, MOST_PLAIN_FEATURES};

/// In the order in which they are trained: what gives most comes first.
const FAMILIES: [Family; 6] =
    [Family::MultiRocket, Family::Shapelets, Family::Rocket, Family::Words, Family::Changes, Family::Hydra];
const QUICK_FAMILIES: usize = 2;
/// Beyond this, families share one head.
const MOST_SEPARATE_CASES: usize = 4_000;
/// The features of every family are held until the joint head is solved.
const MOST_CELLS: f64 = 2.5e8;
const MOST_FOREST_CASES: usize = 10_000;
const MOST_FOREST_CELLS: usize = 50_000_000;
const MOST_FOREST_FEATURES: usize = 200_000;

#[derive(Debug, Clone, Copy)]
pub struct Shape {
    pub cases: usize,
    pub channels: usize,
    /// Of the longest case, and of all together.
    pub longest: usize,
    pub steps: usize,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Step {
    Linear(Family),
    Trees(Woods),
    /// One more ridge, over the features of all families that have a share in it.
    Joint,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Woods {
    pub cases: usize,
    pub intervals: Intervals,
    pub trees: usize,
    pub tries: usize,
}

pub struct Plan {
    /// What each family's normal number of features is multiplied by.
    pub size: f64,
    /// With their costs.
    pub steps: Vec<(Step, f64)>,
}

impl Plan {
    pub fn new(effort: &str, scale: f64, shape: Shape) -> Self {
        let (most_size, families) = match effort {
            "quick" => (0.5, &FAMILIES[..QUICK_FAMILIES]),
            "thorough" => (3.0, &FAMILIES[..]),
            _ => (1.0, &FAMILIES[..]),
        };
        let budget = most_size * shape.budget();
        let solve = shape.cost(Family::MultiRocket, 0.0);
        let separate =
            shape.cases <= MOST_SEPARATE_CASES && (families.len() + 1) as f64 * solve <= 0.6 * budget;
        let families = if separate { families } else { &[Family::Patterns] };

        let total = |size| families.iter().map(|&family| shape.cost(family, size)).sum::<f64>();
        let features: f64 = families.iter().map(|family| family.profile().features).sum();
        let room = if separate { MOST_CELLS / features / shape.cases as f64 } else { 1.0 };
        let size = (0.8 * budget - total(0.0)) / (total(1.0) - total(0.0));
        let size = (scale * size.clamp(0.1, most_size)).min(room);

        let linear = |&family: &Family| (Step::Linear(family), shape.cost(family, size));
        let mut steps: Vec<_> = families.iter().map(linear).collect();
        let woods = Woods::new(shape, most_size, 0.15 * budget);
        let trees = (Step::Trees(woods), woods.cost());
        // One large head takes long, so the trees then give the first answer.
        steps.insert(usize::from(separate), trees);
        steps.insert(1 + usize::from(separate), linear(&Family::Trend));
        let adds = [
            (Family::Links, shape.channels > 1),
            (Family::Curve, shape.features(Family::Curve) > shape.features(Family::Trend)),
        ];
        for (family, adds) in adds {
            let is_small = shape.features(family) <= Some(MOST_PLAIN_FEATURES)
                && shape.cost(family, size) <= 0.15 * budget;
            steps.extend((adds && is_small).then(|| linear(&family)));
        }
        steps.extend(separate.then_some((Step::Joint, solve)));
        Self { size, steps }
    }

    /// The most memory that it takes: the features and weights that wait for the end, and the largest step's own.
    pub fn bytes(&self, shape: Shape, classes: usize) -> f64 {
        let (mut kept, mut passing) = (0.0, 0_f64);
        for &(step, _) in &self.steps {
            let (waiting, own) = match step {
                Step::Linear(family) => {
                    let features =
                        shape.features(family).unwrap_or((family.profile().features * self.size) as usize);
                    let table = if family.profile().share > 0.0 {
                        4.0 * shape.cases as f64 * features as f64
                    } else {
                        0.0
                    };
                    let fit = Linear::fitting_bytes(shape.cases, features, shape.cases <= ridge::MOST_CASES);
                    (table + Linear::bytes(features, classes), fit - table)
                }
                Step::Trees(woods) => {
                    (0.0, forest::bytes(woods.cases, shape.channels * woods.intervals.channel_features()))
                }
                Step::Joint => (4.0 * (shape.cases as f64).powi(2), 0.0),
            };
            (kept, passing) = (kept + waiting, passing.max(own));
        }
        kept + passing
    }
}

impl Shape {
    pub fn of(series: &Series) -> Self {
        let channels = series.channels();
        Self {
            cases: series.len(),
            channels,
            longest: series.length_range().1,
            steps: series.values().len() / channels,
        }
    }

    /// About fifteen times what our ROCKET takes to measure the cases, and a few times what its head takes.
    fn budget(self) -> f64 {
        let side = self.cases.min(ridge::MOST_CASES) as f64;
        1e10 + 2e6 * self.steps as f64 + self.cases as f64 * side * (4e4 + 10.0 * side)
    }

    /// Of a plain family.
    fn features(self, family: Family) -> Option<usize> {
        family.plain(self.channels, self.longest).map(|transform| transform.features())
    }

    fn cost(self, family: Family, size: f64) -> f64 {
        let profile = family.profile();
        let plain = self.features(family);
        let features = plain.unwrap_or((profile.features * size) as usize);
        let head = match self.cases <= ridge::MOST_CASES {
            true => {
                gram_cost(self.cases, features)
                    + family.head().1.cost(self.cases, plain.unwrap_or(self.cases))
            }
            false => 500.0 * self.cases as f64 * features as f64,
        };
        size * profile.step_cost * self.steps as f64 + head
    }
}

impl Woods {
    fn new(shape: Shape, size: f64, budget: f64) -> Self {
        let cases = shape.cases.min(MOST_FOREST_CASES);
        let mut intervals =
            Intervals { channels: shape.channels, steps: shape.longest, depth: 6, divisor: 4 };
        let features = |intervals: Intervals| intervals.channels * intervals.channel_features();
        // Gives up quantiles until the narrowest intervals have about one, and then those intervals.
        while features(intervals) > MOST_FOREST_FEATURES.min(MOST_FOREST_CELLS / cases) {
            match intervals.divisor << (intervals.depth - 1) < shape.longest {
                true => intervals.divisor *= 2,
                false if intervals.depth > 1 => intervals.depth -= 1,
                false => break,
            }
        }
        let trees = (size * (1e6 / cases as f64).clamp(100.0, 500.0)) as usize;
        let affordable = (budget / trees as f64 / try_cost(cases)) as usize;
        Self { cases, intervals, trees, tries: (features(intervals) / 10).min(affordable.max(16)).max(1) }
    }

    fn cost(self) -> f64 {
        (self.trees * self.tries) as f64 * try_cost(self.cases)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shape_gets_a_plan_within_its_memory() {
        for (cases, channels, longest) in [
            (2, 1, 1),
            (180, 24, 51),
            (50, 1_345, 270),
            (3_900, 1, 500),
            (5_890, 144, 62),
            (1_000_000, 3, 200),
            (30, 6, 200_000),
        ] {
            for effort in ["quick", "normal", "thorough"] {
                let plan =
                    Plan::new(effort, 20.0, Shape { cases, channels, longest, steps: cases * longest });
                let cells = |&(step, _): &(Step, f64)| match step {
                    Step::Linear(family) if family.profile().share > 0.0 => {
                        family.profile().features * plan.size * cases as f64
                    }
                    Step::Trees(woods) => {
                        (woods.cases * channels * woods.intervals.channel_features()) as f64
                    }
                    _ => 0.0,
                };
                assert!(plan.steps.len() >= 3 && plan.steps.iter().all(|step| step.1 > 0.0));
                assert!(
                    plan.steps.iter().map(cells).sum::<f64>() <= MOST_CELLS + MOST_FOREST_CELLS as f64 + 1.0
                );
            }
        }
    }
}
