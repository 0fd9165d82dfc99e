//! A full disk, a closed pipe and Ctrl-C lose nothing that was finished.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use crate::support::{Folder, command, json};

/// Any write past a file's first 512 bytes fails, as it would on a full disk.
fn with_no_room(arguments: &[&dyn AsRef<OsStr>]) -> Output {
    let script = "trap '' XFSZ; ulimit -f 1; exec \"$@\"";
    Command::new("sh")
        .args(["-c", script, "sh", env!("CARGO_BIN_EXE_serilab")])
        .args(arguments)
        .output()
        .unwrap()
}

fn contents(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let files = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    files.filter_map(|file| Some((file.path().to_owned(), fs::read(file.path()).ok()?))).collect()
}

#[track_caller]
fn assert_refused(output: &Output, cause: &str) {
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && message.contains(cause), "{message}");
}

#[test]
fn a_full_disk_leaves_earlier_files_as_they_were() {
    let folder = Folder::new();
    let (model, report, copy) = (folder.path("model"), folder.path("report.html"), folder.path("copy.arff"));
    let commands: [&[&dyn AsRef<OsStr>]; 3] = [
        &[&"fit", &folder.train, &"--model=minirocket", &"--out", &model],
        &[&"diagnose", &folder.train, &"--out", &report],
        &[&"convert", &folder.train, &copy],
    ];
    for arguments in commands {
        json(arguments);
        let before = contents(folder.root.path());
        assert_refused(&with_no_room(arguments), "could not be written");
        assert!(contents(folder.root.path()) == before);
    }
}

#[test]
fn a_benchmark_goes_on_after_a_full_disk_and_after_ctrl_c() {
    let (folder, out) = (Folder::new(), tempfile::tempdir().unwrap());
    let (data, out) = (folder.root.path(), out.path());
    fs::create_dir(folder.path("Wrist")).unwrap();
    fs::rename(&folder.train, folder.path("Wrist/Wrist_TRAIN.ts")).unwrap();
    fs::rename(&folder.test, folder.path("Wrist/Wrist_TEST.ts")).unwrap();
    let bench: &[&dyn AsRef<OsStr>] =
        &[&"bench", &"--data", &data, &"--datasets=Wrist", &"--models=rocket", &"--out", &out];
    json(bench);
    let first = contents(out);
    let more = [bench, &[&"--runs=40"]].concat();
    assert_refused(&with_no_room(&more), "could not be written");
    assert!(contents(out) == first);

    let mut running = command(&more).stderr(Stdio::null()).spawn().unwrap();
    let results =
        || contents(out).into_iter().filter(|(path, _)| path.extension().is_some_and(|kind| kind == "csv"));
    while results().count() < 3 {
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    Command::new("sh").args(["-c", &format!("kill -INT {}", running.id())]).status().unwrap();
    running.wait().unwrap();
    let finished: Vec<_> = results().collect();
    json(&more);
    let all: Vec<_> = results().collect();
    assert!(all.len() == 40 && finished.iter().all(|file| all.contains(file)));
}

#[test]
fn a_closed_pipe_ends_the_output_quietly_and_the_file_is_still_written() {
    let folder = Folder::new();
    let model = folder.path("model");
    let commands: [&[&dyn AsRef<OsStr>]; 4] = [
        &[&"fit", &folder.train, &"--model=dtw", &"--out", &model],
        &[&"predict", &model, &folder.test],
        &[&"completions", &"zsh"],
        &[&"--help"],
    ];
    for arguments in commands {
        let (_, closed) = std::io::pipe().unwrap();
        assert!(
            command(arguments).stdout(closed.try_clone().unwrap()).stderr(closed).status().unwrap().success()
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn output_that_finds_no_room_is_a_failure() {
    let full = fs::File::options().write(true).open("/dev/full").unwrap();
    assert_refused(&command(&[&"models"]).stdout(full).output().unwrap(), "free space");
}
