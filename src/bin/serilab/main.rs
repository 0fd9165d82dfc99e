//! The `serilab` program: parses arguments, asks the engine, and prints.

mod campaign;
mod checkpoints;
mod commands;
mod inputs;
mod machine;
mod options;
mod output;
mod running;
mod slurm;
mod training;
mod workers;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use commands::{
    bench, completions, convert, demo, diagnose, ensemble, evaluate, explain, fetch, fit, inspect, models,
    predict, report, study,
};

// Training frees and takes the same large buffers at every step. The system's allocator hands them back to
// the kernel each time, which costs a third of the speed.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Classify time series with one or many channels.
///
/// With no command, runs a short benchmark on generated examples.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    common: options::Common,
}

#[derive(Subcommand)]
enum Command {
    /// Describe a data file or a model
    Inspect(inspect::Arguments),
    /// Write a data file in another format
    Convert(convert::Arguments),
    /// List the methods and their settings
    Models,
    /// Say why a data set is easy or hard
    Diagnose(diagnose::Arguments),
    /// Fit a method and score it on a test file, or by cross-validation
    Evaluate(evaluate::Arguments),
    /// Fit a method and save the model
    Fit(fit::Arguments),
    /// Train an ensemble of networks on data sets by name, and keep every member's checkpoints and curves
    Ensemble(ensemble::Arguments),
    /// Label cases with a saved model
    Predict(predict::Arguments),
    /// Show which channels and moments decided a model's labels
    Explain(explain::Arguments),
    /// Download data sets of the UCR and UEA archives
    Fetch(fetch::Arguments),
    /// Run methods on many data sets, and resume where it stopped
    Bench(bench::Arguments),
    /// Make tables, tests and figures from benchmark results
    Report(report::Arguments),
    /// Run the multichannel study, and print its tables beside ours
    Study(study::Arguments),
    /// Print the script that completes commands and flags in a shell
    Completions { shell: clap_complete::Shell },
    /// One run of a benchmark
    #[command(hide = true)]
    Trial,
}

fn main() -> ExitCode {
    let Arguments { command, common } = Arguments::parse();
    // A benchmark shares its memory out, and makes a run that is larger than that alone.
    let is_benchmark = matches!(command, Some(Command::Bench(_) | Command::Study(_)));
    serilab::memory::set_limit(common.memory().filter(|_| !is_benchmark).unwrap_or_else(machine::memory));
    let result = common.start_threads().and_then(|()| match command {
        None => demo::run(&common),
        Some(Command::Inspect(arguments)) => inspect::run(&arguments, &common),
        Some(Command::Convert(arguments)) => convert::run(&arguments, &common),
        Some(Command::Models) => Ok(models::run()),
        Some(Command::Diagnose(arguments)) => diagnose::run(&arguments, &common),
        Some(Command::Evaluate(arguments)) => evaluate::run(&arguments, &common),
        Some(Command::Fit(arguments)) => fit::run(&arguments, &common),
        Some(Command::Ensemble(arguments)) => ensemble::run(&arguments, &common),
        Some(Command::Predict(arguments)) => predict::run(&arguments, &common),
        Some(Command::Explain(arguments)) => explain::run(&arguments, &common),
        Some(Command::Fetch(arguments)) => fetch::run(&arguments, &common),
        Some(Command::Bench(arguments)) => bench::run(&arguments, &common),
        Some(Command::Report(arguments)) => report::run(&arguments, &common),
        Some(Command::Study(arguments)) => study::run(&arguments, &common),
        Some(Command::Completions { shell }) => Ok(completions::run(shell, Arguments::command())),
        Some(Command::Trial) => Ok(output::Report { text: String::new(), json: workers::serve(&common) }),
    });
    match result.and_then(|report| report.print(common.json)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            output::tell("error", &error.to_string());
            ExitCode::FAILURE
        }
    }
}
