//! Traits of a whole channel that do not depend on timing. Classes that are out of step with
//! themselves, such as walking and running, differ in these while their mean curves are flat.

use ndarray::Array2;
use serde::{Deserialize, Serialize};
use serilab_core::Series;
use serilab_methods::preprocess::sum;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trait {
    /// The mean.
    Level,
    /// The deviation.
    Amplitude,
    /// The change from step to step, relative to the deviation.
    Roughness,
    /// The same over a sixteenth of the length.
    Pace,
}

pub const TRAITS: [Trait; 4] = [Trait::Level, Trait::Amplitude, Trait::Roughness, Trait::Pace];

/// A row per case, with the [`TRAITS`] of each channel in turn. All but the level are logarithms,
/// which are closer to normal.
pub fn table(series: &Series) -> Array2<f32> {
    let mut changes = Vec::new();
    let mut of_channel = |values: &[f32]| {
        let mean = sum([values].into_iter(), |value| value) / values.len() as f64;
        let deviation =
            (sum([values].into_iter(), |value| (value - mean) * (value - mean)) / values.len() as f64).sqrt();
        let mut change = |lag: usize| {
            changes.clear();
            changes.extend(values.iter().zip(values.iter().skip(lag)).map(|(before, after)| after - before));
            let size =
                (sum([&*changes].into_iter(), |change| change * change) / changes.len().max(1) as f64).sqrt();
            libm::log(if deviation > 0.0 { size / deviation } else { 0.0 } + 1e-3)
        };
        // Data that was standardised before saving keeps rounding noise in its level and amplitude,
        // which scaling would blow up into a trait.
        let level = if mean.abs() > 1e-4 * deviation { mean } else { 0.0 };
        let amplitude = (libm::log(deviation + 1e-6 * mean.abs() + 1e-30) * 1e3).round() / 1e3;
        [level, amplitude, change(1), change((values.len() / 16).max(2))].map(|value| value as f32)
    };
    let channels = (0..series.len())
        .flat_map(|case| (0..series.channels()).map(move |channel| series.channel(case, channel)));
    let values = channels.flat_map(&mut of_channel).collect();
    Array2::from_shape_vec((series.len(), series.channels() * TRAITS.len()), values)
        .expect("a value per trait")
}
