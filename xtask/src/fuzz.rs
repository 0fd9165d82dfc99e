//! Fuzzes the parsers with libFuzzer, on stable Rust.
//!
//! Only this project's crates are instrumented. Coverage then steers towards our own code, and the libraries come from
//! the ordinary release build.

use std::env;
use std::process::Command;

use crate::tools::{Result, Tools, run};

/// Set while cargo calls this program in place of the compiler.
pub const WRAPPING: &str = "SERILAB_INSTRUMENT";
const PARSERS: [&str; 8] = ["ts", "arff", "ucr", "table", "array", "model", "workspace", "results"];
const FLAGS: [&str; 8] = [
    "--cfg=fuzzing",
    "-Cdebug-assertions",
    "-Ccodegen-units=1",
    "-Cpasses=sancov-module",
    "-Cllvm-args=-sanitizer-coverage-level=4",
    "-Cllvm-args=-sanitizer-coverage-inline-8bit-counters",
    "-Cllvm-args=-sanitizer-coverage-pc-table",
    "-Cllvm-args=-sanitizer-coverage-trace-compares",
];

/// `arguments` are the compiler and its own.
pub fn compile(arguments: &[String]) -> Result {
    // Counting every turn of the kernels' loops would leave few runs for anything else.
    let flags = if arguments.iter().any(|word| word == "serilab_kernels") { &FLAGS[..2] } else { &FLAGS };
    run(Command::new(&arguments[0]).args(&arguments[1..]).args(flags))
}

/// Takes parsers by name, all by default, and libFuzzer's own flags. Findings are kept beside the corpus.
pub fn parsers(tools: &Tools, arguments: &[String]) -> Result {
    let (flags, mut names): (Vec<&str>, Vec<&str>) =
        arguments.iter().map(String::as_str).partition(|word| word.starts_with('-'));
    if names.is_empty() {
        names.extend(PARSERS);
    }
    let mut build = tools.command("cargo");
    build.env("RUSTC_WORKSPACE_WRAPPER", env::current_exe()?).env(WRAPPING, "1");
    run(build.args(["build", "--release", "--locked", "--package=serilab-fuzz"]))?;
    for name in names {
        let corpus = tools.target.join("corpus").join(name);
        let mut fuzzer = Command::new(tools.target.join("release/fuzz"));
        fuzzer.env("SERILAB_CORPUS", &corpus).env("RAYON_NUM_THREADS", "1").arg(&corpus);
        fuzzer.args([
            "-max_total_time=600",
            "-timeout=10",
            &format!("-artifact_prefix={}-", corpus.display()),
        ]);
        run(fuzzer.args(&flags))?;
    }
    Ok(())
}
