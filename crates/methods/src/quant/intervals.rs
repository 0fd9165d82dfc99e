//! QUANT's features: quantiles of dyadic intervals, in four views of each channel.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use serilab_core::{Error, Result, Series, Tensors};
use serilab_kernels::quantiles::Interval;
use serilab_kernels::{InstructionSet, Row, measure};

use crate::preprocess::stretched;
use crate::spectrum::Spectrum;

const VIEWS: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Intervals {
    pub channels: usize,
    /// Cases of another length are stretched to this.
    pub steps: usize,
    /// How many times over the series is halved, counting the whole.
    pub depth: usize,
    /// An interval gives one quantile for this many steps.
    pub divisor: usize,
}

impl Intervals {
    pub const MOST_DEPTH: usize = 12;

    /// The series, its smoothed first difference, its second difference, and its spectrum.
    fn view_steps(self) -> [usize; VIEWS] {
        [self.steps, self.steps.saturating_sub(1), self.steps.saturating_sub(2), self.steps / 2 + 1]
    }

    fn cut(self, steps: usize) -> Vec<Interval> {
        let mut intervals = Vec::new();
        for parts in (0..self.depth).map(|level| 1 << level).take_while(|&parts| parts <= steps) {
            let interval = |part: usize, shift: usize| {
                let [start, end] =
                    [part, part + 1].map(|cut| (cut as u64 * steps as u64 / parts as u64) as usize);
                Interval {
                    start: start + shift,
                    steps: end - start,
                    quantiles: 1 + (end - start - 1) / self.divisor,
                }
            };
            intervals.extend((0..parts).map(|part| interval(part, 0)));
            // Widths differ by at most 1, so the lower median exceeds 1 when more than half of them do.
            if 2 * steps > 3 * parts {
                intervals.extend((0..parts - 1).map(|part| interval(part, steps.div_ceil(2 * parts))));
            }
        }
        intervals
    }

    pub fn channel_features(self) -> usize {
        self.view_steps().iter().flat_map(|&steps| self.cut(steps)).map(|interval| interval.quantiles).sum()
    }

    pub(crate) fn save(self, tensors: &mut Tensors) {
        tensors.put("intervals.shape", vec![self.steps as u32, self.depth as u32, self.divisor as u32]);
    }

    pub(crate) fn load(tensors: &mut Tensors, channels: usize) -> Result<Self> {
        let shape: Vec<u32> = tensors.take_shaped("intervals.shape", &[3])?;
        let [steps, depth, divisor] = [0, 1, 2].map(|index| shape[index] as usize);
        let is_possible = (1..=Series::MOST_STEPS).contains(&steps)
            && (1..=Self::MOST_DEPTH).contains(&depth)
            && divisor > 0;
        is_possible
            .then_some(Self { channels, steps, depth, divisor })
            .ok_or_else(|| Error::damaged("its intervals are impossible"))
    }

    pub(crate) fn apply(self, cases: &Series, channels: Range<usize>, mut features: &mut [Row]) {
        let stretched =
            (cases.length_range() != (self.steps, self.steps)).then(|| stretched(cases, self.steps));
        let cases = stretched.as_ref().unwrap_or(cases);
        let (mut spectrum, cuts) =
            (Spectrum::new(self.steps), self.view_steps().map(|steps| self.cut(steps)));
        for channel in channels {
            for (view, intervals) in cuts.iter().enumerate().filter(|(_, intervals)| !intervals.is_empty()) {
                let viewed = |case| match (view, cases.channel(case, channel)) {
                    (0, values) => values.to_vec(),
                    (1, values) => smoothed(&differences(values)),
                    (2, values) => differences(&differences(values)),
                    (_, values) => spectrum.magnitudes(values),
                };
                let viewed: Vec<Vec<f32>> = (0..cases.len()).map(viewed).collect();
                let viewed: Vec<&[f32]> = viewed.iter().map(Vec::as_slice).collect();
                let count = intervals.iter().map(|interval| interval.quantiles).sum::<usize>();
                let rows = features.split_off_mut(..count).expect("there is a row for each feature");
                measure(InstructionSet::best(), 1, &viewed, rows, &|signals, sink| {
                    signals.quantiles(intervals, sink)
                });
            }
        }
    }
}

fn differences(values: &[f32]) -> Vec<f32> {
    values.iter().zip(&values[1..]).map(|(value, next)| next - value).collect()
}

/// The mean of five, with each end repeated.
fn smoothed(values: &[f32]) -> Vec<f32> {
    let padded = [&[values[0]; 2], values, &[values[values.len() - 1]; 2]].concat();
    padded.array_windows().map(|[a, b, c, d, e]| (a + b + c + d + e) / 5.0).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The number of features, their sum, and their sum weighted by position, from aeon 1.6's `QUANTTransformer`.
    #[test]
    fn features_equal_aeons() {
        for (steps, count, expected) in [
            (13, 92, [55.7140, 4_923.29]),
            (47, 492, [387.2473, 185_510.73]),
            (100, 1_042, [1_590.676_9, 1_540_024.80]),
        ] {
            let series = Series::from_fn([1, 1, steps], |_, _, step| ((step * step % 23) as f32 - 9.0) / 4.0);
            let intervals = Intervals { channels: 1, steps, depth: 6, divisor: 4 };
            assert_eq!(intervals.channel_features(), count);
            let mut rows = vec![Row::default(); count];
            intervals.apply(&series, 0..1, &mut rows);
            for (power, expected) in (0..).zip(expected) {
                let total: f64 = rows
                    .iter()
                    .enumerate()
                    .map(|(place, row)| f64::from(row.0[0]) * (place as f64).powi(power))
                    .sum();
                assert!((total / expected - 1.0).abs() < 1e-5, "{total} for {steps} steps");
            }
        }
    }
}
