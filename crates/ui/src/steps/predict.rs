//! The Predict step: a model and a file in, labels and probabilities out.

use std::sync::Arc;

use leptos::prelude::*;
use serilab_core::text::{count, percent};
use serilab_engine::Predictions;

use super::chosen::{Candidate, Chosen};
use crate::browser::download_text;
use crate::parts::{Cases, DropZone, Notes, Pager, Working, class_name, timeline, why};
use crate::state::records::DataFile;
use crate::state::{Purpose, page};

const ROWS_PER_PAGE: usize = 15;

#[component]
pub fn Predict() -> impl IntoView {
    let (page, chosen) = (page(), Chosen::new(false));
    let Chosen { model, input, .. } = chosen;
    let is_waiting = Memo::new(move |_| *page.import.purpose.read() == Some(Purpose::Label));
    // A raw file is read as its model's training data was.
    Effect::new(move || {
        if page.import.purpose.get() == Some(Purpose::Label)
            && let Some(model) = model.get_untracked().or_else(|| model.get())
        {
            untrack(|| page.import_like(model.card.choices()));
        }
    });
    view! {
        <section class="card">
            <h1>"Label new cases"</h1>
            <DropZone
                title="Drop the cases to label, a saved model, or both"
                detail="A raw recording is cut as the training data was. It needs the same channels, in any order, and no labels."
                purpose=Purpose::Label
            />
            {chosen.view()}
            <p hidden=move || {
                !is_waiting.get() || model.read().is_some()
            }>"The dropped files will be read once there is a model."</p>
        </section>
        <Working activity=page.predicting />
        {move || {
            model
                .get()
                .zip(input.get())
                .filter(|_| !is_waiting.get())
                .map(|(model, file)| view! { <Labelling model file /> })
        }}
    }
}

/// Runs a model on a file for as long as both stay chosen.
#[component]
fn Labelling(model: Candidate, file: Arc<DataFile>) -> impl IntoView {
    let page = page();
    let (result, failed) = (RwSignal::new(None::<Arc<Predictions>>), RwSignal::new(false));
    let keys = StoredValue::new((model, file.key.clone()));
    let start = move || {
        let (model, file) = keys.get_value();
        failed.set(false);
        page.attempt(async move {
            let request = serilab_engine::Predict { model: page.workspace.bytes(&model.key).await? };
            let reply = page
                .ask_method(page.predicting, ("Labelling", &model.card.recipe, 0), &request, &[file])
                .await;
            failed.try_set(reply.is_err());
            let (mut predictions, note): (Predictions, _) = reply?;
            predictions.notes.extend(note);
            result.try_set(Some(Arc::new(predictions)));
            Ok(())
        });
    };
    start();
    on_cleanup(move || page.predicting.cancel());
    view! {
        <Show when=move || failed.get()>
            <p>
                <button on:click=move |_| start()>"Try again"</button>
            </p>
        </Show>
        {move || {
            result
                .get()
                .map(|predictions| {
                    view! { <Labels predictions model=keys.get_value().0.key file=file.clone() /> }
                })
        }}
    }
}

#[component]
fn Labels(predictions: Arc<Predictions>, model: String, file: Arc<DataFile>) -> impl IntoView {
    let (first, case, total) = (RwSignal::new(0), RwSignal::new(None), predictions.labels.len());
    let given = predictions.given.iter().flatten().count();
    let agreed = predictions
        .given
        .iter()
        .zip(&predictions.labels)
        .filter(|(given, label)| given.as_ref() == Some(label))
        .count();
    let notes = file.summary.notes.iter().chain(&predictions.notes).cloned().collect();
    let (name, classes) = (format!("{}-labels.csv", file.set), predictions.classes.clone());
    let windows = file.summary.reading.as_ref().filter(|reading| reading.window.is_some());
    let in_seconds = windows.map(|reading| reading.interval.is_some_and(|interval| interval.in_seconds));
    let over_time = in_seconds.map(|in_seconds| timeline(predictions.clone(), &file.set, in_seconds));
    let (has_places, predictions) = (!predictions.places.is_empty(), StoredValue::new(predictions));
    let row = move |index: usize| {
        let predictions = predictions.get_value();
        let label = &predictions.labels[index];
        let class = predictions.classes.iter().position(|class| class == label).unwrap_or(0);
        let (chance, written) = (predictions.probabilities[index][class], predictions.given[index].clone());
        view! {
            <tr class:chosen=move || case.get() == Some(index)>
                <th scope="row">
                    <button class="link" on:click=move |_| case.set(Some(index))>
                        {format!("Case {index}")}
                    </button>
                </th>
                {predictions
                    .places
                    .get(index)
                    .map(|place| view! { <td class="text">{place.to_string()}</td> })}
                <td class="text">
                    {class_name(class, label)}
                    {(predictions.unfamiliar.get(index) == Some(&true))
                        .then(|| view! { <small class="wrong">" unfamiliar"</small> })}
                </td>
                <td>
                    <meter aria-hidden="true" value=chance></meter>
                    " "
                    {percent(chance)}
                </td>
                {(given > 0)
                    .then(|| {
                        view! {
                            <td class:wrong=written
                                .as_ref()
                                .is_some_and(|written| written != label)>{written.clone()}</td>
                        }
                    })}
            </tr>
        }
    };
    let is_open = Memo::new(move |_| case.get().is_some());
    view! {
        {over_time}
        <section class="card" data-testid="predictions">
            <div class="heading">
                <h2>
                    {count(total, "case")} " labelled"
                    <small>
                        {(given > 0)
                            .then(|| format!("{agreed} of {given} agree with the file’s own labels"))}
                    </small>
                </h2>
                <button
                    class="primary"
                    on:click=move |_| download_text(&name, "text/csv", &predictions.get_value().to_csv())
                >
                    "Download CSV"
                </button>
            </div>
            <Notes notes />
            <div class="scroll">
                <table>
                    <thead>
                        <tr>
                            <th>"Case"</th>
                            {has_places.then(|| view! { <th class="text">"Where"</th> })}
                            <th class="text">"Label"</th>
                            <th>"Probability"</th>
                            {(given > 0).then(|| view! { <th>"In the file"</th> })}
                        </tr>
                    </thead>
                    <tbody>{move || (first.get()..total).take(ROWS_PER_PAGE).map(row).collect_view()}</tbody>
                </table>
            </div>
            <Pager noun="Cases" first size=ROWS_PER_PAGE total />
            {move || {
                is_open
                    .get()
                    .then(|| {
                        view! {
                            {why([&model, &file.key], case)}
                            <Cases file=file.clone() classes=classes.clone() case />
                        }
                    })
            }}
        </section>
    }
}
