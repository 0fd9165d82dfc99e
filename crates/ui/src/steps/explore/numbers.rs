//! The diagnosis as tables, and its settings.

use std::sync::Arc;

use leptos::prelude::*;
use serilab_engine::{DIAGNOSIS_PARAMS, Diagnosis, Entry, Picture};

use super::channels::Listing;
use super::{Study, section};
use crate::parts::{Pager, fact, table};
use crate::state::page;
use crate::steps::settings::field;

const ROWS_PER_PAGE: usize = 12;

#[component]
pub fn Numbers(study: Study, diagnosis: Arc<Diagnosis>) -> impl IntoView {
    let facts = |facts: Vec<(&'static str, String)>| {
        view! {
            <dl class="facts dense">
                {facts.into_iter().map(|(name, value)| fact(name, value)).collect_view()}
            </dl>
        }
    };
    let (shape, measures) = (facts(diagnosis.survey.shape()), facts(diagnosis.measures()));
    let (listing, first, total) =
        (Listing::new(study, ROWS_PER_PAGE), RwSignal::new(0), diagnosis.survey.classes.len());
    let diagnosis = StoredValue::new(diagnosis);
    let classes = move || {
        (first.get()..total)
            .take(ROWS_PER_PAGE)
            .map(|class| diagnosis.read_value().class_row(class).map(Entry::from).to_vec())
            .collect()
    };
    let channels = move || {
        listing
            .page()
            .into_iter()
            .flatten()
            .map(|channel| diagnosis.read_value().channel_row(channel).map(Entry::from).to_vec())
            .collect()
    };
    let content = view! {
        {shape}
        {measures}
        <Pager noun="Classes" first size=ROWS_PER_PAGE total />
        {table("classes", Diagnosis::CLASS_HEADINGS.map(String::from).into(), Signal::derive(classes))}
        {listing.controls()}
        {table("channels", Diagnosis::CHANNEL_HEADINGS.map(String::from).into(), Signal::derive(channels))}
        <p class="muted">
            "“Steady” counts the sampled cases in which the channel keeps one level (is stationary) by each test."
        </p>
    };
    section(Picture::Summary, ().into_any(), content.into_any())
}

#[component]
pub fn Settings() -> impl IntoView {
    let applied = page().exploration.settings;
    let draft = RwSignal::new(applied.get_untracked());
    let fields = DIAGNOSIS_PARAMS.map(|param| {
        field(
            param,
            draft.into(),
            Callback::new(move |text| _ = draft.write().insert(param.key.to_owned(), text)),
        )
    });
    let is_unready = move || {
        draft.get() == applied.get() || serilab_core::Params::check(&DIAGNOSIS_PARAMS, &draft.read()).is_err()
    };
    view! {
        <details class="card block">
            <summary>"Settings of the diagnosis"</summary>
            <div class="settings">{fields}</div>
            <button disabled=is_unready on:click=move |_| applied.set(draft.get())>
                "Apply"
            </button>
        </details>
    }
}
