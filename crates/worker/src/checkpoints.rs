//! Checkpoints in the browser's storage, so that training goes on after a reload or a worker's death.

use std::sync::Arc;
use std::time::Duration;

use serilab_core::{Job, Result};
use serilab_engine::{Checkpointer, Shelf};
use wasm_bindgen::prelude::*;

// In `www/worker.js`.
#[wasm_bindgen(js_namespace = shelf)]
extern "C" {
    async fn open();
    fn keys() -> Vec<String>;
    fn seconds(key: &str) -> f64;
    fn get(key: &str) -> Option<Vec<u8>>;
    fn put(key: &str, bytes: &[u8]);
    fn remove(key: &str);
    async fn flush();
}

struct Storage;

impl Shelf for Storage {
    fn get(&self, key: &str) -> Option<Vec<u8>> {
        get(key)
    }

    fn put(&self, key: &str, bytes: &[u8]) {
        put(key, bytes);
    }

    fn remove(&self, is_done_with: &dyn Fn(&str, Duration) -> bool) {
        let age = |key: &str| Duration::try_from_secs_f64(seconds(key)).unwrap_or_default();
        keys().iter().filter(|key| is_done_with(key, age(key))).for_each(|key| remove(key));
    }
}

pub async fn resumable<T>(job: &Job, work: impl AsyncFnOnce(&Job) -> Result<T>) -> Result<T> {
    open().await;
    let checkpoints = Arc::new(Checkpointer::new(Storage, job.canceller()));
    let reply = work(&job.clone().with_checkpoints(checkpoints.clone())).await?;
    checkpoints.finish();
    // The page may let this worker go as soon as it has the reply.
    flush().await;
    Ok(reply)
}
