//! Adam (Kingma and Ba 2015) on all of a network's weights at once.

use burn::tensor::Tensor;
use rayon::prelude::*;
use serilab_kernels::neural::adam::Adam;

use super::Ops;
use super::extension::Buffer;
use crate::conventions::Conventions;

const SHARE: usize = 1 << 16;

/// The weights, and the averages of their gradients and squared gradients.
pub type Optimised = [Tensor<3>; 3];

impl Ops {
    /// `step` counts from 1.
    pub fn adam(
        self,
        state: Optimised,
        gradient: Tensor<3>,
        rate: f32,
        step: u64,
        conventions: Conventions,
    ) -> Optimised {
        let (first, second) = Adam::DECAY;
        let adam = Adam::at(step, rate, |root| conventions.adam_epsilon(root));
        let Self::Fused(set) = self else {
            let [weights, means, squares] = state;
            let means = means * first + gradient.clone() * (1.0 - first);
            let squares = squares * second + gradient.square() * (1.0 - second);
            return [
                weights - means.clone() * adam.rate / (squares.clone().sqrt() + adam.epsilon),
                means,
                squares,
            ];
        };
        let (mut state, gradient) = (state.map(Buffer::from_tensor), Buffer::from_tensor(gradient));
        let [weights, means, squares] = state.each_mut().map(|values| values.par_chunks_mut(SHARE));
        (gradient.par_chunks(SHARE), weights, means, squares).into_par_iter().for_each(
            |(gradient, weights, means, squares)| adam.step(set, gradient, [weights, means, squares]),
        );
        state.map(Buffer::into_tensor)
    }
}
