//! The details in which the two frameworks behind the papers differ.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Conventions {
    Keras,
    PyTorch,
}

impl Conventions {
    /// The bound on starting weights, for filters that each take `inputs` values and of which `outputs`
    /// touch each value. Keras's is that of Glorot and Bengio (2010).
    pub fn weight_limit(self, inputs: usize, outputs: usize) -> f32 {
        match self {
            Self::Keras => (6.0 / (inputs + outputs) as f32).sqrt(),
            Self::PyTorch => (inputs as f32).sqrt().recip(),
        }
    }

    pub fn norm_epsilon(self) -> f32 {
        if self == Self::Keras { 1e-3 } else { 1e-5 }
    }

    /// What each batch adds to the running statistics.
    pub fn momentum(self) -> f32 {
        if self == Self::Keras { 0.01 } else { 0.1 }
    }

    /// What turns a batch's variance over this many values into the one that is kept.
    pub fn variance_factor(self, values: usize) -> f32 {
        if self == Self::Keras { 1.0 } else { values as f32 / (values - 1).max(1) as f32 }
    }

    /// PyTorch adds its epsilon after dividing by `correction`, the root of the share of the squares seen.
    pub fn adam_epsilon(self, correction: f32) -> f32 {
        if self == Self::Keras { 1e-7 } else { 1e-8 * correction }
    }

    /// The loss that counts as progress from `mark`, and the epochs without it after which the rate falls.
    pub fn plateau(self, mark: f32, patience: usize) -> (f32, usize) {
        if self == Self::Keras { (mark - 1e-4, patience) } else { (mark * (1.0 - 1e-4), patience + 1) }
    }

    /// The weight of a case in an epoch's loss, which in PyTorch's custom is a mean of batch means.
    pub fn case_weight(self, batch: usize) -> f64 {
        if self == Self::Keras { 1.0 } else { 1.0 / batch as f64 }
    }

    pub fn is_better(self, loss: f32, least: f32) -> bool {
        loss < least || (self == Self::PyTorch && loss == least)
    }
}
