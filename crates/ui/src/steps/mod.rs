//! The steps along the top of the page.

mod chosen;
mod compare;
mod data;
mod explain;
mod explore;
mod forecast;
mod import;
mod predict;
mod settings;
mod train;

use leptos::prelude::*;

use crate::state::page;
use crate::state::records::DataSet;

#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    Data,
    Explore,
    Train,
    Compare,
    Explain,
    Predict,
}

impl Step {
    pub const ALL: [Self; 6] =
        [Self::Data, Self::Explore, Self::Train, Self::Compare, Self::Explain, Self::Predict];

    pub fn title(self) -> &'static str {
        match self {
            Self::Data => "Data",
            Self::Explore => "Explore",
            Self::Train => "Train",
            Self::Compare => "Compare",
            Self::Explain => "Explain",
            Self::Predict => "Predict",
        }
    }

    pub fn address(self) -> String {
        format!("#{}", self.title().to_lowercase())
    }

    pub fn in_address() -> Self {
        let hash = location().hash().unwrap_or_default();
        Self::ALL.into_iter().find(|step| step.address() == hash).unwrap_or(Self::Data)
    }

    pub fn go(self) {
        if self != Self::in_address() {
            _ = location().set_hash(&self.address());
        }
    }

    pub fn view(self) -> AnyView {
        match self {
            Self::Data => self.unless_importing(|| view! { <data::Data /> }.into_any()),
            Self::Explore => with_data(|set| view! { <explore::Explore set /> }.into_any()),
            Self::Train => with_data(|set| view! { <train::Train set /> }.into_any()),
            Self::Compare => view! { <compare::Compare /> }.into_any(),
            Self::Explain => explain::view(),
            Self::Predict => self.unless_importing(|| view! { <predict::Predict /> }.into_any()),
        }
    }

    fn unless_importing(self, step: fn() -> AnyView) -> AnyView {
        let import = page().import;
        let is_importing = Memo::new(move |_| import.is_shown_for(self));
        (move || if is_importing.get() { import::view() } else { step() }).into_any()
    }
}

/// A step that is about the current data set.
fn with_data(step: fn(DataSet) -> AnyView) -> AnyView {
    let current = page().current;
    (move || {
        current
            .get()
            .map_or_else(|| waiting("This step needs data.", "Open files or an example", Step::Data), step)
    })
    .into_any()
}

/// Says what a step lacks, and links to the step that provides it.
fn waiting(lack: &'static str, action: &'static str, step: Step) -> AnyView {
    view! {
        <div class="card empty">
            <h1>{lack}</h1>
            <a class="button" href=step.address()>
                {action}
            </a>
        </div>
    }
    .into_any()
}
