//! The report on a dropped benchmark.

use std::sync::Arc;

use leptos::prelude::*;
use serilab_engine::Sheet;
use serilab_engine::comparison::{Comparison, Plate};

use super::table;
use crate::browser::download_text;
use crate::parts::{Chart, Notes};
use crate::state::page;
use crate::state::records::DroppedResults;

#[component]
pub fn Benchmark(dropped: Arc<DroppedResults>) -> impl IntoView {
    let (page, comparison) = (page(), Arc::new(Comparison::new(&dropped.results).ok()?));
    let (name, key) = (StoredValue::new(dropped.name.clone()), dropped.key.clone());
    let remove = move |_| {
        let key = key.clone();
        page.remove(&name.get_value(), move |record| record.key() == key)
    };
    let whole = comparison.clone();
    let save = move |_| {
        let name = name.get_value();
        download_text(&format!("{name} report.html"), "text/html", &whole.html(&name, &whole.sheets()))
    };
    let (small, large): (Vec<_>, Vec<_>) = comparison.plates().into_iter().partition(|plate| plate.small);
    Some(view! {
        <section class="card" data-testid="benchmark">
            <div class="heading">
                <h1>"Benchmark: " {name.get_value()}</h1>
                <div class="actions">
                    <button class="quiet" on:click=remove>
                        "Remove"
                    </button>
                    <button on:click=save>"Download report"</button>
                </div>
            </div>
            {comparison.summary().map(|summary| view! { <p>{summary}</p> })}
            <Notes notes=comparison.notes.clone() />
        </section>
        {large.into_iter().map(plate).collect_view()}
        {comparison.sheets().into_iter().map(sheet).collect_view()}
        <div class="pair">{small.into_iter().map(plate).collect_view()}</div>
    })
}

fn plate(Plate { title, caption, figure, .. }: Plate) -> impl IntoView {
    view! {
        <section class="card">
            <h2>{title.clone()}</h2>
            <Chart name=title figure=Signal::stored(Some(figure)) />
            <p class="muted">{caption}</p>
        </section>
    }
}

fn sheet(sheet: Sheet) -> impl IntoView {
    let kept = StoredValue::new(sheet.clone());
    let button = move |(caption, extension, write): (&'static str, &'static str, fn(&Sheet) -> String)| {
        let save = move |_| {
            kept.with_value(|sheet| {
                download_text(&format!("{}.{extension}", sheet.name), "text/plain", &write(sheet))
            })
        };
        view! {
            <button class="quiet" on:click=save>
                {caption}
            </button>
        }
    };
    view! {
        <section class="card">
            <div class="heading">
                <h2>{sheet.title.clone()}</h2>
                <div class="actions">
                    {button(("CSV", "csv", Sheet::csv))} {button(("Markdown", "md", Sheet::markdown))}
                    {button(("LaTeX", "tex", Sheet::latex))}
                </div>
            </div>
            {table(sheet)}
        </section>
    }
}
