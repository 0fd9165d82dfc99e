//! Runs the built program as a user would.

use std::ffi::OsStr;
use std::process::{Command, Output};

use serde_json::Value;

pub fn run(arguments: &[&dyn AsRef<OsStr>]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_serilab")).args(arguments).output().unwrap()
}

/// The object that a successful command prints with `--json`.
#[track_caller]
pub fn json(arguments: &[&dyn AsRef<OsStr>]) -> Value {
    let output = run(&[arguments, &[&"--json"]].concat());
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// The message of a command that must fail without a panic and without a result.
#[track_caller]
pub fn failure(arguments: &[&dyn AsRef<OsStr>]) -> String {
    let output = run(arguments);
    let message = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(matches!(output.status.code(), Some(1 | 2)) && output.stdout.is_empty(), "{message}");
    message
}
