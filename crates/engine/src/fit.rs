//! Fitting a model to keep.

use serde::{Deserialize, Serialize};
use serilab_core::text::count;
use serilab_core::wire::bulk;
use serilab_core::{Account, Dataset, Job, Result};

use crate::{Model, ModelCard, Problem, Recipe, Request};

/// Fits on all labelled cases.
#[derive(Serialize, Deserialize)]
pub struct Fit {
    pub recipe: Recipe,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SavedModel {
    pub card: ModelCard,
    /// The model file.
    #[serde(with = "bulk")]
    pub bytes: Vec<u8>,
    pub notes: Vec<String>,
    pub account: Account,
}

impl SavedModel {
    /// `data` is what the model was fitted on.
    pub fn new(model: &Model, data: &Dataset) -> Self {
        Self {
            card: model.card().clone(),
            bytes: model.save(),
            notes: [notes(model, data), model.selection_notes(data)].concat(),
            account: model.account(),
        }
    }
}

impl Request for Fit {
    const NAME: &'static str = "fit";
    type Reply = SavedModel;

    async fn run(self, problem: &Problem, job: &Job) -> Result<SavedModel> {
        Ok(SavedModel::new(&Model::fit(&self.recipe, &problem.data, job).await?, &problem.data))
    }
}

/// What was done to a file on its way into a model.
pub(crate) fn notes(model: &Model, data: &Dataset) -> Vec<String> {
    let unlabelled = data.len() - data.labels().labelled().len();
    let left_out =
        (unlabelled > 0).then(|| format!("Left out {} without a label.", count(unlabelled, "case")));
    left_out.into_iter().chain(model.notes(data)).map(|note| format!("{}: {note}", data.name)).collect()
}
