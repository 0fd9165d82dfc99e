//! Bytes to [`Dataset`] and back. Callers supply the bytes: nothing here touches a disk.

mod arff;
mod builder;
mod bundle;
pub mod choices;
pub mod container;
pub mod decimals;
pub mod dialect;
pub mod grid;
pub mod input;
mod lines;
mod name;
pub mod stored;
pub mod tables;
pub mod text;
mod ts;
pub mod tsml;
mod ucr;
pub mod workspace;
pub mod zipped;

use std::io::Read;

use serde::{Deserialize, Serialize};
use serilab_core::{Dataset, Error, ErrorKind, Result};

pub use builder::Builder;
pub use bundle::{Abilities, File, Part, open, open_with};
pub use choices::Choices;
pub use input::Input;
use lines::Lines;
pub use name::{Name, Split};
pub use text::{Decode, any_encoding, utf8_only};

/// What a column or attribute of subjects is surely called.
pub const SUBJECT_NAMES: [&str; 15] = [
    "subject",
    "participant",
    "patient",
    "person",
    "volunteer",
    "athlete",
    "user",
    "animal",
    "speaker",
    "driver",
    "proband",
    "individual",
    "subj",
    "sub",
    "pid",
];

/// The user's say in which ARFF attributes play a special role.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Columns {
    /// The attribute that holds the classes, or `none`. Usually it is the last.
    pub label: Option<String>,
    /// The attribute that holds each case's subject or recording, or `none`.
    pub group: Option<String>,
}

/// Reads one text file, whose format is told by its content.
pub fn read(name: &str, bytes: &[u8], columns: &Columns) -> Result<Dataset> {
    read_with(&Input::of_bytes(name, bytes), columns, any_encoding)
}

/// UTF-8 is read as a stream. Another encoding is known only from the whole file.
fn read_with(file: &Input, columns: &Columns, decode: Decode) -> Result<Dataset> {
    let parse = |source: &mut dyn Read, size| {
        let (name, lines) = (&file.name, Lines::new(source, size)?);
        text::refuse_binary(lines.head())?;
        match text::first_tag(lines.head()).as_deref() {
            Some("relation" | "attribute") => arff::read(name, lines, columns),
            _ if *columns != Columns::default() => Err(Error::new(
                "this file has no named columns to take a label or a group from",
                "Leave out --label and --group: they apply to tables and ARFF files.",
            )),
            Some(_) => ts::read(name, lines),
            None => ucr::read(name, lines),
        }
    };
    match file.read(|source| parse(source, file.size)) {
        Err(error) if error.kind == ErrorKind::NeedsFullReader => decode(&file.whole()?.bytes)
            .and_then(|text| parse(&mut text.as_bytes(), text.len() as u64))
            .map_err(|error| error.in_file(&file.name)),
        outcome => outcome,
    }
}

/// A format that can be written.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Format {
    Ts,
    Arff,
}

impl Format {
    /// The format that a file name's extension asks for.
    pub fn of(file: &str) -> Result<Self> {
        match Name::parse(file).extension.as_str() {
            "ts" => Ok(Self::Ts),
            "arff" => Ok(Self::Arff),
            _ => {
                Err(Error::new("Serilab cannot write this format", "End the name in .ts or .arff.")
                    .in_file(file))
            }
        }
    }

    /// Fails where the format cannot hold the data whole.
    pub fn write(self, data: &Dataset) -> Result<String> {
        let title = Name::parse(&data.name).set;
        match self {
            Self::Ts => ts::write(&title, data),
            Self::Arff => Ok(arff::write(&title, data)),
        }
    }
}
