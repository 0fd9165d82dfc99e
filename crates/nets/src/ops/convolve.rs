//! Convolutions of several lengths side by side, with bias and ReLU.

use std::sync::Arc;

use burn::tensor::module::conv1d;
use burn::tensor::ops::ConvOptions;
use burn::tensor::{Tensor, activation};
use rayon::prelude::*;
use serilab_kernels::InstructionSet;
use serilab_kernels::neural::filters::{self, Band, Filters, Shape};

use super::extension::{Buffer, fused};
use super::{Ops, cases_per_part, cases_per_share, sum_in_order};

impl Ops {
    /// `weights` is taps × inputs × filters, for one length of `taps` after another. The result has the
    /// filters of each length in turn, and as many steps as `x`.
    pub fn convolve(
        self,
        x: Tensor<3>,
        (weights, taps): (Tensor<3>, &'static [usize]),
        bias: Option<Tensor<3>>,
        relu: bool,
    ) -> Tensor<3> {
        let Self::Fused(set) = self else { return stock(x, (weights, taps), bias, relu) };
        fused([x, weights].into_iter().chain(bias).collect(), |inputs| {
            let convolution = Convolution { set, taps, x: inputs[0].clone(), weights: inputs[1].clone() };
            let out = convolution.forward(inputs.get(2), relu);
            let rectified = relu.then(|| out.clone());
            (
                out,
                Arc::new(move |gradient, wanted| {
                    convolution.backward(gradient, rectified.as_deref(), wanted)
                }),
            )
        })
    }
}

fn stock(
    x: Tensor<3>,
    (weights, taps): (Tensor<3>, &[usize]),
    bias: Option<Tensor<3>>,
    relu: bool,
) -> Tensor<3> {
    let ([cases, steps, inputs], [_, _, filters], mut first) = (x.dims(), weights.dims(), 0);
    let branch = |&taps: &usize| {
        let weights = weights.clone().narrow(0, first, taps);
        first += taps;
        if taps == 1 {
            return x
                .clone()
                .reshape([1, cases * steps, inputs])
                .matmul(weights)
                .reshape([cases, steps, filters]);
        }
        let options = ConvOptions::new_with_padding([1], [((taps - 1) / 2, taps / 2)], [1], 1);
        conv1d(x.clone().swap_dims(1, 2), weights.swap_dims(0, 2), None, options).swap_dims(1, 2)
    };
    let out = bias.into_iter().fold(Tensor::cat(taps.iter().map(branch).collect(), 2), Tensor::add);
    if relu { activation::relu(out) } else { out }
}

struct Convolution {
    set: InstructionSet,
    taps: &'static [usize],
    x: Buffer,
    weights: Buffer,
}

impl Convolution {
    /// Each length's shape, weights and place among the outputs.
    fn branches(&self) -> impl Iterator<Item = (Shape, &[f32], Band)> {
        let ([_, steps, inputs], [_, _, outputs], mut rest) =
            (self.x.shape(), self.weights.shape(), &*self.weights);
        self.taps.iter().enumerate().map(move |(index, &taps)| {
            let weights = rest.split_off(..taps * inputs * outputs).expect("there are weights for every tap");
            (
                Shape { steps, taps, inputs, outputs },
                weights,
                Band { first: index * outputs, channels: self.width() },
            )
        })
    }

    fn width(&self) -> usize {
        self.taps.len() * self.weights.shape()[2]
    }

    fn forward(&self, bias: Option<&Buffer>, relu: bool) -> Buffer {
        let ([cases, steps, inputs], width) = (self.x.shape(), self.width());
        let bias = bias.map_or_else(|| vec![0.0; width], |bias| bias.to_vec());
        let branches: Vec<_> = self
            .branches()
            .map(|(shape, weights, band)| (Filters::new(self.set, shape, weights), band))
            .collect();
        let (mut out, share) =
            (Buffer::zeros([cases, steps, width]), cases_per_share(self.x.shape()) * steps);
        self.x.par_chunks(share * inputs).zip(out.par_chunks_mut(share * width)).for_each(|(x, out)| {
            for (filters, band) in &branches {
                filters.add_to((x, Band::whole(inputs)), &bias[band.first..], relu, (out, *band));
            }
        });
        out
    }

    fn backward(
        &self,
        mut gradient: Buffer,
        rectified: Option<&[f32]>,
        wanted: &[bool],
    ) -> Vec<Option<Buffer>> {
        if let Some(out) = rectified {
            let share = cases_per_share(self.x.shape()) * self.x.shape()[1] * self.width();
            let shares = out.par_chunks(share).zip(gradient.par_chunks_mut(share));
            shares.for_each(|(out, gradient)| filters::through_relu(self.set, out, gradient));
        }
        let (of_x, (of_weights, of_bias)) = rayon::join(
            || wanted[0].then(|| self.input_gradient(&gradient)),
            || self.parameter_gradients(&gradient, wanted.len() > 2),
        );
        vec![of_x, Some(of_weights), of_bias].into_iter().take(wanted.len()).collect()
    }

    fn input_gradient(&self, gradient: &[f32]) -> Buffer {
        let [_, steps, inputs] = self.x.shape();
        let branches: Vec<_> = self
            .branches()
            .map(|(shape, weights, band)| (Filters::backward(self.set, shape, weights), band))
            .collect();
        let (mut out, share, no_bias) =
            (Buffer::zeros(self.x.shape()), cases_per_share(self.x.shape()) * steps, vec![0.0; inputs]);
        gradient.par_chunks(share * self.width()).zip(out.par_chunks_mut(share * inputs)).for_each(
            |(gradient, out)| {
                for (filters, band) in &branches {
                    filters.add_to((gradient, *band), &no_bias, false, (out, Band::whole(inputs)));
                }
            },
        );
        out
    }

    fn parameter_gradients(&self, gradient: &[f32], has_bias: bool) -> (Buffer, Option<Buffer>) {
        let ([_, steps, inputs], width, size) = (self.x.shape(), self.width(), self.weights.len());
        let share = cases_per_part(self.x.shape()) * steps;
        let part = |(x, gradient): (&[f32], &[f32])| {
            let mut part = vec![0.0; size + if has_bias { width } else { 0 }];
            let mut rest = &mut part[..];
            for (shape, weights, band) in self.branches() {
                let out = rest.split_off_mut(..weights.len()).expect("there is room for every tap");
                filters::weight_gradient(self.set, shape, x, (gradient, band), out);
            }
            if has_bias {
                filters::add_rows(self.set, gradient, rest);
            }
            part
        };
        let shares = self.x.par_chunks(share * inputs).zip(gradient.par_chunks(share * width));
        let mut total = sum_in_order(shares.map(part).collect());
        let of_bias = has_bias.then(|| Buffer::new([1, 1, width], total.split_off(size)));
        (Buffer::new(self.weights.shape(), total), of_bias)
    }
}
