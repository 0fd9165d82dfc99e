//! ROCKET's random kernels (Dempster et al. 2020).

use rand::RngExt;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};
use serilab_core::wire::bulk;
use serilab_core::{Error, Random, Result, Series, Tensors, random};
use serilab_kernels::convolution::Kernel;

use crate::draw::{self, log_uniform};

const TAPS: [u32; 3] = [7, 9, 11];

#[derive(Debug, Serialize, Deserialize)]
pub struct Bank {
    shapes: Vec<Shape>,
    /// Where each kernel's channels and weights begin.
    starts: Vec<(usize, usize)>,
    #[serde(with = "bulk")]
    channels: Vec<u32>,
    #[serde(with = "bulk")]
    weights: Vec<f32>,
    #[serde(with = "bulk")]
    biases: Vec<f32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Shape {
    taps: u32,
    dilation: u32,
    padding: u32,
    channels: u32,
}

impl Shape {
    fn draw(rng: &mut Random, channels: usize, steps: usize) -> Self {
        let taps = TAPS[rng.random_range(0..TAPS.len())];
        let most_channels = channels.min(taps as usize) as u32;
        let channels = log_uniform(rng, f64::from(most_channels + 1)).min(most_channels);
        let dilation = draw::dilation(rng, taps as usize, steps.max(11));
        let padding = if rng.random() { (taps - 1) * dilation / 2 } else { 0 };
        Self { taps, dilation, padding, channels }
    }

    fn is_possible(self) -> bool {
        let span = u64::from(self.taps.saturating_sub(1)) * u64::from(self.dilation);
        TAPS.contains(&self.taps)
            && (1..=self.taps).contains(&self.channels)
            && (1..=Series::MOST_STEPS as u64).contains(&span)
            && u64::from(self.padding) <= span / 2
    }
}

impl Bank {
    pub fn draw(kernels: usize, channels: usize, steps: usize, seed: u64) -> Self {
        let rng = &mut random(seed, "rocket", 0);
        let mut shapes: Vec<Shape> = (0..kernels).map(|_| Shape::draw(rng, channels, steps)).collect();
        // Kernels of one shape take the same branches, so in a run the processor predicts them all.
        shapes.sort_unstable();
        let (mut chosen, mut weights) = (Vec::new(), Vec::new());
        for shape in &shapes {
            let first = chosen.len();
            while chosen.len() < first + shape.channels as usize {
                let channel = rng.random_range(0..channels as u32);
                if !chosen[first..].contains(&channel) {
                    chosen.push(channel);
                    let start = weights.len();
                    weights.extend((0..shape.taps).map(|_| rng.sample::<f32, _>(StandardNormal)));
                    let mean = weights[start..].iter().sum::<f32>() / shape.taps as f32;
                    weights[start..].iter_mut().for_each(|weight| *weight -= mean);
                }
            }
        }
        let biases = (0..kernels).map(|_| rng.random_range(-1.0..1.0)).collect();
        Self { starts: starts(&shapes), shapes, channels: chosen, weights, biases }
    }

    pub(crate) fn load(tensors: &mut Tensors, channels: usize) -> Result<Self> {
        let biases: Vec<f32> = tensors.take_finite("rocket.biases")?;
        let kernels = biases.len().max(1);
        let shapes: Vec<Shape> = tensors
            .take_shaped("rocket.shapes", &[kernels, 4])?
            .chunks_exact(4)
            .map(|row| Shape { taps: row[0], dilation: row[1], padding: row[2], channels: row[3] })
            .collect();
        if biases.is_empty() || !shapes.iter().all(|shape| shape.is_possible()) {
            return Err(Error::damaged("a kernel has an impossible shape"));
        }
        let starts = starts(&shapes);
        let chosen: Vec<u32> = tensors.take_shaped("rocket.channels", &[starts[kernels].0])?;
        if chosen.iter().any(|&channel| channel as usize >= channels) {
            return Err(Error::damaged("a kernel reads a channel that does not exist"));
        }
        let weights = tensors.take_shaped("rocket.weights", &[starts[kernels].1])?;
        Ok(Self { shapes, starts, channels: chosen, weights, biases })
    }

    pub(crate) fn len(&self) -> usize {
        self.shapes.len()
    }

    pub(crate) fn step_cost(&self) -> usize {
        self.weights.len()
    }

    pub(crate) fn save(&self, tensors: &mut Tensors) {
        let shapes =
            self.shapes.iter().flat_map(|shape| [shape.taps, shape.dilation, shape.padding, shape.channels]);
        tensors.put_shaped("rocket.shapes", &[self.shapes.len(), 4], shapes.collect());
        tensors.put("rocket.channels", self.channels.clone());
        tensors.put("rocket.weights", self.weights.clone());
        tensors.put("rocket.biases", self.biases.clone());
    }

    pub(crate) fn kernel(&self, index: usize) -> Kernel<'_> {
        let (shape, start, end) = (self.shapes[index], self.starts[index], self.starts[index + 1]);
        Kernel {
            channels: &self.channels[start.0..end.0],
            weights: &self.weights[start.1..end.1],
            bias: self.biases[index],
            dilation: shape.dilation as usize,
            padding: shape.padding as usize,
        }
    }
}

/// One entry per kernel, and a last one with the totals.
fn starts(shapes: &[Shape]) -> Vec<(usize, usize)> {
    let ends = shapes.iter().scan((0, 0), |end, shape| {
        *end = (end.0 + shape.channels as usize, end.1 + (shape.channels * shape.taps) as usize);
        Some(*end)
    });
    [(0, 0)].into_iter().chain(ends).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kernels_follow_the_papers_distributions() {
        let bank = Bank::draw(20_000, 3, 101, 1);
        let share =
            |test: fn(&Shape) -> bool| bank.shapes.iter().filter(|shape| test(shape)).count() as f64 / 2e4;
        let dilation_one =
            TAPS.map(|taps| 1.0 / (100.0 / f64::from(taps - 1)).log2()).iter().sum::<f64>() / 3.0;
        for (found, expected) in [
            (share(|shape| shape.taps == 9), 1.0 / 3.0),
            (share(|shape| shape.padding > 0), 0.5),
            (share(|shape| shape.channels == 1), 0.5),
            (share(|shape| shape.channels == 3), 1.0 - 3f64.log2() / 2.0),
            (share(|shape| shape.dilation == 1), dilation_one),
            (share(|shape| (shape.taps - 1) * shape.dilation <= 100), 1.0),
        ] {
            assert!((found - expected).abs() < 0.015, "{found} is not {expected}");
        }
        for (index, shape) in bank.shapes.iter().enumerate() {
            let centred = |taps: &[f32]| taps.iter().sum::<f32>().abs() < 1e-5;
            assert!(bank.kernel(index).weights.chunks(shape.taps as usize).all(centred));
        }
    }
}
