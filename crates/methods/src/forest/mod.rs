//! Extra trees on a transform's features.

mod grow;
mod trees;

use ndarray::Array2;
use serde::{Deserialize, Serialize};
use serilab_core::{Job, Result, Series, Tensors, Training, Work, WorkKind, memory};
use serilab_kernels::WIDEST;

use crate::linear::{HeldOut, weighing};
use crate::transform::{Rows, Transform};
use grow::Grow;
use trees::Trees;

pub const WORK: [WorkKind; 3] =
    [WorkKind::of::<Transform>(), WorkKind::of::<Grow>(), WorkKind::of::<Forest>()];

const TASK_TREES: usize = 10;
const FEWER: &str =
    "Raise `divisor` or lower `depth` for fewer features, or use `auto`, which does that itself.";

/// As work, it gives the class shares of a block of cases.
#[derive(Serialize, Deserialize)]
pub struct Forest {
    transform: Transform,
    trees: Trees,
    classes: usize,
}

pub struct Growth {
    pub trees: usize,
    /// How many features a node tries.
    pub tries: usize,
    /// The cases that the trees take turns to leave out, if any. Each list is in order.
    pub folds: Vec<Vec<usize>>,
}

/// Roughly the multiply-adds that one tree costs for each feature that its nodes try.
pub fn try_cost(cases: usize) -> f64 {
    cases as f64 * (60.0 + 8.0 * f64::from(cases.max(1).ilog2()))
}

impl Forest {
    /// The held-out scores are class shares.
    pub async fn fit(
        transform: Transform,
        growth: Growth,
        train: &Training,
        job: &Job,
    ) -> Result<(Self, HeldOut)> {
        let (series, features, classes) = (&train.series, transform.features(), train.classes);
        let job = job.holding(bytes(series.len(), features), &weighing(series.len(), features), FEWER)?;
        let Growth { trees: wanted, tries, folds } = growth;
        let [measuring, growing] =
            job.split([transform.cost(series), (wanted * tries) as f64 * try_cost(series.len())]);
        let (mut grow, order) = (Grow::new(features, tries, train, folds, job.seed()), series.by_length());
        let tasks = transform.tasks(series, &order);
        let place =
            |index, Rows(rows)| grow.place(tasks.get(index).0, tasks.get(index).1.features.start, &rows);
        measuring.stage("Measuring intervals").run(&transform, tasks.iter(), place).await?;

        let (mut trees, mut held_out) = (Trees::default(), Array2::zeros((series.len(), classes)));
        let batches = (0..wanted).step_by(TASK_TREES).map(|first| first..wanted.min(first + TASK_TREES));
        let keep = |_, (grown, votes): (Trees, Array2<f64>)| {
            trees.append(&grown);
            held_out.iter_mut().zip(&votes).for_each(|(total, vote)| *total += vote);
        };
        growing.stage("Growing trees").run(&grow, batches, keep).await?;
        Ok((Self { transform, trees, classes }, shares(held_out)))
    }

    pub fn transform(&self) -> &Transform {
        &self.transform
    }

    pub fn cost(&self, series: &Series) -> f64 {
        self.transform.cost(series)
    }

    /// The mean class shares of the leaves that each case reaches.
    pub async fn shares(&self, series: &Series, job: &Job) -> Result<Array2<f64>> {
        let cases: Vec<usize> = (0..series.len()).collect();
        let mut votes = Vec::with_capacity(series.len() * self.classes);
        job.run(self, cases.chunks(WIDEST).map(|block| series.select(block)), |_, block| votes.extend(block))
            .await?;
        Ok(shares(Array2::from_shape_vec((series.len(), self.classes), votes).expect("a row per case")))
    }

    pub fn save(&self, tensors: &mut Tensors) {
        self.transform.save(tensors);
        self.trees.save(tensors);
    }

    pub fn load(tensors: &mut Tensors, channels: usize, classes: usize) -> Result<Self> {
        let transform = Transform::load(tensors, channels)?;
        memory::check(bytes(1, transform.features()), "this model", "Use a smaller one.")?;
        Ok(Self { trees: Trees::load(tensors, transform.features(), classes)?, transform, classes })
    }
}

impl Work for Forest {
    type Task = Series;
    type Output = Vec<f64>;

    fn run(&self, cases: Series) -> Vec<f64> {
        let (rows, mut votes) =
            (self.transform.apply(&cases, &self.transform.whole()), vec![0.0; cases.len() * self.classes]);
        for tree in 0..self.trees.count() {
            for (case, votes) in votes.chunks_exact_mut(self.classes).enumerate() {
                self.trees.vote(tree, |feature| rows[feature].0[case], votes);
            }
        }
        votes
    }

    fn task_bytes(&self) -> u64 {
        (4 * WIDEST) as u64 * self.transform.features() as u64
    }
}

/// A row without votes becomes NaN.
fn shares(mut votes: Array2<f64>) -> Array2<f64> {
    for mut row in votes.rows_mut() {
        let total: f64 = row.iter().sum();
        row.iter_mut().for_each(|vote| *vote /= total);
    }
    votes
}

/// The memory of the features. In a browser they are also encoded for the helpers.
pub fn bytes(cases: usize, features: usize) -> f64 {
    let copies = if cfg!(target_family = "wasm") { 3.0 } else { 1.0 };
    4.0 * copies * cases.max(WIDEST) as f64 * features as f64
}
