//! `serilab completions`.

use clap::Command;
use clap_complete::Shell;
use serde_json::json;

use crate::output::Report;

pub fn run(shell: Shell, mut program: Command) -> Report {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut program, env!("CARGO_BIN_NAME"), &mut script);
    let text = String::from_utf8_lossy(&script).into_owned();
    Report { json: json!({ "script": text }), text }
}
