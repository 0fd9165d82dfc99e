//! Each sheet of a workbook as CSV, so that one reader serves both. A row keeps its number.

use std::io::Cursor;

use calamine::{Data, Reader, Sheets};
use serilab_core::text::{key, listed, quoted};
use serilab_core::{Error, Result, memory};
use serilab_formats::{Choices, Input};

pub fn sheets(
    input: &Input,
    choices: &Choices,
    names: &mut Vec<String>,
    notes: &mut Vec<String>,
) -> Result<Vec<Input>> {
    let unreadable = |error| {
        Error::new(format!("the workbook cannot be read ({error})"), "Save it again, or as CSV.")
            .in_file(&input.name)
    };
    let bytes = input.whole()?.bytes;
    let mut book = calamine::open_workbook_auto_from_rs(Cursor::new(&bytes[..])).map_err(unreadable)?;
    *names = book.sheet_names();
    let mut tables = Vec::new();
    for name in
        names.iter().filter(|name| choices.sheet.as_ref().is_none_or(|chosen| key(chosen) == key(name)))
    {
        // A sheet is read as a full rectangle, which one stray cell can make vast.
        if let Sheets::Xlsx(book) = &mut book
            && let Ok(cells) = book.worksheet_cells_reader(name)
        {
            let (area, what) = (cells.dimensions(), format!("the sheet {}", quoted(name)));
            let side = |from: u32, to: u32| f64::from(to.saturating_sub(from)) + 1.0;
            let bytes =
                side(area.start.0, area.end.0) * side(area.start.1, area.end.1) * size_of::<Data>() as f64;
            memory::check(bytes, &what, "Delete the rows and columns beyond its table, or save it as CSV.")
                .map_err(|error| error.in_file(&input.name))?;
        }
        let range = book.worksheet_range(name).map_err(unreadable)?;
        let has_digit = |cell: &Data| text(cell).starts_with(|c: char| c.is_ascii_digit() || c == '-');
        if range.rows().filter(|row| row.iter().any(has_digit)).take(2).count() < 2 {
            notes.extend(
                (!range.is_empty()).then(|| format!("Passed over the sheet {}: not data.", quoted(name))),
            );
            continue;
        }
        let above = "\n".repeat(range.start().map_or(0, |(row, _)| row as usize));
        let mut table = csv::WriterBuilder::new().delimiter(b'\t').from_writer(above.into_bytes());
        for row in range.rows() {
            table.write_record(row.iter().map(text)).expect("rows have one length");
        }
        let path = format!("{}/{name}", input.name);
        tables.push(Input::of_bytes(&path, table.into_inner().expect("memory takes any bytes")));
    }
    if tables.is_empty() {
        let sheets = listed(names.iter().map(|name| quoted(name)));
        let problem =
            choices.sheet.as_ref().map_or("no sheet holds a table of numbers".to_owned(), |sheet| {
                format!("no sheet named {} holds a table of numbers", quoted(sheet))
            });
        return Err(Error::new(problem, format!("The workbook has {sheets}.")).in_file(&input.name));
    }
    if let [only] = &mut tables[..] {
        // The name of the file may say more than that of its one sheet.
        only.name.clone_from(&input.name);
    }
    Ok(tables)
}

fn text(cell: &Data) -> String {
    match cell {
        Data::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            let milliseconds = (time.as_f64() * 86_400_000.0).round() as u64;
            format!(
                "{}:{:02}:{}",
                milliseconds / 3_600_000,
                milliseconds / 60_000 % 60,
                (milliseconds % 60_000) as f64 / 1e3
            )
        }
        Data::DateTime(time) => {
            let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}.{milli:03}")
        }
        _ => cell.to_string().replace(['\r', '\n'], " "),
    }
}
