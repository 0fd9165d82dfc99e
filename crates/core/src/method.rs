//! What a classification method declares and provides.

use std::any::Any;
use std::pin::Pin;
use std::sync::Arc;

use async_trait::async_trait;
use ndarray::{Array2, ArrayView1};
use serde::Serialize;

use crate::{Account, Job, Param, Params, Result, Series, Tensors, WorkKind};

/// An entry in the list of methods.
pub struct Method {
    pub spec: &'static Spec,
    pub fit: for<'a> fn(&'a Params, &'a Training, &'a Job) -> Fitting<'a>,
    /// Rebuilds a classifier from what it saved, for this many channels and classes. The tensors
    /// come from a file, so nothing about them can be assumed.
    pub load: Load,
    /// Every kind of work that it hands to a job.
    pub work: &'static [WorkKind],
}

pub type Fitting<'a> = Pin<Box<dyn Future<Output = Result<Box<dyn Classifier>>> + 'a>>;
pub type Load = fn(&Params, &mut Tensors, usize, usize) -> Result<Box<dyn Classifier>>;

/// The part of a method that can be shown without running it.
#[derive(Debug, PartialEq, Serialize)]
pub struct Spec {
    pub id: &'static str,
    pub title: &'static str,
    pub summary: &'static str,
    /// The papers behind it.
    pub credit: &'static str,
    /// Its own parameters; the pipeline adds the shared ones.
    #[serde(skip)]
    pub params: &'static [Param],
    /// The options of its `preset` parameter that change other defaults.
    pub presets: &'static [Preset],
    pub accepts: Accepts,
    #[serde(rename = "keeps_training_data")]
    pub keeps: Keeps,
    /// Networks learn epoch by epoch, on any device, and can be stopped early.
    pub network: bool,
}

/// What a saved model holds of the training series, which matters to anyone who shares one.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(into = "bool")]
pub enum Keeps {
    Nothing,
    /// Short pieces of them.
    Pieces,
    Cases,
}

impl From<Keeps> for bool {
    fn from(keeps: Keeps) -> Self {
        keeps != Keeps::Nothing
    }
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Preset {
    pub name: &'static str,
    /// Such as `epochs=300 batch=32`.
    pub settings: &'static str,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Accepts {
    pub multichannel: bool,
    /// If not, the pipeline stretches every case to one length first.
    pub unequal_lengths: bool,
}

/// Training cases after preprocessing: finite, without gaps, and all labelled.
pub struct Training {
    pub series: Arc<Series>,
    /// The class of each case, below `classes`. In a fold, a class may have no case.
    pub targets: Vec<usize>,
    pub classes: usize,
    /// The sets of cases that any inner estimate must hold out together.
    pub units: Vec<Vec<usize>>,
    /// What earlier models of these very cases saved. A network takes their members as its first.
    pub earlier: Vec<Tensors>,
}

impl Training {
    pub fn class_sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.classes];
        self.targets.iter().for_each(|&class| sizes[class] += 1);
        sizes
    }

    /// The units, or single cases if there is only one unit and so nothing to hold it out against.
    pub fn inner_units(&self) -> Vec<Vec<usize>> {
        if self.units.len() > 1 {
            self.units.clone()
        } else {
            (0..self.targets.len()).map(|case| vec![case]).collect()
        }
    }

    /// The same cases with other values.
    pub fn with_series(&self, series: Arc<Series>) -> Self {
        Self {
            series,
            targets: self.targets.clone(),
            classes: self.classes,
            units: self.units.clone(),
            earlier: Vec::new(),
        }
    }

    /// These cases, in this order.
    pub fn select(&self, cases: &[usize]) -> Self {
        let mut places = vec![None; self.targets.len()];
        cases.iter().enumerate().for_each(|(place, &case)| places[case] = Some(place));
        let units =
            self.units.iter().map(|unit| unit.iter().filter_map(|&case| places[case]).collect::<Vec<_>>());
        Self {
            targets: cases.iter().map(|&case| self.targets[case]).collect(),
            units: units.filter(|unit| !unit.is_empty()).collect(),
            ..self.with_series(Arc::new(self.series.select(cases)))
        }
    }
}

/// A fitted method.
#[async_trait(?Send)]
pub trait Classifier: Any + Send + Sync {
    /// A row per case and a column per class. Each row sums to 1 and depends on its case alone.
    async fn probabilities(&self, series: &Series, job: &Job) -> Result<Array2<f64>>;

    /// The probabilities of each member of an ensemble, whose mean the ensemble gives.
    async fn votes(&self, series: &Series, job: &Job) -> Result<Vec<Array2<f64>>> {
        Ok(vec![self.probabilities(series, job).await?])
    }

    fn save(&self, tensors: &mut Tensors);

    /// For a member that was trained in this fit: it alone, with its best and with its last weights.
    fn member_alone(&self, _index: usize) -> Option<[Box<dyn Classifier>; 2]> {
        None
    }

    fn account(&self) -> Account {
        Account::default()
    }

    /// For a network that averages over time: per case, each stretch's part in each class's logit.
    fn activations(&self, _series: &Series) -> Option<Vec<Array2<f32>>> {
        None
    }

    /// For a network: per case, what its last layer is given.
    fn features(&self, _series: &Series) -> Option<Array2<f32>> {
        None
    }

    /// For a network that was just trained: those of one member, after ever more epochs.
    fn features_in_training(&self, _series: &Series) -> Vec<(usize, Array2<f32>)> {
        Vec::new()
    }
}

/// # Panics
/// Without a vote.
pub fn mean_vote(votes: &[Array2<f64>]) -> Array2<f64> {
    let mut mean = votes[0].clone();
    for vote in &votes[1..] {
        mean.iter_mut().zip(vote).for_each(|(total, chance)| *total += chance);
    }
    mean.iter_mut().for_each(|total| *total /= votes.len() as f64);
    mean
}

/// The index of the first greatest value.
pub fn argmax(values: ArrayView1<'_, f64>) -> usize {
    (0..values.len()).fold(0, |best, index| if values[index] > values[best] { index } else { best })
}
