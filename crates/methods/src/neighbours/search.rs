//! Finding the nearest training cases of each query.

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use serilab_core::{Job, Result, Series, Work};
use serilab_kernels::distance::{Candidates, Cost, Query, QueryGroup, ROWS, Scratch, Warp};
use serilab_kernels::{InstructionSet, WIDEST};

/// Value comparisons that make a task worth its overhead.
const TASK_COST: f64 = 2e7;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub enum Metric {
    Lockstep,
    Warped { band: f64, independent: bool },
}

#[derive(Serialize, Deserialize)]
pub struct Search {
    train: Arc<Series>,
    metric: Metric,
    squared: bool,
    k: usize,
    /// Laid out by each worker on first use, for its own vector width.
    #[serde(skip)]
    blocks: OnceLock<Vec<Block>>,
}

/// A vector's worth of training cases.
struct Block {
    cases: Vec<usize>,
    /// One for each set of channels that is compared together.
    parts: Vec<Candidates>,
}

impl Search {
    pub fn new(train: Arc<Series>, metric: Metric, squared: bool, k: usize) -> Self {
        Self { train, metric, squared, k, blocks: OnceLock::new() }
    }

    /// The same kind of search among other cases.
    pub fn among(&self, cases: Arc<Series>, k: usize) -> Self {
        Self::new(cases, self.metric, self.squared, k)
    }

    pub fn train(&self) -> &Series {
        &self.train
    }

    /// Per query, its `k` nearest training cases in order, each after its distance. Of equally near cases, the first wins.
    pub async fn nearest(&self, queries: &Series, job: &Job) -> Result<Vec<Vec<(f32, usize)>>> {
        let columns = match self.metric {
            Metric::Lockstep => 1.0,
            Metric::Warped { band, .. } => 1.0 + band * self.train.length_range().1 as f64,
        };
        let groups =
            (TASK_COST / (ROWS as f64 * columns * self.train.values().len() as f64)).clamp(1.0, 64.0);
        let cases: Vec<usize> = (0..queries.len()).collect();
        let tasks = cases.chunks(ROWS * groups as usize).map(|cases| queries.select(cases));
        Ok(job.map(self, tasks).await?.concat())
    }

    fn cost(&self) -> Cost {
        if self.squared { Cost::Squared } else { Cost::Absolute }
    }

    /// How many channels are compared together.
    fn part_channels(&self) -> usize {
        match self.metric {
            Metric::Warped { independent: true, .. } => 1,
            _ => self.train.channels(),
        }
    }

    /// The values of one part of each case.
    fn part<'a>(&self, series: &'a Series, cases: &[usize], part: usize) -> Vec<&'a [f32]> {
        let of_case = |&case| {
            let size = series.steps(case) * self.part_channels();
            &series.case_values(case)[part * size..][..size]
        };
        cases.iter().map(of_case).collect()
    }

    fn parts(&self) -> std::ops::Range<usize> {
        0..self.train.channels() / self.part_channels()
    }

    fn blocks(&self) -> &[Block] {
        self.blocks.get_or_init(|| {
            let set = InstructionSet::best();
            let block = |cases: &[usize]| {
                let pack =
                    |part| Candidates::new(set, self.part_channels(), &self.part(&self.train, cases, part));
                Block { cases: cases.to_vec(), parts: self.parts().map(pack).collect() }
            };
            self.train.by_length().chunks(set.width()).map(block).collect()
        })
    }

    /// Per block, the lockstep distances of up to `ROWS` queries.
    fn lockstep(&self, queries: &Series, cases: &[usize]) -> Vec<[[f32; WIDEST]; ROWS]> {
        let mut distances = vec![[[0.0; WIDEST]; ROWS]; self.blocks().len()];
        for part in self.parts() {
            let group = QueryGroup::new(self.part_channels(), &self.part(queries, cases, part));
            for (block, totals) in self.blocks().iter().zip(&mut distances) {
                let found = block.parts[part].lockstep(&group, self.cost());
                totals
                    .as_flattened_mut()
                    .iter_mut()
                    .zip(found.as_flattened())
                    .for_each(|(total, add)| *total += add);
            }
        }
        distances
    }

    /// Offers `best` the warped distances to a block, skipping what cannot get in.
    fn warp(&self, block: &Block, query: &[Query], warp: Warp, best: &mut Best, scratch: &mut Scratch) {
        let (mut totals, mut found) = ([0.0; WIDEST], [0.0; WIDEST]);
        let (totals, found) = (&mut totals[..block.cases.len()], &mut found[..block.cases.len()]);
        // The slack keeps rounding in the subtraction from ruling out a tie.
        let limit = best.limit() * (1.0 + 1e-5);
        for (candidates, query) in block.parts.iter().zip(query) {
            found.iter_mut().zip(&*totals).for_each(|(left, total)| *left = limit - total);
            candidates.warped(query, warp, found, scratch);
            totals.iter_mut().zip(&*found).for_each(|(total, add)| *total += add);
            if totals.iter().all(|&total| total > limit) {
                return;
            }
        }
        best.offer(&block.cases, totals);
    }
}

impl Work for Search {
    type Task = Series;
    type Output = Vec<Vec<(f32, usize)>>;

    fn run(&self, queries: Series) -> Self::Output {
        let (blocks, mut scratch) = (self.blocks(), Scratch::default());
        let mut nearest = Vec::with_capacity(queries.len());
        for cases in (0..queries.len()).collect::<Vec<_>>().chunks(ROWS) {
            let lockstep = self.lockstep(&queries, cases);
            for (row, &case) in cases.iter().enumerate() {
                let distances = blocks
                    .iter()
                    .zip(&lockstep)
                    .map(|(block, rows)| (block, &rows[row][..block.cases.len()]));
                let mut best = Best { k: self.k, found: Vec::with_capacity(self.k + 1) };
                if let Metric::Warped { band, .. } = self.metric {
                    // Starting with the blocks that are close in lockstep tightens the limit early.
                    let closest = |distances: &[f32]| distances.iter().copied().fold(f32::INFINITY, f32::min);
                    let mut order: Vec<_> =
                        distances.map(|(block, distances)| (closest(distances), block)).collect();
                    order.sort_unstable_by_key(|(distance, _)| distance.to_bits());
                    let pack = |part| Query::new(self.part_channels(), self.part(&queries, &[case], part)[0]);
                    let query: Vec<Query> = self.parts().map(pack).collect();
                    for (_, block) in order {
                        self.warp(block, &query, Warp { band, cost: self.cost() }, &mut best, &mut scratch);
                    }
                } else {
                    distances.for_each(|(block, distances)| best.offer(&block.cases, distances));
                }
                nearest.push(best.found);
            }
        }
        nearest
    }
}

/// The `k` nearest cases so far, in order.
struct Best {
    k: usize,
    found: Vec<(f32, usize)>,
}

impl Best {
    /// The distance beyond which a case cannot get in.
    fn limit(&self) -> f32 {
        self.found.get(self.k - 1).map_or(f32::INFINITY, |last| last.0)
    }

    fn offer(&mut self, cases: &[usize], distances: &[f32]) {
        for (&case, &distance) in cases.iter().zip(distances) {
            if distance <= self.limit() {
                self.found
                    .insert(self.found.partition_point(|&other| other < (distance, case)), (distance, case));
                self.found.truncate(self.k);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use serilab_core::random;

    use super::*;

    /// Small whole numbers, so that sums are exact and ties are common.
    fn walks(seed: u64, cases: usize, equal: bool) -> Series {
        let (mut rng, mut series) = (random(seed, "walks", 0), Series::new(2));
        for _ in 0..cases {
            let steps = if equal { 9 } else { rng.random_range(3..14) };
            series.push(&(0..2 * steps).map(|_| f32::from(rng.random_range(0..3u8))).collect::<Vec<_>>());
        }
        series
    }

    fn unpruned(channels: usize, a: &[f32], b: &[f32], band: f64) -> f32 {
        let (warp, mut distance) = (Warp { band, cost: Cost::Squared }, [f32::INFINITY]);
        let candidate = Candidates::new(InstructionSet::best(), channels, &[b]);
        candidate.warped(&Query::new(channels, a), warp, &mut distance, &mut Scratch::default());
        distance[0]
    }

    #[test]
    fn the_pruned_search_finds_what_comparing_every_pair_finds() {
        let warped = |independent| (Metric::Warped { band: 0.3, independent }, 0.3, independent, false);
        for (metric, band, independent, equal) in
            [(Metric::Lockstep, 0.0, false, true), warped(false), warped(true)]
        {
            let (train, queries) = (Arc::new(walks(1, 70, equal)), walks(2, 23, equal));
            for k in [1, 5, 70] {
                let search = Search::new(train.clone(), metric, true, k);
                let found = pollster::block_on(search.nearest(&queries, &Job::new(0))).unwrap();
                for (query, found) in found.iter().enumerate() {
                    let apart = |case, channel| {
                        unpruned(1, queries.channel(query, channel), train.channel(case, channel), band)
                    };
                    let distance = |case| match independent {
                        true => apart(case, 0) + apart(case, 1),
                        false => unpruned(2, queries.case_values(query), train.case_values(case), band),
                    };
                    let mut expected: Vec<usize> = (0..train.len()).collect();
                    expected.sort_by_cached_key(|&case| distance(case) as u32);
                    assert_eq!(
                        found.iter().map(|near| near.1).collect::<Vec<_>>(),
                        expected[..k],
                        "{metric:?}, k = {k}"
                    );
                }
            }
        }
    }
}
