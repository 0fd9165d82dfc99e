//! What only the full reader does: tables, arrays, zips, benchmark results and text that is not UTF-8.

use serilab_core::{Job, Layout, Result, Role, wire};
use serilab_engine::comparison::{Comparison, Gatherer};
use serilab_engine::{ShowCases, Summary};
use serilab_formats::tables::are_tables;
use serilab_formats::{Abilities, Columns, Input, Name, any_encoding};
use serilab_import::{Attempt, Preview};
use web_sys::Blob;

use crate::opening::{Reply, is_in_folder, open, opened};
use crate::{Content, Files, Previewed, files};

const DRAWN_CHANNELS: usize = 6;

pub fn read_everything(order: Files, blobs: &[Blob], job: &Job) -> Reply {
    match order {
        Files::Open { names, columns } => open(names, blobs, &columns, Abilities::ALL, claim),
        Files::Import { names, choices } => {
            opened(serilab_import::open(&files::inputs(names, blobs), &choices, job)?, Vec::new())
        }
        Files::Preview { names, choices } => {
            let preview = serilab_import::preview(&files::inputs(names, blobs), &choices, job)?;
            let Preview { name, sheets, is_partial, attempt: Attempt { layout, mut columns, data } } =
                preview;
            if layout == Some(Layout::Wide) {
                columns.sort_by_key(|column| column.1 == Role::Channel);
            }
            let cases = ShowCases { case: None, channels: (0..DRAWN_CHANNELS).collect() };
            let outcome = data.map(|data| (Summary::of(&data), cases.of(&data)));
            Ok((wire::encode(&Previewed { name, sheets, is_partial, layout, columns, outcome }), Vec::new()))
        }
        Files::Example(_) | Files::Export(_) => Err(crate::unknown("that order")),
    }
}

fn claim(inputs: &[Input], columns: &Columns) -> Option<Result<Content>> {
    if inputs.iter().any(Gatherer::holds_results) {
        return Some(results(inputs));
    }
    let names = || inputs.iter().map(|input| input.name.clone()).collect();
    are_tables(inputs, &columns.into(), Abilities::ALL).then(|| Ok(Content::Tables(names())))
}

/// Loose files beside the results are taken for published tables.
fn results(inputs: &[Input]) -> Result<Content> {
    let mut gatherer = Gatherer::new(any_encoding);
    inputs
        .iter()
        .filter(|file| !is_in_folder(file) || Gatherer::wants(&file.name))
        .try_for_each(|file| gatherer.add(&file.whole()?))?;
    let results = gatherer.finish();
    Comparison::new(&results)?;
    let source =
        inputs.iter().find(|file| Gatherer::holds_results(file)).and_then(|file| file.name.split('/').next());
    Ok(Content::Results { name: Name::parse(source.unwrap_or_default()).set, results })
}
