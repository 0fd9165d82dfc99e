//! What happens to cases before a method sees them. Every step is fitted on training data alone.

use std::sync::Arc;

use serilab_analysis::Sample;
use serilab_analysis::selection::{self, CHANNELS, FEATURES};
use serilab_core::text::{count, grouped, listed};
use serilab_core::{Dataset, Job, Params, Result, Series, Spec, Tensors};
use serilab_methods::preprocess::{Completer, LENGTHS, Preprocessor, filled};

/// Selects channels, fills gaps, matches lengths, scales, and then selects steps.
pub struct Pipeline {
    channels: Option<Vec<usize>>,
    preprocessor: Preprocessor,
    steps: Option<Vec<usize>>,
}

/// A step has no fixed place in cases of different lengths.
fn stretches(spec: &Spec, params: &Params) -> bool {
    !spec.accepts.unequal_lengths
        || params.choice(LENGTHS.key) == "stretch"
        || selection::is_on(params, FEATURES)
}

impl Pipeline {
    /// Also returns the training series as the method takes them.
    pub async fn fit(spec: &Spec, params: &Params, train: Sample, job: &Job) -> Result<(Self, Arc<Series>)> {
        let channels = selection::is_on(params, CHANNELS).then(|| {
            let completer = Completer::fit(&train.series, Some(train.series.length_range().1));
            selection::channels(params, &Sample { series: completer.apply(&train.series), ..train.clone() })
        });
        let series = narrowed(&train.series, channels.as_deref());
        let preprocessor = Preprocessor::fit(params, stretches(spec, params), &series);
        let series = preprocessor.apply(&series)?;
        let steps = match selection::is_on(params, FEATURES) {
            true => Some(selection::steps(params, &Sample { series: series.clone(), ..train }, job).await?),
            false => None,
        };
        let series = shortened(series, steps.as_deref());
        Ok((Self { channels, preprocessor, steps }, series))
    }

    pub fn apply(&self, series: &Arc<Series>) -> Result<Arc<Series>> {
        Ok(shortened(
            self.preprocessor.apply(&narrowed(series, self.channels.as_deref()))?,
            self.steps.as_deref(),
        ))
    }

    /// The kept channels without gaps, in their own units.
    pub fn completed(&self, series: &Arc<Series>) -> Arc<Series> {
        self.preprocessor.completer().apply(&narrowed(series, self.channels.as_deref()))
    }

    /// Every channel without gaps.
    pub fn filled(&self, series: &Arc<Series>) -> Arc<Series> {
        filled(series, |channel| self.usual_value(channel))
    }

    /// A channel's mean in the training data, or 0 if it is not kept.
    pub fn usual_value(&self, channel: usize) -> f32 {
        let place =
            self.channels.as_ref().map_or(Some(channel), |kept| kept.iter().position(|&own| own == channel));
        place.map_or(0.0, |place| self.preprocessor.completer().mean(place))
    }

    /// Which channel of a case the method gets in this place.
    pub fn source_of(&self, place: usize) -> usize {
        self.channels.as_ref().map_or(place, |kept| kept[place])
    }

    pub fn keeps_every_step(&self) -> bool {
        self.steps.is_none()
    }

    /// How many channels the method gets.
    pub fn channels(&self) -> usize {
        self.preprocessor.completer().channels()
    }

    /// What `apply` does to these series beyond scaling and selecting, as sentences for the user.
    pub fn notes(&self, series: &Arc<Series>) -> Vec<String> {
        self.preprocessor.completer().notes(&narrowed(series, self.channels.as_deref()))
    }

    /// What was selected from the training data, here or by the method, as sentences for the user.
    pub fn selection_notes(&self, train: &Dataset, chosen: Option<Vec<usize>>) -> Vec<String> {
        // A method chooses only where the pipeline does not.
        let channels = chosen.as_ref().or(self.channels.as_ref()).map(|kept| {
            let names = listed(kept.iter().map(|&channel| train.channel_title(channel)));
            format!(
                "Kept {} of {}: {names}.",
                grouped(kept.len()),
                count(train.series().channels(), "channel")
            )
        });
        let all = self.preprocessor.completer().longest();
        let steps = self
            .steps
            .as_ref()
            .map(|kept| format!("Kept {} of {}.", grouped(kept.len()), count(all, "step")));
        channels.into_iter().chain(steps).collect()
    }

    pub fn save(&self, tensors: &mut Tensors) {
        selection::save(tensors, CHANNELS, self.channels.as_deref());
        self.preprocessor.save(tensors);
        selection::save(tensors, FEATURES, self.steps.as_deref());
    }

    pub fn load(spec: &Spec, params: &Params, tensors: &mut Tensors, all_channels: usize) -> Result<Self> {
        let channels = selection::load(tensors, params, CHANNELS, all_channels)?;
        let kept = channels.as_ref().map_or(all_channels, Vec::len);
        let preprocessor = Preprocessor::load(params, stretches(spec, params), tensors, kept)?;
        let steps = selection::load(tensors, params, FEATURES, preprocessor.completer().longest())?;
        Ok(Self { channels, preprocessor, steps })
    }
}

fn narrowed(series: &Arc<Series>, channels: Option<&[usize]>) -> Arc<Series> {
    channels.map_or_else(|| series.clone(), |channels| Arc::new(series.select_channels(channels)))
}

fn shortened(series: Arc<Series>, steps: Option<&[usize]>) -> Arc<Series> {
    let Some(steps) = steps else { return series };
    let shape = [series.len(), series.channels(), steps.len()];
    Arc::new(Series::from_fn(shape, |case, channel, step| series.channel(case, channel)[steps[step]]))
}
