//! A folder of results, in tsml-eval's layout.

use std::fs;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use crate::comparison::{Gatherer, Provenance};
use crate::files::{self, failed};
use crate::formats::tsml;
use crate::{Error, Result};

#[derive(Debug, Clone)]
pub struct Folder(pub PathBuf);

/// A result that is already there.
pub(super) struct Earlier {
    pub path: PathBuf,
    pub method: String,
    pub dataset: String,
    /// `None` for another tool's.
    pub provenance: Option<Provenance>,
}

impl Folder {
    pub fn result(&self, method: &str, dataset: &str, run: u32) -> PathBuf {
        self.0.join(tsml::path(method, dataset, run.into()))
    }

    fn failure(&self, method: &str, dataset: &str, run: u32) -> PathBuf {
        self.0.join(method).join("Failures").join(dataset).join(format!("run{run}.txt"))
    }

    /// Writes a result whole, or else why there is none.
    pub fn record(&self, (method, dataset, run): (&str, &str, u32), outcome: &Result<String>) -> Result<()> {
        let failure = self.failure(method, dataset, run);
        match outcome {
            Err(error) => files::write(&failure, format!("{error}\n").as_bytes()),
            Ok(text) => {
                files::write(&self.result(method, dataset, run), text.as_bytes())?;
                // Most runs have never failed, and a folder that still holds failures stays.
                _ = fs::remove_file(&failure);
                failure.ancestors().skip(1).take(2).for_each(|folder| _ = fs::remove_dir(folder));
                Ok(())
            }
        }
    }

    fn files(&self, depth: usize) -> Result<Vec<PathBuf>> {
        let mut paths = Vec::new();
        for entry in walkdir::WalkDir::new(&self.0).max_depth(depth).follow_links(true).sort_by_file_name() {
            match entry.map_err(|error| (error.path().unwrap_or(&self.0).to_owned(), io::Error::from(error)))
            {
                Ok(entry) => paths.push(entry.into_path()),
                // The folder is new, or another shard has just tidied it.
                Err((_, error)) if error.kind() == io::ErrorKind::NotFound => {}
                Err((path, error)) => return Err(failed(&path, "read", &error)),
            }
        }
        Ok(paths)
    }

    /// Adds every result at any depth, and gives the records of failed runs.
    pub fn gather(&self, gatherer: &mut Gatherer) -> Result<Vec<PathBuf>> {
        let mut paths = self.files(usize::MAX)?;
        for path in paths.iter().filter(|path| Gatherer::wants(&path.to_string_lossy())) {
            gatherer.add(&files::read(path)?)?;
        }
        paths.retain(|path| path.is_file() && above(path, 2) == "Failures");
        Ok(paths)
    }

    /// One for each way in which a method was run on a data set.
    pub(super) fn earlier(&self) -> Result<Vec<Earlier>> {
        let is_result = |path: &PathBuf| {
            path.ancestors().nth(4) == Some(&self.0) && tsml::number(&path.to_string_lossy()).is_some()
        };
        let read = |path: PathBuf| -> Result<Earlier, Error> {
            let file = fs::File::open(&path).map_err(|error| failed(&path, "read", &error))?;
            let provenance =
                BufReader::new(file).lines().nth(1).and_then(|line| Provenance::read(&line.ok()?));
            Ok(Earlier { method: above(&path, 3), dataset: above(&path, 1), provenance, path })
        };
        let mut earlier =
            self.files(4)?.into_iter().filter(is_result).map(read).collect::<Result<Vec<_>>>()?;
        earlier.dedup_by(|a, b| a.path.parent() == b.path.parent() && a.provenance == b.provenance);
        Ok(earlier)
    }

    /// Whether Serilab wrote any result here.
    pub fn is_own(&self) -> bool {
        self.earlier().is_ok_and(|earlier| earlier.iter().any(|result| result.provenance.is_some()))
    }
}

/// The name of a folder so many levels up.
fn above(path: &Path, levels: usize) -> String {
    path.ancestors().nth(levels).and_then(Path::file_name).unwrap_or_default().to_string_lossy().into_owned()
}
