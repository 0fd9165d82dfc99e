//! Built-in example data. All of it is generated: none is a real recording.

use std::f32::consts::TAU;

use libm::{expf, sinf};
use rand::RngExt;
use rand_distr::StandardNormal;
use serilab_core::{Dataset, Labels, Random, Series, random};

use crate::Problem;

pub struct Example {
    pub title: &'static str,
    pub summary: &'static str,
    classes: &'static [&'static str],
    channels: &'static [&'static str],
    /// Training and test cases per class.
    sizes: [usize; 2],
    /// One case of a class, channel after channel.
    draw: fn(usize, &mut Random) -> Vec<f32>,
}

pub const EXAMPLES: [Example; 3] = [
    Example {
        title: "Wrist gestures",
        summary: "Four gestures on six motion channels, of which three carry only noise.",
        classes: &["circle", "lift", "shake", "wave"],
        channels: &["accel x", "accel y", "accel z", "gyro x", "gyro y", "gyro z"],
        sizes: [25, 25],
        draw: gesture,
    },
    Example {
        title: "Heartbeats",
        summary: "One channel, with three shapes of beat that differ only slightly.",
        classes: &["flat T wave", "normal", "wide QRS"],
        channels: &["lead"],
        sizes: [40, 60],
        draw: heartbeat,
    },
    Example {
        title: "Pump vibration",
        summary: "Unequal lengths, gaps and no test file, so it is cross-validated.",
        classes: &["healthy", "loose", "worn bearing"],
        channels: &["radial", "axial"],
        sizes: [30, 0],
        draw: pump,
    },
];

impl Example {
    /// The title, marked as generated.
    pub fn name(&self) -> String {
        format!("{} (generated)", self.title)
    }

    pub fn generate(&self) -> Problem {
        Problem { data: self.split(0, "training"), test: (self.sizes[1] > 0).then(|| self.split(1, "test")) }
    }

    fn split(&self, index: usize, role: &str) -> Dataset {
        let rng = &mut random(0, self.title, index as u64);
        let classes = (0..self.classes.len()).cycle().take(self.sizes[index] * self.classes.len());
        let mut series = Series::new(self.channels.len());
        classes.clone().for_each(|class| series.push(&(self.draw)(class, rng)));
        let labels = Labels::new(classes.map(|class| Some(self.classes[class])));
        Dataset::new(format!("{}, generated {role} cases", self.title), series, labels)
            .with_channel_names(Some(self.channels.iter().map(|&name| name.to_owned()).collect()))
    }
}

fn noise(rng: &mut Random, size: f32) -> f32 {
    size * rng.sample::<f32, _>(StandardNormal)
}

fn bump(time: f32, centre: f32, width: f32) -> f32 {
    expf(-0.5 * ((time - centre) / width).powi(2))
}

/// Samples `signal(channel, time)` for times from 0 to 1, and adds smooth noise.
fn sample(shape: [usize; 2], size: f32, rng: &mut Random, signal: impl Fn(usize, f32) -> f32) -> Vec<f32> {
    let ([channels, steps], mut drift) = (shape, 0.0);
    let value = |index: usize| {
        drift = 0.7 * drift + noise(rng, size);
        signal(index / steps, (index % steps) as f32 / steps as f32) + drift
    };
    (0..channels * steps).map(value).collect()
}

fn gesture(class: usize, rng: &mut Random) -> Vec<f32> {
    let (centre, pace, force) = (0.5 + noise(rng, 0.03), 1.0 + noise(rng, 0.12), 1.6 + noise(rng, 0.35));
    sample([6, 120], 0.2, rng, |channel, time| {
        let swing = |cycles: f32, phase: f32| sinf(TAU * (cycles * pace * (time - centre) + phase));
        let motion = match (class, channel) {
            (0, 0) | (3, 0) => swing(2.5, 0.0),
            (0, 1) => swing(2.5, 0.25),
            (1, 2) => swing(1.0, 0.25),
            (2, 0) => swing(6.0, 0.0),
            (2, 2) => -0.5,
            (3, 1) => 0.4 * swing(2.5, 0.1),
            _ => 0.0,
        };
        force * bump(time, centre, 0.17) * motion
    })
}

fn heartbeat(class: usize, rng: &mut Random) -> Vec<f32> {
    let peak = 0.38 + noise(rng, 0.012);
    let width = (if class == 2 { 0.021 } else { 0.013 }) * (1.0 + noise(rng, 0.12));
    let t_wave = (if class == 0 { 0.1 } else { 0.3 }) + noise(rng, 0.05);
    sample([1, 160], 0.02, rng, |_, time| {
        let complex = bump(time, peak, width) - 0.25 * bump(time, peak + 2.5 * width, width);
        0.15 * bump(time, peak - 0.18, 0.025) + complex + t_wave * bump(time, peak + 0.3, 0.05)
    })
}

fn pump(class: usize, rng: &mut Random) -> Vec<f32> {
    let (steps, phase) = (rng.random_range(150..260), rng.random::<f32>());
    let turns = steps as f32 / (24.0 + noise(rng, 1.5));
    let mut values = sample([2, steps], 0.25, rng, |channel, time| {
        let turn = turns * time + phase;
        let fault = match (class, channel) {
            (1, 0) => 0.35 * sinf(2.0 * TAU * turn),
            (2, 1) => 0.9 * bump((1.6 * turn).fract(), 0.5, 0.06),
            _ => 0.0,
        };
        sinf(TAU * turn) / (1 + channel) as f32 + fault
    });
    if rng.random_bool(0.2) {
        values[rng.random_range(10..steps - 20)..][..6].fill(f32::NAN);
    }
    values
}
