//! The fused operations against burn's stock ones, in value and in every gradient, at every vector width.

use burn::tensor::{Device, Tensor, TensorData};
use rand::RngExt;
use rand::seq::IndexedRandom;
use serilab_core::{Random, random};
use serilab_kernels::InstructionSet;

use super::{Ops, Pool};
use crate::conventions::Conventions;

fn noise(rng: &mut Random, shape: [usize; 3]) -> Tensor<3> {
    let values: Vec<f32> = (0..shape.iter().product()).map(|_| rng.random_range(-1.0..1.0)).collect();
    Tensor::from_data(TensorData::new(values, shape), &Device::flex())
}

fn assert_close(found: &Tensor<3>, expected: &Tensor<3>, what: &str) {
    assert_eq!(found.dims(), expected.dims(), "{what}");
    let [found, expected] =
        [found, expected].map(|tensor| tensor.to_data().iter::<f32>().collect::<Vec<_>>());
    let size = expected.iter().fold(0.1_f32, |size, value| size.max(value.abs()));
    for (index, (found, expected)) in found.into_iter().zip(expected).enumerate() {
        assert!((found - expected).abs() <= 1e-4 * size, "{what}: {found} is not {expected} at {index}");
    }
}

/// Compares the outputs, and the gradients of a random weighting of them.
fn check(rng: &mut Random, inputs: &[Tensor<3>], operation: impl Fn(Ops, &[Tensor<3>]) -> Tensor<3>) {
    let plain = operation(Ops::Stock, inputs);
    // Rounding decides which side of a ReLU's corner an output near 0 is on, so those get no weight.
    let weighting = noise(rng, plain.dims()).mask_fill(plain.abs().lower_elem(1e-2), 0.0);
    let results = |ops| {
        let inputs: Vec<_> = inputs.iter().map(|input| input.clone().autodiff().require_grad()).collect();
        let output = operation(ops, &inputs);
        let gradients = (output.clone() * weighting.clone().autodiff()).sum().backward();
        let gradients = inputs.iter().map(|input| input.grad(&gradients).unwrap());
        [output.without_autodiff()].into_iter().chain(gradients).collect::<Vec<_>>()
    };
    let (expected, shapes) = (results(Ops::Stock), inputs.iter().map(Tensor::dims).collect::<Vec<_>>());
    for set in InstructionSet::available() {
        for (index, (found, expected)) in results(Ops::Fused(set)).iter().zip(&expected).enumerate() {
            assert_close(found, expected, &format!("result {index} of {shapes:?} on {} lanes", set.width()));
        }
    }
}

fn data_shape(rng: &mut Random) -> [usize; 3] {
    let steps = *[1, 2, 3, 7, 16, 30, 51, 131, 420].choose(rng).unwrap();
    [rng.random_range(1..=(1700 / steps).min(20)), steps, *[1, 3, 6, 16, 24, 32, 64].choose(rng).unwrap()]
}

#[test]
fn convolutions_match() {
    let lengths: [&[usize]; 10] = [&[1], &[2], &[3], &[4], &[5], &[7], &[8], &[11], &[3, 1], &[40, 20, 10]];
    for seed in 0..120 {
        let rng = &mut random(seed, "convolve", 0);
        let (shape, taps, relu) = (data_shape(rng), lengths[seed as usize % lengths.len()], rng.random());
        let filters = *[1, 5, 16, 20, 32, 64].choose(rng).unwrap();
        let shapes = [shape, [taps.iter().sum(), shape[2], filters], [1, 1, taps.len() * filters]];
        let inputs = shapes.map(|shape| noise(rng, shape));
        let given = rng.random_range(2..=3);
        check(rng, &inputs[..given], |ops, given| {
            ops.convolve(given[0].clone(), (given[1].clone(), taps), given.get(2).cloned(), relu)
        });
    }
}

#[test]
fn normalisation_matches() {
    for seed in 0..60 {
        let rng = &mut random(seed, "normalise", 0);
        let (shape, relu, given) = (data_shape(rng), rng.random(), rng.random_range(2..=3));
        let inputs = [noise(rng, shape) * 3.0 + 10.0, noise(rng, [2, 1, shape[2]]), noise(rng, shape)];
        let run = |ops: Ops, given: &[Tensor<3>], known| {
            ops.normalise(given[0].clone(), (given[1].clone(), known, 1e-3), given.get(2).cloned(), relu)
        };
        check(rng, &inputs[..given], |ops, given| run(ops, given, None).values);
        let (fused, known) = (Ops::Fused(InstructionSet::best()), Some(noise(rng, [2, 1, shape[2]]).abs()));
        assert_close(&run(fused, &inputs, None).moments, &run(Ops::Stock, &inputs, None).moments, "moments");
        assert_close(
            &run(fused, &inputs, known.clone()).values,
            &run(Ops::Stock, &inputs, known).values,
            "known",
        );
    }
}

#[test]
fn pooling_matches_even_with_ties() {
    for seed in 0..60 {
        let rng = &mut random(seed, "pool", 0);
        let shape = data_shape(rng);
        let size = rng.random_range(1..=shape[1].min(5));
        let pools = [Pool { size, stride: size, padding: 0 }, Pool { size: 3, stride: 1, padding: 1 }];
        let (x, pool) = ((noise(rng, shape) * 4.0).round(), pools[seed as usize % 2]);
        check(rng, &[x], |ops, given| ops.max_pool(given[0].clone(), pool));
    }
}

#[test]
fn lstms_match() {
    for seed in 0..40 {
        let rng = &mut random(seed, "lstm", 0);
        let shape = [rng.random_range(1..20), rng.random_range(1..40), *[1, 6, 64].choose(rng).unwrap()];
        let units = *[1, 7, 16, 100].choose(rng).unwrap();
        let inputs = [noise(rng, shape) * 3.0, noise(rng, [1, units + shape[2] + 1, 4 * units]) * 0.2];
        check(rng, &inputs, |ops, given| ops.lstm(given[0].clone(), given[1].clone()));
    }
}

#[test]
fn separable_convolutions_match() {
    for seed in 0..80 {
        let rng = &mut random(seed, "separable", 0);
        let ([cases, steps, channels], dilation) = (data_shape(rng), rng.random_range(1..=4));
        let (inputs, taps) = (channels + seed as usize % 2, *[1, 2, 5, 10, 20, 40].choose(rng).unwrap());
        let shapes =
            [[cases, steps, inputs], [taps, 1, inputs], [1, inputs, *[3, 32, 64].choose(rng).unwrap()]];
        let inputs = shapes.map(|shape| noise(rng, shape));
        check(rng, &inputs, |ops, given| {
            ops.separable(given[0].clone(), (given[1].clone(), dilation), given[2].clone())
        });
    }
}

fn every_form() -> impl Iterator<Item = Ops> {
    InstructionSet::available().into_iter().map(Ops::Fused).chain([Ops::Stock])
}

/// The penalty and its gradient, for references given case after case.
fn penalty(ops: Ops, shape: [usize; 3], features: &[f32], references: &[Vec<f32>]) -> (f32, Vec<f32>) {
    let features = Tensor::<3>::from_data(TensorData::new(features.to_vec(), shape), &Device::flex())
        .autodiff()
        .require_grad();
    let references: Vec<Vec<&[f32]>> = references
        .iter()
        .map(|maps| (0..shape[0]).map(|case| &maps[case * shape[1] * shape[2]..]).collect())
        .collect();
    let value = ops.penalty(features.clone(), &references, 40.0);
    let gradient = features.grad(&value.clone().backward()).unwrap();
    (value.into_scalar(), gradient.to_data().iter().collect())
}

#[test]
fn the_penalty_has_its_check_value_and_no_gradient_at_zero() {
    for ops in every_form() {
        // The maps (1, 2) and (3, 4), against (1, 0) and (1, 1).
        let (value, _) = penalty(ops, [1, 2, 2], &[1.0, 3.0, 2.0, 4.0], &[vec![1.0, 1.0, 0.0, 1.0]]);
        assert!((value - 0.0353553).abs() < 1e-7, "{ops:?}: {value}");
        let (value, gradient) = penalty(ops, [1, 2, 2], &[1.0, 0.0, 0.0, 1.0], &[vec![1.0, 0.0, 0.0, 1.0]]);
        assert!(value < 1e-12 && gradient == [0.0; 4], "{ops:?}: {gradient:?}");
    }
}

#[test]
fn the_penalty_and_its_gradient_are_pytorchs() {
    #[derive(serde::Deserialize)]
    struct Fixture {
        shape: [usize; 3],
        features: Vec<f32>,
        references: Vec<Vec<f32>>,
        penalty: f32,
        gradient: Vec<f32>,
    }
    let fixture: Fixture = serde_json::from_str(include_str!("penalty.json")).unwrap();
    for ops in every_form() {
        let (value, gradient) = penalty(ops, fixture.shape, &fixture.features, &fixture.references);
        assert!(
            (value / fixture.penalty - 1.0).abs() < 1e-5 && gradient.len() == fixture.gradient.len(),
            "{ops:?}: {value}"
        );
        assert!(
            gradient
                .iter()
                .zip(&fixture.gradient)
                .all(|(found, expected)| (found - expected).abs() <= 1e-5 * expected.abs()),
            "{ops:?}"
        );
    }
}

#[test]
fn penalties_match() {
    for seed in 0..30 {
        let rng = &mut random(seed, "penalty", 0);
        let [cases, steps, maps] = data_shape(rng);
        let shape = [cases, steps, maps.clamp(2, 32)];
        let mut values = || noise(rng, shape).clamp_min(0.0).to_data().iter().collect::<Vec<f32>>();
        let (features, references) = (values(), (0..=seed % 4).map(|_| values()).collect::<Vec<_>>());
        let (expected, slopes) = penalty(Ops::Stock, shape, &features, &references);
        for ops in every_form() {
            let (found, gradient) = penalty(ops, shape, &features, &references);
            let mut pairs = gradient.iter().zip(&slopes).chain([(&found, &expected)]);
            assert!(
                pairs.all(|(found, expected)| (found - expected).abs() <= 1e-4 * expected.abs() + 1e-12),
                "{ops:?} {shape:?}"
            );
        }
    }
}

#[test]
fn adam_follows_its_definition() {
    let rng = &mut random(0, "adam", 0);
    let (start, gradients) = (noise(rng, [1, 1, 70_001]), [(); 4].map(|()| noise(rng, [1, 1, 70_001])));
    let (mut expected, mut mean, mut square) = (start.clone(), start.zeros_like(), start.zeros_like());
    for (step, gradient) in (1..).zip(gradients.clone()) {
        (mean, square) = (mean * 0.9 + gradient.clone() * 0.1, square * 0.999 + gradient.square() * 0.001);
        let rate = 0.1 * (1.0 - 0.999_f64.powi(step)).sqrt() / (1.0 - 0.9_f64.powi(step));
        expected = expected - mean.clone() * rate / (square.clone().sqrt() + 1e-7);
    }
    for ops in every_form() {
        let state = [start.clone(), start.zeros_like(), start.zeros_like()];
        let [found, ..] = (1..)
            .zip(gradients.clone())
            .fold(state, |state, (step, gradient)| ops.adam(state, gradient, 0.1, step, Conventions::Keras));
        assert_close(&found, &expected, &format!("{ops:?}"));
    }
}
