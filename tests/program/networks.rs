//! Training networks with the program: devices, Ctrl-C and resuming.

use std::fs;

use crate::support::{Folder, failure, json, run};

#[test]
fn a_network_says_how_long_it_will_take_and_reports_its_epochs() {
    let folder = Folder::new();
    let output =
        run(&[&"evaluate", &folder.train, &folder.test, &"--model=cnn", &"--set=epochs=3", &"--device=CPU"]);
    assert!(String::from_utf8(output.stderr).unwrap().contains("Training should take"));
    assert!(String::from_utf8(output.stdout).unwrap().contains("on the CPU"));
    let result = json(&[
        &"evaluate",
        &folder.train,
        &folder.test,
        &"--model=lstm",
        &"--set=epochs=3",
        &"--set=members=2",
    ]);
    assert_eq!(result["histories"][1]["epochs"].as_array().unwrap().len(), 3);
    assert!(failure(&[&"evaluate", &folder.train, &"--device=tpu"]).contains("auto, cpu, gpu"));
}

#[cfg(target_os = "linux")]
#[test]
fn without_a_gpu_the_cpu_does_the_work_and_says_so() {
    let folder = Folder::new();
    let mut command = crate::support::command(&[
        &"evaluate",
        &folder.train,
        &folder.test,
        &"--model=cnn",
        &"--set=epochs=2",
        &"--device=gpu",
    ]);
    let output = command
        .envs(
            ["VK_ICD_FILENAMES", "__EGL_VENDOR_LIBRARY_FILENAMES"]
                .map(|drivers| (drivers, folder.path("none.json"))),
        )
        .output()
        .unwrap();
    let notes = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success() && notes.matches("No GPU is available").count() == 1, "{notes}");
}

#[cfg(unix)]
#[test]
fn a_run_that_is_killed_and_then_stopped_resumes_to_the_same_model() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};
    use std::thread::sleep;
    use std::time::{Duration, Instant};

    let folder = Folder::new();
    let (kept, model) = (folder.path("checkpoints"), folder.path("model.safetensors"));
    let fit = |epochs: u64| {
        let flags =
            ["--model=cnn", "--device=cpu", "--threads=1", "--json", &format!("--set=epochs={epochs}")]
                .map(String::from);
        let mut command =
            crate::support::command(&[&"fit", &folder.train, &"--out", &model, &"--checkpoints", &kept]);
        command.args(flags).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    let result = |child: std::process::Child| {
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success());
        serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()
    };
    let stored = || {
        fs::read_dir(&kept)
            .into_iter()
            .flatten()
            .flatten()
            .filter(|file| file.path().extension().is_some())
            .count()
    };

    // The run must be long enough to outlast the first checkpoint, however fast the machine is.
    let mut epochs = 250;
    loop {
        let start = Instant::now();
        epochs *= 2;
        result(fit(epochs));
        if start.elapsed() > Duration::from_secs(4) {
            break;
        }
    }
    let straight = fs::read(&model).unwrap();
    assert_eq!(stored(), 0);

    let mut killed = fit(epochs);
    while stored() == 0 && killed.try_wait().unwrap().is_none() {
        sleep(Duration::from_millis(10));
    }
    killed.kill().and_then(|()| killed.wait()).unwrap();

    // It has taken over Ctrl-C by the time that it says that it resumed.
    let mut stopped = fit(epochs);
    let mut notes = BufReader::new(stopped.stderr.take().unwrap()).lines();
    assert!(notes.any(|note| note.unwrap().contains("Resumed")));
    assert!(
        Command::new("sh").args(["-c", &format!("kill -INT {}", stopped.id())]).status().unwrap().success()
    );
    assert_eq!(result(stopped)["partial"], true);
    assert!(
        fs::read(&model).unwrap() != straight
            && json(&[&"predict", &model, &folder.test])["labels"].is_array()
    );

    assert_eq!(result(fit(epochs))["partial"], false);
    assert!(fs::read(&model).unwrap() == straight && stored() == 0);
}
