//! The one list of methods. Help text, forms, validation and the conformance suite all read it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serilab_analysis::selection;
use serilab_core::text::{listed, quoted};
use serilab_core::{Error, Method, Param, Params, Result, Spec, WorkKind};
use serilab_methods::preprocess::{LENGTHS, NORMALIZE};
use serilab_methods::{neighbours, rocket};

/// The first is the default.
const METHODS: [Method; 3] = [rocket::METHOD, neighbours::DTW, neighbours::EUCLIDEAN];

/// Copied out at compile time, so that the page can list methods without linking their code.
pub const SPECS: [&Spec; METHODS.len()] = {
    let (mut specs, mut index) = ([METHODS[0].spec; METHODS.len()], 0);
    while index < specs.len() {
        specs[index] = METHODS[index].spec;
        index += 1;
    }
    specs
};

fn position(id: &str) -> Result<usize> {
    SPECS.iter().position(|spec| spec.id.eq_ignore_ascii_case(id)).ok_or_else(|| {
        let known = listed(SPECS.map(|spec| spec.id.to_owned()));
        Error::new(format!("there is no method {}", quoted(id)), format!("This Serilab has {known}."))
    })
}

pub fn spec(id: &str) -> Result<&'static Spec> {
    Ok(SPECS[position(id)?])
}

pub(crate) fn method(id: &str) -> Result<&'static Method> {
    Ok(&METHODS[position(id)?])
}

/// A method's own parameters, then those of the pipeline around it.
pub fn params(spec: &Spec) -> Vec<Param> {
    let shared = [Some(NORMALIZE), spec.accepts.unequal_lengths.then_some(LENGTHS)];
    spec.params.iter().copied().chain(shared.into_iter().flatten()).chain(selection::PARAMS).collect()
}

/// The code for work that reaches a worker under this name.
pub fn work_kind(name: &str) -> Result<WorkKind> {
    let found = METHODS
        .iter()
        .flat_map(|method| method.work)
        .chain(&crate::diagnose::WORK)
        .find(|kind| kind.name() == name);
    found
        .copied()
        .ok_or_else(|| Error::new(format!("a worker does not know the work {name}"), "Reload the page."))
}

/// A method and its settings, as a user gave them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub method: String,
    pub settings: BTreeMap<String, String>,
}

impl Default for Recipe {
    fn default() -> Self {
        Self::new(SPECS[0].id)
    }
}

impl Recipe {
    pub fn new(method: &str) -> Self {
        Self { method: method.to_owned(), settings: BTreeMap::new() }
    }

    #[must_use]
    pub fn set(mut self, key: &str, value: impl ToString) -> Self {
        self.settings.insert(key.to_ascii_lowercase(), value.to_string());
        self
    }

    pub fn check(&self) -> Result<Params> {
        Params::check(&params(spec(&self.method)?), &self.settings)
    }

    /// The same recipe with every default written out, so that it outlives a change of defaults.
    pub fn complete(&self) -> Result<Self> {
        Ok(Self { method: spec(&self.method)?.id.to_owned(), settings: self.check()?.settings() })
    }

    /// The recipe without any selection, and with: as it is set, or else the kind that suits this many channels.
    pub fn without_and_with_selection(&self, channels: usize) -> [Self; 2] {
        let (by_channel, by_step) = (selection::CHANNELS.key, selection::FEATURES.key);
        let is_on = |key| self.settings.get(key).is_some_and(|value| value != "none");
        let with = match channels {
            _ if is_on(by_channel) || is_on(by_step) => self.clone(),
            1 => self.clone().set(by_step, "f-test"),
            _ => self.clone().set(by_channel, "significant"),
        };
        [self.clone().set(by_channel, "none").set(by_step, "none"), with]
    }

    /// The settings that differ from the defaults, as `key=value`.
    pub fn changes(&self) -> Vec<String> {
        let defaults = Self::new(&self.method).complete().map(|recipe| recipe.settings).unwrap_or_default();
        let changed = self.settings.iter().filter(|&(key, value)| defaults.get(key) != Some(value));
        changed.map(|(key, value)| format!("{key}={value}")).collect()
    }
}
