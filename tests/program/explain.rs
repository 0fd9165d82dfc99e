//! Explaining a model and putting it to work, through the program.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use crate::support::{Folder, command, failure, json, recording, run};
use serde_json::json;

fn fitted(folder: &Folder, train: &Path, flags: &[&str]) -> PathBuf {
    let model = folder.path("model.safetensors");
    let output = command(&[&"fit", &train, &"--out", &model, &"--model=rocket", &"--set=kernels=300"])
        .args(flags)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    model
}

fn window_model(folder: &Folder) -> PathBuf {
    let bouts: Vec<_> =
        (0..4).flat_map(|subject| [(subject, "slow", 0.4, 600), (subject, "fast", 1.2, 600)]).collect();
    fitted(folder, &folder.file("train.csv", &recording(&bouts, 1)), &["--window=40"])
}

fn piped(model: &Path, text: &str) -> String {
    let mut child = command(&[&"predict", &model, &"-"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    for piece in text.as_bytes().chunks(333) {
        _ = input.write_all(piece);
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    drop(input);
    let output = child.wait_with_output().unwrap();
    String::from_utf8(if output.status.success() { output.stdout } else { output.stderr }).unwrap()
}

#[test]
fn explain_gives_shares_neighbours_a_review_and_a_report() {
    let folder = Folder::new();
    let (model, report) = (fitted(&folder, &folder.train, &[]), folder.path("why.html"));
    let (shape, found) = (json(&[&"inspect", &folder.test]), json(&[&"explain", &model, &folder.test]));
    for (key, length) in [("channel_importance", "channels"), ("time_importance", "max_length")] {
        let shares: Vec<f64> = serde_json::from_value(found[key].clone()).unwrap();
        assert!(shape[length] == shares.len() && (shares.iter().sum::<f64>() - 1.0).abs() < 1e-9);
    }
    let found = json(&[
        &"explain",
        &model,
        &folder.test,
        &"--case=3",
        &"--train",
        &folder.train,
        &"--review",
        &"--out",
        &report,
    ]);
    assert_eq!(found["cases"][0]["label"], json(&[&"predict", &model, &folder.test])["labels"][3]);
    assert_eq!(found["cases"][0]["nearest"][1]["label"], found["cases"][0]["rival"]);
    assert!(
        found["suspects"].is_array()
            && found["fewer_channels"]["order"].as_array().unwrap().len() == shape["channels"]
    );
    assert_eq!(fs::read_to_string(report).unwrap().matches("<svg").count(), 5);
    assert!(failure(&[&"explain", &model, &folder.test, &"--case=9999"]).contains("numbered from 0"));
}

#[test]
fn the_card_has_the_validated_score_and_no_path() {
    let folder = Folder::new();
    let model = fitted(&folder, &folder.train, &["--validate", "--seed=4"]);
    let (card, scored) = (
        json(&[&"inspect", &model]),
        json(&[&"evaluate", &folder.train, &"--model=rocket", &"--set=kernels=300", &"--seed=4"]),
    );
    assert_eq!(
        [&card["validation"]["accuracy"], &card["seed"], &card["data"]["name"]],
        [&scored["accuracy"], &json!(4), &json!("Wrist")]
    );
    assert!(
        !String::from_utf8_lossy(&fs::read(model).unwrap()).contains(&*folder.root.path().to_string_lossy())
    );
}

#[test]
fn a_long_recording_becomes_segments_and_its_strange_stretch_is_flagged() {
    let folder = Folder::new();
    let model = window_model(&folder);
    let file =
        folder.file("day.csv", &recording(&[(7, "", 0.4, 400), (7, "", 1.2, 400), (7, "", 2.9, 400)], 2));
    let found = json(&[&"predict", &model, &file]);
    let (first, second) = (&found["segments"][0], &found["segments"][1]);
    assert_eq!(
        [&first["label"], &first["start"], &second["label"]],
        [&json!("slow"), &json!(0.0), &json!("fast")]
    );
    assert!((first["end"].as_f64().unwrap() - 20.0).abs() <= 1.0);
    let flags: Vec<bool> = serde_json::from_value(found["unfamiliar"].clone()).unwrap();
    assert!(
        flags[40..].iter().all(|&flag| flag) && flags[..18].iter().filter(|&&flag| flag).count() <= 2,
        "{}",
        found["strangeness"]
    );
    assert!(
        run(&[&"predict", &model, &file, &"--segments"]).stdout.starts_with(b"recording,start,end,label")
    );
}

#[test]
fn rows_from_a_pipe_give_the_files_answers() {
    let folder = Folder::new();
    let (model, even) =
        (window_model(&folder), recording(&[(7, "", 0.4, 300), (7, "", 1.2, 300), (8, "", 0.4, 130)], 3));
    let whole =
        String::from_utf8(run(&[&"predict", &model, &folder.file("rows.csv", &even)]).stdout).unwrap();
    assert_eq!(piped(&model, &even), whole);
    assert!(piped(&model, &even.replace("\n25,s7,,", "\n25,s7,,oops")).contains("standard input, line 502"));
}

#[test]
fn a_window_is_answered_while_the_pipe_is_still_open() {
    let folder = Folder::new();
    let mut child = command(&[&"predict", &window_model(&folder)])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    child.stdin.as_mut().unwrap().write_all(recording(&[(7, "", 1.2, 40)], 4).as_bytes()).unwrap();
    let answer = BufReader::new(child.stdout.take().unwrap()).lines().nth(1).unwrap().unwrap();
    assert!(answer.starts_with("0,fast,") && child.wait().unwrap().success(), "{answer}");
}
