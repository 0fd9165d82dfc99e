//! Adding a member to a saved ensemble, and scoring the result.

use serde::{Deserialize, Serialize};
use serilab_core::wire::bulk;
use serilab_core::{Job, Result};

use crate::{Evaluate, Evaluated, Model, Problem, Recipe, Request};

/// The problem needs test cases, and the training cases that the model was fitted on.
#[derive(Serialize, Deserialize)]
pub struct Extend {
    /// The bytes of a model file.
    #[serde(with = "bulk")]
    pub model: Vec<u8>,
}

impl Request for Extend {
    const NAME: &'static str = "extend";
    type Reply = Evaluated;

    async fn run(self, problem: &Problem, job: &Job) -> Result<Evaluated> {
        let earlier = Model::load(&self.model)?;
        let recipe = Recipe::adding_to([earlier.card()]).expect("there is a model");
        Evaluate { keep_model: true, ..Evaluate::new(recipe) }.saved_after(&[earlier], problem, job).await
    }
}
