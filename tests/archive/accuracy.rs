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

fn evaluation(data: &Path, set: &Row, flags: &[&str]) -> serde_json::Value {
    let folder = data.join(&set["archive"]).join(&set["name"]);
    let mut arguments: Vec<&dyn AsRef<std::ffi::OsStr>> = vec![&"evaluate", &folder];
    arguments.extend(flags.iter().map(|flag| flag as &dyn AsRef<_>));
    json(&arguments)
}

pub fn accuracy(data: &Path, set: &Row, flags: &[&str]) -> f64 {
    evaluation(data, set, flags)["accuracy"].as_f64().unwrap()
}

/// By how many points a method's mean on the UCR sets is above a published one, and its results.
fn lead(data: &Path, method: &str, column: &str) -> (f64, Vec<serde_json::Value>) {
    let published = published(data, "ucr", column);
    let mut sets = comparable_sets(data, "ucr");
    sets.retain(|set| published.contains_key(&set["name"]));
    let results: Vec<_> = sets.iter().map(|set| evaluation(data, set, &["--model", method])).collect();
    let gaps = sets
        .iter()
        .zip(&results)
        .map(|(set, result)| result["accuracy"].as_f64().unwrap() - published[&set["name"]]);
    let lead = 100.0 * gaps.sum::<f64>() / sets.len() as f64;
    println!("{method} on {} UCR sets: {lead:+.2} points against {column}", sets.len());
    assert!(sets.len() >= 30);
    (lead, results)
}

pub fn the_fast_family_matches_the_published_ucr_means(data: &Path) {
    for (method, column) in [
        ("rocket", "ROCKET"),
        ("minirocket", "MiniRocket"),
        ("multirocket", "MultiRocket"),
        ("hydra", "Hydra"),
        ("multirocket-hydra", "MR-Hydra"),
        ("quant", "QUANT"),
    ] {
        assert!(lead(data, method, column).0.abs() <= 0.5);
    }
}

pub fn auto_beats_hive_cote_2_and_is_calibrated(data: &Path) {
    let (lead, results) = lead(data, "auto", "HC2");
    let large = results.iter().filter(|result| result["cases"].as_u64() >= Some(300));
    let mut errors: Vec<f64> = large.map(|result| result["calibration_error"].as_f64().unwrap()).collect();
    errors.sort_by(f64::total_cmp);
    assert!(lead > 0.0 && errors[errors.len() / 2] <= 0.05, "{errors:?}");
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
