//! The diagnosis as tables, and its settings.

use std::sync::Arc;

use leptos::prelude::*;
use serilab_engine::{DIAGNOSIS_PARAMS, Diagnosis, Picture};

use super::channels::Listing;
use super::{Study, section};
use crate::parts::fact;
use crate::state::page;
use crate::steps::settings::field;

const CHANNELS_PER_PAGE: usize = 12;

#[component]
pub fn Numbers(study: Study, diagnosis: Arc<Diagnosis>) -> impl IntoView {
    let facts = |facts: Vec<(&'static str, String)>| view! { <dl class="facts dense">{facts.into_iter().map(|(name, value)| fact(name, value)).collect_view()}</dl> };
    let (shape, measures) = (facts(diagnosis.survey.shape()), facts(diagnosis.measures()));
    let listing = Listing::new(study, CHANNELS_PER_PAGE);
    let rows = move || {
        let row = |channel| view! { <tr>{diagnosis.channel_row(channel).map(|cell| view! { <td>{cell}</td> })}</tr> };
        listing.page().into_iter().flatten().map(row).collect_view()
    };
    let content = view! {
        {shape}
        {measures}
        {listing.controls()}
        <div class="scroll" tabindex="0">
            <table><thead><tr>{Diagnosis::CHANNEL_HEADINGS.map(|heading| view! { <th>{heading}</th> })}</tr></thead><tbody>{rows}</tbody></table>
        </div>
        <p class="muted">"“Steady” counts the sampled cases in which the channel keeps one level (is stationary) by each test."</p>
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
            <button disabled=is_unready on:click=move |_| applied.set(draft.get())>"Apply"</button>
        </details>
    }
}
