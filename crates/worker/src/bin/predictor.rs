//! Not a worker, but the engine's prediction alone, for the JavaScript package in `package/`. It is built from this
//! crate so that it shares the site's compiled dependencies.

use futures::FutureExt;
use serilab_core::{Dataset, Error, Job, Labels, Series};
use serilab_engine::{Model, ModelCard};
use wasm_bindgen::prelude::*;

fn main() {}

#[wasm_bindgen(js_name = isNetwork)]
pub fn is_network(model: &[u8]) -> Result<bool, JsError> {
    Ok(ModelCard::read(model)?.recipe.is_network())
}

#[wasm_bindgen]
pub struct Predictor(Model);

#[wasm_bindgen]
impl Predictor {
    #[wasm_bindgen(constructor)]
    pub fn new(model: &[u8]) -> Result<Self, JsError> {
        Ok(Self(Model::load(model)?))
    }

    /// As JSON.
    pub fn card(&self) -> Result<String, JsError> {
        Ok(serde_json::to_string(self.0.card())?)
    }

    /// `values` has cases of these lengths, each channel after channel. The answer is JSON.
    pub fn predict(&self, values: Vec<f32>, lengths: &[u32]) -> Result<String, JsError> {
        let channels = self.0.card().channels;
        let total: u64 = lengths.iter().map(|&steps| u64::from(steps) * channels as u64).sum();
        if lengths.is_empty()
            || total != values.len() as u64
            || lengths.iter().any(|&steps| !(1..=Series::MOST_STEPS).contains(&(steps as usize)))
        {
            return Err(Error::new(
                "a case is empty or too long",
                "Give each case from 1 to 16 million steps.",
            )
            .into());
        }
        if values.iter().any(|value| value.is_infinite()) {
            return Err(Error::new("a value is infinite or too large", "Use NaN for a missing value.").into());
        }
        let series = Series::from_values(channels, lengths.iter().map(|&steps| steps as usize), values);
        let data = Dataset::new("the cases", series, Labels::none(lengths.len()));
        let predictions =
            self.0.predict(&data, &Job::new(0)).now_or_never().expect("nothing waits without workers")?;
        Ok(serde_json::to_string(&predictions)?)
    }
}
