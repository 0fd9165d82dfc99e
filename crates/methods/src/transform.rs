//! A classifier made of a feature transform and a ridge head.

use std::ops::Range;
use std::sync::Arc;

use async_trait::async_trait;
use ndarray::{Array2, ArrayView2, s};
use serde::{Deserialize, Serialize};
use serilab_core::wire::{Wire, bulk};
use serilab_core::{Classifier, Job, Result, Series, Tensors, Training, Work};
use serilab_kernels::WIDEST;

use crate::ridge::{self, Head};

/// Features per task. With blocks of cases, this gives even a small data set a task for each core.
const TASK_FEATURES: usize = 5_000;

/// Turns each case into a fixed number of features, whatever its length.
pub trait Transform: Wire {
    fn features(&self) -> usize;

    /// Roughly how many multiply-adds one step of one case takes, to apportion progress.
    fn step_cost(&self) -> f64;

    /// A row per case, with the features in `range`.
    fn apply(&self, cases: &Series, range: Range<usize>) -> Vec<f32>;

    fn save(&self, tensors: &mut Tensors);
}

/// A fitted transform and head. As work, it scores a block of cases on a range of features.
#[derive(Serialize, Deserialize)]
pub struct Linear<T> {
    transform: Arc<T>,
    head: Head,
}

/// The work of computing training features.
#[derive(Serialize, Deserialize)]
pub struct Extract<T>(Arc<T>);

#[derive(Serialize, Deserialize)]
pub struct Features(#[serde(with = "bulk")] Vec<f32>);

impl<T: Transform> Linear<T> {
    pub async fn fit(transform: T, train: &Training, job: &Job) -> Result<Self> {
        let (series, width) = (&train.series, transform.features());
        ridge::check_size(series.len(), width)?;
        let steps = (series.values().len() / series.channels()) as f64;
        let [extracting, solving] =
            job.split([steps * transform.step_cost(), ridge::cost(series.len(), width)]);

        let transform = Arc::new(transform);
        let mut features = Array2::zeros((series.len(), width));
        let blocks = Blocks::new(series, width);
        let place = |index, Features(block)| {
            let (cases, range) = blocks.get(index);
            for (&case, row) in cases.iter().zip(block.chunks_exact(range.len())) {
                features.slice_mut(s![case, range.clone()]).assign(&ndarray::aview1(row));
            }
        };
        extracting
            .stage("Measuring patterns")
            .run(&Extract(transform.clone()), blocks.tasks(), place)
            .await?;
        Ok(Self { transform, head: ridge::fit(features.view(), train, &solving).await? })
    }

    pub fn load(transform: T, tensors: &mut Tensors, classes: usize) -> Result<Self> {
        let head = Head::load(tensors, transform.features(), classes)?;
        Ok(Self { transform: Arc::new(transform), head })
    }
}

#[async_trait(?Send)]
impl<T: Transform> Classifier for Linear<T> {
    async fn probabilities(&self, series: &Series, job: &Job) -> Result<Array2<f64>> {
        let mut scores = Array2::zeros((series.len(), self.head.classes()));
        let blocks = Blocks::new(series, self.transform.features());
        let add = |index, partial: Array2<f64>| {
            for (&case, row) in blocks.get(index).0.iter().zip(partial.rows()) {
                scores.row_mut(case).scaled_add(1.0, &row);
            }
        };
        job.run(self, blocks.tasks(), add).await?;
        Ok(self.head.probabilities(scores))
    }

    fn save(&self, tensors: &mut Tensors) {
        self.transform.save(tensors);
        self.head.save(tensors);
    }
}

impl<T: Transform> Work for Extract<T> {
    type Task = (Series, Range<usize>);
    type Output = Features;

    fn run(&self, (cases, range): Self::Task) -> Features {
        Features(self.0.apply(&cases, range))
    }
}

impl<T: Transform> Work for Linear<T> {
    type Task = (Series, Range<usize>);
    type Output = Array2<f64>;

    fn run(&self, (cases, range): Self::Task) -> Array2<f64> {
        let features = self.transform.apply(&cases, range.clone());
        let features = ArrayView2::from_shape((cases.len(), range.len()), &features).expect("a row per case");
        self.head.partial_scores(features, range.start)
    }
}

/// The table of cases by features, cut into tasks.
struct Blocks<'a> {
    series: &'a Series,
    order: Vec<usize>,
    features: usize,
}

impl<'a> Blocks<'a> {
    fn new(series: &'a Series, features: usize) -> Self {
        Self { series, order: series.by_length(), features }
    }

    fn get(&self, index: usize) -> (&[usize], Range<usize>) {
        let parts = self.features.div_ceil(TASK_FEATURES);
        let (first_case, first_feature) = (index / parts * WIDEST, index % parts * TASK_FEATURES);
        let cases = &self.order[first_case..self.order.len().min(first_case + WIDEST)];
        (cases, first_feature..self.features.min(first_feature + TASK_FEATURES))
    }

    fn tasks(&self) -> impl ExactSizeIterator<Item = (Series, Range<usize>)> {
        (0..self.order.len().div_ceil(WIDEST) * self.features.div_ceil(TASK_FEATURES)).map(|index| {
            let (cases, range) = self.get(index);
            (self.series.select(cases), range)
        })
    }
}
