//! Starting runs and keeping their results.

use std::sync::Arc;

use leptos::prelude::*;
use serilab_core::{ErrorKind, Result};
use serilab_engine::{Evaluate, Recipe};

use super::Page;
use super::records::{DataSet, Record, Run, method_title};
use crate::browser::new_key;

impl Page {
    /// Trains on the current data set with each recipe in turn. Cancel skips the rest.
    pub fn train(self, recipes: Vec<Recipe>) {
        let Some(set) = self.current.get_untracked() else { return };
        self.notices.write().clear();
        self.chosen_model.set(None);
        self.attempt(async move {
            for recipe in recipes {
                match self.run(&set, recipe).await {
                    Err(error) if error.kind == ErrorKind::Cancelled => break,
                    outcome => outcome.unwrap_or_else(|error| self.complain(error)),
                }
            }
            Ok(())
        });
    }

    async fn run(self, set: &DataSet, recipe: Recipe) -> Result<()> {
        let title = format!("Training {} on {}", method_title(&recipe), set.name);
        let request = Evaluate { keep_model: true, ..Evaluate::new(recipe.complete()?) };
        let keys = set.scored_files();
        let reply = self
            .training
            .ask(&title, &request, self.workspace.blobs(&keys)?, self.seed.get_untracked().into())
            .await?;
        let model = reply.model.expect("the request kept its model");
        // The data set may have been removed while this ran.
        self.workspace.blobs(&keys)?;
        let run = Run {
            key: new_key(),
            set: set.name.clone(),
            number: untrack(|| self.workspace.runs(&set.name)).last().map_or(1, |last| last.number + 1),
            fitted_on: keys[0].clone(),
            scored_on: keys[keys.len() - 1].clone(),
            evaluation: reply.evaluation,
            card: model.card,
        };
        self.add(Record::Run(Arc::new(run)), serilab_worker::blob(&model.bytes)?);
        Ok(())
    }
}
