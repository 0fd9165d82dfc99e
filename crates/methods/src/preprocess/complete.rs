//! Filling gaps and matching lengths.

use std::sync::Arc;

use serilab_core::Series;
use serilab_core::text::{count, span};

use super::Moments;

#[derive(Debug, Clone, PartialEq)]
pub struct Completer {
    /// Per channel, over all training values.
    pub(super) moments: Vec<Moments>,
    /// The shortest and the longest training case.
    pub(super) lengths: (usize, usize),
    /// The length to which every case is resampled, if any.
    pub(super) steps: Option<usize>,
}

impl Completer {
    /// Stretching to one very long case can multiply the data's size.
    pub fn check_size(&self, series: &Series) -> serilab_core::Result<()> {
        let Some(steps) = self.steps.filter(|&steps| series.length_range() != (steps, steps)) else {
            return Ok(());
        };
        serilab_core::memory::check(
            series.bytes() + 4.0 * series.len() as f64 * series.channels() as f64 * steps as f64,
            &format!("stretching {} to {}", count(series.len(), "case"), count(steps, "step")),
            "Cut the longest cases, or use fewer.",
        )
    }

    pub fn fit(series: &Series, steps: Option<usize>) -> Self {
        let channel = |channel| Moments::of((0..series.len()).map(move |case| series.channel(case, channel)));
        Self { moments: (0..series.channels()).map(channel).collect(), lengths: series.length_range(), steps }
    }

    pub fn channels(&self) -> usize {
        self.moments.len()
    }

    /// Of a channel in the training data.
    pub fn mean(&self, channel: usize) -> f32 {
        self.moments[channel].mean as f32
    }

    /// The steps in the longest training case.
    pub fn longest(&self) -> usize {
        self.lengths.1
    }

    /// Shares the values where nothing needs to change.
    pub fn apply(&self, series: &Arc<Series>) -> Arc<Series> {
        let series = filled(series, |channel| self.mean(channel));
        match self.steps {
            Some(steps) if series.length_range() != (steps, steps) => Arc::new(stretched(&series, steps)),
            _ => series,
        }
    }

    /// What `apply` does to these series, as sentences for the user.
    pub fn notes(&self, series: &Series) -> Vec<String> {
        let mut notes = Vec::new();
        let cases = |test: &dyn Fn(usize) -> bool| (0..series.len()).filter(|&case| test(case)).count();
        let missing = series.missing();
        if missing > 0 {
            let with_gaps = cases(&|case| series.case_values(case).iter().any(|value| value.is_nan()));
            notes.push(format!(
                "Filled {} in {} by interpolation.",
                count(missing, "missing value"),
                count(with_gaps, "case")
            ));
            let empty = |case, channel| series.channel(case, channel).iter().all(|value| value.is_nan());
            let with_empty = cases(&|case| (0..series.channels()).any(|channel| empty(case, channel)));
            if with_empty > 0 {
                notes.push(format!(
                    "Used the training mean for a wholly missing channel in {}.",
                    count(with_empty, "case")
                ));
            }
        }
        let (shortest, longest) = self.lengths;
        let changed = cases(&|case| self.steps.is_some_and(|steps| series.steps(case) != steps));
        let unfamiliar = cases(&|case| !(shortest..=longest).contains(&series.steps(case)));
        match self.steps {
            Some(steps) if changed > 0 => notes.push(format!(
                "Stretched or squeezed {} to {}.",
                count(changed, "case"),
                count(steps, "step")
            )),
            None if unfamiliar > 0 => notes.push(format!(
                "Used {} whole although the length is outside that of the training cases ({} steps).",
                count(unfamiliar, "case"),
                span(shortest, longest)
            )),
            _ => {}
        }
        notes
    }
}

/// The series with each gap bridged by a straight line and each missing end held level. A channel
/// with no value at all takes `fallback(channel)`.
pub fn filled(series: &Arc<Series>, fallback: impl Fn(usize) -> f32) -> Arc<Series> {
    if series.missing() == 0 {
        return series.clone();
    }
    let mut series = Series::clone(series);
    for case in 0..series.len() {
        for channel in 0..series.channels() {
            let values = series.channel_mut(case, channel);
            let mut previous: Option<usize> = None;
            for step in 0..values.len() {
                if !values[step].is_nan() {
                    for gap in previous.map_or(0, |known| known + 1)..step {
                        values[gap] = previous.map_or(values[step], |known| {
                            between(values[known], values[step], (gap - known) as f64 / (step - known) as f64)
                        });
                    }
                    previous = Some(step);
                }
            }
            let (last, from) = previous.map_or((fallback(channel), 0), |known| (values[known], known));
            values[from..].fill(last);
        }
    }
    Arc::new(series)
}

/// Every case resampled linearly to `steps` steps, keeping its first and last value.
pub fn stretched(series: &Series, steps: usize) -> Series {
    Series::from_fn([series.len(), series.channels(), steps], |case, channel, step| {
        let values = series.channel(case, channel);
        let position = step as f64 * (values.len() - 1) as f64 / (steps - 1).max(1) as f64;
        let before = position as usize;
        between(values[before], values[(before + 1).min(values.len() - 1)], position.fract())
    })
}

fn between(from: f32, to: f32, fraction: f64) -> f32 {
    (f64::from(from) + (f64::from(to) - f64::from(from)) * fraction) as f32
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::preprocess::tests::series;

    const GAP: f32 = f32::NAN;

    #[test]
    fn gaps_are_bridged_and_ends_held() {
        let gappy = series(2, &[&[GAP, 1.0, GAP, GAP, 7.0, GAP, GAP, GAP, GAP, GAP, GAP, GAP]]);
        let expected = [1.0, 1.0, 3.0, 5.0, 7.0, 7.0, 9.0, 9.0, 9.0, 9.0, 9.0, 9.0];
        assert_eq!(filled(&gappy, |_| 9.0).values(), expected);
    }

    #[test]
    fn stretching_keeps_the_ends() {
        let stretched = stretched(&series(1, &[&[0.0, 4.0, 2.0], &[3.0]]), 5);
        assert_eq!(stretched.values(), [0.0, 2.0, 4.0, 3.0, 2.0, 3.0, 3.0, 3.0, 3.0, 3.0]);
    }
}
