//! From raw recordings to a score that holds, and on to predictions.

use std::fs;

use crate::support::{Folder, Noise, failure, json, recording, run};
use serde_json::{Value, json};

fn accuracy(evaluation: &Value) -> f64 {
    evaluation["accuracy"].as_f64().unwrap()
}

#[test]
fn a_label_that_only_tells_subjects_apart_scores_near_chance() {
    let (folder, mut noise) = (Folder::new(), Noise(1));
    let bouts: Vec<_> =
        (0..40).map(|subject| (subject, ["a", "b"][subject % 2], 1.5 + 1.4 * noise.next(), 400)).collect();
    let file = folder.file("people.csv", &recording(&bouts, 2));
    let honest = json(&[&"evaluate", &file]);
    assert!((0.3..0.68).contains(&accuracy(&honest)), "{}", accuracy(&honest));
    assert!(
        honest["accuracy_interval"][0].as_f64() < Some(0.5)
            && honest["calibration_error"].as_f64() < Some(0.3)
    );
    assert_eq!(honest["groups"].as_array().unwrap().len(), 40);
    // The same windows without their subjects show that there is something to leak.
    json(&[&"convert", &file, &folder.path("windows.ts")]);
    assert!(accuracy(&json(&[&"evaluate", &folder.path("windows.ts")])) > 0.8);
}

#[test]
fn one_recording_of_noise_scores_near_chance_however_much_its_windows_overlap() {
    let folder = Folder::new();
    let file = folder.file("one.csv", &recording(&[(0, "a", 0.0, 4_000), (0, "b", 0.0, 4_000)], 3));
    let found = json(&[
        &"evaluate",
        &file,
        &"--window",
        &"2s",
        &"--overlap",
        &"90%",
        &"--model",
        &"minirocket",
        &"--set",
        &"kernels=840",
    ]);
    assert_eq!(found["protocol"]["cross_validation"]["held_out"], "block");
    // An inner estimate that saw overlapping windows would make it sure of itself.
    assert!((0.38..0.62).contains(&accuracy(&found)) && found["log_loss"].as_f64() < Some(0.75), "{found}");
}

#[test]
fn a_model_labels_a_raw_file_with_its_channels_in_any_order() {
    let folder = Folder::new();
    let bouts =
        [(0, "=1+1", 0.4, 400), (0, "<b>x</b>", 1.2, 400), (1, "=1+1", 0.4, 400), (1, "<b>x</b>", 1.2, 400)];
    let (train, model) = (folder.file("train.csv", &recording(&bouts, 4)), folder.path("model.safetensors"));
    json(&[&"fit", &train, &"--window", &"40", &"--overlap", &"0", &"--out", &model]);
    let fresh = recording(&[(9, "", 0.4, 40), (9, "", 1.2, 40)], 5);
    let reordered = |line: &str| {
        Some(line.split(',').collect::<Vec<_>>())
            .map(|cells| format!("{};{};{}\n", cells[4], cells[3], cells[0]))
    };
    let fresh =
        folder.file("=fresh.csv", &fresh.to_uppercase().lines().filter_map(reordered).collect::<String>());
    let found = json(&[&"predict", &model, &fresh]);
    assert_eq!(found["labels"], json!(["=1+1", "<b>x</b>"]));
    assert_eq!(found["places"][1], json!({ "recording": "=fresh.csv", "start": 2.0, "end": 4.0 }));
    let csv = String::from_utf8(run(&[&"predict", &model, &fresh]).stdout).unwrap();
    assert!(csv.contains("\n0,'=1+1,") && csv.contains(",'=fresh.csv,0,2,"), "{csv}");
    assert!(failure(&[&"predict", &model, &fresh, &"--window", &"20"]).contains("other windows"));

    json(&[&"diagnose", &train, &"--out", &folder.path("report.html")]);
    let report = fs::read_to_string(folder.path("report.html")).unwrap();
    assert!(report.contains("&lt;b&gt;x&lt;/b&gt;") && !report.contains("<b>x</b>"));
}

#[test]
fn copies_are_reported_and_kept_out_of_a_folds_training() {
    let (folder, mut noise) = (Folder::new(), Noise(6));
    let mut row =
        |index: usize| format!("{}:{}\n", [(); 12].map(|()| noise.next().to_string()).join(","), index % 2);
    let rows: String = (0..100).map(&mut row).collect();
    let (once, twice) = (
        folder.file("once.ts", &format!("@data\n{rows}")),
        folder.file("twice.ts", &format!("@data\n{rows}{rows}")),
    );
    let header =
        |path| fs::write(path, format!("@classLabel true\n{}", fs::read_to_string(path).unwrap())).unwrap();
    [&once, &twice].into_iter().for_each(header);
    let validated = json(&[&"evaluate", &twice, &"--model", &"euclidean"]);
    assert!(validated["duplicates"].as_u64() > Some(120) && accuracy(&validated) < 0.65, "{validated}");
    assert_eq!(json(&[&"evaluate", &once, &twice, &"--model", &"euclidean"])["duplicates"], 200);
}

#[test]
fn uneven_classes_lead_with_balanced_accuracy_and_gain_from_weights() {
    let folder = Folder::new();
    let bouts: Vec<_> =
        (0..6).flat_map(|subject| [(subject, "usual", 0.5, 3_000), (subject, "rare", 0.515, 300)]).collect();
    let file = folder.file("uneven.csv", &recording(&bouts, 7));
    let common: [&dyn AsRef<std::ffi::OsStr>; 7] = [
        &"evaluate",
        &file,
        &"--window=20",
        &"--overlap=0",
        &"--model=minirocket",
        &"--set=kernels=168",
        &"--leave-one-group-out",
    ];
    let [plain, weighted] = ["none", "balanced"]
        .map(|weights| json(&[&common[..], &[&format!("--set=class_weights={weights}")]].concat()));
    assert_eq!(plain["protocol"]["cross_validation"]["folds"], 6);
    assert!(
        weighted["per_class"][0]["recall"].as_f64()
            > plain["per_class"][0]["recall"].as_f64().map(|recall| recall + 0.2),
        "{plain}\n{weighted}"
    );
    assert!(
        String::from_utf8(run(&common).stdout)
            .unwrap()
            .lines()
            .nth(2)
            .unwrap()
            .starts_with("balanced accuracy")
    );
}
