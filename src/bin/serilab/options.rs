//! The flags that several commands share.

use std::num::NonZeroU16;
use std::path::PathBuf;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serilab::formats::Columns;
use serilab::{Device, Error, Recipe, Result, SPECS};

#[derive(Args)]
#[command(next_help_heading = "Common options")]
pub struct Common {
    /// Print one JSON object
    #[arg(long, global = true)]
    pub json: bool,
    /// The same seed gives the same result on any number of threads
    #[arg(long, global = true, default_value_t = 0, value_name = "N")]
    pub seed: u64,
    /// Where networks compute; `auto` takes a real graphics card if there is one
    #[arg(long, global = true, default_value = Device::NAMES[0], ignore_case = true, value_parser = device())]
    pub device: Device,
    /// How many threads to use [default: all cores]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<NonZeroU16>,
    /// The ARFF attribute that holds the classes, or `none` [default: the last]
    #[arg(long, global = true, value_name = "COLUMN")]
    label: Option<String>,
    /// The ARFF attribute whose cases are held out together, or `none` [default: one named like "subject"]
    #[arg(long, global = true, value_name = "COLUMN")]
    group: Option<String>,
}

impl Common {
    pub fn start_threads(&self) -> Result<()> {
        let threads = self.threads.map_or(0, |threads| threads.get().into());
        let started =
            rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build_global();
        started.map_err(|error| {
            Error::new(format!("the threads did not start ({error})"), "Try fewer with --threads.")
        })
    }

    pub fn columns(&self) -> Columns {
        Columns { label: self.label.clone(), group: self.group.clone() }
    }
}

#[derive(Args)]
pub struct Training {
    /// The method; `serilab models` lists them
    #[arg(long, default_value = SPECS[0].id, value_name = "NAME")]
    model: String,
    /// A setting of the method; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = setting)]
    set: Vec<(String, String)>,
    /// Where an unfinished network is kept for resuming [default: in your cache folder]
    #[arg(long, value_name = "FOLDER")]
    pub checkpoints: Option<PathBuf>,
}

impl Training {
    /// Checked here, so that a typing mistake is reported before any file is read.
    pub fn recipe(&self) -> Result<Recipe> {
        self.set
            .iter()
            .fold(Recipe::new(&self.model), |recipe, (key, value)| recipe.set(key, value))
            .complete()
    }
}

fn device() -> impl TypedValueParser<Value = Device> {
    PossibleValuesParser::new(Device::NAMES).map(|name| Device::named(&name).unwrap_or_default())
}

pub fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("write a setting as key=value, such as kernels=2000")?;
    Ok((key.trim().to_owned(), value.to_owned()))
}
