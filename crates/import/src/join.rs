//! Channels that come in files or rows of their own, brought onto one set of times.

use std::collections::HashMap;

use serilab_core::text::quoted;
use serilab_core::{Error, Result};

use crate::pace::between;
use crate::rows::{Rows, Run, Tags, extent};
use crate::words::natural_order;

/// A part for each name in the column that names the channels.
pub fn by_channel(rows: &Rows) -> Vec<(String, Rows)> {
    let mut runs = HashMap::<_, Vec<Run>>::new();
    for run in &rows.runs {
        let tags = Tags { channel: None, ..run.tags.clone() };
        runs.entry(run.tags.channel.as_deref().unwrap_or_default())
            .or_default()
            .push(Run { rows: run.rows.clone(), tags });
    }
    let mut parts: Vec<_> =
        runs.into_iter().map(|(name, runs)| (name.to_owned(), rows.gathered(runs))).collect();
    parts.sort_by_cached_key(|part| natural_order(&part.0));
    parts
}

/// Each recording keeps the times of its part with the most rows.
pub fn join(parts: Vec<(String, Rows)>) -> Result<Rows> {
    let parts: Vec<(String, Rows)> = parts.into_iter().map(|(name, rows)| (name, rows.arranged())).collect();
    let mut joined = Rows::default();
    for (part, rows) in &parts {
        let name = |channel: &String| {
            if rows.channels.len() == 1 { part.clone() } else { format!("{part} {channel}") }
        };
        joined.channels.extend(rows.channels.iter().map(name));
    }
    let lookups: Vec<HashMap<&str, &[Run]>> = parts
        .iter()
        .map(|(_, rows)| rows.recordings().map(|runs| (&*runs[0].tags.recording, runs)).collect())
        .collect();
    let (_, fullest) =
        parts.iter().rev().max_by_key(|(_, rows)| rows.recordings().count()).expect("there is a part");
    for name in fullest.recordings().map(|runs| &*runs[0].tags.recording) {
        let mut pieces = Vec::new();
        for ((part, rows), lookup) in parts.iter().zip(&lookups) {
            let refusal = |problem| {
                Error::new(
                    format!("{} {problem} {}", quoted(name), quoted(part)),
                    "Give every recording each channel once.",
                )
            };
            let runs = *lookup.get(name).ok_or_else(|| refusal("has no values of"))?;
            if !rows.times.get(extent(runs)).unwrap_or_default().is_sorted() {
                return Err(refusal("goes back in time in"));
            }
            pieces.push((rows, runs));
        }
        let (base, runs) =
            *pieces.iter().rev().max_by_key(|(_, runs)| extent(runs).len()).expect("there is a part");
        for (step, row) in extent(runs).enumerate() {
            for &(rows, own) in &pieces {
                append(&mut joined.values, rows, extent(own), base.times.get(row).copied(), step);
            }
        }
        joined.times.extend_from_slice(base.times.get(extent(runs)).unwrap_or_default());
        runs.iter().for_each(|run| joined.tag(run.rows.len(), &run.tags));
    }
    Ok(joined)
}

/// The values that these rows have at a time, or without times at a step. Beyond their ends they are missing.
fn append(values: &mut Vec<f32>, rows: &Rows, own: std::ops::Range<usize>, time: Option<f64>, step: usize) {
    let times = rows.times.get(own.clone()).unwrap_or_default();
    let (before, after, share) =
        match time.filter(|&time| times.get(step) != Some(&time) && !times.is_empty()) {
            None => (step, step, 0.0),
            Some(time) => match times.partition_point(|&own| own < time) {
                after if times.get(after) == Some(&time) => (after, after, 0.0),
                after if after == 0 || after == times.len() => (own.len(), own.len(), 0.0),
                after => (after - 1, after, (time - times[after - 1]) / (times[after] - times[after - 1])),
            },
        };
    let value = |channel: usize| match after < own.len() {
        true => between(rows.row(own.start + before)[channel], rows.row(own.start + after)[channel], share),
        false => f32::NAN,
    };
    values.extend((0..rows.channels.len()).map(value));
}
