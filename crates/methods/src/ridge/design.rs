//! The scaled and centred features of the training cases, from which a solution becomes a head.

use std::sync::Arc;

use ndarray::Array2;
use serilab_core::{Job, Result, Series};

use super::{Solution, gram_cost};
use crate::gram::{Triangle, gram};
use crate::linear::Linear;
use crate::scaler::{Scaler, Scaling};
use crate::table::{Table, weigh};
use crate::transform::Transform;

pub struct Design {
    transform: Arc<Transform>,
    scaler: Scaler,
    table: Table,
    /// The means that were left after scaling.
    offsets: Vec<f32>,
    /// Whether the unknowns are the features' weights, and not one coefficient per case.
    primal: bool,
}

impl Design {
    pub fn cost(transform: &Transform, series: &Series) -> f64 {
        transform.cost(series) + gram_cost(series.len(), transform.features())
    }

    pub async fn measure(
        transform: Transform,
        scaling: Scaling,
        series: &Series,
        primal: bool,
        job: &Job,
    ) -> Result<(Self, Triangle)> {
        let [measuring, comparing] =
            job.split([transform.cost(series), gram_cost(series.len(), transform.features())]);
        let mut table =
            Table::measure(&transform, series, series.by_length(), &measuring.stage("Measuring patterns"))
                .await?;
        let scaler = Scaler::fit(&table, scaling);
        let (offsets, transposed) = (scaler.centre(&mut table), primal.then(|| table.transposed()));
        let gram = gram(transposed.as_ref().unwrap_or(&table), &comparing.stage("Comparing cases")).await?;
        Ok((Self { transform: Arc::new(transform), scaler, table, offsets, primal }, gram))
    }

    /// Lets the features go while `work` runs, and then measures them again.
    pub async fn without_features<T>(
        &mut self,
        work: impl Future<Output = Result<T>>,
        series: &Series,
        job: &Job,
    ) -> Result<T> {
        self.table.tiles.clear();
        let outcome = work.await?;
        self.table = Table::measure(&self.transform, series, series.by_length(), job).await?;
        self.scaler.centre(&mut self.table);
        Ok(outcome)
    }

    pub fn primal_rows(&self) -> Option<Array2<f64>> {
        self.primal.then(|| self.table.to_rows())
    }

    pub fn linear(&self, solution: &Solution) -> Linear {
        let (cases, classes) = (&self.table.cases, solution.intercepts.len());
        let weights = match self.primal {
            true => solution.coefficients.iter().map(|&weight| weight as f32).collect(),
            false => weigh(&self.table.tiles, cases.len(), classes, &|place, class| {
                solution.coefficients[(cases[place], class)]
            }),
        };
        let mut intercepts = solution.intercepts.clone();
        for (weights, offset) in weights.chunks_exact(classes).zip(&self.offsets) {
            intercepts
                .iter_mut()
                .zip(weights)
                .for_each(|(intercept, weight)| *intercept -= f64::from(weight * offset));
        }
        Linear { transform: self.transform.clone(), scaler: self.scaler.clone(), weights, intercepts }
    }
}
