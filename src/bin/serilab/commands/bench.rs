//! `serilab bench`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde_json::json;
use serilab::archive::Archive;
use serilab::benchmark::{Benchmark, Shard};
use serilab::fetch::catalogue;
use serilab::{Device, Result, SPECS, files};
use serilab_core::text::count;

use crate::campaign::{Campaign, WHOLE};
use crate::options::Common;
use crate::output::{Report, merged};
use crate::slurm::Submission;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    campaign: Campaign,
    /// Give each run after the first its own stratified resample, as aeon does [default: only another seed]
    #[arg(long)]
    resample: bool,
    /// Make only part I of N, counting from 0
    #[arg(long, value_name = "I/N", value_parser = shard)]
    shard: Option<Shard>,
    /// Submit it to Slurm as an array of N jobs, each of --threads cores [default: 1], with a report job after them
    #[arg(long, value_name = "N", conflicts_with = "shard", value_parser = clap::value_parser!(u32).range(1..))]
    slurm: Option<u32>,
    /// An option for sbatch, as in --sbatch=--time=2:00:00; may be repeated
    #[arg(long, value_name = "OPTION", requires = "slurm", allow_hyphen_values = true)]
    sbatch: Vec<String>,
}

fn shard(text: &str) -> Result<Shard, &'static str> {
    let parts = text.split_once('/').and_then(|(index, count)| {
        Some(Shard { index: index.trim().parse().ok()?, count: count.trim().parse().ok()? })
    });
    parts
        .filter(|shard| shard.index < shard.count)
        .ok_or("write it as I/N with I from 0 to N - 1, such as 0/4")
}

pub fn run(arguments: &Arguments, common: &Common) -> Result<Report> {
    let (campaign, archive) = (&arguments.campaign, Archive::find(arguments.campaign.data.clone())?);
    let datasets = Some(catalogue::expand(&campaign.datasets))
        .filter(|names| !names.is_empty())
        .map_or_else(|| archive.names(), Ok)?;
    let benchmark = Benchmark {
        resampled: arguments.resample,
        ..campaign.benchmark(archive, datasets, (&[SPECS[0].id], None), common)?
    };
    if let Some(shards) = arguments.slurm {
        return submit(arguments, &benchmark, shards, common);
    }
    let (tally, out) =
        (campaign.run(&benchmark, arguments.shard.unwrap_or(WHOLE), common)?, campaign.out.display());
    let data = campaign.data.as_ref().map(|data| format!(" --data {}", data.display())).unwrap_or_default();
    let text = format!(
        "Made {}, and {} done before. For tables and figures: serilab report {out}{data}",
        count(tally.ran, "run"),
        tally.skipped
    );
    tally.conclude(Report { text, json: merged(&tally, json!({ "out": out.to_string() })) }, common)
}

fn submit(arguments: &Arguments, benchmark: &Benchmark, shards: u32, common: &Common) -> Result<Report> {
    // What would fail in every job fails here, before any waiting in a queue.
    if let Some((_, error)) = benchmark.plan(WHOLE)?.hopeless.pop() {
        return Err(error);
    }
    let absolute =
        |path: &Path| std::path::absolute(path).map_err(|error| files::failed(path, "found", &error));
    let (data, out) = (absolute(&benchmark.archive.root)?, absolute(&benchmark.out.0)?);
    let flag = |name: &str, value: &dyn AsRef<std::ffi::OsStr>| {
        OsString::from_iter([format!("--{name}=").as_ref(), value.as_ref()])
    };
    let models: Vec<&str> = benchmark.recipes.iter().map(|recipe| recipe.method.as_str()).collect();
    let mut each = vec!["bench".into(), flag("data", &data), flag("out", &out)];
    let plain = [
        ("datasets", Some(benchmark.datasets.join(","))),
        ("models", Some(models.join(","))),
        ("runs", Some(benchmark.runs.to_string())),
        ("seed", Some(benchmark.first_seed.to_string())),
        ("device", common.device.map(|device| Device::NAMES[device as usize].to_owned())),
        ("memory", common.memory.map(|memory| memory.to_string())),
        ("label", benchmark.columns.label.clone()),
        ("group", benchmark.columns.group.clone()),
    ];
    each.extend(plain.iter().filter_map(|(name, value)| Some(flag(name, value.as_ref()?))));
    each.extend(arguments.campaign.set.iter().map(|(key, value)| flag("set", &format!("{key}={value}"))));
    each.extend(benchmark.resampled.then(|| "--resample".into()));

    let folder: PathBuf = out.join("slurm");
    let submission = Submission {
        folder: &folder,
        shards,
        threads: common.threads().unwrap_or(1),
        options: &arguments.sbatch,
    };
    let [array, report] =
        submission.submit(&each, &["report".into(), out.clone().into(), flag("data", &data)])?;
    Ok(Report {
        text: format!(
            "Submitted job array {array}, and job {report} for the report. Their logs go to {}",
            folder.display()
        ),
        json: json!({ "array_job": array, "report_job": report, "out": out.to_string_lossy() }),
    })
}
