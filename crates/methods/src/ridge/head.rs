//! A fitted linear head: features to scores to probabilities.

use faer::MatRef;
use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};
use serilab_core::wire::bulk;
use serilab_core::{Result, Tensors};

use super::calibrate::softmax;
use crate::gram::Scaler;
use crate::matrix::{as_matrix, to_array};

#[derive(Serialize, Deserialize)]
pub struct Head {
    scaler: Scaler,
    /// A row per feature and a column per class. Rounded to `f32`, as the model file holds them.
    #[serde(with = "bulk")]
    weights: Vec<f64>,
    intercepts: Vec<f64>,
    /// What scores are multiplied by before the softmax.
    sharpness: f64,
}

impl Head {
    pub(super) fn new(scaler: Scaler, weights: Array2<f64>, intercepts: Vec<f64>, sharpness: f64) -> Self {
        let weights = weights.iter().map(|&weight| f64::from(weight as f32)).collect();
        Self { scaler, weights, intercepts, sharpness }
    }

    pub fn classes(&self) -> usize {
        self.intercepts.len()
    }

    /// What a block of features, starting at feature `first`, adds to each case's scores.
    pub fn partial_scores(&self, features: ArrayView2<'_, f32>, first: usize) -> Array2<f64> {
        let (width, classes) = (features.ncols(), self.classes());
        let weights =
            MatRef::from_row_major_slice(&self.weights[first * classes..][..width * classes], width, classes);
        to_array(&(as_matrix(&self.scaler.apply(features, first)) * weights))
    }

    /// Turns the sums of partial scores into probabilities.
    pub fn probabilities(&self, mut scores: Array2<f64>) -> Array2<f64> {
        scores += &ndarray::aview1(&self.intercepts);
        softmax(scores, self.sharpness)
    }

    pub fn save(&self, tensors: &mut Tensors) {
        let weights = self.weights.iter().map(|&weight| weight as f32).collect();
        tensors.put_shaped("head.weights", &[self.scaler.means.len(), self.classes()], weights);
        tensors.put("head.means", self.scaler.means.clone());
        tensors.put("head.factors", self.scaler.factors.clone());
        tensors.put("head.intercepts", self.intercepts.clone());
        tensors.put("head.sharpness", vec![self.sharpness]);
    }

    pub fn load(tensors: &mut Tensors, features: usize, classes: usize) -> Result<Self> {
        let weights: Vec<f32> = tensors.take_shaped("head.weights", &[features, classes])?;
        let means = tensors.take_shaped("head.means", &[features])?;
        Ok(Self {
            scaler: Scaler { means, factors: tensors.take_shaped("head.factors", &[features])? },
            weights: weights.into_iter().map(f64::from).collect(),
            intercepts: tensors.take_shaped("head.intercepts", &[classes])?,
            sharpness: tensors.take_shaped("head.sharpness", &[1])?[0],
        })
    }
}
