//! Downloading archive data sets.

pub mod catalogue;
mod download;

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serilab_core::text::quoted;

use crate::files::{self, failed};
use crate::formats::{Columns, File, Name, zipped};
use crate::{Error, Result};
use download::{Watcher, download};

/// Where a data set may be, as the start of an address.
#[derive(Debug, Clone)]
pub enum Source {
    /// Has `api/records/NUMBER`, which lists a record's loose files.
    Zenodo(String),
    /// Has `NAME.zip`.
    Zips(String),
}

#[derive(Deserialize)]
struct Record {
    files: Vec<Listed>,
}

#[derive(Deserialize)]
struct Listed {
    #[serde(alias = "filename")]
    key: String,
    size: Option<u64>,
    links: Links,
}

#[derive(Deserialize)]
struct Links {
    #[serde(rename = "self")]
    own: Option<String>,
    download: Option<String>,
}

impl Source {
    /// Those that aeon and sktime use, in the order in which they are tried.
    pub fn usual() -> Vec<Self> {
        vec![
            Self::Zenodo("https://zenodo.org".into()),
            Self::Zips("https://timeseriesclassification.com/aeon-toolkit".into()),
            Self::Zips("https://github.com/sktime/sktime-datasets/raw/main/TSC".into()),
        ]
    }

    fn address(&self) -> &str {
        let (Self::Zenodo(address) | Self::Zips(address)) = self;
        address.trim_end_matches('/')
    }

    /// The files of both splits, under plain names. The error is a clause for the user.
    fn files(&self, name: &str, watch: Watcher<'_>) -> Result<Vec<File>, String> {
        let Self::Zenodo(_) = self else {
            return unzipped(name, &download(&format!("{}/{name}.zip", self.address()), watch)?);
        };
        let record = catalogue::find(name).ok_or("no record is known for this name")?.zenodo_record;
        let reply = download(&format!("{}/api/records/{record}", self.address()), &|_, _| {})?;
        let record: Record = serde_json::from_slice(&reply).map_err(|_| "its reply is not a record")?;
        // Beside these, a record may have copies that were cut to one length or had their gaps filled.
        let split = |split| {
            let name = format!("{name}_{split}.ts");
            let listed = record
                .files
                .iter()
                .find(|file| file.key == name)
                .ok_or(format!("its record lacks {name}"))?;
            let address = listed
                .links
                .own
                .as_ref()
                .or(listed.links.download.as_ref())
                .ok_or(format!("its record has no link to {name}"))?;
            let bytes = download(address, watch)?;
            let is_whole = listed.size.is_none_or(|size| size == bytes.len() as u64);
            is_whole
                .then(|| File { name: name.clone(), bytes })
                .ok_or(format!("{name} is not the size that its record states"))
        };
        ["TRAIN", "TEST"].into_iter().map(split).collect()
    }
}

/// The splits in the first of the usual formats that has both.
fn unzipped(name: &str, bytes: &[u8]) -> Result<Vec<File>, String> {
    // A name that the server does not know can get a web page and status 200.
    let entries = zipped::entries(bytes).map_err(|_| "its reply is not a zip")?;
    for extension in ["ts", "arff", "tsv", "txt"] {
        let split = |split| {
            let wanted = format!("{name}_{split}.{extension}");
            Some((
                entries.iter().find(|entry| {
                    Name::parse(&entry.path.to_lowercase()) == Name::parse(&wanted.to_lowercase())
                })?,
                wanted,
            ))
        };
        if let Some(pair) = ["TRAIN", "TEST"].into_iter().map(split).collect::<Option<Vec<_>>>() {
            let unpack = |(entry, name): (&zipped::Entry<_>, String)| {
                Ok(File { name, bytes: entry.unpack().map_err(|error| error.problem)? })
            };
            return pair.into_iter().map(unpack).collect();
        }
    }
    Err("its zip lacks a _TRAIN or a _TEST file".into())
}

/// Puts a data set in a folder of its name under `root`. The folder appears only once both splits have been read.
pub fn fetch(name: &str, root: &Path, sources: &[Source], watch: Watcher<'_>) -> Result<PathBuf> {
    if !name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter)) {
        return Err(Error::new(
            format!("{} is not the name of a data set", quoted(name)),
            "Use a name such as GunPoint.",
        ));
    }
    let unwritable = |error| failed(root, "written", &error);
    fs::create_dir_all(root).map_err(unwritable)?;
    let mut problems = Vec::new();
    for source in sources {
        let draft = tempfile::Builder::new().prefix(".fetching").tempdir_in(root).map_err(unwritable)?;
        let problem = match source.files(name, watch) {
            Err(problem) => problem,
            Ok(pair) => {
                // A folder of its own, since a temporary one is private to its owner.
                let (folder, target) = (draft.path().join("draft"), root.join(name));
                fs::create_dir(&folder).map_err(unwritable)?;
                pair.into_iter().try_for_each(|file| files::write(&folder.join(file.name), &file.bytes))?;
                match files::problem(&folder, &Columns::default()) {
                    Err(error) => format!("its files cannot be read: {}", error.problem),
                    // Another fetch may have been quicker.
                    Ok(_)
                        if fs::rename(&folder, &target).is_ok()
                            || files::problem(&target, &Columns::default()).is_ok() =>
                    {
                        return Ok(target);
                    }
                    Ok(_) => {
                        return Err(Error::new(
                            "something else is in the way",
                            "Remove it, and fetch again.",
                        )
                        .in_file(&target.display().to_string()));
                    }
                }
            }
        };
        problems.push(format!("{}: {problem}", source.address()));
    }
    Err(Error::new(
        format!("{name} could not be fetched ({})", problems.join("; ")),
        "Check the name and your connection.",
    ))
}
