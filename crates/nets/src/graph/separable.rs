//! The layers of LITE: separable convolutions, and filters that are never trained.

use burn::tensor::{Tensor, TensorData};

use super::layout::Start;
use super::{Graph, Node};
use crate::conventions::Conventions;

#[derive(Clone, Copy)]
pub struct Separate {
    pub taps: usize,
    pub dilation: usize,
    pub outputs: usize,
}

impl Graph {
    /// Filters each channel of `streams`, and mixes them all.
    pub fn separable(&mut self, streams: &[Node], Separate { taps, dilation, outputs }: Separate) -> Node {
        let (steps, channels) =
            (streams[0].steps, streams.iter().map(|stream| stream.channels).sum::<usize>());
        let limit = match self.conventions {
            // Keras counts every channel among a depthwise filter's inputs.
            keras @ Conventions::Keras => keras.weight_limit(taps * channels, taps),
            other => other.weight_limit(taps, taps),
        };
        let mix_limit = self.conventions.weight_limit(channels, outputs);
        let mut slots = |stream: Node| {
            let filters = self.weights.add("depthwise", [taps, 1, stream.channels], Start::Uniform(limit));
            (
                stream,
                filters,
                self.weights.add("pointwise", [1, stream.channels, outputs], Start::Uniform(mix_limit)),
            )
        };
        let parts: Vec<_> = streams.iter().map(|&stream| slots(stream)).collect();
        self.multiplications += steps as u64 * (channels * (taps + outputs)) as u64;
        self.layer([steps, outputs], move |pass| {
            let part = |&(stream, filters, mix): &(Node, usize, usize)| {
                pass.ops.separable(pass.output(stream), (pass.weights(filters), dilation), pass.weights(mix))
            };
            parts.iter().map(part).reduce(Tensor::add).expect("there is a stream")
        })
    }

    /// ReLU of `filters`, each of an even length: on each channel `apart`, or else on the sum of the channels.
    pub fn frozen(&mut self, x: Node, filters: Vec<Vec<f32>>, apart: bool) -> Node {
        const TAPS: usize = 96;
        let (count, mut weights) = (filters.len(), vec![0.0; TAPS * filters.len()]);
        for (index, filter) in filters.iter().enumerate() {
            let centred = weights[(TAPS - filter.len()) / 2 * count + index..].iter_mut().step_by(count);
            centred.zip(filter).for_each(|(slot, &weight)| *slot = weight);
        }
        let channels = if apart { x.channels } else { 1 };
        self.multiplications += x.steps as u64 * (channels * TAPS * count) as u64;
        self.layer([x.steps, channels * count], move |pass| {
            let input = pass.output(x).without_autodiff();
            let input = if x.channels > channels { input.sum_dim(2) } else { input };
            let (cases, weights) = (
                input.dims()[0],
                Tensor::from_data(TensorData::new(weights.clone(), [TAPS, 1, count]), &input.device()),
            );
            let each_alone = input.swap_dims(1, 2).reshape([cases * channels, x.steps, 1]);
            let maps = pass.ops.convolve(each_alone, (weights, &[TAPS]), None, true);
            maps.reshape([cases, channels, x.steps, count]).swap_dims(1, 2).reshape([
                cases,
                x.steps,
                channels * count,
            ])
        })
    }
}
