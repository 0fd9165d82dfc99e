//! The types that every other Serilab crate shares. It knows nothing of files, clocks or screens.

mod dataset;
mod error;
mod job;
mod labels;
mod method;
mod params;
mod series;
mod tensors;
pub mod text;
pub mod wire;
mod work;

pub use dataset::Dataset;
pub use error::{Error, ErrorKind, Result};
pub use job::{Cancel, Job, Progress, Random, random};
pub use labels::Labels;
pub use method::{Accepts, Classifier, Fitting, Method, Spec, Training, argmax};
pub use params::{Param, ParamKind, Params, Value};
pub use series::Series;
pub use tensors::{Element, Tensor, TensorData, Tensors};
pub use work::{Batch, Pool, Runner, Work, WorkKind};
