//! A model is its whole pipeline: preprocessing and a classifier, fitted together and saved together.

use ndarray::Array2;
use serilab_analysis::Sample;
use serilab_analysis::familiarity::Familiarity;
use serilab_core::text::{count, quoted};
use serilab_core::{Account, Apart, Classifier, Dataset, Error, Job, Result, Tensors, Training, mean_vote};
use serilab_formats::container::Container;
use serilab_methods::networks::STRUCTURAL;
use serilab_methods::preprocess::NORMALIZE;

use crate::class_weights::ClassWeights;
use crate::methods::{loader, method};
use crate::pipeline::Pipeline;
use crate::{Evaluation, ModelCard, Predictions, Recipe, TrainingData, channels};

const CONTAINER: Container = Container { kind: "model", version: 1 };
const FAMILIARITY: &str = "familiarity.";
const MOST_CLASSES: usize = 2_000;

pub struct Model {
    card: ModelCard,
    pub(crate) pipeline: Pipeline,
    pub(crate) classifier: Box<dyn Classifier>,
    class_weights: ClassWeights,
    familiarity: Option<Familiarity>,
}

impl ModelCard {
    /// The card of a model file that is whole and not from a newer Serilab.
    pub fn read(bytes: &[u8]) -> Result<Self> {
        Ok(CONTAINER.unpack(bytes)?.0)
    }
}

impl Model {
    /// Fits on the labelled cases of `data`.
    pub async fn fit(recipe: &Recipe, data: &Dataset, job: &Job) -> Result<Self> {
        Self::fit_after(&[], recipe, data, job).await
    }

    /// Fits an ensemble whose first members are those of `earlier` models of the same data. The recipe's
    /// `members` counts them too: see [`Recipe::adding_to`].
    pub async fn fit_after(earlier: &[Self], recipe: &Recipe, data: &Dataset, job: &Job) -> Result<Self> {
        let train = trainable(data)?;
        Ok(Self::fit_fold(earlier, recipe, &train, job).await?.for_keeping(&train, None))
    }

    /// Adds what only a model that is put to work needs: its score, and what its labelled training cases are like.
    pub(crate) fn for_keeping(mut self, train: &Dataset, evaluation: Option<&Evaluation>) -> Self {
        let apart = Apart::for_fitting(train);
        let train = apart.of(train);
        let (targets, classes) =
            (train.labels().codes().iter().flatten().copied().collect(), self.card.classes.len());
        let series = self.pipeline.completed(train.series());
        let training = Training { series, targets, classes, units: apart.units, earlier: Vec::new() };
        self.familiarity = Familiarity::fit(&training, self.card.seed);
        self.card.validation = evaluation.map(Into::into);
        self
    }

    /// Fits on part of a `trainable` data set, in which some classes may have no case.
    pub(crate) async fn fit_fold(
        earlier: &[Self],
        recipe: &Recipe,
        data: &Dataset,
        job: &Job,
    ) -> Result<Self> {
        let apart = Apart::for_fitting(data);
        let data = &apart.of(data);
        let (method, params, series) = (method(&recipe.method)?, recipe.check()?, data.series());
        if series.channels() > 1 && !method.spec.accepts.multichannel {
            let problem =
                format!("`{}` takes one channel, and the data has {}", method.spec.id, series.channels());
            return Err(Error::new(problem, "Choose another method.").in_file(&data.name));
        }
        let (targets, classes): (Vec<_>, _) =
            (data.labels().codes().iter().flatten().copied().collect(), data.labels().names().len());
        // The cases, and their preprocessed copy.
        let job = holding(job, 2.0 * series.bytes(), data)?;
        let [selecting, fitting] = job.split([if method.spec.network { 0.0 } else { 1.0 }, 19.0]);
        let sample = Sample { series: series.clone(), targets: targets.clone(), classes };
        let (pipeline, prepared) = Pipeline::fit(method.spec, &params, sample, &selecting)
            .await
            .map_err(|error| error.in_file(&data.name))?;
        let mut card = ModelCard {
            recipe: recipe.complete()?,
            seed: job.seed(),
            classes: data.labels().names().to_vec(),
            channels: series.channels(),
            channel_names: data.channel_names().map(<[String]>::to_vec),
            reading: data.reading.clone(),
            training_cases: data.len(),
            data: Some(TrainingData::of(data)),
            validation: None,
            partial: false,
            written_by: env!("CARGO_PKG_VERSION").to_owned(),
        };
        let earlier =
            earlier.iter().map(|model| model.members_for(&card, &pipeline)).collect::<Result<_>>()?;
        let training = Training { series: prepared, targets, classes, units: apart.units, earlier };
        let classifier = (method.fit)(&params, &training, &fitting).await?;
        card.partial = classifier.account().partial;
        if method.spec.network {
            // A stop may have left fewer than were asked for.
            card.recipe = card.recipe.set("members", classifier.account().histories.len());
        }
        let class_weights = ClassWeights::new(&params, &training.class_sizes());
        Ok(Self { card, pipeline, classifier, class_weights, familiarity: None })
    }

    /// Its classifier's tensors, if its members can join a model with this card and pipeline.
    fn members_for(&self, card: &ModelCard, pipeline: &Pipeline) -> Result<Tensors> {
        let differs = |key: &&str| self.card.recipe.settings.get(*key) != card.recipe.settings.get(*key);
        let [mut own, mut other, mut members] = Default::default();
        self.pipeline.save(&mut own);
        pipeline.save(&mut other);
        let (problem, fix) = if !(self.card.recipe.is_network() && card.recipe.is_network()) {
            ("only networks have members to add to".to_owned(), "Choose a network, such as `lite-diverse`.")
        } else if let Some(key) = STRUCTURAL.into_iter().chain([NORMALIZE.key]).find(differs) {
            (
                format!("an earlier model has another `{key}`"),
                "Leave that setting out, or use models that agree on it.",
            )
        } else if own != other
            || (&self.card.classes, self.card.training_cases) != (&card.classes, card.training_cases)
        {
            (
                "an earlier model was trained on other cases".to_owned(),
                "Use the training file that it was fitted on.",
            )
        } else {
            self.classifier.save(&mut members);
            return Ok(members);
        };
        Err(Error::new(problem, fix))
    }

    pub fn card(&self) -> &ModelCard {
        &self.card
    }

    /// How the fit went. Empty for a model that was loaded.
    pub fn account(&self) -> Account {
        self.classifier.account()
    }

    pub async fn predict(&self, data: &Dataset, job: &Job) -> Result<Predictions> {
        let data = &self.matched(data)?;
        let probabilities = mean_vote(&self.votes(data, job).await?);
        let mut notes = self.notes(data);
        notes.extend(self.card.partial.then(|| "This model's training was stopped early.".to_owned()));
        Ok(Predictions::new(&self.card.classes, &probabilities, self.strangeness(data)?, data, notes))
    }

    /// Per case, a number that is above 1 where it is unlike the training cases. Empty if the model cannot tell.
    pub(crate) fn strangeness(&self, data: &Dataset) -> Result<Vec<f64>> {
        let Some(familiarity) = &self.familiarity else { return Ok(Vec::new()) };
        Ok(familiarity.strangeness(&self.pipeline.completed(self.matched(data)?.series())))
    }

    pub(crate) async fn votes(&self, data: &Dataset, job: &Job) -> Result<Vec<Array2<f64>>> {
        let series =
            self.pipeline.apply(self.matched(data)?.series()).map_err(|error| error.in_file(&data.name))?;
        let mut votes = self.classifier.votes(&series, &job.clone().stage("Labelling cases")).await?;
        self.class_weights.apply(&mut votes);
        Ok(votes)
    }

    /// `data` with the model's channels in the model's order.
    pub(crate) fn matched(&self, data: &Dataset) -> Result<Dataset> {
        if self.card.reading.as_ref().zip(data.reading.as_ref()).is_some_and(|(own, other)| !own.suits(other))
        {
            let problem = "it was read with other windows or another rate than the training data";
            return Err(Error::new(problem, "Open it again, with the same settings.").in_file(&data.name));
        }
        channels::matched(self.card.channels, self.card.channel_names.as_deref(), data)
    }

    /// What preprocessing does to `data` beyond scaling it, as sentences for the user.
    pub fn notes(&self, data: &Dataset) -> Vec<String> {
        self.matched(data).map(|data| self.pipeline.notes(data.series())).unwrap_or_default()
    }

    /// Which channels and steps of its training data the model kept, as sentences for the user.
    pub fn selection_notes(&self, train: &Dataset) -> Vec<String> {
        self.pipeline.selection_notes(train, self.account().channels)
    }

    /// The bytes of a model file.
    pub fn save(&self) -> Vec<u8> {
        self.pack(&self.card, &*self.classifier)
    }

    /// For a member that this fit trained, model files of it alone: with its best weights and with its last.
    pub fn save_member(&self, index: usize) -> Option<[Vec<u8>; 2]> {
        let card = ModelCard {
            recipe: self.card.recipe.clone().set("members", 1),
            validation: None,
            ..self.card.clone()
        };
        Some(self.classifier.member_alone(index)?.map(|member| self.pack(&card, &*member)))
    }

    fn pack(&self, card: &ModelCard, classifier: &dyn Classifier) -> Vec<u8> {
        let mut tensors = Tensors::default();
        self.pipeline.save(&mut tensors);
        classifier.save(&mut tensors);
        self.class_weights.save(&mut tensors);
        tensors.nest(FAMILIARITY, &|tensors| {
            self.familiarity.iter().for_each(|familiarity| familiarity.save(tensors))
        });
        CONTAINER.pack(card, &tensors)
    }

    pub fn load(bytes: &[u8]) -> Result<Self> {
        let (card, mut tensors): (ModelCard, _) = CONTAINER.unpack(bytes)?;
        let newer = |error: Error| {
            Error::new(error.problem, "The model was probably saved by a newer Serilab: update to open it.")
        };
        let (params, (spec, load)) = (card.recipe.check().map_err(newer)?, loader(&card.recipe.method)?);
        if card.channel_names.as_ref().is_some_and(|names| names.len() != card.channels) {
            return Err(Error::damaged("its channels do not match their names"));
        }
        if !(1..=MOST_CLASSES).contains(&card.classes.len()) {
            return Err(Error::damaged("its list of classes is impossible"));
        }
        let pipeline = Pipeline::load(spec, &params, &mut tensors, card.channels)?;
        let classifier = load(&params, &mut tensors, pipeline.channels(), card.classes.len())?;
        let class_weights = ClassWeights::load(&params, &mut tensors, card.classes.len())?;
        let familiarity = Familiarity::load(&mut tensors.unnest(FAMILIARITY), pipeline.channels())?;
        Ok(Self { card, pipeline, classifier, class_weights, familiarity })
    }
}

/// The job, once it is clear that training on `data` can hold these bytes too.
pub(crate) fn holding(job: &Job, bytes: f64, data: &Dataset) -> Result<Job> {
    let what = format!(
        "training on {} of {}",
        count(data.len(), "case"),
        count(data.series().channels(), "channel")
    );
    job.holding(bytes, &what, "Use fewer cases or channels.").map_err(|error| error.in_file(&data.name))
}

/// The labelled cases of `data`, if a classifier can be learned from them.
pub(crate) fn trainable(data: &Dataset) -> Result<Dataset> {
    let (problem, fix) = match data.labels().names() {
        [] => (
            "no case has a class label".to_owned(),
            "Choose the column that holds the classes (--label COLUMN), or train on a labelled file. A trained model can \
             then label this one.",
        ),
        [only] => {
            (format!("every case has the class {}", quoted(only)), "Use data with at least two classes.")
        }
        names if names.len() > MOST_CLASSES => (
            format!("there are {}, and the limit is {MOST_CLASSES}", count(names.len(), "class")),
            "Check that the labels are classes, and not identifiers or measurements.",
        ),
        _ => return Ok(data.labelled()),
    };
    Err(Error::new(problem, fix).in_file(&data.name))
}
