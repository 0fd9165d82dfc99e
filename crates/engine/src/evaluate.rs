//! Scoring a recipe on cases that it has not seen.

use ndarray::Array2;
use serde::{Deserialize, Serialize};
use serilab_core::text::{listed, quoted};
use serilab_core::{Dataset, Error, Job, Keeps, Labels, Result, argmax, mean_vote};
use web_time::Instant;

use crate::fit::notes;
use crate::model::{check_channels, trainable};
use crate::{Evaluation, Members, Model, Outcome, Problem, Protocol, Recipe, Request, SavedModel, Scores};

/// Scores on the problem's test cases, or by cross-validation if it has none.
#[derive(Serialize, Deserialize)]
pub struct Evaluate {
    pub recipe: Recipe,
    pub folds: usize,
    /// Whether to also return a model fitted on all training cases.
    pub keep_model: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Evaluated {
    pub evaluation: Evaluation,
    pub model: Option<SavedModel>,
}

impl Request for Evaluate {
    const NAME: &'static str = "evaluate";
    type Reply = Evaluated;

    async fn run(self, problem: &Problem, job: &Job) -> Result<Evaluated> {
        let (evaluation, model) = self.after(&[], problem, job).await?;
        Ok(Evaluated { evaluation, model: self.keep_model.then(|| SavedModel::new(&model, &problem.data)) })
    }
}

impl Evaluate {
    pub const DEFAULT_FOLDS: usize = 5;

    pub fn new(recipe: Recipe) -> Self {
        Self { recipe, folds: Self::DEFAULT_FOLDS, keep_model: false }
    }

    /// How many times over it learns the training cases.
    pub fn fits(&self, has_test: bool) -> usize {
        if has_test { 1 } else { self.folds.saturating_sub(1) + usize::from(self.keep_model) }
    }

    /// Runs with the members of `earlier` models as the first ones, and also gives the last model fitted.
    pub async fn after(
        &self,
        earlier: &[Model],
        problem: &Problem,
        job: &Job,
    ) -> Result<(Evaluation, Model)> {
        let (recipe, train) = (self.recipe.complete()?, trainable(&problem.data)?);
        let mut trial = Trial {
            recipe,
            seed: job.seed(),
            fit_seconds: 0.0,
            predict_seconds: 0.0,
            notes: Vec::new(),
            partial: false,
        };
        let Some(test) = &problem.test else {
            if !earlier.is_empty() {
                let problem =
                    "the earlier members have seen every case, so cross-validation cannot score them";
                return Err(Error::new(problem, "Supply a test file."));
            }
            return self.cross_validate(trial, &problem.data, &train, job).await;
        };
        let labels = test_labels(&train, test, &mut trial.notes)?;
        let (model, votes) = trial.run(earlier, &train, &test.labelled(), job).await?;
        trial.notes.extend([&problem.data, test].into_iter().flat_map(|data| notes(&model, data)));
        trial.notes.extend(model.selection_notes(&train));
        let rows: Vec<usize> = (0..votes[0].nrows()).collect();
        Ok((trial.finish(Protocol::TestFile, &labels, (&votes, &rows), &model), model))
    }

    /// Also returns the last model fitted. After a stop, that is the last one that was finished, if any.
    async fn cross_validate(
        &self,
        mut trial: Trial,
        file: &Dataset,
        train: &Dataset,
        job: &Job,
    ) -> Result<(Evaluation, Model)> {
        let folds = train.folds(self.folds.max(1), job.seed());
        if folds.len() < 2 {
            let problem = "cross-validation needs at least two folds, and so at least two groups";
            return Err(
                Error::new(problem, "Supply a test file, or data from more groups.").in_file(&file.name)
            );
        }
        let rare =
            train.labels().names().iter().zip(train.labels().counts()).filter(|(_, cases)| *cases == 1);
        let rare = listed(rare.map(|(class, _)| quoted(class)));
        if !rare.is_empty() {
            trial.notes.push(format!("A class with one case is always wrong in cross-validation: {rare}."));
        }
        let parts = folds.len() + usize::from(self.keep_model);
        let mut votes = Vec::new();
        let mut last: Option<(Model, usize)> = None;
        for (index, held_out) in folds.iter().enumerate() {
            let rest: Vec<usize> =
                (0..train.len()).filter(|case| held_out.binary_search(case).is_err()).collect();
            let job = job.part(index, parts).stage(&format!("Fold {} of {}", index + 1, folds.len()));
            let (model, found) = trial.run(&[], &train.select(&rest), &train.select(held_out), &job).await?;
            trial.partial = model.account().partial;
            if trial.partial && index > 0 {
                break;
            }
            votes.resize_with(found.len(), || Array2::zeros((train.len(), train.labels().names().len())));
            for (vote, found) in votes.iter_mut().zip(&found) {
                held_out.iter().zip(found.rows()).for_each(|(&case, row)| vote.row_mut(case).assign(&row));
            }
            if index == 0 {
                trial.notes.extend(notes(&model, file));
            }
            last = Some((model, index + 1));
            if trial.partial {
                break;
            }
        }
        let (mut model, done) = last.expect("the first fold always counts");
        if self.keep_model && !trial.partial {
            let whole =
                Model::fit(&trial.recipe, train, &job.part(folds.len(), parts).stage("Final model")).await?;
            trial.partial = whole.account().partial;
            if !trial.partial {
                let selected = whole.selection_notes(train).into_iter();
                trial
                    .notes
                    .extend(selected.map(|note| {
                        format!("Each fold made its own selection. For the final model: {note}")
                    }));
                model = whole;
            }
        }
        if trial.partial {
            trial.notes.push(format!(
                "Stopped early: the score covers {done} of {} folds, and the model is that of fold {done}, which \
                 has not seen every case.",
                folds.len()
            ));
        }
        let mut rows = folds[..done].concat();
        rows.sort_unstable();
        let protocol = Protocol::CrossValidation { folds: folds.len(), by_group: train.groups().is_some() };
        Ok((trial.finish(protocol, file.labels(), (&votes, &rows), &model), model))
    }
}

/// An evaluation in the making.
struct Trial {
    recipe: Recipe,
    seed: u64,
    fit_seconds: f64,
    predict_seconds: f64,
    notes: Vec<String>,
    partial: bool,
}

impl Trial {
    async fn run(
        &mut self,
        earlier: &[Model],
        train: &Dataset,
        test: &Dataset,
        job: &Job,
    ) -> Result<(Model, Vec<Array2<f64>>)> {
        let passes = match crate::spec(&self.recipe.method)? {
            spec if spec.network => 3 * self.recipe.check()?.integer("epochs"),
            // A method that keeps its training data does its work when it predicts.
            spec if spec.keeps == Keeps::Cases => 0,
            _ => 2,
        };
        let fit_cost = passes as f64 * train.len() as f64;
        let [fitting, predicting] = job.split([fit_cost, test.len() as f64]);
        let start = Instant::now();
        let model = Model::fit_fold(earlier, &self.recipe, train, &fitting).await?;
        let fitted = Instant::now();
        let votes = model.votes(test, &predicting).await?;
        self.fit_seconds += (fitted - start).as_secs_f64();
        self.predict_seconds += fitted.elapsed().as_secs_f64();
        Ok((model, votes))
    }

    /// Each vote has a row for each labelled case of `labels`, of which `rows` were scored.
    fn finish(
        self,
        protocol: Protocol,
        labels: &Labels,
        (votes, rows): (&[Array2<f64>], &[usize]),
        model: &Model,
    ) -> Evaluation {
        let scored = |vote: &Array2<f64>| {
            Array2::from_shape_fn((rows.len(), vote.ncols()), |(row, class)| vote[(rows[row], class)])
        };
        let votes: Vec<_> = votes.iter().map(scored).collect();
        let (probabilities, labelled) = (mean_vote(&votes), labels.labelled());
        let outcome = |(&row, chances): (&usize, ndarray::ArrayView1<'_, f64>)| {
            let (case, predicted) = (labelled[row], argmax(chances));
            let truth = labels.codes()[case].expect("the case is labelled");
            Outcome { case, truth, predicted, confidence: chances[predicted] }
        };
        let outcomes: Vec<Outcome> = rows.iter().zip(probabilities.rows()).map(outcome).collect();
        let truth: Vec<usize> = outcomes.iter().map(|outcome| outcome.truth).collect();
        let scores = Scores::new(labels.names(), &truth, probabilities.view());
        let Self { recipe, seed, fit_seconds, predict_seconds, notes, partial } = self;
        let account = model.account();
        Evaluation {
            recipe,
            seed,
            protocol,
            scores,
            outcomes,
            fit_seconds,
            predict_seconds,
            notes: [notes, account.notes].concat(),
            histories: account.histories,
            device: account.device,
            members: Members::new(&votes, &truth, account.similarity),
            mix: account.mix,
            partial: partial || account.partial,
        }
    }
}

/// The test file's labels, coded as in training. Refuses a file that cannot score this training data.
pub(crate) fn test_labels(train: &Dataset, test: &Dataset, notes: &mut Vec<String>) -> Result<Labels> {
    check_channels(train.series().channels(), train.channel_names(), test)?;
    if test.labels().names().is_empty() {
        let fix = "Leave it out to cross-validate, and label it with the trained model afterwards.";
        return Err(Error::new("the test file has no class labels to score against", fix).in_file(&test.name));
    }
    let known = train.labels().names();
    let labels = test.labels().recoded(known);
    let names = |names: &[String]| listed(names.iter().map(|name| quoted(name)));
    let strangers = &labels.names()[known.len()..];
    if strangers.len() == test.labels().names().len() {
        let problem = format!(
            "its classes ({}) are not those of the training data ({})",
            names(strangers),
            names(known)
        );
        return Err(Error::new(problem, "Spell the labels alike in both files.").in_file(&test.name));
    }
    if !strangers.is_empty() {
        notes.push(format!(
            "Test cases of a class that is not in the training data count as wrong: {}.",
            names(strangers)
        ));
    }
    Ok(labels)
}
