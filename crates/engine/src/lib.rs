//! The list of methods, and every use case as a typed request with a typed reply. The program and
//! the page are two thin faces of this crate.

mod card;
mod channels;
mod checkpoints;
mod class_weights;
pub mod comparison;
mod diagnose;
mod estimate;
mod evaluate;
mod evaluation;
pub mod examples;
pub mod explain;
mod extend;
pub mod figures;
mod fit;
mod html;
mod inspect;
mod methods;
mod model;
mod pipeline;
mod predict;
mod request;
mod scores;
mod sheet;
mod significance;
mod timeline;
mod validation;

pub use card::{ModelCard, TrainingData, Validation};
pub use checkpoints::{Checkpointer, Shelf};
pub use class_weights::CLASS_WEIGHTS;
pub use diagnose::{
    Align, Alignment, CaseMaps, Channel, DIAGNOSIS_PARAMS, Diagnose, Diagnosis, Difficulty, Finding,
    Illustrate, Illustrations, MappedCase, Measure, Picture, Portrait, Portraits, Portray, Relevance,
    RelevanceMap, Report, Survey, Surveyed, Verdict,
};
pub use estimate::Estimate;
pub use evaluate::{Evaluate, Evaluated};
pub use evaluation::{Evaluation, Members, Outcome, Protocol};
pub use extend::Extend;
pub use fit::{Fit, SavedModel};
pub use inspect::{CaseValues, Overview, ShowCases, Summary, Trace};
pub use methods::{Recipe, SPECS, params, spec, work_kind};
pub use model::Model;
pub use predict::{Place, Predict, Predictions};
pub use request::{Problem, Request};
pub use scores::{ClassScores, Scores};
pub use serilab_methods::networks::PRESET;
pub use sheet::{Entry, Sheet};
pub use timeline::{Segment, Timeline};
pub use validation::GroupScore;
