//! Real files, as other projects and the archives wrote them.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use serilab::Dataset;
use serilab::formats::{Name, read};

use crate::rows;
use crate::support::{failure, json};

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let is_series = |path: &PathBuf| {
        ["ts", "arff", "tsv"].iter().any(|end| path.extension().is_some_and(|own| own == *end))
    };
    let found = paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] });
    found.filter(|path| is_series(path) && !path.ends_with("SOURCES.tsv")).collect()
}

fn is_regression(path: &Path) -> bool {
    String::from_utf8_lossy(&fs::read(path).unwrap()).to_lowercase().contains("@targetlabel true")
}

pub fn awkward_cases_give_their_expected_answers(data: &Path) {
    let cases = data.join("../cases");
    let expected: BTreeMap<String, BTreeMap<String, Value>> =
        serde_json::from_slice(&fs::read(cases.join("expected.json")).unwrap()).unwrap();
    for (name, mut answer) in expected {
        answer.remove("url");
        if let Some(cause) = answer.remove("error_mentions") {
            let message = failure(&[&"inspect", &cases.join(&name)]);
            assert!(message.contains(cause.as_str().unwrap()) && message.contains(&name), "{message}");
        } else {
            let found = json(&[&"inspect", &cases.join(&name)]);
            answer.iter().for_each(|(key, value)| assert_eq!(&found[key], value, "{name}: {key}"));
        }
    }
}

pub fn every_classification_file_opens(data: &Path) {
    for path in files(&data.join("formats")) {
        if is_regression(&path) {
            assert!(failure(&[&"inspect", &path]).contains("regression"));
        } else {
            assert!(json(&[&"inspect", &path])["classes"].as_object().unwrap().len() > 1, "{path:?}");
        }
    }
    for set in rows(&data.join("INDEX.csv")) {
        let train = json(&[&"inspect", &data.join(&set["archive"]).join(&set["name"])]);
        let longest = train["max_length"].as_u64().max(train["test"]["max_length"].as_u64()).unwrap();
        let classes = train["classes"].as_object().unwrap().len();
        let found = format!(
            "{} {} {} {longest} {classes}",
            train["cases"], train["test"]["cases"], train["channels"]
        );
        let expected = ["train", "test", "channels", "length", "classes"]
            .map(|key| set[key].rsplit('-').next().unwrap());
        assert_eq!(found, expected.join(" "), "{}", set["name"]);
    }
}

pub fn copies_in_other_formats_hold_the_same_values(data: &Path) {
    let mut copies = BTreeMap::<_, Vec<PathBuf>>::new();
    for path in files(data) {
        let name = Name::parse(path.to_str().unwrap());
        copies.entry((name.set, name.split)).or_default().push(path);
    }
    let open =
        |path: &PathBuf| read(path.to_str().unwrap(), &fs::read(path).unwrap(), &Default::default()).unwrap();
    let mut compared = 0;
    for paths in copies.values().filter(|paths| paths.len() > 1) {
        let whole = paths.iter().map(open).max_by_key(|data| data.series().channels()).unwrap();
        for path in paths {
            let channel = Name::parse(path.to_str().unwrap()).dimension.map(|dimension| vec![dimension - 1]);
            let expected =
                whole.series().select_channels(&channel.unwrap_or((0..whole.series().channels()).collect()));
            let copy: Dataset = open(path);
            let bits = |values: &[f32]| values.iter().map(|value| value.to_bits()).collect::<Vec<_>>();
            assert!(
                bits(copy.series().values()) == bits(expected.values()),
                "{path:?} differs from {}",
                whole.name
            );
            assert!(copy.labels() == whole.labels(), "{path:?} has other labels than {}", whole.name);
            compared += 1;
        }
    }
    assert!(compared >= 20);
}

pub fn result_files_of_tsml_eval_open(data: &Path) {
    let found = crate::support::json(&[&"report", &data.join("formats/tsml-eval-results")]);
    assert!(
        found["accuracy"]["MinimalChinatown"]["ROCKET"]["mean"] == 0.9
            && found["mean_accuracy"]["TSF"] == 1.0
    );
}
