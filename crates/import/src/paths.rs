//! The folders and the words in a file's path, as columns that can take a role like any other.

use std::collections::BTreeMap;

use serilab_formats::Input;
use serilab_formats::tables::{ARRAYS, TEXTS, WORKBOOKS};

use crate::cells::composed;
use crate::files::common_folder;
use crate::words::{self, SENSORS};

pub const FOLDER: &str = "folder";
pub const NAME: &str = "name";

/// A file as part of a recording.
#[derive(Clone)]
pub struct Path {
    pub file: Input,
    /// Below the folder that all files share.
    pub recording: String,
    /// Set where a phone app saves a file per sensor.
    pub sensor: Option<String>,
    /// `folder` is the one that holds the recording, `folder 2` the next. `name` is the recording's without its
    /// subject and its number, and `name 1` its first word.
    pub parts: BTreeMap<String, String>,
}

impl Path {
    pub fn all(files: &[Input]) -> Vec<Self> {
        let start = common_folder(files).len();
        let mut paths: Vec<Self> =
            files.iter().map(|file| Self::new(file, &file.name[start..], files.len() > 1)).collect();
        let first = paths[0].parts.clone();
        let constant: Vec<_> = first
            .iter()
            .filter(|&(part, value)| paths.iter().all(|path| path.parts.get(part) == Some(value)))
            .collect();
        paths.iter_mut().for_each(|path| constant.iter().for_each(|(part, _)| _ = path.parts.remove(*part)));
        paths
    }

    fn new(file: &Input, path: &str, has_company: bool) -> Self {
        let mut stems: Vec<String> = path.split('/').map(|part| composed(stem(part))).collect();
        let is_sensor = |name: &mut String| {
            has_company && words::is_one_of(name.trim_end_matches("Uncalibrated"), &SENSORS)
        };
        let sensor = stems.pop_if(is_sensor);
        let recording = if sensor.is_some() {
            path.rsplit_once('/').map_or("recording", |(folder, _)| folder)
        } else {
            path
        };
        let (mut parts, words) = (BTreeMap::new(), name_words(&stems.pop().unwrap_or_default()));
        for (folder, level) in stems.into_iter().rev().zip(1..) {
            parts.insert(if level == 1 { FOLDER.to_owned() } else { format!("{FOLDER} {level}") }, folder);
        }
        let mut kept: Vec<&str> =
            words.iter().map(String::as_str).filter(|word| !words::names_a_subject(word)).collect();
        let count = kept.len();
        while kept.len() > 1 && kept.pop_if(|word| word.bytes().all(|byte| byte.is_ascii_digit())).is_some() {
        }
        let name = kept.join("_");
        let name = if kept.len() == count && words.len() == count {
            name.trim_end_matches(|c: char| c.is_ascii_digit())
        } else {
            &name
        };
        parts.insert(NAME.to_owned(), name.to_owned());
        if words.len() > 1 {
            parts.extend(words.into_iter().zip(1..).map(|(word, place)| (format!("{NAME} {place}"), word)));
        }
        Self { file: file.clone(), recording: recording.to_owned(), sensor, parts }
    }
}

/// Without the endings of files, zips and workbooks.
fn stem(part: &str) -> &str {
    let known = [&TEXTS[..], &ARRAYS, &WORKBOOKS, &["zip"]].concat();
    part.rsplit_once('.')
        .filter(|(_, ending)| known.contains(&ending.to_lowercase().as_str()))
        .map_or(part, |(rest, _)| stem(rest))
}

/// `sub-01` stays one word.
fn name_words(name: &str) -> Vec<String> {
    let mut all: Vec<String> = Vec::new();
    for word in name.split(['_', '-', ' ', '(', ')']).filter(|word| !word.is_empty()) {
        match all.last_mut() {
            Some(last)
                if last.len() > 1
                    && last.chars().all(char::is_alphabetic)
                    && words::names_a_subject(&format!("{last}{word}")) =>
            {
                last.push_str(word);
            }
            _ => all.push(word.to_owned()),
        }
    }
    all
}

/// Whether a column of this name stands for a part of the path.
pub fn is_part(name: &str) -> bool {
    let (stem, level) = name.split_once(' ').unwrap_or((name, "1"));
    [FOLDER, NAME].contains(&stem) && level.parse::<u8>().is_ok()
}
