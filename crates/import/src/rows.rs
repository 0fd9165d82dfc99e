//! The steps of many recordings in one buffer.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

/// A recording with more of its steps going back in time is out of order, and not one that starts again.
const DISORDER: f64 = 0.3;

#[derive(Debug, Clone, PartialEq)]
pub struct Tags {
    pub recording: Rc<str>,
    pub group: Option<Rc<str>>,
    pub label: Option<Rc<str>>,
    pub channel: Option<Rc<str>>,
}

/// Consecutive rows with the same tags.
#[derive(Clone)]
pub struct Run {
    pub rows: Range<usize>,
    pub tags: Tags,
}

#[derive(Default)]
pub struct Rows {
    pub channels: Vec<String>,
    /// Row after row.
    pub values: Vec<f32>,
    /// One per row, or none.
    pub times: Vec<f64>,
    pub runs: Vec<Run>,
}

impl Rows {
    pub fn len(&self) -> usize {
        self.runs.last().map_or(0, |run| run.rows.end)
    }

    pub fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.channels.len()..][..self.channels.len()]
    }

    /// Gives the next `count` rows these tags.
    pub fn tag(&mut self, count: usize, tags: &Tags) {
        let start = self.len();
        match self.runs.last_mut() {
            Some(run) if run.tags == *tags => run.rows.end += count,
            _ => self.runs.push(Run { rows: start..start + count, tags: tags.clone() }),
        }
    }

    /// The runs of each recording, once they are `arranged`.
    pub fn recordings(&self) -> impl Iterator<Item = &[Run]> {
        self.runs.chunk_by(|a, b| a.tags.recording == b.tags.recording)
    }

    /// A copy of these runs, in this order.
    pub fn gathered(&self, runs: impl IntoIterator<Item = Run>) -> Self {
        let (mut copy, width) =
            (Self { channels: self.channels.clone(), ..Self::default() }, self.channels.len());
        for Run { rows, tags } in runs {
            copy.values.extend_from_slice(&self.values[rows.start * width..rows.end * width]);
            copy.times.extend_from_slice(self.times.get(rows.clone()).unwrap_or_default());
            copy.tag(rows.len(), &tags);
        }
        copy
    }

    /// With the rows of each recording together and in the order of time.
    pub fn arranged(mut self) -> Self {
        let mut places = HashMap::new();
        let mut recordings: Vec<Vec<Run>> = Vec::new();
        for run in std::mem::take(&mut self.runs) {
            let place = *places.entry(run.tags.recording.clone()).or_insert(recordings.len());
            recordings.resize_with(recordings.len().max(place + 1), Vec::new);
            recordings[place].push(run);
        }
        let runs: Vec<Run> = recordings.into_iter().flat_map(|runs| self.by_time(runs)).collect();
        if runs.is_sorted_by_key(|run| run.rows.start) { Self { runs, ..self } } else { self.gathered(runs) }
    }

    fn by_time(&self, runs: Vec<Run>) -> Vec<Run> {
        let times = || runs.iter().flat_map(|run| self.times.get(run.rows.clone()).unwrap_or_default());
        let (mut back, mut moves) = (0, 0);
        for (earlier, later) in times().zip(times().skip(1)) {
            back += usize::from(later < earlier);
            moves += usize::from(later != earlier);
        }
        if back as f64 <= DISORDER * moves as f64 {
            return runs;
        }
        let single = |run: &Run, row| Run { rows: row..row + 1, tags: run.tags.clone() };
        let mut rows: Vec<Run> =
            runs.iter().flat_map(|run| run.rows.clone().map(move |row| single(run, row))).collect();
        rows.sort_by(|a, b| self.times[a.rows.start].total_cmp(&self.times[b.rows.start]));
        rows
    }

    /// The channels that only describe a subject or a class, such as an age, or that have no value at all.
    pub fn still_channels(&self) -> Vec<usize> {
        let is_still = |&channel: &usize| {
            let known =
                |rows: Range<usize>| rows.map(|row| self.row(row)[channel]).filter(|value| !value.is_nan());
            let is_flat = |rows: Range<usize>| {
                known(rows.clone()).next().is_none_or(|first| known(rows).all(|value| value == first))
            };
            self.runs.iter().all(|run| is_flat(run.rows.clone()))
                && (!is_flat(0..self.len()) || known(0..self.len()).next().is_none())
        };
        (0..self.channels.len()).filter(is_still).collect()
    }

    pub fn remove_channel(&mut self, channel: usize) {
        let mut columns = (0..self.channels.len()).cycle();
        self.values.retain(|_| columns.next() != Some(channel));
        self.channels.remove(channel);
    }
}

/// The rows that these consecutive runs cover.
pub fn extent(runs: &[Run]) -> Range<usize> {
    runs[0].rows.start..runs[runs.len() - 1].rows.end
}
