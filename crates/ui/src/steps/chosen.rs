//! The model and the cases that the Explain and Predict steps are about.

use std::sync::Arc;

use leptos::prelude::*;
use serilab_core::text::count;
use serilab_engine::ModelCard;

use crate::parts::{Choice, fact};
use crate::state::page;
use crate::state::records::{DataFile, Record, Role, Run, method_title};

#[derive(Clone, PartialEq)]
pub struct Candidate {
    pub key: String,
    pub name: String,
    pub card: ModelCard,
    /// `None` for a model that was dropped.
    pub run: Option<Arc<Run>>,
}

fn candidate(record: Record) -> Option<Candidate> {
    match record {
        Record::Run(run) => Some(Candidate {
            key: run.key.clone(),
            name: format!("{} · {}", run.set, run.title()),
            card: run.card.clone(),
            run: Some(run),
        }),
        Record::Model(model) => Some(Candidate {
            key: model.key.clone(),
            name: model.name.clone(),
            card: model.card.clone(),
            run: None,
        }),
        Record::File(_) | Record::Results(_) => None,
    }
}

#[derive(Clone, Copy)]
pub struct Chosen {
    models: Memo<Vec<Candidate>>,
    inputs: Memo<Vec<Arc<DataFile>>>,
    pub model: Memo<Option<Candidate>>,
    pub input: Memo<Option<Arc<DataFile>>>,
}

impl Chosen {
    /// Unless the user has chosen, the most accurate run, and the latest file to label or else the one that scored it.
    pub fn new(with_training_files: bool) -> Self {
        let page = page();
        let models = Memo::new(move |_| {
            page.workspace.records().into_iter().filter_map(candidate).collect::<Vec<_>>()
        });
        let inputs = Memo::new(move |_| {
            page.workspace
                .files()
                .into_iter()
                .filter(|file| with_training_files || file.role != Role::Train)
                .collect::<Vec<_>>()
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
            let find = |key: Option<String>| inputs.iter().find(|file| Some(&file.key) == key.as_ref());
            let scored = find(model.get().and_then(|model| Some(model.run?.scored_on.clone())));
            let latest = inputs.iter().rfind(|file| file.role == Role::ToLabel);
            find(page.chosen_input.get())
                .or(if with_training_files { scored.or(latest) } else { latest.or(scored) })
                .cloned()
        });
        Self { models, inputs, model, input }
    }

    pub fn view(self) -> AnyView {
        let (page, Self { models, inputs, model, input }) = (page(), self);
        let remover = move |name: String, key: String| {
            let remove = move |_| {
                let key = key.clone();
                page.remove(&name, move |record| record.key() == key);
            };
            view! {
                <button class="quiet" on:click=remove>
                    "Remove"
                </button>
            }
        };
        let about_model = move || {
            let Candidate { key, name, card, run } = model.get()?;
            let about = [
                count(card.classes.len(), "class"),
                count(card.channels, "channel"),
                count(card.training_cases, "training case"),
            ];
            Some(view! {
                <p class="muted">
                    {format!("{}: {}", method_title(&card.recipe), about.join(", "))}
                    {run.is_none().then(|| remover(name, key))}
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
                    {(file.role == Role::ToLabel)
                        .then(|| remover(file.summary.name.clone(), file.key.clone()))}
                </p>
            })
        };
        let or_prompt = |chosen: bool, options: Vec<(String, String)>| {
            (!chosen)
                .then(|| (String::new(), "None yet".to_owned()))
                .into_iter()
                .chain(options)
                .collect::<Vec<_>>()
        };
        let model_options = move || {
            or_prompt(
                model.read().is_some(),
                models.get().into_iter().map(|model| (model.key, model.name)).collect(),
            )
        };
        let input_options = move || {
            or_prompt(
                input.read().is_some(),
                inputs.get().iter().map(|file| (file.key.clone(), file.summary.name.clone())).collect(),
            )
        };
        let facts = move || {
            model
                .get()
                .into_iter()
                .flat_map(|model| model.card.facts())
                .map(|(name, value)| fact(name, value))
                .collect_view()
        };
        view! {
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
                </div>
            </div>
            <details hidden=move || model.read().is_none()>
                <summary>"About this model"</summary>
                <dl class="findings" data-testid="model-card">
                    {facts}
                </dl>
            </details>
        }
        .into_any()
    }
}
