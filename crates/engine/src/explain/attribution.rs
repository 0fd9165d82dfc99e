//! Each value's part in a decision, by the most direct means that the model allows.

use std::any::Any;
use std::sync::Arc;

use ndarray::Array2;
use serde::{Deserialize, Serialize};
use serilab_core::{Dataset, Job, Result, Series, argmax, mean_vote};
use serilab_methods::calibrate::softmax;
use serilab_methods::forest::Forest;
use serilab_methods::linear::{Calibrated, Positions};
use serilab_methods::neighbours::Neighbours;

use super::occlusion::Occlusion;
use crate::Model;

/// A class that is a tenth further away counts as about a third as likely.
const NEARNESS: f64 = 10.0;
/// Trees give many classes no vote at all, which must not count as infinitely unlikely.
const LEAST_VOTE: f64 = 0.02;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Means {
    Positions,
    Activations,
    Occlusion,
}

impl Means {
    pub fn about(self) -> &'static str {
        match self {
            Self::Positions => "Worked out from where each of the model’s patterns occurs, and its weight.",
            Self::Activations => {
                "Found by hiding one stretch at a time, and placed within it by the network’s own activations (CAM)."
            }
            Self::Occlusion => "Found by hiding one stretch at a time and watching the answer (occlusion).",
        }
    }
}

pub struct Attribution {
    pub class: usize,
    pub probability: f64,
    /// The likeliest other class.
    pub rival: usize,
    /// Channel after channel, as in the case. They are positive where they speak for `class` against the others, and
    /// are parts of its log odds.
    pub values: Vec<f32>,
}

impl Model {
    /// For each case, why it gets the class that it does. The channels are the model's.
    pub async fn attribute(&self, data: &Dataset, job: &Job) -> Result<(Means, Vec<Attribution>)> {
        let (data, [judging, job]) = (self.matched(data)?, job.split([1.0, 30.0]));
        let (series, job) = (data.series(), job.stage("Explaining"));
        let (chances, evidence) =
            (mean_vote(&self.votes(&data, &judging).await?), self.evidence(series, &judging).await?);
        let (mut attributions, mut contrasts) = (Vec::new(), Vec::new());
        for (chances, evidence) in chances.rows().into_iter().zip(evidence.rows()) {
            let (class, mut others) = (argmax(chances), evidence.insert_axis(ndarray::Axis(0)).to_owned());
            others[(0, class)] = f64::MIN;
            let mut contrast: Vec<f64> = softmax(others.clone(), 1.0).iter().map(|share| -share).collect();
            contrast[class] = 1.0;
            attributions.push(Attribution {
                class,
                probability: chances[class],
                rival: argmax(others.row(0)),
                values: Vec::new(),
            });
            contrasts.push(contrast);
        }
        let occlusion = Occlusion { model: self, series, evidence: &evidence, contrasts: &contrasts };
        let prepared = self.pipeline.apply(series)?;
        let calibrated = self.inside::<Calibrated>().filter(|_| self.pipeline.keeps_every_step());
        let (means, values) = if let Some((positions, calibrated)) =
            calibrated.and_then(|own| Some((Positions::of(&own.linear)?, own)))
        {
            let sharpened =
                |case: usize| contrasts[case].iter().map(|share| share * calibrated.sharpness).collect();
            let parts = job
                .map(&positions, (0..series.len()).map(|case| (prepared.select(&[case]), sharpened(case))))
                .await?;
            (
                Means::Positions,
                parts
                    .iter()
                    .enumerate()
                    .map(|(case, parts)| self.as_read(parts, series.steps(case)))
                    .collect(),
            )
        } else if let Some(maps) =
            self.pipeline.keeps_every_step().then(|| self.classifier.activations(&prepared)).flatten()
        {
            let emphasis: Vec<_> = (0..series.len())
                .map(|case| emphasis(&maps[case], &contrasts[case], series.steps(case)))
                .collect();
            (Means::Activations, occlusion.of_values(&|case, step| emphasis[case][step], &job).await?)
        } else {
            (Means::Occlusion, occlusion.of_values(&|_, _| 1.0, &job).await?)
        };
        attributions
            .iter_mut()
            .zip::<Vec<Vec<f32>>>(values)
            .for_each(|(attribution, values)| attribution.values = values);
        Ok((means, attributions))
    }

    pub(super) fn inside<T: Any>(&self) -> Option<&T> {
        (&*self.classifier as &dyn Any).downcast_ref()
    }

    /// Per case and class, a score like a logit that still moves where the probabilities no longer do.
    pub(super) async fn evidence(&self, series: &Arc<Series>, job: &Job) -> Result<Array2<f64>> {
        let prepared = self.pipeline.apply(series)?;
        if let Some(neighbours) = self.inside::<Neighbours>() {
            return Ok(neighbours
                .class_distances(&prepared, job)
                .await?
                .mapv(|distance| -NEARNESS * (distance + 1e-9).ln()));
        }
        let floor = if self.inside::<Forest>().is_some() { LEAST_VOTE } else { 1e-300 };
        Ok(self.classifier.probabilities(&prepared, job).await?.mapv(|chance| (chance + floor).ln()))
    }

    /// From the channels and steps that the method sees to those of the case.
    fn as_read(&self, parts: &[f32], steps: usize) -> Vec<f32> {
        let mut values = vec![0.0; self.card().channels * steps];
        for (place, parts) in parts.chunks(parts.len() / self.pipeline.channels()).enumerate() {
            values[self.pipeline.source_of(place) * steps..][..steps]
                .copy_from_slice(&shared_out(parts, steps));
        }
        values
    }
}

/// A class activation map, as a positive weight for each step. Alone it knows no channels, and wide filters let it fire
/// well beside its cause, so it only shares out what occlusion finds for a stretch.
fn emphasis(map: &Array2<f32>, contrast: &[f64], steps: usize) -> Vec<f32> {
    let at_step = |scores: ndarray::ArrayView1<'_, f32>| {
        scores.iter().zip(contrast).map(|(score, &share)| score * share as f32).sum::<f32>()
    };
    let moments = shared_out(&map.rows().into_iter().map(at_step).collect::<Vec<_>>(), steps);
    let top = moments.iter().fold(f32::MIN_POSITIVE, |top, moment| top.max(moment.abs()));
    moments.iter().map(|moment| 0.25 + (moment / top).max(0.0)).collect()
}

/// The same total over another number of steps.
pub(super) fn shared_out(parts: &[f32], steps: usize) -> Vec<f32> {
    let mut totals = vec![0.0; parts.len() + 1];
    parts.iter().enumerate().for_each(|(index, &part)| totals[index + 1] = totals[index] + f64::from(part));
    let up_to = |step: usize| {
        let position = step as f64 * parts.len() as f64 / steps as f64;
        totals[position as usize]
            + parts.get(position as usize).map_or(0.0, |&part| f64::from(part) * position.fract())
    };
    (0..steps).map(|step| (up_to(step + 1) - up_to(step)) as f32).collect()
}
