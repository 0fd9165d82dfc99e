//! Filling gaps, matching lengths and scaling: fitted on training data and saved with the model.

use std::sync::Arc;

use serilab_core::text::{count, span};
use serilab_core::{Error, Param, ParamKind, Params, Result, Series, Spec, Tensors};

pub const NORMALIZE: Param = Param {
    key: "normalize",
    title: "Scaling",
    help: "`series` gives each channel of each case mean 0 and deviation 1, so only shape counts. `train` scales \
           each channel by its training statistics, so level and size count too. `none` keeps the values.",
    kind: ParamKind::Choice { default: "series", options: &["series", "train", "none"] },
};

pub const LENGTHS: Param = Param {
    key: "lengths",
    title: "Unequal lengths",
    help: "`keep` uses every case at its own length. `stretch` resamples each to the longest training length.",
    kind: ParamKind::Choice { default: "keep", options: &["keep", "stretch"] },
};

/// Squares of scaled values are summed in `f32`, which holds them for sizes in this range.
const SIZES: std::ops::RangeInclusive<f32> = 1e-15..=1e14;

#[derive(Debug, Clone, PartialEq)]
pub struct Preprocessor {
    scaling: Scaling,
    stretch: bool,
    /// The shortest and the longest training case.
    lengths: (usize, usize),
    /// Per channel, over all training values.
    moments: Vec<Moments>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Scaling {
    Series,
    Train,
    None,
}

impl Preprocessor {
    pub fn fit(spec: &Spec, params: &Params, series: &Series) -> Self {
        let channel = |channel| Moments::of((0..series.len()).map(move |case| series.channel(case, channel)));
        Self::new(spec, params, series.length_range(), (0..series.channels()).map(channel).collect())
    }

    fn new(spec: &Spec, params: &Params, lengths: (usize, usize), moments: Vec<Moments>) -> Self {
        let scaling = match params.choice(NORMALIZE.key) {
            "series" => Scaling::Series,
            "train" => Scaling::Train,
            _ => Scaling::None,
        };
        let stretch = !spec.accepts.unequal_lengths || params.choice(LENGTHS.key) == "stretch";
        Self { scaling, stretch, lengths, moments }
    }

    pub fn length_range(&self) -> (usize, usize) {
        self.lengths
    }

    /// The series as a method takes them: without gaps, and scaled.
    pub fn apply(&self, series: &Arc<Series>) -> Result<Arc<Series>> {
        let mut series = filled(series, |channel| self.moments[channel].mean as f32);
        if self.stretch && series.length_range() != (self.lengths.1, self.lengths.1) {
            series = Arc::new(stretched(&series, self.lengths.1));
        }
        if self.scaling != Scaling::None {
            let series = Arc::make_mut(&mut series);
            for case in 0..series.len() {
                for (channel, &trained) in self.moments.iter().enumerate() {
                    let values = series.channel_mut(case, channel);
                    let own = self.scaling == Scaling::Series;
                    (if own { Moments::of([&*values].into_iter()) } else { trained }).standardise(values);
                }
            }
        }
        // Sizes order like their bits, and an integer maximum is vectorised.
        let largest =
            f32::from_bits(series.values().iter().map(|value| value.abs().to_bits()).max().unwrap_or(0));
        if largest > *SIZES.end() || (largest > 0.0 && largest < *SIZES.start()) {
            return Err(Error::new(
                format!("values of size {largest:e} cannot be compared accurately"),
                "Set `normalize` to `series`, or change the data's units.",
            ));
        }
        Ok(series)
    }

    /// What `apply` does to these series beyond scaling them, as sentences for the user.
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
        let changed = cases(&|case| series.steps(case) != longest);
        let unfamiliar = cases(&|case| !(shortest..=longest).contains(&series.steps(case)));
        if self.stretch && changed > 0 {
            notes.push(format!(
                "Stretched or squeezed {} to {}.",
                count(changed, "case"),
                count(longest, "step")
            ));
        } else if unfamiliar > 0 {
            notes.push(format!(
                "Used {} whole although the length is outside that of the training cases ({} steps).",
                count(unfamiliar, "case"),
                span(shortest, longest)
            ));
        }
        notes
    }

    pub fn save(&self, tensors: &mut Tensors) {
        let moments = self.moments.iter().flat_map(|moments| [moments.mean, moments.deviation]).collect();
        tensors.put_shaped("preprocess.moments", &[self.moments.len(), 2], moments);
        tensors.put("preprocess.lengths", vec![self.lengths.0 as u32, self.lengths.1 as u32]);
    }

    pub fn load(spec: &Spec, params: &Params, tensors: &mut Tensors, channels: usize) -> Result<Self> {
        let moments: Vec<f64> = tensors.take_shaped("preprocess.moments", &[channels, 2])?;
        let moments: Vec<_> =
            moments.chunks(2).map(|pair| Moments { mean: pair[0], deviation: pair[1] }).collect();
        let lengths: Vec<u32> = tensors.take_shaped("preprocess.lengths", &[2])?;
        let lengths = (lengths[0] as usize, lengths[1] as usize);
        if !(1..=lengths.1).contains(&lengths.0)
            || lengths.1 > Series::MOST_STEPS
            || moments.iter().any(|moments| moments.deviation <= 0.0)
        {
            return Err(Error::damaged("its preprocessing is impossible"));
        }
        Ok(Self::new(spec, params, lengths, moments))
    }
}

/// A mean and a population deviation. A constant has deviation 1, so that it standardises to 0.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Moments {
    pub mean: f64,
    pub deviation: f64,
}

impl Moments {
    /// Over every value that is not missing.
    pub fn of<'a>(runs: impl Iterator<Item = &'a [f32]> + Clone) -> Self {
        let count = sum(runs.clone(), |_| 1.0).max(1.0);
        let mean = sum(runs.clone(), |value| value) / count;
        let variance = sum(runs, |value| (value - mean) * (value - mean)) / count;
        Self { mean, deviation: if variance > 0.0 { variance.sqrt() } else { 1.0 } }
    }

    pub fn standardise(self, values: &mut [f32]) {
        let factor = self.deviation.recip();
        for value in values {
            *value = ((f64::from(*value) - self.mean) * factor) as f32;
        }
    }
}

/// Sums `term` over the values that are not missing, in eight running totals so that it vectorises.
fn sum<'a>(runs: impl Iterator<Item = &'a [f32]>, term: impl Fn(f64) -> f64) -> f64 {
    let mut totals = [0.0; 8];
    let mut add = |values: &[f32]| {
        for (total, &value) in totals.iter_mut().zip(values) {
            *total += if value.is_nan() { 0.0 } else { term(value.into()) };
        }
    };
    for run in runs {
        let (chunks, rest) = run.as_chunks::<8>();
        chunks.iter().for_each(|chunk| add(chunk));
        add(rest);
    }
    totals.iter().sum()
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

    const GAP: f32 = f32::NAN;

    fn series(channels: usize, cases: &[&[f32]]) -> Arc<Series> {
        let mut series = Series::new(channels);
        cases.iter().for_each(|case| series.push(case));
        Arc::new(series)
    }

    fn fitted(normalize: &str, train: &Series) -> Preprocessor {
        let settings = [("normalize".to_owned(), normalize.to_owned())].into();
        let params = Params::check(&[NORMALIZE, LENGTHS], &settings).unwrap();
        Preprocessor::fit(crate::rocket::METHOD.spec, &params, train)
    }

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

    #[test]
    fn each_scaling_uses_its_own_statistics() {
        let (train, test) = (series(1, &[&[1.0, 1.0], &[5.0, 5.0]]), series(1, &[&[7.0, 9.0], &[0.1, 0.1]]));
        let scaled = |normalize| fitted(normalize, &train).apply(&test).unwrap().values().to_vec();
        assert_eq!(scaled("series"), [-1.0, 1.0, 0.0, 0.0]);
        assert_eq!(scaled("train"), [2.0, 3.0, -1.45, -1.45]);
        assert_eq!(scaled("none"), test.values());
    }

    #[test]
    fn sizes_that_would_overflow_or_vanish_are_refused_unless_scaled() {
        for size in [1e30, 1e-30] {
            let extreme = series(1, &[&[size, -size]]);
            assert!(fitted("none", &extreme).apply(&extreme).unwrap_err().fix.contains("normalize"));
            assert_eq!(fitted("series", &extreme).apply(&extreme).unwrap().values(), [1.0, -1.0]);
        }
    }
}
