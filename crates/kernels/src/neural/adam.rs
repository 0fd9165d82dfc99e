//! One step of Adam (Kingma and Ba 2015), in one pass over memory.

use fearless_simd::dispatch;

use super::flushed;
use crate::InstructionSet;

#[derive(Debug, Clone, Copy)]
pub struct Adam {
    /// Already corrected for the bias of both averages.
    pub rate: f32,
    pub epsilon: f32,
}

impl Adam {
    /// What the averages of the gradient and of its square keep at each step.
    pub const DECAY: (f32, f32) = (0.9, 0.999);

    /// For the `step`th update, from 1. `epsilon` is given the root of the correction for the squares.
    pub fn at(step: u64, rate: f32, epsilon: impl Fn(f32) -> f32) -> Self {
        let seen = |decay: f32| 1.0 - f64::from(decay).powf(step as f64);
        let root = seen(Self::DECAY.1).sqrt();
        Self { rate: rate * (root / seen(Self::DECAY.0)) as f32, epsilon: epsilon(root as f32) }
    }

    pub fn step(self, set: InstructionSet, gradient: &[f32], [weights, means, squares]: [&mut [f32]; 3]) {
        let (first, second) = Self::DECAY;
        let states = weights.iter_mut().zip(means).zip(squares);
        dispatch!(set.0, _ => for (((weight, mean), square), &slope) in states.zip(gradient) {
            *mean = flushed(first * *mean + (1.0 - first) * slope);
            *square = flushed(second * *square + (1.0 - second) * slope * slope);
            *weight -= self.rate * *mean / (square.sqrt() + self.epsilon);
        });
    }
}
