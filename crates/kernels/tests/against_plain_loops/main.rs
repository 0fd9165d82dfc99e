//! Every kernel, on every instruction set at hand, against the definition as a plain `f64` loop.

mod probes;
mod tables;

use rand::RngExt;
use serilab_core::{Random, random};
use serilab_kernels::convolution::{Kernel, pool_alone};
use serilab_kernels::distance::{Candidates, Cost, Query, QueryGroup, Scratch, Warp};
use serilab_kernels::{InstructionSet, Row, Signals, Sink, measure};

fn values(rng: &mut Random, count: usize) -> Vec<f32> {
    (0..count).map(|_| rng.random_range(-2.0..2.0)).collect()
}

/// Up to a vector's worth of cases: of one length in half of the trials.
fn cases(rng: &mut Random, set: InstructionSet, channels: usize, equal: bool) -> Vec<Vec<f32>> {
    let steps = rng.random_range(1..50);
    (0..rng.random_range(1..=set.width()))
        .map(|_| {
            let steps = if equal { steps } else { rng.random_range(1..50) };
            values(rng, channels * steps)
        })
        .collect()
}

fn slices(cases: &[Vec<f32>]) -> Vec<&[f32]> {
    cases.iter().map(Vec::as_slice).collect()
}

/// The features of each case.
fn features(
    set: InstructionSet,
    channels: usize,
    cases: &[Vec<f32>],
    count: usize,
    kernel: &dyn Fn(&Signals, &mut Sink<'_>),
) -> Vec<Vec<f32>> {
    let mut rows = vec![Row::default(); count];
    measure(set, channels, &slices(cases), &mut rows, kernel);
    (0..cases.len()).map(|case| rows.iter().map(|row| row.0[case]).collect()).collect()
}

fn trials(count: u64) -> impl Iterator<Item = (InstructionSet, Random, bool)> {
    InstructionSet::available()
        .into_iter()
        .flat_map(move |set| (0..count).map(move |trial| (set, random(7, "trial", trial), trial % 2 == 0)))
}

#[track_caller]
fn assert_close(found: f32, expected: f64) {
    assert!(
        (f64::from(found) - expected).abs() <= 1e-4 * (1.0 + expected.abs()),
        "{found} is not {expected}"
    );
}

fn plain_outputs(case: &[f32], channels: usize, kernel: &Kernel<'_>) -> Vec<f64> {
    let (steps, taps) = ((case.len() / channels) as isize, kernel.weights.len() / kernel.channels.len());
    let (dilation, padding) = (kernel.dilation as isize, kernel.padding as isize);
    let output = |position: isize| {
        let mut sum = f64::from(kernel.bias);
        for (index, &weight) in kernel.weights.iter().enumerate() {
            let step = position - padding + (index % taps) as isize * dilation;
            if (0..steps).contains(&step) {
                let channel = kernel.channels[index / taps] as isize;
                sum += f64::from(weight) * f64::from(case[(channel * steps + step) as usize]);
            }
        }
        sum
    };
    (0..(steps + 2 * padding - (taps as isize - 1) * dilation).max(1)).map(output).collect()
}

#[test]
fn pooled_convolution_matches_its_definition() {
    for (set, mut rng, equal) in trials(300) {
        let channels = rng.random_range(1..4);
        let cases = cases(&mut rng, set, channels, equal);
        let (taps, dilation) = (7 + 2 * rng.random_range(0..3), rng.random_range(1..8));
        let used: Vec<u32> = (rng.random_range(0..channels as u32)..channels as u32).collect();
        let weights = values(&mut rng, taps * used.len());
        let kernels = [0, (taps - 1) * dilation / 2].map(|padding| Kernel {
            channels: &used,
            weights: &weights,
            bias: 0.3,
            dilation,
            padding,
        });
        let features =
            features(set, channels, &cases, 4, &|signals, sink| signals.pool(&kernels, sink)).concat();
        for (index, pair) in features.chunks(2).enumerate() {
            let outputs = plain_outputs(&cases[index / 2], channels, &kernels[index % 2]);
            assert_close(pair[0], outputs.iter().filter(|&&z| z > 0.0).count() as f64 / outputs.len() as f64);
            assert_close(pair[1], outputs.iter().copied().fold(f64::MIN, f64::max));
            let mut alone = [Row::default(); 2];
            pool_alone(set, (channels, &cases[index / 2]), &[kernels[index % 2]], &mut alone, 3);
            assert_eq!(alone.map(|row| row.0[3]), pair);
        }
    }
}

fn plain_warped(a: &[f32], b: &[f32], channels: usize, warp: Warp) -> f64 {
    let (rows, columns) = (a.len() / channels, b.len() / channels);
    let mut table = vec![vec![f64::INFINITY; columns + 1]; rows + 1];
    table[0][0] = 0.0;
    for i in 0..rows {
        for j in (0..columns).filter(|&j| i.abs_diff(j) <= warp.radius(rows, columns)) {
            let gaps = (0..channels).map(|c| f64::from(a[c * rows + i]) - f64::from(b[c * columns + j]));
            let cost: f64 =
                gaps.map(|gap| if warp.cost == Cost::Squared { gap * gap } else { gap.abs() }).sum();
            table[i + 1][j + 1] = cost + table[i][j].min(table[i][j + 1]).min(table[i + 1][j]);
        }
    }
    table[rows][columns]
}

#[test]
fn warping_is_exact_within_its_limit_and_beyond_it_otherwise() {
    for (set, mut rng, equal) in trials(1500) {
        let channels = rng.random_range(1..4);
        let cases = cases(&mut rng, set, channels, equal);
        let length = if equal { cases[0].len() } else { channels * rng.random_range(1..50) };
        let query = values(&mut rng, length);
        let cost = if rng.random() { Cost::Squared } else { Cost::Absolute };
        let warp = Warp { band: [0.0, 0.1, 0.3, 1.0][rng.random_range(0..4)], cost };
        let expected: Vec<f64> =
            cases.iter().map(|case| plain_warped(&query, case, channels, warp)).collect();
        let least = expected.iter().copied().fold(f64::MAX, f64::min);
        let candidates = Candidates::new(set, channels, &slices(&cases));
        for limit in [f64::INFINITY, expected[0] * 1.001, least * 1.001, least * 0.9] {
            let mut found = vec![limit as f32; cases.len()];
            candidates.warped(&Query::new(channels, &query), warp, &mut found, &mut Scratch::default());
            for (&found, &expected) in found.iter().zip(&expected) {
                if expected <= limit {
                    assert_close(found, expected);
                } else {
                    assert!(f64::from(found) > limit * 0.9999, "{found} passes for within {limit}");
                }
            }
        }
    }
}

#[test]
fn warping_gives_the_worked_example() {
    let candidates = Candidates::new(InstructionSet::best(), 1, &[&[0.0, 0.0, 1.0, 5.0, 2.0]]);
    for (cost, expected) in [(Cost::Absolute, 4.0), (Cost::Squared, 8.0)] {
        let mut distance = [f32::INFINITY];
        let query = Query::new(1, &[0.0, 1.0, 3.0, 2.0, 0.0]);
        candidates.warped(&query, Warp { band: 1.0, cost }, &mut distance, &mut Scratch::default());
        assert_eq!(distance, [expected]);
    }
}

#[test]
fn lockstep_equals_warping_without_a_band() {
    for (set, mut rng, squared) in trials(100) {
        let channels = rng.random_range(1..4);
        let cases = cases(&mut rng, set, channels, true);
        let queries: Vec<_> = (0..3).map(|_| values(&mut rng, cases[0].len())).collect();
        let cost = if squared { Cost::Squared } else { Cost::Absolute };
        let group = QueryGroup::new(channels, &slices(&queries));
        let rows = Candidates::new(set, channels, &slices(&cases)).lockstep(&group, cost);
        for (query, row) in queries.iter().zip(rows) {
            for (case, found) in cases.iter().zip(row) {
                assert_close(found, plain_warped(query, case, channels, Warp { band: 0.0, cost }));
            }
        }
    }
}
