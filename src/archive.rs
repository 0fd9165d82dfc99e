//! Finding data sets by name.

use std::path::{Path, PathBuf};

use serilab_core::text::quoted;

use crate::formats::Columns;
use crate::{Error, Problem, Result, files};

/// A folder with a folder for each data set, directly or one level down.
#[derive(Debug, Clone)]
pub struct Archive {
    pub root: PathBuf,
}

/// Where Serilab keeps what can be made or fetched again.
pub fn cache_folder() -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("serilab"))
}

impl Archive {
    /// At `root`, or else at `UCR_ARCHIVE_ROOT`, or else in `data` in the cache folder.
    pub fn find(root: Option<PathBuf>) -> Result<Self> {
        let variable =
            || std::env::var_os("UCR_ARCHIVE_ROOT").filter(|root| !root.is_empty()).map(PathBuf::from);
        let root = root.or_else(variable).or_else(|| Some(cache_folder()?.join("data"))).unwrap_or_default();
        if !root.is_dir() {
            let fix = "Name the archive's folder with --data, or in UCR_ARCHIVE_ROOT.";
            return Err(
                Error::new("there is no folder of data sets here", fix).in_file(&root.display().to_string())
            );
        }
        Ok(Self { root })
    }

    /// The folder of a data set, in any letter case.
    pub fn locate(&self, name: &str) -> Result<PathBuf> {
        let is_it = |folder: &PathBuf| folder.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name));
        let mut found: Vec<PathBuf> = folders(&self.root).filter(is_it).collect();
        if found.is_empty() {
            found.extend(folders(&self.root).flat_map(|folder| folders(&folder)).filter(is_it));
        }
        let error = match found.len() {
            1 => return Ok(found.remove(0)),
            0 => Error::new(
                format!("it has no data set {}", quoted(name)),
                "Check the name, or name another folder with --data.",
            ),
            _ => Error::new(
                format!("it has {} more than once", quoted(name)),
                "Name the folder that holds the one you mean with --data.",
            ),
        };
        Err(error.in_file(&self.root.display().to_string()))
    }

    /// A data set with its test split, if it has one.
    pub fn open(&self, name: &str) -> Result<Problem> {
        files::problem(&self.locate(name)?, &Columns::default())
    }
}

fn folders(parent: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    std::fs::read_dir(parent)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .filter(|path| path.is_dir())
}
