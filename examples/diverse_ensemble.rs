//! Trains two diverse LITE networks into a folder, and then adds a third to their saved checkpoints.
//!
//! `cargo run --release --example diverse_ensemble FOLDER [DATA_SET]` takes the data set from the archive
//! at `UCR_ARCHIVE_ROOT`, or uses a generated one.

use std::path::PathBuf;

use serilab::archive::Archive;
use serilab::examples::EXAMPLES;
use serilab::runs::EnsembleRun;
use serilab::{Evaluate, Job, Model, Recipe, Result, block_on, files};

fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let folder = arguments.next().map_or(PathBuf::from("runs/example"), PathBuf::from);
    let problem = match arguments.next() {
        Some(name) => Archive::find(None)?.open(&name)?,
        None => EXAMPLES[0].generate(),
    };

    let (job, recipe) = (Job::new(0), Recipe::new("lite-diverse").set("epochs", 100).set("members", 2));
    let run = EnsembleRun {
        recipe: &recipe,
        earlier: &[],
        problem: &problem,
        folder: folder.clone(),
        origin: Default::default(),
    };
    run.run(&job)?;

    let load = |member| files::model(&folder.join(member).join("best.safetensors"));
    let earlier = [load("member1")?, load("member2")?];
    let larger = Recipe::adding_to(earlier.iter().map(Model::card)).expect("there are earlier models");
    let (evaluation, _model) = block_on(Evaluate::new(larger).after(&earlier, &problem, &job))?;
    for (size, accuracy) in (1..).zip(&evaluation.members.together) {
        println!("{size} of 3 members: test accuracy {accuracy:.3}");
    }
    println!(
        "mean similarity of their features: {:.3}",
        evaluation.members.mean_similarity(3).unwrap_or_default()
    );
    Ok(())
}
