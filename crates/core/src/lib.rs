//! The types that every other Serilab crate shares. It knows nothing of files, clocks or screens.

pub mod apart;
mod dataset;
mod error;
pub mod folds;
mod job;
mod labels;
mod learning;
pub mod memory;
mod method;
pub mod order;
mod params;
mod random;
mod reading;
mod series;
mod tensors;
pub mod text;
mod threads;
pub mod wire;
mod work;

pub use apart::{Apart, Unit};
pub use dataset::Dataset;
pub use error::{Error, ErrorKind, Result};
pub use job::{Cancel, Job, Meter, Progress};
pub use labels::Labels;
pub use learning::{Account, Checkpoints, Device, Epoch, Fitness, History, Ingredient, Interim, News};
pub use method::{
    Accepts, Classifier, Fitting, Keeps, Load, Method, Preset, Spec, Training, argmax, mean_vote,
};
pub use params::{Param, ParamKind, Params, Value};
pub use random::{Random, random};
pub use reading::{Interval, Layout, Origins, Reading, Role, Window};
pub use series::Series;
pub use tensors::{Element, Tensor, TensorData, Tensors};
pub use work::{Batch, Pool, Runner, Work, WorkKind};
