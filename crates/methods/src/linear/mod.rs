//! A feature transform with a linear head.

mod classifier;
mod positions;
mod streaming;

use std::sync::Arc;

use ndarray::Array2;
use serde::{Deserialize, Serialize};
use serilab_core::text::count;
use serilab_core::wire::bulk;
use serilab_core::{Job, Result, Series, Tensors, Training, Work, WorkKind};
use serilab_kernels::{InstructionSet, tiles};

pub use classifier::{Calibrated, fit, load};
pub use positions::Positions;
pub use streaming::Split;

use crate::gram::Gram;
use crate::ridge::{self, Design, Penalties, System};
use crate::scaler::{Scaler, Scaling};
use crate::transform::{Part, Rows, Transform};

pub const WORK: [WorkKind; 4] =
    [WorkKind::of::<Transform>(), WorkKind::of::<Gram>(), WorkKind::of::<System>(), WorkKind::of::<Linear>()];

/// Gives each case a score per class. As work, it scores a block of cases on some of the features.
#[derive(Serialize, Deserialize)]
pub struct Linear {
    pub(crate) transform: Arc<Transform>,
    pub(crate) scaler: Scaler,
    /// The classes of each feature in turn.
    #[serde(with = "bulk")]
    pub(crate) weights: Vec<f32>,
    pub(crate) intercepts: Vec<f64>,
}

/// Per training case, its scores from a fit that has not seen its unit. NaN where there was no such fit.
pub type HeldOut = Array2<f64>;

const FEWER: &str = "Lower `kernels`, or use fewer cases.";

/// What a refusal calls a fit.
pub fn weighing(cases: usize, features: usize) -> String {
    format!("weighing {} of {}", count(features, "feature"), count(cases, "case"))
}

impl Linear {
    /// By ridge regression, or where that would not fit by streaming.
    pub async fn fit(
        transform: Transform,
        (scaling, penalties): (Scaling, Penalties),
        train: &Training,
        job: &Job,
    ) -> Result<(Self, HeldOut)> {
        let (cases, features) = (train.series.len(), transform.features());
        let is_ridge = ridge::suits(train, features);
        let bytes = Self::fitting_bytes(cases, features, is_ridge);
        let job =
            &job.holding(bytes + Self::bytes(features, train.classes), &weighing(cases, features), FEWER)?;
        if !is_ridge {
            return streaming::fit(transform, scaling, train, job).await;
        }
        // The factors of a large system take the features' place in memory, where measuring twice costs little.
        let again = Some(transform.cost(&train.series))
            .filter(|&cost| cases > ridge::MOST_EXHAUSTIVE && cost < ridge::gram_cost(cases, features) / 2.0);
        let costs =
            [Design::cost(&transform, &train.series), penalties.cost(cases, features), again.unwrap_or(0.0)];
        let [measuring, solving, remeasuring] = job.split(costs);
        let (mut design, gram) =
            Design::measure(transform, scaling, &train.series, cases > features, &measuring).await?;
        let solved = ridge::solve(gram, design.primal_rows(), penalties, train, &solving);
        let (solution, held_out) = match again {
            Some(_) => design.without_features(solved, &train.series, &remeasuring).await?,
            None => solved.await?,
        };
        Ok((design.linear(&solution), held_out))
    }

    /// The memory that a fit takes for its features and their algebra.
    pub fn fitting_bytes(cases: usize, features: usize, is_ridge: bool) -> f64 {
        if is_ridge { ridge::bytes(cases, features) } else { streaming::bytes(cases, features) }
    }

    /// The memory of its weights, with the copies that learning and saving make.
    pub fn bytes(features: usize, classes: usize) -> f64 {
        20.0 * features as f64 * classes as f64
    }

    pub fn transform(&self) -> &Transform {
        &self.transform
    }

    pub fn multiply(&mut self, factor: f64) {
        self.weights.iter_mut().for_each(|weight| *weight *= factor as f32);
        self.intercepts.iter_mut().for_each(|intercept| *intercept *= factor);
    }

    /// Adds the scores of another head on the same features.
    pub fn add(&mut self, other: &Self) {
        self.weights.iter_mut().zip(&other.weights).for_each(|(sum, weight)| *sum += weight);
        self.intercepts.iter_mut().zip(&other.intercepts).for_each(|(sum, intercept)| *sum += intercept);
    }

    pub fn cost(&self, series: &Series) -> f64 {
        self.transform.cost(series)
    }

    pub async fn scores(&self, series: &Series, job: &Job) -> Result<Array2<f64>> {
        let mut scores =
            Array2::from_shape_fn((series.len(), self.intercepts.len()), |(_, class)| self.intercepts[class]);
        let order = series.by_length();
        let tasks = self.transform.tasks(series, &order);
        let add = |index, Rows(classes)| {
            for (class, row) in classes.iter().enumerate() {
                tasks
                    .get(index)
                    .0
                    .iter()
                    .zip(row.0)
                    .for_each(|(&case, score)| scores[(case, class)] += f64::from(score));
            }
        };
        job.run(self, tasks.iter(), add).await?;
        Ok(scores)
    }

    pub fn save(&self, tensors: &mut Tensors) {
        let classes = self.intercepts.len();
        self.transform.save(tensors);
        self.scaler.save(tensors);
        tensors.put_shaped("head.weights", &[self.weights.len() / classes, classes], self.weights.clone());
        tensors.put("head.intercepts", self.intercepts.clone());
    }

    pub fn load(tensors: &mut Tensors, channels: usize, classes: usize) -> Result<Self> {
        let transform = Arc::new(Transform::load(tensors, channels)?);
        Ok(Self {
            scaler: Scaler::load(tensors, transform.features())?,
            weights: tensors.take_shaped("head.weights", &[transform.features(), classes])?,
            intercepts: tensors.take_shaped("head.intercepts", &[classes])?,
            transform,
        })
    }
}

impl Work for Linear {
    type Task = (Series, Part);
    type Output = Rows;

    fn run(&self, (cases, part): Self::Task) -> Rows {
        let (mut rows, first, classes) =
            (self.transform.apply(&cases, &part), part.features.start, self.intercepts.len());
        self.scaler.apply(&mut rows, first);
        Rows(tiles::scores(InstructionSet::best(), &rows, &self.weights[first * classes..], classes))
    }
}

#[cfg(test)]
mod tests;
