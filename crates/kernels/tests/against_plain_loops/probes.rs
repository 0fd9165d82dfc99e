//! MiniRocket, MultiRocket, Hydra, shapelets and words.

use rand::RngExt;
use serilab_core::Random;
use serilab_kernels::InstructionSet;
use serilab_kernels::probes::{GROUP, Measure, Probe, SHAPELET_TAPS};

use crate::{assert_close, cases, features, trials, values};

const CHANNELS: usize = 3;

/// The sum of these channels, or its first difference.
fn read(case: &[f32], channels: &[u32], difference: bool) -> Vec<f64> {
    let steps = case.len() / CHANNELS;
    let sum =
        |step| channels.iter().map(|&channel| f64::from(case[channel as usize * steps + step])).sum::<f64>();
    match difference {
        true if steps == 1 => vec![0.0],
        true => (1..steps).map(|step| sum(step) - sum(step - 1)).collect(),
        false => (0..steps).map(sum).collect(),
    }
}

/// Every window, with `padding` zeros on each side and as many more as one window needs.
fn windows(series: &[f64], taps: usize, dilation: u32, padding: usize) -> Vec<Vec<f64>> {
    let at =
        |place: usize| place.checked_sub(padding).and_then(|step| series.get(step)).copied().unwrap_or(0.0);
    let count = (series.len() + 2 * padding).saturating_sub((taps - 1) * dilation as usize).max(1);
    (0..count).map(|start| (0..taps).map(|tap| at(start + tap * dilation as usize)).collect()).collect()
}

fn deviation(window: &[f64]) -> (f64, f64) {
    let mean = window.iter().sum::<f64>() / window.len() as f64;
    (mean, (window.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / window.len() as f64).sqrt())
}

/// One filter of a group, given its sum and the weights of every tap but the first.
fn respond(window: &[f64], sum: f32, weights: &[f32], filter: usize) -> f64 {
    let weights: Vec<f64> = weights[filter..].iter().step_by(GROUP).map(|&weight| weight.into()).collect();
    let first = f64::from(sum) - weights.iter().sum::<f64>();
    [first].iter().chain(&weights).zip(window).map(|(weight, value)| weight * value).sum()
}

/// Runs two probes in a row, since a probe may reuse what the one before it left.
fn check(
    draw: impl Fn(&mut Random, usize) -> (Measure, Vec<f32>),
    plain: impl Fn(&Probe, &[f32]) -> Vec<f64>,
) {
    for (set, mut rng, equal) in trials(100) {
        let cases = cases(&mut rng, set, CHANNELS, equal);
        let probes = [(); 2].map(|()| {
            let channels: Vec<u32> = (rng.random_range(1..CHANNELS as u32)..CHANNELS as u32).collect();
            let (measure, values) = draw(&mut rng, channels.len());
            Probe {
                channels,
                difference: rng.random(),
                dilation: [1, 3, 60][rng.random_range(0..3)],
                measure,
                values,
            }
        });
        assert!(probes.iter().all(|probe| probe.is_possible(CHANNELS)));
        let count = probes.iter().map(Probe::features).sum();
        for (case, found) in cases
            .iter()
            .zip(features(set, CHANNELS, &cases, count, &|signals, sink| signals.probe(&probes, sink)))
        {
            let expected: Vec<f64> = probes.iter().flat_map(|probe| plain(probe, case)).collect();
            assert_eq!(found.len(), expected.len());
            found.into_iter().zip(expected).for_each(|(found, expected)| assert_close(found, expected));
        }
    }
}

#[test]
fn triples_match_their_definition() {
    let triples: Vec<[usize; 3]> =
        (0..9).flat_map(|a| (a + 1..9).flat_map(move |b| (b + 1..9).map(move |c| [a, b, c]))).collect();
    let draw = |rng: &mut Random, _| {
        let (measure, biases) = (
            Measure::Triple { index: rng.random_range(0..84), trimmed: rng.random(), multi: rng.random() },
            rng.random_range(1..9),
        );
        (measure, values(rng, biases))
    };
    check(draw, |probe, case| {
        let Measure::Triple { index, trimmed, multi } = probe.measure else { unreachable!() };
        let (series, padding) = (read(case, &probe.channels, probe.difference), 4 * probe.dilation as usize);
        let weight = |tap| if triples[index as usize].contains(&tap) { 2.0 } else { -1.0 };
        let outputs: Vec<f64> = windows(
            &series,
            9,
            probe.dilation,
            if trimmed && series.len() > 2 * padding { 0 } else { padding },
        )
        .iter()
        .map(|window| window.iter().enumerate().map(|(tap, value)| weight(tap) * value).sum())
        .collect();
        let pooled = |&bias: &f32| {
            let above: Vec<usize> =
                (0..outputs.len()).filter(|&place| outputs[place] > bias.into()).collect();
            let mean = |term: &dyn Fn(usize) -> f64, none| match above.len() {
                0 => none,
                count => above.iter().map(|&place| term(place)).sum::<f64>() / count as f64,
            };
            let run = above.chunk_by(|a, b| a + 1 == *b).map(<[usize]>::len).max().unwrap_or(0);
            let excess = mean(&|place| outputs[place] - f64::from(bias), 0.0);
            let four = [
                above.len() as f64 / outputs.len() as f64,
                run as f64,
                excess,
                mean(&|place| place as f64, -1.0),
            ];
            four.into_iter().take(if multi { 4 } else { 1 })
        };
        probe.values.iter().flat_map(pooled).collect()
    });
}

#[test]
fn contests_match_their_definition() {
    check(
        |rng, _| (Measure::Contest, values(rng, 8 * GROUP)),
        |probe, case| {
            let (series, mut totals) = (read(case, &probe.channels, probe.difference), [0.0; 2 * GROUP]);
            for window in windows(&series, 9, probe.dilation, 4 * probe.dilation as usize) {
                let response = |filter| respond(&window, 0.0, &probe.values, filter) + 0.0;
                let first_least = |sign: f64| {
                    (0..GROUP).min_by(|&a, &b| (sign * response(a)).total_cmp(&(sign * response(b)))).unwrap()
                };
                totals[2 * first_least(-1.0)] += response(first_least(-1.0));
                totals[2 * first_least(1.0) + 1] += 1.0;
            }
            totals.map(|total: f64| total.max(0.0).sqrt()).to_vec()
        },
    );
}

#[test]
fn a_flat_stretch_at_any_level_is_one_tie_on_every_instruction_set() {
    let weights = values(&mut serilab_core::random(1, "flat", 0), 8 * GROUP);
    let probes = [Probe {
        channels: vec![0],
        difference: false,
        dilation: 1,
        measure: Measure::Contest,
        values: weights,
    }];
    for set in InstructionSet::available() {
        let found = features(set, 1, &[vec![1234.567; 108]], 2 * GROUP, &|signals, sink| {
            signals.probe(&probes, sink)
        });
        assert!(found[0][1] >= 10.0, "the first filter has all 100 ties");
    }
}

#[test]
fn shapelets_match_their_definition() {
    let draw = |rng: &mut Random, channels: usize| {
        let mut values = values(rng, (1 + channels * SHAPELET_TAPS) * GROUP);
        values[..GROUP].iter_mut().for_each(|threshold| *threshold += 14.0 * channels as f32);
        (Measure::Shapelets { scaled: rng.random() }, values)
    };
    check(draw, |probe, case| {
        let of_channel = |&channel: &u32| {
            windows(&read(case, &[channel], probe.difference), SHAPELET_TAPS, probe.dilation, 0)
        };
        let channels: Vec<_> = probe.channels.iter().map(of_channel).collect();
        let pooled = |shapelet: usize| {
            let distance = |place: usize| {
                let mut expected = probe.values[GROUP + shapelet..].iter().step_by(GROUP);
                let of_window = |windows: &Vec<Vec<f64>>| {
                    let scaled = probe.measure == Measure::Shapelets { scaled: true };
                    let (mean, size) = if scaled { deviation(&windows[place]) } else { (0.0, 1.0) };
                    let gaps = windows[place].iter().zip(&mut expected);
                    gaps.map(|(value, &expected)| {
                        ((value - mean) / size.max(1e-30) - f64::from(expected)).abs()
                    })
                    .sum::<f64>()
                };
                channels.iter().map(of_window).sum::<f64>()
            };
            let distances: Vec<f64> = (0..channels[0].len()).map(distance).collect();
            let least = distances.iter().copied().fold(f64::MAX, f64::min);
            let matches =
                distances.iter().filter(|&&distance| distance < probe.values[shapelet].into()).count();
            [least, distances.iter().position(|&distance| distance == least).unwrap() as f64, matches as f64]
        };
        (0..GROUP).flat_map(pooled).collect()
    });
}

#[test]
fn words_match_their_definition() {
    let draw = |rng: &mut Random, _| {
        let taps = rng.random_range(4..13);
        (Measure::Words, values(rng, (taps + 1) * GROUP))
    };
    check(draw, |probe, case| {
        let (series, mut shares) = (read(case, &probe.channels, probe.difference), vec![0.0; 256]);
        let windows = windows(&series, probe.values.len() / GROUP - 1, probe.dilation, 0);
        for window in &windows {
            let is_high = |filter: usize| {
                respond(window, probe.values[GROUP + filter], &probe.values[2 * GROUP..], filter)
                    > f64::from(probe.values[filter]) * deviation(window).1
            };
            shares[(0..GROUP).fold(0, |word, filter| 2 * word + usize::from(is_high(filter)))] +=
                1.0 / windows.len() as f64;
        }
        shares.into_iter().map(f64::sqrt).collect()
    });
}
