//! The filters of Hydra (Dempster et al. 2023).

use rand::RngExt;
use rand_distr::StandardNormal;
use serilab_core::{Random, Series};
use serilab_kernels::probes::{GROUP, Measure, Probe, TAPS};

/// At each dilation, half of the `groups` read the series and half its first difference.
pub fn draw(groups: usize, series: &Series, rng: &mut Random) -> Vec<Probe> {
    let (channels, mut probes) = (series.channels() as u32, Vec::new());
    let summed = if channels == 1 { 1 } else { (channels / 2).clamp(2, 8) };
    for power in 0..=((series.length_range().1.max(TAPS) - 1) / (TAPS - 1)).ilog2() {
        for group in 0..groups {
            let filters: [_; GROUP] = std::array::from_fn(|_| filter(rng));
            probes.push(Probe {
                channels: (0..summed).map(|_| rng.random_range(0..channels)).collect(),
                difference: 2 * group >= groups,
                dilation: 1 << power,
                measure: Measure::Contest,
                values: (GROUP..TAPS * GROUP).map(|place| filters[place % GROUP][place / GROUP]).collect(),
            });
        }
    }
    probes
}

fn filter(rng: &mut Random) -> [f32; TAPS] {
    let weights: [f32; TAPS] = std::array::from_fn(|_| rng.sample(StandardNormal));
    let mean = weights.iter().sum::<f32>() / TAPS as f32;
    let size = weights.iter().map(|weight| (weight - mean).abs()).sum::<f32>();
    weights.map(|weight| (weight - mean) / size)
}
