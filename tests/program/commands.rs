//! The program's contract, on small files made here.

use std::fs;
use std::io::Write;
use std::path::Path;

use crate::support::{Folder, failure, json, run};
use serde_json::json;
use serilab::examples::EXAMPLES;

#[test]
fn with_no_arguments_it_beats_the_baseline_on_generated_examples() {
    assert!(String::from_utf8(run(&[]).stdout).unwrap().contains("generated"));
    let runs = json(&[])["runs"].as_array().unwrap().clone();
    let rocket: Vec<_> = runs.iter().filter(|run| run["model"] == "rocket").collect();
    assert!(rocket.len() == EXAMPLES.len() && rocket.iter().all(|run| run["accuracy"].as_f64() > Some(0.8)));
}

#[test]
fn models_lists_each_method_with_its_parameters() {
    let listing = json(&[&"models"]);
    assert_eq!(listing["methods"].as_array().unwrap().len(), serilab::SPECS.len());
    assert_eq!(listing["methods"][1]["params"][0]["default"], 10_000);
}

#[test]
fn a_saved_model_gives_the_evaluated_labels() {
    let folder = Folder::new();
    let model = folder.path("model.safetensors");
    let evaluation =
        json(&[&"evaluate", &folder.train, &folder.test, &"--set", &"kernels=20", &"--seed", &"3"]);
    json(&[
        &"fit",
        &folder.train,
        &"--out",
        &model,
        &"--set",
        &"kernels=20",
        &"--seed",
        &"3",
        &"--threads",
        &"1",
    ]);
    let predictions = json(&[&"predict", &model, &folder.test]);
    let right = (0..100).filter(|&case| predictions["labels"][case] == predictions["given"][case]).count();
    assert_eq!(evaluation["accuracy"], right as f64 / 100.0);
    assert!(
        evaluation["fit_seconds"].as_f64() > Some(0.0) && evaluation["predict_seconds"].as_f64() > Some(0.0)
    );
    let csv = String::from_utf8(run(&[&"predict", &model, &folder.test]).stdout).unwrap();
    assert!(
        csv.starts_with("case,label,p(circle),p(lift),p(shake),p(wave)\n0,") && csv.lines().count() == 101
    );
}

#[test]
fn without_a_test_file_it_cross_validates() {
    let folder = Folder::new();
    let evaluation = json(&[&"evaluate", &folder.train, &"--model", &"dtw"]);
    assert_eq!(
        evaluation["protocol"],
        json!({ "cross_validation": { "folds": 5, "by_group": false, "held_out": "case" } })
    );
    // A case that met itself in training would always be right.
    assert!((0.5..1.0).contains(&evaluation["accuracy"].as_f64().unwrap()) && evaluation["cases"] == 100);
}

#[test]
fn a_label_that_only_the_subject_gives_away_scores_at_chance() {
    let mut text = "@relation r\n@attribute a real\n@attribute b real\n@attribute subject real\n".to_owned();
    text += "@attribute class {0,1}\n@data\n";
    (0..100).for_each(|case| text += &format!("{0},{0}.0{case},{0},{1}\n", case / 5, case / 5 % 2));
    let folder = Folder::new();
    let file = folder.file("people.arff", &text);
    let accuracy = |group| {
        json(&[&"evaluate", &file, &"--model=euclidean", &"--set=normalize=none", &"--group", &group])
            ["accuracy"]
            .as_f64()
    };
    assert!(accuracy("subject") < Some(0.5) && accuracy("none") == Some(1.0));
}

#[test]
fn diagnose_names_the_channels_that_matter_and_writes_its_report() {
    let folder = Folder::new();
    let found = json(&[&"diagnose", &folder.train, &folder.test, &"--out", &folder.path("report.html")]);
    assert_eq!(found["relevant_channels"], json!([0, 1, 2]));
    assert!(
        found["significant_channels"].as_array().unwrap().len() == 3
            && found["train_test_dtw"].as_f64() > Some(0.0)
    );
    assert!(fs::read_to_string(folder.path("report.html")).unwrap().contains("3 of 6 channels matter"));

    let looser = json(&[&"diagnose", &folder.train, &"--set=threshold=0.1"]);
    assert!(looser["relevant_features_f_percent"].as_f64() > found["relevant_features_f_percent"].as_f64());
    assert!(looser["train_test_dtw"].is_null());
    assert!(
        failure(&[&"diagnose", &folder.train, &folder.test, &"--out", &folder.test])
            .contains("replace an input")
    );
}

#[test]
fn a_zip_and_a_folder_stand_for_their_pair() {
    let folder = Folder::new();
    let mut zip = zip::ZipWriter::new(fs::File::create(folder.path("Wrist.zip")).unwrap());
    for path in [&folder.train, &folder.test] {
        zip.start_file(path.file_name().unwrap().to_str().unwrap(), zip::write::SimpleFileOptions::default())
            .unwrap();
        zip.write_all(&fs::read(path).unwrap()).unwrap();
    }
    zip.finish().unwrap();
    let expected = json(&[&"evaluate", &folder.train, &folder.test, &"--model=dtw"])["confusion"].clone();
    for path in [&folder.path("Wrist.zip"), folder.root.path()] {
        assert_eq!(json(&[&"evaluate", &path, &"--model=dtw"])["confusion"], expected);
    }
}

#[test]
fn converting_there_and_back_changes_nothing() {
    let folder = Folder::new();
    json(&[&"convert", &folder.train, &folder.path("copy.arff")]);
    json(&[&"convert", &folder.path("copy.arff"), &folder.path("copy.ts")]);
    let body = |path: &Path| fs::read_to_string(path).unwrap().split_once('\n').unwrap().1.to_owned();
    assert!(body(&folder.path("copy.ts")) == body(&folder.train));
}

#[test]
fn saving_neighbours_says_that_the_data_is_inside() {
    let folder = Folder::new();
    let says = |method| {
        let output = run(&[&"fit", &folder.train, &"--out", &folder.path("model"), &"--model", &method]);
        String::from_utf8(output.stderr).unwrap().contains("the 100 training cases")
    };
    assert!(says("dtw") && says("auto") && !says("rocket"));
}

#[test]
fn mistakes_get_their_cause_and_lose_nothing() {
    let folder = Folder::new();
    let (train, kept) = (&folder.train, folder.file("kept", "precious"));
    let bad = folder.file("bad.ts", "@classLabel true a\n@data\n1,x:a");
    let narrow = folder.file("narrow.ts", "@classLabel true\n@data\n1,2:wave");
    let other = folder.file("other.ts", "@classLabel true\n@data\n1:1:1:1:1:1:Wave");
    let before = fs::read(train).unwrap();
    for (message, cause) in [
        (failure(&[&"fit", &bad, &"--out", &kept]), "bad.ts, line 3: “x” is not a number. Write"),
        (failure(&[&"fit", &narrow, &"--out", &kept]), "every case has the class"),
        (failure(&[&"fit", train, &"--out", train]), "replace an input"),
        (failure(&[&"fit", train, &"--out", &folder.path("absent/model")]), "could not be written"),
        (failure(&[&"evaluate", train, &narrow]), "1 channel, but the training data has 6"),
        (failure(&[&"evaluate", train, &other]), "Spell the labels alike"),
        (failure(&[&"evaluate", train, &"--model=rockit"]), "has auto, rocket"),
        (failure(&[&"evaluate", train, &"--set=warp=1"]), "It takes effort, kernels"),
        (failure(&[&"evaluate", train, &"--set=kernels=0"]), "from 1 to"),
        (failure(&[&"evaluate", train, &"--model=dtw", &"--set=k=99"]), "smaller `k`"),
        (failure(&[&"predict", train, train]), "not a Serilab model"),
        (failure(&[&"convert", train, &folder.path("out.xyz")]), ".ts or .arff"),
        (failure(&[&"inspect", &folder.path("absent.ts")]), "absent.ts: it could not be read"),
    ] {
        assert!(message.contains(cause), "{message}");
    }
    assert!(fs::read(&kept).unwrap() == b"precious" && fs::read(train).unwrap() == before);
}

/// The fixtures were saved by the release that introduced their format, and are never rewritten.
#[test]
fn model_files_of_every_released_format_predict_as_they_did() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    let models = fs::read_dir(fixtures.join("models")).unwrap().map(|entry| entry.unwrap().path());
    let models: Vec<_> = models.filter(|path| path.extension().unwrap() == "safetensors").collect();
    assert!(models.len() >= 3);
    for model in models {
        let found = json(&[&"predict", &model, &fixtures.join("steps.ts")]);
        let mut expected = csv::Reader::from_path(model.with_extension("csv")).unwrap();
        for (case, row) in expected.records().map(Result::unwrap).enumerate() {
            assert_eq!(found["labels"][case], row[1]);
            let error = found["probabilities"][case][0].as_f64().unwrap() - row[2].parse::<f64>().unwrap();
            assert!(error.abs() < 1e-3, "{model:?}");
        }
    }
}

#[test]
#[cfg(unix)]
fn bash_completes_commands_and_flags() {
    let script = json(&[&"completions", &"bash"])["script"].as_str().unwrap().to_owned();
    let folder = Folder::new();
    let ask = "source \"$0\"; COMP_WORDS=(serilab \"$@\"); COMP_CWORD=$#; _serilab serilab \"${!#}\" ''; echo ${COMPREPLY[*]}";
    for (words, expected) in [(&["diag"][..], "diagnose\n"), (&["evaluate", "--fol"], "--folds\n")] {
        let bash = std::process::Command::new("bash")
            .args(["-c", ask])
            .arg(folder.file("script", &script))
            .args(words)
            .output();
        assert_eq!(String::from_utf8_lossy(&bash.unwrap().stdout), expected);
    }
}
