//! `serilab fit`.

use std::path::{Path, PathBuf};

use serde_json::json;
use serilab::files::Destination;
use serilab::{Model, Result, SPECS, SavedModel, block_on};
use serilab_core::text::count;

use crate::inputs::Tables;
use crate::options::Common;
use crate::output::{self, Report, merged};
use crate::training::{SaveSettings, Training};

#[derive(clap::Args)]
pub struct Arguments {
    /// The training file, or a folder or zip of recordings
    train: PathBuf,
    /// The model file to write, such as model.safetensors
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    #[command(flatten)]
    training: Training,
    #[command(flatten)]
    save: SaveSettings,
    #[command(flatten)]
    tables: Tables,
}

pub fn run(Arguments { train, out, training, save, tables }: &Arguments, common: &Common) -> Result<Report> {
    let order = training.order(common, SPECS[0].id)?;
    let problem = tables.problem(train, common)?;
    let sources: [&Path; 2] = [train, problem.data.name.as_ref()];
    let destination = Destination::new(out, &sources)?;
    save.write(&order, None, &sources)?;
    let mut model = order.train(1, &problem, |job| {
        let model = SavedModel::new(
            &block_on(Model::fit_after(&order.earlier, &order.recipe, &problem.data, job))?,
            &problem.data,
        );
        destination.write(&model.bytes).map(|()| model)
    })?;
    model.notes.append(&mut model.account.notes);
    output::notes(model.notes.iter().chain(&model.card.privacy_note()));
    let (method, cases) = (&model.card.recipe.method, count(model.card.training_cases, "case"));
    Ok(Report {
        text: format!(
            "Saved {method}, fitted on {cases}, to {}{}",
            out.display(),
            output::mix(&model.account.mix)
        ),
        json: merged(
            &model.card,
            merged(&model.account, json!({ "out": out.to_string_lossy(), "notes": model.notes })),
        ),
    })
}
