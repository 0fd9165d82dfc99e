//! The flags of the commands that run a benchmark, and running one under a progress bar.

use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressStyle};
use serilab::archive::Archive;
use serilab::benchmark::{Benchmark, Folder, Shard};
use serilab::{Error, Recipe, Result};
use serilab_core::text::{count, quoted};

use crate::options::{Common, setting};
use crate::{output, workers};

pub const WHOLE: Shard = Shard { index: 0, count: 1 };

#[derive(clap::Args)]
pub struct Campaign {
    /// The archive's folder [default: UCR_ARCHIVE_ROOT, or else where `fetch` puts data sets]
    #[arg(long, value_name = "FOLDER")]
    pub data: Option<PathBuf>,
    /// Data sets, or the lists study, uea30, ucr112 and ucr128 [default: all that are there]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub datasets: Vec<String>,
    /// The methods [default: auto, or for `study` its six]
    #[arg(long, visible_alias = "model", value_name = "M,N", value_delimiter = ',')]
    pub models: Vec<String>,
    /// A setting for every method that has it, or as METHOD.KEY=VALUE for one; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = setting)]
    pub set: Vec<(String, String)>,
    /// Runs of each method on each data set [default: 1, or for `study` 10]
    #[arg(long, value_name = "R", value_parser = clap::value_parser!(u32).range(1..=1_000))]
    pub runs: Option<u32>,
    /// The folder of results
    #[arg(long, value_name = "FOLDER", default_value = "results")]
    pub out: PathBuf,
}

/// How many runs were made, were there already, and failed.
#[derive(Default, serde::Serialize)]
pub struct Tally {
    pub ran: usize,
    pub skipped: usize,
    pub failed: usize,
}

impl Campaign {
    /// `usual` gives the methods where the flags name none, and `preset` is for those that have one.
    pub fn benchmark(
        &self,
        archive: Archive,
        datasets: Vec<String>,
        (usual, preset): (&[&str], Option<&str>),
        common: &Common,
    ) -> Result<Benchmark> {
        let named: Vec<&str> =
            self.models.iter().map(|name| name.trim()).filter(|name| !name.is_empty()).collect();
        let mut recipes: Vec<Recipe> = Vec::new();
        for name in if named.is_empty() { usual } else { &named } {
            let spec = serilab::spec(name)?;
            if recipes.iter().all(|recipe| recipe.method != spec.id) {
                let preset = preset.filter(|_| spec.params.iter().any(|param| param.key == serilab::PRESET));
                recipes.push(
                    preset
                        .into_iter()
                        .fold(Recipe::new(spec.id), |recipe, preset| recipe.set(serilab::PRESET, preset)),
                );
            }
        }
        // Settings for one method win over those for all.
        let (own, shared): (Vec<_>, Vec<_>) = self.set.iter().partition(|(key, _)| key.contains('.'));
        for (full, value) in shared.into_iter().chain(own) {
            let (method, key) =
                full.split_once('.').map_or((None, full.as_str()), |(method, key)| (Some(method), key));
            let takes = |recipe: &&mut Recipe| {
                let has_key = serilab::spec(&recipe.method).is_ok_and(|spec| {
                    serilab::params(spec).iter().any(|param| param.key.eq_ignore_ascii_case(key))
                });
                has_key && method.is_none_or(|method| method.eq_ignore_ascii_case(&recipe.method))
            };
            if recipes.iter_mut().filter(takes).map(|recipe| *recipe = recipe.clone().set(key, value)).count()
                == 0
            {
                return Err(Error::new(
                    format!("none of these methods has the setting {}", quoted(full)),
                    "`serilab models` lists their settings.",
                ));
            }
        }
        Ok(Benchmark {
            archive,
            datasets,
            columns: common.columns(),
            recipes: recipes.iter().map(Recipe::complete).collect::<Result<_>>()?,
            runs: self.runs.unwrap_or(1),
            resampled: false,
            first_seed: common.seed(),
            out: Folder(self.out.clone()),
        })
    }

    pub fn run(&self, benchmark: &Benchmark, shard: Shard, common: &Common) -> Result<Tally> {
        let plan = benchmark.plan(shard)?;
        std::fs::create_dir_all(&self.out)
            .map_err(|error| serilab::files::failed(&self.out, "written", &error))?;
        let style = ProgressStyle::with_template("{bar:30} {percent:>3}%  {eta:>3} left  {wide_msg}")
            .expect("the template is valid");
        let (total, all_costs) = (
            plan.trials.len() + plan.hopeless.len(),
            plan.trials.iter().map(|trial| trial.cost).sum::<f64>(),
        );
        let (bar, mut tally, mut told) = (
            ProgressBar::new(1 << 40).with_style(style),
            Tally { skipped: plan.done, ..Tally::default() },
            Vec::new(),
        );
        let mut finish = |(method, dataset, run): (&str, &str, u32), outcome: Result<String>| {
            benchmark.out.record((method, dataset, run), &outcome)?;
            *(if outcome.is_ok() { &mut tally.ran } else { &mut tally.failed }) += 1;
            if let Some(message) = outcome
                .err()
                .map(|error| format!("{method} on {dataset}: {error}"))
                .filter(|message| !told.contains(message))
            {
                bar.suspend(|| output::tell("error", told.push_mut(message)));
            }
            bar.set_message(format!("{} of {}", tally.ran + tally.failed, count(total, "run")));
            Ok(())
        };
        for ((method, dataset, run), error) in plan.hopeless {
            finish((&method, &dataset, run), Err(error))?;
        }
        let memory = common.memory().unwrap_or_else(crate::machine::spare_memory).min(i64::MAX as u64) as i64;
        let outcome = workers::run(plan.trials, memory, common, &mut |trial, outcome| {
            bar.inc((trial.cost / all_costs * (1_u64 << 40) as f64) as u64);
            finish((&trial.method, &trial.dataset, trial.run), outcome)
        });
        bar.finish_and_clear();
        outcome.map(|()| tally)
    }
}

impl Tally {
    /// Prints the report before it fails, so that what did work is seen.
    pub fn conclude(&self, report: output::Report, common: &Common) -> Result<output::Report> {
        if self.failed == 0 {
            return Ok(report);
        }
        report.print(common.json)?;
        Err(Error::new(
            format!("{} failed", count(self.failed, "run")),
            "Mend what is reported above. The same command then makes only those.",
        ))
    }
}
