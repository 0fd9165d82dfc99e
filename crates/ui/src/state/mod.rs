//! The page's state, and the named operations that change it.

mod activity;
mod backup;
mod crew;
mod database;
mod exploring;
mod importing;
mod opening;
pub mod records;
mod routing;
mod training;
mod workspace;

use leptos::prelude::*;
use leptos::task::spawn_local;
use serilab_core::{Device, Error, ErrorKind, Result};
use serilab_engine::{Evaluate, Recipe};
use serilab_plots::Theme;
use web_sys::Blob;

pub use activity::Activity;
use activity::Program;
pub use opening::{Purpose, Retry};
use records::{DataSet, Record};
use workspace::Workspace;

use crate::browser;
use crate::host::Host;
use crate::steps::Step;

#[derive(Clone, Copy)]
pub struct Page {
    pub host: StoredValue<Host, LocalStorage>,
    pub workspace: Workspace,
    /// Whether what earlier visits kept has been opened.
    pub restored: RwSignal<bool>,
    pub step: RwSignal<Step>,
    pub theme: RwSignal<Theme>,
    /// The data set that the steps are about.
    pub current: Memo<Option<DataSet>>,
    pub chosen_set: RwSignal<Option<String>>,
    pub recipe: RwSignal<Recipe>,
    pub seed: RwSignal<u32>,
    /// `None` leaves out one group at a time.
    pub folds: RwSignal<Option<usize>>,
    pub device: RwSignal<Device>,
    /// The keys of the model and of the file that the Explain and Predict steps use.
    pub chosen_model: RwSignal<Option<String>>,
    pub chosen_input: RwSignal<Option<String>>,
    pub notices: RwSignal<Vec<Notice>>,
    /// The page's one file input, and what its next files are for.
    pub picker: NodeRef<leptos::html::Input>,
    pub picking_for: StoredValue<Option<Purpose>>,
    pub reading: Activity,
    /// Reads what `reading` cannot.
    pub decoding: Activity,
    pub previewing: Activity,
    pub import: importing::Import,
    pub viewing: Activity,
    pub training: Activity,
    pub estimating: Activity,
    pub predicting: Activity,
    /// For one case, for a whole file, and for training again.
    pub reasoning: Activity,
    pub explaining: Activity,
    pub reviewing: Activity,
    pub explained_case: RwSignal<usize>,
    pub exploring: Activity,
    pub exploration: exploring::Exploration,
}

#[derive(Clone)]
pub struct Notice {
    pub error: Error,
    /// Set where the user can settle the matter with a click.
    pub retry: Option<Retry>,
}

pub fn page() -> Page {
    expect_context()
}

impl Page {
    pub fn provide(host: Host) {
        let (workspace, chosen_set) = (Workspace::new(), RwSignal::new(None::<String>));
        let current = Memo::new(move |_| {
            let (mut sets, chosen) = (workspace.sets(), chosen_set.get());
            sets.iter().rfind(|set| Some(&set.name) == chosen.as_ref()).cloned().or_else(|| sets.pop())
        });
        let page = Self {
            host: StoredValue::new_local(host.clone()),
            workspace,
            restored: RwSignal::new(false),
            step: RwSignal::new(Step::in_address()),
            theme: RwSignal::new(browser::preferred_theme()),
            current,
            chosen_set,
            recipe: RwSignal::default(),
            seed: RwSignal::new(0),
            folds: RwSignal::new(Some(Evaluate::DEFAULT_FOLDS)),
            device: RwSignal::default(),
            estimating: Activity::new(&host, Program::Nets, browser::workers()),
            chosen_model: RwSignal::default(),
            chosen_input: RwSignal::default(),
            notices: RwSignal::default(),
            picker: NodeRef::new(),
            picking_for: StoredValue::new(None),
            reading: Activity::new(&host, Program::Engine, 1),
            decoding: Activity::new(&host, Program::Reader, 1),
            previewing: Activity::new(&host, Program::Reader, 1),
            import: Default::default(),
            viewing: Activity::new(&host, Program::Engine, 1),
            training: Activity::new(&host, Program::Engine, browser::workers()),
            exploring: Activity::new(&host, Program::Engine, browser::workers()),
            reasoning: Activity::new(&host, Program::Nets, browser::workers()),
            explaining: Activity::new(&host, Program::Nets, browser::workers()),
            reviewing: Activity::new(&host, Program::Nets, browser::workers()),
            explained_case: RwSignal::new(0),
            exploration: Default::default(),
            predicting: Activity::new(&host, Program::Engine, browser::workers()),
        };
        provide_context(page);
        page.reading.prepare();
        spawn_local(async move {
            workspace.restore().await.into_iter().for_each(|error| page.complain(error));
            page.restored.set(true);
        });
    }

    /// Shows an error, unless it only says that the user cancelled.
    pub fn complain(self, error: Error) {
        if error.kind != ErrorKind::Cancelled
            && !self.notices.read_untracked().iter().any(|notice| notice.error == error)
        {
            self.notices.write().push(Notice { error, retry: None });
        }
    }

    /// Runs a task in the background and shows its error, if any.
    pub fn attempt(self, task: impl Future<Output = Result<()>> + 'static) {
        spawn_local(async move { task.await.unwrap_or_else(|error| self.complain(error)) });
    }

    fn add(self, record: Record, blob: Blob) {
        self.attempt(self.workspace.add(record, blob));
    }

    /// Asks first, since what is removed is gone from this browser for good.
    pub fn remove(self, what: &str, unwanted: impl Fn(&Record) -> bool + 'static) {
        if window().confirm_with_message(&format!("Remove {what} from this browser?")).unwrap_or(false) {
            // Checkpoints were learned from some data set, and do not say from which.
            if untrack(|| self.workspace.records())
                .iter()
                .any(|own| matches!(own, Record::File(_)) && unwanted(own))
            {
                self.host.get_value().forget_checkpoints();
            }
            self.attempt(self.workspace.remove(unwanted));
        }
    }
}
