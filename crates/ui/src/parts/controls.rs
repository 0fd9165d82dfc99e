//! Small controls and pieces of text.

use leptos::prelude::*;
use serilab_core::Error;
use serilab_core::text::{capitalised, grouped, without_flags};
use serilab_plots::{Ink, Key, svg};

use crate::state::{Activity, Purpose, page};

/// A labelled list of values, each with its caption.
#[component]
pub fn Choice(
    label: &'static str,
    #[prop(into)] options: Signal<Vec<(String, String)>>,
    #[prop(into)] value: Signal<String>,
    on_choose: Callback<String>,
) -> impl IntoView {
    let option = move |(key, caption): (String, String)| {
        let own = key.clone();
        view! {
            <option value=key prop:selected=move || value.get() == own>
                {caption}
            </option>
        }
    };
    view! {
        <label class="choice">
            <span>{label}</span>
            <select aria-label=label on:change:target=move |event| on_choose.run(event.target().value())>
                {move || options.get().into_iter().map(option).collect_view()}
            </select>
        </label>
    }
}

/// A labelled whole number. What is typed is cut to `most`, and is `None` while it is no number.
#[component]
pub fn Number(
    label: &'static str,
    #[prop(optional)] least: usize,
    #[prop(into)] most: Signal<usize>,
    #[prop(into)] value: Signal<Option<usize>>,
    on_type: Callback<Option<usize>>,
) -> impl IntoView {
    view! {
        <label class="choice">
            <span>{label}</span>
            <input
                type="number"
                min=least
                max=move || most.get()
                prop:value=move || value.get().map(|value| value.to_string()).unwrap_or_default()
                on:input:target=move |event| {
                    on_type.run(event.target().value().parse().ok().map(|typed: usize| typed.min(most.get())))
                }
            />
        </label>
    }
}

/// Steps through `total` items, `size` at a time. Shows nothing if they fit on one page.
#[component]
pub fn Pager(
    noun: &'static str,
    first: RwSignal<usize>,
    size: usize,
    #[prop(into)] total: Signal<usize>,
) -> impl IntoView {
    let caption =
        move || format!("{noun}: page {} of {}", first.get() / size + 1, grouped(total.get().div_ceil(size)));
    let at_end = move || first.get() + size >= total.get();
    view! {
        <Show when=move || { total.get() > size }>
            <span class="pager">
                <button
                    aria-label=format!("Previous {noun}")
                    disabled=move || first.get() == 0
                    on:click=move |_| *first.write() -= size
                >
                    "‹"
                </button>
                <span>{caption}</span>
                <button
                    aria-label=format!("Next {noun}")
                    disabled=at_end
                    on:click=move |_| *first.write() += size
                >
                    "›"
                </button>
            </span>
        </Show>
    }
}

/// The progress of an activity, while it has any.
#[component]
pub fn Working(activity: Activity) -> impl IntoView {
    let status = activity.status;
    view! {
        <Show when=move || activity.is_busy()>
            <div class="working">
                <div>
                    <strong role="status">{move || status.get().map(|status| status.title)}</strong>
                    <span>{move || status.get().map(|status| status.detail())}</span>
                    <progress
                        aria-label="Progress"
                        value=move || status.get().and_then(|status| Some(status.progress?.fraction))
                    ></progress>
                    <p data-testid="interim">
                        {move || activity.interim.get().map(|interim| format!("{interim}."))}
                    </p>
                </div>
                <button
                    hidden=move || !status.get().is_some_and(|status| status.can_stop)
                    on:click=move |_| activity.stop()
                >
                    "Stop and keep the best"
                </button>
                <button on:click=move |_| activity.cancel()>"Cancel"</button>
            </div>
        </Show>
    }
}

/// Files can be dropped anywhere on the page; this says so and offers the dialog.
#[component]
pub fn DropZone(title: &'static str, detail: &'static str, purpose: Purpose) -> impl IntoView {
    let (page, purpose) = (page(), StoredValue::new(purpose));
    view! {
        <div class="drop" data-testid="drop">
            <div>
                <strong>{title}</strong>
                <p>{detail}</p>
            </div>
            <button on:click=move |_| page.pick(purpose.get_value(), false)>"Choose files"</button>
            <button on:click=move |_| page.pick(purpose.get_value(), true)>"Choose a folder"</button>
        </div>
    }
}

#[component]
pub fn Notes(notes: Vec<String>) -> impl IntoView {
    (!notes.is_empty()).then(|| {
        view! {
            <ul class="notes">
                {notes.into_iter().map(|note| view! { <li>{without_flags(&note)}</li> }).collect_view()}
            </ul>
        }
    })
}

/// An error's place and problem, and its fix unless there is better `advice`.
pub fn complaint(error: &Error, advice: Option<AnyView>) -> AnyView {
    let fix = || view! { <p>{without_flags(&error.fix).replace('`', "")}</p> }.into_any();
    view! {
        <div>
            {error.place().map(|place| view! { <p class="place">{place}</p> })} <p>
                <strong>{capitalised(&error.problem).replace('`', "")} "."</strong>
            </p> {advice.unwrap_or_else(fix)}
        </div>
    }
    .into_any()
}

/// One term of a `<dl class="facts">`.
pub fn fact(name: &'static str, value: String) -> impl IntoView {
    view! {
        <div>
            <dt>{name}</dt>
            <dd>{value}</dd>
        </div>
    }
}

/// A class's name beside its colour.
pub fn class_name(class: usize, name: &str) -> impl IntoView + use<> {
    keyed(Key::line(name, Ink::Class(class)))
}

pub fn keyed(key: Key) -> impl IntoView {
    let (theme, name) = (page().theme, key.name.clone());
    // A swatch is made of numbers alone, so no user's text becomes markup.
    view! {
        <span class="keyed">
            <span aria-hidden="true" inner_html=move || svg(&key.swatch(theme.get()))></span>
            {name}
        </span>
    }
}
