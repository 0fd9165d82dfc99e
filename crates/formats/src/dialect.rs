//! How a table's rows are cut into cells.

use std::borrow::Cow;

use crate::text::{PREAMBLE_LINES, is_blank};

/// The separator that most rows share, since titles and notes may use any. A space stands for any run of spaces.
pub fn separator<'a>(lines: impl Iterator<Item = &'a str>) -> u8 {
    let rows = lines.filter(|row| !is_blank(row) && !row.starts_with(['#', '%'])).take(4 * PREAMBLE_LINES);
    // Some loggers end each row with a semicolon, and quoted text may hold anything.
    let bare =
        |row: &str| row.trim().trim_end_matches(';').split('"').step_by(2).collect::<Vec<_>>().join("0");
    let sample: Vec<String> = rows.map(bare).collect();
    let is_common = |&separator: &u8| {
        // A comma inside space-separated numbers is a decimal mark.
        let is_decimal = |row: &str| {
            row.split_whitespace().skip(1).any(|cell| cell.trim_matches(',').contains(','))
                && row.split_whitespace().all(|cell| cell.matches(',').count() < 2 && !cell.contains('.'))
                && !row.contains(':')
        };
        let has =
            |row: &&String| row.as_bytes().contains(&separator) && (separator != b',' || !is_decimal(row));
        2 * sample.iter().filter(has).count() >= sample.len()
    };
    b"\t;|,".iter().copied().find(is_common).unwrap_or(b' ')
}

pub fn reader(separator: u8) -> csv::ReaderBuilder {
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(separator).has_headers(false).flexible(true);
    reader
}

/// The trimmed cells of a row, of which there is at least one.
pub fn cells(line: &str, separator: u8) -> Vec<Cow<'_, str>> {
    let mut cells: Vec<Cow<'_, str>> = if line.contains('"') {
        let record = reader(separator).from_reader(line.as_bytes()).into_records().flatten().next();
        record.iter().flatten().map(|cell| cell.trim().to_owned().into()).collect()
    } else {
        line.split(char::from(separator)).map(|cell| cell.trim().into()).collect()
    };
    if separator == b' ' {
        cells.retain(|cell| !cell.is_empty());
    }
    cells.resize(cells.len().max(1), "".into());
    cells
}
