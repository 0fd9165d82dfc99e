//! Benchmarks of methods by data sets by runs, which resume where they stopped.

mod appetite;
mod folder;
pub mod resample;
mod trial;

use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serilab_core::text::quoted;

pub use folder::Folder;
pub use trial::Trial;

use crate::archive::{self, Archive};
use crate::comparison::Provenance;
use crate::formats::Columns;
use crate::{Error, Recipe, Result, files};

pub struct Benchmark {
    pub archive: Archive,
    pub datasets: Vec<String>,
    pub columns: Columns,
    /// Complete, and each of another method.
    pub recipes: Vec<Recipe>,
    pub runs: u32,
    /// Whether runs after the first draw a stratified resample. Otherwise only the seed changes.
    pub resampled: bool,
    pub first_seed: u64,
    pub out: Folder,
}

/// One of several parts of a benchmark, counted from 0.
#[derive(Debug, Clone, Copy)]
pub struct Shard {
    pub index: usize,
    pub count: usize,
}

#[derive(Default)]
pub struct Plan {
    /// What is left to run, the longest first.
    pub trials: Vec<Trial>,
    pub done: usize,
    /// The method, data set and run of each trial whose data cannot be used.
    pub hopeless: Vec<((String, String, u32), Error)>,
}

impl Benchmark {
    /// Refuses to add to results that were made in another way.
    pub fn plan(&self, shard: Shard) -> Result<Plan> {
        let mut sources: Vec<(String, Result<PathBuf>)> =
            self.datasets.iter().map(|name| self.locate(name)).collect::<Result<_>>()?;
        if let Some((_, Err(error))) =
            sources.first().filter(|_| sources.iter().all(|(_, source)| source.is_err()))
        {
            return Err(error.clone());
        }
        // Shards are dealt by name and size alone, so that every machine deals them alike whatever is done.
        sources.sort_by_cached_key(|(name, source)| {
            (std::cmp::Reverse(source.as_deref().map_or(0, size)), name.clone())
        });
        let earlier = self.out.earlier()?;
        let plan_of = |(index, (name, source)): (usize, &(String, Result<PathBuf>))| {
            let runs = self.runs as usize;
            let all = self
                .recipes
                .iter()
                .enumerate()
                .flat_map(|(method, recipe)| (0..self.runs).map(move |run| (method, recipe, run)));
            let own = all.filter(|&(method, _, run)| {
                ((method * sources.len() + index) * runs + run as usize) % shard.count == shard.index
            });
            self.plan_dataset(
                name,
                source,
                &own.map(|(_, recipe, run)| (recipe, run)).collect::<Vec<_>>(),
                &earlier,
            )
        };
        // A few at a time, since each is read whole.
        let parts = sources
            .par_iter()
            .enumerate()
            .with_min_len(sources.len().div_ceil(4))
            .map(plan_of)
            .collect::<Result<Vec<Plan>>>()?;
        let mut plan = Plan::default();
        for part in parts {
            plan.done += part.done;
            plan.trials.extend(part.trials);
            plan.hopeless.extend(part.hopeless);
        }
        plan.trials.sort_by(|a, b| b.cost.total_cmp(&a.cost));
        Ok(plan)
    }

    /// The name as its folder spells it, and the folder.
    fn locate(&self, name: &str) -> Result<(String, Result<PathBuf>)> {
        if Path::new(name).file_name().is_none_or(|own| own != name) {
            return Err(Error::new(
                format!("{} is not the name of a data set", quoted(name)),
                "Give its folder with --data, and its name alone.",
            ));
        }
        let source = self.archive.locate(name);
        Ok((source.iter().find_map(|source| source.file_name()?.to_str()).unwrap_or(name).to_owned(), source))
    }

    fn plan_dataset(
        &self,
        name: &str,
        source: &Result<PathBuf>,
        wanted: &[(&Recipe, u32)],
        earlier: &[folder::Earlier],
    ) -> Result<Plan> {
        let mut plan = Plan::default();
        if wanted.is_empty() {
            return Ok(plan);
        }
        let opened = source.clone().and_then(|source| {
            let problem = files::problem(&source, &self.columns)?;
            Ok((source, archive::checksum(&problem).finalize(), trial::splits(&problem)?))
        });
        for runs in wanted.chunk_by(|a, b| a.0 == b.0) {
            let Recipe { method, settings } = runs[0].0.clone();
            let (resampled, first_seed, data) =
                (self.resampled, self.first_seed, opened.as_ref().map_or(0, |opened| opened.1));
            let provenance = Provenance {
                serilab: env!("CARGO_PKG_VERSION").to_owned(),
                settings,
                resampled,
                first_seed,
                data,
            };
            earlier.iter().try_for_each(|result| {
                check(result, &provenance, &method, opened.is_ok() && result.dataset == name)
            })?;
            for &(recipe, run) in runs {
                let (method, dataset) = (method.clone(), name.to_owned());
                match &opened {
                    _ if self.out.result(&method, name, run).is_file() => plan.done += 1,
                    Err(error) => plan.hopeless.push(((method, dataset, run), error.clone())),
                    Ok((source, _, splits)) => {
                        let ((cost, bytes), source, columns) =
                            (appetite::guess(recipe, splits), source.clone(), self.columns.clone());
                        plan.trials.push(Trial {
                            method,
                            dataset,
                            run,
                            source,
                            columns,
                            provenance: provenance.clone(),
                            cost,
                            bytes,
                        });
                    }
                }
            }
        }
        Ok(plan)
    }
}

fn check(earlier: &folder::Earlier, planned: &Provenance, method: &str, same_dataset: bool) -> Result<()> {
    // Some file systems would put both spellings in one folder.
    let same_method = earlier.method == method
        || (cfg!(not(target_os = "linux")) && earlier.method.eq_ignore_ascii_case(method));
    let conflict = match &earlier.provenance {
        Some(provenance) => provenance.conflict(planned, same_method, same_dataset),
        None => same_method.then(|| "another tool".to_owned()),
    };
    conflict.map_or(Ok(()), |conflict| {
        let fix = "Use the same settings, or another folder for --out.";
        Err(Error::new(format!("this result was made with {conflict}"), fix)
            .in_file(&earlier.path.display().to_string()))
    })
}

fn size(folder: &Path) -> u64 {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .filter_map(|entry| Some(fs::metadata(entry.ok()?.path()).ok()?.len()))
        .sum()
}
