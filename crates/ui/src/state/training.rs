//! Starting runs and keeping their results.

use std::sync::Arc;

use leptos::prelude::*;
use serilab_core::{ErrorKind, Result};
use serilab_engine::{Evaluate, Evaluated, Extend, Recipe};

use super::Page;
use super::records::{DataSet, Record, Run, method_title};
use crate::browser::new_key;

impl Page {
    /// Trains on the current data set with each recipe in turn. A cancel or a stop skips the rest.
    pub fn train(self, recipes: Vec<Recipe>) {
        self.train_with_seeds(
            recipes.into_iter().map(|recipe| (recipe, self.seed.get_untracked())).collect(),
        );
    }

    pub fn train_with_seeds(self, runs: Vec<(Recipe, u32)>) {
        let Some(set) = self.current.get_untracked() else { return };
        self.notices.write().clear();
        self.chosen_model.set(None);
        self.attempt(async move {
            for (recipe, seed) in runs {
                match self.run(&set, recipe, seed).await {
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
        let groups =
            self.current.get_untracked().map(|set| set.data.summary.groups).filter(|&groups| groups > 1);
        let folds = self.folds.get_untracked().or(groups).unwrap_or(Evaluate::DEFAULT_FOLDS);
        Ok(Evaluate { recipe: recipe.complete()?, folds, keep_model: true })
    }

    /// Makes a new run of `run`'s members and one more.
    pub fn add_member(self, run: Arc<Run>) {
        let (Some(set), Some(recipe)) = (self.current.get_untracked(), Recipe::adding_to([&run.card])) else {
            return;
        };
        self.seed.set(run.card.seed.try_into().unwrap_or(0));
        // Cross-validation keeps no fold's members, so it starts anew. The seed gives the same ones again.
        if run.fitted_on == run.scored_on {
            return self.train(vec![recipe]);
        }
        self.attempt(async move {
            let (title, keys) = (
                format!("Adding a member to {}", run.title()),
                [run.fitted_on.clone(), run.scored_on.clone()],
            );
            let request =
                Extend { model: self.training.after(&title, self.workspace.bytes(&run.key)).await? };
            let (mut reply, note): (Evaluated, _) = self
                .ask_method(self.training, (&title, &recipe, self.seed.get_untracked()), &request, &keys)
                .await?;
            reply
                .evaluation
                .histories
                .iter_mut()
                .zip(&run.evaluation.histories)
                .for_each(|(new, old)| new.clone_from(old));
            reply.evaluation.fit_seconds += run.evaluation.fit_seconds;
            reply.evaluation.partial |= run.evaluation.partial;
            self.keep(&set, &keys, (reply, note)).map(drop)
        });
    }

    async fn run(self, set: &DataSet, recipe: Recipe, seed: u32) -> Result<Arc<Run>> {
        let (title, keys) =
            (format!("Training {} on {}", method_title(&recipe), set.name), set.scored_files());
        self.keep(
            set,
            &keys,
            self.ask_method(self.training, (&title, &recipe, seed), &self.evaluation(&recipe)?, &keys)
                .await?,
        )
    }

    fn keep(
        self,
        set: &DataSet,
        keys: &[String],
        (mut reply, note): (Evaluated, Option<String>),
    ) -> Result<Arc<Run>> {
        reply.evaluation.notes.extend(note);
        let model = reply.model.expect("the request kept its model");
        // The data set may have been removed while this ran.
        self.workspace.blobs(keys)?;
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
