//! Classify time series with one or many channels.
//!
//! ```
//! use serilab::{Job, Model, Recipe, block_on};
//!
//! let file = b"@classLabel true rise fall\n@data\n1,2,3,4:rise\n4,3,2,1:fall";
//! let train = serilab::formats::read("train.ts", file, &Default::default())?;
//! let fresh = serilab::formats::read("new.ts", b"@data\n10,30,50,90", &Default::default())?;
//!
//! let job = Job::new(0);
//! let model = block_on(Model::fit(&Recipe::new("dtw").set("warp", 0.5), &train, &job))?;
//! assert_eq!(block_on(model.predict(&fresh, &job))?.labels, ["rise"]);
//! # Ok::<(), serilab::Error>(())
//! ```
//!
//! Computations are `async` because in a browser they wait for other workers. Natively they never
//! wait, and [`block_on`] runs them on the current rayon pool.

pub mod archive;
pub mod benchmark;
pub mod fetch;
pub mod files;
pub mod runs;
pub mod settings;
pub mod study;

pub use pollster::block_on;
pub use serilab_analysis as analysis;
pub use serilab_core::{
    Account, Apart, Cancel, Checkpoints, Dataset, Device, Epoch, Error, ErrorKind, Fitness, History,
    Ingredient, Interim, Job, Labels, Layout, News, Progress, Reading, Result, Role, Series, Tensors, Unit,
    memory,
};
pub use serilab_engine::*;
pub use serilab_formats as formats;
pub use serilab_import as import;
