//! The frame around the steps: navigation, dropping files, and notices.

use leptos::ev;
use leptos::prelude::*;
use serilab_core::ErrorKind;
use serilab_core::text::quoted;
use serilab_plots::Theme;

use crate::browser;
use crate::parts::{Choice, Offline, Working, complaint};
use crate::state::{Notice, Purpose, page};
use crate::steps::Step;

#[component]
pub fn App() -> impl IntoView {
    let page = page();
    let dragging = RwSignal::new(false);
    window_event_listener(ev::hashchange, move |_| {
        page.step.set(Step::in_address());
        window().scroll_to_with_x_and_y(0.0, 0.0);
    });
    window_event_listener(ev::dragover, move |event| {
        event.prevent_default();
        dragging.set(true);
    });
    window_event_listener(ev::dragleave, move |event| dragging.set(event.related_target().is_some()));
    window_event_listener(ev::drop, move |event| {
        event.prevent_default();
        dragging.set(false);
        page.picking_for.set_value(None);
        event.data_transfer().inspect(|transfer| page.open(transfer));
    });
    window_event_listener(ev::beforeunload, move |event| {
        if untrack(|| page.training.is_busy()) || page.workspace.is_saving() {
            event.prevent_default();
        }
    });
    Effect::new(move || {
        let name = browser::theme_name(page.theme.get());
        document().document_element().map(|root| root.set_attribute("data-theme", name));
    });
    let is_empty = move || page.workspace.records().is_empty();
    let picked = move |_| {
        if let Some(input) = page.picker.get_untracked() {
            page.open(&input);
            input.set_value("");
        }
    };
    view! {
        <Header />
        <main class:dragging=dragging>
            <input type="file" multiple hidden node_ref=page.picker on:change=picked />
            <div class="notices">
                {move || page.notices.get().into_iter().enumerate().map(notice).collect_view()}
            </div>
            <Working activity=page.reading />
            <Working activity=page.decoding />
            <Working activity=page.training />
            {move || page.restored.get().then(|| page.step.get().view())}
        </main>
        <footer>
            <span>"Everything runs and stays on this device. Serilab " {env!("CARGO_PKG_VERSION")}</span>
            <Offline />
            <span role="group" aria-label="Workspace">
                <button class="quiet" disabled=is_empty on:click=move |_| page.export_workspace()>
                    "Export workspace"
                </button>
                <button class="quiet" on:click=move |_| page.pick(Purpose::Study, false)>
                    "Import workspace"
                </button>
                <button
                    class="quiet"
                    disabled=is_empty
                    on:click=move |_| page.remove("all data sets, runs and models", |_| true)
                >
                    "Delete workspace"
                </button>
            </span>
        </footer>
    }
}

#[component]
fn Header() -> impl IntoView {
    let page = page();
    let link = move |step: Step| {
        let current = move || (page.step.get() == step).then_some("page");
        view! {
            <a href=step.address() aria-current=current>
                {step.title()}
            </a>
        }
    };
    let names = Memo::new(move |_| {
        page.workspace.sets().into_iter().map(|set| (set.name.clone(), set.name)).collect::<Vec<_>>()
    });
    let switch_theme = move |_| {
        page.theme.update(|theme| *theme = if *theme == Theme::Dark { Theme::Light } else { Theme::Dark });
        browser::remember_theme(page.theme.get_untracked());
    };
    view! {
        <header>
            <span class="brand">
                <img src="icon.svg" alt="" width="26" height="26" />
                "Serilab"
            </span>
            <nav aria-label="Steps">{Step::ALL.map(link)}</nav>
            <div class="corner">
                <Show when=move || !names.read().is_empty()>
                    <Choice
                        label="Data set"
                        options=names
                        value=Signal::derive(move || {
                            page.current.get().map(|set| set.name).unwrap_or_default()
                        })
                        on_choose=Callback::new(move |name| page.chosen_set.set(Some(name)))
                    />
                </Show>
                <button
                    class="theme"
                    aria-label="Switch between light and dark"
                    on:click=switch_theme
                ></button>
            </div>
        </header>
    }
}

fn notice((index, Notice { error, retry }): (usize, Notice)) -> impl IntoView {
    let page = page();
    let advice = match (&error.kind, retry) {
        (ErrorKind::UnclearLabel(column), Some(retry)) => {
            let answer = |caption: String, label: String| {
                let retry = retry.clone();
                view! { <button on:click=move |_| page.retry(&retry, &label)>{caption}</button> }
            };
            let labelled = answer(format!("{} holds the classes", quoted(column)), column.to_string());
            Some(view! { <p class="actions">{labelled} {answer("There are no classes".into(), "none".into())}</p> }.into_any())
        }
        _ => None,
    };
    view! {
        <div class="notice" role="alert">
            {complaint(&error, advice)}
            <button class="quiet" on:click=move |_| _ = page.notices.write().remove(index)>
                "Dismiss"
            </button>
        </div>
    }
}
