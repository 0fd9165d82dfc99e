//! Settings and training cases, checked and turned into what the training loop needs.

use serde::{Deserialize, Serialize};
use serilab_core::text::count;
use serilab_core::{Error, Job, Params, Result, Training, folds};

use super::schedule::Rules;
use crate::architectures::{Architecture, Design};
use crate::graph::Graph;

#[derive(Serialize, Deserialize)]
pub struct Plan {
    pub design: Design,
    pub rules: Rules,
    /// The job's, and each member's own.
    pub seed: u64,
    pub member_seeds: Vec<u64>,
    pub batch: usize,
    pub keeps_best: bool,
    pub measures_statistics: bool,
    /// Set where members are trained in turn, each to differ from the earlier ones.
    pub diversity: Option<Diversity>,
    pub targets: Vec<usize>,
    /// The cases to learn from, and those that only judge each epoch.
    pub learned: Vec<usize>,
    pub set_aside: Vec<usize>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Diversity {
    pub scale: f32,
    /// The epochs in which a later member is still moving away from the others, and so cannot be kept.
    pub unqualified: usize,
}

impl Plan {
    pub fn new(architecture: Architecture, params: &Params, train: &Training, job: &Job) -> Result<Self> {
        let seed = job.seed();
        let design = Design::new(
            architecture,
            params,
            [train.series.steps(0), train.series.channels(), train.classes],
        );
        let set_aside = set_aside(train, params.number("validation"), seed)?;
        let learned: Vec<usize> =
            (0..train.targets.len()).filter(|case| set_aside.binary_search(case).is_err()).collect();
        let batch = match params.integer("batch") {
            0 => (learned.len() / 10).clamp(1, 64),
            batch => batch.min(learned.len()),
        };
        let graph = design.graph();
        check_memory(&graph, batch, job)?;
        let [epochs, plateau, patience] = ["epochs", "plateau", "patience"].map(|key| params.integer(key));
        let number = |key, usual| if params.has(key) { params.number(key) as f32 } else { usual };
        let rules = Rules {
            epochs,
            rate: params.number("rate") as f32,
            plateau,
            patience,
            factor: number("factor", 0.5),
            floor: number("floor", 1e-4),
            unqualified: 0,
            weights: [number("task_weight", 1.0), number("penalty_weight", 0.0)],
            conventions: design.conventions,
        };
        let diversity = params.has("scale").then(|| Diversity {
            scale: params.number("scale") as f32,
            unqualified: ((params.number("qualify") * epochs as f64).round() as usize).min(epochs - 1),
        });
        // Members past the list get numbers that no list can hold.
        let (listed, offset) =
            if params.has("seeds") { (params.list("seeds"), 1 << 32) } else { (&[][..], 0) };
        let member_seed = |index: usize| listed.get(index).map_or(offset + index as u64, |&seed| seed.into());
        Ok(Self {
            design,
            rules,
            seed,
            member_seeds: (0..params.integer("members")).map(member_seed).collect(),
            batch,
            keeps_best: params.choice("keep") == "best",
            measures_statistics: graph.statistics.size() > 0 && params.choice("statistics") == "measured",
            diversity,
            targets: train.targets.clone(),
            learned,
            set_aside,
        })
    }

    pub fn steps_per_epoch(&self) -> u64 {
        self.learned.len().div_ceil(self.batch) as u64
    }

    /// The rules for one member. The first of a diverse ensemble is a plain one.
    pub fn rules(&self, member: usize) -> Rules {
        let unqualified = self.diversity.filter(|_| member > 0).map_or(0, |diversity| diversity.unqualified);
        Rules { unqualified, ..self.rules }
    }
}

/// About `share` of the cases, in order: stratified, in whole groups, and never all that there is of a class.
fn set_aside(train: &Training, share: f64, seed: u64) -> Result<Vec<usize>> {
    const PARTS: usize = 100;
    if share == 0.0 {
        return Ok(Vec::new());
    }
    let parts = ((1.0 / share).round() as usize).min(PARTS);
    let fold = folds::stratified(&train.targets, train.units.clone(), parts, seed).swap_remove(0);
    let mut left = vec![0_usize; train.classes];
    train.targets.iter().for_each(|&class| left[class] += 1);
    let mut chosen = Vec::new();
    for unit in train.units.iter().filter(|unit| fold.binary_search(&unit[0]).is_ok()) {
        let classes = || unit.iter().map(|&case| train.targets[case]);
        classes().for_each(|class| left[class] -= 1);
        match classes().all(|class| left[class] > 0) {
            true => chosen.extend(unit),
            false => classes().for_each(|class| left[class] += 1),
        }
    }
    chosen.sort_unstable();
    if chosen.is_empty() {
        let problem = "no case can be set aside without leaving a class with nothing to learn from";
        return Err(Error::new(problem, "Set `validation` to 0, or add cases or groups."));
    }
    Ok(chosen)
}

fn check_memory(graph: &Graph, batch: usize, job: &Job) -> Result<()> {
    let fix = match (1..batch).rev().find(|&batch| graph.bytes(batch) as f64 <= job.spare_bytes()) {
        Some(fitting) => format!("Set `batch` to {fitting} or less."),
        None => "Use shorter series, or another method.".to_owned(),
    };
    let what = format!("training this network on {} at a time", count(batch, "case"));
    job.holding(graph.bytes(batch) as f64, &what, &fix).map(drop)
}
