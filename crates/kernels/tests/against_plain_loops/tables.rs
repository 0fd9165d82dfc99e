//! Quantiles, splits, and the linear algebra of tiles.

use rand::RngExt;
use serilab_core::Random;
use serilab_kernels::quantiles::Interval;
use serilab_kernels::splits::{Node, split};
use serilab_kernels::{Row, WIDEST, tiles};

use crate::{assert_close, cases, features, trials, values};

fn rows(rng: &mut Random, count: usize) -> Vec<Row> {
    (0..count).map(|_| Row(values(rng, WIDEST).try_into().unwrap())).collect()
}

#[test]
fn quantiles_match_sorting() {
    for (set, mut rng, _) in trials(200) {
        let cases = cases(&mut rng, set, 1, true);
        let (start, quantiles) = (rng.random_range(0..cases[0].len()), rng.random_range(1..12));
        let intervals = [Interval { start, steps: cases[0].len() - start, quantiles }];
        for (case, found) in cases
            .iter()
            .zip(features(set, 1, &cases, quantiles, &|signals, sink| signals.quantiles(&intervals, sink)))
        {
            let mut sorted: Vec<f64> = case[start..].iter().map(|&value| value.into()).collect();
            sorted.sort_by(f64::total_cmp);
            let mean = sorted.iter().sum::<f64>() / sorted.len() as f64;
            for (index, found) in found.into_iter().enumerate() {
                let place = (sorted.len() - 1) as f64
                    * if quantiles == 1 { 0.5 } else { index as f64 / (quantiles - 1) as f64 };
                let (low, high) = (sorted[place as usize], sorted[place.ceil() as usize]);
                assert_close(found, low + (high - low) * place.fract() - (index % 2) as f64 * mean);
            }
        }
    }
}

#[test]
fn splits_have_the_entropy_of_their_sides() {
    for (set, mut rng, _) in trials(100) {
        let class_sizes: Vec<usize> = (0..3).map(|_| rng.random_range(1..8)).collect();
        let classes: Vec<usize> = (0..3).flat_map(|class| vec![class; class_sizes[class]]).collect();
        let mut table = rows(&mut rng, 2 * classes.len());
        table.iter_mut().for_each(|row| row.0[5] = 0.7);
        let cases: Vec<u32> = (0..classes.len() as u32).map(|place| 2 * place + 1).collect();
        let draws = [(); WIDEST].map(|()| rng.random());
        let splits = split(set, &table, Node { cases: &cases, class_sizes: &class_sizes }, &draws);
        assert_eq!(splits.impurities.0[5], f32::INFINITY);
        for lane in (0..WIDEST).filter(|&lane| lane != 5) {
            let values: Vec<f64> = cases.iter().map(|&case| table[case as usize].0[lane].into()).collect();
            let (low, high) = values
                .iter()
                .fold((f64::MAX, f64::MIN), |(low, high), &value| (low.min(value), high.max(value)));
            let (threshold, mut counts) = (low + (high - low) * f64::from(draws[lane]), [[0.0; 3]; 2]);
            values
                .iter()
                .zip(&classes)
                .for_each(|(&value, &class)| counts[usize::from(value > threshold)][class] += 1.0);
            let entropy = |side: &[f64; 3]| {
                side.iter()
                    .filter(|&&count| count > 0.0)
                    .map(|count| count * (side.iter().sum::<f64>() / count).log2())
                    .sum::<f64>()
            };
            assert_close(splits.thresholds.0[lane], threshold);
            assert_close(splits.impurities.0[lane], counts.iter().map(entropy).sum());
        }
    }
}

#[test]
fn tiles_multiply_as_matrices_do() {
    for (set, mut rng, _) in trials(4) {
        let (cases, depth, classes) =
            (rng.random_range(17..48usize), rng.random_range(250..300), rng.random_range(1..7));
        let table: Vec<Vec<Row>> = (0..cases.div_ceil(WIDEST)).map(|_| rows(&mut rng, depth)).collect();
        let value = |case: usize, feature: usize| f64::from(table[case / WIDEST][feature].0[case % WIDEST]);

        for (feature, found) in tiles::moments(set, &table, cases).into_iter().enumerate() {
            let mean = (0..cases).map(|case| value(case, feature)).sum::<f64>() / cases as f64;
            assert_close(found.mean, mean);
            assert_close(
                found.variance,
                (0..cases).map(|case| (value(case, feature) - mean).powi(2)).sum::<f64>() / cases as f64,
            );
        }
        // The block of tiles 1 and 0 follows that of tile 0 with itself.
        for (row, found) in tiles::products(set, &table.concat(), depth)[..2 * WIDEST].iter().enumerate() {
            (0..WIDEST).for_each(|other| {
                assert_close(
                    found.0[other],
                    (0..depth).map(|feature| value(row, feature) * value(other, feature)).sum(),
                )
            });
        }
        let weights = values(&mut rng, depth * classes);
        for (class, found) in tiles::scores(set, &table[0], &weights, classes).iter().enumerate() {
            let score = |case| {
                (0..depth)
                    .map(|feature| value(case, feature) * f64::from(weights[feature * classes + class]))
                    .sum()
            };
            (0..WIDEST).for_each(|case| assert_close(found.0[case], score(case)));
        }
        let coefficients = rows(&mut rng, classes * table.len());
        for (index, found) in tiles::weights(set, &table, &coefficients).into_iter().enumerate() {
            let coefficient = |case: usize| {
                f64::from(coefficients[index % classes * table.len() + case / WIDEST].0[case % WIDEST])
            };
            assert_close(
                found,
                (0..table.len() * WIDEST).map(|case| value(case, index / classes) * coefficient(case)).sum(),
            );
        }
    }
}
