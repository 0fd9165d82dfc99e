//! The Predict step: a model and a file in, labels and probabilities out.

use std::sync::Arc;

use leptos::prelude::*;
use serilab_core::text::{count, percent};
use serilab_engine::{ModelCard, Predictions};

use crate::browser::download_text;
use crate::parts::{Cases, Choice, DropZone, Notes, Pager, Working, class_name};
use crate::state::records::{DataFile, Record, Role, method_title};
use crate::state::{Purpose, page};

const ROWS_PER_PAGE: usize = 15;

#[derive(Clone, PartialEq)]
struct Candidate {
    key: String,
    name: String,
    card: ModelCard,
    dropped: bool,
}

fn candidate(record: Record) -> Option<Candidate> {
    let (key, name, card) = match &record {
        Record::Run(run) => (&run.key, format!("{} · {}", run.set, run.title()), &run.card),
        Record::Model(model) => (&model.key, model.name.clone(), &model.card),
        Record::File(_) | Record::Results(_) => return None,
    };
    Some(Candidate {
        key: key.clone(),
        name,
        card: card.clone(),
        dropped: matches!(record, Record::Model(_)),
    })
}

#[component]
pub fn Predict() -> impl IntoView {
    let page = page();
    let models =
        Memo::new(move |_| page.workspace.records().into_iter().filter_map(candidate).collect::<Vec<_>>());
    let inputs = Memo::new(move |_| {
        page.workspace.files().into_iter().filter(|file| file.role != Role::Train).collect::<Vec<_>>()
    });
    let model = Memo::new(move |_| {
        let most_accurate = || {
            let runs = page.workspace.runs(&page.current.get()?.name).into_iter();
            runs.max_by_key(|run| run.evaluation.scores.accuracy.to_bits()).map(|run| run.key.clone())
        };
        let models = models.read();
        let find = |key: Option<String>| models.iter().find(|model| Some(&model.key) == key.as_ref());
        find(page.chosen_model.get()).or_else(|| find(most_accurate())).or(models.last()).cloned()
    });
    let input = Memo::new(move |_| {
        let inputs = inputs.get();
        let chosen = inputs.iter().find(|file| Some(&file.key) == page.chosen_input.read().as_ref());
        let usual = || {
            let test = page
                .current
                .get()
                .and_then(|set| set.test)
                .filter(|_| model.read().as_ref().is_some_and(|model| !model.dropped));
            inputs.iter().rfind(|file| file.role == Role::ToLabel).cloned().or(test)
        };
        chosen.cloned().or_else(usual)
    });
    let is_waiting = Memo::new(move |_| *page.import.purpose.read() == Some(Purpose::Label));
    // A raw file is read as its model's training data was.
    Effect::new(move || {
        if page.import.purpose.get() == Some(Purpose::Label)
            && let Some(model) = model.get_untracked().or_else(|| model.get())
        {
            untrack(|| page.import_like(model.card.reading));
        }
    });
    let remover = move |name: String, key: String| {
        view! {
            <button
                class="quiet"
                on:click=move |_| {
                    page.remove(
                        &name,
                        {
                            let key = key.clone();
                            move |record| record.key() == key
                        },
                    )
                }
            >
                "Remove"
            </button>
        }
    };
    let about_model = move || {
        let Candidate { key, name, card, dropped } = model.get()?;
        let about = [
            count(card.classes.len(), "class"),
            count(card.channels, "channel"),
            count(card.training_cases, "training case"),
        ];
        Some(view! {
            <p class="muted">
                {format!("{}: {}", method_title(&card.recipe), about.join(", "))}
                {dropped.then(|| remover(name, key))}
            </p>
        })
    };
    let about_input = move || {
        let file = input.get()?;
        let about =
            format!("{}, {}", count(file.summary.cases, "case"), count(file.summary.channels, "channel"));
        Some(view! {
            <p class="muted">
                {about}
                {(file.role == Role::ToLabel).then(|| remover(file.summary.name.clone(), file.key.clone()))}
            </p>
        })
    };
    let or_prompt = |chosen: bool, prompt: &str, options: Vec<(String, String)>| {
        (!chosen).then(|| (String::new(), prompt.to_owned())).into_iter().chain(options).collect::<Vec<_>>()
    };
    let model_options = move || {
        or_prompt(
            model.read().is_some(),
            "None yet",
            models.get().into_iter().map(|model| (model.key, model.name)).collect(),
        )
    };
    let input_options = move || {
        or_prompt(
            input.read().is_some(),
            "None yet",
            inputs.get().iter().map(|file| (file.key.clone(), file.summary.name.clone())).collect(),
        )
    };
    view! {
        <section class="card">
            <h1>"Label new cases"</h1>
            <DropZone
                title="Drop the cases to label, a saved model, or both"
                detail="A raw recording is cut as the training data was. It needs the same channels, in any order, and no labels."
                purpose=Purpose::Label
            />
            <div class="settings wide">
                <div>
                    <Choice
                        label="Model"
                        options=Signal::derive(model_options)
                        value=Signal::derive(move || model.get().map(|model| model.key).unwrap_or_default())
                        on_choose=Callback::new(move |key| page.chosen_model.set(Some(key)))
                    />
                    {about_model}
                </div>
                <div>
                    <Choice
                        label="Cases"
                        options=Signal::derive(input_options)
                        value=Signal::derive(move || {
                            input.get().map(|file| file.key.clone()).unwrap_or_default()
                        })
                        on_choose=Callback::new(move |key| page.chosen_input.set(Some(key)))
                    />
                    {about_input}
                    <p hidden=move || !is_waiting.get() || model.read().is_some()>"The dropped files will be read once there is a model."</p>
                </div>
            </div>
        </section>
        <Working activity=page.predicting />
        {move || { model.get().zip(input.get()).filter(|_| !is_waiting.get()).map(|(model, file)| view! { <Labelling model file /> }) }}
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
        {move || result.get().map(|predictions| view! { <Labels predictions file=file.clone() /> })}
    }
}

#[component]
fn Labels(predictions: Arc<Predictions>, file: Arc<DataFile>) -> impl IntoView {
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
                {predictions.places.get(index).map(|place| view! { <td class="text">{place.to_string()}</td> })}
                <td class="text">{class_name(class, label)}</td>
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
                is_open.get().then(|| view! { <Cases file=file.clone() classes=classes.clone() case /> })
            }}
        </section>
    }
}
