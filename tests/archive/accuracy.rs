//! Accuracy on the archives' own splits.

use std::collections::BTreeMap;
use std::path::Path;

use crate::support::json;
use crate::{Row, rows};

/// The sets of equal length, less the two whose classes are given away by level alone.
pub fn comparable_sets(data: &Path, archive: &str) -> Vec<Row> {
    let mut sets = rows(&data.join("INDEX.csv"));
    sets.retain(|set| {
        set["archive"] == archive && !set["length"].contains('-') && !set["name"].starts_with("InsectEPG")
    });
    sets
}

fn published(data: &Path, archive: &str, method: &str) -> BTreeMap<String, f64> {
    let table = rows(&data.join(format!("published/{archive}_default_split.csv")));
    table.iter().filter_map(|row| Some((row["dataset"].clone(), row[method].parse().ok()?))).collect()
}

pub fn accuracy(data: &Path, set: &Row, flags: &[&str]) -> f64 {
    let folder = data.join(&set["archive"]).join(&set["name"]);
    let mut arguments: Vec<&dyn AsRef<std::ffi::OsStr>> = vec![&"evaluate", &folder];
    arguments.extend(flags.iter().map(|flag| flag as &dyn AsRef<_>));
    json(&arguments)["accuracy"].as_f64().unwrap()
}

pub fn rocket_matches_the_published_ucr_mean(data: &Path) {
    let published = published(data, "ucr", "ROCKET");
    let mut sets = comparable_sets(data, "ucr");
    sets.retain(|set| published.contains_key(&set["name"]));
    let mean = |of: &dyn Fn(&Row) -> f64| 100.0 * sets.iter().map(of).sum::<f64>() / sets.len() as f64;
    let (ours, theirs) =
        (mean(&|set| accuracy(data, set, &["--model=rocket"])), mean(&|set| published[&set["name"]]));
    println!("rocket on {} UCR sets: {ours:.2}%, published {theirs:.2}%", sets.len());
    assert!(sets.len() >= 30 && (ours - theirs).abs() <= 0.5);
}

pub fn dtw_returns_the_published_uea_accuracies(data: &Path) {
    let (published, sets) = (published(data, "uea", "DTW_D"), comparable_sets(data, "uea"));
    for set in &sets {
        let ours = accuracy(data, set, &["--model=dtw", "--set=warp=1", "--set=normalize=none"]);
        assert!((ours - published[&set["name"]]).abs() < 1e-9, "{}: {ours}", set["name"]);
    }
    assert!(sets.len() >= 10);
}

pub fn euclidean_returns_the_published_ucr_errors(data: &Path) {
    for set in comparable_sets(data, "ucr") {
        let stated = &set["verified_how"];
        let error: f64 = stated.split_once("1NN-ED error ").unwrap().1[..6].parse().unwrap();
        let scaling = if stated.contains("z-normalisation") {
            "--set=normalize=series"
        } else {
            "--set=normalize=none"
        };
        let ours = 1.0 - accuracy(data, &set, &["--model=euclidean", scaling]);
        assert!((ours - error).abs() < 1e-4, "{}: {ours}", set["name"]);
    }
}
