//! What a run says about its own learning and its training data.

use std::sync::Arc;

use leptos::prelude::*;
use serilab_core::text::count;
use serilab_engine::explain::{ChannelCurve, FewerChannels};
use serilab_engine::{Evaluate, Evaluated, Evaluation, Outcome, figures};

use super::{Slot, exhibit};
use crate::parts::{Choice, Working, case_list};
use crate::state::page;
use crate::state::records::Run;

pub fn view(run: Arc<Run>) -> AnyView {
    let page = page();
    let (reliability, fewer) = (Slot::new(Some(figures::reliability(&run.evaluation))), Slot::new(None));
    // Only cross-validation has scored the training cases.
    let is_validated = run.fitted_on == run.scored_on;
    let suspects = RwSignal::new(is_validated.then(|| run.evaluation.suspects()));
    let (stages, has_channels, run) =
        (stages(&run.evaluation, &run.card.classes), run.card.channels > 1, StoredValue::new(run));
    let ask = move |for_channels: bool| {
        let run = run.get_value();
        let (recipe, seed) = (run.evaluation.recipe.clone(), run.evaluation.seed as u32);
        let mut keys = vec![run.fitted_on.clone()];
        keys.extend((for_channels && !is_validated).then(|| run.scored_on.clone()));
        page.attempt(async move {
            let (request, about) = (Evaluate::new(recipe.clone()), ("Training again", &recipe, seed));
            if for_channels {
                let (curve, _): (ChannelCurve, _) =
                    page.ask_method(page.reviewing, about, &FewerChannels(request), &keys).await?;
                fewer.try_set(Some(figures::fewer_channels(&curve)));
            } else {
                let (found, _): (Evaluated, _) =
                    page.ask_method(page.reviewing, about, &request, &keys).await?;
                suspects.try_set(Some(found.evaluation.suspects()));
            }
            Ok(())
        });
    };
    on_cleanup(move || page.reviewing.cancel());
    let list = move |suspects: Vec<Outcome>| {
        let (run, title) =
            (run.get_value(), format!("{} probably mislabelled", count(suspects.len(), "training case")));
        view! {
            <section class="card" data-testid="suspects">
                <h2>{title} <small>"a model that had not seen them was sure of another class"</small></h2>
                {case_list(Signal::stored(suspects), run.card.classes.clone(), [&run.key, &run.fitted_on])}
            </section>
        }
    };
    let is_busy = move || page.reviewing.is_busy();
    view! {
        <div class="pair">
            {exhibit(reliability, ().into_any(), None)} {stages} {exhibit(fewer, ().into_any(), None)}
        </div>
        {move || suspects.get().map(list)}
        <Working activity=page.reviewing />
        <p class="actions">
            <button
                hidden=move || !has_channels || fewer.read().is_some()
                disabled=is_busy
                on:click=move |_| ask(true)
            >
                "Which channels can go?"
            </button>
            <button hidden=move || suspects.read().is_some() disabled=is_busy on:click=move |_| ask(false)>
                "Look for mislabelled cases"
            </button>
        </p>
    }
    .into_any()
}

fn stages(evaluation: &Evaluation, classes: &[String]) -> AnyView {
    let (stages, classes) = (evaluation.stages.clone(), classes.to_vec());
    let options: Vec<_> = stages
        .maps
        .iter()
        .enumerate()
        .map(|(index, (epochs, _))| (index.to_string(), count(*epochs, "epoch")))
        .collect();
    let (slot, chosen) = (Slot::new(None), RwSignal::new(String::new()));
    let choose = Callback::new(move |index: String| {
        let map = index.parse().ok().and_then(|index: usize| stages.maps.get(index));
        let caption = "Training cases, by the features of its first network.";
        slot.set(map.map(|(_, map)| {
            figures::flat_map("How it came to see them", caption, (&stages.cases, map), &classes)
        }));
        chosen.set(index);
    });
    choose.run("0".to_owned());
    exhibit(slot, view! { <Choice label="After" options value=chosen on_choose=choose /> }.into_any(), None)
}
