//! How a benchmark result was made. It stands in the result's line of parameters, as JSON.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    pub serilab: String,
    pub settings: BTreeMap<String, String>,
    /// Whether each run has its own stratified resample, and not the archive's split.
    pub resampled: bool,
    /// That of run 0. Later runs count up from it.
    pub first_seed: u64,
    /// A checksum of the data set's values and labels.
    pub data: u32,
}

impl Provenance {
    /// `None` for another tool's result.
    pub fn read(parameters: &str) -> Option<Self> {
        serde_json::from_str(parameters).ok()
    }

    pub fn write(&self) -> String {
        serde_json::to_string(self).expect("the fields are plain")
    }

    /// What keeps two results from belonging to one benchmark, if anything.
    pub fn conflict(&self, other: &Self, same_method: bool, same_dataset: bool) -> Option<String> {
        let mut keys = self.settings.keys().chain(other.settings.keys());
        // A result from before a setting existed ran without it.
        let values = |key| [self, other].map(|side| side.settings.get(key).map_or("none", String::as_str));
        let setting = keys.find(|&key| same_method && values(key)[0] != values(key)[1]);
        Some(match setting {
            Some(key) => {
                let [own, other] = values(key);
                format!("another `{key}` ({own}, against {other})")
            }
            None if self.resampled != other.resampled => (if self.resampled {
                "resamples, against the archive's split"
            } else {
                "the archive's split, against resamples"
            })
            .to_owned(),
            None if same_dataset && self.data != other.data => "other data of the same name".to_owned(),
            None if same_method && self.first_seed != other.first_seed => {
                format!("another seed ({}, against {})", self.first_seed, other.first_seed)
            }
            None if same_method && self.serilab != other.serilab => {
                format!("another Serilab ({}, against {})", self.serilab, other.serilab)
            }
            None => return None,
        })
    }
}
