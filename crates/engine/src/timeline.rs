//! The labels of a long recording's windows, smoothed and joined into segments.

use serde::Serialize;
use serilab_core::argmax;

use crate::Predictions;
use crate::sheet::{self, inert};

/// A run of windows with one smoothed label. Times are as in a [`crate::Place`].
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Segment {
    pub recording: String,
    pub start: f64,
    pub end: f64,
    pub label: String,
    /// The mean over its windows, and the share of them that are unfamiliar.
    pub probability: f64,
    pub unfamiliar: f64,
}

pub struct Timeline<'a> {
    pub predictions: &'a Predictions,
    /// The windows of each stretch without a gap, and each window's smoothed probabilities.
    pub stretches: Vec<std::ops::Range<usize>>,
    pub smoothed: Vec<Vec<f64>>,
}

impl<'a> Timeline<'a> {
    /// Enough to outvote one odd window, and no more.
    pub const DEFAULT_REACH: usize = 2;

    /// Each window's probabilities are averaged with those of `reach` on either side, the nearer counting more.
    pub fn new(predictions: &'a Predictions, reach: usize) -> Self {
        let (mut stretches, mut smoothed) = (Vec::new(), Vec::new());
        for run in predictions
            .places
            .chunk_by(|a, b| a.recording == b.recording && b.start - a.end < a.end - a.start)
        {
            let windows = stretches.push_mut(smoothed.len()..smoothed.len() + run.len()).clone();
            for window in windows.clone() {
                let near = window.saturating_sub(reach).max(windows.start)
                    ..window.saturating_add(reach + 1).min(windows.end);
                let weight = |other: usize| (reach + 1 - other.abs_diff(window)) as f64;
                let total: f64 = near.clone().map(weight).sum();
                let mean = |class: usize| {
                    near.clone()
                        .map(|other| weight(other) * predictions.probabilities[other][class])
                        .sum::<f64>()
                        / total
                };
                smoothed.push((0..predictions.classes.len()).map(mean).collect());
            }
        }
        Self { predictions, stretches, smoothed }
    }

    pub fn middle(&self, window: usize) -> f64 {
        let place = &self.predictions.places[window];
        (place.start + place.end) / 2.0
    }

    /// The label changes halfway between two windows.
    pub fn segments(&self) -> Vec<Segment> {
        let Predictions { places, classes, unfamiliar, .. } = self.predictions;
        let (class, mut segments) =
            (|window: usize| argmax(self.smoothed[window].as_slice().into()), Vec::new());
        let edge = |window: usize| ((self.middle(window - 1) + self.middle(window)) * 5e5).round() / 1e6;
        for stretch in &self.stretches {
            for run in Vec::from_iter(stretch.clone()).chunk_by(|&a, &b| class(a) == class(b)) {
                let (first, last) = (run[0], run[run.len() - 1]);
                let mean = |value: &dyn Fn(usize) -> f64| {
                    run.iter().map(|&window| value(window)).sum::<f64>() / run.len() as f64
                };
                segments.push(Segment {
                    recording: places[first].recording.clone(),
                    start: if first == stretch.start { places[first].start } else { edge(first) },
                    end: if last + 1 == stretch.end { places[last].end } else { edge(last + 1) },
                    label: classes[class(first)].clone(),
                    probability: mean(&|window| self.smoothed[window][class(first)]),
                    unfamiliar: mean(&|window| f64::from(unfamiliar.get(window) == Some(&true))),
                });
            }
        }
        segments
    }

    pub fn to_csv(&self) -> String {
        let headings =
            ["recording", "start", "end", "label", "probability", "unfamiliar"].map(str::to_owned).to_vec();
        let row = |Segment { recording, start, end, label, probability, unfamiliar }| {
            vec![
                inert(&recording),
                start.to_string(),
                end.to_string(),
                inert(&label),
                format!("{probability:.6}"),
                format!("{unfamiliar:.2}"),
            ]
        };
        sheet::csv(&mut [headings].into_iter().chain(self.segments().into_iter().map(row)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Place;

    #[test]
    fn one_odd_window_is_outvoted_and_a_gap_ends_a_segment() {
        let starts = [0, 1, 2, 3, 4, 5, 6, 7, 20].map(f64::from);
        let predictions = Predictions {
            classes: vec!["a".into(), "=b".into()],
            probabilities: [1.0, 1.0, 0.0, 1.0, 1.0, 0.0, 0.0, 0.0, 0.0].map(|a| vec![a, 1.0 - a]).into(),
            places: starts.map(|start| Place { recording: "r".into(), start, end: start + 2.0 }).into(),
            ..Predictions::default()
        };
        let spans = |reach| {
            Timeline::new(&predictions, reach)
                .segments()
                .iter()
                .map(|part| (part.start, part.end))
                .collect::<Vec<_>>()
        };
        assert_eq!(spans(2), [(0.0, 5.5), (5.5, 9.0), (20.0, 22.0)]);
        assert_eq!(spans(0).len(), 5);
        assert!(Timeline::new(&predictions, 2).to_csv().ends_with("r,20,22,'=b,1.000000,0.00\n"));
    }
}
