//! The verdict, with a link from each sentence to its picture.

use std::sync::Arc;

use leptos::ev::MouseEvent;
use leptos::prelude::*;
use serilab_engine::{Diagnosis, Finding, Illustrate, Report};

use super::Study;
use crate::browser;
use crate::state::page;
use crate::steps::Step;

#[component]
pub fn Verdict(study: Study, diagnosis: Arc<Diagnosis>) -> impl IntoView {
    let (page, verdict) = (page(), diagnosis.verdict());
    let row = move |Finding { topic, text, picture, setting }: Finding| {
        let (anchor, title, _) = picture.about();
        // The address names the step, so the link scrolls without changing it.
        let show = move |event: MouseEvent| {
            event.prevent_default();
            browser::jump_to(anchor);
        };
        let trial = setting.map(|(key, value)| {
            let compare = move |_| {
                let mut without = page.recipe.get();
                without.settings.remove(key);
                page.train(vec![without.clone(), without.set(key, value)]);
                Step::Compare.go();
            };
            view! {
                <button disabled=move || page.training.is_busy() on:click=compare>
                    "Compare with and without"
                </button>
            }
        });
        view! {
            <div>
                <dt>{topic}</dt>
                <dd>
                    <p>
                        {text} " " <a href=format!("#{anchor}") on:click=show>
                            {title}
                        </a>
                    </p>
                    {trial}
                </dd>
            </div>
        }
    };
    let save = move |_| {
        let (set, diagnosis) = (study.set.get_value(), diagnosis.clone());
        page.attempt(async move {
            let files = page.workspace.blobs(&set.scored_files())?;
            let illustrations =
                page.viewing.ask("Writing the report", &Illustrate::new(&diagnosis), files, 0).await?;
            let html = Report { title: &set.name, diagnosis: &diagnosis, illustrations }.html();
            browser::download_text(&format!("{} report.html", set.name), "text/html", &html);
            Ok(())
        });
    };
    view! {
        <section class="card" data-testid="verdict">
            <div class="heading">
                <h1>{verdict.difficulty.headline()}</h1>
                <button on:click=save>"Download report"</button>
            </div>
            <dl class="findings">{verdict.findings.into_iter().map(row).collect_view()}</dl>
        </section>
    }
}
