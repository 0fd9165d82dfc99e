//! How well very simple rules tell the classes apart, by cross-validation within the training data.

use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};
use serilab_core::argmax;

use crate::distances::Geometry;
use crate::{ClassMoments, Sample, members};

/// How many standard errors above chance a probe must be. That is a one-sided 0.02%, which allows for
/// trying several probes and for folds that are not independent.
const CLEAR_MARGIN: f64 = 3.5;

/// What a probe compares.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Aspect {
    /// Every cell.
    Values,
    /// Each channel's traits.
    Character,
    /// The cells and traits that an F-test picks anew in each fold.
    Strongest,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rule {
    NearestCase,
    NearestMean,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Probe {
    pub aspect: Aspect,
    pub rule: Rule,
    pub balanced_accuracy: f64,
    pub beats_chance: bool,
    /// `confusion[true class][predicted class]`.
    pub confusion: Vec<Vec<usize>>,
}

/// A sample with the held-out cases of each fold.
pub struct Trial<'a> {
    pub sample: &'a Sample,
    pub folds: &'a [Vec<usize>],
    /// Whether cases come in units, such as subjects, which tend to be right or wrong as a whole.
    pub has_units: bool,
}

impl Trial<'_> {
    /// `classify` takes the cases of each class that are left in, and the held-out cases.
    fn run(
        &self,
        aspect: Aspect,
        rule: Rule,
        classify: impl Fn(&[Vec<usize>], &[usize]) -> Vec<usize>,
    ) -> Probe {
        let Sample { targets, classes, .. } = self.sample;
        let mut confusion = vec![vec![0; *classes]; *classes];
        // Per class and fold, the cases that were right and those that were scored.
        let mut tallies = vec![vec![(0.0, 0.0); self.folds.len()]; *classes];
        for (fold, held_out) in self.folds.iter().enumerate() {
            let mut known = members(targets, *classes);
            known.iter_mut().for_each(|cases| cases.retain(|case| held_out.binary_search(case).is_err()));
            for (&case, predicted) in held_out.iter().zip(classify(&known, held_out)) {
                let class = targets[case];
                // A case whose whole class is held out with it could not be right.
                if !known[class].is_empty() {
                    confusion[class][predicted] += 1;
                    let (right, all): (f64, f64) = tallies[class][fold];
                    tallies[class][fold] = (right + f64::from(predicted == class), all + 1.0);
                }
            }
        }
        let sizes = confusion
            .iter()
            .map(|row| row.iter().sum::<usize>() as f64)
            .enumerate()
            .filter(|&(_, size)| size > 0.0);
        let (scored, chance) = (sizes.clone().count().max(1) as f64, 1.0 / *classes as f64);
        let balanced_accuracy =
            sizes.clone().fold(0.0, |sum, (class, size)| sum + confusion[class][class] as f64 / size)
                / scored;
        let variance = |(class, size): (usize, f64)| {
            let recall = confusion[class][class] as f64 / size;
            let between_folds: f64 =
                tallies[class].iter().map(|&(right, all)| ((right - recall * all) / size).powi(2)).sum();
            (chance * (1.0 - chance) / size).max(if self.has_units { between_folds } else { 0.0 })
        };
        let error = sizes.map(variance).sum::<f64>().sqrt() / scored;
        let beats_chance = scored > 1.0 && balanced_accuracy > chance + CLEAR_MARGIN * error;
        Probe { aspect, rule, balanced_accuracy, beats_chance, confusion }
    }

    pub fn by_distance(&self, aspect: Aspect, geometry: &Geometry) -> [Probe; 2] {
        let distances = |case: usize, others: &'_ [usize]| {
            others.iter().map(|&other| geometry.squared_distance(case, other)).collect::<Vec<_>>()
        };
        let nearest_case = |known: &[Vec<usize>], held_out: &[usize]| {
            nearest(known, held_out, |case, class| {
                distances(case, &known[class]).into_iter().fold(f64::INFINITY, f64::min)
            })
        };
        // The mean distance to a class's cases, less half that among them, is the distance to the class's
        // true mean without the bias that would favour large classes.
        let nearest_mean = |known: &[Vec<usize>], held_out: &[usize]| {
            let total = |case, cases: &[usize]| distances(case, cases).iter().sum::<f64>();
            let among = |cases: &Vec<usize>| {
                cases.iter().map(|&case| total(case, cases)).sum::<f64>()
                    / (cases.len() * cases.len().saturating_sub(1)).max(1) as f64
            };
            let among: Vec<f64> = known.iter().map(among).collect();
            nearest(known, held_out, |case, class| {
                total(case, &known[class]) / known[class].len() as f64 - among[class] / 2.0
            })
        };
        [self.run(aspect, Rule::NearestCase, nearest_case), self.run(aspect, Rule::NearestMean, nearest_mean)]
    }

    /// Finds a signal in a few columns that the noise in all the others would drown.
    pub fn by_strongest(&self, tables: [ArrayView2<'_, f32>; 2]) -> Probe {
        self.run(Aspect::Strongest, Rule::NearestMean, |known, held_out| {
            let fitted = tables
                .map(|table| ClassMoments::of_rows(table, known))
                .map(|moments| (moments.anova(), moments));
            let cut = fitted.iter().map(|(anova, _)| anova.cut(0.5)).fold(f64::MIN_POSITIVE, f64::max);
            let chosen = fitted.each_ref().map(|(anova, _)| {
                (0..anova.shares.len()).filter(|&column| anova.shares[column] >= cut).collect::<Vec<_>>()
            });
            nearest(known, held_out, |case, class| {
                let part = |part: usize| {
                    let moments = &fitted[part].1;
                    let gap =
                        |column| f64::from(tables[part][(case, column)]) - moments.means[(class, column)];
                    chosen[part]
                        .iter()
                        .map(|&column| gap(column).powi(2) / moments.within[column].max(1e-60))
                        .sum::<f64>()
                };
                part(0) + part(1)
            })
        })
    }
}

/// For each held-out case, the known class with the least `distance(case, class)`.
fn nearest(known: &[Vec<usize>], held_out: &[usize], distance: impl Fn(usize, usize) -> f64) -> Vec<usize> {
    let closeness =
        |case, class: usize| if known[class].is_empty() { f64::NEG_INFINITY } else { -distance(case, class) };
    held_out
        .iter()
        .map(|&case| {
            argmax(ndarray::Array1::from_shape_fn(known.len(), |class| closeness(case, class)).view())
        })
        .collect()
}
