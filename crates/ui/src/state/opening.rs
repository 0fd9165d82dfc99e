//! Turning dropped files and examples into records.

use std::collections::BTreeSet;
use std::sync::Arc;

use js_sys::{Array, Promise};
use leptos::prelude::*;
use serilab_core::order::inserted;
use serilab_core::{Error, ErrorKind, Result, wire};
use serilab_engine::examples::EXAMPLES;
use serilab_formats::{Columns, Split};
use serilab_worker::{Call, Content, Files, Opened, browser_error};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, File};

use super::records::{DataFile, DroppedModel, DroppedResults, Record, Role};
use super::{Activity, Notice, Page};
use crate::browser::new_key;
use crate::steps::Step;

/// What data files are opened for. A model file is always for predicting.
#[derive(Clone, PartialEq)]
pub enum Purpose {
    /// Data sets, paired by name.
    Study,
    /// The test file of this data set, whatever it is called.
    TestOf(String),
    Label,
}

/// Files that can be read once the user has named their label column.
#[derive(Clone)]
pub struct Retry {
    files: StoredValue<Vec<File>, LocalStorage>,
    purpose: Purpose,
}

impl Page {
    /// Shows the browser's dialog for files, or for a folder.
    pub fn pick(self, purpose: Purpose, folder: bool) {
        let Some(input) = self.picker.get_untracked() else { return };
        self.picking_for.set_value(Some(purpose));
        input.set_webkitdirectory(folder);
        input.click();
    }

    /// Opens the files of a drop or of the dialog: for the purpose that they were picked for, or else for that of the
    /// current step.
    pub fn open(self, source: &JsValue) {
        let usual = if [Step::Predict, Step::Explain].contains(&Step::in_address()) {
            Purpose::Label
        } else {
            Purpose::Study
        };
        let purpose = self.picking_for.write_value().take().unwrap_or(usual);
        self.open_promised(self.host.get_value().files_of(source), purpose);
    }

    /// One of the examples that the site's host has added.
    pub fn open_real_example(self, name: &str) {
        if self.workspace.sets().iter().any(|set| set.name == name) {
            self.chosen_set.set(Some(name.to_owned()));
        } else if !self.reading.is_busy() {
            self.open_promised(self.host.get_value().example(name), Purpose::Study);
        }
    }

    fn open_promised(self, files: Promise, purpose: Purpose) {
        self.attempt(async move {
            let unreadable = |error| Error {
                fix: "Check that the files are within reach, and try again.".into(),
                ..browser_error(error)
            };
            let files = Array::from(&JsFuture::from(files).await.map_err(unreadable)?);
            if files.length() > 0 {
                self.notices.write().clear();
                self.read(files.iter().map(JsCast::unchecked_into).collect(), purpose, Columns::default());
            }
            Ok(())
        });
    }

    pub fn retry(self, retry: &Retry, label: &str) {
        self.notices
            .write()
            .retain(|notice| notice.retry.as_ref().is_none_or(|other| other.files != retry.files));
        self.read(
            retry.files.get_value(),
            retry.purpose.clone(),
            Columns { label: Some(label.to_owned()), group: None },
        );
    }

    pub fn open_example(self, index: usize) {
        let name = EXAMPLES[index].name();
        if self.workspace.sets().iter().any(|set| set.name == name) {
            self.chosen_set.set(Some(name));
        } else if !self.reading.is_busy() {
            self.attempt(async move {
                let (reply, blobs) = self
                    .reading
                    .call("Generating the example", &Call::Read(Files::Example(index)), &[])
                    .await?;
                self.file_away(wire::decode(&reply)?, blobs, &Purpose::Study).into_iter().try_for_each(Err)
            });
        }
    }

    fn read(self, files: Vec<File>, purpose: Purpose, columns: Columns) {
        self.attempt(async move {
            let call = Call::Read(Files::Open { names: files.iter().map(File::name).collect(), columns });
            let blobs: Vec<Blob> = files.iter().map(|file| Blob::clone(file)).collect();
            let open = async |activity: Activity| {
                let (reply, blobs) = activity.call("Reading", &call, &blobs).await?;
                Ok((wire::decode::<Vec<Opened>>(&reply)?, blobs))
            };
            let (mut opened, mut blobs) = open(self.reading).await?;
            if opened
                .iter()
                .any(|item| item.as_ref().is_err_and(|error| error.kind == ErrorKind::NeedsFullReader))
            {
                match open(self.decoding).await {
                    Ok(decoded) => (opened, blobs) = decoded,
                    Err(error) => self.complain(error),
                }
            }
            let tables = opened.iter().flatten().find_map(|content| match content {
                Content::Tables(names) => Some(inserted::<_, BTreeSet<_>>(names.clone())),
                _ => None,
            });
            let errors = self.file_away(opened, blobs, &purpose).into_iter();
            if let Some(names) = tables {
                let tables = files.iter().filter(|file| names.contains(&file.name())).cloned().collect();
                // Beside a model, they are cases to label.
                let has_model = files.len() > names.len() && Step::in_address() == Step::Predict;
                self.begin_import(tables, if has_model { Purpose::Label } else { purpose.clone() });
            }
            let (unclear, refused): (Vec<_>, Vec<_>) =
                errors.partition(|error| matches!(error.kind, ErrorKind::UnclearLabel(_)));
            refused.into_iter().for_each(|error| self.complain(error));
            // One answer settles all the files that raised the question, and the other files of their sets.
            let set_of = |path: &str| serilab_formats::Name::parse(path).set;
            let is_named = |file: &File, error: &Error| {
                let (name, path) = (file.name(), error.file.as_deref().unwrap_or_default());
                path == name
                    || path.starts_with(&format!("{name}/"))
                    || name.contains("Dimension") && set_of(&name) == set_of(path)
            };
            let again =
                files.into_iter().filter(|file| unclear.iter().any(|error| is_named(file, error))).collect();
            if let Some(error) = unclear.into_iter().next() {
                let retry = Some(Retry { files: StoredValue::new_local(again), purpose });
                self.notices.write().push(Notice { error, retry });
            }
            Ok(())
        });
    }

    /// Adds what was read, shows it, and returns what could not be read.
    pub(super) fn file_away(self, opened: Vec<Opened>, blobs: Vec<Blob>, purpose: &Purpose) -> Vec<Error> {
        let (contents, errors): (Vec<_>, Vec<_>) = opened.into_iter().partition(Result::is_ok);
        let contents: Vec<Content> = contents.into_iter().flatten().collect();
        // Several files cannot all be one test file, so they go by their own names.
        let purpose = if matches!(purpose, Purpose::TestOf(_)) && contents.len() > 1 {
            &Purpose::Study
        } else {
            purpose
        };
        let role = |split: Option<Split>| match (purpose, split) {
            (Purpose::Label, _) => Role::ToLabel,
            (Purpose::TestOf(_), _) | (_, Some(Split::Test)) => Role::Test,
            _ => Role::Train,
        };
        // Names are settled before anything is added, so that a pair stays together.
        let name = |content: &Content| match (content, purpose) {
            (Content::Data { .. }, Purpose::TestOf(set)) => set.clone(),
            (Content::Data { set, split, .. }, _) => {
                let partner = contents.iter().find_map(|other| match other {
                    Content::Data { set: name, split: Some(other), .. }
                        if name.eq_ignore_ascii_case(set) && split.is_some_and(|split| split != *other) =>
                    {
                        Some(name)
                    }
                    _ => None,
                });
                let roles =
                    if partner.is_some() { vec![Role::Train, Role::Test] } else { vec![role(*split)] };
                self.workspace.name_for(partner.map_or(set, |partner| partner.min(set)), &roles)
            }
            (Content::Model { name, .. } | Content::Results { name, .. }, _) => name.clone(),
            (Content::Tables(_) | Content::Record(_), _) => String::new(),
        };
        let names: Vec<String> = untrack(|| contents.iter().map(name).collect());
        let (mut next_step, mut exported) = (None, Vec::new());
        for ((content, name), blob) in contents.into_iter().zip(names).zip(blobs) {
            let key = new_key();
            let record = match content {
                Content::Data { split, summary, .. } => {
                    if *purpose == Purpose::Label {
                        self.chosen_input.set(Some(key.clone()));
                    } else {
                        self.chosen_set.set(Some(name.clone()));
                        self.import.is_shown.set(false);
                        next_step = Some(Step::Data);
                    }
                    Record::File(Arc::new(DataFile { key, set: name, role: role(split), summary }))
                }
                Content::Model { card, .. } => {
                    self.chosen_model.set(Some(key.clone()));
                    next_step.get_or_insert(Step::Predict);
                    Record::Model(Arc::new(DroppedModel { key, name, card }))
                }
                Content::Results { results, .. } => {
                    next_step = Some(Step::Compare);
                    Record::Results(Arc::new(DroppedResults { key, name, results }))
                }
                Content::Record(record) => {
                    exported.push((record, blob));
                    continue;
                }
                Content::Tables(_) => continue,
            };
            self.add(record, blob);
        }
        next_step.inspect(|step| step.go());
        self.training.prepare();
        errors.into_iter().filter_map(Result::err).chain(self.import_records(exported).err()).collect()
    }
}
