//! Max-pooling over steps.

use std::sync::Arc;

use burn::tensor::Tensor;
use burn::tensor::module::max_pool1d;
use burn::tensor::ops::MaxPoolOptions;
use rayon::prelude::*;

use super::extension::{Buffer, fused};
use super::{Ops, Pool, cases_per_share};

impl Ops {
    pub fn max_pool(self, x: Tensor<3>, pool: Pool) -> Tensor<3> {
        let Self::Fused(set) = self else {
            let options = MaxPoolOptions {
                kernel_size: [pool.size],
                stride: [pool.stride],
                padding: [(pool.padding, pool.padding)],
                dilation: [1],
                ceil_mode: false,
            };
            return max_pool1d(x.swap_dims(1, 2), options).swap_dims(1, 2);
        };
        let [cases, steps, channels] = x.dims();
        let (case, pooled, share) =
            (steps * channels, pool.outputs(steps) * channels, cases_per_share(x.dims()));
        fused(vec![x], |inputs| {
            let (x, mut out) = (inputs[0].clone(), Buffer::zeros([cases, pool.outputs(steps), channels]));
            let pairs = x.par_chunks(case).zip(out.par_chunks_mut(pooled)).with_min_len(share);
            pairs.for_each(|(x, out)| pool.forward(set, channels, x, out));
            let maxima = out.clone();
            let pullback = move |mut gradient: Buffer, _: &[bool]| {
                let mut of_x = Buffer::zeros(x.shape());
                let seen = x.par_chunks(case).zip(maxima.par_chunks(pooled));
                let cases = seen
                    .zip(gradient.par_chunks_mut(pooled))
                    .zip(of_x.par_chunks_mut(case))
                    .with_min_len(share);
                cases.for_each(|((seen, gradient), of_x)| pool.backward(set, channels, seen, gradient, of_x));
                vec![Some(of_x)]
            };
            (out, Arc::new(pullback))
        })
    }
}
