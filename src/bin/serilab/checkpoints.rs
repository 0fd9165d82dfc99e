//! Checkpoints as files, which let the same command resume after an interruption.

use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serilab::archive::cache_folder;
use serilab::{Shelf, files};

use crate::output;

const EXTENSION: &str = "serilab-checkpoint";

pub struct Folder {
    path: PathBuf,
    has_failed: AtomicBool,
}

impl Folder {
    /// Without a `path`, in the user's cache folder if there is one.
    pub fn new(path: Option<PathBuf>) -> Option<Self> {
        Some(Self {
            path: path.or_else(|| Some(cache_folder()?.join("checkpoints")))?,
            has_failed: false.into(),
        })
    }

    fn file(&self, key: &str) -> PathBuf {
        self.path.join(key).with_extension(EXTENSION)
    }

    pub fn has_failed(&self) -> bool {
        self.has_failed.load(Ordering::Relaxed)
    }
}

impl Shelf for Folder {
    fn get(&self, key: &str) -> Option<Vec<u8>> {
        fs::read(self.file(key)).ok()
    }

    fn put(&self, key: &str, bytes: &[u8]) {
        if let Err(error) = files::write(&self.file(key), bytes)
            && !self.has_failed.swap(true, Ordering::Relaxed)
        {
            output::tell("note", &format!("Training goes on without checkpoints. {error}"));
        }
    }

    fn remove(&self, is_done_with: &dyn Fn(&str, Duration) -> bool) {
        let paths = fs::read_dir(&self.path).into_iter().flatten().flatten().map(|entry| entry.path());
        for path in paths.filter(|path| path.extension() == Some(EXTENSION.as_ref())) {
            let age =
                path.metadata().and_then(|about| about.modified()).ok().and_then(|time| time.elapsed().ok());
            if is_done_with(&path.file_stem().unwrap_or_default().to_string_lossy(), age.unwrap_or_default())
            {
                _ = fs::remove_file(path);
            }
        }
    }
}
