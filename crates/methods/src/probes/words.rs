//! Dictionaries of dilated windows, after WEASEL 2 (Schäfer and Leser 2023). A window's word says which of its
//! most variable Fourier coefficients are high.

use std::f64::consts::TAU;

use rand::RngExt;
use serilab_core::order::ranking;
use serilab_core::{Random, Series};
use serilab_kernels::probes::{GROUP, Measure, Probe, TAPS};

use crate::draw;

/// The training windows from which a dictionary's coefficients and thresholds are chosen.
const SAMPLES: usize = 128;
const MOST_TAPS: usize = 40;

pub fn draw(dictionaries: usize, series: &Series, rng: &mut Random) -> Vec<Probe> {
    let steps = series.length_range().1;
    let dictionary = |index: usize| {
        let taps = rng.random_range(4..=steps.clamp(4, MOST_TAPS) as u32) as usize;
        let mut probe = Probe {
            channels: draw::channels(rng, series.channels(), TAPS),
            difference: index % 2 == 1,
            dilation: draw::dilation(rng, taps, steps),
            measure: Measure::Words,
            values: vec![0.0; (taps + 1) * GROUP],
        };
        let windows: Vec<Vec<f32>> = (0..SAMPLES).map(|_| window(&probe, taps, series, rng)).collect();
        // The mean, then a cosine and a sine for each frequency.
        let wave = |order: usize| -> Vec<f32> {
            let phase = if order > 0 && order.is_multiple_of(2) { 0.25 } else { 0.0 };
            (0..taps)
                .map(|tap| libm::cos(TAU * ((order.div_ceil(2) * tap) as f64 / taps as f64 - phase)) as f32)
                .collect()
        };
        let waves: Vec<Vec<f32>> = (0..taps).map(wave).collect();
        let respond = |wave: &Vec<f32>| -> Vec<f32> {
            windows
                .iter()
                .map(|window| window.iter().zip(wave).map(|(value, weight)| value * weight).sum())
                .collect()
        };
        let mut responses: Vec<Vec<f32>> = waves.iter().map(respond).collect();
        let spreads: Vec<f64> = responses.iter().map(|values| spread(values)).collect();
        let letters = (taps - 2).min(GROUP - usize::from(rng.random::<bool>()));
        let order = ranking(taps, &|a, b| spreads[b].total_cmp(&spreads[a]));
        for (letter, &order) in order[..letters].iter().enumerate() {
            probe.values[letter] = draw::quantile(&mut responses[order], rng.random_range(0.3..0.7));
            probe.values[GROUP + letter] = if order == 0 { taps as f32 } else { 0.0 };
            (1..taps).for_each(|tap| probe.values[(1 + tap) * GROUP + letter] = waves[order][tap]);
        }
        probe
    };
    (0..dictionaries).map(dictionary).collect()
}

/// A random training window, divided by its deviation.
fn window(probe: &Probe, taps: usize, series: &Series, rng: &mut Random) -> Vec<f32> {
    let (case, dilation) = (super::any_case(series, rng), probe.dilation as usize);
    let start = super::any_start(series.steps(case), taps, dilation, rng);
    let mut window: Vec<f32> = (0..taps)
        .map(|tap| super::read(series, case, &probe.channels, probe.difference, start + tap * dilation))
        .collect();
    let factor = crate::preprocess::Moments::of([&window[..]].into_iter()).deviation.recip() as f32;
    window.iter_mut().for_each(|value| *value *= factor);
    window
}

fn spread(values: &[f32]) -> f64 {
    let mean = values.iter().map(|&value| f64::from(value)).sum::<f64>() / values.len() as f64;
    values.iter().map(|&value| (f64::from(value) - mean).powi(2)).sum()
}
