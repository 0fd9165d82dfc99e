//! A network's loss and accuracy by epoch.

use std::sync::Arc;

use leptos::prelude::*;
use serilab_core::History;
use serilab_engine::figures;
use serilab_plots::Figure;

use super::{Chart, Notes};

/// Shows nothing until there is an epoch or a note.
#[component]
pub fn Learning(histories: Signal<Vec<History>>, notes: Signal<Vec<String>>) -> impl IntoView {
    let has_epochs = Memo::new(move |_| histories.read().iter().any(|history| !history.epochs.is_empty()));
    let figure =
        Signal::derive(move || Some(Arc::new(figures::learning(&histories.read())) as Arc<dyn Figure>));
    view! {
        <Show when=move || has_epochs.get() || !notes.read().is_empty()>
            <section class="card" data-testid="learning">
                <h2>"How the learning went" <small>"learning curves"</small></h2>
                {move || has_epochs.get().then(|| view! { <Chart name="Learning curves" figure /> })}
                {move || view! { <Notes notes=notes.get() /> }}
            </section>
        </Show>
    }
}
