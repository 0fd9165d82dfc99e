//! Diagnosing the current data set, and keeping the result while the user visits other steps.

use std::collections::BTreeMap;
use std::sync::Arc;

use leptos::prelude::*;
use serilab_engine::{Diagnose, Diagnosis, Survey, Surveyed};

use super::Page;
use super::records::DataSet;

type Settings = BTreeMap<String, String>;

#[derive(Clone, Copy, Default)]
pub struct Exploration {
    pub settings: RwSignal<Settings>,
    pub survey: RwSignal<Option<Arc<Surveyed>>>,
    pub diagnosis: RwSignal<Option<Arc<Diagnosis>>>,
    /// Whether it failed or was cancelled.
    pub stopped: RwSignal<bool>,
    /// The files and settings that the results are for, and a count of the starts.
    subject: StoredValue<((Vec<String>, Settings), u32)>,
}

impl Page {
    /// Surveys first, so that pictures appear early, and then diagnoses. Does nothing if that is done or under way.
    pub fn explore(self, set: DataSet) {
        let Exploration { settings, survey, diagnosis, stopped, subject } = self.exploration;
        let (keys, settings, (known, starts)) =
            (set.scored_files(), settings.get_untracked(), subject.get_value());
        if known == (keys.clone(), settings.clone()) && !stopped.get_untracked() {
            return;
        }
        subject.set_value(((keys.clone(), settings.clone()), starts + 1));
        self.exploring.cancel();
        survey.set(None);
        diagnosis.set(None);
        stopped.set(false);
        let is_current = move || subject.read_value().1 == starts + 1;
        let work = async move {
            let files = self.workspace.blobs(&keys)?;
            // The viewing worker will draw the pictures, so it is the one that should load the data first.
            let surveyed = self
                .viewing
                .ask("Ranking the channels", &Survey { settings: settings.clone() }, files.clone(), 0)
                .await?;
            if is_current() {
                survey.set(Some(Arc::new(surveyed)));
                let diagnosed = self
                    .exploring
                    .ask(&format!("Diagnosing {}", set.name), &Diagnose { settings }, files, 0)
                    .await?;
                if is_current() {
                    diagnosis.set(Some(Arc::new(diagnosed)));
                    self.exploring.cancel();
                }
            }
            Ok(())
        };
        self.attempt(async move {
            work.await.inspect_err(|_| stopped.update(|stopped| *stopped |= is_current()))
        });
    }
}
