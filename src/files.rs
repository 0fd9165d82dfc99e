//! Reading data from paths, and writing files whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serilab_core::text::{listed, quoted};

use crate::formats::{self, Columns, File, Name, Split};
use crate::{Error, Model, Problem, Result};

pub fn read(path: &Path) -> Result<File> {
    let name = path.display().to_string();
    let bytes = fs::read(path).map_err(|error| failed(path, "read", &error))?;
    Ok(File { name, bytes })
}

/// Opens a model file.
pub fn model(path: &Path) -> Result<Model> {
    let file = read(path)?;
    Model::load(&file.bytes).map_err(|error| error.in_file(&file.name))
}

/// Opens a file, or a zip or folder that holds one data set, with its test split if it has one.
pub fn problem(path: &Path, columns: &Columns) -> Result<Problem> {
    let files = paths(path)?.iter().map(|path| read(path)).collect::<Result<Vec<_>>>()?;
    let mut parts = formats::open(&files, columns);
    let is_pair =
        matches!(&parts[..], [a, b] if a.set.eq_ignore_ascii_case(&b.set) && a.split == Some(Split::Train));
    if parts.len() != 1 && !is_pair {
        parts.dedup_by(|a, b| a.set == b.set);
        let found = listed(parts.iter().map(|part| quoted(&part.set)));
        let problem = if found.is_empty() {
            "it holds no _TRAIN or _TEST file".into()
        } else {
            format!("it holds {found}")
        };
        return Err(
            Error::new(problem, "Name the file of one data set.").in_file(&path.display().to_string())
        );
    }
    let mut splits = parts.into_iter().map(|part| part.data).collect::<Result<Vec<_>>>()?;
    Ok(Problem { data: splits.remove(0), test: splits.pop() })
}

/// A folder stands for its splits, and one dimension's file for those of all dimensions.
fn paths(path: &Path) -> Result<Vec<PathBuf>> {
    let name_of = |path: &Path| Name::parse(&path.to_string_lossy());
    let name = name_of(path);
    let listing = |folder: &Path, wanted: &dyn Fn(Name) -> bool| {
        let entries = fs::read_dir(folder).map_err(|error| failed(folder, "read", &error))?;
        Ok(entries
            .flatten()
            .map(|entry| entry.path())
            .filter(|path| path.is_file() && wanted(name_of(path)))
            .collect())
    };
    if path.is_dir() {
        listing(path, &|other| other.split.is_some() && !other.set.starts_with('.'))
    } else if name.dimension.is_some() && path.is_file() {
        listing(folder_of(path), &|other| {
            other.dimension.is_some() && Name { dimension: name.dimension, ..other } == name
        })
    } else {
        Ok(vec![path.to_owned()])
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A file that is about to be written. Making one first finds a bad path before any long work.
pub struct Destination {
    path: PathBuf,
}

impl Destination {
    pub fn new(path: &Path, inputs: &[&Path]) -> Result<Self> {
        let resolved = path.canonicalize().ok();
        let name = path.display().to_string();
        if resolved.is_some() && inputs.iter().any(|input| input.canonicalize().ok() == resolved) {
            return Err(
                Error::new("writing here would replace an input", "Choose another name.").in_file(&name)
            );
        }
        if path.exists() && !path.is_file() {
            return Err(Error::new("this is not an ordinary file", "Give the name of a file to write.")
                .in_file(&name));
        }
        let destination = Self { path: resolved.unwrap_or_else(|| path.to_owned()) };
        destination.draft().map_err(|error| failed(path, "written", &error))?;
        Ok(destination)
    }

    fn draft(&self) -> io::Result<tempfile::NamedTempFile> {
        // Opened like any new file, so that it gets the usual permissions.
        tempfile::Builder::new().make_in(folder_of(&self.path), |path| fs::File::create_new(path))
    }

    /// An earlier file of this name stays until the new one is complete.
    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        let write = || {
            let mut draft = self.draft()?;
            if let Ok(earlier) = self.path.metadata() {
                draft.as_file().set_permissions(earlier.permissions())?;
            }
            draft.write_all(bytes)?;
            draft.as_file().sync_all()?;
            draft.persist(&self.path).map(drop).map_err(io::Error::from)
        };
        write().map_err(|error| failed(&self.path, "written", &error))
    }
}

/// Writes a file whole or not at all, and any folders that it needs.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    fs::create_dir_all(folder_of(path)).map_err(|error| failed(folder_of(path), "written", &error))?;
    Destination { path: path.to_owned() }.write(bytes)
}

/// `action` is such as `read` or `written`.
pub fn failed(path: &Path, action: &str, error: &io::Error) -> Error {
    let fix = match error.kind() {
        io::ErrorKind::StorageFull => "Free some space.",
        _ => "Check the path and its permissions.",
    };
    Error::new(format!("it could not be {action}: {}", error.kind()), fix)
        .in_file(&path.display().to_string())
}
