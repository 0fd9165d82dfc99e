//! `bench`, `report` and `study`, as a researcher would run them.

mod report;
#[cfg(target_os = "linux")]
mod slurm;
#[path = "../support/mod.rs"]
mod support;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serilab::examples::EXAMPLES;
use serilab::formats::Format;
use support::{command, json};
use tempfile::TempDir;

const SETS: [&str; 3] = ["Libras", "NATOPS", "Own set"];

/// A folder with `data/`, in which generated data sets stand under three names.
struct Lab(TempDir);

impl Lab {
    fn new() -> Self {
        let (lab, problem) =
            (Self(tempfile::Builder::new().prefix("a $lab's ").tempdir().unwrap()), EXAMPLES[0].generate());
        for (index, name) in SETS.into_iter().enumerate() {
            for (split, data) in [("TRAIN", &problem.data), ("TEST", problem.test.as_ref().unwrap())] {
                let text = Format::Ts.write(&data.select_channels(&[index])).unwrap();
                serilab::files::write(&lab.path(&format!("data/{name}/{name}_{split}.ts")), text.as_bytes())
                    .unwrap();
            }
        }
        lab
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Three methods by three data sets by three runs.
    fn bench(&self, out: &str, more: &[&str]) -> Command {
        let mut bench = command(&[
            &"bench",
            &"--data=data",
            &"--models=rocket,quant,euclidean",
            &"--runs=3",
            &"--resample",
            &"--out",
            &out,
        ]);
        bench.args(["--set=kernels=300", "--set=quant.trees=20", "--json"]).args(more).current_dir(&self.0);
        bench
    }

    fn finish(&self, out: &str, more: &[&str]) -> serde_json::Value {
        let output = self.bench(out, more).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    }
}

/// Each result without its third line, which has the times.
fn predictions(out: &Path) -> BTreeMap<PathBuf, Vec<String>> {
    let paths = walkdir::WalkDir::new(out).into_iter().flatten().map(walkdir::DirEntry::into_path);
    let read = |path: PathBuf| {
        let mut lines: Vec<String> = fs::read_to_string(&path).unwrap().lines().map(String::from).collect();
        lines.remove(2);
        (path.strip_prefix(out).unwrap().to_owned(), lines)
    };
    paths.filter(|path| serilab::formats::tsml::number(&path.to_string_lossy()).is_some()).map(read).collect()
}

#[test]
fn killed_and_resumed_or_in_shards_it_predicts_as_a_straight_run() {
    let (lab, start) = (Lab::new(), Instant::now());
    assert_eq!(lab.finish("straight", &["--threads=1"])["ran"], 27);
    let (whole, expected) = (start.elapsed(), predictions(&lab.path("straight")));
    assert!(
        expected.len() == 27
            && expected.contains_key(Path::new("quant/Predictions/Own set/testResample2.csv"))
    );

    let mut counts = vec![0];
    for attempt in 1..200 {
        let mut child = lab.bench("killed", &[]).stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(
            whole.mul_f64((f64::from(attempt) * 0.618).fract() * (0.2 + f64::from(attempt) / 50.0)),
        );
        child.kill().and_then(|()| child.wait()).unwrap();
        let found = predictions(&lab.path("killed"));
        assert!(found.iter().all(|(path, lines)| expected[path] == *lines));
        if *counts.push_mut(found.len()) == 27 {
            break;
        }
    }
    assert!(counts.is_sorted() && counts.iter().any(|count| (1..27).contains(count)), "{counts:?}");
    assert_eq!(lab.finish("killed", &[])["skipped"], 27);

    for shard in ["--shard=2/3", "--shard=0/3", "--shard=1/3"] {
        let tally = lab.finish("sharded", &[shard, "--memory=0.001"]);
        assert!(tally["ran"] == 9 && tally["skipped"] == 0);
    }
    assert_eq!(predictions(&lab.path("sharded")), expected);
}

#[test]
fn a_run_is_evaluate_with_its_seed_and_has_its_time_and_memory() {
    let lab = Lab::new();
    json(&[
        &"bench",
        &"--data",
        &lab.path("data"),
        &"--datasets=libras",
        &"--models=rocket",
        &"--set=kernels=20",
        &"--runs=2",
        &"--seed=5",
        &"--out",
        &lab.path("out"),
    ]);
    let path = lab.path("out/rocket/Predictions/Libras/testResample1.csv");
    let run =
        serilab::formats::tsml::Run::read("testResample1.csv", &fs::read_to_string(path).unwrap()).unwrap();
    let alone =
        json(&[&"evaluate", &lab.path("data/Libras"), &"--model=rocket", &"--set=kernels=20", &"--seed=6"]);
    assert!(run.accuracy == alone["accuracy"] && run.seconds[0] > Some(0.0) && run.dataset == "Libras");
    assert!(run.memory_bytes > Some(1e6) || cfg!(not(target_os = "linux")));
}

#[test]
fn results_of_other_settings_or_data_are_never_mixed_in() {
    let lab = Lab::new();
    lab.finish("out", &["--datasets=Libras"]);
    let before = predictions(&lab.path("out"));
    let refusal = |more: &[&str], cause: &str| {
        let output = lab.bench("out", more).output().unwrap();
        assert!(
            !output.status.success() && String::from_utf8_lossy(&output.stderr).contains(cause),
            "{output:?}"
        );
    };
    refusal(&["--datasets=NATOPS", "--set=rocket.kernels=301"], "another `kernels` (300, against 301)");
    refusal(&["--seed=1"], "another seed");
    refusal(&["--set=warp=1"], "none of these methods has");
    refusal(&["--shard=3/3"], "I from 0");
    fs::copy(lab.path("data/NATOPS/NATOPS_TEST.ts"), lab.path("data/Libras/Libras_TEST.ts")).unwrap();
    refusal(&[], "other data of the same name");
    assert_eq!(predictions(&lab.path("out")), before);
}

#[test]
fn a_failure_is_recorded_the_rest_go_on_and_a_rerun_mends_it() {
    let (lab, broken) = (Lab::new(), "data/NATOPS/NATOPS_TRAIN.ts");
    let sound = fs::read(lab.path(broken)).unwrap();
    // The first cannot be read, and the second cannot be learned from.
    for (text, cause) in [("@data\n1,x:a", "line 2"), ("@data\n1,2:a\n2,3:a", "every case has the class")] {
        fs::write(lab.path(broken), text).unwrap();
        assert!(!lab.bench("out", &["--datasets=NATOPS,Libras"]).output().unwrap().status.success());
        assert!(fs::read_to_string(lab.path("out/quant/Failures/NATOPS/run0.txt")).unwrap().contains(cause));
        assert_eq!(predictions(&lab.path("out")).len(), 9);
    }
    assert!(json(&[&"report", &lab.path("out")])["notes"].to_string().contains("9 runs failed"));
    fs::write(lab.path(broken), sound).unwrap();
    assert!(
        lab.finish("out", &["--datasets=NATOPS,Libras"])["ran"] == 9
            && !lab.path("out/quant/Failures").exists()
    );
}

fn wait_for(what: &str, is_done: impl Fn() -> bool) {
    let start = Instant::now();
    while !is_done() {
        assert!(start.elapsed() < Duration::from_secs(120), "{what} never came");
        std::thread::sleep(Duration::from_millis(100));
    }
}
