//! An LSTM's last state.

use std::sync::Arc;

use burn::tensor::Tensor;
use burn::tensor::activation::sigmoid;
use rayon::prelude::*;
use serilab_kernels::neural::lstm::{Lstm, LstmBackward, Shape};

use super::extension::{Buffer, fused};
use super::{Ops, sum_in_order};

impl Ops {
    /// The rows of `weights` take the last state, the channels and a constant 1. Its columns give the
    /// input, forget, candidate and output gates.
    pub fn lstm(self, x: Tensor<3>, weights: Tensor<3>) -> Tensor<3> {
        let ([cases, steps, inputs], units) = (x.dims(), weights.dims()[2] / 4);
        let shape = Shape { steps, inputs, units };
        let Self::Fused(set) = self else { return stock(x, weights, shape) };
        let share = Lstm::cases(set);
        fused(vec![x, weights], |given| {
            let (weights, mut states) = (given[1].clone(), Buffer::zeros([cases, 1, units]));
            let lstm = Lstm::new(set, shape, &weights);
            let shares =
                given[0].par_chunks(share * steps * inputs).zip(states.par_chunks_mut(share * units));
            let traces: Vec<_> = shares.map(|(x, states)| lstm.forward(x, states)).collect();
            let pullback = move |gradient: Buffer, wanted: &[bool]| {
                let backward = LstmBackward::new(set, shape, &weights, wanted[0]);
                let shares = traces.par_iter().zip(gradient.par_chunks(share * units));
                let (of_weights, of_x): (_, Vec<_>) =
                    shares.map(|(trace, gradient)| backward.run(trace, gradient)).unzip();
                let of_x = wanted[0].then(|| Buffer::new([cases, steps, inputs], of_x.concat()));
                vec![of_x, Some(Buffer::new(weights.shape(), sum_in_order(of_weights)))]
            };
            (states, Arc::new(pullback))
        })
    }
}

fn stock(x: Tensor<3>, weights: Tensor<3>, Shape { steps, inputs, units }: Shape) -> Tensor<3> {
    let cases = x.dims()[0];
    let rows = |first, count| weights.clone().narrow(1, first, count);
    let (recurrent, entry, bias) = (rows(0, units), rows(units, inputs), rows(units + inputs, 1));
    let by_step = x.swap_dims(0, 1);
    let mut state = Tensor::<3>::zeros([1, cases, units], &by_step.device());
    let mut cell = state.clone();
    for step in 0..steps {
        let gates = by_step.clone().narrow(0, step, 1).matmul(entry.clone())
            + state.matmul(recurrent.clone())
            + bias.clone();
        let [input, forget, candidate, output] =
            [0, 1, 2, 3].map(|gate| gates.clone().narrow(2, gate * units, units));
        cell = sigmoid(forget) * cell + sigmoid(input) * candidate.tanh();
        state = sigmoid(output) * cell.clone().tanh();
    }
    state.reshape([cases, 1, units])
}
