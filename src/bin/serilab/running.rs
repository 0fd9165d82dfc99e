//! Running a job in a terminal: its progress bar, and for networks the estimate, Ctrl-C and checkpoints.

use std::sync::Arc;

use indicatif::{ProgressBar, ProgressStyle};
use serilab::{Estimate, Job, News, Problem, Request, Result, block_on};
use serilab_core::text::roughly;

use crate::checkpoints::Folder;
use crate::options::{Common, Training};
use crate::output;

/// The shell's code for a program that Ctrl-C ended.
const INTERRUPTED: i32 = 130;

impl Common {
    pub fn run<R: Request>(&self, request: R, problem: &Problem) -> Result<R::Reply> {
        self.with_job(|job| block_on(request.run(problem, job)))
    }

    /// Works under a progress bar, which shows only on a terminal.
    pub fn with_job<T>(&self, work: impl FnOnce(&Job) -> T) -> T {
        const TICKS: u64 = 100_000;
        let style = ProgressStyle::with_template("{bar:30} {percent:>3}%  {eta:>3} left  {wide_msg}");
        let bar = ProgressBar::new(TICKS).with_style(style.expect("the template is valid"));
        let (shown, hidden) = (bar.clone(), bar.clone());
        let job = Job::new(self.seed).with_device(self.device).with_progress(move |progress| {
            shown.set_position((progress.fraction * TICKS as f64) as u64);
            shown.set_message(progress.stage);
        });
        let result = work(&job.with_news(move |news| {
            if let News::Note(note) = news {
                hidden.suspend(|| output::notes([&note]));
            }
        }));
        bar.finish_and_clear();
        result
    }

    /// Runs a request that fits models, and hands its reply to `keep`. Checkpoints outlast everything
    /// but a whole run that was kept.
    pub fn train<R: Request, T>(
        &self,
        training: &Training,
        (request, estimate): (R, Estimate),
        problem: &Problem,
        keep: impl FnOnce(R::Reply) -> Result<T>,
    ) -> Result<T> {
        if !training.recipe()?.is_network() {
            return keep(self.run(request, problem)?);
        }
        if !self.json {
            let time = roughly(self.run(estimate, problem)?);
            output::tell(
                "note",
                &format!("Training should take {time}. Ctrl-C stops it and keeps the best model so far."),
            );
        }
        let (reply, stop, folder) = self.with_job(|job| {
            let (stop, handled) = (job.canceller(), job.canceller());
            // Without a handler, Ctrl-C still ends the program and the last checkpoint still stands.
            _ = ctrlc::set_handler(move || {
                if handled.is_stopped() { std::process::exit(INTERRUPTED) } else { handled.stop() }
            });
            let folder = Folder::new(training.checkpoints.clone(), stop.clone()).map(Arc::new);
            let job = folder.iter().fold(job.clone(), |job, folder| job.with_checkpoints(folder.clone()));
            (block_on(request.run(problem, &job)), stop, folder)
        });
        let kept = keep(reply?)?;
        match folder {
            Some(_) if stop.is_stopped() => output::tell("note", "The same command resumes from here."),
            Some(folder) => folder.clear(),
            None => {}
        }
        Ok(kept)
    }
}
