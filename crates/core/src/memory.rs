//! The memory that this process may use, against which a job is checked before it starts.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::{Error, Result};

const IN_PAGE: bool = cfg!(target_family = "wasm");

/// A worker in a browser can address 4.29 GB, not all of it in large pieces.
static LIMIT: AtomicU64 = AtomicU64::new(if IN_PAGE { 3_600_000_000 } else { 32_000_000_000 });

/// In bytes.
pub fn limit() -> f64 {
    LIMIT.load(Ordering::Relaxed) as f64
}

/// Replaces the default of 32 GB, for the whole process.
pub fn set_limit(bytes: u64) {
    LIMIT.store(bytes, Ordering::Relaxed);
}

/// Refuses `what`, such as `training on 9 cases`, if it needs more bytes than there are.
pub fn check(bytes: f64, what: &str, fix: &str) -> Result<()> {
    if bytes <= limit() {
        return Ok(());
    }
    let [needed, limit] = [bytes, limit()].map(|bytes| crate::text::number(bytes / 1e9));
    let elsewhere =
        if IN_PAGE { "The serilab program can use more." } else { "Or allow more (--memory GB)." };
    Err(Error::new(
        format!("{what} needs about {needed} GB of memory, and the limit here is {limit} GB"),
        format!("{fix} {elsewhere}"),
    ))
}

/// Refuses to read this many values if they cannot be held.
pub fn check_values(values: f64, fix: &str) -> Result<()> {
    // The page holds a data set three times over while it stores it.
    check(values * if IN_PAGE { 12.0 } else { 4.0 }, "reading it", fix)
}
