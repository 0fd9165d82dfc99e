//! What all text formats share: decoding, lines and numbers.

use std::borrow::Cow;
use std::fmt::Write;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use serilab_core::text::quoted;
use serilab_core::{Error, ErrorKind, Result};

/// How many lines of title may stand before a file's first tag.
pub const PREAMBLE_LINES: usize = 50;

/// Turns a file's bytes into text.
pub type Decode = fn(&[u8]) -> Result<Cow<'_, str>>;

pub fn any_encoding(bytes: &[u8]) -> Result<Cow<'_, str>> {
    Ok(encoding(bytes).decode(bytes).0)
}

/// A byte order mark overrules it.
pub fn encoding(bytes: &[u8]) -> &'static encoding_rs::Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // Runs of digits say nothing about the encoding, and the detector is slow.
    for chunk in bytes.chunks(64).filter(|chunk| !chunk.is_ascii()).take(4096) {
        detector.feed(chunk, false);
    }
    detector.guess(None, Utf8Detection::Allow)
}

pub fn utf8_only(bytes: &[u8]) -> Result<Cow<'_, str>> {
    Ok(str::from_utf8(bytes).map_err(|_| needs_full_reader())?.trim_start_matches('\u{feff}').into())
}

pub fn needs_full_reader() -> Error {
    Error {
        kind: ErrorKind::NeedsFullReader,
        ..Error::new("this kind of file was not opened", "Drop it again.")
    }
}

pub fn refuse_binary(text: &str) -> Result<()> {
    if text.bytes().take(1024).any(|byte| byte == 0) {
        return Err(Error::new(
            "this is not a text file",
            "Use CSV, Excel, NumPy, .ts or ARFF files, or a zip of them.",
        ));
    }
    Ok(())
}

/// Every line with its number, from 1. A line ends in LF, CRLF or CR.
pub fn all_lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    let mut rest = text;
    let lines =
        std::iter::from_fn(move || split_line(rest).inspect(|split| rest = split.1).map(|split| split.0));
    (1..).zip(lines)
}

/// The first line, and what follows its end.
pub(crate) fn split_line(text: &str) -> Option<(&str, &str)> {
    let end = memchr::memchr2(b'\n', b'\r', text.as_bytes()).or((!text.is_empty()).then_some(text.len()))?;
    let (line, after) = text.split_at(end);
    Some((line, after.strip_prefix("\r\n").or(after.get(1..)).unwrap_or("")))
}

/// The trimmed lines that are neither blank nor comments.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    all_lines(text).map(|(number, line)| (number, line.trim())).filter(|(_, line)| is_content(line))
}

/// Whether a trimmed line is neither blank nor a comment.
pub(crate) fn is_content(line: &str) -> bool {
    !is_blank(line) && !line.starts_with(['#', '%'])
}

/// Spreadsheets save an empty row as its separators alone, and pasted text may keep its code fence.
pub fn is_blank(line: &str) -> bool {
    line.starts_with("```") || line.bytes().all(|byte| matches!(byte, b' ' | b'\t' | b',' | b';'))
}

/// Splits `@Keyword rest` into the keyword in lower case and the rest.
pub fn tag(line: &str) -> Option<(String, &str)> {
    let line = line.strip_prefix('@')?;
    let (keyword, rest) =
        line.split_at(line.find(|c: char| !c.is_ascii_alphabetic() && c != '_').unwrap_or(line.len()));
    Some((keyword.to_ascii_lowercase(), rest.trim()))
}

/// The keyword that marks a text as .ts or ARFF. A row of a table whose first label starts with `@` is none.
pub fn first_tag(text: &str) -> Option<String> {
    const OPENERS: [&str; 5] = ["data", "relation", "attribute", "problemname", "classlabel"];
    let mut keywords = lines(text).take(PREAMBLE_LINES).filter_map(|(_, line)| Some(tag(line)?.0));
    keywords.find(|keyword| OPENERS.contains(&keyword.as_str()))
}

/// One value, with NaN for a missing one.
pub fn number(text: &str) -> Result<f32> {
    match text.trim() {
        "?" | "NA" | "N/A" | "n/a" | "#N/A" => Ok(f32::NAN),
        text if text.contains('−') => number(&text.replace('−', "-")),
        text => match fast_float2::parse::<f32, _>(text) {
            Ok(value) if value.is_infinite() => Err(Error::new(
                format!("{} is infinite or too large", quoted(text)),
                "Use a number below 3e38, or write ? for a missing value.",
            )),
            Ok(value) => Ok(value),
            Err(_) if text.is_empty() => Err(Error::new(
                "a value is empty",
                "Write ? for a missing value, or remove the spare separator.",
            )),
            Err(_) => Err(Error::new(
                format!("{} is not a number", quoted(text)),
                "Write numbers like -1.5 or 2e-3, and ? for a missing value.",
            )),
        },
    }
}

/// Appends the run of plain numbers, each followed by `separator`, with which `text` begins, until
/// `values` is `full`, and returns the rest. This is the hot loop of every reader, so anything
/// unusual is left to the caller.
pub fn leading_numbers<'a>(text: &'a str, separator: u8, full: usize, values: &mut Vec<f32>) -> &'a str {
    let mut rest = text.as_bytes();
    while values.len() < full
        && let Ok((value, used)) = fast_float2::parse_partial::<f32, _>(rest)
        && value.is_finite()
        && rest.get(used) == Some(&separator)
    {
        values.push(value);
        rest = &rest[used + 1..];
    }
    &text[text.len() - rest.len()..]
}

/// Appends comma-separated values.
pub fn numbers(mut text: &str, values: &mut Vec<f32>) -> Result<()> {
    loop {
        text = leading_numbers(text, b',', usize::MAX, values);
        let Some((unusual, rest)) = text.split_once(',') else {
            values.push(number(text)?);
            return Ok(());
        };
        values.push(number(unusual)?);
        text = rest.trim_start();
    }
}

/// Writes comma-separated values that read back exactly, padded with `?` to `steps`.
pub fn write_numbers(out: &mut String, values: &[f32], steps: usize) {
    for step in 0..steps {
        if step > 0 {
            out.push(',');
        }
        match values.get(step).filter(|value| !value.is_nan()) {
            Some(value) => write!(out, "{value:?}").expect("a string takes any text"),
            None => out.push('?'),
        }
    }
}

/// `1.0000000e+00` as `1`. Any other text stays as it is.
pub fn whole_number_label(label: &str) -> Cow<'_, str> {
    match label.parse::<f64>() {
        Ok(value) if value.fract() == 0.0 && value.abs() < 1e15 => (value as i64).to_string().into(),
        _ => label.into(),
    }
}
