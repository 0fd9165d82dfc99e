//! How a table became cases, and where in its recordings they lie.

use serde::{Deserialize, Serialize};

use crate::Labels;

/// What a model keeps so that a new raw file needs no set-up. It is stored, so a new field needs a default.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    pub layout: Layout,
    /// Whether the columns had headings.
    pub headed: bool,
    /// In the file's order, and then the parts of its path. A wide table's steps are not listed.
    pub columns: Vec<(String, Role)>,
    pub window: Option<Window>,
    /// The time from one step to the next.
    pub interval: Option<Interval>,
    /// The seconds in one unit of the time column, if the user had to say.
    pub time_unit: Option<f64>,
    /// For an array, whether its steps came before its channels.
    pub steps_first: Option<bool>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Layout {
    /// A row per case.
    Wide,
    /// A row per step, with a column that names the case.
    Long,
    /// A row per step and a file per case.
    Recordings,
    /// A row per step, to be cut into windows.
    Continuous,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Channel,
    Time,
    Label,
    Group,
    Case,
    /// Says which channel the row's value belongs to.
    ChannelName,
    Ignored,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Window {
    pub steps: usize,
    /// The steps from the start of one to the start of the next.
    pub stride: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Interval {
    pub length: f64,
    /// If not, the length is in the time column's own, unknown unit.
    pub in_seconds: bool,
}

/// Where each case lies. The cases of a recording are in the order of time.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Origins {
    pub recordings: Labels,
    /// The start and the end, counted from the start of the recording: in the interval's unit, or else in steps.
    pub spans: Vec<[f64; 2]>,
}

impl Origins {
    /// Whether each of this many cases has a recording and a span.
    pub fn fit(&self, cases: usize) -> bool {
        [self.recordings.labelled().len(), self.recordings.codes().len(), self.spans.len()] == [cases; 3]
    }

    pub fn select(&self, cases: &[usize]) -> Self {
        Self {
            recordings: self.recordings.select(cases),
            spans: cases.iter().map(|&case| self.spans[case]).collect(),
        }
    }
}

impl Reading {
    pub fn new(layout: Layout) -> Self {
        Self {
            layout,
            headed: false,
            columns: Vec::new(),
            window: None,
            interval: None,
            time_unit: None,
            steps_first: None,
        }
    }

    /// Whether a model of one can take the cases of the other.
    pub fn suits(&self, other: &Self) -> bool {
        let seconds = |reading: &Self| reading.interval.filter(|interval| interval.in_seconds);
        let steps = |reading: &Self| reading.window.map(|window| window.steps);
        let same_pace = seconds(self)
            .zip(seconds(other))
            .is_none_or(|(own, other)| (own.length / other.length - 1.0).abs() < 0.02);
        same_pace && (self.window.is_none() || steps(self) == steps(other) || other.layout == Layout::Wide)
    }
}
