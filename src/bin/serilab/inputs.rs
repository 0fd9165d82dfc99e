//! Opening the data that a command names, and passing on what the readers noticed.

use std::path::Path;

use serilab::formats::Columns;
use serilab::{Dataset, Problem, Result, files};

use crate::output;

pub fn problem(path: &Path, columns: &Columns) -> Result<Problem> {
    let problem = files::problem(path, columns)?;
    for data in [&problem.data].into_iter().chain(&problem.test) {
        data.notes.iter().for_each(|note| output::tell("note", &format!("{}: {note}", data.name)));
    }
    Ok(problem)
}

/// The cases to score or label: the test split where the path holds both.
pub fn held_out(path: &Path, columns: &Columns) -> Result<Dataset> {
    problem(path, columns).map(|problem| problem.test.unwrap_or(problem.data))
}

pub fn pair(train: &Path, test: Option<&Path>, columns: &Columns) -> Result<Problem> {
    let problem = problem(train, columns)?;
    Ok(Problem { test: test.map(|test| held_out(test, columns)).transpose()?.or(problem.test), ..problem })
}
