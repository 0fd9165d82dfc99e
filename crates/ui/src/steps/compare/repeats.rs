//! Several methods over repeated runs on one data set.

use std::sync::Arc;

use leptos::prelude::*;
use serilab_core::Spec;
use serilab_core::text::count;
use serilab_engine::comparison::{Comparison, Results, Trial};
use serilab_engine::{Recipe, SPECS};

use super::table;
use crate::parts::Number;
use crate::state::page;
use crate::state::records::{DataSet, Run, method_title};

const MOST_RUNS: usize = 30;

#[component]
pub fn Repeats(set: DataSet, runs: Memo<Vec<Arc<Run>>>) -> impl IntoView {
    let (page, files) = (page(), set.scored_files());
    // Only whole runs on the files as they are now can stand side by side.
    let fair = Memo::new(move |_| {
        let is_fair = |run: &Arc<Run>| {
            !run.evaluation.partial && run.fitted_on == files[0] && Some(&run.scored_on) == files.last()
        };
        runs.get().into_iter().filter(is_fair).collect::<Vec<_>>()
    });
    let (chosen, repeats) = (RwSignal::new(vec![SPECS[0].id, SPECS[1].id]), RwSignal::new(Some(5)));
    let missing = Memo::new(move |_| {
        let recipe = |id: &&str| {
            Some(page.recipe.get()).filter(|recipe| recipe.method == *id).unwrap_or(Recipe::new(id))
        };
        let recipes: Vec<Recipe> =
            chosen.read().iter().map(recipe).map(|recipe| recipe.complete().unwrap_or(recipe)).collect();
        let all = (0..repeats.get().unwrap_or(0) as u32)
            .flat_map(|seed| recipes.iter().map(move |recipe| (recipe.clone(), seed)));
        let is_done = |(recipe, seed): &(Recipe, u32)| {
            fair.read()
                .iter()
                .any(|run| run.evaluation.recipe == *recipe && run.evaluation.seed == u64::from(*seed))
        };
        all.filter(|wanted| !is_done(wanted)).collect::<Vec<_>>()
    });
    let method = move |spec: &'static Spec| {
        let is_chosen = move || chosen.read().contains(&spec.id);
        let flip = move |_| match is_chosen() {
            true => chosen.write().retain(|&id| id != spec.id),
            false => chosen.write().push(spec.id),
        };
        view! {
            <button class="switch" aria-pressed=move || is_chosen().to_string() on:click=flip>
                {spec.title}
            </button>
        }
    };
    let standings = move || {
        let mut results = Results::default();
        for run in fair.read().iter().map(|run| &run.evaluation) {
            let name = [method_title(&run.recipe).to_owned()]
                .into_iter()
                .chain(run.recipe.changes())
                .collect::<Vec<_>>()
                .join(", ");
            let trial = Trial {
                accuracy: run.scores.accuracy,
                seconds: Some(run.fit_seconds + run.predict_seconds),
                memory_bytes: None,
            };
            // A seed counts once, even where another device gave it another score.
            _ = results.add(&name, "", run.seed, trial);
        }
        let is_repeated =
            results.cells.values().flat_map(|cells| cells.values()).any(|cell| cell.trials.len() > 1);
        Comparison::new(&results).ok().filter(|_| is_repeated).map(|comparison| table(comparison.standings()))
    };
    view! {
        <section class="card">
            <div class="heading">
                <div>
                    <h2>"Is a difference more than luck?" <small>"repeated runs"</small></h2>
                    <p class="muted">
                        "Runs each chosen method with several seeds. The one in the Train step keeps its settings."
                    </p>
                </div>
                <div class="actions">
                    <Number
                        label="Runs of each"
                        least=2
                        most=MOST_RUNS
                        value=repeats
                        on_type=Callback::new(move |typed| repeats.set(typed))
                    />
                    <button
                        disabled=move || page.training.is_busy() || missing.read().is_empty()
                        on:click=move |_| page.train_with_seeds(missing.get())
                    >
                        {move || format!("Make {}", count(missing.read().len(), "run"))}
                    </button>
                </div>
            </div>
            <div class="legend" role="group" aria-label="Methods to repeat">
                {SPECS.map(method)}
            </div>
            {standings}
        </section>
    }
}
