//! Collects cases as a reader finds them, and applies the rules that all formats share.

use serilab_core::text::{count, grouped};
use serilab_core::{Dataset, Error, Labels, Result, Series, memory};

/// This many values show how many the whole file has.
const SAMPLE_VALUES: usize = 1 << 20;

#[derive(Default)]
pub struct Builder {
    /// The case being read, channel after channel.
    pub values: Vec<f32>,
    channel_ends: Vec<usize>,
    series: Option<Series>,
    labels: Vec<Option<String>>,
    pub notes: Vec<String>,
    /// The share of the file that ends with the case being read, or 0 if that is not known.
    pub reach: f64,
}

impl Builder {
    /// Holds every case to the number of channels that the header states.
    pub fn expect_channels(&mut self, channels: usize) {
        self.series = Some(Series::new(channels));
    }

    /// Forgets a case that was left unfinished.
    pub fn begin_case(&mut self) {
        self.values.clear();
        self.channel_ends.clear();
    }

    /// Forgets all but the first cases.
    pub fn keep(&mut self, cases: usize) {
        if cases < self.labels.len() {
            self.labels.truncate(cases);
            self.series = self.series.as_ref().map(|series| series.select(&Vec::from_iter(0..cases)));
        }
    }

    pub fn end_channel(&mut self) {
        self.channel_ends.push(self.values.len());
    }

    pub fn end_case(&mut self, label: Option<&str>) -> Result<()> {
        let (channels, steps) = (self.channel_ends.len(), self.channel_ends.first().copied().unwrap_or(0));
        if self.values.iter().all(|value| value.is_nan()) {
            return Err(Error::new("this case has no values", "Remove the line, or give it its values."));
        }
        let series = self.series.get_or_insert_with(|| Series::new(channels));
        if channels != series.channels() {
            return Err(Error::new(
                format!(
                    "this case has {}, where {} expected",
                    count(channels, "channel"),
                    were(series.channels())
                ),
                "Give every case the same channels, and write ? for values that were not recorded.",
            ));
        }
        let lengths = self.channel_ends.windows(2).map(|ends| ends[1] - ends[0]);
        if let Some((channel, length)) = (1..).zip(lengths).find(|&(_, length)| length != steps) {
            return Err(Error::new(
                format!("channel {channel} has {}, but channel 0 has {steps}", count(length, "value")),
                "Give the channels of a case the same length, and write ? for values that were not recorded.",
            ));
        }
        if steps > Series::MOST_STEPS {
            let problem =
                format!("this case is longer than the limit of {} steps", grouped(Series::MOST_STEPS));
            return Err(Error::new(problem, "Cut the recording into shorter cases."));
        }
        // Final steps that are missing in every channel are padding.
        let known =
            |channel: &[f32]| channel.iter().rposition(|value| !value.is_nan()).map_or(0, |last| last + 1);
        let kept = self.values.chunks(steps).map(known).max().unwrap_or(steps);
        if kept < steps {
            (1..channels).for_each(|channel| {
                self.values.copy_within(channel * steps..channel * steps + kept, channel * kept)
            });
        }
        let values = series.values().len() + channels * kept;
        if values > series.room().max(SAMPLE_VALUES) && self.reach > 0.0 {
            // Room for all of it at once, since growing a buffer would hold it twice for a moment.
            let expected = values as f64 / self.reach;
            memory::check_values(expected, "Use fewer cases or channels.")?;
            series.make_room((1.1 * expected) as usize);
        }
        series.push(&self.values[..channels * kept]);
        self.labels.push(label.map(str::to_owned));
        self.begin_case();
        Ok(())
    }

    pub fn skipped_title(&mut self, line: usize) {
        self.notes.push(format!("Skipped line {line}, which is a title and not data."));
    }

    pub fn finish(self, name: &str) -> Result<Dataset> {
        let series = self.series.filter(|series| !series.is_empty()).ok_or_else(|| {
            Error::new("the file holds no cases", "Check that it is the right file and was saved whole.")
        })?;
        let mut data = Dataset::new(name, series, Labels::new(self.labels));
        data.notes = self.notes;
        Ok(data)
    }
}

fn were(number: usize) -> String {
    format!("{number} {}", if number == 1 { "was" } else { "were" })
}
