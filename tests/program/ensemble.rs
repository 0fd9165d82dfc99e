//! Ensembles by name, their folders, added members, and settings files.

use std::ffi::OsStr;
use std::fs;
use std::path::PathBuf;

use crate::support::{Folder, command, failure, json};
use serde_json::Value;

/// A folder whose `archive` holds the data sets Wrist and, a level further down, Other.
fn archive() -> (Folder, PathBuf) {
    let folder = Folder::new();
    for (place, name) in [("archive/Wrist", "Wrist"), ("archive/more/Other", "Other")] {
        fs::create_dir_all(folder.path(place)).unwrap();
        for (file, split) in [(&folder.train, "TRAIN"), (&folder.test, "TEST")] {
            fs::copy(file, folder.path(&format!("{place}/{name}_{split}.ts"))).unwrap();
        }
    }
    let root = folder.path("archive");
    (folder, root)
}

fn ensemble(folder: &Folder, out: &str, more: &[&dyn AsRef<OsStr>]) -> Value {
    let (data, out) = (folder.path("archive"), folder.path(out));
    json(
        &[
            &[
                &"ensemble" as &dyn AsRef<OsStr>,
                &"--data",
                &data,
                &"--out",
                &out,
                &"--set=epochs=4",
                &"--device=cpu",
            ],
            more,
        ]
        .concat(),
    )
}

fn table(path: PathBuf) -> Vec<std::collections::BTreeMap<String, String>> {
    csv::Reader::from_path(path).unwrap().deserialize().map(Result::unwrap).collect()
}

#[test]
fn a_run_fills_its_folder_and_its_settings_file_repeats_it() {
    let (folder, _) = archive();
    let result = ensemble(&folder, "runs", &[&"--datasets=wrist,Other", &"--set=members=2", &"--seed=4"]);
    assert_eq!([&result["runs"][0]["dataset"], &result["runs"][1]["dataset"]], ["Wrist", "Other"]);
    let run = |name: &str| folder.path(&format!("runs/lite-diverse/Wrist/{name}"));

    let [first, second] = ["member1", "member2"].map(|member| table(run(member).join("history.csv")));
    assert!(
        first.len() == 4
            && first[0]["penalty"].is_empty()
            && second[3]["penalty"].parse::<f64>().unwrap() > 0.0
    );
    let metrics = table(run("member2/metrics.csv")).remove(0);
    assert!(metrics["best_epoch"] == "4" && metrics["seconds"].parse::<f64>().unwrap() > 0.0);
    for (model, accuracy) in
        [("member2/best.safetensors", &metrics), ("model.safetensors", &table(run("metrics.csv"))[1])]
    {
        let found = json(&[&"predict", &run(model), &folder.test]);
        let (labels, given) = (found["labels"].as_array().unwrap(), found["given"].as_array().unwrap());
        let right = labels.iter().zip(given).filter(|(label, given)| label == given).count();
        assert_eq!((right as f64 / labels.len() as f64).to_string(), accuracy["test_accuracy"]);
    }
    assert!(json(&[&"predict", &run("member1/last.safetensors"), &folder.test])["labels"].is_array());
    for (picture, title) in
        [("member2/loss.svg", "penalty"), ("member2/accuracy.svg", "Accuracy"), ("similarity.svg", "cosine")]
    {
        assert!(fs::read_to_string(run(picture)).unwrap().contains(title), "{picture}");
    }

    json(&[
        &"ensemble",
        &"--settings",
        &run("settings.yaml"),
        &"--out",
        &folder.path("again"),
        &"--device=cpu",
    ]);
    assert!(
        fs::read(folder.path("again/lite-diverse/Wrist/model.safetensors")).unwrap()
            == fs::read(run("model.safetensors")).unwrap()
    );
}

#[test]
fn a_member_added_in_any_way_is_the_one_that_a_straight_run_trains() {
    let (folder, _) = archive();
    let model =
        |out: &str| fs::read(folder.path(&format!("{out}/lite-diverse/Wrist/model.safetensors"))).unwrap();
    ensemble(&folder, "straight", &[&"--datasets=Wrist", &"--set=members=3"]);
    ensemble(&folder, "grown", &[&"--datasets=Wrist", &"--set=members=2"]);
    let [first, second] = [1, 2]
        .map(|member| folder.path(&format!("grown/lite-diverse/Wrist/member{member}/best.safetensors")));
    json(&[
        &"fit",
        &folder.train,
        &"--from",
        &first,
        &"--from",
        &second,
        &"--device=cpu",
        &"--out",
        &folder.path("three.safetensors"),
    ]);
    // The headers differ, since `fit` has no score to put on the card.
    let arrays =
        |file: Vec<u8>| file[8 + u64::from_le_bytes(file[..8].try_into().unwrap()) as usize..].to_vec();
    assert!(arrays(fs::read(folder.path("three.safetensors")).unwrap()) == arrays(model("straight")));

    let grown = ensemble(&folder, "grown", &[&"--datasets=Wrist", &"--set=members=3"]);
    assert!(model("grown") == model("straight") && grown["runs"][0]["seconds"][1].is_null());
    assert_eq!(ensemble(&folder, "grown", &[&"--datasets=Wrist", &"--set=members=3"]), grown);

    assert!(
        failure(&[&"fit", &folder.test, &"--from", &first, &"--out", &folder.path("no")])
            .contains("other cases")
    );
    assert!(failure(&[&"evaluate", &folder.train, &"--from", &first]).contains("test file"));
    assert!(
        failure(&[&"evaluate", &folder.train, &folder.test, &"--from", &first, &"--set=conventions=keras"])
            .contains("`conventions`")
    );
}

#[test]
fn a_finished_run_is_never_replaced_by_another_and_one_bad_set_does_not_end_the_rest() {
    let (folder, root) = archive();
    ensemble(&folder, "runs", &[&"--datasets=Wrist", &"--set=members=2"]);
    let run = |sets: &str, setting: &str| {
        let mut command = command(&[
            &"ensemble",
            &"--set=epochs=4",
            &"--set=members=2",
            &sets,
            &setting,
            &"--out",
            &folder.path("runs"),
        ]);
        let output = command.env("UCR_ARCHIVE_ROOT", &root).output().unwrap();
        assert!(!output.status.success());
        String::from_utf8(output.stderr).unwrap()
    };
    for setting in ["--set=members=1", "--set=epochs=5", "--seed=1"] {
        assert!(run("--datasets=Wrist", setting).contains("other settings"), "{setting}");
    }
    assert!(run("--datasets=Wrist,Missing", "--seed=0").contains("no data set “Missing”"));
    fs::copy(&folder.test, root.join("Wrist/Wrist_TRAIN.ts")).unwrap();
    assert!(run("--datasets=Wrist,Other", "--seed=0").contains("1 data set failed (Wrist)"));
    assert!(folder.path("runs/lite-diverse/Other/model.safetensors").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn the_archive_is_found_by_flag_then_variable_then_in_the_cache() {
    let folder = Folder::new();
    let searched = |flags: &[&dyn AsRef<OsStr>], variable: &str| {
        let mut command = command(&[&[&"ensemble" as &dyn AsRef<OsStr>, &"--datasets=A"], flags].concat());
        let output = command
            .env("UCR_ARCHIVE_ROOT", variable)
            .env("XDG_CACHE_HOME", folder.path("cache"))
            .output()
            .unwrap();
        String::from_utf8(output.stderr).unwrap()
    };
    assert!(searched(&[&"--data=by-flag"], "by-variable").contains("by-flag"));
    assert!(searched(&[], "by-variable").contains("by-variable"));
    assert!(searched(&[], "").contains("cache/serilab/data"));
}

#[test]
fn a_settings_file_serves_every_method_and_flags_override_it() {
    let folder = Folder::new();
    let evaluate = |text: &str, more: &[&dyn AsRef<OsStr>]| {
        let file = folder.file("settings.yaml", text);
        json(&[&[&"evaluate" as &dyn AsRef<OsStr>, &folder.train, &"--settings", &file], more].concat())
    };
    let spellings = [
        "model: dtw\nseed: 3\nfolds: 2\nwarp: 0.2\nselect_channels: sum\n",
        "\u{feff}---\r\n# Mine\r\nModel: \"DTW\"\r\n\r\nseed: 3\r\nfolds: 2\r\nsettings:\r\n  warp: 2e-1  # narrow\r\n  select-channels: 'Sum'\r\n",
        r#"{"model": "dtw", "seed": 3, "folds": 2, "warp": 0.2, "select_channels": "sum"}"#,
    ];
    let facts =
        |result: Value| ["model", "seed", "protocol", "settings", "confusion"].map(|key| result[key].clone());
    let expected = facts(json(&[
        &"evaluate",
        &folder.train,
        &"--model=dtw",
        &"--seed=3",
        &"--folds=2",
        &"--set=warp=0.2",
        &"--set=select_channels=sum",
    ]));
    spellings.iter().for_each(|text| assert_eq!(facts(evaluate(text, &[])), expected, "{text}"));

    let saved = folder.path("saved.yaml");
    let overridden =
        facts(evaluate(spellings[0], &[&"--seed=0", &"--set=warp=0.3", &"--save-settings", &saved]));
    assert_eq!((&overridden[1], &overridden[3]["warp"]), (&0.into(), &"0.3".into()));
    assert_eq!(facts(json(&[&"evaluate", &folder.train, &"--settings", &saved])), overridden);
}

#[test]
fn a_mistake_in_a_settings_file_is_reported_at_its_line() {
    let folder = Folder::new();
    let mistakes = [
        ("model: lite\nepoch: 3\n", "line 2: this method has no setting “epoch”"),
        ("model: lite\n\nseeds:\n  - 1\n  - 1\n", "line 3: `seeds` cannot be"),
        ("seed: -1\n", "line 1: `seed` cannot be"),
        ("kernels: 1\nKernels: 2\n", "line 2: “kernels” is already set on line 1"),
        ("kernels=100\n", "line 1: this is not a setting"),
        ("a: &x [1]\nb: [*x]\n", "line 2: this is not a setting"),
        ("model: rocket\nkernels: [1\n", "this is not YAML"),
        ("# Nothing yet\n", "it holds no setting"),
        ("kernels:\n", "line 1: `kernels` cannot be"),
    ];
    for (text, expected) in mistakes {
        let message = failure(&[&"evaluate", &folder.train, &"--settings", &folder.file("mine.yaml", text)]);
        assert!(message.contains("mine.yaml, line") && message.contains(expected), "{message}");
    }
}
