//! `serilab study`.

use std::path::PathBuf;

use serilab::archive::Archive;
use serilab::benchmark::Benchmark;
use serilab::comparison::Comparison;
use serilab::fetch::catalogue;
use serilab::study::{self, CLASSIFIERS};
use serilab::{Diagnose, Error, Illustrate, Result, files};
use serilab_core::text::listed;

use super::report;
use crate::campaign::{Campaign, WHOLE};
use crate::options::Common;
use crate::output::{self, Report};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    campaign: Campaign,
    /// The folder with the study's printed tables as CSV [default: `study` beside the archive's folder, if it exists]
    #[arg(long, value_name = "FOLDER")]
    printed: Option<PathBuf>,
}

pub fn run(Arguments { campaign, printed }: &Arguments, common: &Common) -> Result<Report> {
    let archive = Archive::find(campaign.data.clone())?;
    let beside =
        Some(archive.root.join("../study")).filter(|folder| folder.join("study_accuracy.csv").is_file());
    let printed = printed.clone().or(beside).map(|folder| study::printed(&folder)).transpose()?;
    let wanted = catalogue::expand(&if campaign.datasets.is_empty() {
        vec!["study".to_owned()]
    } else {
        campaign.datasets.clone()
    });
    let (datasets, absent): (Vec<_>, Vec<_>) =
        wanted.into_iter().partition(|name| archive.locate(name).is_ok());
    if datasets.is_empty() {
        return Err(Error::new("none of the data sets is here", "Get them with `serilab fetch study`.")
            .in_file(&archive.root.display().to_string()));
    }
    let absent = (!absent.is_empty()).then(|| format!("Not at hand, and so left out: {}.", listed(absent)));
    let unprinted = printed
        .is_none()
        .then(|| "To see the printed values beside these, name their folder with --printed.".to_owned());
    output::notes(absent.iter().chain(&unprinted));

    let benchmark =
        campaign.benchmark(archive, datasets, (&CLASSIFIERS.map(|pair| pair.0), Some("study")), common)?;
    let benchmark = Benchmark { runs: campaign.runs.unwrap_or(study::RUNS), ..benchmark };
    let (tally, out) = (campaign.run(&benchmark, WHOLE, common)?, campaign.out.join("report"));
    let mut results = report::gather(std::slice::from_ref(&campaign.out))?;
    results.notes.extend(absent);
    for name in &benchmark.datasets {
        // A data set that cannot be read has been reported with its runs.
        let path = benchmark.archive.locate(name);
        let Ok(problem) = path.and_then(|path| files::problem(&path, &benchmark.columns)) else { continue };
        let diagnosis = common.run(Diagnose::default(), &problem)?;
        let illustrations = common.run(Illustrate::new(&diagnosis), &problem)?;
        let page = serilab::Report { title: name, diagnosis: &diagnosis, illustrations }.html();
        files::write(&out.join(format!("diagnosis-{name}.html")), page.as_bytes())?;
        results.measures.add(name, &diagnosis);
    }
    let comparison = Comparison::new(&results)?;
    let mut sheets = study::tables(&results, &printed.unwrap_or_default(), &benchmark.datasets);
    sheets.extend(comparison.sheets());
    tally.conclude(
        report::present("The multichannel study, reproduced", &comparison, &sheets, Some(&out))?,
        common,
    )
}
