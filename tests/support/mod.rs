//! Runs the built program as a user would.
#![allow(dead_code, reason = "each test program uses a part")]

use std::ffi::OsStr;
use std::fmt::Write;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;
use serilab::examples::EXAMPLES;
use serilab::formats::Format;
use tempfile::TempDir;

pub fn command(arguments: &[&dyn AsRef<OsStr>]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_serilab"));
    // Keeps checkpoints out of the user's own cache folder.
    command.args(arguments).env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
    command
}

pub fn run(arguments: &[&dyn AsRef<OsStr>]) -> Output {
    command(arguments).output().unwrap()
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

/// A folder with a generated _TRAIN and _TEST pair.
pub struct Folder {
    pub root: TempDir,
    pub train: PathBuf,
    pub test: PathBuf,
}

impl Folder {
    pub fn new() -> Self {
        let (root, problem) = (TempDir::new().unwrap(), EXAMPLES[0].generate());
        let (train, test) = (root.path().join("Wrist_TRAIN.ts"), root.path().join("Wrist_TEST.ts"));
        fs::write(&train, Format::Ts.write(&problem.data).unwrap()).unwrap();
        fs::write(&test, Format::Ts.write(&problem.test.unwrap()).unwrap()).unwrap();
        Self { root, train, test }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    pub fn file(&self, name: &str, text: &str) -> PathBuf {
        fs::write(self.path(name), text).unwrap();
        self.path(name)
    }
}

pub struct Noise(pub u64);

impl Noise {
    /// Uniform from -1 to 1.
    pub fn next(&mut self) -> f64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 11) as f64 / (1u64 << 52) as f64 - 1.0
    }
}

/// At 20 Hz. Each bout is `(subject, label, the pace of its wave, rows)`.
pub fn recording(bouts: &[(usize, &str, f64, usize)], seed: u64) -> String {
    let (mut text, mut noise, mut row) = ("time,subject,label,x,y\n".to_owned(), Noise(seed), 0.0);
    for &(subject, label, pace, rows) in bouts {
        for _ in 0..rows {
            let x = f64::sin(pace * row) + 0.3 * noise.next();
            writeln!(text, "{},s{subject},{label},{x:.3},{:.3}", row / 20.0, noise.next()).unwrap();
            row += 1.0;
        }
    }
    text
}
