//! The data sets, runs and models that are open.

use std::collections::BTreeMap;
use std::sync::Arc;

use leptos::prelude::*;
use serilab_core::{Error, Result};
use web_sys::Blob;

use super::database;
use super::records::{DataFile, DataSet, Record, Role, Run};

#[derive(Clone, Copy)]
pub struct Workspace {
    records: RwSignal<Vec<Record>>,
    blobs: StoredValue<BTreeMap<String, Blob>, LocalStorage>,
    /// How many records are on their way into storage.
    saving: StoredValue<usize>,
}

impl Workspace {
    pub fn new() -> Self {
        Self {
            records: RwSignal::default(),
            blobs: StoredValue::new_local(BTreeMap::new()),
            saving: StoredValue::new(0),
        }
    }

    /// Opens what earlier visits kept, and returns what went wrong.
    pub async fn restore(self) -> Vec<Error> {
        let stored = database::load().await.unwrap_or_else(|error| vec![Err(error)]);
        stored
            .into_iter()
            .filter_map(|item| item.map(|(record, blob)| self.hold(record, blob)).err())
            .collect()
    }

    fn hold(self, record: Record, blob: Blob) {
        if self.blobs.write_value().insert(record.key().to_owned(), blob).is_none() {
            self.records.write().push(record);
        }
    }

    /// Adds a record at once. The future stores it for later visits.
    pub fn add(self, record: Record, blob: Blob) -> impl Future<Output = Result<()>> {
        self.hold(record.clone(), blob.clone());
        *self.saving.write_value() += 1;
        async move {
            let saved = database::save(&record, &blob).await;
            *self.saving.write_value() -= 1;
            saved
        }
    }

    pub fn is_saving(self) -> bool {
        self.saving.get_value() > 0
    }

    /// Removes records at once. The future deletes their stored copies.
    pub fn remove<F: Fn(&Record) -> bool>(self, unwanted: F) -> impl Future<Output = Result<()>> + use<F> {
        let keys: Vec<String> = self
            .records
            .write()
            .extract_if(.., |record| unwanted(record))
            .map(|record| record.key().to_owned())
            .collect();
        self.blobs.write_value().retain(|key, _| !keys.contains(key));
        async move { database::delete(&keys).await }
    }

    /// Fails as if cancelled where the record has been removed in the meantime.
    pub async fn bytes(self, key: &str) -> Result<Vec<u8>> {
        serilab_worker::bytes(&self.blob(key)?).await
    }

    pub fn blob(self, key: &str) -> Result<Blob> {
        self.blobs.read_value().get(key).cloned().ok_or_else(Error::cancelled)
    }

    pub fn blobs(self, keys: &[String]) -> Result<Vec<(String, Blob)>> {
        keys.iter().map(|key| Ok((key.clone(), self.blob(key)?))).collect()
    }

    pub fn records(self) -> Vec<Record> {
        self.records.get()
    }

    pub fn files(self) -> Vec<Arc<DataFile>> {
        self.records()
            .into_iter()
            .filter_map(|record| if let Record::File(file) = record { Some(file) } else { None })
            .collect()
    }

    pub fn runs(self, set: &str) -> Vec<Arc<Run>> {
        let runs = self
            .records()
            .into_iter()
            .filter_map(|record| if let Record::Run(run) = record { Some(run) } else { None });
        runs.filter(|run| run.set == set).collect()
    }

    /// In the order in which they were opened.
    pub fn sets(self) -> Vec<DataSet> {
        let mut sets: Vec<DataSet> = Vec::new();
        for file in self.files().into_iter().filter(|file| file.role != Role::ToLabel) {
            // Two tabs can each open a set of one name, and then the later files start a second.
            let has_room =
                |set: &&mut DataSet| set.name == file.set && set.files().all(|held| held.role != file.role);
            match sets.iter_mut().rfind(has_room) {
                Some(set) if file.role == Role::Test => set.test = Some(file),
                Some(set) => set.test = Some(std::mem::replace(&mut set.data, file)),
                None => sets.push(DataSet { name: file.set.clone(), data: file, test: None }),
            }
        }
        sets
    }

    /// The name under which files with these roles go: that of the latest set of this name if it has
    /// room for them, and else a numbered one, so that nothing is replaced.
    pub fn name_for(self, name: &str, roles: &[Role]) -> String {
        let sets = self.sets();
        let numbered =
            |number: usize| if number == 1 { name.to_owned() } else { format!("{name} ({number})") };
        let named = |number| sets.iter().find(|set| set.name.eq_ignore_ascii_case(&numbered(number)));
        let free = (1..).find(|&number| named(number).is_none()).unwrap_or(1);
        let latest = named(free - 1).filter(|set| set.files().all(|file| !roles.contains(&file.role)));
        latest.map_or_else(|| numbered(free), |set| set.name.clone())
    }
}
