//! The diversity penalty (Abdullayev et al. 2025).

use std::sync::Arc;

use burn::tensor::{Tensor, TensorData};
use rayon::prelude::*;
use serilab_kernels::neural::diversity::Penalty;

use super::extension::{Buffer, fused};
use super::{Ops, cases_per_part};

impl Ops {
    /// The penalty on `features`, averaged over cases and references, as 1 × 1 × 1. For each reference,
    /// `references` has where each case's maps begin.
    pub fn penalty(self, features: Tensor<3>, references: &[Vec<&[f32]>], scale: f32) -> Tensor<3> {
        let shape @ [cases, steps, maps] = features.dims();
        let weight = 1.0 / (scale * (cases * references.len()) as f32);
        let Self::Fused(set) = self else { return stock(features, references) * weight };
        fused(vec![features], |given| {
            let (mut gradient, part) = (Buffer::zeros(shape), cases_per_part(shape));
            let pairs = given[0]
                .par_chunks(steps * maps)
                .zip(gradient.par_chunks_mut(steps * maps))
                .enumerate()
                .with_min_len(part);
            let values = pairs.map_init(
                || Penalty::new(set, [steps, maps], references.len()),
                |penalty, (case, (features, gradient))| {
                    penalty.of(features, references.iter().map(|maps| maps[case]), weight, gradient)
                },
            );
            let total = values.collect::<Vec<f32>>().iter().sum::<f32>() * weight;
            let pullback = move |factor: Buffer, _: &[bool]| {
                let factor = factor[0];
                vec![Some(Buffer::new(shape, gradient.iter().map(|slope| factor * slope).collect()))]
            };
            (Buffer::new([1, 1, 1], vec![total]), Arc::new(pullback))
        })
    }
}

fn stock(features: Tensor<3>, references: &[Vec<&[f32]>]) -> Tensor<3> {
    let (shape @ [_, steps, maps], device) = (features.dims(), features.device());
    let upload =
        |values: Vec<f32>, shape: [usize; 3]| Tensor::<3>::from_data(TensorData::new(values, shape), &device);
    let off_diagonal =
        upload((0..maps * maps).map(|index| f32::from(index % (maps + 1) != 0)).collect(), [1, maps, maps]);
    let total = |values: Tensor<3>| values.sum_dim(2).sum_dim(1);
    let against = |cases: &Vec<&[f32]>| {
        let reference = upload(cases.iter().flat_map(|case| &case[..steps * maps]).copied().collect(), shape);
        let products = features.clone().swap_dims(1, 2).matmul(reference) * off_diagonal.clone();
        let entries = total(products.clone().detach().sign().abs());
        // The floor gives the root a gradient of 0 at 0.
        (total(products.square()).clamp_min(1e-30).sqrt() / (entries + 1.0)).sum_dim(0)
    };
    references.iter().map(against).reduce(Tensor::add).expect("there is a reference")
}
