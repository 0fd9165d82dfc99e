//! Training an ensemble into a folder that holds all there is to know about the run.

mod tables;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use serde::{Deserialize, Serialize};
use serilab_plots::{Curves, Figure, Theme, View, svg, with_legend};

use crate::files::{Destination, failed};
use crate::settings::Settings;
use crate::{
    Error, Evaluate, Evaluation, Job, Model, News, Problem, Recipe, Result, block_on, figures, files,
};

const MODEL: &str = "model.safetensors";
/// Written last, so a folder that has it is whole.
const RESULT: &str = "result.json";
/// A stopped run goes here, so that it never replaces a finished one.
const STOPPED: &str = "stopped";

pub struct EnsembleRun<'a> {
    pub recipe: &'a Recipe,
    /// Models of the same training cases, whose members come first.
    pub earlier: &'a [Model],
    /// It must have test cases, which are scored at the end and select nothing.
    pub problem: &'a Problem,
    pub folder: PathBuf,
    /// Where the data and the earlier models came from, for the settings file.
    pub origin: Settings,
}

/// What `result.json` holds.
#[derive(Serialize, Deserialize)]
pub struct Finished {
    /// A checksum of the data and the earlier models.
    inputs: u32,
    /// For each member that this run trained, the wall time from its first step to its last.
    pub seconds: Vec<Option<f64>>,
    pub evaluation: Evaluation,
}

impl EnsembleRun<'_> {
    /// The result, if the folder already holds this very run. Refuses a folder with another run in it, unless
    /// that is this one with fewer members.
    pub fn finished(&self, seed: u64) -> Result<Option<Finished>> {
        Ok(self.stored(seed)?.filter(|stored| stored.evaluation.recipe.members() == self.recipe.members()))
    }

    fn stored(&self, seed: u64) -> Result<Option<Finished>> {
        let (path, recipe) = (self.folder.join(RESULT), self.recipe.complete()?);
        if !recipe.is_network() {
            return Err(Error::new(
                format!("`{}` has no members", recipe.method),
                "Choose a network, such as lite-diverse.",
            ));
        }
        if !path.exists() {
            return Ok(None);
        }
        let is_ours = |stored: &Finished| {
            let Evaluation { recipe: theirs, seed: their_seed, .. } = &stored.evaluation;
            let grown = theirs.clone().set("members", recipe.members().max(theirs.members()));
            (grown.complete().ok().as_ref(), *their_seed, stored.inputs)
                == (Some(&recipe), seed, self.inputs())
        };
        let stored = serde_json::from_slice(&files::read(&path)?.bytes).ok().filter(is_ours);
        let refusal = Error::new(
            "it holds a run with other settings or data",
            "Choose another folder, or remove this one.",
        );
        stored.map(Some).ok_or(refusal.in_file(&self.folder.display().to_string()))
    }

    fn inputs(&self) -> u32 {
        let mut checksum = crate::archive::checksum(self.problem);
        self.earlier.iter().for_each(|model| checksum.update(&model.save()));
        checksum.finalize()
    }

    /// Trains the members that the folder lacks, and writes it.
    pub fn run(&self, job: &Job) -> Result<Finished> {
        if self.problem.test.is_none() {
            return Err(Error::new(
                "it has no test split",
                "Add a _TEST file, or cross-validate with `evaluate`.",
            )
            .in_file(&self.problem.data.name));
        }
        let smaller = match self.stored(job.seed())? {
            Some(stored) if stored.evaluation.recipe.members() == self.recipe.members() => return Ok(stored),
            Some(_) => Some(files::model(&self.folder.join(MODEL))?),
            None => None,
        };
        let smaller =
            Vec::from_iter(smaller.filter(|model| model.card().recipe.members() < self.recipe.members()));
        // Finds a folder that cannot be written before the long work.
        destination(&self.folder, RESULT)?;

        let (timed, clock) = timed(job, self.recipe.members());
        let earlier = if smaller.is_empty() { self.earlier } else { &smaller };
        let (evaluation, model) =
            block_on(Evaluate { keep_model: true, ..Evaluate::new(self.recipe.clone()) }.after(
                earlier,
                self.problem,
                &timed,
            ))?;
        let seconds = clock.lock().expect("no member panicked").iter().map(|times| times.1).collect();
        let (finished, stopped) =
            (Finished { inputs: self.inputs(), seconds, evaluation }, self.folder.join(STOPPED));
        if stopped.join(RESULT).exists() {
            fs::remove_dir_all(&stopped).map_err(|error| failed(&stopped, "replaced", &error))?;
        }
        self.write(if finished.evaluation.partial { &stopped } else { &self.folder }, &finished, &model)?;
        Ok(finished)
    }

    fn write(&self, folder: &Path, finished: &Finished, model: &Model) -> Result<()> {
        let Evaluation { recipe, seed, histories, members, .. } = &finished.evaluation;
        for (index, history) in histories.iter().enumerate() {
            let (Some([best, last]), folder) =
                (model.save_member(index), folder.join(format!("member{}", index + 1)))
            else {
                continue;
            };
            let mut losses = figures::learning(std::slice::from_ref(history));
            let accuracy = Curves {
                panels: losses.panels.split_off(losses.panels.len() - 1),
                keys: losses.keys.clone(),
                ..losses
            };
            let texts = [
                ("history.csv", tables::history(history)),
                ("metrics.csv", tables::member(finished, index)),
                ("loss.svg", picture(&losses)),
                ("accuracy.svg", picture(&accuracy)),
            ];
            let files = [("best.safetensors", best), ("last.safetensors", last)]
                .into_iter()
                .chain(texts.map(|(name, text)| (name, text.into())));
            files.into_iter().try_for_each(|(name, bytes)| write(&folder, name, &bytes))?;
        }
        if !members.similarity.is_empty() {
            write(folder, "similarity.svg", picture(&figures::similarity(members)).as_bytes())?;
        }
        let Settings { datasets, data, from, .. } = self.origin.clone();
        let mut settings = Settings::of(recipe, *seed);
        (settings.datasets, settings.data, settings.from) = (datasets, data, from);
        write(folder, "settings.yaml", settings.to_yaml().as_bytes())?;
        write(folder, "metrics.csv", tables::ensemble(members).as_bytes())?;
        write(folder, MODEL, &model.save())?;
        write(folder, RESULT, &serde_json::to_vec(finished).expect("a result is plain data"))
    }
}

/// When each member began, and then how long it took.
type Clock = Arc<Mutex<Vec<(Instant, Option<f64>)>>>;

fn timed(job: &Job, members: usize) -> (Job, Clock) {
    let clock = Arc::new(Mutex::new(vec![(Instant::now(), None); members]));
    let (times, outer) = (clock.clone(), job.meter().clone());
    let listen = move |news| {
        let mut times = times.lock().expect("no member panicked");
        match news {
            News::Began(member) => times[member].0 = Instant::now(),
            News::Ended(member) => times[member].1 = Some(times[member].0.elapsed().as_secs_f64()),
            _ => {}
        }
        outer.tell(news);
    };
    (job.clone().with_news(listen), clock)
}

fn picture(figure: &dyn Figure) -> String {
    svg(&with_legend(figure, &View::new(720.0, Theme::Light)))
}

fn destination(folder: &Path, name: &str) -> Result<Destination> {
    fs::create_dir_all(folder).map_err(|error| failed(folder, "made", &error))?;
    Destination::new(&folder.join(name), &[])
}

fn write(folder: &Path, name: &str, bytes: &[u8]) -> Result<()> {
    destination(folder, name)?.write(bytes)
}
