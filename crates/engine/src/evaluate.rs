//! Scoring a recipe on cases that it has not seen.

use ndarray::Array2;
use serde::{Deserialize, Serialize};
use serilab_core::apart::BLOCKS;
use serilab_core::text::{listed, quoted};
use serilab_core::{Apart, Dataset, Error, Job, Keeps, Labels, Result, Unit, argmax, mean_vote};
use web_time::Instant;

use crate::fit::notes;
use crate::model::{holding, trainable};
use crate::validation::Duplicates;
use crate::{
    Evaluation, Members, Model, Outcome, Problem, Protocol, Recipe, Request, SavedModel, Scores, channels,
    validation,
};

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
        self.saved_after(&[], problem, job).await
    }
}

/// Picks channels by the training cases of a fold.
type Choose<'a> = &'a dyn Fn(&Dataset) -> Vec<usize>;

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
        let (mut evaluation, mut model) = self.with_channels(earlier, None, problem, job).await?;
        if self.keep_model {
            evaluation.stages = model.stages(&problem.data, job).await?;
            model = model.for_keeping(&problem.data.labelled(), Some(&evaluation));
        }
        Ok((evaluation, model))
    }

    pub(crate) async fn saved_after(
        &self,
        earlier: &[Model],
        problem: &Problem,
        job: &Job,
    ) -> Result<Evaluated> {
        let (evaluation, model) = self.after(earlier, problem, job).await?;
        Ok(Evaluated { evaluation, model: self.keep_model.then(|| SavedModel::new(&model, &problem.data)) })
    }

    pub(crate) async fn with_channels(
        &self,
        earlier: &[Model],
        choose: Option<Choose<'_>>,
        problem: &Problem,
        job: &Job,
    ) -> Result<(Evaluation, Model)> {
        let (recipe, train) = (self.recipe.complete()?, trainable(&problem.data)?);
        // Beside what a fit holds: the test cases, or the whole of which each fold is a copy.
        let job = &holding(job, problem.test.as_ref().unwrap_or(&problem.data).series().bytes(), &train)?;
        let mut trial = Trial {
            recipe,
            choose,
            seed: job.seed(),
            fit_seconds: 0.0,
            predict_seconds: 0.0,
            notes: Vec::new(),
            partial: false,
            duplicates: Duplicates::default(),
        };
        let Some(test) = &problem.test else {
            if !earlier.is_empty() {
                let problem =
                    "the earlier members have seen every case, so cross-validation cannot score them";
                return Err(Error::new(problem, "Supply a test file."));
            }
            return self.cross_validate(trial, &problem.data, &train, job).await;
        };
        let (test, labels) = &scorable(&train, test, &mut trial.notes)?;
        trial.duplicates = Duplicates::between(&train, &test.labelled());
        trial.notes.extend(validation::shared_groups_note(&train, test));
        let (model, votes) = trial.run(earlier, &train, &test.labelled(), job).await?;
        trial.notes.extend([&problem.data, test].into_iter().flat_map(|data| notes(&model, data)));
        trial.notes.extend(model.selection_notes(&train));
        let (rows, cases): (Vec<_>, Vec<_>) = labels.labelled().into_iter().enumerate().unzip();
        let sources = [test.groups(), test.origins().map(|origins| &origins.recordings)];
        let units =
            sources.into_iter().flatten().find(|source| source.names().len() > 1).map(Labels::members);
        let scored = Scored { file: test, labels, rows, cases, units: units.unwrap_or_default() };
        Ok((trial.finish(Protocol::TestFile, scored, &votes, &model), model))
    }

    /// Also returns the last model fitted. After a stop, that is the last one that was finished, if any.
    async fn cross_validate(
        &self,
        mut trial: Trial<'_>,
        file: &Dataset,
        train: &Dataset,
        job: &Job,
    ) -> Result<(Evaluation, Model)> {
        let apart = Apart::for_scoring(train, self.folds.max(BLOCKS));
        let folds = apart.folds(train, self.folds.max(1), job.seed());
        if folds.len() < 2 {
            return Err(Error::new(
                "cross-validation needs at least two folds",
                "Use more, or supply a test file.",
            ));
        }
        trial.notes.extend(validation::limits(train, &apart));
        let parts = folds.len() + usize::from(self.keep_model);
        let (mut votes, prints) = (Vec::new(), validation::fingerprints(train));
        trial.notes.extend(validation::twin_groups_note(train, &prints));
        let mut last: Option<(Model, usize)> = None;
        for (index, held_out) in folds.iter().enumerate() {
            let rest: Vec<usize> =
                (0..apart.cases.len()).filter(|case| held_out.binary_search(case).is_err()).collect();
            let [mut learned, scored] = [&rest, held_out].map(|places| picked(&apart.cases, places));
            trial.duplicates.purge(&prints, &mut learned, &scored);
            let job = job.part(index, parts).stage(&format!("Fold {} of {}", index + 1, folds.len()));
            let (model, found) =
                trial.run(&[], &train.select(&learned), &train.select(&scored), &job).await?;
            trial.partial = model.account().partial;
            if trial.partial && index > 0 {
                break;
            }
            votes.resize_with(found.len(), || {
                Array2::zeros((apart.cases.len(), train.labels().names().len()))
            });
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
            let whole = Model::fit_fold(
                &[],
                &trial.recipe,
                train,
                &job.part(folds.len(), parts).stage("Final model"),
            )
            .await?;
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
        let in_file = picked(&file.labels().labelled(), &apart.cases);
        let units = apart.units.iter().map(|unit| picked(&in_file, unit)).collect();
        let scored = Scored { file, labels: file.labels(), cases: picked(&in_file, &rows), rows, units };
        let protocol = Protocol::CrossValidation {
            folds: folds.len(),
            by_group: apart.unit == Unit::Group,
            held_out: apart.unit,
        };
        Ok((trial.finish(protocol, scored, &votes, &model), model))
    }
}

fn picked(cases: &[usize], places: &[usize]) -> Vec<usize> {
    places.iter().map(|&place| cases[place]).collect()
}

/// The cases of a file that were scored.
struct Scored<'a> {
    file: &'a Dataset,
    labels: &'a Labels,
    /// Each one's row in the votes, and its index in the file.
    rows: Vec<usize>,
    cases: Vec<usize>,
    /// The sets of the file's cases that are not independent.
    units: Vec<Vec<usize>>,
}

/// An evaluation in the making.
struct Trial<'a> {
    recipe: Recipe,
    choose: Option<Choose<'a>>,
    seed: u64,
    fit_seconds: f64,
    predict_seconds: f64,
    notes: Vec<String>,
    partial: bool,
    duplicates: Duplicates,
}

impl Trial<'_> {
    async fn run(
        &mut self,
        earlier: &[Model],
        train: &Dataset,
        test: &Dataset,
        job: &Job,
    ) -> Result<(Model, Vec<Array2<f64>>)> {
        let narrowed = self
            .choose
            .map(|choose| choose(train))
            .map(|kept| [train, test].map(|data| data.select_channels(&kept)));
        let [train, test] = narrowed.as_ref().map_or([train, test], <[_; 2]>::each_ref);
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

    fn finish(
        self,
        protocol: Protocol,
        scored: Scored<'_>,
        votes: &[Array2<f64>],
        model: &Model,
    ) -> Evaluation {
        let Scored { file, labels, rows, cases, units } = scored;
        let scored = |vote: &Array2<f64>| {
            Array2::from_shape_fn((rows.len(), vote.ncols()), |(row, class)| vote[(rows[row], class)])
        };
        let votes: Vec<_> = votes.iter().map(scored).collect();
        let probabilities = mean_vote(&votes);
        let outcome = |(&case, chances): (&usize, ndarray::ArrayView1<'_, f64>)| {
            let predicted = argmax(chances);
            let truth = labels.codes()[case].expect("the case is labelled");
            Outcome { case, truth, predicted, confidence: chances[predicted] }
        };
        let outcomes: Vec<Outcome> = cases.iter().zip(probabilities.rows()).map(outcome).collect();
        let truth: Vec<usize> = outcomes.iter().map(|outcome| outcome.truth).collect();
        let mut scores = Scores::new(labels.names(), &truth, probabilities.view());
        scores.allow_for(&validation::tallies(&units, &outcomes));
        let Self { recipe, seed, fit_seconds, predict_seconds, mut notes, partial, duplicates, .. } = self;
        notes.extend(duplicates.note());
        let account = model.account();
        Evaluation {
            recipe,
            seed,
            protocol,
            scores,
            groups: validation::by_group(file, &outcomes),
            units: units.into_iter().filter(|unit| unit.len() > 1).collect(),
            duplicates: duplicates.found,
            outcomes,
            fit_seconds,
            predict_seconds,
            notes: [notes, account.notes].concat(),
            histories: account.histories,
            device: account.device,
            members: Members::new(&votes, &truth, account.similarity),
            mix: account.mix,
            stages: Default::default(),
            partial: partial || account.partial,
        }
    }
}

/// The test file with the channels of the training data, and its labels coded as in training. Refuses a file that
/// cannot score this training data.
pub(crate) fn scorable(
    train: &Dataset,
    test: &Dataset,
    notes: &mut Vec<String>,
) -> Result<(Dataset, Labels)> {
    let test = channels::matched(train.series().channels(), train.channel_names(), test)?;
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
    Ok((test, labels))
}
