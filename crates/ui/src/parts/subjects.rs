//! A run's score for each subject.

use leptos::prelude::*;
use serilab_core::text::{grouped, percent};
use serilab_engine::GroupScore;

use super::Pager;

const PER_PAGE: usize = 12;

pub fn subjects(scores: Vec<GroupScore>) -> AnyView {
    let (first, total) = (RwSignal::new(0), scores.len());
    let row = |score: &GroupScore| {
        view! {
            <tr>
                <th scope="row">{score.group.clone()}</th>
                <td>
                    <meter aria-hidden="true" value=score.accuracy></meter>
                    " "
                    {percent(score.accuracy)}
                </td>
                <td>{grouped(score.cases)}</td>
            </tr>
        }
    };
    view! {
        <section class="card mix" data-testid="subjects">
            <h2>"Scores by subject" <small>"group"</small></h2>
            <div class="scroll">
                <table>
                    <thead>
                        <tr>
                            <th>"Subject"</th>
                            <th>"Accuracy"</th>
                            <th>"Cases"</th>
                        </tr>
                    </thead>
                    <tbody>
                        {move || scores.iter().skip(first.get()).take(PER_PAGE).map(row).collect_view()}
                    </tbody>
                </table>
            </div>
            <Pager noun="Subjects" first size=PER_PAGE total />
        </section>
    }
    .into_any()
}
