//! The one error type: what is wrong, where, and what to do about it.

use std::fmt;

use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The facts stay in fields so that the page can lay out what the program prints as one line.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Error {
    pub kind: ErrorKind,
    pub file: Option<String>,
    /// Counted from 1, over every line of the file.
    pub line: Option<usize>,
    pub problem: String,
    pub fix: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum ErrorKind {
    Refused,
    Cancelled,
    /// A web worker could not be loaded, or died.
    NoWorker,
    /// From a reader that was built without tables and the encodings other than UTF-8.
    NeedsFullReader,
    /// The rest can be read if the user agrees to leave out this many files.
    BadFiles(usize),
    /// The file can be read once the user says whether this column holds the classes.
    UnclearLabel(Box<str>),
}

impl Error {
    /// `problem` is a clause without a full stop; `fix` is one or more sentences.
    pub fn new(problem: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Refused, file: None, line: None, problem: problem.into(), fix: fix.into() }
    }

    pub fn cancelled() -> Self {
        Self { kind: ErrorKind::Cancelled, ..Self::new("the job was cancelled", "") }
    }

    /// For stored bytes that do not hold what Serilab wrote.
    pub fn damaged(detail: impl fmt::Display) -> Self {
        Self::new(
            format!("the file is damaged ({detail})"),
            "Copy it again from its source, or make it anew.",
        )
    }

    /// Names the file, unless an inner step already did.
    #[must_use]
    pub fn in_file(mut self, file: &str) -> Self {
        self.file.get_or_insert_with(|| file.to_owned());
        self
    }

    /// Names the line, unless an inner step already did.
    #[must_use]
    pub fn at_line(mut self, line: usize) -> Self {
        self.line.get_or_insert(line);
        self
    }

    /// Such as `walk.ts, line 11`.
    pub fn place(&self) -> Option<String> {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => Some(format!("{file}, line {line}")),
            (None, Some(line)) => Some(format!("line {line}")),
            (file, None) => file.clone(),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = self.place() {
            write!(f, "{place}: ")?;
        }
        write!(f, "{}.", self.problem)?;
        if self.fix.is_empty() { Ok(()) } else { write!(f, " {}", self.fix) }
    }
}

impl std::error::Error for Error {}
