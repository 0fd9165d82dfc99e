//! Tables between their drop and their import.

use std::sync::Arc;

use leptos::prelude::*;
use serilab_core::{Error, ErrorKind, Result, wire};
use serilab_formats::{Choices, Name, Split};
use serilab_worker::{Call, Files, Previewed};
use web_sys::{Blob, File};

use super::{Page, Purpose};
use crate::steps::Step;

#[derive(Clone, Copy, Default)]
pub struct Import {
    files: StoredValue<Vec<File>, LocalStorage>,
    /// Set for as long as tables wait.
    pub purpose: RwSignal<Option<Purpose>>,
    /// Whether they wait for the user, as opposed to a model or the reader.
    pub is_shown: RwSignal<bool>,
    pub choices: RwSignal<Choices>,
    pub preview: RwSignal<Option<Arc<Previewed>>>,
    /// What went wrong beyond the preview.
    pub failure: RwSignal<Option<Error>>,
    /// Counts the requests, so that only the latest is heeded.
    turn: StoredValue<u32>,
}

impl Import {
    pub fn is_shown_for(self, step: Step) -> bool {
        self.is_shown.get() && (*self.purpose.read() == Some(Purpose::Label)) == (step == Step::Predict)
    }

    pub fn close(self) {
        self.is_shown.set(false);
        self.purpose.set(None);
        self.files.write_value().clear();
        self.next_turn();
    }

    fn next_turn(self) -> u32 {
        *self.turn.write_value() += 1;
        self.turn.get_value()
    }

    fn order(self) -> (Vec<String>, Choices, Vec<Blob>) {
        let files = self.files.read_value();
        let blobs = files.iter().map(|file| Blob::clone(file)).collect();
        (files.iter().map(File::name).collect(), self.choices.get_untracked(), blobs)
    }
}

impl Page {
    /// A test file is read like its training file, and cases to label wait for their model.
    pub(super) fn begin_import(self, files: Vec<File>, purpose: Purpose) {
        let (import, Name { set, split, .. }) = (self.import, Name::parse(&files[0].name()));
        let partner = match &purpose {
            Purpose::TestOf(set) => Some(set.clone()),
            Purpose::Study if files.len() == 1 && split == Some(Split::Test) => Some(set),
            _ => None,
        };
        let sets = untrack(|| self.workspace.sets());
        let partner = sets.iter().rfind(|set| set.test.is_none() && Some(&set.name) == partner.as_ref());
        import.close();
        import.files.set_value(files);
        import.choices.set(Choices::default());
        import.preview.set(None);
        import.purpose.set(Some(purpose.clone()));
        match partner.and_then(|set| set.data.summary.reading.clone()) {
            _ if purpose == Purpose::Label => Step::Predict.go(),
            None => self.show_import(),
            like => self.import_like(Choices { like, ..Choices::default() }),
        }
    }

    pub fn import_like(self, known: Choices) {
        self.import.choices.set(known);
        self.finish_import(false);
    }

    fn show_import(self) {
        self.import.is_shown.set(true);
        if self.import.purpose.get_untracked() != Some(Purpose::Label) {
            Step::Data.go();
        }
        self.change_import(&|_| {});
    }

    pub fn change_import(self, change: &dyn Fn(&mut Choices)) {
        let import = self.import;
        change(&mut import.choices.write());
        import.failure.set(None);
        let (turn, (names, choices, blobs)) = (import.next_turn(), import.order());
        leptos::task::spawn_local(async move {
            let reply =
                self.previewing.call("", &Call::Read(Files::Preview { names, choices }), &blobs).await;
            match reply.and_then(|(reply, _)| wire::decode(&reply)) {
                _ if import.turn.get_value() != turn => {}
                Ok(preview) => import.preview.set(Some(Arc::new(preview))),
                Err(error) => import.failure.set(Some(error)),
            }
        });
    }

    /// Reads all of the files, and then trains if asked to.
    pub fn finish_import(self, train: bool) {
        let import = self.import;
        let Some(purpose) = import.purpose.get_untracked() else { return };
        let (files, (names, choices, blobs)) = (import.files.get_value(), import.order());
        self.attempt(async move {
            let reply =
                self.decoding.call("Reading", &Call::Read(Files::Import { names, choices }), &blobs).await;
            // Other files may have been dropped meanwhile.
            let is_current = *import.files.read_value() == files;
            let outcome: Result<_> = reply.and_then(|(reply, blobs)| Ok((wire::decode(&reply)?, blobs)));
            match outcome {
                Ok((opened, blobs)) => {
                    if is_current {
                        import.close();
                    }
                    self.file_away(opened, blobs, &purpose).into_iter().try_for_each(Err)?;
                    if train {
                        self.train(vec![self.recipe.get_untracked()]);
                        Step::Train.go();
                    }
                }
                Err(error) if !is_current => return Err(error),
                Err(error) => {
                    self.show_import();
                    import.failure.set(Some(error).filter(|error| error.kind != ErrorKind::Cancelled));
                }
            }
            Ok(())
        });
    }
}
