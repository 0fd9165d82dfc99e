//! The import view: what the dropped tables would become, and the means to change it.

mod columns;
mod settings;

use std::sync::Arc;

use leptos::prelude::*;
use serilab_core::text::{grouped, span};
use serilab_core::{Error, ErrorKind};
use serilab_engine::{Overview, Summary, figures};
use serilab_plots::Figure;

use crate::parts::{Chart, Notes, complaint, fact};
use crate::state::{Purpose, page};

pub fn view() -> AnyView {
    let (page, import) = (page(), page().import);
    let outcome = move || import.preview.read().as_ref().map(|preview| preview.outcome.clone());
    let problem = move || import.failure.get().or_else(|| outcome()?.err());
    let is_blocked = move || {
        problem().is_some()
            || import.preview.read().is_none()
            || page.previewing.is_busy()
            || page.decoding.is_busy()
    };
    let is_study = move || *import.purpose.read() == Some(Purpose::Study);
    let title = move || {
        import
            .preview
            .read()
            .as_ref()
            .map_or("Looking at the files…".to_owned(), |preview| format!("Import {}", preview.name))
    };
    let is_partial = move || import.preview.read().as_ref().is_some_and(|preview| preview.is_partial);
    view! {
        <section class="card" data-testid="import">
            <div class="heading">
                <div>
                    <h1>{title}</h1>
                    <p class="muted">
                        "Check the role of each column. The series below follow every change."
                    </p>
                </div>
                <div class="actions">
                    <button
                        class="quiet"
                        on:click=move |_| {
                            page.decoding.cancel();
                            import.close();
                        }
                    >
                        "Discard"
                    </button>
                    <button
                        class:primary=move || !is_study()
                        disabled=is_blocked
                        on:click=move |_| page.finish_import(false)
                    >
                        "Import"
                    </button>
                    <button
                        class="primary"
                        hidden=move || !is_study()
                        disabled=move || is_blocked() || page.training.is_busy()
                        on:click=move |_| page.finish_import(true)
                    >
                        "Train"
                    </button>
                </div>
            </div>
            {move || problem().map(trouble)}
            {columns::view()}
            {settings::view()}
        </section>
        {move || {
            outcome().and_then(Result::ok).map(|(summary, overview)| result(summary, &overview, is_partial()))
        }}
    }
    .into_any()
}

fn trouble(error: Error) -> AnyView {
    let page = page();
    let skip = move |_| page.change_import(&|choices| choices.skip_bad_files = true);
    let way_out = match error.kind {
        ErrorKind::BadFiles(1) => Some("Leave this file out"),
        ErrorKind::BadFiles(_) => Some("Leave these files out"),
        _ => None,
    };
    view! {
        <div class="notice" role="alert">
            {complaint(&error, None)}
            {way_out.map(|caption| view! { <button on:click=skip>{caption}</button> })}
        </div>
    }
    .into_any()
}

fn result(summary: Summary, overview: &Overview, is_partial: bool) -> AnyView {
    let classes: Vec<String> = summary.classes.iter().map(|class| class.0.clone()).collect();
    let figure: Arc<dyn Figure> = Arc::new(figures::cases(overview, &classes));
    let facts = [
        ("Cases", grouped(summary.cases)),
        ("Channels", grouped(summary.channels)),
        ("Steps", span(summary.min_length, summary.max_length)),
        ("Classes", grouped(classes.len())),
        ("Subjects", if summary.groups > 0 { grouped(summary.groups) } else { "none".to_owned() }),
    ];
    view! {
        <section class="card" data-testid="preview">
            <h2>"What you will get" <small>{is_partial.then_some("judged by a part of the data")}</small></h2>
            <dl class="facts">{facts.map(|(name, value)| fact(name, value))}</dl>
            <Notes notes=summary.notes.into_iter().skip(1).collect() />
            <Chart name="Preview" figure=Signal::stored(Some(figure)) />
        </section>
    }
    .into_any()
}
