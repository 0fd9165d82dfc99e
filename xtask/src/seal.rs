//! Trunk's last step: tells the service worker which files make up this version of the site.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use crate::tools::Result;

const SCRIPT: &str = "service-worker.js";
const PLACEHOLDER: &str = r#"{ version: "", files: [""] }"#;

pub fn service_worker() -> Result {
    let site = PathBuf::from(std::env::var("TRUNK_STAGING_DIR")?);
    let mut files = Vec::new();
    for entry in fs::read_dir(&site)? {
        files.push(entry?.file_name().to_string_lossy().into_owned());
    }
    files.retain(|name| name != SCRIPT);
    files.sort();
    let mut version = DefaultHasher::new();
    for name in &files {
        (name, fs::read(site.join(name))?).hash(&mut version);
    }
    let script = fs::read_to_string(site.join(SCRIPT))?;
    let (before, after) =
        script.split_once(PLACEHOLDER).ok_or("the service worker has lost its placeholder")?;
    let manifest = format!(r#"{{ version: "{:x}", files: {files:?} }}"#, version.finish());
    Ok(fs::write(site.join(SCRIPT), [before, &manifest, after].concat())?)
}
