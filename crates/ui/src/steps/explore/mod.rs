//! The Explore step: why the data set is easy or hard.

mod channels;
mod classes;
mod numbers;
mod verdict;

use std::collections::BTreeMap;
use std::sync::Arc;

use leptos::prelude::*;
use serilab_engine::{Picture, Request, Surveyed};
use serilab_plots::Figure;

use crate::parts::{Choice, Notes, Working};
use crate::state::page;
use crate::state::records::DataSet;

/// What the pictures of one data set share.
#[derive(Clone, Copy)]
struct Study {
    set: StoredValue<DataSet>,
    survey: StoredValue<Arc<Surveyed>>,
}

#[component]
pub fn Explore(set: DataSet) -> impl IntoView {
    let page = page();
    let (exploration, set) = (page.exploration, StoredValue::new(set));
    let start = move || page.explore(set.get_value());
    start();
    Effect::watch(move || exploration.settings.get(), move |_: &BTreeMap<_, _>, _, _| start(), false);
    let study =
        move || exploration.survey.get().map(|survey| Study { set, survey: StoredValue::new(survey) });
    let diagnosed = move || study().zip(exploration.diagnosis.get());
    view! {
        <Show when=move || exploration.survey.read().is_none() && !exploration.stopped.get()>
            <div class="card empty" role="status">
                "Ranking the channels…"
            </div>
        </Show>
        <Working activity=page.exploring />
        <Show when=move || exploration.stopped.get()>
            <div class="card empty">
                <h1>"The diagnosis did not finish."</h1>
                <button on:click=move |_| start()>"Try again"</button>
            </div>
        </Show>
        {move || diagnosed().map(|(study, diagnosis)| view! { <verdict::Verdict study diagnosis /> })}
        {move || {
            study()
                .map(|study| {
                    view! {
                        <Notes notes=study.survey.read_value().notes.clone() />
                        <channels::Channels study />
                    }
                })
        }}
        {move || {
            diagnosed()
                .map(|(study, diagnosis)| {
                    view! {
                        <classes::Classes study diagnosis=diagnosis.clone() />
                        <numbers::Numbers study diagnosis />
                    }
                })
        }}
        <numbers::Settings />
    }
}

impl Study {
    /// A figure that is fetched anew whenever `request` changes. `None` shows nothing.
    fn fetched<R: Request, F: Figure + 'static>(
        self,
        request: impl Fn() -> Option<R> + 'static,
        draw: impl Fn(&Surveyed, &R::Reply) -> F + 'static,
    ) -> Signal<Option<Arc<dyn Figure>>> {
        let (page, figure) = (page(), RwSignal::new(None::<Arc<dyn Figure>>));
        let (draw, survey, keys) =
            (std::rc::Rc::new(draw), self.survey.get_value(), self.set.read_value().scored_files());
        Effect::new(move || {
            let Some(request) = request() else { return figure.set(None) };
            let (draw, survey, files) = (draw.clone(), survey.clone(), page.workspace.blobs(&keys));
            page.attempt(async move {
                let reply = page.viewing.ask("Drawing", &request, files?, 0).await?;
                figure.try_set(Some(Arc::new(draw(&survey, &reply))));
                Ok(())
            });
        });
        figure.into()
    }

    /// What a picture is called in downloads.
    fn name(self, picture: Picture) -> String {
        format!("{} {}", self.set.read_value().name, picture.about().0)
    }
}

fn shown(figure: impl Figure + 'static) -> Option<Arc<dyn Figure>> {
    Some(Arc::new(figure))
}

/// A card that the verdict can link to.
fn section(picture: Picture, controls: AnyView, content: AnyView) -> impl IntoView {
    let (anchor, title, caption) = picture.about();
    view! {
        <section class="card" id=anchor tabindex="-1">
            <div class="heading">
                <div>
                    <h2>{title}</h2>
                    <p class="muted">{caption}</p>
                </div>
                <div class="actions">{controls}</div>
            </div>
            {content}
        </section>
    }
}

/// A choice among a few fixed values.
fn pick<T: Copy + PartialEq + Send + Sync>(
    label: &'static str,
    chosen: RwSignal<T>,
    values: &'static [(T, &'static str)],
) -> AnyView {
    let options: Vec<_> = values.iter().map(|&(_, name)| (name.to_owned(), name.to_owned())).collect();
    let value = Signal::derive(move || {
        values.iter().filter(|value| value.0 == chosen.get()).map(|value| value.1).collect::<String>()
    });
    let on_choose = Callback::new(move |name: String| {
        values.iter().filter(|value| value.1 == name).for_each(|value| chosen.set(value.0))
    });
    view! { <Choice label options value on_choose /> }.into_any()
}
