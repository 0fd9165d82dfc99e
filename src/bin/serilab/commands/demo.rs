//! `serilab` with no command: a short benchmark on the built-in examples.

use serde_json::json;
use serilab::examples::EXAMPLES;
use serilab::{Evaluate, Recipe, Result};
use serilab_core::text::{duration, percent};

use crate::options::Common;
use crate::output::{Report, row, table};

const METHODS: [&str; 4] = ["auto", "rocket", "dtw", "euclidean"];

pub fn run(common: &Common) -> Result<Report> {
    let mut rows = vec![row!["generated example", "method", "accuracy", "baseline", "time"]];
    let mut runs = Vec::new();
    for example in &EXAMPLES {
        let problem = example.generate();
        for method in METHODS {
            let run = common.run(Evaluate::new(Recipe::new(method)), &problem)?.evaluation;
            let (accuracy, seconds) = (run.scores.accuracy, run.fit_seconds + run.predict_seconds);
            rows.push(row![
                example.title,
                method,
                percent(accuracy),
                percent(run.scores.majority_baseline),
                duration(seconds)
            ]);
            runs.push(json!({ "example": example.name(), "model": method, "accuracy": accuracy, "seconds": seconds }));
        }
    }
    let next = "Try your own files with `serilab evaluate TRAIN TEST`, or see `serilab --help`.";
    Ok(Report { text: format!("{}\n\n{next}", table(2, rows)), json: json!({ "runs": runs }) })
}
