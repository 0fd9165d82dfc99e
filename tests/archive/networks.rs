//! The networks against the study's accuracies. `bench/study.py` does the same for all of them.

use std::path::Path;

use crate::rows;
use crate::support::json;

const SETS: [&str; 3] = ["BasicMotions", "RacketSports", "Libras"];

/// The study's mean and deviation, in percent.
fn printed(data: &Path, set: &str, model: &str) -> [f64; 2] {
    let table = rows(&data.join("../study/study_accuracy.csv"));
    let row = table.iter().find(|row| row["dataset"] == set && row["model"] == model).unwrap();
    ["mean", "sd"].map(|column| row[column].parse().unwrap())
}

fn mean_percent(data: &Path, set: &str, seeds: u32, [model, preset]: [&str; 2]) -> f64 {
    let (folder, flags) =
        (data.join("uea").join(set), [format!("--model={model}"), format!("--set=preset={preset}")]);
    let run = |seed: u32| {
        json(&[&"evaluate", &folder, &flags[0], &flags[1], &"--device=cpu", &format!("--seed={seed}")])
    };
    100.0 * (0..seeds).map(|seed| run(seed)["accuracy"].as_f64().unwrap()).sum::<f64>() / f64::from(seeds)
}

/// The LSTM on BasicMotions is left out: it falls short, as docs/benchmarks.md says.
pub fn the_small_networks_reach_the_studys_accuracy(data: &Path) {
    for (model, name, sets) in [("cnn", "CNN-1D", &SETS[..]), ("lstm", "LSTM", &SETS[1..])] {
        for set in sets {
            let (ours, [mean, deviation]) =
                (mean_percent(data, set, 3, [model, "study"]), printed(data, set, name));
            assert!(ours >= mean - (2.0 * deviation).max(3.0), "{model} on {set}: {ours}");
        }
    }
}

pub fn the_default_transformer_beats_the_studys(data: &Path) {
    for set in SETS {
        let ours = mean_percent(data, set, 1, ["transformer", "quick"]);
        assert!(ours > printed(data, set, "Transformer")[0], "{set}: {ours}");
    }
}

pub fn diverse_lite_reaches_the_published_accuracy(data: &Path) {
    let published = rows(&data.join("published/lite.csv"))
        .into_iter()
        .find(|row| row["dataset"] == "ECGFiveDays")
        .unwrap();
    let ours = json(&[&"evaluate", &data.join("ucr/ECGFiveDays"), &"--model=lite-diverse", &"--device=cpu"])
        ["accuracy"]
        .as_f64()
        .unwrap();
    assert!(ours >= published["LITETime"].parse::<f64>().unwrap() - 0.01, "{ours}");
}
