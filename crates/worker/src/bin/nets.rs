//! The workers that train and run networks on the CPU, and that explain any model. They load on first use.

use serilab_engine::explain::{ExplainCase, ExplainFile, FewerChannels, MapCases};
use serilab_engine::{Estimate, Evaluate, Extend, Predict};

const ANSWER: serilab_worker::Answerer = serilab_worker::any_of!(
    Estimate,
    Evaluate,
    Extend,
    Predict,
    ExplainCase,
    ExplainFile,
    MapCases,
    FewerChannels
);

serilab_worker::entry_points!(serilab_worker::Skills {
    read: |_, _, _| Err(serilab_worker::unknown("files")),
    answer: |name, request, problem, job| {
        Box::pin(serilab_worker::resumable(job, async |job| ANSWER(name, request, problem, job).await))
    },
    work: serilab_engine::explain::work_kind,
});
