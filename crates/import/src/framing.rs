//! Choosing the rate, and whether and how recordings are cut into windows.

use std::collections::BTreeSet;

use serilab_core::text::{count, grouped};
use serilab_core::{Dataset, Error, Interval, Layout, Reading, Result, Role, Window};
use serilab_formats::Choices;
use serilab_formats::choices::Length;

use crate::cut::Cutter;
use crate::describe;
use crate::pace::{self, Habit, Paces, Stretch, typical};
use crate::plan::Plan;
use crate::rows::Rows;

const USUAL_SECONDS: f64 = 4.0;
const USUAL_STEPS: [usize; 3] = [32, 128, 256];
/// A recording up to the first length is always one case, and up to the second if each class has several.
const WHOLE_STEPS: [f64; 2] = [256.0, 3_000.0];
const SEVERAL: usize = 4;
/// With more windows than this, overlap would add time and memory but little to learn from.
const PLENTY: usize = 2_000;

/// Rows, and how they are to be cut.
pub struct Framed {
    pub rows: Rows,
    pub stretches: Vec<Stretch>,
    pub reading: Reading,
    pub habit: Option<Habit>,
}

impl Framed {
    /// `habit` is that of earlier rows, if there were any.
    pub fn new(mut rows: Rows, plan: &Plan, choices: &Choices, habit: Option<Habit>) -> Result<Self> {
        let mut unit = plan.time_unit(choices);
        if let Some(rate) = choices.rate.filter(|_| rows.times.is_empty()) {
            pace::keep_time(&mut rows, rate);
            unit = Some(1.0);
        }
        let paces = Paces::of(&mut rows, habit);
        let interval =
            interval(paces.usual.map(|length| Interval { length, in_seconds: unit.is_some() }), choices)?;
        let stretches = paces.stretches(&rows, interval);
        let window = window(&stretches, plan.layout, interval, choices)?;
        let habit = paces
            .usual
            .map(|spacing| Habit { spacing, is_even: stretches.iter().all(|stretch| stretch.is_even) });
        let layout = if window.is_some() { Layout::Continuous } else { plan.layout };
        Ok(Self {
            rows,
            stretches,
            habit,
            reading: Reading { window, interval, time_unit: choices.time_unit, ..Reading::new(layout) },
        })
    }

    /// Also says what was done, as sentences for the user.
    pub fn cut(self, name: &str, plan: &Plan, choices: &Choices) -> Result<(Dataset, Vec<String>)> {
        let Self { rows, stretches, reading, .. } = self;
        let longest = stretches.iter().map(|stretch| stretch.steps).max().unwrap_or(0);
        if let Some(Window { steps, .. }) = reading.window.filter(|window| window.steps > longest) {
            let problem = format!(
                "a window has {}, and the longest stretch of one subject and label without a gap has {}",
                count(steps, "step"),
                grouped(longest)
            );
            let fix = if choices.like.is_some() {
                "Use a longer recording."
            } else {
                "Choose a shorter window (--window N)."
            };
            return Err(Error::new(problem, fix));
        }
        let closes_gaps = plan.layout != Layout::Continuous
            || choices.like.as_ref().is_some_and(|like| like.layout == Layout::Recordings);
        let interval = reading.interval.map_or(1.0, |interval| interval.length);
        let cutter = Cutter { stretches: &stretches, interval, window: reading.window, closes_gaps };
        let names =
            (plan.columns.headed || plan.roles.contains(&Role::ChannelName)).then(|| rows.channels.clone());
        let mut data = cutter.cut(name, rows)?.with_channel_names(names);
        let notes = describe::cutting(&cutter, &reading, &data, choices);
        data.reading = Some(reading);
        Ok((data, notes))
    }
}

fn unknown_rate(has_times: bool) -> Error {
    match has_times {
        true => Error::new("the unit of the times is not known", "Choose it (--time-unit s or ms)."),
        false => Error::new(
            "the rows have no times to count seconds by",
            "Give their rate (--rate HZ), or the window in steps.",
        ),
    }
}

/// The time between steps: as chosen, else that of the training data, else the usual one.
fn interval(usual: Option<Interval>, choices: &Choices) -> Result<Option<Interval>> {
    let Some(usual) = usual else { return Ok(None) };
    let trained = choices.like.as_ref().and_then(|like| like.interval);
    // Times in unknown units are only compared if they look alike.
    let is_comparable = |trained: &Interval| {
        trained.in_seconds == usual.in_seconds
            && (usual.in_seconds || (0.1..10.0).contains(&(trained.length / usual.length)))
    };
    match choices.rate {
        _ if trained.as_ref().is_some_and(is_comparable) => Ok(trained),
        Some(_) if !usual.in_seconds => Err(unknown_rate(true)),
        Some(rate) => Ok(Some(Interval { length: 1.0 / rate, in_seconds: true })),
        None => Ok(Some(usual)),
    }
}

/// `None` keeps recordings whole.
fn window(
    stretches: &[Stretch],
    layout: Layout,
    interval: Option<Interval>,
    choices: &Choices,
) -> Result<Option<Window>> {
    let seconds = interval.filter(|interval| interval.in_seconds).map(|interval| interval.length);
    let length = typical(stretches.iter().map(|stretch| (stretch.steps as f64, stretch.steps)).collect())
        .unwrap_or(0.0);
    let trained = choices.like.as_ref().map(|like| like.window);
    // A model of whole cases takes a far longer recording in windows of their usual length.
    let fitting =
        choices.shape.map(|shape| (length > 2.0 * shape.most_steps as f64).then_some(shape.usual_steps));
    let steps = match (choices.window, trained) {
        (None, None | Some(None)) if let Some(Some(steps)) = fitting => steps,
        (None, None) if fitting.is_some() => return Ok(None),
        (Some(Length::Whole), _) | (None, Some(None)) => return Ok(None),
        (Some(Length::Steps(steps)), _) | (None, Some(Some(Window { steps, .. }))) => steps,
        (Some(Length::Seconds(time)), _) => {
            ((time / seconds.ok_or_else(|| unknown_rate(interval.is_some()))?).round() as usize).max(2)
        }
        (None, None) if !needs_windows(stretches, length, layout, choices) => return Ok(None),
        (None, None) => {
            let [least, plain, most] = USUAL_STEPS;
            let usual =
                seconds.map_or(plain, |step| ((USUAL_SECONDS / step).round() as usize).clamp(least, most));
            usual.min(length as usize / 2).max(2)
        }
    };
    let side_by_side: usize = stretches.iter().map(|stretch| stretch.steps / steps).sum();
    let inherited = trained.flatten().map(|window| 1.0 - window.stride as f64 / window.steps as f64);
    let overlap = choices.overlap.or(inherited).unwrap_or(if side_by_side < PLENTY { 0.5 } else { 0.0 });
    Ok(Some(Window { steps, stride: (((1.0 - overlap) * steps as f64).round() as usize).clamp(1, steps) }))
}

fn needs_windows(stretches: &[Stretch], length: f64, layout: Layout, choices: &Choices) -> bool {
    let classes =
        stretches.iter().filter_map(|stretch| stretch.tags.label.as_ref()).collect::<BTreeSet<_>>().len();
    let recordings = stretches.chunk_by(|a, b| a.tags.recording == b.tags.recording).count();
    let cases = stretches.chunk_by(|a, b| a.tags == b.tags).count();
    match layout {
        _ if choices.layout.is_some() => layout == Layout::Continuous,
        _ if choices.overlap.is_some() => true,
        _ if classes == 0 || length < 16.0 => false,
        Layout::Continuous => true,
        _ => {
            cases > 2 * recordings
                || length > WHOLE_STEPS[usize::from(cases >= SEVERAL * classes && cases < 2 * recordings)]
        }
    }
}
