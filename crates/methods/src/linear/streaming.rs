//! A head for many cases: softmax regression by Adam, on features that are measured a load at a time.

use std::sync::Arc;

use ndarray::Array2;
use rand::seq::SliceRandom;
use serilab_core::order::sorted;
use serilab_core::{Job, Result, Training, random};
use serilab_kernels::neural::adam::Adam;
use serilab_kernels::{InstructionSet, Row, WIDEST, tiles};

use super::{HeldOut, Linear};
use crate::calibrate::softmax;
use crate::scaler::{Scaler, Scaling};
use crate::table::{Table, weigh};
use crate::transform::Transform;

/// The memory for one load of training features. The validation cases may take half as much again.
const LOAD_BYTES: usize = 512 << 20;
const BATCH: usize = 256;
const VALIDATION_CASES: usize = 2_048;
const RATE: f32 = 1e-4;
const MOST_EPOCHS: usize = 50;
/// Measuring costs far more than learning. So where there are several loads, each is measured only this often and
/// then learned several times in a row, enough for about this many updates in all.
const PASSES: usize = 2;
const LEAST_REPEATS: usize = 3;
const UPDATES: usize = 1_500;
const UPDATES_PER_CHECK: usize = 10;
/// A check is stale unless the loss has fallen by this much, so that an easy task ends too.
const LEAST_GAIN: f64 = 1e-3;
const HALVE_AT_STALE: usize = 6;
const STOP_AT_STALE: usize = 10;

/// The training cases, shuffled, with whole units set aside.
pub struct Split {
    pub learning: Vec<usize>,
    pub validation: Vec<usize>,
}

impl Split {
    pub fn new(train: &Training, seed: u64) -> Self {
        let (cases, rng) = (train.targets.len(), &mut random(seed, "validation", 0));
        let (wanted, mut split) =
            (VALIDATION_CASES.min(cases.div_ceil(5)), Self { learning: vec![], validation: vec![] });
        // Where no group can be spared, single cases must do.
        for mut units in [train.units.clone(), (0..cases).map(|case| vec![case]).collect()] {
            if !split.validation.is_empty() {
                break;
            }
            let mut sizes = train.class_sizes();
            units.shuffle(rng);
            split.learning.clear();
            for unit in units {
                unit.iter().for_each(|&case| sizes[train.targets[case]] -= 1);
                let taken = split.validation.len();
                if taken < wanted
                    && 2 * (taken + unit.len()) <= cases
                    && unit.iter().all(|&case| sizes[train.targets[case]] > 0)
                {
                    split.validation.extend(unit);
                } else {
                    unit.iter().for_each(|&case| sizes[train.targets[case]] += 1);
                    split.learning.extend(unit);
                }
            }
        }
        split.learning.shuffle(rng);
        split.validation.shuffle(rng);
        split
    }

    /// At most `most` cases in their first order, with those that a streaming head validates on among them.
    pub fn sample(mut self, most: usize) -> Vec<usize> {
        let share = (most as u64 * self.validation.len() as u64
            / (self.validation.len() + self.learning.len()) as u64) as usize;
        self.validation.truncate(
            share.max(VALIDATION_CASES.min(most / 4)).max(most.saturating_sub(self.learning.len())),
        );
        self.validation.append(&mut self.learning);
        self.validation.truncate(most);
        self.validation.sort_unstable();
        self.validation
    }
}

fn load_cases(features: usize) -> usize {
    (LOAD_BYTES / 4 / BATCH / features).max(1) * BATCH
}

/// The memory of the features that a fit holds at a time.
pub fn bytes(cases: usize, features: usize) -> f64 {
    4.0 * features as f64 * cases.min(load_cases(features) / 2 * 3) as f64
}

pub async fn fit(
    transform: Transform,
    scaling: Scaling,
    train: &Training,
    job: &Job,
) -> Result<(Linear, HeldOut)> {
    let load_cases = load_cases(transform.features());
    fit_in_loads(transform, scaling, load_cases, train, job).await
}

pub(super) async fn fit_in_loads(
    transform: Transform,
    scaling: Scaling,
    load_cases: usize,
    train: &Training,
    job: &Job,
) -> Result<(Linear, HeldOut)> {
    let Split { learning, mut validation } = Split::new(train, job.seed());
    validation.truncate(VALIDATION_CASES.min(load_cases / 2));
    if validation.is_empty() {
        validation.push(learning[0]);
    }
    let loads = learning.len().div_ceil(load_cases);
    // Equal loads, so that none is learned with too few cases.
    let load_cases = learning.len().div_ceil(loads);
    let repeats = (UPDATES * BATCH / PASSES / learning.len()).clamp(LEAST_REPEATS, MOST_EPOCHS / PASSES);
    let (repeats, passes) = if loads == 1 { (MOST_EPOCHS, 1) } else { (repeats, PASSES) };
    let measure = async |cases: &[usize], job: &Job| {
        let by_length = |batch: &[usize]| {
            sorted(batch.to_vec(), |&a, &b| train.series.steps(a).cmp(&train.series.steps(b)))
        };
        Table::measure(&transform, &train.series, cases.chunks(BATCH).flat_map(by_length).collect(), job)
            .await
    };
    let costs =
        [validation.len(), learning.len(), learning.len() * (passes - 1) / 2].map(|cases| cases as f64);
    let [validating, jobs @ ..] = job.clone().stage("Measuring and weighing patterns").split(costs);
    let mut validation = measure(&validation, &validating).await?;
    let (mut learner, mut scaler) = (Learner::new(transform.features(), train), None);
    'passes: for (pass, this) in jobs[..passes].iter().enumerate() {
        for (index, cases) in learning.chunks(load_cases).enumerate() {
            let [measuring, learning] = this.part(index, loads).split([2.0, 1.0]);
            let mut table = measure(cases, &measuring).await?;
            let scaler = scaler.get_or_insert_with(|| {
                let scaler = Scaler::fit(&table, scaling);
                scaler.apply_to(&mut validation);
                scaler
            });
            scaler.apply_to(&mut table);
            for repeat in 0..repeats {
                let may_stop = pass > 0 || (index + 1 == loads && repeat > 0);
                if !learner.learn(&table, &validation, may_stop, job)? {
                    break 'passes;
                }
                learning.meter().report((repeat + 1) as f64 / repeats as f64);
            }
        }
    }
    learner.check(&validation);
    job.meter().report(1.0);

    learner.parameters = std::mem::take(&mut learner.best.1);
    let mut held_out = Array2::from_elem((train.targets.len(), train.classes), f64::NAN);
    let scores = learner.scores(&validation.tiles, validation.cases.len());
    for (&case, row) in validation.cases.iter().zip(scores.rows()) {
        row.iter().enumerate().for_each(|(class, &score)| held_out[(case, class)] = score);
    }
    let mut weights = learner.parameters;
    let intercepts = weights.split_off(weights.len() - train.classes).into_iter().map(f64::from).collect();
    let scaler = scaler.expect("there is a load");
    Ok((Linear { transform: Arc::new(transform), scaler, weights, intercepts }, held_out))
}

struct Learner<'a> {
    train: &'a Training,
    /// The weights, and then the intercepts.
    parameters: Vec<f32>,
    moments: [Vec<f32>; 2],
    rate: f32,
    updates: usize,
    /// The least validation loss so far, and its parameters.
    best: (f64, Vec<f32>),
    /// The loss at the last check that was not stale, and the checks since.
    mark: f64,
    stale: usize,
}

impl<'a> Learner<'a> {
    fn new(features: usize, train: &'a Training) -> Self {
        let zeros = || vec![0.0; (features + 1) * train.classes];
        let (parameters, moments, best) = (zeros(), [zeros(), zeros()], (f64::INFINITY, zeros()));
        Self { train, parameters, moments, rate: RATE, updates: 0, best, mark: f64::INFINITY, stale: 0 }
    }

    /// One pass over the table. Says whether to go on.
    fn learn(&mut self, table: &Table, validation: &Table, may_stop: bool, job: &Job) -> Result<bool> {
        for (tiles, cases) in table.tiles.chunks(BATCH / WIDEST).zip(table.cases.chunks(BATCH)) {
            self.update(tiles, cases);
            if self.updates.is_multiple_of(UPDATES_PER_CHECK) {
                job.meter().check()?;
                self.check(validation);
                if may_stop && self.stale >= STOP_AT_STALE {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    fn scores(&self, tiles: &[Vec<Row>], cases: usize) -> Array2<f64> {
        let classes = self.train.classes;
        let (weights, intercepts) = self.parameters.split_at(self.parameters.len() - classes);
        let rows: Vec<_> =
            tiles.iter().map(|tile| tiles::scores(InstructionSet::best(), tile, weights, classes)).collect();
        Array2::from_shape_fn((cases, classes), |(case, class)| {
            (rows[case / WIDEST][class].0[case % WIDEST] + intercepts[class]).into()
        })
    }

    fn update(&mut self, tiles: &[Vec<Row>], cases: &[usize]) {
        let (classes, mut errors) = (self.train.classes, softmax(self.scores(tiles, cases.len()), 1.0));
        cases.iter().enumerate().for_each(|(place, &case)| errors[(place, self.train.targets[case])] -= 1.0);
        let slope = |place, class| errors[(place, class)] / BATCH as f64;
        let mut gradient = weigh(tiles, cases.len(), classes, &slope);
        gradient.extend(
            (0..classes).map(|class| (0..cases.len()).map(|place| slope(place, class)).sum::<f64>() as f32),
        );
        self.updates += 1;
        let [means, squares] = &mut self.moments;
        let adam = Adam::at(self.updates as u64, self.rate, |_| 1e-8);
        adam.step(InstructionSet::best(), &gradient, [&mut self.parameters, means, squares]);
    }

    fn check(&mut self, validation: &Table) {
        let chances = softmax(self.scores(&validation.tiles, validation.cases.len()), 1.0);
        let surprise = |(place, &case): (usize, &usize)| {
            -libm::log(chances[(place, self.train.targets[case])].max(1e-30))
        };
        let loss =
            validation.cases.iter().enumerate().map(surprise).sum::<f64>() / validation.cases.len() as f64;
        if loss < self.best.0 {
            self.best = (loss, self.parameters.clone());
        }
        (self.mark, self.stale) =
            if loss < self.mark - LEAST_GAIN { (loss, 0) } else { (self.mark, self.stale + 1) };
        if self.stale == HALVE_AT_STALE {
            self.rate /= 2.0;
        }
    }
}
