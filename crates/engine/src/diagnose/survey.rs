//! The quick first part of a diagnosis: the data's shape, and its channels in order of relevance.

use std::collections::BTreeMap;

use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};
use serilab_analysis::character::{self, Trait};
use serilab_analysis::elbow::Elbow;
use serilab_analysis::evidence::Evidence;
use serilab_analysis::prototypes::Prototype;
use serilab_analysis::{ClassMoments, ranked, selection};
use serilab_core::text::{grouped, number, percent, span};
use serilab_core::{Apart, Job, Params, Result, Unit};

use super::prepared::Prepared;
use super::{DIAGNOSIS_PARAMS, ELBOW};
use crate::{Problem, Request};

#[derive(Default, Serialize, Deserialize)]
pub struct Survey {
    /// For [`DIAGNOSIS_PARAMS`].
    pub settings: BTreeMap<String, String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Surveyed {
    /// The names of the files, without their folders, which a shared report should not reveal.
    pub files: Vec<String>,
    /// The settings, with their defaults.
    pub settings: BTreeMap<String, String>,
    pub classes: Vec<String>,
    /// Per class. There are no test sizes without a test file.
    pub train_sizes: Vec<usize>,
    pub test_sizes: Vec<usize>,
    pub steps: usize,
    /// What the cases come in.
    pub unit: Unit,
    pub channels: Vec<Channel>,
    /// The channels from the most evidence to the least.
    pub order: Vec<usize>,
    pub elbow: Elbow,
    pub prototype: Prototype,
    /// The F-test score that gets the strongest shade in the relevance map.
    pub top_score: f64,
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Channel {
    pub name: String,
    pub evidence: Evidence,
    /// Whether it is significant, and still is when each unit counts once for each of its classes.
    pub holds_across_units: bool,
}

impl Request for Survey {
    const NAME: &'static str = "survey";
    type Reply = Surveyed;

    async fn run(self, problem: &Problem, _: &Job) -> Result<Surveyed> {
        let (params, prepared) =
            (Params::check(&DIAGNOSIS_PARAMS, &self.settings)?, Prepared::new(problem, None)?);
        Ok(Surveyed::new(problem, &prepared, &params, &ClassMoments::of(&prepared.train)))
    }
}

impl Surveyed {
    pub(super) fn new(
        problem: &Problem,
        prepared: &Prepared,
        params: &Params,
        moments: &ClassMoments,
    ) -> Self {
        let (train, prototype) = (&prepared.train, selection::prototype(params));
        let traits = character::table(&train.series);
        let evidence = Evidence::of(train, moments, traits.view());
        let (unit, of_units) = by_unit(problem, prepared, traits.view());
        let channel = |(channel, evidence): (usize, Evidence)| Channel {
            name: problem.data.channel_title(channel),
            holds_across_units: evidence.is_significant()
                && of_units.get(channel).is_none_or(Evidence::is_significant),
            evidence,
        };
        let robust = (prototype != Prototype::Mean).then(|| prototype.of(train));
        let present: Vec<usize> = moments.present().collect();
        let anova = moments.anova();
        // Never below twice what chance alone would reach somewhere, so that noise looks faint.
        let floor = 2.0 * (anova.shares.len() as f64).log10() + 4.0;
        Self {
            files: [&problem.data]
                .into_iter()
                .chain(&problem.test)
                .flat_map(|data| data.name.rsplit(['/', '\\']).next())
                .map(str::to_owned)
                .collect(),
            settings: params.settings(),
            classes: prepared.classes.clone(),
            train_sizes: moments.sizes.clone(),
            test_sizes: prepared
                .test
                .iter()
                .flat_map(|test| test.members())
                .map(|cases| cases.len())
                .collect(),
            steps: train.steps(),
            unit,
            order: ranked(&evidence.iter().map(|evidence| evidence.score).collect::<Vec<_>>()),
            channels: evidence.into_iter().enumerate().map(channel).collect(),
            elbow: Elbow::new(
                selection::rule(params.choice(ELBOW.key)),
                robust.as_ref().unwrap_or(&moments.means),
                &present,
                train.channels(),
            ),
            prototype,
            top_score: anova.score(anova.shares.iter().copied().fold(0.0, f64::max)).max(floor).ceil(),
            notes: prepared.notes.clone(),
        }
    }

    /// The channels that differ between the classes by more than chance, from the strongest.
    pub fn significant(&self) -> Vec<usize> {
        self.order
            .iter()
            .copied()
            .take_while(|&channel| self.channels[channel].evidence.is_significant())
            .collect()
    }

    /// The share of the commonest class among the test cases, or else among the training cases.
    pub fn majority_baseline(&self) -> f64 {
        let sizes = if self.test_sizes.is_empty() { &self.train_sizes } else { &self.test_sizes };
        sizes.iter().copied().max().unwrap_or(0) as f64 / sizes.iter().sum::<usize>() as f64
    }

    /// The columns of the study's Table 1, as names and values.
    pub fn shape(&self) -> Vec<(&'static str, String)> {
        let (train, test) = (self.train_sizes.iter().sum::<usize>(), self.test_sizes.iter().sum::<usize>());
        let (smallest, largest) =
            (self.train_sizes.iter().min().unwrap_or(&0), self.train_sizes.iter().max().unwrap_or(&0));
        vec![
            ("Training cases", grouped(train)),
            ("Test cases", grouped(test)),
            ("Channels", grouped(self.channels.len())),
            ("Steps", grouped(self.steps)),
            ("Classes", grouped(self.classes.len())),
            ("Training cases per class", span(*smallest, *largest)),
            ("Cases × channels", grouped(train * self.channels.len())),
            ("Cases × channels ÷ steps", number((train * self.channels.len()) as f64 / self.steps as f64)),
            ("Commonest class (baseline)", percent(self.majority_baseline())),
        ]
    }
}

/// What the training cases come in, and each channel's evidence from those units, unless they are single cases.
fn by_unit(problem: &Problem, prepared: &Prepared, traits: ArrayView2<'_, f32>) -> (Unit, Vec<Evidence>) {
    let Apart { unit, cases, mut units, .. } = match &prepared.train_cases {
        all if all.len() == problem.data.len() => Apart::for_fitting(&problem.data),
        some => Apart::for_fitting(&problem.data.select_channels(&[0]).select(some)),
    };
    if units.len() == prepared.train.len() {
        return (Unit::Case, Vec::new());
    }
    units.iter_mut().flatten().for_each(|place| *place = cases[*place]);
    (unit, Evidence::of_units(&prepared.train, &units, traits))
}

impl Channel {
    /// How the classes differ most here, such as `in amplitude` or `at steps 30 to 41`, if they do.
    pub fn difference(&self) -> Option<String> {
        let manner = match (self.evidence.source, &self.evidence.steps) {
            (Some(Trait::Level), _) => "in level".to_owned(),
            (Some(Trait::Amplitude), _) => "in amplitude".to_owned(),
            (Some(Trait::Roughness), _) => "in roughness".to_owned(),
            (Some(Trait::Pace), _) => "in pace".to_owned(),
            (None, steps) => {
                let steps = steps.as_ref()?;
                format!(
                    "at step{} {}",
                    if steps.len() > 1 { "s" } else { "" },
                    span(steps.start, steps.end - 1)
                )
            }
        };
        self.evidence.is_significant().then_some(manner)
    }
}
