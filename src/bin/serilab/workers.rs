//! Running a benchmark's trials, each in a process of its own. A crash then costs one trial, and memory is measured
//! for each.

use std::io::{self, BufRead, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;

use serilab::benchmark::Trial;
use serilab::{Device, Error, Job, Result};

use crate::options::Common;

/// Takes trials in order as far as they fit in `memory`, and hands each outcome to `finish`.
pub fn run(
    mut waiting: Vec<Trial>,
    mut memory: i64,
    common: &Common,
    finish: &mut dyn FnMut(&Trial, Result<String>) -> Result<()>,
) -> Result<()> {
    let (all_threads, device, (sender, outcomes)) =
        (rayon::current_num_threads(), common.device.unwrap_or_default(), mpsc::channel());
    let mut free = all_threads;
    while !waiting.is_empty() || free < all_threads {
        let mut room = memory;
        let mut fitting = 0;
        let fits = |trial: &mut Trial| {
            // One that is too large for the budget runs alone.
            let fits =
                fitting < free && (trial.bytes as i64 <= room || (fitting == 0 && free == all_threads));
            (fitting, room) = if fits { (fitting + 1, room - trial.bytes as i64) } else { (fitting, room) };
            fits
        };
        let starting: Vec<Trial> = waiting.extract_if(.., fits).collect();
        for (left, trial) in (1..=starting.len()).rev().zip(starting) {
            // Threads that no other trial can use go to these.
            let (threads, sender) = (free.div_ceil(left), sender.clone());
            (free, memory) = (free - threads, memory - trial.bytes as i64);
            std::thread::spawn(move || {
                _ = sender.send((in_process(&trial, threads, device), trial, threads))
            });
        }
        let (outcome, trial, threads) = outcomes.recv().expect("a sender is left");
        (free, memory) = (free + threads, memory + trial.bytes as i64);
        finish(&trial, outcome)?;
    }
    Ok(())
}

fn in_process(trial: &Trial, threads: usize, device: Device) -> Result<String> {
    let run = || -> io::Result<_> {
        let mut command = Command::new(std::env::current_exe()?);
        command.args([
            "trial",
            "--json",
            "--threads",
            &threads.to_string(),
            "--device",
            Device::NAMES[device as usize],
        ]);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        // Held open to the end: the child takes its closing for the death of this program.
        let mut line = child.stdin.take().expect("it is piped");
        writeln!(line, "{}", serde_json::to_string(trial)?)?;
        child.wait_with_output()
    };
    let output = run().map_err(|error| {
        Error::new(format!("its process did not start ({error})"), "Run the command again.")
    })?;
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| {
        let problem = format!(
            "its process ended with {}. {}",
            output.status,
            String::from_utf8_lossy(&output.stderr).trim()
        );
        Err(Error::new(
            problem.trim_end_matches([' ', '.']),
            "If it ran out of memory, lower --memory so that fewer run at once.",
        ))
    })
}

/// The child's side: a trial on standard input, and its outcome on standard output.
pub fn serve(common: &Common) -> serde_json::Value {
    let line = io::stdin().lock().lines().next().and_then(Result::ok).unwrap_or_default();
    let trial = serde_json::from_str::<Trial>(&line)
        .map_err(|_| Error::new("this command is for `serilab bench`", "Use that."));
    let outcome = trial.and_then(|trial| {
        std::thread::spawn(|| {
            _ = io::stdin().read(&mut [0]);
            std::process::exit(1)
        });
        trial.run(&Job::new(trial.seed()).with_device(common.device.unwrap_or_default()))
    });
    serde_json::json!(outcome)
}
