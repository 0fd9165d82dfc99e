//! Filling gaps, matching lengths and scaling: fitted on training data and saved with the model.

mod complete;
mod moments;

use std::sync::Arc;

use serilab_core::{Error, Param, ParamKind, Params, Result, Series, Tensors};

pub use complete::{Completer, filled, stretched};
pub use moments::{Moments, sum};

pub const NORMALIZE: Param = Param {
    key: "normalize",
    title: "Scaling",
    help: "`series` gives each channel of each case mean 0 and deviation 1, so only shape counts. `train` \
           scales each channel by its training statistics, so level and size count too. `step` does that \
           for each step of each channel. `none` keeps the values.",
    kind: ParamKind::Choice { default: "series", options: SCALINGS },
};

const SCALINGS: &[&str] = &["series", "train", "step", "none"];

/// [`NORMALIZE`] for a method that is defined on the values as they are.
pub const UNSCALED: Param =
    Param { kind: ParamKind::Choice { default: "none", options: SCALINGS }, ..NORMALIZE };

pub const LENGTHS: Param = Param {
    key: "lengths",
    title: "Unequal lengths",
    help: "`keep` uses every case at its own length. `stretch` resamples each to the longest training \
           length.",
    kind: ParamKind::Choice { default: "keep", options: &["keep", "stretch"] },
};

/// Squares of scaled values are summed in `f32`, which holds them for sizes in this range.
const SIZES: std::ops::RangeInclusive<f32> = 1e-15..=1e14;

#[derive(Debug, Clone, PartialEq)]
pub struct Preprocessor {
    completer: Completer,
    scaling: Scaling,
}

#[derive(Debug, Clone, PartialEq)]
enum Scaling {
    Series,
    Train,
    /// For each step, channel after channel.
    Step(Vec<Moments>),
    None,
}

impl Preprocessor {
    /// With `stretch`, every case is resampled to the longest training length.
    pub fn fit(params: &Params, stretch: bool, series: &Arc<Series>) -> Self {
        let stretch = stretch || scales_steps(params);
        let completer = Completer::fit(series, stretch.then(|| series.length_range().1));
        let steps = scales_steps(params).then(|| Moments::by_place(&completer.apply(series)));
        Self::new(params, completer, steps)
    }

    /// Fills gaps, and scales each channel by its statistics in `series`.
    pub fn by_channel(series: &Series) -> Self {
        Self { completer: Completer::fit(series, None), scaling: Scaling::Train }
    }

    fn new(params: &Params, completer: Completer, steps: Option<Vec<Moments>>) -> Self {
        let scaling = match params.choice(NORMALIZE.key) {
            "series" => Scaling::Series,
            "train" | "auto" => Scaling::Train,
            _ => steps.map_or(Scaling::None, Scaling::Step),
        };
        Self { completer, scaling }
    }

    pub fn completer(&self) -> &Completer {
        &self.completer
    }

    /// The series as a method takes them: without gaps, and scaled.
    pub fn apply(&self, series: &Arc<Series>) -> Result<Arc<Series>> {
        self.completer.check_size(series)?;
        let mut series = self.completer.apply(series);
        if self.scaling == Scaling::Series {
            standardise_each(Arc::make_mut(&mut series));
        } else if self.scaling != Scaling::None {
            let series = Arc::make_mut(&mut series);
            for case in 0..series.len() {
                for (channel, &trained) in self.completer.moments.iter().enumerate() {
                    let values = series.channel_mut(case, channel);
                    let Scaling::Step(steps) = &self.scaling else {
                        trained.standardise(values);
                        continue;
                    };
                    let steps = &steps[channel * values.len()..];
                    values.chunks_mut(1).zip(steps).for_each(|(value, step)| step.standardise(value));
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

    pub fn save(&self, tensors: &mut Tensors) {
        let Completer { moments, lengths, .. } = &self.completer;
        Moments::save(moments, "preprocess.moments", tensors);
        if let Scaling::Step(steps) = &self.scaling {
            Moments::save(steps, "preprocess.steps", tensors);
        }
        tensors.put("preprocess.lengths", vec![lengths.0 as u32, lengths.1 as u32]);
    }

    pub fn load(params: &Params, stretch: bool, tensors: &mut Tensors, channels: usize) -> Result<Self> {
        let moments = Moments::load("preprocess.moments", channels, tensors)?;
        let lengths: Vec<u32> = tensors.take_shaped("preprocess.lengths", &[2])?;
        let lengths = (lengths[0] as usize, lengths[1] as usize);
        if !(1..=lengths.1).contains(&lengths.0) || lengths.1 > Series::MOST_STEPS {
            return Err(Error::damaged("its preprocessing is impossible"));
        }
        let steps = scales_steps(params)
            .then(|| Moments::load("preprocess.steps", channels.saturating_mul(lengths.1), tensors))
            .transpose()?;
        let completer =
            Completer { moments, lengths, steps: (stretch || steps.is_some()).then_some(lengths.1) };
        Ok(Self::new(params, completer, steps))
    }
}

/// Gives each channel of each case mean 0 and deviation 1.
pub fn standardise_each(series: &mut Series) {
    for case in 0..series.len() {
        for channel in 0..series.channels() {
            let values = series.channel_mut(case, channel);
            Moments::of([&*values].into_iter()).standardise(values);
        }
    }
}

/// A step then needs a fixed place, so cases are stretched to one length.
fn scales_steps(params: &Params) -> bool {
    params.choice(NORMALIZE.key) == "step"
}

#[cfg(test)]
mod tests {
    use super::*;

    pub fn series(channels: usize, cases: &[&[f32]]) -> Arc<Series> {
        let mut series = Series::new(channels);
        cases.iter().for_each(|case| series.push(case));
        Arc::new(series)
    }

    fn fitted(normalize: &str, train: &Arc<Series>) -> Preprocessor {
        let settings = [("normalize".to_owned(), normalize.to_owned())].into();
        let params = Params::check(&[NORMALIZE, LENGTHS], &settings).unwrap();
        Preprocessor::fit(&params, false, train)
    }

    #[test]
    fn each_scaling_uses_its_own_statistics() {
        let (train, test) = (series(1, &[&[1.0, 1.0], &[5.0, 5.0]]), series(1, &[&[7.0, 9.0], &[0.1, 0.1]]));
        let scaled = |normalize| fitted(normalize, &train).apply(&test).unwrap().values().to_vec();
        assert_eq!(scaled("series"), [-1.0, 1.0, 0.0, 0.0]);
        assert_eq!(scaled("train"), [2.0, 3.0, -1.45, -1.45]);
        let (train, test) = (series(1, &[&[1.0, 10.0], &[5.0, 10.0]]), series(1, &[&[7.0, 9.0]]));
        assert_eq!(fitted("step", &train).apply(&test).unwrap().values(), [2.0, -1.0]);
    }

    #[test]
    fn no_scaling_keeps_the_values() {
        let test = series(1, &[&[7.0, 9.0], &[0.1, 0.1]]);
        assert_eq!(fitted("none", &test).apply(&test).unwrap(), test);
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
