//! Reading data from paths, and writing files whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use serilab_core::text::{listed, quoted};
use walkdir::{DirEntry, WalkDir};

use crate::formats::{self, Abilities, Choices, Columns, File, Input, Name, Split};
use crate::{Error, Job, Model, ModelCard, Problem, Result};

pub fn read(path: &Path) -> Result<File> {
    input(path)?.whole()
}

fn input(path: &Path) -> Result<Input> {
    let unreadable = |path: &Path, error| failed(path, "read", &error);
    let about = path.metadata().map_err(|error| unreadable(path, error))?;
    let (name, path) = (path.display().to_string().replace(MAIN_SEPARATOR, "/"), path.to_owned());
    // A pipe can be read only once.
    if !about.is_file() {
        return Ok(Input::of_bytes(&name, fs::read(&path).map_err(|error| unreadable(&path, error))?));
    }
    Ok(Input::new(name, about.len(), move |consume| {
        consume(&mut fs::File::open(&path).map_err(|error| unreadable(&path, error))?);
        Ok(())
    }))
}

/// The card of the file, if it is one of Serilab's own and not data.
pub fn card(path: &Path) -> Result<Option<ModelCard>> {
    let is_own = path.is_file() && formats::container::is_container(&input(path)?.head(9)?);
    is_own.then(|| Ok(model(path)?.card().clone())).transpose()
}

/// Opens a model file.
pub fn model(path: &Path) -> Result<Model> {
    let file = read(path)?;
    Model::load(&file.bytes).map_err(|error| error.in_file(&file.name))
}

/// Opens a file, or a zip or folder that holds one data set, with its test split if it has one.
pub fn problem(path: &Path, columns: &Columns) -> Result<Problem> {
    import(path, &columns.into(), &Job::new(0))
}

/// As [`problem`], with a say in how tables are read, and with progress.
pub fn import(path: &Path, choices: &Choices, job: &Job) -> Result<Problem> {
    let inputs = paths(path, choices)?.iter().map(|path| input(path)).collect::<Result<Vec<_>>>()?;
    open(&path.display().to_string(), &inputs, choices, job)
}

/// As [`import`], for files from anywhere, which messages call `name`.
pub fn open(name: &str, inputs: &[Input], choices: &Choices, job: &Job) -> Result<Problem> {
    let mut parts = if formats::tables::are_tables(inputs, choices, Abilities::ALL) {
        serilab_import::open(inputs, choices, job)?
    } else if choices.needs_a_table() && choices.like.is_none() && !inputs.is_empty() {
        let fix = "Leave out the flags that say how to read tables.";
        return Err(Error::new("its cases are already cut and arranged", fix).in_file(name));
    } else {
        formats::open_with(inputs, &choices.columns(), Abilities::ALL)
    };
    let is_pair =
        matches!(&parts[..], [a, b] if a.set.eq_ignore_ascii_case(&b.set) && a.split == Some(Split::Train));
    if parts.len() != 1 && !is_pair {
        parts.dedup_by(|a, b| a.set == b.set);
        let found = listed(parts.iter().map(|part| quoted(&part.set)));
        let problem =
            if found.is_empty() { "it holds no data files".into() } else { format!("it holds {found}") };
        return Err(Error::new(problem, "Name the file of one data set.").in_file(name));
    }
    let mut splits = parts.into_iter().map(|part| part.data).collect::<Result<Vec<_>>>()?;
    Ok(Problem { data: splits.remove(0), test: splits.pop() })
}

/// A folder stands for its splits or else all its files, one dimension's file for those of all dimensions, and an array
/// also for its labels and groups.
fn paths(path: &Path, choices: &Choices) -> Result<Vec<PathBuf>> {
    let name_of = |path: &Path| Name::parse(&path.to_string_lossy());
    let name = name_of(path);
    let listing = |folder: &Path, wanted: &dyn Fn(&Path) -> bool| -> Result<Vec<PathBuf>> {
        let entries = fs::read_dir(folder).map_err(|error| failed(folder, "read", &error))?;
        Ok(entries
            .flatten()
            .map(|entry| entry.path())
            .filter(|path| path.is_file() && wanted(path))
            .collect())
    };
    let is_hidden =
        |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    if path.is_dir() {
        let splits = listing(path, &|other| name_of(other).split.is_some() && !is_hidden(other))?;
        if !splits.is_empty() {
            return Ok(splits);
        }
        let entries = WalkDir::new(path).follow_links(true).into_iter();
        let entries = entries.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path()));
        let entries =
            entries.collect::<Result<Vec<_>, _>>().map_err(|error| failed(path, "read", &error.into()))?;
        Ok(entries.into_iter().filter(|entry| entry.file_type().is_file()).map(DirEntry::into_path).collect())
    } else if name.dimension.is_some() && path.is_file() {
        listing(folder_of(path), &|other| {
            let other = name_of(other);
            other.dimension.is_some() && Name { dimension: name.dimension, ..other } == name
        })
    } else if name.extension == "npy" && path.is_file() {
        listing(folder_of(path), &|other| {
            other.file_name() == path.file_name()
                || serilab_import::is_companion(&path.to_string_lossy(), &other.to_string_lossy(), choices)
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
