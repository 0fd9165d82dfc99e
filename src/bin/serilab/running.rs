//! Running a job in a terminal: its progress bar, Ctrl-C, and for networks the estimate and checkpoints.

use std::sync::{Arc, Mutex};

use indicatif::{ProgressBar, ProgressStyle};
use serilab::{Cancel, Checkpointer, Job, News, Problem, Request, Result, block_on};
use serilab_core::text::roughly;

use crate::checkpoints::Folder;
use crate::options::Common;
use crate::output;
use crate::training::Order;

/// The shell's code for a program that Ctrl-C ended.
const INTERRUPTED: i32 = 130;

impl Common {
    pub fn run<R: Request>(&self, request: R, problem: &Problem) -> Result<R::Reply> {
        self.with_job(|job| block_on(request.run(problem, job)))
    }

    /// Works under a progress bar, which shows only on a terminal.
    pub fn with_job<T>(&self, work: impl FnOnce(&Job) -> T) -> T {
        const TICKS: u64 = 100_000;
        let style =
            ProgressStyle::with_template("{bar:30} {percent:>3}%  {eta:>3} left  {wide_msg}\n{prefix}");
        let bar = ProgressBar::new(TICKS).with_style(style.expect("the template is valid"));
        let (shown, hidden) = (bar.clone(), bar.clone());
        let job = Job::new(self.seed()).with_device(self.device.unwrap_or_default()).with_progress(
            move |progress| {
                shown.set_position((progress.fraction * TICKS as f64) as u64);
                shown.set_message(progress.stage);
            },
        );
        let result = work(&job.with_news(move |news| match news {
            News::Note(note) => hidden.suspend(|| output::notes([&note])),
            News::Interim(interim) => hidden.set_prefix(format!("{interim}. Ctrl-C stops with that.")),
            _ => {}
        }));
        bar.finish_and_clear();
        result
    }
}

impl Order {
    /// Runs `work`, which learns the training cases `fits` times over and keeps the result. Checkpoints
    /// outlast everything but its success.
    pub fn train<T>(
        &self,
        fits: usize,
        problem: &Problem,
        work: impl FnOnce(&Job) -> Result<T>,
    ) -> Result<T> {
        if !self.recipe.can_stop() {
            return self.common.with_job(work);
        }
        if !self.recipe.is_network() {
            return self.common.with_job(|job| stoppable(job.canceller(), || work(job)));
        }
        if !self.common.json {
            let (time, name) = (roughly(self.common.run(self.estimate(fits), problem)?), &problem.data.name);
            output::tell(
                "note",
                &format!(
                    "{name}: Training should take {time}. Ctrl-C stops it and keeps the best model so far."
                ),
            );
        }
        let (outcome, folder) = self.common.with_job(|job| {
            let folder = Folder::new(self.checkpoints.clone())
                .map(|shelf| Arc::new(Checkpointer::new(shelf, job.canceller())));
            let job = folder.iter().fold(job.clone(), |job, folder| job.with_checkpoints(folder.clone()));
            (stoppable(job.canceller(), || work(&job)), folder)
        });
        let kept = outcome?;
        if folder.is_some_and(|folder| folder.finish() && !folder.shelf.has_failed()) {
            output::tell("note", "The same command resumes from here.");
        }
        Ok(kept)
    }
}

/// During `work`, a first Ctrl-C only asks it to stop.
fn stoppable<T>(stop: Cancel, work: impl FnOnce() -> T) -> T {
    static RUNNING: Mutex<Option<Cancel>> = Mutex::new(None);
    let running = || RUNNING.lock().expect("the handler does not panic");
    *running() = Some(stop);
    // This fails after the first time. If it fails then, Ctrl-C ends the program and the last checkpoint stands.
    _ = ctrlc::set_handler(move || {
        running().take().map_or_else(|| std::process::exit(INTERRUPTED), |job| job.stop())
    });
    let outcome = work();
    *running() = None;
    outcome
}
