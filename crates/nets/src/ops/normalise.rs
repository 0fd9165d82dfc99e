//! Batch normalisation (Ioffe and Szegedy 2015), with a shortcut and ReLU.

use std::sync::Arc;

use burn::tensor::{Tensor, activation};
use rayon::prelude::*;
use serilab_kernels::InstructionSet;
use serilab_kernels::neural::filters::through_relu;
use serilab_kernels::neural::norm::{self, Line};

use super::extension::{Buffer, fused};
use super::{Ops, sum_in_order};

/// Few enough that a share is still in cache for its second pass.
const SHARE_ROWS: usize = 256;

pub struct Normalised {
    pub values: Tensor<3>,
    /// The means and then the variances that were used, as 2 × 1 × channels and outside the graph.
    pub moments: Tensor<3>,
}

impl Ops {
    /// `affine` has the scales and then the shifts. Without `known` moments, those of `x` are used, and
    /// only then can the result be differentiated.
    pub fn normalise(
        self,
        x: Tensor<3>,
        (affine, known, epsilon): (Tensor<3>, Option<Tensor<3>>, f32),
        shortcut: Option<Tensor<3>>,
        relu: bool,
    ) -> Normalised {
        let Self::Fused(set) = self else { return stock(x, (affine, known, epsilon), shortcut, relu) };
        let moments = known.map_or_else(
            || moments(set, &Buffer::from_tensor(x.clone().without_autodiff())),
            Buffer::from_tensor,
        );
        let values = fused([x, affine].into_iter().chain(shortcut).collect(), |inputs| {
            let norm = Norm::new(set, inputs[0].clone(), &inputs[1], &moments, epsilon);
            let out = norm.forward(inputs.get(2), relu);
            let rectified = relu.then(|| out.clone());
            (out, Arc::new(move |gradient, wanted| norm.backward(gradient, rectified.as_deref(), wanted)))
        });
        Normalised { values, moments: moments.into_tensor() }
    }
}

fn stock(
    x: Tensor<3>,
    (affine, known, epsilon): (Tensor<3>, Option<Tensor<3>>, f32),
    shortcut: Option<Tensor<3>>,
    relu: bool,
) -> Normalised {
    let halves = |pair: Tensor<3>| (pair.clone().narrow(0, 0, 1), pair.narrow(0, 1, 1));
    let mean = |values: Tensor<3>| values.mean_dim(1).mean_dim(0);
    let (means, variances) = known.map_or_else(
        || {
            let means = mean(x.clone());
            (means.clone(), mean((x.clone() - means).square()))
        },
        halves,
    );
    let (scales, shifts) = halves(affine);
    let out = (x - means.clone()) * (scales / (variances.clone() + epsilon).sqrt()) + shifts;
    let out = shortcut.into_iter().fold(out, Tensor::add);
    let moments = Tensor::cat(vec![means.without_autodiff(), variances.without_autodiff()], 0);
    Normalised { values: if relu { activation::relu(out) } else { out }, moments }
}

fn moments(set: InstructionSet, x: &Buffer) -> Buffer {
    let channels = x.shape()[2];
    let part = |rows: &[f32]| ((rows.len() / channels) as f64, norm::moments(set, rows, channels));
    let parts: Vec<(f64, Vec<f32>)> = x.par_chunks(SHARE_ROWS * channels).map(part).collect();
    let (count, mut moments) = ((x.len() / channels) as f64, vec![0.0; 2 * channels]);
    for channel in 0..channels {
        let mean = parts.iter().map(|(rows, part)| rows * f64::from(part[channel])).sum::<f64>() / count;
        let squares = parts.iter().map(|(rows, part)| {
            f64::from(part[channels + channel]) + rows * (f64::from(part[channel]) - mean).powi(2)
        });
        (moments[channel], moments[channels + channel]) =
            (mean as f32, (squares.sum::<f64>() / count) as f32);
    }
    Buffer::new([2, 1, channels], moments)
}

struct Norm {
    set: InstructionSet,
    x: Buffer,
    line: Line,
    /// One over each channel's deviation.
    precisions: Vec<f32>,
}

impl Norm {
    fn new(set: InstructionSet, x: Buffer, affine: &[f32], moments: &[f32], epsilon: f32) -> Self {
        let ((means, variances), (scales, shifts)) =
            (moments.split_at(x.shape()[2]), affine.split_at(x.shape()[2]));
        let precisions: Vec<f32> =
            variances.iter().map(|variance| (variance + epsilon).sqrt().recip()).collect();
        let scales = scales.iter().zip(&precisions).map(|(scale, precision)| scale * precision).collect();
        Self { set, x, line: Line { centres: means.to_vec(), scales, shifts: shifts.to_vec() }, precisions }
    }

    fn share(&self) -> usize {
        SHARE_ROWS * self.precisions.len()
    }

    fn forward(&self, shortcut: Option<&Buffer>, relu: bool) -> Buffer {
        let mut out = shortcut.cloned().unwrap_or_else(|| Buffer::zeros(self.x.shape()));
        let shares = self.x.par_chunks(self.share()).zip(out.par_chunks_mut(self.share()));
        shares.for_each(|(x, out)| self.line.add_to(self.set, x, relu, out));
        out
    }

    fn backward(
        &self,
        mut gradient: Buffer,
        rectified: Option<&[f32]>,
        wanted: &[bool],
    ) -> Vec<Option<Buffer>> {
        let (channels, share) = (self.precisions.len(), self.share());
        let part = |(index, (x, gradient)): (usize, (&[f32], &mut [f32]))| {
            if let Some(out) = rectified {
                through_relu(self.set, &out[index * share..], gradient);
            }
            norm::gradient_sums(self.set, x, &self.line.centres, gradient)
        };
        let mut of_affine = sum_in_order(
            self.x.par_chunks(share).zip(gradient.par_chunks_mut(share)).enumerate().map(part).collect(),
        );
        of_affine.iter_mut().zip(&self.precisions).for_each(|(sum, precision)| *sum *= precision);
        let of_shortcut = (wanted.len() > 2).then(|| gradient.clone());

        // Each value also moves its channel's mean and variance.
        let (count, gains) = ((self.x.len() / channels) as f32, &self.line.scales);
        let through_moments = Line {
            centres: self.line.centres.clone(),
            scales: (0..channels).map(|c| -gains[c] * self.precisions[c] * of_affine[c] / count).collect(),
            shifts: (0..channels).map(|c| -gains[c] * of_affine[channels + c] / count).collect(),
        };
        if wanted[0] {
            let shares = self.x.par_chunks(share).zip(gradient.par_chunks_mut(share));
            shares.for_each(|(x, gradient)| through_moments.add_to_scaled(self.set, x, gains, gradient));
        }
        [gradient, Buffer::new([2, 1, channels], of_affine)]
            .into_iter()
            .chain(of_shortcut)
            .map(Some)
            .collect()
    }
}
