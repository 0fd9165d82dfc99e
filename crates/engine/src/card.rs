//! What a model file says about itself.

use serde::{Deserialize, Serialize};
use serilab_core::text::{count, listed, number, percent, span};
use serilab_core::{Dataset, Keeps, Reading};
use serilab_formats::choices::Shape;
use serilab_formats::{Choices, Name};

use crate::{Evaluation, Recipe};

/// It is stored, so a new field needs a default.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ModelCard {
    pub recipe: Recipe,
    pub seed: u64,
    pub classes: Vec<String>,
    pub channels: usize,
    pub channel_names: Option<Vec<String>>,
    /// How its training table was read, and so how a new one is.
    #[serde(default)]
    pub reading: Option<Reading>,
    pub training_cases: usize,
    #[serde(default)]
    pub data: Option<TrainingData>,
    #[serde(default)]
    pub validation: Option<Validation>,
    /// Whether its training was stopped early.
    #[serde(default)]
    pub partial: bool,
    /// The version of Serilab that fitted it.
    pub written_by: String,
}

/// People share models, so this names no folder and no subject.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TrainingData {
    pub name: String,
    pub class_sizes: Vec<usize>,
    pub groups: usize,
    /// The steps in the shortest, the middle and the longest case.
    pub lengths: [usize; 3],
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Validation {
    pub accuracy: f64,
    pub accuracy_interval: (f64, f64),
    pub balanced_accuracy: f64,
    /// Such as `40 test cases`.
    pub basis: String,
}

impl TrainingData {
    pub(crate) fn of(data: &Dataset) -> Self {
        let (series, order) = (data.series(), data.series().by_length());
        Self {
            name: Name::parse(&data.name).set,
            class_sizes: data.labels().counts(),
            groups: data.groups().map_or(0, |groups| groups.names().len()),
            lengths: [0, order.len() / 2, order.len() - 1].map(|place| series.steps(order[place])),
        }
    }
}

impl From<&Evaluation> for Validation {
    fn from(evaluation: &Evaluation) -> Self {
        let crate::Scores { accuracy, accuracy_interval, balanced_accuracy, .. } = evaluation.scores;
        Self { accuracy, accuracy_interval, balanced_accuracy, basis: evaluation.basis() }
    }
}

impl ModelCard {
    /// How to read a file for this model.
    pub fn choices(&self) -> Choices {
        let shape = |data: &TrainingData| Shape {
            channels: self.channels,
            usual_steps: data.lengths[1],
            most_steps: data.lengths[2],
        };
        Choices { like: self.reading.clone(), shape: self.data.as_ref().map(shape), ..Choices::default() }
    }

    /// What to tell someone who is about to save or share the model, if anything.
    pub fn privacy_note(&self) -> Option<String> {
        let part = match crate::spec(&self.recipe.method).ok()?.keeps {
            Keeps::Nothing => return None,
            Keeps::Pieces => "many short pieces of ",
            Keeps::Cases => "",
        };
        let cases = count(self.training_cases, "training case");
        Some(format!(
            "This model file contains {part}the {cases}. Share it only as you would share the data."
        ))
    }

    /// The card for people, as names and values.
    pub fn facts(&self) -> Vec<(&'static str, String)> {
        let title = crate::spec(&self.recipe.method).map_or(self.recipe.method.as_str(), |spec| spec.title);
        let (data, reading) = (self.data.as_ref(), self.reading.as_ref());
        let source = data.map(|data| format!(" of {}", data.name));
        let groups = data
            .filter(|data| data.groups > 0)
            .map(|data| format!(", from {}", count(data.groups, "subject")));
        let class = |(index, name): (usize, &String)| {
            data.and_then(|data| data.class_sizes.get(index))
                .map_or(name.clone(), |size| format!("{name} ({size})"))
        };
        let rate = reading.and_then(|reading| reading.interval).filter(|interval| interval.in_seconds);
        let rate =
            rate.map(|interval| format!(" at {} Hz", number(1.0 / interval.length))).unwrap_or_default();
        let score = |Validation { accuracy, accuracy_interval: (low, high), balanced_accuracy, basis }: &Validation| {
            let [accuracy, low, high, balanced] = [accuracy, low, high, balanced_accuracy].map(|&share| percent(share));
            format!("{accuracy} ({low} to {high}), balanced {balanced}, on {basis}")
        };
        let settings = self.recipe.settings.iter().map(|(key, value)| format!("{key}={value}"));
        let mut facts = vec![
            ("Method", format!("{title}{}", if self.partial { ", stopped early" } else { "" })),
            ("Validated accuracy", self.validation.as_ref().map_or("not measured".to_owned(), score)),
            (
                "Learned from",
                format!(
                    "{}{}{}",
                    count(self.training_cases, "case"),
                    source.unwrap_or_default(),
                    groups.unwrap_or_default()
                ),
            ),
            ("Classes", listed(self.classes.iter().enumerate().map(class))),
            ("Channels", self.channel_names.clone().map_or(self.channels.to_string(), listed)),
        ];
        facts.extend(data.map(|data| ("Steps", format!("{}{rate}", span(data.lengths[0], data.lengths[2])))));
        facts.push(("Settings", settings.collect::<Vec<_>>().join(", ")));
        facts.push(("Made with", format!("Serilab {}, seed {}", self.written_by, self.seed)));
        facts
    }
}
