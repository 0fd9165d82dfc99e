//! `serilab fit`.

use std::path::PathBuf;

use serde_json::json;
use serilab::{Estimate, Fit, Result};
use serilab_core::text::count;

use crate::files::{self, Destination};
use crate::options::{Common, Training};
use crate::output::{self, Report, merged};

#[derive(clap::Args)]
pub struct Arguments {
    /// The training file
    train: PathBuf,
    /// The model file to write, such as model.safetensors
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    #[command(flatten)]
    training: Training,
}

pub fn run(Arguments { train, out, training }: &Arguments, common: &Common) -> Result<Report> {
    let request = Fit { recipe: training.recipe()? };
    let problem = files::problem(train, &common.columns())?;
    let destination = Destination::new(out, &[train, problem.data.name.as_ref()])?;
    let estimate = Estimate::of_fit(request.recipe.clone());
    let mut model = common.train(training, (request, estimate), &problem, |model| {
        destination.write(&model.bytes).map(|()| model)
    })?;
    model.notes.append(&mut model.account.notes);
    output::notes(model.notes.iter().chain(&model.card.privacy_note()));
    let (method, cases) = (&model.card.recipe.method, count(model.card.training_cases, "case"));
    Ok(Report {
        text: format!("Saved {method}, fitted on {cases}, to {}", out.display()),
        json: merged(
            &model.card,
            merged(&model.account, json!({ "out": out.to_string_lossy(), "notes": model.notes })),
        ),
    })
}
