//! Handing a benchmark to Slurm: an array of shards, and a job after it.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use serilab::{Error, Result, files};

/// Commands reach the script as its arguments, so nothing is ever quoted for a shell.
const SCRIPT: &str = r#"#!/bin/sh
# Runs its arguments. In an array, each task adds its shard.
shards=$1
shift
if [ "$shards" -gt 0 ]; then
    exec "$@" --shard "$SLURM_ARRAY_TASK_ID/$shards"
fi
exec "$@"
"#;

pub struct Submission<'a> {
    /// Gets the script and the logs. Its path is absolute.
    pub folder: &'a Path,
    pub shards: u32,
    pub threads: usize,
    /// The user's own options for sbatch.
    pub options: &'a [String],
}

impl Submission<'_> {
    /// Takes the arguments of the two commands, and gives the numbers of the two jobs.
    pub fn submit(&self, each: &[OsString], last: &[OsString]) -> Result<[String; 2]> {
        files::write(&self.folder.join("job.sh"), SCRIPT.as_bytes())?;
        let array = [
            "--job-name=serilab-bench",
            "--output=shard-%A-%a.log",
            &format!("--array=0-{}", self.shards - 1),
        ];
        let array = self.sbatch(array, self.shards, each)?;
        // Also after failures, since the other results still make a report.
        let report = self.sbatch(
            [
                "--job-name=serilab-report",
                "--output=report-%j.log",
                &format!("--dependency=afterany:{array}"),
            ],
            0,
            last,
        );
        let fix = format!("The benchmark itself is job {array}. Run `serilab report` when it is done.");
        Ok([array, report.map_err(|error| Error { fix, ..error })?])
    }

    fn sbatch(&self, own: [&str; 3], shards: u32, arguments: &[OsString]) -> Result<String> {
        let mut command = Command::new("sbatch");
        command
            .current_dir(self.folder)
            .args(["--parsable", &format!("--cpus-per-task={}", self.threads)])
            .args(own)
            .args(self.options);
        let output = std::env::current_exe()
            .and_then(|program| {
                command
                    .args(["job.sh", &shards.to_string()])
                    .arg(program)
                    .args(arguments)
                    .arg(format!("--threads={}", self.threads))
                    .output()
            })
            .map_err(|error| {
                Error::new(
                    format!("sbatch did not start ({error})"),
                    "Run this where Slurm is installed, such as on a login node.",
                )
            })?;
        // The number is followed by the cluster's name where there are several.
        let job = String::from_utf8_lossy(&output.stdout)
            .lines()
            .last()
            .unwrap_or_default()
            .split(';')
            .next()
            .unwrap_or_default()
            .trim()
            .to_owned();
        if output.status.success() && !job.is_empty() {
            return Ok(job);
        }
        let problem = format!("Slurm refused the job ({})", String::from_utf8_lossy(&output.stderr).trim());
        Err(Error::new(problem, "Pass what your cluster needs, as in --sbatch=--partition=short."))
    }
}
