//! Separable convolution.

use std::sync::Arc;

use burn::tensor::Tensor;
use burn::tensor::module::conv1d;
use burn::tensor::ops::ConvOptions;
use rayon::prelude::*;
use serilab_kernels::neural::separable::{Separable, Shape};

use super::extension::{Buffer, fused};
use super::{Ops, cases_per_part, cases_per_share, sum_in_order};

impl Ops {
    /// Applies a filter to each channel (`filters` is taps × 1 × channels), and then `mix`.
    pub fn separable(
        self,
        x: Tensor<3>,
        (filters, dilation): (Tensor<3>, usize),
        mix: Tensor<3>,
    ) -> Tensor<3> {
        let ([cases, steps, inputs], taps, outputs) = (x.dims(), filters.dims()[0], mix.dims()[2]);
        let Self::Fused(set) = self else {
            let reach = (taps - 1) * dilation;
            let options =
                ConvOptions::new_with_padding([1], [(reach / 2, reach - reach / 2)], [dilation], inputs);
            let filtered = conv1d(x.swap_dims(1, 2), filters.swap_dims(0, 2), None, options).swap_dims(1, 2);
            return self.convolve(filtered, (mix, &[1]), None, false);
        };
        fused(vec![x, filters, mix], |given| {
            let (x, mut out) = (given[0].clone(), Buffer::zeros([cases, steps, outputs]));
            let separable =
                Separable::new(set, Shape { steps, taps, dilation, inputs, outputs }, &given[1], &given[2]);
            let share = cases_per_share(x.shape()).max(cases_per_part(x.shape())) * steps;
            x.par_chunks(share * inputs)
                .zip(out.par_chunks_mut(share * outputs))
                .for_each(|(x, out)| separable.forward(x, out));
            let pullback = move |gradient: Buffer, wanted: &[bool]| {
                let (mut of_x, part) =
                    (wanted[0].then(|| Buffer::zeros(x.shape())), cases_per_part(x.shape()) * steps);
                let mut rooms: Vec<&mut [f32]> =
                    of_x.iter_mut().flat_map(|of_x| of_x.chunks_mut(part * inputs)).collect();
                rooms.resize_with(x.len().div_ceil(part * inputs), Default::default);
                let parts = x.par_chunks(part * inputs).zip(gradient.par_chunks(part * outputs)).zip(rooms);
                let mut of_filters = sum_in_order(
                    parts.map(|((x, gradient), of_x)| separable.backward(x, gradient, of_x)).collect(),
                );
                let of_mix = Buffer::new([1, inputs, outputs], of_filters.split_off(taps * inputs));
                vec![of_x, Some(Buffer::new([taps, 1, inputs], of_filters)), Some(of_mix)]
            };
            (out, Arc::new(pullback))
        })
    }
}
