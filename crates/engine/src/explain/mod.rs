//! Why a model answers as it does. In these requests the cases in question are the problem's test cases, and its
//! data is what the model learned from. A problem without test cases has only the cases in question.

mod attribution;
mod fewer;
mod maps;
mod occlusion;
mod report;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serilab_analysis::ranked;
use serilab_core::text::count;
use serilab_core::wire::bulk;
use serilab_core::{Dataset, Error, Job, Result, WorkKind};
use serilab_methods::linear::Positions;
use serilab_methods::neighbours::most_alike;

pub use attribution::{Attribution, Means};
pub use fewer::{ChannelCurve, FewerChannels};
pub use maps::{CaseMap, MapCases, Maps, Stages};
pub use report::{Exhibit, report};

use crate::{Model, Problem, Recipe, Request, Trace};
use attribution::shared_out;

/// More channels than this are not drawn.
const SHOWN_CHANNELS: usize = 6;
/// The steps that a picture tells apart.
const SHOWN_STEPS: usize = 200;

/// As [`crate::work_kind`], for a program that also explains.
pub fn work_kind(name: &str) -> Result<WorkKind> {
    WorkKind::find(name, [WorkKind::of::<Positions>()].iter()).or_else(|_| crate::work_kind(name))
}

fn in_question(problem: &Problem) -> &Dataset {
    problem.test.as_ref().unwrap_or(&problem.data)
}

/// The parts above 0, as shares of their sum.
fn shares(totals: &[f64]) -> Vec<f64> {
    let sum: f64 = totals.iter().map(|total| total.max(0.0)).sum();
    totals.iter().map(|total| total.max(0.0) / sum.max(f64::MIN_POSITIVE)).collect()
}

fn channel_totals(values: &[f32], channels: usize) -> Vec<f64> {
    values.chunks(values.len() / channels).map(|row| row.iter().copied().map(f64::from).sum()).collect()
}

#[derive(Serialize, Deserialize)]
pub struct ExplainCase {
    /// The bytes of a model file.
    #[serde(with = "bulk")]
    pub model: Vec<u8>,
    pub case: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Reasons {
    pub case: usize,
    pub means: Means,
    pub classes: Vec<String>,
    pub class: usize,
    pub rival: usize,
    pub probability: f64,
    pub given: Option<String>,
    pub unfamiliar: bool,
    pub channel_importance: Vec<f64>,
    /// The most alike training case of the class and then of its rival, each with its class.
    pub nearest: Vec<(usize, usize)>,
    /// The weightiest channels first.
    pub shown: Vec<ShownChannel>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ShownChannel {
    pub channel: usize,
    pub name: String,
    pub steps: usize,
    /// Of the case, and then of each nearest case.
    pub traces: Vec<Trace>,
    /// For equal stretches of the case.
    pub attribution: Vec<f32>,
}

impl Request for ExplainCase {
    const NAME: &'static str = "explain case";
    type Reply = Reasons;

    async fn run(self, problem: &Problem, job: &Job) -> Result<Reasons> {
        let (model, all) = (Model::load(&self.model)?, in_question(problem));
        if self.case >= all.len() {
            let problem = format!("it has {}, numbered from 0", count(all.len(), "case"));
            return Err(Error::new(problem, "Choose one of those.").in_file(&all.name));
        }
        let (data, classes) = (model.matched(&all.select(&[self.case]))?, model.card().classes.clone());
        let (means, mut attributions) = model.attribute(&data, job).await?;
        let Attribution { class, probability, rival, values } = attributions.remove(0);
        let train = problem.test.as_ref().map(|_| model.matched(&problem.data)).transpose()?;
        let mut nearest = Vec::new();
        for (train, class) in train.iter().flat_map(|train| [(train, class), (train, rival)]) {
            let is_itself = |case| train.series().case_values(case) == data.series().values();
            let own: Vec<usize> = (0..train.len())
                .filter(|&case| train.labels().name(case) == Some(&classes[class]) && !is_itself(case))
                .collect();
            let found = most_alike(
                data.series(),
                &Arc::new(train.series().select(&own)),
                train.series(),
                &job.rehearsal(),
            )
            .await?;
            nearest.extend(found.map(|place| (own[place], class)));
        }
        let (totals, steps) = (channel_totals(&values, model.card().channels), data.series().steps(0));
        let show = |channel: usize| {
            let others = train.iter().flat_map(|train| {
                nearest.iter().map(move |&(case, _)| train.series().channel(case, channel))
            });
            let traces =
                [data.series().channel(0, channel)].into_iter().chain(others).map(Trace::of).collect();
            let attribution = shared_out(&values[channel * steps..][..steps], steps.min(SHOWN_STEPS));
            ShownChannel { channel, name: data.channel_title(channel), steps, traces, attribution }
        };
        Ok(Reasons {
            shown: ranked(&totals).into_iter().take(SHOWN_CHANNELS).map(show).collect(),
            unfamiliar: model.strangeness(&data)?.first().is_some_and(|&ratio| ratio > 1.0),
            given: data.labels().name(0).map(str::to_owned),
            channel_importance: shares(&totals),
            case: self.case,
            means,
            classes,
            class,
            rival,
            probability,
            nearest,
        })
    }
}

#[derive(Serialize, Deserialize)]
pub struct ExplainFile {
    #[serde(with = "bulk")]
    pub model: Vec<u8>,
    /// Of more cases, this many are taken, evenly through the file.
    pub most_cases: usize,
}

impl ExplainFile {
    /// Enough cases for a steady picture. A network takes far longer over each.
    pub fn usual_cases(recipe: &Recipe) -> usize {
        let most = if cfg!(target_family = "wasm") { 48 } else { 200 };
        if recipe.is_network() { most / 4 } else { most }
    }
}

/// What spoke for the answers of many cases, less what spoke against.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Importance {
    pub means: Means,
    pub channels: Vec<String>,
    pub steps: usize,
    pub overall: Summed,
    /// For each class that some case was given.
    pub by_class: Vec<(String, Summed)>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Summed {
    pub cases: usize,
    /// Each sums to 1, unless nothing spoke for the answers.
    pub channel_importance: Vec<f64>,
    pub time_importance: Vec<f64>,
    /// The weightiest channels, each over equal stretches of time.
    pub shown: Vec<(usize, Vec<f32>)>,
}

impl Summed {
    const SHOWN_CHANNELS: usize = 24;

    /// The step that counts most.
    pub fn peak(&self) -> usize {
        serilab_core::argmax(self.time_importance.as_slice().into())
    }

    fn of(attributions: &[&Attribution], channels: usize, steps: usize) -> Self {
        let mut totals = vec![0.0; channels * steps];
        for Attribution { values, .. } in attributions {
            let rows = totals.chunks_mut(steps).zip(values.chunks(values.len() / channels));
            rows.for_each(|(totals, values)| {
                totals
                    .iter_mut()
                    .zip(values)
                    .for_each(|(total, value)| *total += value / attributions.len() as f32)
            });
        }
        let by_channel = channel_totals(&totals, channels);
        let at_step = |step: usize| totals[step..].iter().step_by(steps).copied().map(f64::from).sum();
        let show = |channel: usize| {
            (channel, shared_out(&totals[channel * steps..][..steps], steps.min(SHOWN_STEPS)))
        };
        Self {
            cases: attributions.len(),
            channel_importance: shares(&by_channel),
            time_importance: shares(&(0..steps).map(at_step).collect::<Vec<_>>()),
            shown: ranked(&by_channel).into_iter().take(Self::SHOWN_CHANNELS).map(show).collect(),
        }
    }
}

/// Up to `most` of the cases, evenly through each class, or through the file if it has no labels.
fn thinned(data: &Dataset, most: usize) -> Vec<usize> {
    let order = serilab_core::order::ranking(data.len(), &|a, b| {
        data.labels().codes()[a].cmp(&data.labels().codes()[b])
    });
    let mut cases: Vec<usize> =
        serilab_core::order::spread(order.len(), most.max(1)).map(|place| order[place]).collect();
    cases.sort_unstable();
    cases
}

impl Request for ExplainFile {
    const NAME: &'static str = "explain file";
    type Reply = Importance;

    async fn run(self, problem: &Problem, job: &Job) -> Result<Importance> {
        let (model, all) = (Model::load(&self.model)?, in_question(problem));
        let data = model.matched(&all.select(&thinned(all, self.most_cases)))?;
        let (means, attributions) = model.attribute(&data, job).await?;
        let (channels, steps) = (model.card().channels, all.series().length_range().1);
        let of_class = |(class, name): (usize, &String)| {
            let own: Vec<&Attribution> =
                attributions.iter().filter(|attribution| attribution.class == class).collect();
            (!own.is_empty()).then(|| (name.clone(), Summed::of(&own, channels, steps)))
        };
        Ok(Importance {
            overall: Summed::of(&attributions.iter().collect::<Vec<_>>(), channels, steps),
            by_class: model.card().classes.iter().enumerate().filter_map(of_class).collect(),
            channels: (0..channels).map(|channel| data.channel_title(channel)).collect(),
            means,
            steps,
        })
    }
}
