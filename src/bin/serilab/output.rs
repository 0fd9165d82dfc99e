//! Results to standard output, and everything else to standard error.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::sync::Mutex;

use comfy_table::{CellAlignment, Table, presets};
use serde::Serialize;
use serde_json::Value;
use serilab::{Error, Ingredient, Result};
use serilab_core::text::percent;

/// A command's result in both of its forms.
pub struct Report {
    pub text: String,
    pub json: Value,
}

impl Report {
    pub fn print(&self, json: bool) -> Result<()> {
        let text = if json { self.json.to_string() } else { printable(self.text.trim_end()) };
        if !text.is_empty() {
            write(&(text + "\n"))?;
        }
        Ok(())
    }
}

/// Says whether anyone is still reading: a program such as `head` may have seen all that it wants.
pub fn write(text: &str) -> Result<bool> {
    match io::stdout().lock().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(format!("the result could not be written ({error})"), "Check the free space."))
        }
        outcome => Ok(outcome.is_ok()),
    }
}

/// The fields of `base` together with those of the object `more`, which win.
pub fn merged(base: &impl Serialize, more: Value) -> Value {
    let fields = [serde_json::json!(base), more].into_iter().filter_map(|value| match value {
        Value::Object(fields) => Some(fields),
        _ => None,
    });
    Value::Object(fields.flatten().collect())
}

pub fn tell(kind: &str, message: &str) {
    // With standard error closed, there is nowhere left to complain.
    _ = writeln!(io::stderr(), "{kind}: {}", printable(message));
}

/// Tells each note once, though it may come both during a job and with its result.
pub fn notes<'a>(notes: impl IntoIterator<Item = &'a String>) {
    static TOLD: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let mut told = TOLD.lock().expect("no note panicked");
    notes.into_iter().filter(|&note| told.insert(note.clone())).for_each(|note| tell("note", note));
}

/// Keeps a label or a file name from sending commands to the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{fffd}")
}

/// Aligned columns, of which the first `text_columns` are set left and the rest right.
pub fn table(text_columns: usize, rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table.load_preset(presets::NOTHING).add_rows(rows);
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        column.set_cell_alignment(if index < text_columns {
            CellAlignment::Left
        } else {
            CellAlignment::Right
        });
    }
    table.trim_fmt()
}

/// A table row from anything printable.
macro_rules! row {
    ($($cell:expr),* $(,)?) => { vec![$($cell.to_string()),*] };
}
pub(crate) use row;

/// What `auto` chose, as a last paragraph. Empty for other methods.
pub fn mix(mix: &[Ingredient]) -> String {
    if mix.is_empty() {
        return String::new();
    }
    let member = |member: &Ingredient| {
        row![member.name, percent(member.weight), member.accuracy.map_or("-".to_owned(), percent)]
    };
    let headings = row!["member", "weight", "held-out accuracy"];
    format!("\n\n{}", table(1, [headings].into_iter().chain(mix.iter().map(member))))
}
