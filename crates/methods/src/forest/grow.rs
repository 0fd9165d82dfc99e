//! Growing extremely randomised trees (Geurts et al. 2006).
//!
//! The features are shuffled once and dealt into tiles of one vector's width. A node draws whole tiles, so it
//! tries many features in one pass over its cases.

use std::ops::Range;

use ndarray::Array2;
use rand::RngExt;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};
use serilab_core::order::ranking;
use serilab_core::wire::bulk;
use serilab_core::{Random, Training, Work, random};
use serilab_kernels::splits::{Node, split};
use serilab_kernels::{InstructionSet, Row, WIDEST};

use super::trees::Trees;

/// The uniform numbers from which a tile takes a run for its thresholds.
const DRAWS: usize = 1 << 14;

#[derive(Serialize, Deserialize)]
pub struct Grow {
    /// Tile after tile, with a row per case.
    #[serde(with = "bulk")]
    table: Vec<Row>,
    /// Where each feature is, counting lanes tile after tile, and the reverse.
    #[serde(with = "bulk")]
    slots: Vec<u32>,
    #[serde(with = "bulk")]
    features: Vec<u32>,
    #[serde(with = "bulk")]
    draws: Vec<f32>,
    targets: Vec<usize>,
    classes: usize,
    /// The cases that the trees take turns to leave out, if any.
    folds: Vec<Vec<usize>>,
    tries: usize,
    seed: u64,
}

impl Grow {
    pub fn new(features: usize, tries: usize, train: &Training, folds: Vec<Vec<usize>>, seed: u64) -> Self {
        let rng = &mut random(seed, "tiles", 0);
        let mut shuffled: Vec<usize> = (0..features).collect();
        shuffled.shuffle(rng);
        let mut slots = vec![0; features];
        shuffled.iter().enumerate().for_each(|(slot, &feature)| slots[feature] = slot as u32);
        Self {
            table: vec![Row::default(); features.div_ceil(WIDEST) * train.targets.len()],
            slots,
            features: shuffled.iter().map(|&feature| feature as u32).collect(),
            draws: (0..DRAWS + WIDEST).map(|_| rng.random()).collect(),
            targets: train.targets.clone(),
            classes: train.classes,
            folds,
            tries,
            seed,
        }
    }

    /// Stores the features from `first` on, for these cases.
    pub fn place(&mut self, cases: &[usize], first: usize, rows: &[Row]) {
        for (row, &slot) in rows.iter().zip(&self.slots[first..]) {
            let (tile, lane) =
                (&mut self.table[slot as usize / WIDEST * self.targets.len()..], slot as usize % WIDEST);
            cases.iter().zip(row.0).for_each(|(&case, value)| tile[case].0[lane] = value);
        }
    }

    fn value(&self, feature: usize, case: usize) -> f32 {
        let slot = self.slots[feature] as usize;
        self.table[slot / WIDEST * self.targets.len() + case].0[slot % WIDEST]
    }

    /// `cases` is in order of class, and splitting keeps it so.
    fn grow(&self, mut cases: Vec<u32>, rng: &mut Random, trees: &mut Trees) {
        let mut tiles: Vec<u32> = (0..self.slots.len().div_ceil(WIDEST) as u32).collect();
        let (mut waiting, mut class_sizes, mut right) =
            (vec![(0..cases.len(), None)], Vec::new(), Vec::new());
        trees.begin();
        while let Some((range, parent)) = waiting.pop() {
            if let Some(branch) = parent {
                trees.turn_right(branch);
            }
            let cases = &mut cases[range.clone()];
            let classes = || cases.chunk_by(|&a, &b| self.targets[a as usize] == self.targets[b as usize]);
            class_sizes.clear();
            class_sizes.extend(classes().map(<[u32]>::len));
            let Some((feature, threshold)) =
                self.best_split(Node { cases, class_sizes: &class_sizes }, &mut tiles, rng)
            else {
                let share = |class: &[u32]| {
                    (self.targets[class[0] as usize], class.len() as f32 / cases.len() as f32)
                };
                trees.leaf(classes().map(share));
                continue;
            };
            right.clear();
            for index in 0..cases.len() {
                if self.value(feature, cases[index] as usize) <= threshold {
                    cases[index - right.len()] = cases[index];
                } else {
                    right.push(cases[index]);
                }
            }
            let left = cases.len() - right.len();
            cases[left..].copy_from_slice(&right);
            waiting.push((range.start + left..range.end, Some(trees.branch(feature, threshold))));
            waiting.push((range.start..range.start + left, None));
        }
    }

    fn best_split(&self, node: Node<'_>, tiles: &mut [u32], rng: &mut Random) -> Option<(usize, f32)> {
        if node.class_sizes.len() == 1 {
            return None;
        }
        let (set, cases, first_lane) =
            (InstructionSet::best(), self.targets.len(), rng.random_range(0..WIDEST as u32));
        let (mut best, mut least, mut tries) = (None, f32::INFINITY, self.tries);
        for drawn in 0..tiles.len() {
            tiles.swap(drawn, rng.random_range(drawn as u32..tiles.len() as u32) as usize);
            let (tile, draws) = (tiles[drawn] as usize, &self.draws[rng.random::<u32>() as usize % DRAWS..]);
            let splits = split(set, &self.table[tile * cases..][..cases], node, draws.first_chunk()?);
            for lane in (0..WIDEST).map(|lane| (lane + first_lane as usize) % WIDEST) {
                let impurity = splits.impurities.0[lane];
                if impurity < least {
                    least = impurity;
                    best = Some((self.features[tile * WIDEST + lane] as usize, splits.thresholds.0[lane]));
                }
                tries -= usize::from(impurity < f32::INFINITY);
                if tries == 0 {
                    return best;
                }
            }
            // Nothing beats two pure sides, and any others have at least two bits.
            if least < 1.0 {
                break;
            }
        }
        best
    }
}

impl Work for Grow {
    type Task = Range<usize>;
    /// The trees, and the sum of their votes on the cases that they left out.
    type Output = (Trees, Array2<f64>);

    fn run(&self, numbers: Range<usize>) -> Self::Output {
        let by_class = ranking(self.targets.len(), &|a, b| self.targets[a].cmp(&self.targets[b]));
        let (mut trees, mut votes) = (Trees::default(), Array2::zeros((self.targets.len(), self.classes)));
        for (tree, number) in numbers.enumerate() {
            let left_out = self.folds.get(number % self.folds.len().max(1)).map_or(&[][..], Vec::as_slice);
            let kept = by_class.iter().filter(|case| left_out.binary_search(case).is_err());
            self.grow(
                kept.map(|&case| case as u32).collect(),
                &mut random(self.seed, "tree", number as u64),
                &mut trees,
            );
            for &case in left_out {
                let votes = votes.row_mut(case).into_slice().expect("contiguous rows");
                trees.vote(tree, |feature| self.value(feature, case), votes);
            }
        }
        (trees, votes)
    }
}
