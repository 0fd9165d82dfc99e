//! A method of the ROCKET family: standardised features, a linear head, and calibrated probabilities.

use std::sync::Arc;

use async_trait::async_trait;
use ndarray::Array2;
use serilab_core::{Classifier, Job, Params, Result, Series, Tensors, Training};

use super::Linear;
use crate::calibrate::{sharpness, softmax};
use crate::ridge::Penalties;
use crate::scaler::Scaling;
use crate::transform::Transform;

pub struct Calibrated {
    pub linear: Arc<Linear>,
    /// What scores are multiplied by before the softmax.
    pub sharpness: f64,
}

pub async fn fit(transform: Transform, train: &Training, job: &Job) -> Result<Box<dyn Classifier>> {
    let scaling = Scaling::Standard { first_sparse: transform.first_sparse() };
    let (linear, held_out) = Linear::fit(transform, (scaling, Penalties::ROCKET), train, job).await?;
    Ok(Box::new(Calibrated { linear: Arc::new(linear), sharpness: sharpness(&held_out, train) }))
}

pub fn load(
    _: &Params,
    tensors: &mut Tensors,
    channels: usize,
    classes: usize,
) -> Result<Box<dyn Classifier>> {
    let linear = Linear::load(tensors, channels, classes)?;
    Ok(Box::new(Calibrated {
        linear: Arc::new(linear),
        sharpness: tensors.take_shaped("head.sharpness", &[1])?[0],
    }))
}

#[async_trait(?Send)]
impl Classifier for Calibrated {
    async fn probabilities(&self, series: &Series, job: &Job) -> Result<Array2<f64>> {
        Ok(softmax(self.linear.scores(series, job).await?, self.sharpness))
    }

    fn save(&self, tensors: &mut Tensors) {
        self.linear.save(tensors);
        tensors.put("head.sharpness", vec![self.sharpness]);
    }
}
