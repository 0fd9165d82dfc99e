//! Cutting windows from rows as they arrive.

use serilab_core::text::quoted;
use serilab_core::{Dataset, Error, Interval, Job, Labels, Origins, Result, Window};
use serilab_formats::choices::Length;
use serilab_formats::{Choices, Input};

use crate::columns::Columns;
use crate::framing::Framed;
use crate::guess::Plan;
use crate::pace::{Stretch, between};
use crate::paths::Path;
use crate::records::{self, Reach};
use crate::rows::Rows;
use crate::{describe, read, tables};

/// Guesses wait for this many lines, and a start that cannot be read is given up on after that many.
const FIRST_LINES: [usize; 2] = [8, 200];

/// Keeps the headings and the lines that the next window needs, and reads those again as more come.
pub struct Live {
    name: String,
    choices: Choices,
    head: Vec<u8>,
    lines: Vec<Vec<u8>>,
    /// The lines that were let go, for the numbers in messages.
    passed: usize,
    plan: Option<Plan>,
    /// The recording and the time in it at which the kept lines take up, and how long after their first row that is.
    resume: Option<(String, f64, f64)>,
    restarts: usize,
    pub notes: Vec<String>,
}

impl Live {
    /// `choices` are those of a model.
    pub fn new(name: &str, mut choices: Choices) -> Result<Self> {
        let trained = choices.like.as_ref().and_then(|like| like.window).map(|window| window.steps);
        let steps = trained.or(choices.shape.map(|shape| shape.usual_steps)).map(Length::Steps);
        let refusal =
            || Error::new("the model does not say how long a window is", "Give its length (--window N).");
        choices.window =
            Some(choices.window.or(steps).filter(|&length| length != Length::Whole).ok_or_else(refusal)?);
        choices.overlap = choices.overlap.or(trained.is_none().then_some(0.5));
        let (head, lines, notes) = Default::default();
        Ok(Self {
            name: name.to_owned(),
            choices,
            head,
            lines,
            passed: 0,
            plan: None,
            resume: None,
            restarts: 0,
            notes,
        })
    }

    /// Takes whole lines, and gives the windows that they complete.
    pub fn push(&mut self, text: &[u8], is_last: bool) -> Result<Option<Dataset>> {
        let is_filled = |line: &&[u8]| !line.trim_ascii().is_empty();
        self.passed += text.split_inclusive(|&byte| byte == b'\n').filter(|line| !is_filled(line)).count();
        self.lines.extend(text.split_inclusive(|&byte| byte == b'\n').filter(is_filled).map(<[u8]>::to_vec));
        if self.plan.is_none() && (self.lines.len() >= FIRST_LINES[0] || is_last) {
            self.begin().or_else(|error| {
                if is_last || self.lines.len() > FIRST_LINES[1] { Err(error) } else { Ok(()) }
            })?;
        }
        let Some(plan) = self.plan.take() else { return Ok(None) };
        let windows = plan.question.clone().map_or_else(|| self.advance(&plan, is_last), Err);
        self.plan = Some(plan);
        windows.map_err(|error| Error {
            line: error.line.map(|line| line + self.passed),
            ..error.in_file(&self.name)
        })
    }

    fn input(&self) -> Input {
        Input::of_bytes(&self.name, [&self.head[..], &self.lines.concat()].concat())
    }

    fn begin(&mut self) -> Result<()> {
        let input = self.input();
        let above = records::sample(&input)?.lines_above;
        self.plan =
            Some(Plan::new(Columns::of(&Path::all(&[input]), self.choices.like.as_ref())?, &self.choices));
        self.head = self.lines.drain(..above.min(self.lines.len())).flatten().collect();
        Ok(())
    }

    fn advance(&mut self, plan: &Plan, is_last: bool) -> Result<Option<Dataset>> {
        if self.lines.len() < 2 {
            return Ok(None);
        }
        let (input, job, mut rows) = (self.input(), Job::new(0), tables::no_rows(plan));
        read::append(
            &mut rows,
            plan,
            &Path::all(&[input]).remove(0),
            &self.choices,
            &mut Reach::whole(&job, 0),
        )?;
        if let Some(run) = rows.runs.iter().find(|run| run.tags.channel.is_some()) {
            let problem = format!(
                "a row holds only the channel {}",
                quoted(run.tags.channel.as_deref().unwrap_or_default())
            );
            return Err(Error::new(problem, "Give each channel a column, or read the rows from a file."));
        }
        self.take_up(&mut rows);
        let framed = Framed::new(rows, plan, &self.choices)?;
        let (Some(window), Some(last)) = (framed.reading.window, framed.stretches.last()) else {
            return Ok(None);
        };
        if framed.stretches.iter().all(|stretch| stretch.steps < window.steps)
            && !(is_last && self.resume.is_none())
        {
            return Ok(None);
        }
        let (recording, first) =
            (last.tags.recording.to_string(), framed.stretches[0].tags.recording.to_string());
        let (kept, time, lag) = next_start(&framed.rows, last, window, framed.reading.interval);
        let (data, _) = framed.cut(&self.name, plan, &self.choices)?;
        if self.resume.is_none() {
            self.notes =
                data.reading.iter().flat_map(|reading| describe::roles(plan, reading, &data)).collect();
            // The rate of the first window holds for all.
            self.choices.like = data.reading.clone();
        }
        let (name, offset, _) = self.resume.take().unwrap_or((first.clone(), 0.0, 0.0));
        let origins = data.origins().expect("windows have origins");
        let goes_on = |case| origins.recordings.name(case) == Some(&first);
        let renamed = |own: &str| {
            if own == first {
                name.clone()
            } else if own.starts_with(&format!("{first} (")) {
                format!("{first} ({})", self.restarts + 2)
            } else {
                own.to_owned()
            }
        };
        let origins = Origins {
            recordings: Labels::new((0..data.len()).map(|case| origins.recordings.name(case).map(renamed))),
            spans: origins
                .spans
                .iter()
                .enumerate()
                .map(|(case, span)| span.map(|time| time + if goes_on(case) { offset } else { 0.0 }))
                .collect(),
        };
        self.resume = Some((renamed(&recording), time + if recording == first { offset } else { 0.0 }, lag));
        self.restarts += usize::from(recording.starts_with(&format!("{first} (")));
        self.passed += self.lines.drain(..self.lines.len().saturating_sub(kept)).count();
        Ok(Some(data.with_origins(Some(origins))))
    }

    /// Moves the first row up to where the next window starts, so that resampling keeps its steps.
    fn take_up(&self, rows: &mut Rows) {
        let (Some((_, _, lag)), &[first, second, ..]) = (&self.resume, &rows.times[..]) else { return };
        if *lag > 0.0 && first + lag < second {
            let moved: Vec<f32> = rows
                .row(0)
                .iter()
                .zip(rows.row(1))
                .map(|(&a, &b)| between(a, b, lag / (second - first)))
                .collect();
            rows.values[..moved.len()].copy_from_slice(&moved);
            rows.times[0] += lag;
        }
    }
}

/// For the first window of the last stretch that is not complete: the rows that it needs from the end, its time, and how
/// long after the first of those rows that is.
fn next_start(rows: &Rows, last: &Stretch, window: Window, interval: Option<Interval>) -> (usize, f64, f64) {
    let step = (last.steps + 1).saturating_sub(window.steps).div_ceil(window.stride) * window.stride;
    let elapsed = step as f64 * interval.map_or(1.0, |interval| interval.length);
    if last.is_even {
        return (last.rows.len().saturating_sub(step), last.start + elapsed, 0.0);
    }
    let times = &rows.times[last.rows.clone()];
    let row = times.partition_point(|&time| time - times[0] <= elapsed).saturating_sub(1);
    (times.len() - row, last.start + elapsed, elapsed - (times[row] - times[0]))
}
