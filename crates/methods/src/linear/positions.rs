//! Where in a case a linear head's score comes from, for features that are sums over positions.
//!
//! A share of positive outputs is a mean over the outputs, and a greatest output is one of them. So each feature's part
//! of the score falls to outputs exactly, and from there to the values that an output read, by how much each moved it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serilab_core::{Series, Work};
use serilab_kernels::convolution::Kernel;
use serilab_kernels::probes::{Measure, Probe, TAPS, triple_weights};

use super::Linear;
use crate::transform::Transform;

/// As work, it takes one case and a weight for each class's score, and gives each value's part in their sum.
#[derive(Serialize, Deserialize)]
pub struct Positions(Arc<Linear>);

impl Positions {
    /// `None` unless the features are those of ROCKET or MiniRocket.
    pub fn of(linear: &Arc<Linear>) -> Option<Self> {
        let is_share = |probe: &Probe| {
            matches!(probe.measure, Measure::Triple { multi: false, .. }) && !probe.difference
        };
        let is_exact = match &*linear.transform {
            Transform::Rocket(_) => true,
            Transform::Probes(probes) => probes.iter().all(is_share),
            _ => false,
        };
        is_exact.then(|| Self(linear.clone()))
    }
}

impl Work for Positions {
    type Task = (Series, Vec<f64>);
    type Output = Vec<f32>;

    fn run(&self, (case, contrast): Self::Task) -> Vec<f32> {
        let Linear { transform, scaler, weights, .. } = &*self.0;
        // Each feature's mean, and what one more of it adds to the score.
        let mut slopes =
            weights.chunks(contrast.len()).zip(scaler.lines()).map(|(weights, (mean, factor))| {
                (
                    mean,
                    factor
                        * weights
                            .iter()
                            .zip(&contrast)
                            .map(|(weight, &share)| weight * share as f32)
                            .sum::<f32>(),
                )
            });
        let (mut ledger, steps) = (Ledger::new(&case), case.steps(0));
        match &**transform {
            Transform::Rocket(bank) => (0..bank.len()).for_each(|index| {
                let [share, (mean, slope)] =
                    [(); 2].map(|()| slopes.next().expect("two features per kernel"));
                ledger.credit(&bank.kernel(index), &mut |outputs, credits| {
                    share_above(0.0, share, outputs, credits);
                    let peak = (0..outputs.len())
                        .fold(0, |best, at| if outputs[at] > outputs[best] { at } else { best });
                    credits[peak] += slope * (outputs[peak] - mean);
                });
            }),
            Transform::Probes(probes) => probes.iter().for_each(|probe| {
                let Measure::Triple { index, trimmed, .. } = probe.measure else { return };
                let (dilation, weights) =
                    (steps.min(probe.dilation as usize), triple_weights(index).repeat(probe.channels.len()));
                let padding =
                    Some(TAPS / 2 * dilation).filter(|padding| !trimmed || steps <= 2 * padding).unwrap_or(0);
                let kernel =
                    Kernel { channels: &probe.channels, weights: &weights, bias: 0.0, dilation, padding };
                ledger.credit(&kernel, &mut |outputs, credits| {
                    probe
                        .values
                        .iter()
                        .zip(&mut slopes)
                        .for_each(|(&bias, line)| share_above(bias, line, outputs, credits));
                });
            }),
            _ => {}
        }
        ledger.gains.iter().zip(&ledger.sizes).map(|(gain, size)| gain * size).collect()
    }
}

fn share_above(bias: f32, (mean, slope): (f32, f32), outputs: &[f32], credits: &mut [f32]) {
    let each = slope / outputs.len() as f32;
    credits
        .iter_mut()
        .zip(outputs)
        .for_each(|(credit, &output)| *credit += each * (f32::from(output > bias) - mean));
}

struct Ledger<'a> {
    case: &'a Series,
    /// How far each value is from its channel's mean, and never 0. Filters sum to 0, so the mean itself moves nothing.
    sizes: Vec<f32>,
    /// Each value's credit per unit of its size.
    gains: Vec<f32>,
    /// Per output: its value, its credit, and the weighted sizes that it read.
    scratch: [Vec<f32>; 3],
}

impl<'a> Ledger<'a> {
    fn new(case: &'a Series) -> Self {
        let sizes = |values: &'a [f32]| {
            let mean = values.iter().sum::<f32>() / values.len() as f32;
            values.iter().map(move |value| (value - mean).abs() + 1e-12)
        };
        let sizes: Vec<f32> = case.values().chunks(case.steps(0)).flat_map(sizes).collect();
        Self { case, gains: vec![0.0; sizes.len()], sizes, scratch: Default::default() }
    }

    fn credit(&mut self, kernel: &Kernel<'_>, judge: &mut dyn FnMut(&[f32], &mut [f32])) {
        let (steps, [outputs, credits, masses]) = (self.case.steps(0), &mut self.scratch);
        let count = kernel.outputs(steps);
        for (values, start) in [(&mut *outputs, kernel.bias), (credits, 0.0), (masses, 0.0)] {
            values.clear();
            values.resize(count, start);
        }
        // For each tap: its weight, its first output that reads the case, and the values that it reads.
        let taps = kernel.weights.iter().enumerate().filter_map(|(tap, &weight)| {
            let (channel, shift) =
                (kernel.channels[tap / kernel.taps()] as usize, tap % kernel.taps() * kernel.dilation);
            let (first, start) = (kernel.padding.saturating_sub(shift), shift.saturating_sub(kernel.padding));
            let length = count.checked_sub(first)?.min(steps.checked_sub(start)?);
            Some((weight, first, channel * steps + start..channel * steps + start + length))
        });
        for (weight, first, read) in taps.clone() {
            add(&mut outputs[first..], weight, &self.case.values()[read.clone()]);
            add(&mut masses[first..], weight.abs(), &self.sizes[read]);
        }
        judge(outputs, credits);
        credits.iter_mut().zip(&*masses).for_each(|(credit, mass)| *credit /= mass.max(1e-30));
        taps.for_each(|(weight, first, read)| add(&mut self.gains[read], weight.abs(), &credits[first..]));
    }
}

fn add(sums: &mut [f32], weight: f32, values: &[f32]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
}
