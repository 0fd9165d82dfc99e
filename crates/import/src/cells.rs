//! One cell as a number or as a tag.

use std::borrow::Cow;

use serilab_core::Result;
use serilab_core::text::quoted;
use serilab_formats::decimals::{self, Mark};
use serilab_formats::text;
use unicode_normalization::UnicodeNormalization;

use crate::clock;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Missing,
    Number,
    /// A date, a time of day or both.
    Clock,
    Text,
}

impl Kind {
    pub fn of(cell: &str) -> Self {
        match rough_number(cell) {
            _ if is_missing(cell) => Self::Missing,
            Some(_) => Self::Number,
            None if clock::is_time(cell) => Self::Clock,
            None => Self::Text,
        }
    }
}

fn is_missing(cell: &str) -> bool {
    ["", "?", "nan", "na", "n/a", "#n/a", "null", "none"].iter().any(|gap| gap.eq_ignore_ascii_case(cell))
}

/// For guessing, where it does not matter which mark is the decimal one.
pub fn rough_number(cell: &str) -> Option<f64> {
    cell.parse().ok().or_else(|| decimals::plain(cell, Some(Mark::Comma)).ok()?.parse().ok())
}

/// Without the spaces and quotes around it, or the semicolon that some loggers end a row with.
pub fn tidy(cell: &[u8]) -> Cow<'_, str> {
    fn trimmed(cell: &str) -> &str {
        let cell = cell.trim_matches(|c: char| c.is_whitespace() || c == '\0').trim_end_matches(';');
        cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')).unwrap_or(cell)
    }
    match str::from_utf8(cell) {
        Ok(cell) => trimmed(cell).into(),
        // The start of the file had nothing to tell its encoding by.
        Err(_) => trimmed(&text::encoding(cell).decode(cell).0).to_owned().into(),
    }
}

/// macOS writes the accents in file names as letters of their own.
pub fn composed(text: &str) -> String {
    text.nfc().collect()
}

/// A label, a group or a case. Data frames write whole numbers as `1.0` once a column has a gap.
pub fn tag(cell: &[u8]) -> Option<String> {
    let cell = tidy(cell);
    let with_point = cell.replace(',', ".");
    let is_whole =
        with_point.contains('.') && with_point.parse::<f64>().is_ok_and(|number| number.fract() == 0.0);
    let text = if is_whole { text::whole_number_label(&with_point) } else { cell };
    Some(composed(&text)).filter(|text| !["", "?", "NaN"].contains(&text.as_str()))
}

/// The hot loop of the import, with NaN for a missing value.
#[inline]
pub fn number(cell: &[u8], mark: Option<Mark>) -> Result<f64> {
    let mut copy = [0; 32];
    let plain = match mark {
        Some(Mark::Comma) if cell.len() > copy.len() || cell.contains(&b'.') => &[][..],
        Some(Mark::Comma) => {
            copy.iter_mut().zip(cell).for_each(|(to, &byte)| *to = if byte == b',' { b'.' } else { byte });
            &copy[..cell.len()]
        }
        _ => cell,
    };
    match fast_float2::parse::<f64, _>(plain.trim_ascii()) {
        Ok(value) if value.abs() <= f32::MAX.into() => Ok(value),
        _ => unusual_number(cell, mark),
    }
}

#[cold]
fn unusual_number(cell: &[u8], mark: Option<Mark>) -> Result<f64> {
    let cell = tidy(cell);
    if is_missing(&cell) {
        return Ok(f64::NAN);
    }
    let plain = decimals::plain(&cell, mark)?;
    text::number(&plain).map(|rounded| plain.parse().unwrap_or(rounded.into()))
}

/// Names the column in an error about one of its cells.
pub fn in_column<T>(outcome: Result<T>, name: &str) -> Result<T> {
    outcome.map_err(|mut error| {
        error.problem = format!("in the column {}, {}", quoted(name), error.problem);
        error
    })
}
