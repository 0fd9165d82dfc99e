//! The series of a file: one case, or a few of each class.

use std::sync::Arc;

use leptos::prelude::*;
use serilab_engine::{ShowCases, figures};
use serilab_plots::Figure;

use super::{Chart, Pager};
use crate::state::page;
use crate::state::records::DataFile;

const CHANNELS_PER_PAGE: usize = 6;

/// `classes` fixes the colours. Clicking a line sets `case`.
#[component]
pub fn Cases(file: Arc<DataFile>, classes: Vec<String>, case: RwSignal<Option<usize>>) -> impl IntoView {
    let page = page();
    let (first, total) = (RwSignal::new(0), file.summary.channels);
    let figure = RwSignal::new(None::<Arc<dyn Figure>>);
    let (name, classes) = (format!("{} series", file.set), Arc::new(classes));
    Effect::new(move || {
        let request =
            ShowCases { case: case.get(), channels: (first.get()..total).take(CHANNELS_PER_PAGE).collect() };
        let (files, classes) = (page.workspace.blobs(std::slice::from_ref(&file.key)), classes.clone());
        page.attempt(async move {
            let overview = page.viewing.ask("Fetching cases", &request, files?, 0).await?;
            figure.try_set(Some(Arc::new(figures::cases(&overview, &classes))));
            Ok(())
        });
    });
    view! {
        <Pager noun="Channels" first size=CHANNELS_PER_PAGE total />
        <Chart name figure=figure.into() on_pick=Callback::new(move |picked| case.set(Some(picked))) />
    }
}
