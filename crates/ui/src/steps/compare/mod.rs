//! The Compare step: the runs of a data set, its methods over repeated runs, and whole benchmarks.

mod benchmark;
mod repeats;
mod runs;

use leptos::prelude::*;
use serilab_engine::Sheet;

use super::with_data;
use crate::parts::DropZone;
use crate::state::records::Record;
use crate::state::{Purpose, page};

#[component]
pub fn Compare() -> impl IntoView {
    let page = page();
    let benchmarks = Memo::new(move |_| {
        let results = |record| if let Record::Results(results) = record { Some(results) } else { None };
        page.workspace.records().into_iter().rev().filter_map(results).collect::<Vec<_>>()
    });
    let shows_data = Memo::new(move |_| page.current.read().is_some() || benchmarks.read().is_empty());
    view! {
        {move || shows_data.get().then(|| with_data(|set| view! { <runs::Runs set /> }.into_any()))}
        {move || {
            benchmarks
                .get()
                .into_iter()
                .map(|dropped| view! { <benchmark::Benchmark dropped /> })
                .collect_view()
        }}
        <DropZone
            title="Drop a benchmark to compare methods over many data sets"
            detail="A folder or zip of results from serilab bench or tsml-eval, with any CSV tables of published accuracies."
            purpose=Purpose::Study
        />
    }
}

fn table(sheet: Sheet) -> impl IntoView {
    view! {
        {crate::parts::table(sheet.name, sheet.headings, Signal::stored(sheet.rows))}
        <p class="muted">{sheet.caption}</p>
    }
}
