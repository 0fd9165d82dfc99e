//! How long a network will take, found by starting it and timing its first steps on this very machine.

use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};
use serilab_core::{Device, ErrorKind, Job, Result};
use web_time::Instant;

use crate::{Model, Problem, Recipe, Request};

/// Its reply is in seconds, if no rule stops the training early.
#[derive(Serialize, Deserialize)]
pub struct Estimate {
    pub recipe: Recipe,
    /// How many times the training cases will be learned, over all fits.
    pub fits: usize,
}

const TRIAL_SECONDS: f64 = 0.25;

impl Estimate {
    /// The time of one fit, judged by about `seconds` of it.
    async fn trial(&self, problem: &Problem, job: &Job, seconds: f64) -> Result<f64> {
        let (job, start) = (job.rehearsal(), Instant::now());
        // The times and fractions of the first and the latest report.
        let marks = Arc::new(Mutex::new(None::<[(f64, f64); 2]>));
        let (cancel, noted) = (job.canceller(), marks.clone());
        let job = job.with_progress(move |progress| {
            let now = (start.elapsed().as_secs_f64(), progress.fraction);
            let mut marks = noted.lock().expect("no report panicked");
            let first = marks.filter(|_| now.1 > 0.0).map_or(now, |[first, _]| first);
            *marks = Some([first, now]);
            if now.1 > 0.0 && now.0 - first.0 >= seconds {
                cancel.cancel();
            }
        });
        match Model::fit(&self.recipe, &problem.data, &job).await {
            Err(error) if error.kind == ErrorKind::Cancelled => {
                let [(prepared, _), (end, done)] =
                    marks.lock().expect("no report panicked").expect("a report cancelled");
                Ok(prepared + (end - prepared) / done)
            }
            finished => finished.map(|_| start.elapsed().as_secs_f64()),
        }
    }
}

impl Request for Estimate {
    const NAME: &'static str = "estimate";
    type Reply = f64;

    async fn run(self, problem: &Problem, job: &Job) -> Result<f64> {
        // The first step is slow where it compiles shaders or WebAssembly.
        if cfg!(target_family = "wasm") || (cfg!(feature = "gpu") && job.device() != Device::Cpu) {
            self.trial(problem, job, 0.0).await?;
        }
        Ok(self.fits as f64 * self.trial(problem, job, TRIAL_SECONDS).await?)
    }
}
