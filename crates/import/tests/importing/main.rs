//! The import against tables whose right reading is known.

mod arrays;
mod files;
mod layouts;
mod spellings;
mod windows;

use serilab_core::{Dataset, Job, Result, Role};
use serilab_formats::choices::Length;
use serilab_formats::{Choices, Input};

fn open<T: AsRef<[u8]>>(files: &[(&str, T)], choices: &Choices) -> Result<Dataset> {
    let inputs: Vec<Input> =
        files.iter().map(|(name, bytes)| Input::of_bytes(name, bytes.as_ref())).collect();
    serilab_import::open(&inputs, choices, &Job::new(0))?.remove(0).data
}

fn read(text: impl AsRef<[u8]>, choices: &Choices) -> Result<Dataset> {
    open(&[("table.csv", text)], choices)
}

fn guessed(text: impl AsRef<[u8]>) -> Dataset {
    read(text, &Choices::default()).unwrap()
}

fn windows_of(steps: usize, overlap: f64) -> Choices {
    Choices { window: Some(Length::Steps(steps)), overlap: Some(overlap), ..Choices::default() }
}

fn with_role(column: &str, role: Role) -> Choices {
    Choices { roles: vec![(column.to_owned(), role)], ..Choices::default() }
}

/// Headings, and then a line for each of `rows`.
fn table(headings: &str, rows: usize, line: impl Fn(usize) -> String) -> String {
    [headings.to_owned()]
        .into_iter()
        .chain((0..rows).map(line))
        .filter(|line| !line.is_empty())
        .map(|line| line + "\n")
        .collect()
}

/// A value without a pattern that a guess could take for a time or a label.
fn wobble(index: usize) -> f32 {
    ((index * index * 37 + index * 11) % 101) as f32 / 4.0 - 12.125
}

/// Each case as `label/group: values | values`.
fn shown(data: &Dataset) -> Vec<String> {
    let case = |case| {
        let channel = |channel| {
            data.series().channel(case, channel).iter().map(f32::to_string).collect::<Vec<_>>().join(" ")
        };
        let group = data
            .groups()
            .and_then(|groups| groups.name(case))
            .map(|name| format!("/{name}"))
            .unwrap_or_default();
        let channels: Vec<String> = (0..data.series().channels()).map(channel).collect();
        format!("{}{group}: {}", data.labels().name(case).unwrap_or("?"), channels.join(" | "))
    };
    (0..data.len()).map(case).collect()
}
