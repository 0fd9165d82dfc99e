//! `serilab fetch`.

use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;
use serilab::archive::Archive;
use serilab::fetch::{Source, catalogue, fetch};
use serilab::{Error, Result};
use serilab_core::text::{count, listed};

use crate::options::Common;
use crate::output::{self, Report};

#[derive(clap::Args)]
pub struct Arguments {
    /// Data sets, or the lists study, uea30, ucr112 and ucr128
    #[arg(required = true, value_name = "NAME")]
    names: Vec<String>,
    /// Where to put them [default: UCR_ARCHIVE_ROOT, or else in your cache folder]
    #[arg(long, value_name = "FOLDER")]
    data: Option<PathBuf>,
    /// Instead of the usual sources, an address under which each is NAME.zip
    #[arg(long, value_name = "URL")]
    mirror: Option<String>,
    /// Instead of the usual sources, a server that answers as Zenodo does
    #[arg(long, value_name = "URL")]
    zenodo: Option<String>,
}

pub fn run(Arguments { names, data, mirror, zenodo }: &Arguments, common: &Common) -> Result<Report> {
    let chosen: Vec<_> =
        zenodo.clone().map(Source::Zenodo).into_iter().chain(mirror.clone().map(Source::Zips)).collect();
    let (sources, archive, names) = (
        if chosen.is_empty() { Source::usual() } else { chosen },
        Archive::at(data.clone()),
        catalogue::expand(names),
    );
    let style =
        ProgressStyle::with_template("{bar:30} {bytes:>10}  {wide_msg}").expect("the template is valid");
    let bar = ProgressBar::no_length().with_style(style);
    let [mut fetched, mut present, mut failed]: [Vec<String>; 3] = Default::default();
    for (index, name) in names.iter().enumerate() {
        bar.set_message(format!("{name} ({} of {})", index + 1, names.len()));
        let watch = |done, total: Option<u64>| {
            bar.set_length(total.unwrap_or(done));
            bar.set_position(done);
        };
        if archive.locate(name).is_ok() {
            present.push(name.clone());
        } else if let Err(error) = fetch(name, &archive.root, &sources, &watch) {
            bar.suspend(|| output::tell("error", &error.to_string()));
            failed.push(name.clone());
        } else {
            fetched.push(name.clone());
        }
    }
    bar.finish_and_clear();
    let report = Report {
        text: format!(
            "Fetched {}, and {} there already, in {}",
            count(fetched.len(), "data set"),
            present.len(),
            archive.root.display()
        ),
        json: json!({ "fetched": fetched, "present": present, "failed": failed, "data": archive.root.to_string_lossy() }),
    };
    if failed.is_empty() {
        return Ok(report);
    }
    report.print(common.json)?;
    Err(Error::new(
        format!("{} could not be fetched", listed(failed)),
        "The same command fetches only what is missing.",
    ))
}
