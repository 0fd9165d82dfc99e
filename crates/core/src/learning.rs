//! What a method that learns in stages shares with whoever runs it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Tensors;
use crate::text::percent;

/// Where networks compute. It changes no setting of a model, which runs on any device.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Device {
    /// A graphics card if there is a real one, and otherwise the processor.
    #[default]
    Auto,
    Cpu,
    /// Even one that is emulated in software.
    Gpu,
}

impl Device {
    pub const NAMES: [&str; 3] = ["auto", "cpu", "gpu"];

    pub fn named(name: &str) -> Option<Self> {
        let index = Self::NAMES.iter().position(|known| known.eq_ignore_ascii_case(name))?;
        Some([Self::Auto, Self::Cpu, Self::Gpu][index])
    }
}

/// One pass over the training cases.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Epoch {
    /// Over the batches, as they were learned from.
    pub training: Fitness,
    /// On the training cases that were set aside, if any.
    pub validation: Option<Fitness>,
    pub rate: f32,
    /// For likeness to earlier members, in an ensemble that seeks diversity.
    pub penalty: Option<f32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Fitness {
    pub loss: f32,
    pub accuracy: f32,
}

/// How one network learned.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct History {
    pub epochs: Vec<Epoch>,
    /// The index of the epoch whose weights the model holds.
    pub kept: Option<usize>,
}

/// How a fit went. A model file does not hold it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Account {
    /// One for each member of an ensemble. That of a member from an earlier model is empty.
    pub histories: Vec<History>,
    /// Whether it was stopped before its end.
    pub partial: bool,
    /// Where the last of it was computed.
    pub device: Option<String>,
    /// For each pair of members with feature maps, the mean cosine between their maps.
    pub similarity: Vec<Vec<f64>>,
    /// What a method that mixes others has mixed, the weightiest first.
    pub mix: Vec<Ingredient>,
    /// The channels that the method itself chose from those it was given, if it left any out.
    pub channels: Option<Vec<usize>>,
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Ingredient {
    pub name: String,
    /// Its share of the vote, from 0 to 1.
    pub weight: f64,
    /// On training cases that it had not seen, where there were any.
    pub accuracy: Option<f64>,
}

/// The answer that a stop would give now.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Interim {
    /// On held-out training cases, where there were any.
    pub accuracy: Option<f64>,
    pub members: usize,
    pub planned: usize,
}

impl fmt::Display for Interim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "So far {} of {} methods", self.members, self.planned)?;
        self.accuracy.map_or(Ok(()), |accuracy| {
            write!(f, ", right on {} of held-out training cases", percent(accuracy))
        })
    }
}

/// What happens during a job, beyond its progress.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum News {
    /// A fit begins, with this many members.
    Started(usize),
    /// Work on a member begins, or ends.
    Began(usize),
    Ended(usize),
    /// A member's latest epochs.
    Learned(usize, Vec<Epoch>),
    Interim(Interim),
    /// A sentence for the user that should not wait for the end.
    Note(String),
}

/// Keeps unfinished training, so that the same job can later go on from there.
pub trait Checkpoints: Send + Sync {
    fn load(&self, key: &str) -> Option<Tensors>;

    /// Called often, so it may pass over a state unless that is the `last` for its key.
    fn offer(&self, key: &str, last: bool, state: &dyn Fn() -> Tensors);
}
