//! The filters of MiniRocket (Dempster et al. 2021) and MultiRocket (Tan et al. 2022).

use serilab_core::{Random, Series};
use serilab_kernels::probes::{Measure, Probe, TAPS, TRIPLES};

use crate::draw;

const MOST_DILATIONS: usize = 32;
const GOLDEN_RATIO: f64 = 1.618_033_988_749_895;

#[derive(Debug, Clone, Copy)]
pub struct Triples {
    /// Rounded down to a multiple of 84, and at least that.
    pub biases: usize,
    pub difference: bool,
    /// MultiRocket's four features for each bias, instead of one.
    pub multi: bool,
}

/// Each dilation, with the number of biases that a filter has there.
fn dilations(biases: usize, steps: usize) -> Vec<(u32, usize)> {
    let (slots, widest) = (biases.min(MOST_DILATIONS), (steps.max(TAPS) - 1) as f64 / (TAPS - 1) as f64);
    let mut dilations: Vec<(u32, usize)> = Vec::new();
    for slot in 0..slots {
        let dilation = (libm::pow(widest, slot as f64 / (slots - 1).max(1) as f64) + 1e-9) as u32;
        match dilations.last_mut() {
            Some((last, count)) if *last == dilation => *count += 1,
            _ => dilations.push((dilation, 1)),
        }
    }
    dilations.iter_mut().for_each(|(_, count)| *count = *count * biases / slots);
    let left = biases - dilations.iter().map(|(_, count)| count).sum::<usize>();
    dilations[..left].iter_mut().for_each(|(_, count)| *count += 1);
    dilations
}

impl Triples {
    pub fn draw(self, series: &Series, rng: &mut Random) -> Vec<Probe> {
        let steps = series.length_range().1 - usize::from(self.difference);
        let (mut probes, mut rank) = (Vec::new(), 0.0);
        for (order, (dilation, biases)) in
            dilations((self.biases / TRIPLES).max(1), steps).into_iter().enumerate()
        {
            for index in 0..TRIPLES {
                let trimmed = (order + index) % 2 == 1;

                let mut probe = Probe {
                    channels: draw::channels(rng, series.channels(), TAPS),
                    difference: self.difference,
                    dilation,
                    measure: Measure::Triple { index: index as u32, trimmed, multi: self.multi },
                    values: Vec::new(),
                };
                let mut outputs = super::trace(&probe, series, super::any_case(series, rng));

                for _ in 0..biases {
                    rank += 1.0;
                    probe.values.push(draw::quantile(&mut outputs, (rank * GOLDEN_RATIO).fract()));
                }
                probes.push(probe);
            }
        }
        probes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn biases_are_dealt_to_dilations_as_in_the_paper() {
        let expected = (1..).zip([34, 19, 15, 8, 12, 4, 8, 7, 3, 3, 3, 3]).collect::<Vec<_>>();
        assert_eq!(dilations(119, 100), expected);
        assert_eq!(dilations(119, 3), [(1, 119)]);
        assert_eq!(dilations(1, 100), [(1, 1)]);
    }
}
