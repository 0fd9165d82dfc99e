//! How the members see the cases: with or without their level and size, and which channels.

use std::sync::Arc;

use serilab_analysis::{Sample, selection};
use serilab_core::{Job, Params, Result, Series, Tensors, Training};
use serilab_methods::linear::{Linear, Split};
use serilab_methods::preprocess::{Completer, Moments, standardise_each};

use crate::member::Family;
use crate::{AUTO, CHANNELS, NORMALIZE};

/// Views are compared by a MultiRocket of this size, on at most this many cases.
const TRIAL_SIZE: f64 = 0.4;
const TRIAL_CASES: usize = 800;
/// By how many standard errors a view must be better. Channels are chosen on the very cases that judge them,
/// so they have more to prove.
const SHAPE_MARGIN: f64 = 1.0;
const CHANNEL_MARGIN: f64 = 2.0;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct View {
    pub channels: Option<Vec<usize>>,
    pub shape_only: bool,
}

impl View {
    /// Also says what it found, as sentences for the user.
    pub async fn choose(params: &Params, train: &Training, job: &Job) -> Result<(Self, Vec<String>)> {
        let tries_shape = params.choice(NORMALIZE.key) == AUTO && has_levels(&train.series);
        let tries_channels = params.choice(CHANNELS.key) == AUTO && train.series.channels() > 1;
        if !tries_shape && !tries_channels {
            return Ok(Default::default());
        }
        let train = &train.select(&Split::new(train, job.seed()).sample(TRIAL_CASES));
        let channels = tries_channels.then(|| significant(train)).flatten();
        let (mut view, mut notes) = (Self::default(), Vec::new());
        if !tries_shape && channels.is_none() {
            return Ok((view, notes));
        }
        let size = TRIAL_SIZE * crate::scale(params).min(1.0);
        let mut errors = view.errors(size, train, &job.part(0, 3)).await?;
        let has_rival = channels.is_some();
        if has_rival {
            let rival = Self { channels, shape_only: false };
            let rival_errors = rival.errors(size, train, &job.part(1, 3)).await?;
            if lead(&errors, &rival_errors, train) > CHANNEL_MARGIN {
                (view, errors) = (rival, rival_errors);
            }
        }
        if tries_shape {
            let rival = Self { shape_only: true, ..view.clone() };
            view.shape_only =
                lead(&errors, &rival.errors(size, train, &job.part(2, 3)).await?, train) > SHAPE_MARGIN;
            notes.push(String::from(match view.shape_only {
                true => "Only the shape of each case counts: its level and size got in the way.",
                false => {
                    "The level and size of each case count as well as its shape: removing them did not help."
                }
            }));
        }
        if has_rival && view.channels.is_none() {
            notes.push("Every channel counts: leaving some out did not clearly help.".to_owned());
        }
        Ok((view, notes))
    }

    /// The squared error of each case's held-out scores.
    async fn errors(&self, size: f64, train: &Training, job: &Job) -> Result<Vec<f64>> {
        let (train, family) = (self.of(train), Family::MultiRocket);
        let transform = family.draw(size, &train.series, job.seed());
        let (_, held_out) = Linear::fit(transform, family.head(), &train, job).await?;
        let error = |case: usize| {
            let miss =
                |class| held_out[(case, class)] - if class == train.targets[case] { 1.0 } else { -1.0 };
            (0..train.classes).map(|class| miss(class) * miss(class)).sum()
        };
        Ok((0..train.targets.len()).map(error).collect())
    }

    /// `None` if it changes nothing.
    pub fn apply(&self, series: &Series) -> Option<Series> {
        let mut viewed = self.channels.as_ref().map(|kept| series.select_channels(kept));
        if self.shape_only {
            standardise_each(viewed.get_or_insert_with(|| series.clone()));
        }
        viewed
    }

    pub fn of(&self, train: &Training) -> Training {
        train.with_series(self.apply(&train.series).map_or_else(|| train.series.clone(), Arc::new))
    }

    pub fn save(&self, tensors: &mut Tensors) {
        selection::save(tensors, CHANNELS, self.channels.as_deref());
        tensors.put("shape_only", vec![u32::from(self.shape_only)]);
    }

    pub fn load(tensors: &mut Tensors, channels: usize) -> Result<Self> {
        let selects = tensors.0.contains_key(CHANNELS.key);
        Ok(Self {
            channels: selects.then(|| selection::load_kept(tensors, CHANNELS, channels)).transpose()?,
            shape_only: tensors.take_shaped::<u32>("shape_only", &[1])?[0] > 0,
        })
    }
}

/// Whether standardising each case would change anything.
fn has_levels(series: &Series) -> bool {
    (0..series.len() * series.channels()).any(|index| {
        let Moments { mean, deviation } =
            Moments::of([series.channel(index / series.channels(), index % series.channels())].into_iter());
        mean.abs().max((deviation - 1.0).abs()) > 0.02
    })
}

/// `None` unless some channels are significant and some are not.
fn significant(train: &Training) -> Option<Vec<usize>> {
    let series = Completer::fit(&train.series, Some(train.series.length_range().1)).apply(&train.series);
    let kept =
        selection::significant(&Sample { series, targets: train.targets.clone(), classes: train.classes });
    (1..train.series.channels()).contains(&kept.len()).then_some(kept)
}

/// By how many standard errors the rival's errors are lower. The cases of a unit count as one.
fn lead(errors: &[f64], rival: &[f64], train: &Training) -> f64 {
    let gain = |unit: &Vec<usize>| {
        unit.iter().map(|&case| errors[case] - rival[case]).sum::<f64>() / unit.len() as f64
    };
    let gains: Vec<f64> = train.inner_units().iter().map(gain).collect();
    let (count, total) = (gains.len() as f64, gains.iter().sum::<f64>());
    let spread: f64 = gains.iter().map(|gain| (gain - total / count).powi(2)).sum();
    total / (spread * count / (count - 1.0)).sqrt()
}
