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
