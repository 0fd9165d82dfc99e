use std::sync::Arc;

use pollster::block_on;
use rand::RngExt;
use serilab_core::{argmax, random};

use super::*;
use crate::calibrate::softmax;
use crate::transform::Means;

/// Cases in order of class, each of 400 normal values whose mean is -0.05 or 0.05.
fn shifted(seed: u64, cases: usize, group_size: usize) -> Training {
    let (rng, targets) =
        (&mut random(seed, "test", 0), (0..cases).map(|case| 2 * case / cases).collect::<Vec<_>>());
    let value = |case: usize, _, _| {
        rng.sample::<f32, _>(rand_distr::StandardNormal) + 0.1 * targets[case] as f32 - 0.05
    };
    let series = Arc::new(Series::from_fn([cases, 1, 400], value));
    let units = (0..cases).collect::<Vec<_>>().chunks(group_size).map(<[usize]>::to_vec).collect();
    Training { series, targets, classes: 2, units, earlier: Vec::new() }
}

#[test]
fn streaming_nears_the_bayes_rule_in_one_load_or_many() {
    let (train, test, job) = (shifted(1, 12_000, 1), shifted(2, 4_000, 1), Job::new(0));
    for load_cases in [16_384, 4_096] {
        let (transform, scaling) =
            (Transform::Means(Means { channels: 1, segments: 400 }), Scaling::Standard { first_sparse: 400 });
        let (linear, held_out) =
            block_on(streaming::fit_in_loads(transform, scaling, load_cases, &train, &job)).unwrap();
        assert_eq!(held_out.column(0).iter().filter(|score| !score.is_nan()).count(), 2_048);
        let chances = softmax(block_on(linear.scores(&test.series, &job)).unwrap(), 1.0);
        let right = chances
            .rows()
            .into_iter()
            .zip(&test.targets)
            .filter(|&(row, &class)| argmax(row) == class)
            .count();
        // The classes are two deviations apart, so no rule beats Φ(1) = 0.841.
        assert!((0.81..0.86).contains(&(right as f64 / 4e3)), "{right} in loads of {load_cases}");
    }
}

#[test]
fn validation_takes_whole_groups_but_never_a_whole_class() {
    for seed in 0..20 {
        let train = shifted(1, 120, 20);
        let Split { learning, validation } = Split::new(&train, seed);
        assert_eq!((learning.len(), validation.len()), (80, 40));
        assert!(learning.iter().all(|case| validation.iter().all(|other| case / 20 != other / 20)));

        let Split { learning, validation } = Split::new(&shifted(1, 120, 60), seed);
        assert!(
            validation.len() == 24
                && learning.iter().any(|&case| case < 60)
                && learning.iter().any(|&case| case >= 60)
        );
        assert!(Split::new(&train, seed).sample(500).into_iter().eq(0..120));
    }
}

#[test]
fn the_head_is_chosen_by_the_size_of_the_table() {
    let of = |cases, group_size| Training {
        targets: vec![0; cases],
        units: (0..cases).collect::<Vec<_>>().chunks(group_size).map(<[usize]>::to_vec).collect(),
        ..shifted(1, 2, 1)
    };
    assert!(ridge::suits(&of(7_494, 1), 20_000) && ridge::suits(&of(100_000, 1), 1_000));
    assert!(
        !ridge::suits(&of(10_000, 1), 9_996)
            && !ridge::suits(&of(3_000, 1), 400_000)
            && !ridge::suits(&of(100_000, 10_000), 1_000)
    );
}
