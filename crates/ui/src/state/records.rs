//! What the workspace holds. These are stored as JSON, so a new field needs a default.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serilab_core::{Error, Result};
use serilab_engine::comparison::Results;
use serilab_engine::{Evaluation, ModelCard, Recipe, Summary};

/// Each record has a key and a blob: a stored data set for a file, nothing for results, and a model file otherwise.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Record {
    File(Arc<DataFile>),
    Run(Arc<Run>),
    Model(Arc<DroppedModel>),
    Results(Arc<DroppedResults>),
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct DataFile {
    pub key: String,
    /// The name of its data set.
    pub set: String,
    pub role: Role,
    pub summary: Summary,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Train,
    Test,
    /// Dropped on the Predict step, and so part of no data set.
    ToLabel,
}

#[derive(Serialize, Deserialize)]
pub struct Run {
    pub key: String,
    pub set: String,
    /// Counts up within its data set.
    pub number: usize,
    /// The keys of the file it was fitted on and of the file it was scored on.
    pub fitted_on: String,
    pub scored_on: String,
    pub evaluation: Evaluation,
    pub card: ModelCard,
}

#[derive(Serialize, Deserialize)]
pub struct DroppedModel {
    pub key: String,
    pub name: String,
    pub card: ModelCard,
}

#[derive(Serialize, Deserialize)]
pub struct DroppedResults {
    pub key: String,
    pub name: String,
    pub results: Results,
}

impl PartialEq for DroppedResults {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Record {
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("records are plain data")
    }

    pub fn from_json(json: &str) -> Result<Self> {
        let fix = "It was left untouched. A newer Serilab may have saved it.";
        serde_json::from_str(json).map_err(|_| Error::new("an item of the workspace could not be read", fix))
    }

    /// For a record that was just read, and so is not shared yet.
    pub fn move_to(&mut self, set: &str) {
        let own = match self {
            Self::File(file) => Arc::get_mut(file).map(|file| &mut file.set),
            Self::Run(run) => Arc::get_mut(run).map(|run| &mut run.set),
            _ => None,
        };
        own.into_iter().for_each(|own| set.clone_into(own));
    }

    pub fn key(&self) -> &str {
        match self {
            Self::File(file) => &file.key,
            Self::Run(run) => &run.key,
            Self::Model(model) => &model.key,
            Self::Results(results) => &results.key,
        }
    }

    /// The data set that it belongs to.
    pub fn set(&self) -> Option<&str> {
        match self {
            Self::File(file) if file.role != Role::ToLabel => Some(&file.set),
            Self::Run(run) => Some(&run.set),
            _ => None,
        }
    }
}

impl PartialEq for Run {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Run {
    /// Such as `Run 2: ROCKET`.
    pub fn title(&self) -> String {
        let stopped = if self.evaluation.partial { " (stopped early)" } else { "" };
        format!("Run {}: {}{stopped}", self.number, method_title(&self.evaluation.recipe))
    }

    /// The settings that differ from the defaults.
    pub fn changes(&self) -> String {
        let seed = (self.evaluation.seed != 0).then(|| format!("seed={}", self.evaluation.seed));
        self.evaluation.recipe.changes().into_iter().chain(seed).collect::<Vec<_>>().join(", ")
    }
}

pub fn method_title(recipe: &Recipe) -> &str {
    serilab_engine::spec(&recipe.method).map_or(&recipe.method, |spec| spec.title)
}

/// The files that share a name.
#[derive(Clone, PartialEq)]
pub struct DataSet {
    pub name: String,
    /// The training file, or a test file that is still alone.
    pub data: Arc<DataFile>,
    pub test: Option<Arc<DataFile>>,
}

impl DataSet {
    pub fn files(&self) -> impl Iterator<Item = &Arc<DataFile>> {
        [&self.data].into_iter().chain(&self.test)
    }

    /// The files that a score comes from: without a labelled test file, it is cross-validated.
    pub fn scored_files(&self) -> Vec<String> {
        let test = self.test.iter().filter(|test| !test.summary.classes.is_empty());
        [&self.data].into_iter().chain(test).map(|file| file.key.clone()).collect()
    }

    /// Training classes first, so that each keeps one colour everywhere.
    pub fn classes(&self) -> Vec<String> {
        let mut seen = std::collections::BTreeSet::new();
        let names = self.files().flat_map(|file| &file.summary.classes).map(|(name, _)| name);
        names.filter(|name| seen.insert(*name)).cloned().collect()
    }
}
