//! Cases that a model took for another class.

use std::sync::Arc;

use leptos::html::Div;
use leptos::prelude::*;
use serilab_core::order::sorted;
use serilab_core::text::{count, percent};
use serilab_engine::Outcome;

use super::{Cases, Pager, class_name};
use crate::browser;
use crate::state::page;
use crate::state::records::Run;

const PER_PAGE: usize = 12;

/// The wrong cases, surest first, or the cases in one `cell` of the confusion matrix.
#[component]
pub fn Mistakes(run: Arc<Run>, cell: RwSignal<Option<usize>>) -> impl IntoView {
    let classes = run.evaluation.scores.classes();
    let (size, names, own) = (classes.len(), classes.clone(), run.clone());
    let listed = Memo::new(move |_| {
        let mut outcomes = own.evaluation.outcomes.clone();
        outcomes.retain(|outcome| {
            cell.get().map_or(outcome.truth != outcome.predicted, |cell| {
                cell == outcome.truth * size + outcome.predicted
            })
        });
        sorted(outcomes, |a, b| b.confidence.total_cmp(&a.confidence))
    });
    let section = NodeRef::<Div>::new();
    let reveal = move |_: &_, _: Option<&_>, _| {
        _ = section.get_untracked().inspect(|section| browser::reveal(section))
    };
    Effect::watch(move || cell.get(), reveal, false);
    let title = move || match (cell.get(), listed.read().len()) {
        (None, 0) => "No case was wrong".to_owned(),
        (None, wrong) => count(wrong, "wrong case"),
        (Some(cell), cases) => {
            format!("{} of {} labelled {}", count(cases, "case"), names[cell / size], names[cell % size])
        }
    };
    let list = move || {
        cell.track();
        case_list(listed.into(), classes.clone(), [&run.key, &run.scored_on])
    };
    view! {
        <div class="card" node_ref=section>
            <div class="heading">
                <h2>{title}</h2>
                <button class="quiet" hidden=move || cell.get().is_none() on:click=move |_| cell.set(None)>
                    "All wrong cases"
                </button>
            </div>
            {list}
        </div>
    }
}

/// Cases that open on a click. The keys are those of their model and their file.
pub fn case_list(outcomes: Signal<Vec<Outcome>>, classes: Vec<String>, [model, key]: [&str; 2]) -> AnyView {
    let model = model.to_owned();
    let file = untrack(|| page().workspace.files()).into_iter().find(|file| file.key == key);
    let (first, case, names) = (RwSignal::new(0), RwSignal::new(None), StoredValue::new(classes));
    let button = move |outcome: &Outcome| {
        let index = outcome.case;
        let name = |class: usize| class_name(class, &names.read_value()[class]);
        view! {
            <button
                class="case"
                aria-pressed=move || (case.get() == Some(index)).to_string()
                on:click=move |_| case.set(Some(index))
            >
                <small>{format!("Case {index} · {} sure", percent(outcome.confidence))}</small>
                <span>{name(outcome.truth)}</span>
                <span>
                    <small>"taken for "</small>
                    {name(outcome.predicted)}
                </span>
            </button>
        }
    };
    let is_open = Memo::new(move |_| case.get().is_some());
    view! {
        <div class="cases">
            {move || outcomes.read().iter().skip(first.get()).take(PER_PAGE).map(button).collect_view()}
        </div>
        <Pager noun="Cases" first size=PER_PAGE total=Signal::derive(move || outcomes.read().len()) />
        {move || {
            file
                .clone()
                .filter(|_| is_open.get())
                .map(|file| {
                    view! {
                        {why([&model, &file.key], case)}
                        <Cases file classes=names.get_value() case />
                    }
                })
        }}
    }
    .into_any()
}

/// A link to the explanation of the open case.
pub fn why(keys: [&str; 2], case: RwSignal<Option<usize>>) -> AnyView {
    let (page, [model, file]) = (page(), keys.map(str::to_owned));
    let go = move |_| {
        page.chosen_model.set(Some(model.clone()));
        page.chosen_input.set(Some(file.clone()));
        page.explained_case.set(case.get().unwrap_or(0));
        window().scroll_to_with_x_and_y(0.0, 0.0);
    };
    view! {
        <p>
            <a href="#explain" on:click=go>
                "Why this label?"
            </a>
        </p>
    }
    .into_any()
}
