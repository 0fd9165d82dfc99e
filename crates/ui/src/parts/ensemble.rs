//! What the members of an ensemble add, and adding another.

use std::sync::Arc;

use leptos::prelude::*;
use serilab_core::text::number;
use serilab_engine::figures;
use serilab_plots::Figure;

use super::Chart;
use crate::state::page;
use crate::state::records::Run;
use crate::steps::Step;

#[component]
pub fn Ensemble(run: Arc<Run>) -> impl IntoView {
    let (page, size) = (page(), run.evaluation.members.together.len());
    let similarity = (!run.evaluation.members.similarity.is_empty())
        .then(|| Arc::new(figures::similarity(&run.evaluation.members)) as Arc<dyn Figure>);
    let (has_map, twin, run) =
        (similarity.is_some(), StoredValue::new(run.card.recipe.twin()), StoredValue::new(run));
    // The largest run of the other kind of ensemble on the same cases, with the same settings.
    let other = Memo::new(move |_| {
        let (run, twin) = (run.get_value(), twin.get_value()?);
        let mut runs = page.workspace.runs(&run.set);
        runs.retain(|other| {
            let is_twin = other.card.recipe.clone().set("members", size) == twin
                || other.card.recipe.twin().map(|back| back.set("members", size)).as_ref()
                    == Some(&run.card.recipe);
            is_twin
                && (&other.fitted_on, &other.scored_on, other.card.seed)
                    == (&run.fitted_on, &run.scored_on, run.card.seed)
        });
        runs.into_iter().max_by_key(|other| other.evaluation.members.together.len())
    });
    let shown = move || [run.get_value()].into_iter().chain(other.get()).collect::<Vec<_>>();
    let growth = Signal::derive(move || {
        let runs = shown();
        let named: Vec<_> = runs.iter().map(|run| (run.title(), &run.evaluation.members)).collect();
        Some(Arc::new(figures::growth(&named)) as Arc<dyn Figure>)
    });
    let means = move || {
        let mean = |run: Arc<Run>| {
            let members = &run.evaluation.members;
            Some(format!(
                "{} has a mean of {}. ",
                run.title(),
                number(members.mean_similarity(members.together.len())?)
            ))
        };
        shown().into_iter().filter_map(mean).collect::<String>()
            + "At 0, no two networks’ features are ever active together."
    };
    let lacks_twin = move || {
        twin.read_value().is_some()
            && other.get().is_none_or(|other| other.evaluation.members.together.len() < size)
    };
    let train_twin = move |_| {
        page.train(twin.get_value().into_iter().collect());
        Step::Train.go();
    };
    let add = move |_| {
        page.add_member(run.get_value());
        Step::Train.go();
    };
    let twin_caption = if run.read_value().card.recipe.method == "lite" {
        "Compare with diverse members"
    } else {
        "Compare with plain members"
    };
    view! {
        <div class="pair" class:stacked=!has_map data-testid="ensemble">
            <section class="card">
                <h2>"What more networks add" <small>"ensemble size"</small></h2>
                {(size > 1).then(|| view! { <Chart name="Accuracy by ensemble size" figure=growth /> })}
                <p class="actions">
                    <button disabled=move || page.training.is_busy() on:click=add>
                        "Add a member"
                    </button>
                    <button
                        hidden=move || !lacks_twin()
                        disabled=move || page.training.is_busy()
                        on:click=train_twin
                    >
                        {twin_caption}
                    </button>
                </p>
            </section>
            <section class="card" hidden=!has_map>
                <h2>"How alike the networks are" <small>"feature similarity"</small></h2>
                {has_map
                    .then(|| view! { <Chart name="Feature similarity" figure=Signal::stored(similarity) /> })}
                <p class="muted">{means}</p>
            </section>
        </div>
    }
}
