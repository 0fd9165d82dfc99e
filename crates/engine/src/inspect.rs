//! Describing a file, and fetching its cases for display.

use serde::{Deserialize, Serialize};
use serilab_core::{Dataset, Job, Reading, Result};

use crate::{Problem, Request};

/// The page stores this as JSON, so a new field needs a default.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub name: String,
    pub cases: usize,
    pub channels: usize,
    pub min_length: usize,
    pub max_length: usize,
    /// Each class with its number of cases.
    pub classes: Vec<(String, usize)>,
    pub unlabelled: usize,
    pub missing: usize,
    pub groups: usize,
    #[serde(default)]
    pub reading: Option<Reading>,
    pub notes: Vec<String>,
}

impl Summary {
    pub fn of(data: &Dataset) -> Self {
        let (series, labels) = (data.series(), data.labels());
        let (min_length, max_length) = series.length_range();
        Self {
            name: data.name.clone(),
            cases: data.len(),
            channels: series.channels(),
            min_length,
            max_length,
            classes: labels.names().iter().cloned().zip(labels.counts()).collect(),
            unlabelled: data.len() - labels.labelled().len(),
            missing: series.missing(),
            groups: data.groups().map_or(0, |groups| groups.names().len()),
            reading: data.reading.clone(),
            notes: data.notes.clone(),
        }
    }
}

/// Fetches cases as they were read, thinned for drawing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ShowCases {
    /// One case, or else a few of each class.
    pub case: Option<usize>,
    pub channels: Vec<usize>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Overview {
    pub channels: Vec<String>,
    pub cases: Vec<CaseValues>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CaseValues {
    pub case: usize,
    pub label: Option<String>,
    /// One per requested channel.
    pub traces: Vec<Trace>,
}

/// Steps with their values. A gap is NaN.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Trace(pub Vec<(f32, f32)>);

impl Trace {
    /// Beyond this many stretches, each keeps only its lowest and its highest value.
    const STRETCHES: usize = 1_000;

    pub fn of(values: &[f32]) -> Self {
        let size = values.len().div_ceil(Self::STRETCHES).max(1);
        let extremes = values.chunks(size).enumerate().flat_map(|(index, stretch)| {
            let known = || (0..stretch.len()).filter(|&step| !stretch[step].is_nan());
            let order = |&a: &usize, &b: &usize| stretch[a].total_cmp(&stretch[b]);
            let (low, high) = (known().min_by(order).unwrap_or(0), known().max_by(order).unwrap_or(0));
            let steps = [Some(low.min(high)), (low != high).then_some(low.max(high))];
            steps.into_iter().flatten().map(move |step| ((index * size + step) as f32, stretch[step]))
        });
        Self(extremes.collect())
    }
}

impl ShowCases {
    /// More lines than this in one panel cannot be told apart.
    const MOST_CASES: usize = 24;

    pub fn of(&self, data: &Dataset) -> Overview {
        let mut cases = match (self.case, data.labels().members()) {
            (Some(case), _) => vec![case],
            (None, classes) if classes.is_empty() => (0..Self::MOST_CASES / 4).collect(),
            (None, classes) => {
                let each = (Self::MOST_CASES / classes.len()).clamp(1, 4);
                classes
                    .iter()
                    .take(4 * Self::MOST_CASES)
                    .flat_map(|cases| cases.iter().take(each))
                    .copied()
                    .collect()
            }
        };
        cases.retain(|&case| case < data.len());
        let channels = self.channels.iter().copied().filter(|&channel| channel < data.series().channels());
        let values = |case| CaseValues {
            case,
            label: data.labels().name(case).map(str::to_owned),
            traces: channels.clone().map(|channel| Trace::of(data.series().channel(case, channel))).collect(),
        };
        let cases = cases.into_iter().map(values).collect();
        Overview { channels: channels.map(|channel| data.channel_title(channel)).collect(), cases }
    }
}

impl Request for ShowCases {
    const NAME: &'static str = "show cases";
    type Reply = Overview;

    async fn run(self, problem: &Problem, _: &Job) -> Result<Overview> {
        Ok(self.of(&problem.data))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_keeps_a_lone_spike_and_short_series_whole() {
        let mut long = vec![0.0; 100_000];
        long[54_321] = 9.0;
        let Trace(points) = Trace::of(&long);
        assert!(points.len() <= 2_000 && points.contains(&(54_321.0, 9.0)));
        assert_eq!(Trace::of(&[3.0, 1.0]).0, [(0.0, 3.0), (1.0, 1.0)]);
    }
}
