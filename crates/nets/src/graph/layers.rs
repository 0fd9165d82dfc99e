//! The kinds of layer: for each, its weights, its cost and what it computes.

use burn::tensor::{Tensor, TensorData};
use rand::Rng;

use super::layout::Start;
use super::{Graph, Mode, Node, Pass};
use crate::conventions::Conventions;
use crate::ops::Pool;

/// `count` filters of each length in `taps`.
#[derive(Clone, Copy)]
pub struct Filters {
    taps: &'static [usize],
    count: usize,
    biased: bool,
    relu: bool,
}

impl Filters {
    pub fn new(taps: &'static [usize], count: usize) -> Self {
        Self { taps, count, biased: false, relu: false }
    }

    /// A dense layer, applied at each step.
    pub fn dense(count: usize) -> Self {
        Self::new(&[1], count).biased()
    }

    pub fn biased(self) -> Self {
        Self { biased: true, ..self }
    }

    pub fn relu(self) -> Self {
        Self { relu: true, ..self }
    }
}

impl Graph {
    pub fn convolve(&mut self, x: Node, Filters { taps, count, biased, relu }: Filters) -> Node {
        let (shape, width) = ([taps.iter().sum(), x.channels, count], taps.len() * count);
        let weights = self.weights.add("filters", shape, Start::Filters(taps, self.conventions));
        let start = match self.conventions {
            Conventions::Keras => Start::ZEROS,
            conventions => Start::Uniform(conventions.weight_limit(shape[0] * x.channels, count)),
        };
        let bias = biased.then(|| self.weights.add("bias", [1, 1, width], start));
        self.multiplications += shape.iter().fold(x.steps as u64, |product, &length| product * length as u64);
        self.layer([x.steps, width], move |pass| {
            pass.ops.convolve(
                pass.output(x),
                (pass.weights(weights), taps),
                bias.map(|bias| pass.weights(bias)),
                relu,
            )
        })
    }

    /// Adds `shortcut` after normalising and before the ReLU.
    pub fn batch_norm(&mut self, x: Node, shortcut: Option<Node>, relu: bool) -> Node {
        let affine = self.weights.add("affine", [2, 1, x.channels], Start::Parts(&[1.0, 0.0]));
        let moments = self.statistics.add("moments", [2, 1, x.channels], Start::Parts(&[0.0, 1.0]));
        let conventions = self.conventions;
        self.layer([x.steps, x.channels], move |pass| {
            let known = if let Mode::Using(statistics) = pass.mode {
                Some(statistics[moments].clone())
            } else {
                None
            };
            let shortcut = shortcut.map(|node| pass.output(node));
            let normalised = pass.ops.normalise(
                pass.output(x),
                (pass.weights(affine), known, conventions.norm_epsilon()),
                shortcut,
                relu,
            );
            let factors = TensorData::new(
                vec![1.0, conventions.variance_factor(normalised.values.dims()[0] * x.steps)],
                [2, 1, 1],
            );
            pass.statistics
                .push(Tensor::from_data(factors, &normalised.moments.device()) * normalised.moments);
            normalised.values
        })
    }

    /// Over the channels of each step.
    pub fn layer_norm(&mut self, x: Node) -> Node {
        let scale = self.weights.add("scale", [1, 1, x.channels], Start::Parts(&[1.0]));
        let shift = self.weights.add("shift", [1, 1, x.channels], Start::ZEROS);
        self.values += 3 * x.steps as u64 * x.channels as u64;
        self.layer([x.steps, x.channels], move |pass| {
            let centred = pass.output(x) - pass.output(x).mean_dim(2);
            let precision = (centred.clone().square().mean_dim(2) + 1e-6).sqrt().recip();
            centred * precision * pass.weights(scale) + pass.weights(shift)
        })
    }

    pub fn max_pool(&mut self, x: Node, pool: Pool) -> Node {
        self.layer([pool.outputs(x.steps), x.channels], move |pass| pass.ops.max_pool(pass.output(x), pool))
    }

    /// Gives the last state.
    pub fn lstm(&mut self, x: Node, units: usize) -> Node {
        let slots = [
            self.weights.add("recurrent", [1, units, 4 * units], Start::Orthogonal),
            self.weights.add("entry", [1, x.channels, 4 * units], Start::Filters(&[1], self.conventions)),
            // The forget gate starts open.
            self.weights.add("bias", [1, 1, 4 * units], Start::Parts(&[0.0, 1.0, 0.0, 0.0])),
        ];
        self.multiplications += x.steps as u64 * (4 * units * (units + x.channels)) as u64;
        self.values += x.steps as u64 * (6 * units + x.channels) as u64;
        self.layer([1, units], move |pass| {
            pass.ops.lstm(pass.output(x), Tensor::cat(slots.map(|slot| pass.weights(slot)).into(), 1))
        })
    }

    pub fn dropout(&mut self, x: Node, rate: f32) -> Node {
        self.layer([x.steps, x.channels], move |pass| pass.drop_out(pass.output(x), rate))
    }

    /// Adds a learned mark to each step.
    pub fn mark_places(&mut self, x: Node) -> Node {
        let marks =
            self.weights.add("places", [1, x.steps, x.channels], Start::Filters(&[1], self.conventions));
        self.layer([x.steps, x.channels], move |pass| pass.output(x) + pass.weights(marks))
    }

    pub fn add(&mut self, a: Node, b: Node) -> Node {
        self.layer([a.steps, a.channels], move |pass| pass.output(a) + pass.output(b))
    }

    /// The channels of `a`, and then those of `b`.
    pub fn join(&mut self, a: Node, b: Node) -> Node {
        self.layer([a.steps, a.channels + b.channels], move |pass| {
            Tensor::cat(vec![pass.output(a), pass.output(b)], 2)
        })
    }

    pub fn flatten(&mut self, x: Node) -> Node {
        self.layer([1, x.steps * x.channels], move |pass| pass.output(x).reshape([0, 1, -1]))
    }

    pub fn average_steps(&mut self, x: Node) -> Node {
        self.averaged = Some(x);
        self.layer([1, x.channels], move |pass| pass.output(x).mean_dim(1))
    }

    /// The steps become the channels of a single step.
    pub fn average_channels(&mut self, x: Node) -> Node {
        self.layer([1, x.steps], move |pass| pass.output(x).mean_dim(2).reshape([0, 1, -1]))
    }
}

impl Pass<'_> {
    /// The mask is drawn here and not on the device, so that every device drops the same values.
    pub(super) fn drop_out<const D: usize>(&mut self, x: Tensor<D>, rate: f32) -> Tensor<D> {
        let Mode::Learning(rng) = &mut self.mode else { return x };
        if rate == 0.0 {
            return x;
        }
        let (least, gain) = ((rate * 65_536.0) as u16, 1.0 / (1.0 - rate));
        let mut mask = vec![0.0; x.shape().num_elements()];
        for values in mask.chunks_mut(4) {
            let draws = rng.next_u64();
            for (index, value) in values.iter_mut().enumerate() {
                *value = gain * f32::from((draws >> (16 * index)) as u16 >= least);
            }
        }
        Tensor::from_data(TensorData::new(mask, x.shape()), &x.device()) * x
    }
}
