//! Every run of a data set in one table.

use std::sync::Arc;

use leptos::prelude::*;
use serilab_analysis::significance::LEVEL;
use serilab_core::order::sorted;
use serilab_core::text::{duration, percent};
use serilab_engine::{Recipe, SPECS};

use super::repeats::Repeats;
use crate::parts::Outcome;
use crate::state::page;
use crate::state::records::{DataSet, Run};

#[component]
pub fn Runs(set: DataSet) -> impl IntoView {
    let page = page();
    let name = set.name.clone();
    let runs = Memo::new(move |_| {
        sorted(page.workspace.runs(&name), |a, b| {
            b.evaluation.scores.accuracy.total_cmp(&a.evaluation.scores.accuracy)
        })
    });
    let chosen = RwSignal::new(String::new());
    let shown = Memo::new(move |_| {
        runs.with(|runs| runs.iter().find(|run| run.key == chosen.get()).or(runs.first()).cloned())
    });
    let untried = move || {
        let is_new = |id: &&str| runs.read().iter().all(|run| run.evaluation.recipe.method != *id);
        SPECS
            .iter()
            .filter(|spec| !spec.network)
            .map(|spec| spec.id)
            .filter(is_new)
            .map(Recipe::new)
            .collect::<Vec<_>>()
    };
    let row = move |run: Arc<Run>| {
        let (evaluation, scores) = (&run.evaluation, &run.evaluation.scores);
        let (key, title) = (StoredValue::new(run.key.clone()), run.title());
        let is_shown = move || shown.read().as_ref().is_some_and(|shown| shown.key == key.get_value());
        let remove = move |_| {
            page.remove(&format!("{title} and its model"), {
                let key = key.get_value();
                move |record| record.key() == key
            })
        };
        let cells = [
            format!("{} – {}", percent(scores.accuracy_interval.0), percent(scores.accuracy_interval.1)),
            percent(scores.balanced_accuracy),
            format!("{:.3}", scores.log_loss),
            duration(evaluation.fit_seconds + evaluation.predict_seconds),
            against_best(&run, &runs.read()),
        ];
        view! {
            <tr class:chosen=is_shown>
                <th scope="row">
                    <button
                        class="link"
                        aria-pressed=move || is_shown().to_string()
                        on:click=move |_| chosen.set(key.get_value())
                    >
                        {run.title()}
                    </button>
                    <small>
                        {[run.changes(), evaluation.basis()]
                            .join(" · ")
                            .trim_start_matches(" · ")
                            .to_owned()}
                    </small>
                </th>
                <td>
                    <strong>{percent(scores.accuracy)}</strong>
                </td>
                {cells.map(|cell| view! { <td>{cell}</td> })}
                <td>
                    <button class="quiet" on:click=remove>
                        "Remove"
                    </button>
                </td>
            </tr>
        }
    };
    view! {
        <section class="card">
            <div class="heading">
                <h1>"Runs on " {set.name.clone()}</h1>
                <Show when=move || !untried().is_empty()>
                    <button
                        class="primary"
                        disabled=move || page.training.is_busy()
                        on:click=move |_| page.train(untried())
                    >
                        {move || {
                            if runs.read().is_empty() {
                                "Run every quick method"
                            } else {
                                "Run the other quick methods"
                            }
                        }}
                    </button>
                </Show>
            </div>
            <Show
                when=move || !runs.read().is_empty()
                fallback=|| view! { <p class="muted">"There are no runs yet."</p> }
            >
                <div class="scroll">
                    <table data-testid="runs">
                        <thead>
                            <tr>
                                {[
                                    "Run",
                                    "Accuracy",
                                    "95% interval",
                                    "Balanced",
                                    "Log loss",
                                    "Time",
                                    "Against the best",
                                ]
                                    .map(|name| view! { <th>{name}</th> })}<td></td>
                            </tr>
                        </thead>
                        <tbody>{move || runs.get().into_iter().map(row).collect_view()}</tbody>
                    </table>
                </div>
                <p class="muted">
                    "Each run is tested against the best on the same cases (McNemar’s exact test, one pair at a time, with each subject or recording as a whole). The best of many runs tends to flatter itself."
                </p>
            </Show>
        </section>
        <Repeats set=set.clone() runs />
        {move || shown.get().map(|run| view! { <Outcome run /> })}
    }
}

/// `runs` is sorted from the best down.
fn against_best(run: &Run, runs: &[Arc<Run>]) -> String {
    let best = runs.iter().find(|other| other.scored_on == run.scored_on && other.fitted_on == run.fitted_on);
    match best.filter(|best| best.key != run.key).map(|best| run.evaluation.mcnemar(&best.evaluation)) {
        None => "best".to_owned(),
        Some(..0.001) => "worse (p < 0.001)".to_owned(),
        Some(p @ ..LEVEL) => format!("worse (p = {p:.3})"),
        Some(p) => format!("within chance (p = {p:.2})"),
    }
}
