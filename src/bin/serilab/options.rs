//! The flags that several commands share.

use std::num::NonZeroU16;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serilab::formats::Columns;
use serilab::{Device, Error, Result};

#[derive(Clone, Args)]
#[command(next_help_heading = "Common options")]
pub struct Common {
    /// Print one JSON object
    #[arg(long, global = true)]
    pub json: bool,
    /// The same seed gives the same result on any number of threads [default: 0]
    #[arg(long, global = true, value_name = "N")]
    pub seed: Option<u64>,
    /// Where networks compute; `auto` takes a real graphics card if there is one [default: auto]
    #[arg(long, global = true, ignore_case = true, value_parser = device())]
    pub device: Option<Device>,
    /// How many threads to use [default: all cores]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<NonZeroU16>,
    /// Refuse a job that needs more memory [default: all of it]. A benchmark's runs share this much [default: three
    /// quarters of what is free]
    #[arg(long, global = true, value_name = "GB")]
    pub memory: Option<f64>,
    /// The column that holds the classes, `folder`, the file's `name`, or `none` [default: a guess]
    #[arg(long, global = true, value_name = "COLUMN")]
    label: Option<String>,
    /// The column whose cases are held out together, or `none` [default: one named like "subject"]
    #[arg(long, global = true, value_name = "COLUMN")]
    group: Option<String>,
}

impl Common {
    pub fn start_threads(&self) -> Result<()> {
        let threads = self.threads().unwrap_or(0);
        let started =
            rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build_global();
        started.map_err(|error| {
            Error::new(format!("the threads did not start ({error})"), "Try fewer with --threads.")
        })
    }

    pub fn threads(&self) -> Option<usize> {
        self.threads.map(|threads| threads.get().into())
    }

    /// In bytes.
    pub fn memory(&self) -> Option<u64> {
        self.memory.map(|gigabytes| (gigabytes * 1e9) as u64)
    }

    pub fn seed(&self) -> u64 {
        self.seed.unwrap_or(0)
    }

    pub fn columns(&self) -> Columns {
        Columns { label: self.label.clone(), group: self.group.clone() }
    }
}

fn device() -> impl TypedValueParser<Value = Device> {
    PossibleValuesParser::new(Device::NAMES).map(|name| Device::named(&name).unwrap_or_default())
}

pub fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write a setting as key=value, such as kernels=2000")?;
    Ok((key.trim().to_owned(), value.to_owned()))
}
