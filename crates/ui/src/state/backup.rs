//! The whole workspace as a file.

use std::collections::BTreeMap;

use leptos::prelude::*;
use serilab_core::Result;
use serilab_formats::workspace::EXTENSION;
use serilab_worker::{Call, Files};
use web_sys::Blob;

use super::Page;
use super::records::{Record, Role};
use crate::browser::download;

impl Page {
    pub fn export_workspace(self) {
        self.attempt(async move {
            let records = untrack(|| self.workspace.records());
            let blobs =
                records.iter().map(|record| self.workspace.blob(record.key())).collect::<Result<Vec<_>>>()?;
            let call = Call::Read(Files::Export(records.iter().map(Record::to_json).collect()));
            let (_, files) = self.reading.call("Exporting", &call, &blobs).await?;
            download(&format!("workspace.{EXTENSION}"), &files[0]);
            Ok(())
        });
    }

    /// Adds the records that are not here yet. Nothing is replaced: a data set whose name is taken gets a number.
    pub(super) fn import_records(self, records: Vec<(String, Blob)>) -> Result<()> {
        let records = records
            .into_iter()
            .map(|(json, blob)| Ok((Record::from_json(&json)?, blob)))
            .collect::<Result<Vec<_>>>()?;
        let (held, mut names) = (untrack(|| self.workspace.records()), BTreeMap::new());
        for (mut record, blob) in records {
            let known = held.iter().find(|own| own.key() == record.key());
            if let Some(set) = record.set().map(str::to_owned) {
                let name = names.entry(set).or_insert_with_key(|set| match known.and_then(Record::set) {
                    Some(name) => name.to_owned(),
                    None => untrack(|| self.workspace.name_for(set, &[Role::Train, Role::Test])),
                });
                record.move_to(name);
            }
            if known.is_none() {
                self.add(record, blob);
            }
        }
        Ok(())
    }
}
