//! What cannot fit is refused before any long work.

use std::fs;

use crate::support::{Folder, failure, json};

/// 4 MB of values for each thousand cases.
fn flat(cases: usize) -> String {
    let row = |case: usize| format!("{}{}:c{}\n", "1,2,3,4,".repeat(250), case % 7, case % 2);
    format!("@classLabel true\n@data\n{}", (0..cases).map(row).collect::<String>())
}

#[test]
fn a_file_too_large_is_refused_from_its_start_with_its_whole_size() {
    let folder = Folder::new();
    // Its last line is bad, so reading it to the end would give another message.
    let file = folder.file("large.ts", &(flat(10_000) + "oops"));
    let message = failure(&[&"inspect", &file, &"--memory=0.02"]);
    assert!(
        message.contains("needs about 0.0400 GB") && message.contains("limit here is 0.0200 GB"),
        "{message}"
    );
    assert!(failure(&[&"inspect", &file, &"--memory=0.05"]).contains("line 10003"));
}

#[test]
fn every_kind_of_job_says_what_it_needs_and_how_to_need_less() {
    let folder = Folder::new();
    let (file, out) = (folder.file("flat.ts", &flat(1_000)), folder.path("model"));
    for (method, memory, advice) in [
        ("auto", "0.1", "`effort`"),
        ("rocket", "0.05", "`kernels`"),
        ("quant", "0.03", "`divisor`"),
        ("resnet", "0.1", "`batch`"),
        ("dtw", "0.005", "fewer cases"),
    ] {
        let message = failure(&[&"fit", &file, &"--out", &out, &"--model", &method, &"--memory", &memory]);
        assert!(message.contains("GB of memory") && message.contains(advice) && !out.exists(), "{message}");
    }
    assert!(failure(&[&"diagnose", &file, &"--memory=0.005"]).contains("the diagnosis needs about"));
    json(&[&"fit", &file, &"--out", &out, &"--model=rocket", &"--set=kernels=100", &"--memory=0.05"]);
}

#[test]
fn one_very_long_case_is_not_stretched_to() {
    let folder = Folder::new();
    let file = folder.path("uneven.ts");
    fs::write(&file, flat(100) + &"1,2,".repeat(500_000) + "3:c0").unwrap();
    let message = failure(&[&"evaluate", &file, &file, &"--model=euclidean", &"--memory=0.2"]);
    assert!(message.contains("stretching 101 cases to 1,000,001 steps needs about 0.408 GB"), "{message}");
}
