//! A small table with a row of headings, such as published accuracies.

use serilab_core::text::{count, quoted};
use serilab_core::{Error, Result};

use crate::dialect;
use crate::text::{all_lines, is_blank, lines};

pub struct Grid {
    name: String,
    pub headings: Vec<String>,
    /// Each with its line, and a cell per heading.
    rows: Vec<(usize, Vec<String>)>,
}

impl Grid {
    pub fn read(name: &str, text: &str) -> Result<Self> {
        let separator = dialect::separator(lines(text).last().map(|(_, line)| line).into_iter());
        let mut grid = Self { name: name.to_owned(), headings: Vec::new(), rows: Vec::new() };
        for (number, line) in all_lines(text).filter(|(_, line)| !is_blank(line) && !line.starts_with('#')) {
            let mut cells: Vec<String> =
                dialect::cells(line, separator).into_iter().map(String::from).collect();
            let used = cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
            if grid.headings.is_empty() {
                // A title has one cell.
                cells.truncate(if used > 1 { used } else { 0 });
                grid.headings = cells;
            } else if used > grid.headings.len() {
                let problem = format!(
                    "the row has {}, and there are {}",
                    count(used, "cell"),
                    count(grid.headings.len(), "heading")
                );
                return Err(Error::new(problem, "Give each column a heading.").in_file(name).at_line(number));
            } else if used > 0 {
                cells.resize(grid.headings.len(), String::new());
                grid.rows.push((number, cells));
            }
        }
        if grid.rows.is_empty() {
            return Err(
                Error::new("it holds no table", "Use a CSV file with a row of headings.").in_file(name)
            );
        }
        Ok(grid)
    }

    pub fn rows(&self) -> std::ops::Range<usize> {
        0..self.rows.len()
    }

    /// The first column with one of these headings, in any letter case.
    pub fn column(&self, headings: &[&str]) -> Option<usize> {
        self.headings.iter().position(|own| headings.iter().any(|heading| own.eq_ignore_ascii_case(heading)))
    }

    pub fn text(&self, row: usize, column: usize) -> &str {
        &self.rows[row].1[column]
    }

    /// `None` where the cell is empty or says so.
    pub fn number(&self, row: usize, column: usize) -> Result<Option<f64>> {
        let text = self.text(row, column);
        if ["", "-", "–", "?", "nan", "na", "n/a"].iter().any(|gap| gap.eq_ignore_ascii_case(text)) {
            return Ok(None);
        }
        let number = text
            .trim_end_matches(['%', ' '])
            .replace(',', ".")
            .parse()
            .ok()
            .filter(|number: &f64| number.is_finite());
        number.map(Some).ok_or_else(|| {
            self.refusal(
                row,
                format!("{} is not a number", quoted(text)),
                "Correct it, or leave the cell empty.",
            )
        })
    }

    pub fn refusal(&self, row: usize, problem: String, fix: &str) -> Error {
        Error::new(problem, fix).in_file(&self.name).at_line(self.rows[row].0)
    }
}
