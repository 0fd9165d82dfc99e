//! The Data step: opening files, and seeing what was read.

use leptos::prelude::*;
use serilab_core::text::{count, grouped, span};
use serilab_engine::Summary;
use serilab_engine::examples::{EXAMPLES, Example};

use super::train::TrainButton;
use crate::parts::{Cases, Choice, DropZone, Notes, Number, Pager, class_name, fact};
use crate::state::records::{DataSet, Role};
use crate::state::{Purpose, page};

const CLASSES_PER_PAGE: usize = 12;

#[component]
pub fn Data() -> impl IntoView {
    let page = page();
    let example = move |(index, example): (usize, &'static Example)| {
        view! {
            <button class="tile" on:click=move |_| page.open_example(index)>
                <strong>{example.title} <small>"generated"</small></strong>
                <span>{example.summary}</span>
            </button>
        }
    };
    let real_example = move |line: &String| {
        let (name, about) = line.split_once(": ")?;
        let own = name.to_owned();
        Some(view! {
            <button class="tile" on:click=move |_| page.open_real_example(&own)>
                <strong>{name.to_owned()} <small>"real data"</small></strong>
                <span>{about.to_owned()}</span>
            </button>
        })
    };
    let welcome = || {
        view! {
            <div class="welcome">
                <h1>"Classify your time series"</h1>
                <p>
                    "Drop labelled recordings, train a classifier in seconds, and label new ones. Nothing is uploaded."
                </p>
            </div>
        }
    };
    view! {
        {move || {
            page.current.get().map_or_else(|| welcome().into_any(), |set| view! { <Loaded set /> }.into_any())
        }}
        <div class="opening" class:first=move || page.current.read().is_none()>
            <DropZone
                title="Drop files anywhere on this page"
                detail="CSV, Excel, NumPy, .ts or ARFF files, or a folder or zip of recordings. Files ending in _TRAIN and _TEST are paired."
                purpose=Purpose::Study
            />
            <h2>"Or try an example"</h2>
            <div class="tiles">
                {page.host.get_value().examples().iter().map(real_example).collect_view()}
                {EXAMPLES.iter().enumerate().map(example).collect_view()}
            </div>
        </div>
    }
}

#[component]
fn Loaded(set: DataSet) -> impl IntoView {
    let page = page();
    let summaries: Vec<&Summary> = set.files().map(|file| &file.summary).collect();
    let each = |number: fn(&Summary) -> usize| summaries.iter().map(move |summary| number(summary));
    let cases = each(|summary| summary.cases).map(grouped).collect::<Vec<_>>().join(" + ");
    let steps = span(
        each(|summary| summary.min_length).min().unwrap_or(0),
        each(|summary| summary.max_length).max().unwrap_or(0),
    );
    let names = summaries.iter().map(|summary| summary.name.as_str()).collect::<Vec<_>>().join(" · ");
    let name = StoredValue::new(set.name.clone());
    let remove = move |_| {
        let name = name.get_value();
        page.remove(&format!("{name}, with its runs and models,"), move |record| record.set() == Some(&name));
    };
    let add_test = (set.test.is_none() && set.data.role == Role::Train).then(|| {
        view! {
            <button on:click=move |_| {
                page.pick(Purpose::TestOf(name.get_value()), false)
            }>"Add a test file"</button>
        }
    });
    view! {
        <section class="card" data-testid="data-set">
            <div class="heading">
                <div>
                    <h1>{set.name.clone()}</h1>
                    <p class="muted">{names}</p>
                </div>
                <div class="actions">
                    <button class="quiet" on:click=remove>
                        "Remove"
                    </button>
                    {add_test}
                    <a class="button" href="#explore">
                        "Why easy or hard?"
                    </a>
                    <TrainButton />
                </div>
            </div>
            <dl class="facts">
                {fact(if set.test.is_some() { "Training + test cases" } else { "Cases" }, cases)}
                {fact("Channels", grouped(set.data.summary.channels))} {fact("Steps", steps)}
                {fact("Classes", grouped(set.classes().len()))}
                {(set.data.summary.groups > 0).then(|| fact("Subjects", grouped(set.data.summary.groups)))}
                {fact("Missing values", grouped(each(|summary| summary.missing).sum()))}
            </dl>
            <Notes notes=notes(&set) />
        </section>
        <div class="aside">
            <Series set=set.clone() />
            <Classes set=set.clone() />
        </div>
    }
}

/// What the readers reported, and what training will do about the data's oddities.
fn notes(set: &DataSet) -> Vec<String> {
    let data = &set.data.summary;
    let read = set
        .files()
        .flat_map(|file| file.summary.notes.iter().map(|note| format!("{}: {note}", file.summary.name)));
    let any = |test: fn(&Summary) -> bool| set.files().any(|file| test(&file.summary));
    let other_channels =
        set.test.as_ref().map(|test| test.summary.channels).filter(|&channels| channels != data.channels);
    let mismatch = format!(
        "The test file has {}, so it cannot be scored.",
        count(other_channels.unwrap_or(0), "channel")
    );
    let oddities = [
        (
            data.classes.is_empty(),
            "These cases have no labels. Drop the file on the Predict step to label them with a model.",
        ),
        (set.data.role == Role::Test, "This is named as a test file. Drop its _TRAIN file to pair them."),
        (other_channels.is_some(), &mismatch),
        (
            !data.classes.is_empty() && set.scored_files().len() == 1,
            "There is no labelled test file, so scores come from cross-validation.",
        ),
        (
            any(|summary| summary.missing > 0),
            "Missing values will be filled by interpolation. They show as gaps below.",
        ),
        (
            any(|summary| summary.min_length != summary.max_length),
            "The cases differ in length. None will be cut short.",
        ),
    ];
    read.chain(oddities.iter().filter(|oddity| oddity.0).map(|oddity| oddity.1.to_owned())).collect()
}

#[component]
fn Classes(set: DataSet) -> impl IntoView {
    let (classes, first, paired) = (set.classes(), RwSignal::new(0), set.test.is_some());
    let total = classes.len();
    let rows = move || {
        let row = |(index, name): (usize, &String)| {
            let cases = |summary: &Summary| {
                summary.classes.iter().find(|class| class.0 == *name).map_or(0, |class| class.1)
            };
            let cells =
                set.files().map(|file| view! { <td>{grouped(cases(&file.summary))}</td> }).collect_view();
            view! {
                <tr>
                    <th scope="row">{class_name(index, name)}</th>
                    {cells}
                </tr>
            }
        };
        classes.iter().enumerate().skip(first.get()).take(CLASSES_PER_PAGE).map(row).collect_view()
    };
    view! {
        <section class="card">
            <h2>"Classes"</h2>
            <div class="scroll">
                <table>
                    <thead>
                        <tr>
                            <th>"Class"</th>
                            <th>{if paired { "Training" } else { "Cases" }}</th>
                            {paired.then(|| view! { <th>"Test"</th> })}
                        </tr>
                    </thead>
                    <tbody>{rows}</tbody>
                </table>
            </div>
            <Pager noun="Classes" first size=CLASSES_PER_PAGE total />
        </section>
    }
}

#[component]
fn Series(set: DataSet) -> impl IntoView {
    let (source, case) = (RwSignal::new("Training".to_owned()), RwSignal::new(None::<usize>));
    let (classes, paired) = (set.classes(), set.test.is_some());
    let file =
        Memo::new(move |_| set.test.clone().filter(|_| source.get() == "Test").unwrap_or(set.data.clone()));
    let sources = ["Training", "Test"].map(|name| (name.to_owned(), name.to_owned())).to_vec();
    let choose = Callback::new(move |name| {
        case.set(None);
        source.set(name);
    });
    let last = move || file.read().summary.cases - 1;
    view! {
        <section class="card">
            <div class="heading">
                <h2>
                    "Series"
                    <small>
                        {move || {
                            case.get()
                                .map_or("a few cases of each class".to_owned(), |case| format!("case {case}"))
                        }}
                    </small>
                </h2>
                <div class="actions">
                    <Show when=move || case.get().is_some()>
                        <button class="quiet" on:click=move |_| case.set(None)>
                            "All classes"
                        </button>
                    </Show>
                    {paired
                        .then(|| {
                            view! { <Choice label="File" options=sources value=source on_choose=choose /> }
                        })}
                    <Number
                        label="Case"
                        most=Signal::derive(last)
                        value=case
                        on_type=Callback::new(move |typed| case.set(typed))
                    />
                </div>
            </div>
            {move || view! { <Cases file=file.get() classes=classes.clone() case /> }}
        </section>
    }
}
