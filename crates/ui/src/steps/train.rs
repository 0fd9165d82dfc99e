//! The Train step: one button, the choices behind it, and the latest result.

use leptos::prelude::*;
use serilab_core::Spec;
use serilab_engine::{Recipe, SPECS};

use super::Step;
use super::forecast::Forecast;
use super::settings::Settings;
use crate::parts::{Choice, Learning, Outcome};
use crate::state::page;
use crate::state::records::{DataSet, method_title};

#[component]
pub fn TrainButton() -> impl IntoView {
    let page = page();
    let train = move |_| {
        page.train(vec![page.recipe.get()]);
        Step::Train.go();
    };
    view! {
        <button class="primary" disabled=move || page.training.is_busy() on:click=train>
            "Train"
        </button>
    }
}

#[component]
pub fn Train(set: DataSet) -> impl IntoView {
    let page = page();
    let name = set.name.clone();
    // While a run is under way, an earlier result could be mistaken for its own.
    let latest = Memo::new(move |_| page.workspace.runs(&name).pop().filter(|_| !page.training.is_busy()));
    let method = move |spec: &'static Spec| {
        view! {
            <label class="tile">
                <input
                    type="radio"
                    name="method"
                    prop:checked=move || page.recipe.read().method == spec.id
                    on:change=move |_| page.recipe.set(Recipe::new(spec.id))
                />
                <strong>{spec.title}</strong>
                <span>{spec.summary}</span>
            </label>
        }
    };
    let channels = set.data.summary.channels;
    let compare = move |_| {
        page.train(page.recipe.read().without_and_with_selection(channels).into());
        Step::Compare.go();
    };
    let is_validated = set.scored_files().len() == 1;
    let scoring = match set.data.summary.groups {
        _ if !is_validated => "scored on the test file",
        0 | 1 => "scored by cross-validation",
        _ => "scored on subjects that it has not seen",
    };
    let plan = move || {
        let recipe = page.recipe.get();
        let changes: String = recipe.changes().iter().map(|change| format!(", {change}")).collect();
        format!("{}{changes}, {scoring}.", method_title(&recipe))
    };
    let is_busy = Memo::new(move |_| page.training.is_busy());
    view! {
        <Show when=move || is_busy.get()>
            <Learning histories=page.training.histories.into() notes=page.training.notes.into() />
        </Show>
        <section class="card">
            <div class="heading">
                <div>
                    <h1>"Learn from " {set.name.clone()}</h1>
                    <p class="muted">{plan}</p>
                    <Forecast set=set.clone() />
                </div>
                <div class="actions">
                    <button disabled=move || page.training.is_busy() on:click=compare>
                        "Compare with and without selection"
                    </button>
                    <TrainButton />
                </div>
            </div>
            <details>
                <summary>"Method and settings"</summary>
                <div class="tiles" role="radiogroup" aria-label="Method">
                    {SPECS.map(method)}
                </div>
                <Settings />
                {is_validated.then(|| validation(set.data.summary.groups))}
            </details>
        </section>
        {move || latest.get().map(|run| view! { <Outcome run /> })}
    }
}

fn validation(groups: usize) -> AnyView {
    let page = page();
    let options = [("5", "5 folds"), ("10", "10 folds"), ("", "Leave one subject out")];
    let options: Vec<_> = options[..if groups > 1 { 3 } else { 2 }]
        .iter()
        .map(|&(key, caption)| (key.to_owned(), caption.to_owned()))
        .collect();
    let value = Signal::derive(move || page.folds.get().map(|folds| folds.to_string()).unwrap_or_default());
    let choose = Callback::new(move |folds: String| page.folds.set(folds.parse().ok()));
    view! { <Choice label="Cross-validation" options value on_choose=choose /> }.into_any()
}
