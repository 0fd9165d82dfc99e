//! A network as a list of layers. Building one allocates no weights, and gives its size and cost.

mod attention;
mod layers;
mod layout;
mod separable;

use burn::tensor::Tensor;
use serilab_core::Random;

pub use layers::Filters;
pub use layout::Layout;
pub use separable::Separate;

use crate::conventions::Conventions;
use crate::ops::Ops;

pub struct Graph {
    pub weights: Layout,
    /// The means and variances of batch normalisation, which are measured and not learned.
    pub statistics: Layout,
    /// For one case: the multiplications of a forward pass, and the values that it keeps.
    pub multiplications: u64,
    pub values: u64,
    /// The feature maps by which the members of an ensemble are compared.
    pub maps: Option<Node>,
    /// What the last layer is given, and what that is the mean of over time, if it is.
    pub features: Option<Node>,
    pub averaged: Option<Node>,
    conventions: Conventions,
    layers: Vec<Layer>,
}

type Layer = Box<dyn Fn(&mut Pass<'_>) -> Tensor<3>>;

/// The output of a layer, and its shape for one case.
#[derive(Debug, Clone, Copy)]
pub struct Node {
    index: usize,
    pub steps: usize,
    pub channels: usize,
}

pub enum Mode<'a> {
    /// Normalises by the batch, and drops values at random.
    Learning(Random),
    /// Normalises by the batch.
    Measuring,
    /// Normalises by these statistics.
    Using(&'a [Tensor<3>]),
}

pub struct Output {
    /// Cases × 1 × classes.
    pub logits: Tensor<3>,
    pub maps: Option<Tensor<3>>,
    pub features: Option<Tensor<3>>,
    pub averaged: Option<Tensor<3>>,
    /// As in the graph's `statistics`.
    pub statistics: Vec<Tensor<3>>,
}

/// One batch on its way through the layers.
struct Pass<'a> {
    ops: Ops,
    weights: &'a [Tensor<3>],
    mode: Mode<'a>,
    outputs: Vec<Tensor<3>>,
    statistics: Vec<Tensor<3>>,
}

impl Pass<'_> {
    fn output(&self, node: Node) -> Tensor<3> {
        self.outputs[node.index].clone()
    }

    fn weights(&self, slot: usize) -> Tensor<3> {
        self.weights[slot].clone()
    }
}

impl Graph {
    /// Also returns the input.
    pub fn new(steps: usize, channels: usize, conventions: Conventions) -> (Self, Node) {
        let (weights, statistics, values) =
            (Layout::default(), Layout::default(), steps as u64 * channels as u64);
        (
            Self {
                weights,
                statistics,
                multiplications: 0,
                values,
                maps: None,
                features: None,
                averaged: None,
                conventions,
                layers: Vec::new(),
            },
            Node { index: 0, steps, channels },
        )
    }

    fn layer(
        &mut self,
        [steps, channels]: [usize; 2],
        run: impl Fn(&mut Pass<'_>) -> Tensor<3> + 'static,
    ) -> Node {
        self.layers.push(Box::new(run));
        self.values += steps as u64 * channels as u64;
        Node { index: self.layers.len(), steps, channels }
    }

    /// `cases` is cases × steps × channels.
    pub fn run(&self, ops: Ops, weights: &[Tensor<3>], cases: Tensor<3>, mode: Mode<'_>) -> Output {
        let mut pass = Pass { ops, weights, mode, outputs: vec![cases], statistics: Vec::new() };
        for layer in &self.layers {
            let output = layer(&mut pass);
            pass.outputs.push(output);
        }
        Output {
            maps: self.maps.map(|maps| pass.output(maps)),
            features: self.features.map(|node| pass.output(node)),
            averaged: self.averaged.map(|node| pass.output(node)),
            logits: pass.outputs.pop().expect("there is an input"),
            statistics: pass.statistics,
        }
    }

    /// Roughly the memory that training on a batch takes: values and weights, each with their gradients,
    /// and the optimiser's copies.
    pub fn bytes(&self, cases: usize) -> u64 {
        4 * (2 * cases as u64)
            .saturating_mul(self.values)
            .saturating_add(8 * self.weights.size() as u64)
            .min(u64::MAX / 4)
    }
}
