//! Finding data sets by name.

use std::path::{Path, PathBuf};

use serilab_core::text::quoted;

use crate::formats::{Columns, Name, Split};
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
    pub fn at(root: Option<PathBuf>) -> Self {
        let variable =
            || std::env::var_os("UCR_ARCHIVE_ROOT").filter(|root| !root.is_empty()).map(PathBuf::from);
        Self {
            root: root.or_else(variable).or_else(|| Some(cache_folder()?.join("data"))).unwrap_or_default(),
        }
    }

    /// As [`Self::at`], where the folder must exist.
    pub fn find(root: Option<PathBuf>) -> Result<Self> {
        let Self { root } = Self::at(root);
        if !root.is_dir() {
            let fix = "Name the archive's folder with --data, or in UCR_ARCHIVE_ROOT, or get data sets with `serilab fetch`.";
            return Err(
                Error::new("there is no folder of data sets here", fix).in_file(&root.display().to_string())
            );
        }
        Ok(Self { root })
    }

    /// Every folder that has a _TRAIN file of its own name.
    pub fn names(&self) -> Result<Vec<String>> {
        let name = |folder: PathBuf| {
            let name = folder.file_name()?.to_str()?.to_owned();
            let mut files = std::fs::read_dir(&folder)
                .ok()?
                .flatten()
                .map(|file| Name::parse(&file.file_name().to_string_lossy()));
            files
                .any(|file| file.split == Some(Split::Train) && file.set.eq_ignore_ascii_case(&name))
                .then_some(name)
        };
        let all = folders(&self.root).chain(folders(&self.root).flat_map(|folder| folders(&folder)));
        let names: std::collections::BTreeSet<String> = all.filter_map(name).collect();
        if names.is_empty() {
            let fix =
                "Each needs a folder of its name with a _TRAIN and a _TEST file, as `serilab fetch` makes.";
            return Err(Error::new("it holds no data set", fix).in_file(&self.root.display().to_string()));
        }
        Ok(names.into_iter().collect())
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
                "Check the name, get it with `serilab fetch`, or name another folder with --data.",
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

/// Of the values and labels of both splits, whatever format they came in.
pub(crate) fn checksum(problem: &Problem) -> crc32fast::Hasher {
    let mut checksum = crc32fast::Hasher::new();
    for data in [&problem.data].into_iter().chain(&problem.test) {
        checksum.update(bytemuck::cast_slice(data.series().values()));
        (0..data.len())
            .for_each(|case| checksum.update(format!("{:?}", data.labels().name(case)).as_bytes()));
    }
    checksum
}

fn folders(parent: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    std::fs::read_dir(parent)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .filter(|path| path.is_dir())
}
