//! Everything about one finished run.

use std::sync::Arc;

use leptos::prelude::*;
use serilab_core::History;
use serilab_core::text::{duration, listed, percent};
use serilab_engine::{CLASS_WEIGHTS, ClassScores, ModelCard, Protocol, figures};
use serilab_plots::Figure;

use super::mistakes::Mistakes;
use super::subjects::subjects;
use super::{Chart, Ensemble, Learning, Mix, Notes, class_name, fact};
use crate::browser;
use crate::state::page;
use crate::state::records::Run;

#[component]
pub fn Outcome(run: Arc<Run>) -> impl IntoView {
    let (scores, histories) = (&run.evaluation.scores, &run.evaluation.histories);
    let confusion: Arc<dyn Figure> = Arc::new(figures::confusion(&scores.classes(), &scores.confusion));
    let (cell, is_wide) = (RwSignal::new(None), scores.per_class.len() > 10);
    let ratio = |value: Option<f64>| value.map_or("–".to_owned(), percent);
    let row = |(index, class): (usize, &ClassScores)| {
        let cells = [class.cases.to_string(), ratio(class.recall), ratio(class.precision), ratio(class.f1)];
        view! {
            <tr>
                <th scope="row">{class_name(index, &class.class)}</th>
                {cells.map(|cell| view! { <td>{cell}</td> })}
            </tr>
        }
    };
    let rows = scores.per_class.iter().enumerate().map(row).collect_view();
    view! {
        <Headline run=run.clone() />
        <div class="pair" class:stacked=is_wide>
            <section class="card">
                <h2>"Which classes are confused" <small>"confusion matrix"</small></h2>
                <Chart
                    name=format!("{} confusion matrix", run.set)
                    figure=Signal::stored(Some(confusion))
                    on_pick=Callback::new(move |picked| cell.set(Some(picked)))
                />
            </section>
            <section class="card">
                <h2>"Scores by class"</h2>
                <div class="scroll" tabindex="0">
                    <table>
                        <thead>
                            <tr>
                                <th>"Class"</th>
                                <th>"Cases"</th>
                                <th>"Found" <small>"recall"</small></th>
                                <th>"Trusted" <small>"precision"</small></th>
                                <th>"Both" <small>"F1"</small></th>
                            </tr>
                        </thead>
                        <tbody>{rows}</tbody>
                    </table>
                </div>
            </section>
        </div>
        {(run.evaluation.groups.len() > 1).then(|| subjects(run.evaluation.groups.clone()))}
        {(!run.evaluation.mix.is_empty()).then(|| view! { <Mix mix=run.evaluation.mix.clone() /> })}
        <Learning
            histories=Signal::stored(histories.clone())
            notes=Signal::stored(kept(histories).into_iter().collect())
        />
        {(!run.evaluation.members.together.is_empty() && run.card.recipe.is_network())
            .then(|| view! { <Ensemble run=run.clone() /> })}
        <Mistakes run=run.clone() cell />
    }
}

fn kept(histories: &[History]) -> Option<String> {
    let epochs: Vec<String> =
        histories.iter().filter_map(|history| Some((history.kept? + 1).to_string())).collect();
    let noun = if epochs.len() > 1 { "epochs" } else { "epoch" };
    (!epochs.is_empty()).then(|| {
        format!("The model has the weights of {noun} {}. No test case had a say in that.", listed(epochs))
    })
}

#[component]
fn Headline(run: Arc<Run>) -> impl IntoView {
    let (evaluation, scores) = (&run.evaluation, &run.evaluation.scores);
    let (low, high) = scores.accuracy_interval;
    let verdict = if scores.beats_baseline() {
        "That is clearly better than"
    } else {
        "That is not clearly better than"
    };
    let sentence = format!(
        "Right on {} of {}. On {}, expect {} to {} (95% interval). {verdict} always \
         answering the commonest class.",
        evaluation.outcomes.iter().filter(|outcome| outcome.truth == outcome.predicted).count(),
        evaluation.basis(),
        if matches!(evaluation.protocol, Protocol::CrossValidation { by_group: true, .. }) {
            "new subjects"
        } else {
            "similar new cases"
        },
        percent(low),
        percent(high),
    );
    let weighted = evaluation.recipe.clone().set(CLASS_WEIGHTS.key, "balanced");
    let weigh = (scores.is_uneven() && weighted != evaluation.recipe).then(|| {
        let page = page();
        view! { <button on:click=move |_| page.train(vec![weighted.clone()])>"Try with class weights"</button> }
    });
    let (fit, predict) = (evaluation.fit_seconds, evaluation.predict_seconds);
    view! {
        <section class="card headline" data-testid="run" data-seconds=fit + predict>
            <div class="heading">
                <h2>{run.title()} <small>{run.changes()}</small></h2>
                <div class="actions">
                    {weigh} {download_model(&run.key, &run.set, &run.card)}
                    <a
                        class="button"
                        href="#predict"
                        on:click={
                            let (page, key) = (page(), run.key.clone());
                            move |_| page.chosen_model.set(Some(key.clone()))
                        }
                    >
                        "Label new cases"
                    </a>
                </div>
            </div>
            <div class="score">
                {scores
                    .is_uneven()
                    .then(|| {
                        view! {
                            <p>
                                <span>{percent(scores.balanced_accuracy)}</span>
                                <small>"balanced accuracy"</small>
                            </p>
                        }
                    })} <p class:second=scores.is_uneven()>
                    <span data-testid="accuracy">{percent(scores.accuracy)}</span>
                    <small>"accuracy"</small>
                </p> <p>{sentence}</p>
            </div>
            <dl class="facts">
                {fact("Commonest class (baseline)", percent(scores.majority_baseline))}
                {(!scores.is_uneven()).then(|| fact("Balanced accuracy", percent(scores.balanced_accuracy)))}
                {fact("Log loss (lower is better)", format!("{:.3}", scores.log_loss))}
                {fact("Time to fit", duration(fit))} {fact("Time to predict", duration(predict))}
                {evaluation.device.clone().map(|device| fact("Trained on", device))}
            </dl>
            <Notes notes=evaluation.notes.iter().cloned().chain(run.card.privacy_note()).collect() />
        </section>
    }
}

fn download_model(key: &str, set: &str, card: &ModelCard) -> impl IntoView + use<> {
    let (page, key, name) = (page(), key.to_owned(), format!("{set}-{}.safetensors", card.recipe.method));
    let save = move |_| _ = page.workspace.blob(&key).map(|blob| browser::download(&name, &blob));
    view! { <button on:click=save>"Download model"</button> }
}
