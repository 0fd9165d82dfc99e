//! The diagnostics against the multichannel study and its reproduction in Python.

use std::path::Path;
use std::sync::Arc;

use serde_json::Value;
use serilab::analysis::pooled::{Pooled, closest};
use serilab::analysis::{ClassMoments, Sample, Scale};
use serilab::{Job, Series, block_on};

use crate::accuracy::accuracy;
use crate::rows;
use crate::support::json;

fn indices(list: &Value) -> String {
    list.as_array().unwrap().iter().map(Value::to_string).collect::<Vec<_>>().join(" ")
}

pub fn the_aligned_layout_matches_the_reproduction(data: &Path) {
    let mut sets = rows(&data.join("../study/diagnostics_reproduced.csv"));
    sets.retain(|set| set["layout"] == "aligned");
    assert_eq!(sets.len(), 11);
    for set in sets {
        let (name, folder) = (&set["dataset"], data.join("uea").join(&set["dataset"]));
        let found = json(&[&"diagnose", &folder]);
        assert_eq!(indices(&found["relevant_channels"]), set["selected_channels"], "{name}");
        assert_eq!(indices(&found["relevant_steps"]["f_test"]), set["f_test_steps"], "{name}");
        let expected = |column: &str| set[column].parse::<f64>().unwrap();
        for (key, column) in [
            ("relevant_features_f_percent", "f_test_pct"),
            ("min_euclidean", "min_euclidean"),
            ("min_dtw", "min_dtw"),
            ("train_test_dtw", "train_test_dtw_mean"),
            ("train_test_dtw_min", "train_test_dtw_min"),
            ("min_euclidean_channels_apart", "min_euclidean_channels_apart"),
        ] {
            assert!(
                (found[key].as_f64().unwrap() / expected(column) - 1.0).abs() < 1e-4,
                "{name}: {key} is {}",
                found[key]
            );
        }
        // Ties are broken at random, so the reference must lie among our seeds, give or take a step or a point.
        let of_seed = |seed: u32| {
            json(&[&"diagnose", &folder, &format!("--seed={seed}")])["relevant_features_mi_percent"]
                .as_f64()
                .unwrap()
        };
        let shares: Vec<f64> = (0..5).map(of_seed).collect();
        let slack = (100.0 / found["steps"].as_f64().unwrap()).max(1.0) + 1e-9;
        let (reference, near) = (expected("mi_pct"), |sign: f64| {
            shares.iter().any(|share| sign * (share - expected("mi_pct")) <= slack)
        });
        println!("{name}: mutual information {shares:.1?}, reference {reference:.1}");
        assert!(near(1.0) && near(-1.0), "{name}");
    }
}

/// Writes scaled values by case, step and channel, and refills a matrix from them column by column.
fn in_the_studys_layout(sample: &Sample, scale: &Scale) -> Sample {
    let (cases, channels, steps) = (sample.len(), sample.channels(), sample.steps());
    let series = Series::from_fn([cases * channels, 1, steps], |row, _, column| {
        let flat = column * cases * channels + row;
        let (case, step, channel) = (flat / channels / steps, flat / channels % steps, flat % channels);
        scale.apply(channel * steps + step, sample.series.channel(case, channel)[step].into()) as f32
    });
    Sample { series: Arc::new(series), targets: sample.targets.repeat(channels), classes: sample.classes }
}

pub fn the_studys_layout_gives_its_printed_table(data: &Path) {
    // The cells that no known definition reproduces, and two whose ties make them depend on the seed.
    const IRREPRODUCIBLE: [(&str, &str); 9] = [
        ("Cricket", "train_test_dtw"),
        ("BasicMotions", "channels_pct"),
        ("Epilepsy", "channels_pct"),
        ("NATOPS", "train_test_dtw"),
        ("ArticularyWordRecognition", "min_dtw"),
        ("SelfRegulationSCP1", "mi_pct"),
        ("Libras", "train_test_dtw"),
        ("FingerMovements", "mi_pct"),
        ("HandMovementDirection", "channels_pct"),
    ];
    let (mut matched, mut missed) = (0, Vec::new());
    for printed in rows(&data.join("../study/study_diagnostics.csv")) {
        let (name, folder) = (printed["dataset"].as_str(), data.join("uea").join(&printed["dataset"]));
        if !folder.exists() {
            continue;
        }
        let [train, test] = ["TRAIN", "TEST"].map(|split| {
            let file = std::fs::read(folder.join(format!("{name}_{split}.ts"))).unwrap();
            let data = serilab::formats::read(name, &file, &Default::default()).unwrap();
            let targets = data.labels().codes().iter().flatten().copied().collect();
            Sample { series: data.series().clone(), targets, classes: data.labels().names().len() }
        });
        let (channels, steps, scale) =
            (train.channels() as f64, train.steps(), ClassMoments::of(&train).scale());
        let [train, test] = [train, test].map(|sample| in_the_studys_layout(&sample, &scale));
        let pooled = block_on(Pooled::of(
            &train,
            &ClassMoments::of(&train),
            Some(&test),
            &Scale::identity(steps),
            0.5,
            &Job::new(0),
        ))
        .unwrap();
        let kept = json(&[&"diagnose", &folder])["relevant_channels"].as_array().unwrap().len();
        for (column, found) in [
            ("channels_pct", 100.0 * kept as f64 / channels),
            ("f_test_pct", 100.0 * pooled.f_steps.len() as f64 / steps as f64),
            ("mi_pct", 100.0 * pooled.mi_steps.len() as f64 / steps as f64),
            ("min_euclidean", closest(&pooled.euclidean).1),
            ("min_dtw", closest(&pooled.dtw).1),
            ("train_test_dtw", pooled.train_test_dtw.iter().flatten().copied().fold(f64::MAX, f64::min)),
        ] {
            // The study prints two decimals, usually truncated, and once only one.
            let tolerance = if printed[column] == "71.40" { 0.1 } else { 0.01 };
            match (found - printed[column].parse::<f64>().unwrap()).abs() < tolerance {
                _ if IRREPRODUCIBLE.contains(&(name, column)) => {}
                true => matched += 1,
                false => missed.push(format!("{name} {column}: {found} for {}", printed[column])),
            }
        }
    }
    assert_eq!((matched, missed), (57, vec![]));
}

/// Spearman's, with tied values at their mean rank.
fn rank_correlation(a: &[f64], b: &[f64]) -> f64 {
    let centred_ranks = |values: &[f64]| -> Vec<f64> {
        values
            .iter()
            .map(|value| values.iter().map(|other| f64::from(value.total_cmp(other) as i8)).sum())
            .collect()
    };
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let (a, b) = (centred_ranks(a), centred_ranks(b));
    dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt()
}

pub fn the_verdict_orders_data_sets_as_rocket_does(data: &Path) {
    for archive in ["uea", "ucr"] {
        let mut sets = rows(&data.join("INDEX.csv"));
        sets.retain(|set| set["archive"] == archive);
        let (verdicts, accuracies): (Vec<f64>, Vec<f64>) = (sets.iter())
            .map(|set| {
                let verdict = json(&[&"diagnose", &data.join(archive).join(&set["name"])])["verdict"].clone();
                (verdict["separability"].as_f64().unwrap(), accuracy(data, set, &["--model=rocket"]))
            })
            .unzip();
        let correlation = rank_correlation(&verdicts, &accuracies);
        println!(
            "separability against ROCKET on {} {archive} sets: rank correlation {correlation:.2}",
            sets.len()
        );
        assert!(correlation >= if archive == "uea" { 0.8 } else { 0.5 });
    }
}
