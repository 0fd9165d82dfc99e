//! The entries of a zip.

use std::io::{Cursor, Read};

use serilab_core::{Error, Result};
use zip::ZipArchive;

const MOST_UNPACKED_BYTES: u64 = if cfg!(target_family = "wasm") { 1_500_000_000 } else { 16_000_000_000 };

/// A file in a zip, not yet unpacked.
pub struct Entry<B> {
    pub path: String,
    archive: ZipArchive<Cursor<B>>,
    index: usize,
}

pub fn is_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04")
}

/// Without folders, and without the hidden twins that macOS adds.
pub fn entries<B: AsRef<[u8]> + Clone>(bytes: B) -> Result<Vec<Entry<B>>> {
    let (archive, mut entries) = (ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?, Vec::new());
    for (index, path) in archive.file_names().enumerate() {
        let path = path.map_err(unreadable)?.replace('\\', "/");
        if path.rsplit('/').next().is_some_and(|name| !name.is_empty() && !name.starts_with("._")) {
            entries.push(Entry { path, archive: archive.clone(), index });
        }
    }
    Ok(entries)
}

impl<B: AsRef<[u8]> + Clone> Entry<B> {
    pub fn unpack(&self) -> Result<Vec<u8>> {
        let (mut bytes, mut outcome) = (Vec::new(), Ok(0));
        self.lend(&mut |entry| outcome = entry.read_to_end(&mut bytes))?;
        outcome.map(|_| bytes).map_err(unreadable)
    }

    pub(crate) fn size(&self) -> u64 {
        self.archive.clone().by_index_raw(self.index).map_or(0, |entry| entry.size())
    }

    pub(crate) fn lend(&self, consume: &mut dyn FnMut(&mut dyn Read)) -> Result<()> {
        let mut archive = self.archive.clone();
        let entry = archive.by_index(self.index).map_err(unreadable)?;
        let size = entry.size();
        if size > MOST_UNPACKED_BYTES {
            let problem =
                format!("it unpacks to more than the limit of {} GB", MOST_UNPACKED_BYTES as f64 / 1e9);
            return Err(Error::new(problem, "Use a part of the data."));
        }
        // One byte more reaches the end of the entry, which is where its checksum is verified.
        consume(&mut entry.take(size + 1));
        Ok(())
    }
}

fn unreadable(error: impl std::fmt::Display) -> Error {
    Error::new(
        format!("the zip cannot be read ({error})"),
        "Download it again, or unpack it and use the files inside.",
    )
}
