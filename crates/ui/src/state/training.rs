//! Starting runs and keeping their results.

use std::sync::Arc;

use leptos::prelude::*;
use serilab_core::{ErrorKind, Result};
use serilab_engine::{Evaluate, Recipe};

use super::Page;
use super::records::{DataSet, Record, Run, method_title};
use crate::browser::new_key;

impl Page {
    /// Trains on the current data set with each recipe in turn. A cancel or a stop skips the rest.
    pub fn train(self, recipes: Vec<Recipe>) {
        let Some(set) = self.current.get_untracked() else { return };
        self.notices.write().clear();
        self.chosen_model.set(None);
        self.attempt(async move {
            for recipe in recipes {
                match self.run(&set, recipe).await {
                    Err(error) if error.kind == ErrorKind::Cancelled => break,
                    Err(error) => self.complain(error),
                    Ok(run) if run.evaluation.partial => break,
                    Ok(_) => {}
                }
            }
            Ok(())
        });
    }

    pub fn evaluation(self, recipe: &Recipe) -> Result<Evaluate> {
        Ok(Evaluate { keep_model: true, ..Evaluate::new(recipe.complete()?) })
    }

    async fn run(self, set: &DataSet, recipe: Recipe) -> Result<Arc<Run>> {
        let title = format!("Training {} on {}", method_title(&recipe), set.name);
        let keys = set.scored_files();
        let (mut reply, note) =
            self.ask_method(self.training, (&title, &recipe), &self.evaluation(&recipe)?, &keys).await?;
        reply.evaluation.notes.extend(note);
        let model = reply.model.expect("the request kept its model");
        // The data set may have been removed while this ran.
        self.workspace.blobs(&keys)?;
        let run = Arc::new(Run {
            key: new_key(),
            set: set.name.clone(),
            number: untrack(|| self.workspace.runs(&set.name)).last().map_or(1, |last| last.number + 1),
            fitted_on: keys[0].clone(),
            scored_on: keys[keys.len() - 1].clone(),
            evaluation: reply.evaluation,
            card: model.card,
        });
        self.add(Record::Run(run.clone()), serilab_worker::blob(&model.bytes)?);
        Ok(run)
    }
}
