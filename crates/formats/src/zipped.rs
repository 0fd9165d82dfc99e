//! The entries of a zip.

use std::io::{Cursor, Read};

use serilab_core::{Error, Result};
use zip::ZipArchive;

const MOST_UNPACKED_BYTES: u64 = if cfg!(target_family = "wasm") { 1_500_000_000 } else { 16_000_000_000 };

/// A file in a zip, not yet unpacked.
pub struct Entry<'a> {
    pub path: String,
    archive: ZipArchive<Cursor<&'a [u8]>>,
    index: usize,
}

pub fn is_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04")
}

/// Without folders, and without the hidden twins that macOS adds.
pub fn entries(bytes: &[u8]) -> Result<Vec<Entry<'_>>> {
    let (archive, mut entries) = (ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?, Vec::new());
    for (index, path) in archive.file_names().enumerate() {
        let path = path.map_err(unreadable)?.replace('\\', "/");
        if path.rsplit('/').next().is_some_and(|name| !name.is_empty() && !name.starts_with("._")) {
            entries.push(Entry { path, archive: archive.clone(), index });
        }
    }
    Ok(entries)
}

impl Entry<'_> {
    pub fn unpack(&self) -> Result<Vec<u8>> {
        let mut archive = self.archive.clone();
        let entry = archive.by_index(self.index).map_err(unreadable)?;
        let (size, mut bytes) = (entry.size(), Vec::new());
        if size > MOST_UNPACKED_BYTES {
            let problem =
                format!("it unpacks to more than the limit of {} GB", MOST_UNPACKED_BYTES as f64 / 1e9);
            return Err(Error::new(problem, "Use a part of the data."));
        }
        // One byte more reaches the end of the entry, which is where its checksum is verified.
        entry.take(size + 1).read_to_end(&mut bytes).map_err(unreadable)?;
        Ok(bytes)
    }
}

fn unreadable(error: impl std::fmt::Display) -> Error {
    Error::new(
        format!("the zip cannot be read ({error})"),
        "Download it again, or unpack it and use the files inside.",
    )
}
