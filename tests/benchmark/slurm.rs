//! A benchmark through a real Slurm of one node, which the test starts on loopback.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};

use crate::{Lab, predictions, wait_for};

struct Daemon(Child);

impl Drop for Daemon {
    fn drop(&mut self) {
        // Asked first, so that it takes its own helpers with it.
        _ = Command::new("kill").arg(self.0.id().to_string()).status();
        _ = self.0.wait();
    }
}

fn says(program: &str, argument: &str) -> String {
    String::from_utf8(Command::new(program).arg(argument).output().unwrap().stdout).unwrap().trim().to_owned()
}

#[test]
#[cfg_attr(not(feature = "slurm-test"), ignore = "needs Slurm and munge, and the feature `slurm-test`")]
fn through_slurm_it_predicts_as_a_straight_run_and_reports() {
    let (lab, cluster) = (Lab::new(), tempfile::tempdir().unwrap());
    let (home, host, user) = (cluster.path().display(), says("hostname", "-s"), says("id", "-un"));
    let [control, node] = [(); 2]
        .map(|()| TcpListener::bind("127.0.0.1:0").unwrap())
        .map(|socket| socket.local_addr().unwrap().port());
    let (config, key) = (cluster.path().join("slurm.conf"), cluster.path().join("munge.key"));
    fs::write(&key, cluster.path().as_os_str().as_encoded_bytes().repeat(8)).unwrap();
    fs::set_permissions(&key, fs::Permissions::from_mode(0o600)).unwrap();
    let settings = format!(
        "ClusterName=test SlurmctldHost={host}(127.0.0.1) SlurmctldPort={control} SlurmdPort={node} SlurmUser={user} \
         SlurmdUser={user} AuthInfo=socket={home}/munge.socket CommunicationParameters=NoCtldInAddrAny,NoInAddrAny \
         StateSaveLocation={home} SlurmdSpoolDir={home} SlurmctldPidFile={home}/control.pid SlurmdPidFile={home}/node.pid \
         ProctrackType=proctrack/linuxproc TaskPlugin=task/none SlurmdParameters=config_overrides MpiDefault=none \
         SelectType=select/cons_tres SelectTypeParameters=CR_CPU SchedulerParameters=sched_interval=1,batch_sched_delay=0 \
         ReturnToService=2"
    );
    let nodes = format!("NodeName={host} NodeAddr=127.0.0.1 CPUs=3\nPartitionName=only Nodes=ALL State=UP\n");
    fs::write(&config, format!("{}\n{nodes}", settings.replace(' ', "\n"))).unwrap();
    let start = |program: &str, arguments: &[String]| {
        let mut command = Command::new(format!("/usr/sbin/{program}"));
        Daemon(
            command
                .args(arguments)
                .env("SLURM_CONF", &config)
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .unwrap(),
        )
    };
    let files = ["socket", "key-file", "pid-file", "seed-file", "log-file"]
        .map(|flag| format!("--{flag}={home}/munge.{}", flag.trim_end_matches("-file")));
    let _munge = start("munged", &[&files[..], &["--foreground".into(), "--force".into()]].concat());
    wait_for("munge", || cluster.path().join("munge.socket").exists());
    let _slurm = ["slurmctld", "slurmd"].map(|program| start(program, &["-D".into()]));
    wait_for("the node", || {
        Command::new("sinfo")
            .env("SLURM_CONF", &config)
            .output()
            .unwrap()
            .stdout
            .windows(5)
            .any(|word| word == b"idle ")
    });

    let submit = |more: &[&str]| lab.bench("cluster", more).env("SLURM_CONF", &config).output().unwrap();
    assert!(
        String::from_utf8_lossy(&submit(&["--slurm=3", "--sbatch=--partition=absent"]).stderr)
            .contains("Slurm refused the job")
    );
    assert!(submit(&["--slurm=3", "--sbatch=--partition=only"]).status.success());
    lab.finish("straight", &[]);
    wait_for("the report", || lab.path("cluster/report/diagnostics.csv").exists());
    assert_eq!(predictions(&lab.path("cluster")), predictions(&lab.path("straight")));
    assert_eq!(
        fs::read_to_string(lab.path("cluster/report/scores.csv")).unwrap().matches(",3,0.").count(),
        9
    );
}
