//! The result of scoring a recipe.

use ndarray::Array2;
use serde::{Deserialize, Serialize};
use serilab_core::order::sorted;
use serilab_core::text::count;
use serilab_core::{History, Ingredient, Unit, argmax, mean_vote};

use crate::explain::Stages;
use crate::{GroupScore, Recipe, Scores};

/// The page stores this as JSON, so a new field needs a default.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Evaluation {
    pub recipe: Recipe,
    pub seed: u64,
    pub protocol: Protocol,
    pub scores: Scores,
    pub outcomes: Vec<Outcome>,
    /// Wall time, summed over folds.
    pub fit_seconds: f64,
    pub predict_seconds: f64,
    pub notes: Vec<String>,
    /// How the networks of the last model learned.
    #[serde(default)]
    pub histories: Vec<History>,
    /// Whether the run was stopped before its end.
    #[serde(default)]
    pub partial: bool,
    /// Where the networks were trained.
    #[serde(default)]
    pub device: Option<String>,
    #[serde(default)]
    pub members: Members,
    /// What the last model mixed, if it is a mix of methods.
    #[serde(default)]
    pub mix: Vec<Ingredient>,
    #[serde(default)]
    pub groups: Vec<GroupScore>,
    /// The sets of the file's cases that are not independent, such as each subject's windows. Empty if there are none.
    #[serde(default)]
    pub units: Vec<Vec<usize>>,
    /// How many scored cases have the same values as one that was learned from.
    #[serde(default)]
    pub duplicates: usize,
    /// For a network that was kept.
    #[serde(default)]
    pub stages: Stages,
}

/// How the members of an ensemble do. A method that is no ensemble is its own only member.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Members {
    /// The accuracy of each alone, and of each together with those before it.
    pub alone: Vec<f64>,
    pub together: Vec<f64>,
    /// For each pair, the mean cosine between their feature maps on training cases, if they have maps.
    pub similarity: Vec<Vec<f64>>,
}

impl Members {
    pub(crate) fn new(votes: &[Array2<f64>], truth: &[usize], similarity: Vec<Vec<f64>>) -> Self {
        let accuracy = |votes: &[Array2<f64>]| {
            let mean = mean_vote(votes);
            mean.rows().into_iter().zip(truth).filter(|&(row, &truth)| argmax(row) == truth).count() as f64
                / truth.len() as f64
        };
        let together = (1..=votes.len()).map(|size| accuracy(&votes[..size])).collect();
        Self { alone: votes.chunks(1).map(accuracy).collect(), together, similarity }
    }

    /// The mean similarity over the pairs among the first `size` members.
    pub fn mean_similarity(&self, size: usize) -> Option<f64> {
        let pairs: Vec<f64> = self
            .similarity
            .get(..size)?
            .iter()
            .enumerate()
            .flat_map(|(index, row)| row[..index].to_vec())
            .collect();
        (!pairs.is_empty()).then(|| pairs.iter().sum::<f64>() / pairs.len() as f64)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Protocol {
    TestFile,
    CrossValidation {
        folds: usize,
        by_group: bool,
        #[serde(default)]
        held_out: Unit,
    },
}

/// One scored case. Classes are indices into the scores' classes.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// Its index in the file that was scored.
    pub case: usize,
    pub truth: usize,
    pub predicted: usize,
    /// The probability of the predicted class.
    pub confidence: f64,
}

impl Evaluation {
    /// The expected calibration error (Guo et al. 2017): the mean gap between confidence and accuracy, over 15
    /// equal ranges of confidence.
    pub fn calibration_error(&self) -> f64 {
        let gaps =
            self.reliability(15).into_iter().map(|(cases, sure, right)| cases as f64 * (sure - right).abs());
        gaps.sum::<f64>() / self.outcomes.len() as f64
    }

    /// For each of this many equal ranges of confidence that has cases: their number, mean confidence and accuracy.
    pub fn reliability(&self, ranges: usize) -> Vec<(usize, f64, f64)> {
        let mut sums = vec![(0, 0.0, 0.0); ranges];
        for outcome in &self.outcomes {
            let (cases, sure, right) =
                &mut sums[((outcome.confidence * ranges as f64) as usize).min(ranges - 1)];
            (*cases, *sure, *right) = (
                *cases + 1,
                *sure + outcome.confidence,
                *right + f64::from(outcome.predicted == outcome.truth),
            );
        }
        let means = |(cases, sure, right): (usize, f64, f64)| {
            (cases > 0).then(|| (cases, sure / cases as f64, right / cases as f64))
        };
        sums.into_iter().filter_map(means).collect()
    }

    /// The cases that are probably mislabelled, surest first: those given another class at least as surely as that
    /// class's own cases are on average (Northcutt et al. 2021). A class that is never found says nothing of its labels.
    pub fn suspects(&self) -> Vec<Outcome> {
        let mut bars = vec![0.0; self.scores.per_class.len()];
        for outcome in self.outcomes.iter().filter(|outcome| outcome.predicted == outcome.truth) {
            bars[outcome.truth] += outcome.confidence / self.scores.per_class[outcome.truth].cases as f64;
        }
        let is_suspect = |outcome: &&Outcome| {
            outcome.predicted != outcome.truth
                && outcome.confidence >= bars[outcome.predicted].max(0.5)
                && bars[outcome.truth] > 0.0
        };
        sorted(self.outcomes.iter().filter(is_suspect).copied().collect(), |a, b| {
            b.confidence.total_cmp(&a.confidence)
        })
    }

    /// Such as `40 test cases`.
    pub fn basis(&self) -> String {
        match self.protocol {
            Protocol::TestFile => count(self.scores.cases, "test case"),
            Protocol::CrossValidation { folds, by_group, held_out } => {
                let manner = match held_out {
                    _ if by_group => " by group",
                    Unit::Recording => " by recording",
                    Unit::Block => " in blocks of time",
                    _ => "",
                };
                format!("{}, {folds}-fold cross-validation{manner}", count(self.scores.cases, "case"))
            }
        }
    }
}
