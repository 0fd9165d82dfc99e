//! The page's workspace as one file: a container that lists the records, and then their blobs end to end.

use serde::{Deserialize, Serialize};
use serilab_core::{Error, Result, Tensors};

use crate::Input;
use crate::container::{Container, is_container};

pub const EXTENSION: &str = "serilab";
const CONTAINER: Container = Container { kind: "workspace", version: 1 };

#[derive(Serialize, Deserialize)]
pub struct Entry {
    /// The record as the page keeps it.
    pub record: String,
    /// The length of its blob.
    pub bytes: u64,
}

/// What comes before the blobs.
pub fn head(entries: &[Entry]) -> Vec<u8> {
    CONTAINER.pack(&entries, &Tensors::default())
}

/// Each record, with where its blob lies in the file.
pub fn records(file: &Input) -> Result<Vec<(String, std::ops::Range<u64>)>> {
    let start = file.head(9)?;
    let length =
        start.first_chunk().filter(|_| is_container(&start)).map_or(0, |bytes| u64::from_le_bytes(*bytes));
    let mut end = length + 8;
    let (entries, _): (Vec<Entry>, _) = CONTAINER.unpack(&file.head(end)?)?;
    let place = |Entry { record, bytes }| {
        let start = end;
        end = end.saturating_add(bytes);
        (record, start..end)
    };
    let records = entries.into_iter().map(place).collect();
    if end == file.size { Ok(records) } else { Err(Error::damaged("it is not as long as it says")) }
}
