//! How long the chosen network will take, found by a short trial whenever the choice changes.

use std::time::Duration;

use leptos::prelude::*;
use leptos::task::spawn_local;
use serilab_core::text::{capitalised, roughly};
use serilab_engine::Estimate;

use crate::state::page;
use crate::state::records::DataSet;

/// Long enough to finish typing a number.
const PAUSE: Duration = Duration::from_millis(400);

#[component]
pub fn Forecast(set: DataSet) -> impl IntoView {
    let page = page();
    let (text, keys) = (RwSignal::new(String::new()), StoredValue::new(set.scored_files()));
    // Counts the changes, so that a trial can tell that it is no longer wanted.
    let turn = StoredValue::new(0_u32);
    let idle = Memo::new(move |_| !page.training.is_busy());
    let timed = StoredValue::new(None);
    Effect::new(move || {
        let subject = Some((page.recipe.get(), page.device.get()));
        let request = page
            .evaluation(&page.recipe.read())
            .ok()
            .filter(|request| request.recipe.is_network() && idle.get());
        page.estimating.cancel();
        turn.update_value(|turn| *turn += 1);
        if timed.get_value() == subject {
            return;
        }
        timed.set_value(None);
        text.set(request.iter().map(|_| "Timing the first steps…").collect());
        let (Some(request), mine) = (request, turn.get_value()) else { return };
        let is_wanted = move || turn.try_get_value() == Some(mine);
        let trial = async move {
            let (keys, about) = (keys.get_value(), ("", &request.recipe, 0));
            let reply = page
                .ask_method(
                    page.estimating,
                    about,
                    &Estimate { recipe: request.recipe.clone(), fits: request.fits(keys.len() > 1) },
                    &keys,
                )
                .await;
            if is_wanted() {
                page.estimating.cancel();
                timed.set_value(subject);
                text.set(match reply {
                    Ok((seconds, _)) => format!("Training should take {} on this device.", roughly(seconds)),
                    Err(error) => capitalised(&error.to_string()).replace('`', ""),
                });
            }
        };
        set_timeout(move || _ = is_wanted().then(|| spawn_local(trial)), PAUSE);
    });
    on_cleanup(move || page.estimating.cancel());
    view! {
        <p class="muted" role="status" data-testid="estimate">
            {text}
        </p>
    }
}
