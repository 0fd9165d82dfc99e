//! The Explain step: why one case got its label, what the model looks at, and what it has learned.

mod review;

use std::sync::Arc;

use leptos::prelude::*;
use serilab_core::Result;
use serilab_engine::explain::{Exhibit, ExplainCase, ExplainFile, Importance, MapCases, Maps};
use serilab_engine::figures;

use super::chosen::{Candidate, Chosen};
use super::{Step, waiting};
use crate::parts::{Chart, Choice, Working};
use crate::state::page;
use crate::state::records::DataFile;

pub fn view() -> AnyView {
    let (page, chosen) = (page(), Chosen::new(true));
    let has_model = Memo::new(move |_| chosen.model.read().is_some());
    let step = move || {
        view! {
            <section class="card">
                <h1>"Why the model answers as it does"</h1>
                {chosen.view()}
                <p hidden=move || chosen.input.read().is_some()>"Drop some cases here to explain them."</p>
            </section>
            <Working activity=page.reasoning />
            {move || {
                chosen.model.get().zip(chosen.input.get()).map(|(model, file)| explanation(model, &file))
            }}
        }
        .into_any()
    };
    (move || {
        if has_model.get() { step() } else { waiting("This step needs a model.", "Train one", Step::Train) }
    })
    .into_any()
}

type Slot = RwSignal<Option<Exhibit>>;

/// A card that appears when its picture is ready.
fn exhibit(slot: Slot, controls: AnyView, on_pick: Option<Callback<usize>>) -> AnyView {
    let part = move |part: fn(Exhibit) -> String| slot.get().map(part);
    let (figure, on_pick) = (
        Signal::derive(move || slot.get().map(|exhibit| exhibit.figure)),
        on_pick.unwrap_or(Callback::new(drop)),
    );
    let name = Memo::new(move |_| part(|exhibit| exhibit.title));
    view! {
        <section class="card" hidden=move || slot.read().is_none()>
            <div class="heading">
                <div>
                    <h2>{move || name.get()}</h2>
                    <p class="muted">{move || part(|exhibit| exhibit.caption)}</p>
                </div>
                <div class="actions">{controls}</div>
            </div>
            {move || name.get().map(|name| view! { <Chart name figure on_pick /> })}
        </section>
    }
    .into_any()
}

fn explanation(model: Candidate, file: &Arc<DataFile>) -> AnyView {
    let (page, last) = (page(), file.summary.cases - 1);
    let [reasons, summed, raw, learned] = [(); 4].map(|()| Slot::new(None));
    let (importance, maps) = (RwSignal::new(None::<Arc<Importance>>), StoredValue::new(None::<Maps>));
    let training = model.run.iter().map(|run| run.fitted_on.clone());
    let keys = StoredValue::new((model.key.clone(), training.chain([file.key.clone()]).collect::<Vec<_>>()));
    let parts = async move || -> Result<_> {
        let (model, files) = keys.try_get_value().ok_or_else(serilab_core::Error::cancelled)?;
        Ok((page.workspace.bytes(&model).await?, page.workspace.blobs(&files)?))
    };
    let (case, classes) =
        (move || page.explained_case.get().min(last), StoredValue::new(model.card.classes.clone()));
    let most_cases = ExplainFile::usual_cases(&model.card.recipe);
    let overview = async move || -> Result<()> {
        let (model, files) = parts().await?;
        let request = ExplainFile { model, most_cases };
        let found = page.explaining.ask("Looking over the cases", &request, files.clone(), 0).await?;
        summed.try_set(Some(figures::importance(&found, None)));
        importance.try_set(Some(Arc::new(found)));
        let found =
            page.explaining.ask("Mapping the cases", &MapCases { model: request.model }, files, 0).await?;
        let pictures = classes.try_with_value(|classes| figures::maps(&found, classes)).into_iter().flatten();
        [raw, learned].into_iter().zip(pictures).for_each(|(slot, picture)| slot.set(Some(picture)));
        maps.try_set_value(Some(found));
        Ok(())
    };
    // The one case comes first, since it is quick and the rest would slow it.
    Effect::new(move |earlier: Option<()>| {
        let case = case();
        page.attempt(async move {
            let (model, files) = parts().await?;
            let found = page.reasoning.ask("Explaining", &ExplainCase { model, case }, files, 0).await?;
            reasons.try_set(Some(figures::reasons(&found)));
            if earlier.is_none() { overview().await } else { Ok(()) }
        });
    });
    on_cleanup(move || {
        [page.reasoning, page.explaining]
            .into_iter()
            .filter(|own| untrack(|| own.is_busy()))
            .for_each(|own| own.cancel())
    });

    let choose_case = view! {
        <label class="choice">
            <span>"Case"</span>
            <input
                type="number"
                min="0"
                max=last
                prop:value=case
                on:change:target=move |event| {
                    page.explained_case.set(event.target().value().parse().unwrap_or(0))
                }
            />
        </label>
    };
    let class = RwSignal::new(String::new());
    let options = Signal::derive(move || {
        let own = importance
            .get()
            .into_iter()
            .flat_map(|found| found.by_class.iter().map(|own| own.0.clone()).collect::<Vec<_>>());
        [(String::new(), "All".to_owned())]
            .into_iter()
            .chain(own.enumerate().map(|(index, name)| (index.to_string(), name)))
            .collect::<Vec<_>>()
    });
    let choose_class = Callback::new(move |index: String| {
        summed.set(importance.get().map(|found| figures::importance(&found, index.parse().ok())));
        class.set(index);
    });
    let pick = Some(Callback::new(move |dot: usize| {
        maps.read_value().iter().for_each(|maps| page.explained_case.set(maps.cases[dot].0));
        window().scroll_to_with_x_and_y(0.0, 0.0);
    }));
    view! {
        <div data-testid="reasons">{exhibit(reasons, choose_case.into_any(), None)}</div>
        <Working activity=page.explaining />
        {exhibit(
            summed,
            view! { <Choice label="Taken for" options value=class on_choose=choose_class /> }.into_any(),
            None,
        )}
        <div class="pair">{[raw, learned].map(|slot| exhibit(slot, ().into_any(), pick))}</div>
        {model.run.map(review::view)}
    }
    .into_any()
}
