//! The UCR archive's tables: a case per line, label first, with any common separator.

use std::borrow::Cow;

use serilab_core::text::{count, quoted};
use serilab_core::{Dataset, Error, Result};

use crate::builder::Builder;
use crate::text;

const LAYOUT: &str = "In a plain table each row is one case: its class first, then its values in time order.";
const LABEL_HEADINGS: [&str; 5] = ["label", "class", "target", "y", "activity"];

pub fn read(name: &str, text: &str) -> Result<Dataset> {
    // Spaces are not trimmed off here, and neither are tabs: a leading tab means an empty label.
    let rows = text::all_lines(text).filter(|(_, line)| !text::is_blank(line));
    let mut reader = Reader::new(rows.clone().map(|(_, line)| line));
    let mut begun = false;
    for (number, line) in rows {
        let is_comment = line.starts_with(['#', '%']);
        if begun && !is_comment || reader.is_case(&reader.cells(line)) {
            begun = true;
            reader.row(number, line).map_err(|error| error.at_line(number))?;
        } else if !is_comment {
            reader.preamble(number, &reader.cells(line)).map_err(|error| error.at_line(number))?;
        }
    }
    reader.finish(name)
}

fn is_label_heading(cell: &str) -> bool {
    LABEL_HEADINGS.iter().any(|heading| heading.eq_ignore_ascii_case(cell))
}

fn is_value(cell: &str) -> bool {
    text::number(&cell.replace(',', ".")).is_ok()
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
    /// The first value with a comma, and whether any has shown that commas are decimal marks.
    comma: Option<(usize, String)>,
    commas_are_decimal: bool,
}

impl Reader {
    /// Takes the separator that most rows share, since titles and notes may use any.
    fn new<'a>(rows: impl Iterator<Item = &'a str>) -> Self {
        let sample: Vec<&str> =
            rows.filter(|row| !row.starts_with(['#', '%'])).take(text::PREAMBLE_LINES).collect();
        let is_common = |&separator: &u8| {
            let has = |row: &&&str| row.trim().as_bytes().contains(&separator);
            // A comma inside space-separated numbers is a decimal mark.
            let spaced = |row: &&&str| {
                row.split_whitespace().skip(1).any(|cell| cell.trim_matches(',').contains(','))
                    && row.split_whitespace().all(|cell| cell.matches(',').count() < 2)
            };
            2 * sample.iter().filter(has).filter(|row| separator != b',' || !spaced(row)).count()
                >= sample.len()
        };
        let separator = b"\t;|,".iter().copied().find(is_common).unwrap_or(b' ');
        let mut reader =
            Self { separator, width: 0, builder: Builder::default(), comma: None, commas_are_decimal: false };
        let mut widths: Vec<usize> = sample.iter().map(|row| reader.cells(row).len()).collect();
        widths.sort_unstable();
        reader.width = widths.get(widths.len() / 2).copied().unwrap_or(0);
        reader
    }

    /// The trimmed cells of a row, of which there is at least one.
    fn cells<'a>(&self, line: &'a str) -> Vec<Cow<'a, str>> {
        let mut cells: Vec<Cow<'a, str>> = if line.contains('"') {
            let mut table = csv::ReaderBuilder::new()
                .delimiter(self.separator)
                .has_headers(false)
                .from_reader(line.as_bytes());
            let record = table.records().next().and_then(Result::ok).unwrap_or_default();
            record.iter().map(|cell| cell.trim().to_owned().into()).collect()
        } else {
            line.split(char::from(self.separator)).map(|cell| cell.trim().into()).collect()
        };
        if self.separator == b' ' {
            cells.retain(|cell| !cell.is_empty());
        }
        cells.resize(cells.len().max(1), "".into());
        cells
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
        let names_columns =
            cells.len() == self.width && cells.len() > 1 && cells[1..].iter().all(|cell| !cell.is_empty());
        if names_columns && !is_label_heading(&cells[0]) {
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

    fn row(&mut self, number: usize, line: &str) -> Result<()> {
        let line = line.trim_start_matches(' ');
        let label: Cow<'_, str> = match line.split_once(char::from(self.separator)) {
            Some((label, mut rest)) if !line.contains('"') => {
                while !rest.is_empty() {
                    rest = text::leading_numbers(
                        rest.trim_start_matches(' '),
                        self.separator,
                        usize::MAX,
                        &mut self.builder.values,
                    );
                    let (cell, after) = rest.split_once(char::from(self.separator)).unwrap_or((rest, ""));
                    self.value(number, cell.trim())?;
                    rest = after;
                }
                label.trim().into()
            }
            _ => {
                let mut cells = self.cells(line);
                cells[1..].iter().try_for_each(|cell| self.value(number, cell))?;
                cells.swap_remove(0)
            }
        };
        self.builder.end_channel();
        let with_point = label.replace(',', ".");
        let label =
            if with_point.parse::<f64>().is_ok() { text::whole_number_label(&with_point) } else { label };
        self.builder.end_case(Some(&*label).filter(|label| !matches!(*label, "" | "?")))
    }

    fn value(&mut self, number: usize, cell: &str) -> Result<()> {
        let value = match cell.split_once(',') {
            None if cell.is_empty() && self.separator == b' ' => return Ok(()),
            None if cell.is_empty() => f32::NAN,
            None => text::number(cell)?,
            Some((whole, fraction)) => {
                let whole = whole.trim_start_matches(['-', '+']);
                let could_be_thousands =
                    (1..=3).contains(&whole.len()) && !whole.starts_with('0') && fraction.len() == 3;
                self.commas_are_decimal |= !could_be_thousands;
                self.comma.get_or_insert_with(|| (number, quoted(cell)));
                text::number(&cell.replacen(',', ".", 1)).or_else(|_| text::number(cell))?
            }
        };
        self.builder.values.push(value);
        Ok(())
    }

    fn finish(self, name: &str) -> Result<Dataset> {
        if let Some((line, value)) = self.comma.filter(|_| !self.commas_are_decimal) {
            let fix = "Save the file with a point as the decimal mark and no thousands separator.";
            return Err(Error::new(format!("the comma in {value} could mark decimals or thousands"), fix)
                .at_line(line));
        }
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
