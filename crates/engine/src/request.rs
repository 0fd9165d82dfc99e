//! The shape that every use case has.

use serilab_core::wire::Wire;
use serilab_core::{Dataset, Job, Result};

/// The data that a request is about.
#[derive(Debug, Clone)]
pub struct Problem {
    pub data: Dataset,
    /// Held-out cases. They are only ever scored or described: nothing is fitted or chosen on them.
    pub test: Option<Dataset>,
}

impl Problem {
    /// The memory that its values take.
    pub(crate) fn bytes(&self) -> f64 {
        self.data.series().bytes() + self.test.as_ref().map_or(0.0, |test| test.series().bytes())
    }
}

impl From<Dataset> for Problem {
    fn from(data: Dataset) -> Self {
        Self { data, test: None }
    }
}

/// A question about a problem. It and its reply can cross to a web worker.
pub trait Request: Wire {
    const NAME: &'static str;
    type Reply: Wire;

    fn run(self, problem: &Problem, job: &Job) -> impl Future<Output = Result<Self::Reply>>;
}
