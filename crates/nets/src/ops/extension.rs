//! The backend extension through which burn runs our own CPU operations and their gradients.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use burn::backend::autodiff::checkpoint::base::Checkpointer;
use burn::backend::autodiff::checkpoint::strategy::CheckpointStrategy;
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops, OpsKind};
use burn::backend::flex::FlexTensor;
use burn::backend::tensor::FloatTensor;
use burn::backend::{Autodiff, Backend, Dispatch, Flex, TensorMetadata, backend_extension};
use burn::tensor::{Tensor, TensorData};

/// An extension has a fixed number of tensor arguments. An operation with fewer repeats its first.
const SLOTS: usize = 4;

/// Takes the gradient of the output and which inputs want theirs, and gives at least those.
pub type Pullback = Arc<dyn Fn(Buffer, &[bool]) -> Vec<Option<Buffer>> + Send + Sync>;
type Operation<'a> = &'a dyn Fn(Vec<Buffer>) -> (Buffer, Pullback);

/// Runs `operation` on tensors that are on the CPU, as one node of burn's graph.
pub fn fused(inputs: Vec<Tensor<3>>, operation: impl Fn(Vec<Buffer>) -> (Buffer, Pullback)) -> Tensor<3> {
    let count = inputs.len();
    assert!((1..=SLOTS).contains(&count));
    let [a, b, c, d] =
        std::array::from_fn(|slot| inputs.get(slot).unwrap_or(&inputs[0]).clone().into_dispatch());
    Tensor::from_dispatch(<Dispatch as FusedOps>::fused(a, b, c, d, count, &operation))
}

#[backend_extension(Flex, Autodiff)]
trait FusedOps: Backend {
    fn fused(
        a: FloatTensor<Self>,
        b: FloatTensor<Self>,
        c: FloatTensor<Self>,
        d: FloatTensor<Self>,
        count: usize,
        operation: Operation<'_>,
    ) -> FloatTensor<Self>;
}

impl FusedOps for Flex {
    fn fused(
        a: FlexTensor,
        b: FlexTensor,
        c: FlexTensor,
        d: FlexTensor,
        count: usize,
        operation: Operation<'_>,
    ) -> FlexTensor {
        operation([a, b, c, d].into_iter().take(count).map(Buffer::of).collect()).0.0
    }
}

impl<C: CheckpointStrategy> FusedOps for Autodiff<Flex, C> {
    fn fused(
        a: FloatTensor<Self>,
        b: FloatTensor<Self>,
        c: FloatTensor<Self>,
        d: FloatTensor<Self>,
        count: usize,
        operation: Operation<'_>,
    ) -> FloatTensor<Self> {
        let inputs = [a, b, c, d];
        let nodes = inputs.each_ref().map(|input| input.node());
        let (output, pullback) = operation(
            inputs.into_iter().take(count).map(|input| Buffer::of(input.into_primitive())).collect(),
        );
        match Fused.prepare::<C>(nodes).compute_bound().stateful() {
            OpsKind::Tracked(node) => node.finish(Saved { pullback, count }, output.0),
            OpsKind::UnTracked(node) => node.finish(output.0),
        }
    }
}

#[derive(Debug)]
struct Fused;

#[derive(Clone)]
struct Saved {
    pullback: Pullback,
    count: usize,
}

impl fmt::Debug for Saved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Saved").finish_non_exhaustive()
    }
}

impl Backward<Flex, SLOTS> for Fused {
    type State = Saved;

    fn backward(self, ops: Ops<Saved, SLOTS>, gradients: &mut Gradients, _: &mut Checkpointer) {
        let wanted = ops.parents.each_ref().map(Option::is_some);
        let found = (ops.state.pullback)(
            Buffer::of(gradients.consume::<Flex>(&ops.node)),
            &wanted[..ops.state.count],
        );
        for (parent, gradient) in ops.parents.into_iter().zip(found) {
            if let Some(parent) = parent {
                gradients.register::<Flex>(parent.id, gradient.expect("a wanted gradient is given").0);
            }
        }
    }
}

/// A CPU tensor of three dimensions as a slice. Clones share their values until one is written to.
#[derive(Clone)]
pub struct Buffer(FlexTensor);

impl Buffer {
    fn of(tensor: FlexTensor) -> Self {
        Self(if tensor.as_slice::<f32>().is_some() { tensor } else { tensor.to_contiguous() })
    }

    pub fn new(shape: [usize; 3], values: Vec<f32>) -> Self {
        Self(FlexTensor::from_data(TensorData::new(values, shape)))
    }

    pub fn zeros(shape: [usize; 3]) -> Self {
        Self::new(shape, vec![0.0; shape.iter().product()])
    }

    /// For work outside any graph.
    pub fn from_tensor(tensor: Tensor<3>) -> Self {
        Self::of(tensor.try_into_primitive::<Flex>().expect("the tensor is on the CPU and outside any graph"))
    }

    pub fn into_tensor(self) -> Tensor<3> {
        Tensor::from_primitive::<Flex>(self.0)
    }

    pub fn shape(&self) -> [usize; 3] {
        self.0.shape().dims()
    }
}

impl Deref for Buffer {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        self.0.as_slice().expect("a buffer is contiguous")
    }
}

impl DerefMut for Buffer {
    fn deref_mut(&mut self) -> &mut [f32] {
        if self.0.storage::<f32>().len() != self.len() {
            self.0 = self.0.to_contiguous();
        }
        self.0.storage_mut()
    }
}
