//! Time within recordings: the usual spacing, the gaps, and values between two readings.

use std::ops::Range;
use std::rc::Rc;

use serilab_core::Interval;

use crate::rows::{Rows, Run, Tags, extent};

/// A pause of more than this many usual spacings is a gap.
const GAP: f64 = 5.0;
/// Rounding alone makes spacings differ by this much, as at 128 Hz in whole milliseconds.
pub const ROUNDING: f64 = 0.15;
const SAMPLED: usize = 4_000;

/// Rows of one recording and one label, without a gap.
pub struct Stretch {
    pub rows: Range<usize>,
    pub tags: Tags,
    /// When its first row is, from the start of the recording.
    pub start: f64,
    /// Its length after resampling.
    pub steps: usize,
    /// Whether its rows are its steps.
    pub is_even: bool,
}

/// A missing value stays missing for as long as it is the nearer.
pub fn between(before: f32, after: f32, share: f64) -> f32 {
    let mixed = before + (after - before) * share as f32;
    if !mixed.is_nan() {
        mixed
    } else if share < 0.5 {
        before
    } else {
        after
    }
}

fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    values.get(values.len().checked_sub(1)? / 2).copied()
}

/// The mean of the spacings near the median one, which rounding does not bias and gaps do not touch.
fn spacing(times: &[f64]) -> Option<f64> {
    let steps = || times.windows(2).map(|pair| pair[1] - pair[0]).filter(|&step| step > 0.0);
    let usual = median(steps().step_by((times.len() / SAMPLED) | 1).collect())?;
    let near = steps().filter(|step| (step / usual - 1.0).abs() <= 0.6);
    let (sum, count) = near.fold((0.0, 0.0), |(sum, count), step| (sum + step, count + 1.0));
    Some(sum / count)
}

/// A clock that is slower than the rows, such as one without decimals, gives many of them one time. Such rows are taken
/// to be evenly spaced, and only the gaps are kept.
fn refine(times: &mut [f64]) {
    let ticks = || times.chunk_by(|a, b| a == b);
    let (count, Some(tick)) = (ticks().count(), spacing(times)) else { return };
    if 5 * count > 4 * times.len() {
        return;
    }
    // The first and the last tick are seldom whole.
    let inner = ticks().skip(1).take(count - 2).map(<[f64]>::len).sum::<usize>();
    let step = if inner > 0 {
        tick * (count - 2) as f64 / inner as f64
    } else {
        tick * count as f64 / times.len() as f64
    };
    let mut last = times[0];
    for row in 1..times.len() {
        let jump = times[row] - std::mem::replace(&mut last, times[row]);
        times[row] = times[row - 1] + if (0.0..1.6 * tick).contains(&jump) { step } else { jump };
    }
}

/// Gives rows without times those of a known rate.
pub fn keep_time(rows: &mut Rows, rate: f64) {
    rows.times = (0..rows.len()).map(|row| row as f64 / rate).collect();
}

/// What earlier rows of a stream have shown, which the few that are at hand could not.
#[derive(Clone, Copy)]
pub struct Habit {
    pub spacing: f64,
    pub is_even: bool,
}

pub struct Paces {
    /// Per recording.
    own: Vec<Option<f64>>,
    /// The spacing that most rows have.
    pub usual: Option<f64>,
    may_be_even: bool,
}

impl Paces {
    /// Also drops a time that never moves.
    pub fn of(rows: &mut Rows, known: Option<Habit>) -> Self {
        let extents: Vec<Range<usize>> = rows.recordings().map(extent).collect();
        let pace = |extent: &Range<usize>| {
            let times = rows.times.get_mut(extent.clone())?;
            refine(times);
            known.map(|habit| habit.spacing).or_else(|| spacing(times))
        };
        let own: Vec<Option<f64>> = extents.iter().map(pace).collect();
        let usual = typical(
            own.iter().zip(&extents).filter_map(|(pace, rows)| Some(((*pace)?, rows.len()))).collect(),
        );
        if usual.is_none() {
            rows.times.clear();
        }
        Self { own, usual, may_be_even: known.is_none_or(|habit| habit.is_even) }
    }

    /// Cuts at every change of tags, every gap and every new start of the clock.
    pub fn stretches(&self, rows: &Rows, interval: Option<Interval>) -> Vec<Stretch> {
        let mut stretches = Vec::new();
        for (runs, own) in rows.recordings().zip(&self.own) {
            match interval.filter(|_| !rows.times.is_empty()) {
                Some(Interval { length, .. }) => timed(
                    runs,
                    &rows.times,
                    Habit { spacing: own.unwrap_or(length), is_even: self.may_be_even },
                    length,
                    &mut stretches,
                ),
                None => stretches.extend(runs.iter().map(|Run { rows, tags }| Stretch {
                    rows: rows.clone(),
                    tags: tags.clone(),
                    start: (rows.start - runs[0].rows.start) as f64,
                    steps: rows.len(),
                    is_even: true,
                })),
            }
        }
        stretches
    }
}

/// The median of values that each count as often as their weight.
pub fn typical(mut weighted: Vec<(f64, usize)>) -> Option<f64> {
    weighted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (total, mut passed) = (weighted.iter().map(|item| item.1).sum::<usize>(), 0);
    weighted.into_iter().find_map(|(value, weight)| {
        passed += weight;
        (2 * passed >= total).then_some(value)
    })
}

fn timed(runs: &[Run], times: &[f64], own: Habit, interval: f64, stretches: &mut Vec<Stretch>) {
    let (first, name) = (runs[0].rows.start, &runs[0].tags.recording);
    let (mut origin, mut takes, mut recording) = (times[first], 1, name.clone());
    let longest = GAP * own.spacing.max(interval);
    for run in runs {
        let mut start = run.rows.start;
        for piece in times[run.rows.clone()].chunk_by(|a, b| (0.0..=longest).contains(&(b - a))) {
            if start > first && piece[0] < times[start - 1] {
                (origin, takes) = (piece[0], takes + 1);
                recording = Rc::from(format!("{name} ({takes})"));
            }
            let spanned = (piece[piece.len() - 1] - piece[0]) / interval;
            let is_even = own.is_even
                && (spanned - (piece.len() - 1) as f64).abs() <= 0.01 * spanned + 2.0 * ROUNDING
                && piece.windows(2).all(|pair| ((pair[1] - pair[0]) / interval - 1.0).abs() <= ROUNDING);
            stretches.push(Stretch {
                rows: start..start + piece.len(),
                tags: Tags { recording: recording.clone(), ..run.tags.clone() },
                start: piece[0] - origin,
                steps: if is_even { piece.len() } else { (spanned + 1e-6).min(1e9) as usize + 1 },
                is_even,
            });
            start += piece.len();
        }
    }
}
