//! The control that fetches the parts of the site that would otherwise load on first use.

use leptos::prelude::*;
use leptos::task::spawn_local;
use serilab_core::Error;
use serilab_worker::browser_error;

use crate::state::page;

#[component]
pub fn Offline() -> impl IntoView {
    let page = page();
    let (ready, fetching) = (RwSignal::new(false), RwSignal::new(false));
    spawn_local(async move { ready.set(page.host.get_value().has_everything().await.is_truthy()) });
    let fetch = move |_| {
        fetching.set(true);
        page.attempt(async move {
            let outcome = page.host.get_value().keep_everything().await;
            fetching.set(false);
            ready.set(outcome.is_ok());
            outcome.map_err(|error| Error {
                fix: "Check your connection, and try again.".into(),
                ..browser_error(error)
            })
        });
    };
    let caption = move || match (ready.get(), fetching.get()) {
        (true, _) => "Everything is ready for offline use",
        (_, true) => "Fetching…",
        _ => "Fetch everything for offline use",
    };
    view! {
        <button
            class="quiet"
            aria-live="polite"
            disabled=move || ready.get() || fetching.get()
            on:click=fetch
        >
            {caption}
        </button>
    }
}
