//! The one list of methods. Help text, forms, validation and the conformance suite all read it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serilab_analysis::selection;
use serilab_core::text::quoted;
use serilab_core::{Error, Load, Method, Param, Params, Result, Spec, WorkKind};
use serilab_methods::preprocess::{LENGTHS, NORMALIZE};
use serilab_methods::{family, neighbours, networks, quant};

use crate::{CLASS_WEIGHTS, ModelCard};

/// The first is the default.
const METHODS: [Method; 9] = [
    serilab_auto::METHOD,
    family::ROCKET,
    family::MINIROCKET,
    family::MULTIROCKET,
    family::HYDRA,
    family::MULTIROCKET_HYDRA,
    quant::METHOD,
    neighbours::DTW,
    neighbours::EUCLIDEAN,
];

#[cfg(feature = "nets")]
const NETWORKS: &[Method] = &serilab_nets::METHODS;
#[cfg(not(feature = "nets"))]
const NETWORKS: &[Method] = &[];

/// Copied out at compile time, so that the page can list methods without linking their code.
pub const SPECS: [&Spec; METHODS.len() + networks::SPECS.len()] = {
    let (mut specs, mut index) = ([METHODS[0].spec; _], 0);
    while index < specs.len() {
        specs[index] =
            if index < METHODS.len() { METHODS[index].spec } else { networks::SPECS[index - METHODS.len()] };
        index += 1;
    }
    specs
};

fn linked() -> impl Iterator<Item = &'static Method> {
    METHODS.iter().chain(NETWORKS)
}

pub fn spec(id: &str) -> Result<&'static Spec> {
    SPECS.into_iter().find(|spec| spec.id.eq_ignore_ascii_case(id)).ok_or_else(|| {
        let known = SPECS.map(|spec| spec.id).join(", ");
        Error::new(format!("there is no method {}", quoted(id)), format!("This Serilab has {known}."))
    })
}

/// Copied out at compile time, so that a program that only predicts links no training.
const LOADERS: [Load; METHODS.len() + NETWORKS.len()] = {
    let (mut loaders, mut index) = ([METHODS[0].load; _], 0);
    while index < loaders.len() {
        loaders[index] =
            if index < METHODS.len() { METHODS[index].load } else { NETWORKS[index - METHODS.len()].load };
        index += 1;
    }
    loaders
};

/// A method's place in the list, if this build has its code.
fn place(id: &str) -> Result<usize> {
    let id = spec(id)?.id;
    SPECS[..LOADERS.len()].iter().position(|spec| spec.id == id).ok_or_else(|| {
        Error::new(format!("this build cannot run `{id}`"), "Switch on the engine's `nets` feature.")
    })
}

pub(crate) fn method(id: &str) -> Result<&'static Method> {
    place(id).map(|place| linked().nth(place).expect("the lists have one order"))
}

pub(crate) fn loader(id: &str) -> Result<(&'static Spec, Load)> {
    place(id).map(|place| (SPECS[place], LOADERS[place]))
}

/// A method's own parameters, then those of the pipeline around it, which it may declare in its own way.
pub fn params(spec: &Spec) -> Vec<Param> {
    let lengths = spec.accepts.unequal_lengths.then_some(LENGTHS);
    let shared: Vec<Param> =
        [NORMALIZE].into_iter().chain(lengths).chain(selection::PARAMS).chain([CLASS_WEIGHTS]).collect();
    let find = |among: &[Param], key| among.iter().copied().find(|param| param.key == key);
    let own = spec.params.iter().copied().filter(|param| find(&shared, param.key).is_none());
    own.chain(shared.iter().map(|&param| find(spec.params, param.key).unwrap_or(param))).collect()
}

/// The code for work that reaches a worker under this name.
pub fn work_kind(name: &str) -> Result<WorkKind> {
    WorkKind::find(name, linked().flat_map(|method| method.work).chain(&crate::diagnose::WORK))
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
        Params::check(&params(spec(&self.method)?), &self.with_preset())
    }

    /// The settings, over those of the preset that they name.
    pub fn with_preset(&self) -> BTreeMap<String, String> {
        let presets = spec(&self.method).map_or(&[][..], |spec| spec.presets);
        let name = self.settings.get(networks::PRESET).map_or("", |name| name.trim());
        let preset = presets.iter().filter(|preset| preset.name.eq_ignore_ascii_case(name));
        let pairs =
            preset.flat_map(|preset| preset.settings.split(' ')).filter_map(|pair| pair.split_once('='));
        let mut settings = self.settings.clone();
        pairs.for_each(|(key, value)| _ = settings.entry(key.to_owned()).or_insert(value.to_owned()));
        settings
    }

    /// The settings of this recipe that `method` also has, for that method.
    #[must_use]
    pub fn with_method(mut self, method: &str) -> Self {
        let declared = spec(method).map(params).unwrap_or_default();
        self.settings
            .retain(|key, value| declared.iter().any(|param| param.key == key && param.parse(value).is_ok()));
        Self { method: method.to_owned(), ..self }
    }

    /// The first model's recipe, with one member more than all of them have. `None` without a model.
    pub fn adding_to<'a>(earlier: impl IntoIterator<Item = &'a ModelCard>) -> Option<Self> {
        let mut recipes = earlier.into_iter().map(|card| &card.recipe).peekable();
        let first = Self::clone(recipes.peek()?);
        Some(first.set("members", 1 + recipes.map(Self::members).sum::<usize>()))
    }

    /// For a plain LITE ensemble the diverse one with the same settings, and the other way round.
    pub fn twin(&self) -> Option<Self> {
        let pair = [networks::LITE.id, networks::LITE_DIVERSE.id];
        self.clone().with_method(pair[1 - pair.iter().position(|&id| id == self.method)?]).complete().ok()
    }

    pub fn members(&self) -> usize {
        self.check().ok().filter(|params| params.has("members")).map_or(1, |params| params.integer("members"))
    }

    pub fn is_network(&self) -> bool {
        spec(&self.method).is_ok_and(|spec| spec.network)
    }

    /// Whether a stop makes it finish early with what it has.
    pub fn can_stop(&self) -> bool {
        self.is_network() || self.method.eq_ignore_ascii_case(SPECS[0].id)
    }

    /// The same recipe with every default written out, so that it outlives a change of defaults.
    pub fn complete(&self) -> Result<Self> {
        Ok(Self { method: spec(&self.method)?.id.to_owned(), settings: self.check()?.settings() })
    }

    /// The recipe without any selection, and with: as it is set, or else the kind that suits this many channels.
    pub fn without_and_with_selection(&self, channels: usize) -> [Self; 2] {
        let (by_channel, by_step) = (selection::CHANNELS.key, selection::FEATURES.key);
        let is_on = |key| self.settings.get(key).is_some_and(|value| selection::selects(value));
        let with = match channels {
            _ if is_on(by_channel) || is_on(by_step) => self.clone(),
            1 => self.clone().set(by_step, "f-test"),
            _ => self.clone().set(by_channel, "significant"),
        };
        [self.clone().set(by_channel, "none").set(by_step, "none"), with]
    }

    /// The preset, and the settings that differ from its own or from the defaults, as `key=value`.
    pub fn changes(&self) -> Vec<String> {
        let mut preset = self.clone();
        preset.settings.retain(|key, _| key == networks::PRESET);
        let [plain, preset] =
            [Self::new(&self.method), preset].map(|recipe| recipe.complete().unwrap_or(recipe).settings);
        let defaults = |key: &str| if key == networks::PRESET { &plain } else { &preset };
        let changed = self.settings.iter().filter(|&(key, value)| defaults(key).get(key) != Some(value));
        changed.map(|(key, value)| format!("{key}={value}")).collect()
    }
}
