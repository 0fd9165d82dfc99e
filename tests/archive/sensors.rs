//! Real sensor recordings, each scored by one command.

use std::path::Path;

use crate::support::{failure, json};

pub fn barbell_lifts_are_scored_by_participant(data: &Path) {
    let file = data.join("formats/sensors/barbell_long.csv");
    let (shape, found) = (json(&[&"inspect", &file]), json(&[&"evaluate", &file]));
    assert_eq!([&shape["cases"], &shape["channels"], &shape["groups"]], [91, 6, 5]);
    assert_eq!(found["protocol"]["cross_validation"]["held_out"], "group");
    // The file has 26 sets twice, under two participants.
    assert!(found["duplicates"] == 52 && found["accuracy"].as_f64() > Some(0.7), "{found}");
}

pub fn arem_is_scored_once_its_bad_file_is_left_out(data: &Path) {
    let folder = data.join("formats/sensors/AReM");
    let refusal = failure(&[&"evaluate", &folder]);
    assert!(refusal.contains("bending2/dataset4.csv, line 2") && refusal.contains("--skip-bad-files"));
    let found = json(&[&"evaluate", &folder, &"--skip-bad-files"]);
    assert!(found["cases"] == 87 && found["accuracy"].as_f64() > Some(0.8), "{found}");
}
