use rand::RngExt;
use serilab_core::{Dataset, Labels, Series, random};

/// Three classes of noisy wave, with 1, 2 or 3 cycles.
pub fn waves(seed: u64, cases: usize, channels: usize, steps: impl Fn(usize) -> usize) -> Dataset {
    let (mut rng, mut series) = (random(seed, "waves", 0), Series::new(channels));
    for case in 0..cases {
        let phase = |index: usize| (case % 3 + 1) as f32 * (index % steps(case)) as f32 / steps(case) as f32;
        let value = |index| (std::f32::consts::TAU * phase(index)).cos() + rng.random_range(-0.2..0.2);
        series.push(&(0..channels * steps(case)).map(value).collect::<Vec<_>>());
    }
    Dataset::new("waves", series, Labels::new((0..cases).map(|case| Some(["a", "b", "c"][case % 3]))))
}
