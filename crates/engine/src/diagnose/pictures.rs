//! The data behind pictures of a few channels at a time.

use serde::{Deserialize, Serialize};
use serilab_analysis::prototypes::{Prototype, Spread};
use serilab_analysis::{ClassMoments, Sample, information, pooled};
use serilab_core::{Job, Result};

use super::prepared::Prepared;
use crate::{Problem, Request};

/// Longer curves are averaged over stretches of steps.
const MOST_POINTS: usize = 600;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Measure {
    FTest,
    Information,
}

/// Scores every step of these channels.
#[derive(Serialize, Deserialize)]
pub struct Relevance {
    pub channels: Vec<usize>,
    pub measure: Measure,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RelevanceMap {
    pub channels: Vec<usize>,
    pub measure: Measure,
    /// Channel after channel.
    pub scores: Vec<f64>,
}

impl Request for Relevance {
    const NAME: &'static str = "relevance";
    type Reply = RelevanceMap;

    async fn run(self, problem: &Problem, job: &Job) -> Result<RelevanceMap> {
        let train = Prepared::new(&problem.data.clone().into(), Some(&self.channels))?.train;
        let scores = match self.measure {
            Measure::FTest => ClassMoments::of(&train).anova().scores(),
            Measure::Information => information::of_cells(&train, job).await?,
        };
        Ok(RelevanceMap { channels: self.channels, measure: self.measure, scores })
    }
}

/// The prototype of every class on these channels, in the data's own units.
#[derive(Serialize, Deserialize)]
pub struct Portray {
    pub channels: Vec<usize>,
    pub prototype: Prototype,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Portraits {
    pub prototype: Prototype,
    /// The step at each point of a curve.
    pub steps: Vec<f64>,
    pub channels: Vec<Portrait>,
}

/// One channel, with a curve per class. A class without cases has an empty curve.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Portrait {
    pub channel: usize,
    pub train: Vec<Vec<Spread>>,
    pub test: Vec<Vec<Spread>>,
}

impl Request for Portray {
    const NAME: &'static str = "portray";
    type Reply = Portraits;

    async fn run(self, problem: &Problem, _: &Job) -> Result<Portraits> {
        let Prepared { train, test, .. } = Prepared::new(problem, Some(&self.channels))?;
        let steps = train.steps();
        let spreads = |sample: &Sample| {
            sample
                .members()
                .iter()
                .map(|cases| self.prototype.spreads(sample, cases).collect())
                .collect::<Vec<Vec<Spread>>>()
        };
        let (train, test) = (spreads(&train), test.as_ref().map(spreads).unwrap_or_default());
        let curves = |classes: &[Vec<Spread>], index: usize| {
            let curve = |cells: &Vec<Spread>| {
                let own = cells.chunks(steps).nth(index).unwrap_or_default();
                let part = |part: fn(&Spread) -> f64| thinned(&own.iter().map(part).collect::<Vec<_>>());
                let parts = part(|spread| spread.centre)
                    .into_iter()
                    .zip(part(|spread| spread.low))
                    .zip(part(|spread| spread.high));
                parts.map(|((centre, low), high)| Spread { centre, low, high }).collect()
            };
            classes.iter().map(curve).collect()
        };
        let portrait = |(index, &channel): (usize, &usize)| Portrait {
            channel,
            train: curves(&train, index),
            test: curves(&test, index),
        };
        Ok(Portraits {
            prototype: self.prototype,
            steps: thinned_steps(steps),
            channels: self.channels.iter().enumerate().map(portrait).collect(),
        })
    }
}

/// Warps one curve onto another of the same length.
#[derive(Serialize, Deserialize)]
pub struct Align {
    pub classes: [usize; 2],
    pub curves: [Vec<f64>; 2],
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Alignment {
    pub classes: [usize; 2],
    pub steps: Vec<f64>,
    pub curves: [Vec<f64>; 2],
    /// Matched points of the two curves.
    pub path: Vec<(usize, usize)>,
}

impl Align {
    pub fn new(pooled: &pooled::Pooled, (a, b): (usize, usize)) -> Self {
        Self { classes: [a, b], curves: [a, b].map(|class| pooled.curves[class].clone()) }
    }
}

impl Request for Align {
    const NAME: &'static str = "align";
    type Reply = Alignment;

    async fn run(self, _: &Problem, _: &Job) -> Result<Alignment> {
        let (steps, curves) = (thinned_steps(self.curves[0].len()), self.curves.map(|curve| thinned(&curve)));
        Ok(Alignment {
            classes: self.classes,
            steps,
            path: pooled::alignment(&curves[0], &curves[1]),
            curves,
        })
    }
}

fn thinned(values: &[f64]) -> Vec<f64> {
    let stretches = values.chunks(values.len().div_ceil(MOST_POINTS).max(1));
    stretches.map(|stretch| stretch.iter().sum::<f64>() / stretch.len() as f64).collect()
}

fn thinned_steps(steps: usize) -> Vec<f64> {
    thinned(&(0..steps).map(|step| step as f64).collect::<Vec<_>>())
}
