//! The UCR archive's tables: a case per line, label first, with any common separator.

use std::borrow::Cow;

use serilab_core::text::{count, quoted};
use serilab_core::{Dataset, Error, Result};

use crate::builder::Builder;
use crate::decimals::{self, Mark};
use crate::lines::{Line, Lines};
use crate::{dialect, text};

const LAYOUT: &str = "In a plain table each row is one case: its class first, then its values in time order.";
const LABEL_HEADINGS: [&str; 5] = ["label", "class", "target", "y", "activity"];

pub fn read(name: &str, mut lines: Lines<'_>) -> Result<Dataset> {
    let (mut reader, mut begun) = (Reader::new(rows(lines.head())), false);
    // Spaces are not trimmed off here, and neither are tabs: a leading tab means an empty label.
    while let Some(Line { number, text: line, reach }) = lines.next()? {
        reader.builder.reach = reach;
        let is_comment = line.starts_with(['#', '%']);
        if begun && !is_comment || reader.is_case(&reader.cells(line)) {
            begun = true;
            reader.row(line).map_err(|error| error.at_line(number))?;
        } else if !is_comment {
            reader.preamble(number, &reader.cells(line)).map_err(|error| error.at_line(number))?;
        }
    }
    reader.finish(name)
}

/// Whether a file that starts like this has a case per row, label first, and no headings.
pub fn suits(head: &str) -> bool {
    let reader = Reader::new(rows(head));
    let rows: Vec<_> = rows(head).take(2 * text::PREAMBLE_LINES).map(|line| reader.cells(line)).collect();
    let (preamble, cases) =
        rows.split_at(rows.iter().position(|row| reader.is_case(row)).unwrap_or(rows.len()));
    let column = |index: usize| cases.iter().filter_map(move |row| row.get(index));
    let has_words =
        |index| 2 * column(index).filter(|cell| !cell.is_empty() && !is_value(cell)).count() > cases.len();
    let numbers =
        |index| column(index).filter_map(|cell| cell.replace(',', ".").parse().ok()).collect::<Vec<f64>>();
    // A time or a count. In a few wide rows it may as well be one case of each class.
    let enough = if reader.width < 12 { 10 } else { 80 };
    let rises =
        |index| Some(numbers(index)).is_some_and(|all| all.len() >= enough && all.is_sorted_by(|a, b| a < b));
    let is_clock = |cell: &Cow<'_, str>| cell.contains(':') && cell.ends_with(|c: char| c.is_ascii_digit());
    let is_measured = 2 * numbers(0).iter().filter(|number| number.fract() != 0.0).count() > cases.len()
        && 2 * cases.windows(2).filter(|pair| pair[0][0] != pair[1][0]).count() > cases.len();
    !(preamble.iter().any(|row| reader.names_columns(row) || is_heading(row))
        || cases.is_empty() && !rows.is_empty()
        || (1..reader.width).any(has_words)
        || (0..4).any(rises)
        || column(0).any(is_clock)
        || is_measured)
}

fn rows(head: &str) -> impl Iterator<Item = &str> + Clone {
    text::all_lines(head).map(|(_, line)| line).filter(|line| !text::is_blank(line))
}

fn is_label_heading(cell: &str) -> bool {
    LABEL_HEADINGS.iter().any(|heading| heading.eq_ignore_ascii_case(cell))
}

fn is_value(cell: &str) -> bool {
    decimals::plain(cell, Some(Mark::Point)).is_ok_and(|cell| text::number(&cell).is_ok())
}

/// Data frames number their columns, after an empty first heading or from 0.
fn is_heading(cells: &[Cow<'_, str>]) -> bool {
    let counts_up = |cells: &[Cow<'_, str>]| {
        cells.len() > 4 && cells.iter().zip(0..).all(|(cell, index)| cell.parse() == Ok(index))
    };
    is_label_heading(&cells[0]) || counts_up(&cells[usize::from(cells[0].is_empty())..])
}

struct Reader {
    separator: u8,
    /// The cells in a typical row.
    width: usize,
    builder: Builder,
    mark: Option<Mark>,
}

impl Reader {
    fn new<'a>(rows: impl Iterator<Item = &'a str> + Clone) -> Self {
        let separator = dialect::separator(rows.clone());
        let sample = rows.filter(|row| !row.starts_with(['#', '%'])).take(text::PREAMBLE_LINES);
        let sample: Vec<_> = sample.map(|row| dialect::cells(row, separator)).collect();
        let mut widths: Vec<usize> = sample.iter().map(Vec::len).collect();
        widths.sort_unstable();
        let mark = Mark::of(sample.iter().flat_map(|row| row.iter().take(100)).map(AsRef::as_ref));
        Self {
            separator,
            width: widths.get(widths.len() / 2).copied().unwrap_or(0),
            builder: Builder::default(),
            mark,
        }
    }

    fn cells<'a>(&self, line: &'a str) -> Vec<Cow<'a, str>> {
        dialect::cells(line, self.separator)
    }

    fn names_columns(&self, cells: &[Cow<'_, str>]) -> bool {
        cells.len() == self.width && cells.len() > 1 && cells[1..].iter().all(|cell| !cell.is_empty())
    }

    /// Tells a case, even one with a mistake in it, from a heading or a title with a year in it.
    fn is_case(&self, cells: &[Cow<'_, str>]) -> bool {
        let (label, values) = (&cells[0], &cells[1..]);
        let (numbers, empty) = (
            values.iter().filter(|cell| is_value(cell)).count(),
            values.iter().filter(|cell| cell.is_empty()).count(),
        );
        let fits = match cells.len() == self.width {
            true => numbers > 0 || is_value(label) && empty < values.len(),
            false => {
                numbers > usize::from(!is_value(label)) && (numbers + empty == values.len() || numbers > 10)
            }
        };
        fits && !is_heading(cells)
    }

    fn preamble(&mut self, number: usize, cells: &[Cow<'_, str>]) -> Result<()> {
        if self.names_columns(cells) && !is_label_heading(&cells[0]) {
            let fix = format!("{LAYOUT} If that is so here, name the first column “label”.");
            return Err(Error::new(
                format!("the first column, {}, does not seem to hold classes", quoted(&cells[0])),
                fix,
            ));
        }
        if self.builder.notes.len() >= text::PREAMBLE_LINES {
            return Err(Error::new(
                "this file does not look like time series",
                format!("Use .ts or ARFF, or a plain table. {LAYOUT}"),
            ));
        }
        self.builder.skipped_title(number);
        Ok(())
    }

    fn row(&mut self, line: &str) -> Result<()> {
        let line = line.trim_start_matches(' ');
        let label: Cow<'_, str> = match line.split_once(char::from(self.separator)) {
            Some((label, mut rest)) if !line.contains('"') && self.mark != Some(Mark::Comma) => {
                while !rest.is_empty() {
                    rest = text::leading_numbers(
                        rest.trim_start_matches(' '),
                        self.separator,
                        usize::MAX,
                        &mut self.builder.values,
                    );
                    let (cell, after) = rest.split_once(char::from(self.separator)).unwrap_or((rest, ""));
                    self.value(cell.trim())?;
                    rest = after;
                }
                label.trim().into()
            }
            _ => {
                let mut cells = self.cells(line);
                cells[1..].iter().try_for_each(|cell| self.value(cell))?;
                cells.swap_remove(0)
            }
        };
        self.builder.end_channel();
        let with_point = label.replace(',', ".");
        let label =
            if with_point.parse::<f64>().is_ok() { text::whole_number_label(&with_point) } else { label };
        self.builder.end_case(Some(&*label).filter(|label| !matches!(*label, "" | "?")))
    }

    fn value(&mut self, cell: &str) -> Result<()> {
        let value = match cell {
            "" if self.separator == b' ' => return Ok(()),
            "" => f32::NAN,
            _ => text::number(&decimals::plain(cell, self.mark)?)?,
        };
        self.builder.values.push(value);
        Ok(())
    }

    fn finish(self, name: &str) -> Result<Dataset> {
        let mut data = self.builder.finish(name)?;
        let names = data.labels().names();
        let is_measurement = |name: &String| name.parse::<f64>().is_ok_and(|value| value.fract() != 0.0);
        if 2 * names.len() > data.len() && names.iter().any(is_measurement) {
            let problem = format!(
                "the first column has {} in {}, like measurements or regression targets and unlike classes",
                count(names.len(), "different number"),
                count(data.len(), "row")
            );
            return Err(Error::new(problem, format!("{LAYOUT} Write ? as the class of an unlabelled case.")));
        }
        if names.len() == data.len() && data.len() > 3 {
            data.notes.push(
                "Every row has its own class. Check that the first column is not a row number.".to_owned(),
            );
        }
        Ok(data)
    }
}
