//! The start of a table: its separator, its headings, and where its rows begin.

use serilab_core::text::{count, key};
use serilab_core::{Error, Result};
use serilab_formats::decimals::Mark;
use serilab_formats::{dialect, text};

use crate::cells::{self, Kind};
use crate::words;

const ROWS: usize = 300;
const UNITS: [&str; 14] =
    ["s", "ms", "g", "mg", "v", "mv", "uv", "µv", "hz", "deg", "unit", "units", "-", "%"];

pub struct Sample {
    pub separator: u8,
    pub mark: Option<Mark>,
    /// One per column, each different. Without headings they are `column 0` and so on.
    pub names: Vec<String>,
    pub headed: bool,
    pub rows: Vec<Vec<String>>,
    /// Where the first row begins, and about how long one is.
    pub start: usize,
    pub row_bytes: f64,
    /// How many lines above the rows are neither headings nor comments.
    pub titles: usize,
    /// How many lines with any text in them are above the rows.
    pub lines_above: usize,
}

impl Sample {
    /// `head` is whole lines of UTF-8.
    pub fn of(head: &[u8]) -> Result<Self> {
        let whole = String::from_utf8_lossy(head);
        text::refuse_binary(&whole)?;
        let separator = dialect::separator(text::all_lines(&whole).map(|(_, line)| line));
        let (mut lines, mut end) = (Vec::new(), 0);
        for record in dialect::reader(separator).from_reader(head).into_byte_records().flatten().take(ROWS) {
            let cells = record.iter().filter(|cell| separator != b' ' || !cell.is_empty());
            let cells: Vec<String> = cells.map(|cell| cells::tidy(cell).into_owned()).collect();
            end = record.position().map_or(0, |position| position.byte() as usize);
            lines.extend(cells.iter().any(|cell| !cell.is_empty()).then_some((end, cells)));
        }
        let (first, width) = first_row(&lines.iter().map(|line| &line.1[..]).collect::<Vec<_>>())
            .ok_or_else(|| {
                let problem =
                    if lines.is_empty() { "the file is empty" } else { "the file has no rows of numbers" };
                Error::new(problem, "Check that it is the right file and was saved whole.")
            })?;
        let start = lines[first].0;
        let mut rows: Vec<Vec<String>> = lines.split_off(first).into_iter().map(|line| line.1).collect();
        let row_bytes = ((end - start) as f64 / (rows.len() - 1).max(1) as f64).max(width as f64);
        rows.retain(|row| !is_comment(row) || row.len() == width);
        let headings = headings(&lines, width);
        let titles = lines.iter().filter(|line| !is_comment(&line.1)).count();
        let titles = titles.saturating_sub(headings.iter().count());
        let with_comma = rows.iter().flatten().any(|cell| cell.contains(','));
        let mark =
            with_comma.then(|| Mark::of(rows.iter().flatten().take(5_000).map(String::as_str))).flatten();
        let names = names(headings.as_deref().unwrap_or_default(), &rows, width);
        Ok(Self {
            separator,
            mark,
            names,
            headed: headings.is_some(),
            rows,
            start,
            row_bytes,
            titles,
            lines_above: head[..start]
                .split(|&byte| byte == b'\n')
                .filter(|line| !line.trim_ascii().is_empty())
                .count(),
        })
    }

    pub fn column(&self, index: usize) -> impl Iterator<Item = &str> {
        self.rows.iter().map(move |row| row.get(index).map_or("", String::as_str))
    }

    pub fn note(&self) -> Option<String> {
        (self.titles > 0)
            .then(|| format!("Skipped {} of titles or units above the rows.", count(self.titles, "line")))
    }
}

fn is_comment(row: &[String]) -> bool {
    row[0].starts_with(['#', '%'])
}

/// The index of the first row of data, and the cells that a row has. The later lines show what a row is like.
fn first_row(lines: &[&[String]]) -> Option<(usize, usize)> {
    let is_value = |cell: &String| matches!(Kind::of(cell), Kind::Number | Kind::Clock);
    let later: Vec<&[String]> =
        lines[lines.len() / 2..].iter().copied().filter(|row| row.iter().any(is_value)).take(25).collect();
    let mut widths: Vec<usize> = later.iter().map(|row| row.len()).collect();
    widths.sort_unstable();
    let width = *widths.get(widths.len() / 2)?;
    let holds_values = |&column: &usize| {
        let kinds = later.iter().filter_map(|row| row.get(column)).map(|cell| Kind::of(cell));
        let (texts, others): (Vec<_>, Vec<_>) =
            kinds.filter(|&kind| kind != Kind::Missing).partition(|&kind| kind == Kind::Text);
        others.len() > texts.len()
    };
    let numeric: Vec<usize> = (0..width).filter(holds_values).collect();
    let is_data = |&index: &usize| {
        let (row, next) = (lines[index], lines.get(index + 1).copied().unwrap_or_default());
        let cells = || numeric.iter().filter_map(|&column| row.get(column));
        let (values, words) = (
            cells().filter(|cell| is_value(cell)).count(),
            cells().filter(|cell| Kind::of(cell) == Kind::Text).count(),
        );
        let names_a_role = row.iter().any(|cell| words::names_a_role(cell))
            && !next.iter().any(|cell| words::names_a_role(cell));
        let is_whole = row.len() >= width || values > 10;
        let follows_headings = index > 0 && lines[index - 1].len() >= width;
        values > words
            && is_whole
            && !names_a_role
            && (!counts_up(row) || counts_up(next) || follows_headings)
    };
    (0..lines.len()).find(is_data).map(|first| (first, width))
}

/// Data frames number their columns from 0.
fn counts_up(row: &[String]) -> bool {
    let numbers: Vec<&String> = row.iter().filter(|cell| Kind::of(cell) == Kind::Number).collect();
    (numbers.len() > 2 || numbers.len() == 2 && row[0].is_empty())
        && numbers.iter().zip(0..).all(|(cell, index)| cell.parse() == Ok(index))
}

/// Of the lines above the rows, the one that names the most roles, and else the last that is no row of units.
fn headings(lines: &[(usize, Vec<String>)], width: usize) -> Option<Vec<String>> {
    let is_unit = |cell: &String| {
        cell.is_empty()
            || cell.starts_with(['(', '['])
            || cell.contains('/')
            || UNITS.contains(&cell.to_lowercase().as_str())
    };
    let uncommented = |cell: &String| match cell.strip_prefix(['#', '%']) {
        Some(rest) => rest.split_once(':').map_or(rest, |(_, name)| name).trim().to_owned(),
        None => cell.clone(),
    };
    let candidates = lines.iter().filter_map(|(_, line)| {
        let bare = usize::from(line[0] == "#" && line.len() > width);
        let cells: Vec<String> = line[bare..].iter().map(uncommented).collect();
        let filled = cells.iter().filter(|cell| !cell.is_empty()).count();
        (2 * filled >= width && filled >= width.min(2) && cells.len() + 1 >= width).then_some(cells)
    });
    candidates.max_by_key(|cells| {
        (
            cells.iter().filter(|cell| words::names_a_role(cell)).count(),
            2 * cells.iter().filter(|cell| is_unit(cell)).count() <= cells.len(),
        )
    })
}

fn names(headings: &[String], rows: &[Vec<String>], width: usize) -> Vec<String> {
    // R leaves out the heading of its row numbers.
    let is_numbered = rows.iter().zip(1..).all(|(row, number)| row[0].parse() == Ok(number));
    let shift = usize::from(headings.len() + 1 == width && is_numbered);
    let heading = |index: usize| headings.get(index.checked_sub(shift)?).filter(|name| !name.is_empty());
    let is_used = |&index: &usize| {
        heading(index).is_some() || rows.iter().any(|row| row.get(index).is_some_and(|cell| !cell.is_empty()))
    };
    // Cells beyond the headings are not a column, but a sign of decimal commas among commas.
    let most = if headings.is_empty() { width } else { headings.len() + shift };
    let mut seen = std::collections::BTreeMap::new();
    let name = |index| {
        let name = heading(index).map_or_else(|| format!("column {index}"), |name| cells::composed(name));
        match *seen.entry(key(&name)).and_modify(|times| *times += 1).or_insert(1) {
            1 => name,
            times => format!("{name} ({times})"),
        }
    };
    (0..(0..most).rfind(is_used).map_or(1, |last| last + 1)).map(name).collect()
}
