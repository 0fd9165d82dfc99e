//! Reports from results and published tables, and the study.

use std::fs;

use serde_json::json;
use serilab::comparison::{Comparison, Gatherer};
use serilab::formats::{File, any_encoding};
use serilab_plots::{Theme, View, with_legend};

use crate::Lab;
use crate::support::{failure, json, run};

/// Ten data sets, on which `Best` always wins and the other two take turns.
fn table(names: [&str; 3]) -> String {
    let row = |set: u32| format!("Set{set},0.9{set},0.{}{set},0.75\n", 7 + set % 2);
    format!("dataset,{}\n{}", names.join(","), (0..10).map(row).collect::<String>())
}

#[test]
fn a_published_table_gives_the_ranks_and_tests_worked_by_hand_however_it_is_saved() {
    let (lab, plain) = (Lab::new(), table(["Best", "B", "C"]));
    let german = format!(
        "\u{feff}Accuracy;;;\r\n;;;\r\n{}",
        plain.replace(',', ";").replace('.', ",").replace('\n', "\r\n")
    );
    let percent = plain.replace("0.75", "75").replace(",0.", ",");
    let annotated = plain.replace('\n', ",checked\n") + "Mean rank,1,2.3,2.7\n";
    for text in [plain, german, percent, annotated] {
        fs::write(lab.path("table.csv"), text).unwrap();
        let found = json(&[&"report", &lab.path("table.csv")]);
        assert_eq!(found["mean_rank"], json!({ "Best": 1.0, "B": 2.3, "C": 2.7 }));
        assert!((found["mean_accuracy"]["Best"].as_f64().unwrap() - 0.945).abs() < 1e-12);
        let first = json!({ "methods": ["Best", "B"], "wins": 10, "ties": 0, "losses": 0, "p": 2.0 / 1024.0, "holm_p": 6.0 / 1024.0 });
        assert_eq!((&found["pairs"][0], &found["cliques"]), (&first, &json!([["B", "C"]])));
    }
    fs::write(lab.path("table.csv"), "dataset,A\nOne,0.5\nTwo,high\n").unwrap();
    assert!(
        failure(&[&"report", &lab.path("table.csv")]).contains("table.csv, line 3: “high” is not a number")
    );
}

#[test]
fn runs_that_share_a_resample_are_compared_in_pairs() {
    let lab = Lab::new();
    // `Behind` is always a little worse, and `Level` as often better as worse. The resamples differ far more.
    let rows =
        [(0.6, 0.59, 0.62), (0.7, 0.69, 0.67), (0.8, 0.789, 0.82), (0.9, 0.89, 0.88)].into_iter().enumerate();
    let rows = rows
        .map(|(run, (a, b, c))| format!("Set,Best,{run},{a}\nSet,Behind,{run},{b}\nSet,Level,{run},{c}\n"));
    fs::write(lab.path("runs.csv"), format!("dataset,method,run,accuracy\n{}", rows.collect::<String>()))
        .unwrap();
    json(&[&"report", &lab.path("runs.csv"), &"--out", &lab.path("out")]);
    let text = fs::read_to_string(lab.path("out/report.md")).unwrap();
    assert!(text.contains("| Set | **75.00 ± 12.91** | **74.75 ± 12.26** | 73.98 ± 12.90 |"), "{text}");
}

#[test]
fn names_stay_text_in_every_file_and_no_labels_collide() {
    let (lab, names) = (Lab::new(), ["=1+1", "<b>x</b>", "A method whose name_goes on and on and on"]);
    fs::write(lab.path("table.csv"), table(names)).unwrap();
    json(&[&"report", &lab.path("table.csv"), &"--out", &lab.path("out")]);
    for entry in fs::read_dir(lab.path("out")).unwrap().flatten() {
        let (text, path) = (fs::read_to_string(entry.path()).unwrap(), entry.path());
        let is_unsafe = match path.extension().unwrap().to_str().unwrap() {
            "csv" => text.contains(",=") || text.contains("\n="),
            "tex" => text.contains("name_goes") || text.contains("<b>"),
            _ => text.contains("<b>x"),
        };
        assert!(!is_unsafe, "{path:?}");
    }
    let mut gatherer = Gatherer::new(any_encoding);
    gatherer.add(&File { name: "table.csv".into(), bytes: table(names).into_bytes() }).unwrap();
    for plate in Comparison::new(&gatherer.finish()).unwrap().plates() {
        for width in [330.0, 900.0] {
            assert_eq!(
                with_legend(&*plate.figure, &View::new(width, Theme::Light)).collisions(),
                [""; 0],
                "{}",
                plate.name
            );
        }
    }
}

#[test]
fn runs_stand_beside_published_results_and_a_damaged_one_is_named() {
    let lab = Lab::new();
    lab.finish("out", &[]);
    fs::write(
        lab.path("published.csv"),
        "dataset,ROCKET,Other,Elsewhere\nlibras,0.5,0.1,\nNATOPS,0.5,0.2,\nAdiac,0.9,0.9,0.9\n",
    )
    .unwrap();
    let found =
        json(&[&"report", &lab.path("out"), &lab.path("published.csv"), &"--data", &lab.path("data")]);
    assert!(found["datasets"] == json!(["Libras", "NATOPS"]) && found["mean_rank"]["Other"] == 5.0);
    assert!(
        found["mean_accuracy"]["ROCKET (published)"] == 0.5
            && found["accuracy"]["Own set"]["rocket"]["runs"] == 3
    );
    assert!(["Elsewhere", "Own set"].iter().all(|name| found["notes"].to_string().contains(name)));
    for name in [
        "report.html",
        "report.md",
        "accuracy-by-set.tex",
        "pairs.csv",
        "critical-difference.svg",
        "time.svg",
        "pair-1-5.svg",
        "min-dtw.svg",
    ] {
        assert!(lab.path("out/report").join(name).is_file(), "{name}");
    }
    let result = lab.path("out/euclidean/Predictions/NATOPS/testResample1.csv");
    let text = fs::read_to_string(&result).unwrap();
    fs::write(&result, text.lines().take(10).collect::<Vec<_>>().join("\n")).unwrap();
    assert!(
        failure(&[&"report", &lab.path("out")])
            .contains("testResample1.csv, line 3: its accuracy is not that of its cases")
    );
}

#[test]
fn the_study_runs_on_the_sets_at_hand_and_prints_both_values() {
    let lab = Lab::new();
    for (name, text) in [
        ("accuracy", "dataset,model,mean,sd\nLibras,CNN-1D,99.50,0.25\n"),
        ("datasets", "dataset,abbreviation,train\nLibras,LIB,180\n"),
        ("diagnostics", "dataset,min_dtw\nLibras,1.37\n"),
    ] {
        serilab::files::write(&lab.path(&format!("study/study_{name}.csv")), text.as_bytes()).unwrap();
    }
    let output = run(&[
        &"study",
        &"--data",
        &lab.path("data"),
        &"--out",
        &lab.path("out"),
        &"--runs=2",
        &"--set=epochs=1",
        &"--set=kernels=50",
        &"--device=cpu",
    ]);
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(
        output.status.success()
            && ["100 (180)", "(99.50 ± 0.25)", "(1.37)", "InceptionTime"]
                .iter()
                .all(|part| text.contains(part)),
        "{output:?}"
    );
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("left out: ArticularyWordRecognition")
            && !text.contains("Own set")
    );
    assert!(
        fs::read_to_string(lab.path("out/resnet/Predictions/NATOPS/testResample1.csv"))
            .unwrap()
            .contains(r#""preset":"study""#)
    );
    assert!(
        lab.path("out/report/table-2.tex").is_file()
            && lab.path("out/report/diagnosis-Libras.html").is_file()
    );
}
