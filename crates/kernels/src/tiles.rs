//! The linear algebra of a head. A *tile* has a [`Row`] per feature for up to [`WIDEST`] cases.

use fearless_simd::{dispatch, prelude::*};

use crate::neural::product::add_term;
use crate::vector::{clamped, load, store};
use crate::{InstructionSet, Row, WIDEST};

/// Rows taken at a time. They stay in the first cache, and short sums lose little to rounding.
const DEPTH: usize = 256;

/// What is known of one feature after [`moments`].
#[derive(Debug, Clone, Copy)]
pub struct Moments {
    pub mean: f32,
    /// Of the population.
    pub variance: f32,
    /// The share of cases at exactly 0.
    pub zeros: f32,
}

/// Of each feature over `cases`, which fill every tile but the last.
pub fn moments(set: InstructionSet, tiles: &[Vec<Row>], cases: usize) -> Vec<Moments> {
    dispatch!(set.0, simd => moments_with(simd, tiles, cases))
}

#[inline(always)]
fn moments_with<S: Simd>(simd: S, tiles: &[Vec<Row>], cases: usize) -> Vec<Moments> {
    const FEATURES: usize = 64;
    let (zero, share, width) = (S::f32s::splat(simd, 0.0), (cases as f32).recip(), S::f32s::LEN);
    let mut moments = Vec::with_capacity(tiles[0].len());
    // Values are taken from the first case's, so that a large level cancels before anything is squared.
    for (chunk, origins) in tiles[0].chunks(FEATURES).enumerate() {
        let mut totals = [[zero; 3]; FEATURES];
        for first in (0..cases).step_by(width) {
            let exists = S::i32s::from_fn(simd, |lane| (first + lane) as i32).simd_lt(cases as i32);
            let rows = &tiles[first / WIDEST][chunk * FEATURES..];
            for ((totals, row), origin) in totals.iter_mut().zip(rows).zip(origins) {
                let value = load(simd, &row.0, first % WIDEST / width);
                let rise = exists.select(value - origin.0[0], zero);
                totals[0] += rise;
                totals[1] += rise * rise;
                totals[2] += (exists & value.simd_eq(0.0)).select(zero + 1.0, zero);
            }
        }
        for (totals, origin) in totals.iter().zip(origins) {
            let (rise, square) = (totals[0].reduce_sum() * share, totals[1].reduce_sum() * share);
            let (variance, zeros) = ((square - rise * rise).max(0.0), totals[2].reduce_sum() * share);
            moments.push(Moments { mean: origin.0[0] + rise, variance, zeros });
        }
    }
    moments
}

/// What happens to a feature once it is centred and multiplied.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Finish {
    Plain,
    /// What was 0 stays 0.
    Sparse,
    /// z becomes z / √(1 + z²).
    Squashed,
}

pub fn scale(set: InstructionSet, rows: &mut [Row], means: &[f32], factors: &[f32], finish: Finish) {
    dispatch!(set.0, simd => scale_with(simd, rows, means, factors, finish));
}

#[inline(always)]
fn scale_with<S: Simd>(simd: S, rows: &mut [Row], means: &[f32], factors: &[f32], finish: Finish) {
    // Far beyond any real feature, and small enough to square.
    const LIMIT: f32 = 1e15;
    for (row, (&mean, &factor)) in rows.iter_mut().zip(means.iter().zip(factors)) {
        for part in 0..WIDEST / S::f32s::LEN {
            let value = load(simd, &row.0, part);
            let scaled = clamped(simd, (value - mean) * factor, LIMIT);
            let finished = match finish {
                Finish::Plain => scaled,
                Finish::Sparse => value.simd_eq(0.0).select(value, scaled),
                Finish::Squashed => scaled / scaled.mul_add(scaled, 1.0).sqrt(),
            };
            store::<S>(finished, &mut row.0, part);
        }
    }
}

/// The inner products of all lanes, over tiles of `depth` rows each. For tiles a ≥ b in order, the result has a row
/// per lane of a, with the lanes of b.
pub fn products(set: InstructionSet, tiles: &[Row], depth: usize) -> Vec<Row> {
    dispatch!(set.0, simd => products_with(simd, tiles, depth))
}

#[inline(always)]
fn products_with<S: Simd>(simd: S, tiles: &[Row], depth: usize) -> Vec<Row> {
    let count = tiles.len() / depth;
    let mut products = vec![Row::default(); count * (count + 1) / 2 * WIDEST];
    for first in (0..depth).step_by(DEPTH) {
        let part = |tile: usize| &tiles[tile * depth..][first..depth.min(first + DEPTH)];
        let pairs = (0..count).flat_map(|a| (0..=a).map(move |b| (a, b)));
        for ((a, b), block) in pairs.zip(products.chunks_exact_mut(WIDEST)) {
            match S::f32s::LEN {
                16 => add_products::<S, 16, 1>(simd, part(a), part(b), block),
                _ => add_products::<S, 4, 2>(simd, part(a), part(b), block),
            }
        }
    }
    products
}

#[inline(always)]
fn add_products<S: Simd, const ROWS: usize, const VECTORS: usize>(
    simd: S,
    a: &[Row],
    b: &[Row],
    block: &mut [Row],
) {
    let columns = VECTORS * S::f32s::LEN;
    for row in 0..WIDEST / ROWS {
        for column in 0..WIDEST / columns {
            let mut sums = [[S::f32s::splat(simd, 0.0); VECTORS]; ROWS];
            for (a, b) in a.iter().zip(b) {
                add_term(simd, &mut sums, a.0.as_chunks().0[row], &b.0[column * columns..][..columns]);
            }
            for (sums, target) in sums.iter().zip(&mut block[row * ROWS..]) {
                for (vector, &sum) in sums.iter().enumerate() {
                    let place = column * VECTORS + vector;
                    store::<S>(sum + load(simd, &target.0, place), &mut target.0, place);
                }
            }
        }
    }
}

/// A row per class: the tile's features times `weights`, which has the classes of each feature in turn.
pub fn scores(set: InstructionSet, tile: &[Row], weights: &[f32], classes: usize) -> Vec<Row> {
    dispatch!(set.0, simd => scores_with(simd, tile, weights, classes))
}

#[inline(always)]
fn scores_with<S: Simd>(simd: S, tile: &[Row], weights: &[f32], classes: usize) -> Vec<Row> {
    let mut scores = vec![Row::default(); classes];
    for (rows, weights) in tile.chunks(DEPTH).zip(weights.chunks(DEPTH * classes)) {
        for part in 0..WIDEST / S::f32s::LEN {
            // Four classes at a time hide the latency of a multiply-add. A last few repeat the very last.
            for (chunk, scores) in scores.chunks_mut(4).enumerate() {
                let chosen = [0, 1, 2, 3].map(|offset| (4 * chunk + offset).min(classes - 1));
                let mut sums = [S::f32s::splat(simd, 0.0); 4];
                for (row, weights) in rows.iter().zip(weights.chunks_exact(classes)) {
                    for (sum, &class) in sums.iter_mut().zip(&chosen) {
                        *sum = load(simd, &row.0, part).mul_add(weights[class], *sum);
                    }
                }
                for (score, &sum) in scores.iter_mut().zip(&sums) {
                    store::<S>(sum + load(simd, &score.0, part), &mut score.0, part);
                }
            }
        }
    }
    scores
}

/// For each feature and then each class, the sum over cases of the feature times the case's coefficient.
/// `coefficients` has, class after class, a row per tile.
pub fn weights(set: InstructionSet, tiles: &[Vec<Row>], coefficients: &[Row]) -> Vec<f32> {
    dispatch!(set.0, simd => weights_with(simd, tiles, coefficients))
}

#[inline(always)]
fn weights_with<S: Simd>(simd: S, tiles: &[Vec<Row>], coefficients: &[Row]) -> Vec<f32> {
    const FEATURES: usize = 8;
    let (features, classes) = (tiles[0].len(), coefficients.len() / tiles.len());
    let (mut weights, mut gathered) =
        (vec![0.0; features * classes], vec![[Row::default(); FEATURES]; tiles.len()]);
    for (chunk, weights) in weights.chunks_mut(FEATURES * classes).enumerate() {
        for (gathered, tile) in gathered.iter_mut().zip(tiles) {
            gathered.iter_mut().zip(&tile[chunk * FEATURES..]).for_each(|(to, from)| *to = *from);
        }
        for (class, coefficients) in coefficients.chunks_exact(tiles.len()).enumerate() {
            let mut sums = [S::f32s::splat(simd, 0.0); FEATURES];
            for (rows, coefficient) in gathered.iter().zip(coefficients) {
                for part in 0..WIDEST / S::f32s::LEN {
                    for (sum, row) in sums.iter_mut().zip(rows) {
                        *sum = load(simd, &row.0, part).mul_add(load(simd, &coefficient.0, part), *sum);
                    }
                }
            }
            for (weights, sum) in weights.chunks_exact_mut(classes).zip(&sums) {
                weights[class] = sum.reduce_sum();
            }
        }
    }
    weights
}
