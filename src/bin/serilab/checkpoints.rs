//! Checkpoints as files, which let the same command resume after an interruption.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serilab::archive::cache_folder;
use serilab::files::Destination;
use serilab::formats::container::Container;
use serilab::{Cancel, Checkpoints, Tensors};

use crate::output;

const CONTAINER: Container = Container { kind: "checkpoint", version: 1 };
const EXTENSION: &str = "serilab-checkpoint";
/// A state is written after a tenth of the time so far, within these bounds, so a short run writes nothing.
const INTERVALS: (Duration, Duration) = (Duration::from_secs(2), Duration::from_secs(60));
const ABANDONED: Duration = Duration::from_secs(30 * 24 * 3600);

pub struct Folder {
    path: PathBuf,
    start: Instant,
    stop: Cancel,
    /// Every key of this run, with when it was last written or first seen.
    written: Mutex<BTreeMap<String, Instant>>,
    has_failed: AtomicBool,
}

impl Folder {
    /// Without a `path`, in the user's cache folder if there is one.
    pub fn new(path: Option<PathBuf>, stop: Cancel) -> Option<Self> {
        let path = path.or_else(|| Some(cache_folder()?.join("checkpoints")))?;
        Some(Self { path, start: Instant::now(), stop, written: Mutex::default(), has_failed: false.into() })
    }

    fn file(&self, key: &str) -> PathBuf {
        self.path.join(key).with_extension(EXTENSION)
    }

    pub fn has_failed(&self) -> bool {
        self.has_failed.load(Ordering::Relaxed)
    }

    /// Removes the checkpoints of this run, and any that nobody came back for.
    pub fn clear(&self) {
        let own: Vec<PathBuf> =
            self.written.lock().expect("no write panicked").keys().map(|key| self.file(key)).collect();
        for path in fs::read_dir(&self.path).into_iter().flatten().flatten().map(|entry| entry.path()) {
            let age =
                path.metadata().and_then(|about| about.modified()).ok().and_then(|time| time.elapsed().ok());
            if own.contains(&path) || (path.extension() == Some(EXTENSION.as_ref()) && age > Some(ABANDONED))
            {
                _ = fs::remove_file(path);
            }
        }
    }
}

impl Checkpoints for Folder {
    fn load(&self, key: &str) -> Option<Tensors> {
        self.written.lock().expect("no write panicked").insert(key.to_owned(), Instant::now());
        Some(
            CONTAINER
                .unpack::<String>(&fs::read(self.file(key)).ok()?)
                .ok()
                .filter(|(stored, _)| stored == key)?
                .1,
        )
    }

    fn offer(&self, key: &str, last: bool, state: &dyn Fn() -> Tensors) {
        let (mut written, spent) = (self.written.lock().expect("no write panicked"), self.start.elapsed());
        let previous = written.entry(key.to_owned()).or_insert(self.start);
        let is_due = previous.elapsed() >= (spent / 10).clamp(INTERVALS.0, INTERVALS.1);
        if is_due || (last && (spent >= INTERVALS.0 || self.stop.is_stopped())) {
            // If the folder cannot be made, the write says so.
            _ = fs::create_dir_all(&self.path);
            let outcome = Destination::new(&self.file(key), &[])
                .and_then(|file| file.write(&CONTAINER.pack(&key, &state())));
            if let Err(error) = outcome
                && !self.has_failed.swap(true, Ordering::Relaxed)
            {
                output::tell("note", &format!("Training goes on without checkpoints. {error}"));
            }
            *previous = Instant::now();
        }
    }
}
