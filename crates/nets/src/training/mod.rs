//! From settings and training cases to an ensemble.

mod course;
mod member;
mod schedule;
mod supervisor;

use std::collections::VecDeque;

use serilab_core::text::count;
use serilab_core::{Classifier, Error, Job, Params, Result, Training, folds};

pub use course::Course;
use course::Plan;
use schedule::Rules;
use supervisor::Supervisor;

use crate::architectures::{Architecture, Design};
use crate::graph::Graph;
use crate::processor::Processor;

const MOST_BYTES: u64 = if cfg!(target_family = "wasm") { 3_000_000_000 } else { 16_000_000_000 };

pub async fn fit(
    architecture: Architecture,
    params: &Params,
    train: &Training,
    job: &Job,
) -> Result<Box<dyn Classifier>> {
    let course =
        Course { plan: plan(architecture, params, train, job.seed())?, series: train.series.clone() };
    let (mut supervisor, members) = Supervisor::start(&course, params.integer("members"), job);
    let (mut waiting, mut outcome) = (VecDeque::from(members), Ok(()));
    let fallback = Processor::try_gpu(job, &course.plan.design, async |gpu| {
        // A member leaves the queue only when its round has succeeded, so a lost device loses no more than that.
        while let Some(member) = waiting.front().filter(|_| outcome.is_ok()) {
            let member = course.advance(member.clone(), gpu).await?;
            waiting.pop_front();
            outcome = supervisor
                .accept(member, &gpu.name)
                .map(|next| waiting.extend(next))
                .and(job.meter().check());
        }
        Ok(())
    })
    .await;
    outcome?;
    if !waiting.is_empty() {
        let cpu = Processor::cpu().name;
        job.relay(&course, waiting.into(), |member| supervisor.accept(member, &cpu)).await?;
    }
    let mut ensemble = supervisor.finish();
    ensemble.account.notes.extend(fallback);
    Ok(Box::new(ensemble))
}

fn plan(architecture: Architecture, params: &Params, train: &Training, seed: u64) -> Result<Plan> {
    let design =
        Design::new(architecture, params, [train.series.steps(0), train.series.channels(), train.classes]);
    let set_aside = set_aside(train, params.number("validation"), seed)?;
    let learned: Vec<usize> =
        (0..train.targets.len()).filter(|case| set_aside.binary_search(case).is_err()).collect();
    let batch = match params.integer("batch") {
        0 => (learned.len() / 10).clamp(1, 64),
        batch => batch.min(learned.len()),
    };
    let graph = design.graph();
    check_memory(&graph, batch)?;
    let [epochs, plateau, patience] = ["epochs", "plateau", "patience"].map(|key| params.integer(key));
    Ok(Plan {
        design,
        rules: Rules { epochs, rate: params.number("rate") as f32, plateau, patience },
        seed,
        batch,
        keeps_best: params.choice("keep") == "best",
        measures_statistics: graph.statistics.size() > 0 && params.choice("statistics") == "measured",
        targets: train.targets.clone(),
        learned,
        set_aside,
    })
}

/// About `share` of the cases, in order: stratified, in whole groups, and never all that there is of a class.
fn set_aside(train: &Training, share: f64, seed: u64) -> Result<Vec<usize>> {
    const PARTS: usize = 100;
    if share == 0.0 {
        return Ok(Vec::new());
    }
    let parts = ((1.0 / share).round() as usize).min(PARTS);
    let fold = folds::stratified(&train.targets, train.units.clone(), parts, seed).swap_remove(0);
    let mut left = vec![0_usize; train.classes];
    train.targets.iter().for_each(|&class| left[class] += 1);
    let mut chosen = Vec::new();
    for unit in train.units.iter().filter(|unit| fold.binary_search(&unit[0]).is_ok()) {
        let classes = || unit.iter().map(|&case| train.targets[case]);
        classes().for_each(|class| left[class] -= 1);
        match classes().all(|class| left[class] > 0) {
            true => chosen.extend(unit),
            false => classes().for_each(|class| left[class] += 1),
        }
    }
    chosen.sort_unstable();
    if chosen.is_empty() {
        let problem = "no case can be set aside without leaving a class with nothing to learn from";
        return Err(Error::new(problem, "Set `validation` to 0, or add cases or groups."));
    }
    Ok(chosen)
}

pub fn check_memory(graph: &Graph, batch: usize) -> Result<()> {
    if graph.bytes(batch) <= MOST_BYTES {
        return Ok(());
    }
    let [needed, most] = [graph.bytes(batch), MOST_BYTES].map(|bytes| bytes as f64 / 1e9);
    let problem = format!(
        "this network needs about {needed:.1} GB for {} at a time, and the limit is {most} GB",
        count(batch, "case")
    );
    Err(Error::new(
        problem,
        match (1..batch).rev().find(|&batch| graph.bytes(batch) <= MOST_BYTES) {
            Some(fitting) => format!("Set `batch` to {fitting} or less."),
            None => "Use shorter series, or another method.".to_owned(),
        },
    ))
}
