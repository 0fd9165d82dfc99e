//! `serilab fit`.

use std::path::{Path, PathBuf};

use serde_json::json;
use serilab::files::Destination;
use serilab::{Evaluate, Model, Result, SPECS, SavedModel, block_on};
use serilab_core::text::{count, percent};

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
    /// First scores the method, on the test split if there is one and else by cross-validation, and saves the score
    /// in the model
    #[arg(long)]
    validate: bool,
    #[command(flatten)]
    training: Training,
    #[command(flatten)]
    save: SaveSettings,
    #[command(flatten)]
    tables: Tables,
}

pub fn run(
    Arguments { train, out, validate, training, save, tables }: &Arguments,
    common: &Common,
) -> Result<Report> {
    let order = training.order(common, SPECS[0].id)?;
    let problem = tables.problem(train, common)?;
    let sources: [&Path; 2] = [train, problem.data.name.as_ref()];
    let destination = Destination::new(out, &sources)?;
    save.write(&order, None, &sources)?;
    let scoring = validate.then(|| Evaluate { keep_model: true, ..Evaluate::new(order.recipe.clone()) });
    let fits = scoring.as_ref().map_or(1, |scoring| scoring.fits(problem.test.is_some()));
    let mut model = order.train(fits, &problem, |job| {
        let model = match &scoring {
            Some(scoring) => {
                block_on(scoring.after(&order.earlier, &problem, job))
                    .inspect(|scored| output::notes(&scored.0.notes))?
                    .1
            }
            None => block_on(Model::fit_after(&order.earlier, &order.recipe, &problem.data, job))?,
        };
        let model = SavedModel::new(&model, &problem.data);
        destination.write(&model.bytes).map(|()| model)
    })?;
    model.notes.append(&mut model.account.notes);
    output::notes(model.notes.iter().chain(&model.card.privacy_note()));
    let (method, cases) = (&model.card.recipe.method, count(model.card.training_cases, "case"));
    let score = model
        .card
        .validation
        .as_ref()
        .map(|score| format!("\nIt is right on {} of {}.", percent(score.accuracy), score.basis));
    let score = score.unwrap_or_default();
    Ok(Report {
        text: format!(
            "Saved {method}, fitted on {cases}, to {}{score}{}",
            out.display(),
            output::mix(&model.account.mix)
        ),
        json: merged(
            &model.card,
            merged(&model.account, json!({ "out": out.to_string_lossy(), "notes": model.notes })),
        ),
    })
}
