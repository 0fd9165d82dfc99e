//! A diagnosis as rows of text, for the page, the terminal and the report.

use serilab_analysis::pooled::closest;
use serilab_core::text::{grouped, number, percent};

use super::Diagnosis;

impl Diagnosis {
    /// The columns of the study's Table 3, as names and values.
    pub fn measures(&self) -> Vec<(&'static str, String)> {
        let share = |part: usize, whole: usize| {
            format!("{} ({} of {})", percent(part as f64 / whole as f64), grouped(part), grouped(whole))
        };
        let (survey, pooled) = (&self.survey, &self.pooled);
        let mut measures = vec![
            ("Channels kept by the elbow", share(survey.elbow.kept.len(), survey.channels.len())),
            ("Relevant steps, F-test", share(pooled.f_steps.len(), survey.steps)),
            ("Relevant steps, mutual information", share(pooled.mi_steps.len(), survey.steps)),
            ("Closest classes, Euclidean", number(closest(&pooled.euclidean).1)),
            ("Closest classes, DTW", number(closest(&pooled.dtw).1)),
            ("Closest classes, channels apart", number(closest(&pooled.channels_apart).1)),
        ];
        measures.extend(self.train_test_dtw().map(|(mean, _)| ("Training to test, mean DTW", number(mean))));
        measures
    }

    /// A row of text for a channel, under [`Self::CHANNEL_HEADINGS`].
    pub fn channel_row(&self, channel: usize) -> [String; 6] {
        let (about, tests) = (&self.survey.channels[channel], self.stationarity[channel]);
        let of_tested = |cases: usize| {
            if tests.tested == 0 { "–".to_owned() } else { format!("{cases} of {}", tests.tested) }
        };
        [
            about.name.clone(),
            about.difference().unwrap_or_else(|| "not beyond chance".to_owned()),
            number(self.survey.elbow.distances[channel]),
            (if self.survey.elbow.kept.binary_search(&channel).is_ok() { "kept" } else { "dropped" })
                .to_owned(),
            of_tested(tests.stationary_by_adf),
            of_tested(tests.stationary_by_kpss),
        ]
    }

    pub const CHANNEL_HEADINGS: [&str; 6] =
        ["Channel", "Classes differ most", "Distance", "Elbow", "Steady by ADF", "Steady by KPSS"];

    /// A row of text for a class, under [`Self::CLASS_HEADINGS`].
    pub fn class_row(&self, class: usize) -> [String; 4] {
        let (survey, none) = (&self.survey, || "–".to_owned());
        [
            survey.classes[class].clone(),
            grouped(survey.train_sizes[class]),
            survey.test_sizes.get(class).copied().map_or_else(none, grouped),
            self.pooled.train_test_dtw[class].map_or_else(none, number),
        ]
    }

    pub const CLASS_HEADINGS: [&str; 4] = ["Class", "Training cases", "Test cases", "Training to test, DTW"];
}
