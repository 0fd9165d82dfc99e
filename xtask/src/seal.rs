//! Trunk's last step: packs the first download, and stamps the site's scripts with its version, the files that every
//! visit needs, and those that load later.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};

use lzma_rust2::{LzmaOptions, LzmaWriter};

use crate::tools::Result;

const PLACEHOLDER: &str = r#"{ version: "", files: [""], later: [""], examples: [""] }"#;
/// The worker programs. All but the first load on first use.
const PROGRAMS: [&str; 4] = ["engine", "reader", "nets", "gpu"];

pub fn site() -> Result {
    let site = PathBuf::from(std::env::var("TRUNK_STAGING_DIR")?);
    ["page_bg.wasm", "engine_bg.wasm"].iter().try_for_each(|name| pack(&site.join(name)))?;
    let examples = std::env::var_os("SERILAB_EXAMPLES")
        .map_or(Ok(Vec::new()), |data| add_examples(data.as_ref(), &site))?;
    let mut files = Vec::new();
    for entry in fs::read_dir(&site)? {
        files.push(entry?.file_name().to_string_lossy().into_owned());
    }
    files.sort();
    let mut hasher = DefaultHasher::new();
    for name in &files {
        (name, fs::read(site.join(name))?).hash(&mut hasher);
    }
    let version = format!("{:x}", hasher.finish());

    // The large icon is fetched when the site is installed, and then kept by the system.
    files.retain(|name| !["service-worker.js", "icon-512.png"].contains(&name.as_str()));
    let (later, files): (Vec<_>, Vec<_>) = files
        .iter()
        .partition(|name| name.ends_with(".ts") || PROGRAMS[1..].iter().any(|lazy| name.starts_with(lazy)));
    for script in ["boot.js", "service-worker.js"].map(|name| site.join(name)) {
        let text = fs::read_to_string(&script)?;
        let (before, after) = text.split_once(PLACEHOLDER).ok_or("a script has lost its placeholder")?;
        fs::write(
            script,
            format!(
                r#"{before}{{ version: "{version}", files: {files:?}, later: {later:?}, examples: {examples:?} }}{after}"#
            ),
        )?;
    }
    for script in PROGRAMS.map(|name| site.join(name).with_extension("js")) {
        fs::write(&script, format!("{};\n// {version}", fs::read_to_string(&script)?))?;
    }
    Ok(())
}

/// Copies the listed data sets from a folder that `serilab fetch` filled, and gives their lines.
fn add_examples(data: &Path, site: &Path) -> Result<Vec<&'static str>> {
    let lines: Vec<&str> = include_str!("../../.github/examples.txt").lines().collect();
    for (name, _) in lines.iter().filter_map(|line| line.split_once(": ")) {
        for file in ["TRAIN", "TEST"].map(|split| format!("{name}_{split}.ts")) {
            fs::copy(data.join(name).join(&file), site.join(&file))
                .map_err(|error| format!("{file}: {error}"))?;
        }
    }
    Ok(lines)
}

fn pack(path: &Path) -> Result {
    let (bytes, options) =
        (fs::read(path)?, LzmaOptions { dict_size: 1 << 21, pb: 0, ..LzmaOptions::with_preset(9) });
    let packed = fs::File::create(path.with_added_extension("lzma"))?;
    let mut writer = LzmaWriter::new_use_header(packed, &options, Some(bytes.len() as u64))?;
    writer.write_all(&bytes)?;
    writer.finish()?;
    Ok(fs::remove_file(path)?)
}
