//! Mutual information between a column and the classes, from nearest neighbours (Ross 2014).

use rand::RngExt;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};
use serilab_core::wire::bulk;
use serilab_core::{Job, Result, Work, random};

use crate::{Sample, Scale};

const NEIGHBOURS: usize = 3;
/// About how many values one task takes.
const TASK_VALUES: usize = 1 << 17;

/// Per cell, in nats.
pub async fn of_cells(sample: &Sample, job: &Job) -> Result<Vec<f64>> {
    let table = sample.table();
    of_columns(sample.targets.clone(), sample.classes, table.ncols(), |case, cell| table[(case, cell)], job)
        .await
}

/// Per step, in nats, with every scaled channel of every case as a row.
pub async fn of_steps(sample: &Sample, scale: &Scale, job: &Job) -> Result<Vec<f64>> {
    let (table, channels, steps) = (sample.table(), sample.channels(), sample.steps());
    let targets = sample.targets.iter().flat_map(|&class| std::iter::repeat_n(class, channels)).collect();
    let value = |row: usize, step: usize| {
        let cell = row % channels * steps + step;
        scale.apply(cell, table[(row / channels, cell)].into()) as f32
    };
    of_columns(targets, sample.classes, steps, value, job).await
}

async fn of_columns(
    targets: Vec<usize>,
    classes: usize,
    columns: usize,
    value: impl Fn(usize, usize) -> f32 + Sync,
    job: &Job,
) -> Result<Vec<f64>> {
    // A class of one row has no neighbour to measure.
    let members = crate::members(&targets, classes);
    let rows: Vec<usize> = (0..targets.len()).filter(|&row| members[targets[row]].len() > 1).collect();
    if rows.is_empty() {
        return Ok(vec![0.0; columns]);
    }
    // At least a cache line of each row, since rows are far apart.
    let width = (TASK_VALUES / rows.len()).max(16);
    let tasks = (0..columns).step_by(width).map(|first| {
        let columns = first..columns.min(first + width);
        let mut values = Vec::with_capacity(rows.len() * columns.len());
        rows.iter().for_each(|&row| values.extend(columns.clone().map(|column| value(row, column))));
        Block { first, values }
    });
    let work =
        Information { targets: rows.iter().map(|&row| targets[row]).collect(), classes, seed: job.seed() };
    Ok(job.map(&work, tasks).await?.concat())
}

#[derive(Serialize, Deserialize)]
pub struct Information {
    targets: Vec<usize>,
    classes: usize,
    seed: u64,
}

/// Adjacent columns, row after row.
#[derive(Serialize, Deserialize)]
pub struct Block {
    first: usize,
    #[serde(with = "bulk")]
    values: Vec<f32>,
}

impl Work for Information {
    type Task = Block;
    type Output = Vec<f64>;

    fn run(&self, block: Block) -> Vec<f64> {
        let rows = self.targets.len();
        let digammas = digammas(rows);
        let width = block.values.len() / rows;
        let column = |column: usize| {
            let values = block.values[column..].iter().step_by(width).copied();
            self.sorted(values, block.first + column).map_or(0.0, |sorted| self.estimate(&sorted, &digammas))
        };
        (0..width).map(column).collect()
    }
}

impl Information {
    /// The values in order with their classes, with ties broken at random. `None` for a constant.
    fn sorted(&self, values: impl Iterator<Item = f32>, column: usize) -> Option<Vec<(f64, usize)>> {
        // Flipping bits makes floats order as integers, which sort several times as fast.
        let ordered = |bits: i32| bits ^ ((bits >> 31) & i32::MAX);
        let key = |(value, &class): (f32, &usize)| {
            (i64::from(ordered((value + 0.0).to_bits().cast_signed())) << 32) | class as i64
        };
        let mut keys: Vec<i64> = values.zip(&self.targets).map(key).collect();
        keys.sort_unstable();
        let pair = |key: i64| {
            (f64::from(f32::from_bits(ordered((key >> 32) as i32).cast_unsigned())), key as u32 as usize)
        };
        let mut sorted: Vec<(f64, usize)> = keys.into_iter().map(pair).collect();
        let (least, most) = (sorted[0].0, sorted[sorted.len() - 1].0);
        if least == most {
            return None;
        }
        let (rng, size) =
            (&mut random(self.seed, "jitter", column as u64), 1e-10 * least.abs().max(most.abs()));
        for tied in sorted.chunk_by_mut(|a, b| b.0 - a.0 <= 20.0 * size) {
            tied.iter_mut().for_each(|(value, _)| *value += size * rng.sample::<f64, _>(StandardNormal));
            if tied.len() > 1 {
                tied.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            }
        }
        Some(sorted)
    }

    fn estimate(&self, sorted: &[(f64, usize)], digammas: &[f64]) -> f64 {
        let mut places = vec![Vec::new(); self.classes];
        sorted.iter().enumerate().for_each(|(place, &(_, class))| places[class].push(place));
        let mut total = 0.0;
        for places in places.iter().filter(|places| !places.is_empty()) {
            let k = NEIGHBOURS.min(places.len() - 1);
            total += places.len() as f64 * (digammas[k] - digammas[places.len()]);
            // A row and its k nearest of the class are k + 1 in a run, which only ever moves right.
            let mut first = 0;
            for (index, &place) in places.iter().enumerate() {
                let gap = |other: usize| (sorted[other].0 - sorted[place].0).abs();
                while first + k < index
                    || first < index
                        && first + k + 1 < places.len()
                        && gap(places[first + k + 1]) < gap(places[first])
                {
                    first += 1;
                }
                let (mut low, mut high) = (places[first], places[first + k]);
                // One end of the run is the kth neighbour. Past the other end, other classes may be nearer.
                let radius = gap(low).max(gap(high));
                if gap(low) > gap(high) {
                    high += reach(sorted.len() - 1 - high, |ahead| gap(high + ahead) < radius);
                } else {
                    low -= reach(low, |behind| gap(low - behind) < radius);
                }
                total -= digammas[high - low];
            }
        }
        (digammas[sorted.len()] + total / sorted.len() as f64).max(0.0)
    }
}

/// The greatest number up to `most` for which `holds`, which is true at 0 and turns false once.
fn reach(most: usize, holds: impl Fn(usize) -> bool) -> usize {
    let (mut known, mut stride) = (0, 1);
    while known + stride <= most && holds(known + stride) {
        known += stride;
        stride *= 2;
    }
    while stride > 1 {
        stride /= 2;
        known += stride * usize::from(known + stride <= most && holds(known + stride));
    }
    known
}

/// ψ(n) at index n, up to a constant that cancels in the estimate.
fn digammas(most: usize) -> Vec<f64> {
    let harmonic = (1..most).scan(0.0, |sum, n| {
        *sum += 1.0 / n as f64;
        Some(*sum)
    });
    [0.0, 0.0].into_iter().chain(harmonic).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn estimate(values: &[f32], targets: &[usize]) -> f64 {
        pollster::block_on(of_columns(targets.to_vec(), 4, 1, |row, _| values[row], &Job::new(0))).unwrap()[0]
    }

    /// The definition, comparing every pair.
    fn plain(values: &[f32], targets: &[usize]) -> f64 {
        let psi = |n: usize| (1..n).map(|term| 1.0 / term as f64).sum::<f64>();
        let size = |row: usize| targets.iter().filter(|&&class| class == targets[row]).count();
        let rows: Vec<usize> = (0..values.len()).filter(|&row| size(row) > 1).collect();
        let term = |&row: &usize| {
            let gap = |&other: &usize| (f64::from(values[other]) - f64::from(values[row])).abs();
            let mut own: Vec<f64> =
                rows.iter().filter(|&&other| targets[other] == targets[row]).map(gap).collect();
            crate::sort(&mut own);
            let k = 3.min(size(row) - 1);
            psi(k) - psi(size(row)) - psi(rows.iter().filter(|other| gap(other) < own[k]).count())
        };
        (psi(rows.len()) + rows.iter().map(term).sum::<f64>() / rows.len() as f64).max(0.0)
    }

    #[test]
    fn equals_the_definition_where_nothing_is_tied() {
        for trial in 0..200 {
            let mut rng = random(4, "test", trial);
            let targets: Vec<usize> = (0..rng.random_range(5..80)).map(|_| rng.random_range(0..4)).collect();
            let values: Vec<f32> = targets
                .iter()
                .map(|&class| class as f32 - 2.0 + rng.sample::<f32, _>(StandardNormal))
                .collect();
            assert!((estimate(&values, &targets) - plain(&values, &targets)).abs() < 1e-9, "trial {trial}");
        }
    }

    #[test]
    fn tied_values_give_the_entropy_that_they_explain() {
        let targets: Vec<usize> = (0..2_000).map(|row| row % 2).collect();
        let of = |value: fn(usize) -> usize| {
            estimate(&(0..2_000).map(|row| value(row) as f32).collect::<Vec<_>>(), &targets)
        };
        assert!((of(|row| row % 2) - 2f64.ln()).abs() < 0.01);
        assert!(of(|row| row % 3) < 0.03 && of(|_| 7) == 0.0);
    }
}
