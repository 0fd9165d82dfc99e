//! `serilab predict`.

use std::path::PathBuf;

use serde_json::json;
use serilab::files;
use serilab::{Result, block_on};

use crate::inputs::Tables;
use crate::options::Common;
use crate::output::{self, Report};

#[derive(clap::Args)]
pub struct Arguments {
    /// A model saved by `serilab fit` or by the page
    model: PathBuf,
    /// The cases to label
    file: PathBuf,
    #[command(flatten)]
    tables: Tables,
}

pub fn run(arguments: &Arguments, common: &Common) -> Result<Report> {
    let model = files::model(&arguments.model)?;
    let data = arguments.tables.held_out(&arguments.file, model.card().reading.as_ref(), common)?;
    let predictions = common.with_job(|job| block_on(model.predict(&data, job)))?;
    output::notes(&predictions.notes);
    Ok(Report { text: predictions.to_csv(), json: json!(predictions) })
}
