//! People's own tables and arrays as data sets.
//!
//! The starts of the files give each column a role and the table a layout. Rows are then streamed into one buffer,
//! sorted into recordings, and cut into cases in that same buffer.

mod arrays;
mod cells;
mod clock;
mod columns;
mod cut;
mod describe;
mod files;
mod framing;
mod guess;
mod join;
mod layout;
mod live;
mod npy;
mod pace;
mod paths;
mod plan;
mod read;
mod records;
mod rows;
mod sample;
mod tables;
mod wide;
mod words;
mod workbook;

use serilab_core::{Dataset, Job, Layout, Result, Role};
use serilab_formats::{Choices, Input, Part};

pub use arrays::is_companion;
pub use live::Live;

use files::Files;
use records::Reach;

/// Reads the files as one data set, with its test split if they hold one.
pub fn open(inputs: &[Input], choices: &Choices, job: &Job) -> Result<Vec<Part>> {
    let Files { set, splits, .. } = Files::gather(inputs, choices)?;
    let sizes: Vec<f64> = splits.iter().map(|(_, batch)| batch.size() as f64).collect();
    let (mut choices, mut parts) = (choices.clone(), Vec::new());
    for ((split, batch), job) in splits.into_iter().zip(job.split_by(&sizes)) {
        let data = batch.read(&choices, &mut Reach::whole(&job, batch.size())).data?;
        choices.like = choices.like.or(data.reading.clone());
        parts.push(Part { set: set.clone(), split, data: Ok(data) });
    }
    Ok(parts)
}

/// What the start of the files would give, and enough of them to correct it.
pub struct Preview {
    pub name: String,
    pub sheets: Vec<String>,
    /// Whether there is more than was read.
    pub is_partial: bool,
    pub attempt: Attempt,
}

/// The columns are there even if the data is not.
pub struct Attempt {
    pub layout: Option<Layout>,
    /// Each with its role and its first cells.
    pub columns: Vec<(String, Role, Vec<String>)>,
    pub data: Result<Dataset>,
}

impl From<Result<Dataset>> for Attempt {
    fn from(data: Result<Dataset>) -> Self {
        Self { layout: None, columns: Vec::new(), data }
    }
}

pub fn preview(inputs: &[Input], choices: &Choices, job: &Job) -> Result<Preview> {
    let Files { set, splits, sheets } = Files::gather(inputs, choices)?;
    let mut reach = Reach::preview(job, splits[0].1.size());
    let attempt = splits[0].1.read(choices, &mut reach);
    Ok(Preview { name: set, sheets, is_partial: reach.is_partial(), attempt })
}
