//! When unfinished training is stored, and in what form. Where it is stored is up to each face.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Duration;

use serilab_core::{Cancel, Checkpoints, Tensors};
use serilab_formats::container::Container;
use web_time::Instant;

const CONTAINER: Container = Container { kind: "checkpoint", version: 1 };
/// A state is written after a tenth of the time so far, within these bounds, so a short run writes nothing.
const INTERVALS: (Duration, Duration) = (Duration::from_secs(2), Duration::from_secs(60));
const ABANDONED: Duration = Duration::from_secs(30 * 24 * 3600);

/// Bytes that outlast the process. A failure to keep them does not end the training.
pub trait Shelf: Send + Sync {
    fn get(&self, key: &str) -> Option<Vec<u8>>;
    fn put(&self, key: &str, bytes: &[u8]);
    /// Removes every entry for whose key and age `is_done_with` holds.
    fn remove(&self, is_done_with: &dyn Fn(&str, Duration) -> bool);
}

/// The checkpoints of one job.
pub struct Checkpointer<S> {
    pub shelf: S,
    start: Instant,
    stop: Cancel,
    /// Every key of this job, with when it was last written or first seen.
    written: Mutex<BTreeMap<String, Instant>>,
}

impl<S: Shelf> Checkpointer<S> {
    pub fn new(shelf: S, stop: Cancel) -> Self {
        Self { shelf, start: Instant::now(), stop, written: Mutex::default() }
    }

    /// After the job's success, removes its checkpoints and any that nobody came back for. A stopped job keeps them, and
    /// this then says so.
    pub fn finish(&self) -> bool {
        let own = self.written.lock().expect("no write panicked");
        if !self.stop.is_stopped() {
            self.shelf.remove(&|key, age| own.contains_key(key) || age > ABANDONED);
        }
        self.stop.is_stopped()
    }
}

impl<S: Shelf> Checkpoints for Checkpointer<S> {
    fn load(&self, key: &str) -> Option<Tensors> {
        self.written.lock().expect("no write panicked").insert(key.to_owned(), Instant::now());
        let (stored, state) = CONTAINER.unpack::<String>(&self.shelf.get(key)?).ok()?;
        (stored == key).then_some(state)
    }

    fn offer(&self, key: &str, last: bool, state: &dyn Fn() -> Tensors) {
        let (mut written, spent) = (self.written.lock().expect("no write panicked"), self.start.elapsed());
        let previous = written.entry(key.to_owned()).or_insert(self.start);
        let is_due = previous.elapsed() >= (spent / 10).clamp(INTERVALS.0, INTERVALS.1);
        if is_due || (last && (spent >= INTERVALS.0 || self.stop.is_stopped())) {
            self.shelf.put(key, &CONTAINER.pack(&key, &state()));
            *previous = Instant::now();
        }
    }
}
