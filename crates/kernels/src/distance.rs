//! Distances from one series to a vector's worth of others: in lockstep, or under time warping.

use fearless_simd::{dispatch, prelude::*};

use crate::lanes::{Aligned, InstructionSet, Lanes, longest};
use crate::vector::{least, load, store};

/// Rows of the warping table, or lockstep queries, that advance together. They share each load of
/// the candidates, and their sums are independent enough to hide each other's latency.
pub const ROWS: usize = 4;

/// What a difference between two values costs.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cost {
    Squared,
    Absolute,
}

/// Cases laid out for distances: step after step.
pub struct Candidates(Lanes);

/// One series laid out for warping: tiles of `ROWS` steps, with a tile's channels together.
pub struct Query {
    tiles: Vec<[f32; ROWS]>,
    steps: usize,
}

/// Up to `ROWS` series of one length, laid out for lockstep comparison.
pub struct QueryGroup(Vec<[f32; ROWS]>);

/// The settings of dynamic time warping (Sakoe and Chiba 1978).
#[derive(Debug, Clone, Copy)]
pub struct Warp {
    /// The furthest warp, as a fraction of the longer series. The band always reaches the corner.
    pub band: f64,
    pub cost: Cost,
}

/// The row of the warping table that is kept between tiles, reused from call to call.
#[derive(Default)]
pub struct Scratch(Aligned);

impl Warp {
    /// The greatest allowed difference between aligned steps.
    pub fn radius(&self, a: usize, b: usize) -> usize {
        ((self.band * a.max(b) as f64) as usize).max(a.abs_diff(b))
    }
}

impl Query {
    /// Takes the series channel after channel.
    pub fn new(channels: usize, values: &[f32]) -> Self {
        let steps = values.len() / channels;
        let mut tiles = vec![[0.0; ROWS]; steps.div_ceil(ROWS) * channels];
        for (channel, values) in values.chunks_exact(steps).enumerate() {
            for (tile, values) in values.chunks(ROWS).enumerate() {
                tiles[tile * channels + channel][..values.len()].copy_from_slice(values);
            }
        }
        Self { tiles, steps }
    }
}

impl QueryGroup {
    /// Takes each series channel after channel.
    pub fn new(channels: usize, cases: &[&[f32]]) -> Self {
        let mut values = vec![[0.0; ROWS]; longest(channels, cases) * channels];
        for (row, case) in cases.iter().enumerate() {
            for (channel, case) in case.chunks_exact(case.len() / channels).enumerate() {
                for (step, &value) in case.iter().enumerate() {
                    values[step * channels + channel][row] = value;
                }
            }
        }
        Self(values)
    }
}

/// Calls a kernel with its cost and its one-channel form fixed at compile time.
macro_rules! specialised {
    ($lanes:expr, $cost:expr, $kernel:ident($($argument:expr),*)) => {
        dispatch!($lanes.set.0, simd => match ($cost, $lanes.channels) {
            (Cost::Squared, 1) => $kernel(Costs::<_, true, true>(simd), $lanes, $($argument),*),
            (Cost::Squared, _) => $kernel(Costs::<_, true, false>(simd), $lanes, $($argument),*),
            (Cost::Absolute, _) => $kernel(Costs::<_, false, false>(simd), $lanes, $($argument),*),
        })
    };
}

impl Candidates {
    /// Takes at most `set.width()` cases, each given channel after channel.
    pub fn new(set: InstructionSet, channels: usize, cases: &[&[f32]]) -> Self {
        let vectors = longest(channels, cases) * channels;
        Self(Lanes::pack(set, channels, cases, vectors, |channel, step| step * channels + channel))
    }

    /// The summed cost of matching step with step, over the steps that both sides have. Gives a
    /// row per query and an entry per candidate.
    pub fn lockstep(&self, queries: &QueryGroup, cost: Cost) -> [[f32; crate::WIDEST]; ROWS] {
        specialised!(&self.0, cost, lockstep(queries))
    }

    /// Replaces each candidate's entry of `distances` by its least summed cost under warping.
    ///
    /// The entries come in as limits. A distance within its limit is exact; one beyond it may be
    /// reported as any larger value, which lets most of the table be skipped.
    pub fn warped(&self, query: &Query, warp: Warp, distances: &mut [f32], scratch: &mut Scratch) {
        assert_eq!(distances.len(), self.0.lengths.len());
        specialised!(&self.0, warp.cost, warped(query, warp, distances, scratch));
    }
}

#[derive(Clone, Copy)]
struct Costs<S, const SQUARED: bool, const ONE_CHANNEL: bool>(S);

impl<S: Simd, const SQUARED: bool, const ONE_CHANNEL: bool> Costs<S, SQUARED, ONE_CHANNEL> {
    #[inline(always)]
    fn channels(self, lanes: &Lanes) -> usize {
        if ONE_CHANNEL { 1 } else { lanes.channels }
    }

    /// The cost, summed over channels, of each of `rows` against one step of the candidates.
    #[inline(always)]
    fn of(self, rows: &[[f32; ROWS]], step: &[f32]) -> [S::f32s; ROWS] {
        let mut costs = [load(self.0, step, 0); ROWS];
        for (cost, &value) in costs.iter_mut().zip(&rows[0]) {
            let gap = *cost - value;
            *cost = if SQUARED { gap * gap } else { gap.abs() };
        }
        for (row, candidates) in rows[1..].iter().zip(step[S::f32s::LEN..].chunks_exact(S::f32s::LEN)) {
            let candidates = S::f32s::from_slice(self.0, candidates);
            for (cost, &value) in costs.iter_mut().zip(row) {
                let gap = candidates - value;
                *cost = if SQUARED { gap.mul_add(gap, *cost) } else { gap.abs() + *cost };
            }
        }
        costs
    }
}

#[inline(always)]
fn lockstep<S: Simd, const SQUARED: bool, const ONE_CHANNEL: bool>(
    costs: Costs<S, SQUARED, ONE_CHANNEL>,
    lanes: &Lanes,
    queries: &QueryGroup,
) -> [[f32; crate::WIDEST]; ROWS] {
    let channels = costs.channels(lanes);
    let mut totals = [S::f32s::splat(costs.0, 0.0); ROWS];
    for (rows, step) in
        queries.0.chunks_exact(channels).zip(lanes.values().chunks_exact(channels * S::f32s::LEN))
    {
        for (total, cost) in totals.iter_mut().zip(costs.of(rows, step)) {
            *total += cost;
        }
    }
    let mut distances = [[0.0; crate::WIDEST]; ROWS];
    for (row, total) in distances.iter_mut().zip(totals) {
        store::<S>(total, row, 0);
    }
    distances
}

/// Fills the table `ROWS` rows at a time, keeping only the last row. As in EAPrunedDTW (Herrmann
/// and Webb 2021), a cell above the limit is dead and only cells reachable from live ones are
/// computed; here a column lives while it does in any lane.
#[inline(always)]
fn warped<S: Simd, const SQUARED: bool, const ONE_CHANNEL: bool>(
    costs: Costs<S, SQUARED, ONE_CHANNEL>,
    lanes: &Lanes,
    query: &Query,
    warp: Warp,
    distances: &mut [f32],
    scratch: &mut Scratch,
) {
    let (simd, width, channels) = (costs.0, S::f32s::LEN, costs.channels(lanes));
    let columns = lanes.lengths.iter().copied().max().unwrap_or(0);
    let radius_of = |lane: usize| warp.radius(query.steps, lanes.lengths[lane.min(lanes.lengths.len() - 1)]);
    let radii = S::i32s::from_fn(simd, |lane| radius_of(lane) as i32);
    let (narrowest, widest) = (radii.reduce_min() as usize, radii.reduce_max() as usize);
    // Capped so that an unreachable cell, which is infinite, is dead under any limit.
    let limits = S::f32s::from_fn(simd, |lane| distances.get(lane).map_or(-1.0, |limit| limit.min(f32::MAX)));
    let infinite = S::f32s::splat(simd, f32::INFINITY);

    let row = scratch.0.filled(columns * width, f32::INFINITY);
    // The live columns of the row above, and how far that row was written.
    let (mut first, mut end, mut written) = (0, 0, 0);
    let mut corner = S::f32s::splat(simd, 0.0);
    for (tile, rows) in query.tiles.chunks_exact(channels).enumerate() {
        let top = tile * ROWS;
        let height = ROWS.min(query.steps - top);
        let mut diagonal = corner;
        corner = infinite;
        if first + widest < top {
            first = top - widest;
            diagonal = load(simd, row, (first - 1).min(columns - 1));
        }
        let stop = columns.min(top + ROWS + widest);
        let inside = (top + ROWS - 1).saturating_sub(narrowest)..=top + narrowest;
        let mut left = [infinite; ROWS];
        let mut column = first;
        while column < stop {
            let mut cells = costs.of(rows, &lanes.values()[column * channels * width..][..channels * width]);
            if !inside.contains(&column) {
                for (offset, cell) in cells.iter_mut().enumerate() {
                    *cell = radii.simd_ge((top + offset).abs_diff(column) as i32).select(*cell, infinite);
                }
            }
            let above = load(simd, row, column);
            let (mut up, mut up_left) = (above, diagonal);
            for (left, cost) in left.iter_mut().zip(cells) {
                up = cost + least::<S>(least::<S>(up_left, up), *left);
                up_left = std::mem::replace(left, up);
            }
            diagonal = above;
            let bottom = match height {
                ROWS => left[ROWS - 1],
                1 => left[0],
                2 => left[1],
                _ => left[2],
            };
            store::<S>(bottom, row, column);
            column += 1;
            if column > end {
                let best = least::<S>(least::<S>(left[0], left[1]), least::<S>(left[2], left[3]));
                if !best.simd_le(limits).any_true() {
                    break;
                }
            }
        }
        if column < written {
            row[column * width..written * width].fill(f32::INFINITY);
        }
        (end, written) = (column.min(columns), column.min(columns));
        while first < end && !load(simd, row, first).simd_le(limits).any_true() {
            first += 1;
        }
        while first < end && !load(simd, row, end - 1).simd_le(limits).any_true() {
            end -= 1;
        }
        if first >= end {
            distances.fill(f32::INFINITY);
            return;
        }
    }
    for (lane, (distance, &steps)) in distances.iter_mut().zip(&lanes.lengths).enumerate() {
        // Columns left of the live ones still hold earlier rows.
        *distance = if steps > first { row[(steps - 1) * width + lane] } else { f32::INFINITY };
    }
}
