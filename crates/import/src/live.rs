//! Cutting windows from rows as they arrive.

use serilab_core::{Dataset, Error, Job, Labels, Origins, Result, Role, Window};
use serilab_formats::choices::Length;
use serilab_formats::{Choices, Input};

use crate::columns::Columns;
use crate::framing::Framed;
use crate::pace::{Habit, ROUNDING, Stretch, between};
use crate::paths::Path;
use crate::plan::Plan;
use crate::records::{self, Reach};
use crate::rows::{Rows, Run};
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
    next: Option<Next>,
    /// How often the clock has started again.
    restarts: usize,
    pub notes: Vec<String>,
}

/// Where the next window starts.
struct Next {
    /// As the kept rows name it, and as it is called after any restarts of the clock.
    source: String,
    recording: String,
    time: f64,
    /// How long after the first kept row that is, and how close a row must be to count as there.
    lag: f64,
    slack: f64,
    habit: Option<Habit>,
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
            next: None,
            restarts: 0,
            notes,
        })
    }

    /// Takes whole lines, and gives the windows that they complete.
    pub fn push(&mut self, text: &[u8], is_last: bool) -> Result<Option<Dataset>> {
        for line in text.split_inclusive(|&byte| byte == b'\n') {
            if line.trim_ascii().is_empty() { self.passed += 1 } else { self.lines.push(line.to_vec()) }
        }
        if self.plan.is_none() && (self.lines.len() >= FIRST_LINES[0] || is_last) {
            self.begin().or_else(|error| {
                if is_last || self.lines.len() > FIRST_LINES[1] { Err(error) } else { Ok(()) }
            })?;
        }
        let Some(plan) = self.plan.take() else { return Ok(None) };
        let windows = plan.question.clone().map_or_else(|| self.advance(&plan), Err);
        self.plan = Some(plan);
        windows.map_err(|error| Error {
            line: error.line.map(|line| line + self.passed),
            ..error.in_file(&self.name)
        })
    }

    fn path(&self) -> Path {
        Path::all(&[Input::of_bytes(&self.name, [&self.head[..], &self.lines.concat()].concat())]).remove(0)
    }

    fn begin(&mut self) -> Result<()> {
        let path = self.path();
        let above = records::sample(&path.file)?.lines_above;
        let plan =
            self.plan.insert(Plan::new(Columns::of(&[path], self.choices.like.as_ref())?, &self.choices));
        if plan.roles.contains(&Role::ChannelName) {
            let fix = "Give each channel a column, or read the rows from a file.";
            plan.question = Some(Error::new("each row holds only one channel", fix));
        }
        self.head = self.lines.drain(..above.min(self.lines.len())).flatten().collect();
        Ok(())
    }

    fn advance(&mut self, plan: &Plan) -> Result<Option<Dataset>> {
        if self.lines.len() < 2 {
            return Ok(None);
        }
        let mut rows = tables::no_rows(plan);
        read::append(&mut rows, plan, &self.path(), &self.choices, &mut Reach::whole(&Job::new(0), 0))?;
        let moved = self.next.as_ref().and_then(|next| next.take_up(&mut rows));
        let framed = Framed::new(rows, plan, &self.choices, self.next.as_ref().and_then(|next| next.habit))?;
        let is_full = |window: &Window| framed.stretches.iter().any(|stretch| stretch.steps >= window.steps);
        let Some(window) = framed.reading.window.filter(is_full) else { return Ok(None) };
        let first = self
            .next
            .as_ref()
            .map_or_else(|| framed.rows.runs[0].tags.recording.to_string(), |next| next.source.clone());
        let (kept, mut next) = Next::after(&framed, window);
        // The kept line still has the time from before its row was moved.
        next.lag += moved.filter(|_| kept == framed.rows.len()).unwrap_or(0.0);
        let (data, _) = framed.cut(&self.name, plan, &self.choices)?;
        if self.next.is_none() {
            self.notes =
                data.reading.iter().flat_map(|reading| describe::roles(plan, reading, &data)).collect();
            // The rate of the first window holds for all.
            self.choices.like.clone_from(&data.reading);
        }

        // Names and times count from the kept lines, and are carried back to the start of the input.
        let (name, offset) =
            self.next.take().map_or((first.clone(), 0.0), |last| (last.recording, last.time));
        let restarts = |own: &str| {
            own.strip_prefix(&first)?.strip_prefix(" (")?.strip_suffix(')')?.parse::<usize>().ok()
        };
        let renamed = |own: &str| match restarts(own) {
            _ if own == first => (name.clone(), offset),
            Some(number) => (format!("{first} ({})", self.restarts + number), 0.0),
            None => (own.to_owned(), 0.0),
        };
        let origins = data.origins().expect("windows have origins");
        let (names, offsets): (Vec<_>, Vec<_>) =
            (0..data.len()).filter_map(|case| origins.recordings.name(case)).map(renamed).unzip();
        let spans =
            origins.spans.iter().zip(offsets).map(|(span, offset)| span.map(|time| time + offset)).collect();
        let (added, (recording, offset)) =
            (restarts(&next.recording).map_or(0, |number| number - 1), renamed(&next.recording));
        (next.recording, next.time) = (recording, next.time + offset);
        (self.next, self.restarts) = (Some(next), self.restarts + added);
        self.passed += self.lines.drain(..self.lines.len().saturating_sub(kept)).count();
        Ok(Some(
            data.with_origins(Some(Origins { recordings: Labels::new(names.into_iter().map(Some)), spans })),
        ))
    }
}

impl Next {
    /// The first window of the last stretch that is not full, and how many of the last rows it needs.
    fn after(Framed { rows, stretches, reading, habit }: &Framed, window: Window) -> (usize, Self) {
        let Stretch { rows: own, tags, start, steps, is_even } = &stretches[stretches.len() - 1];
        let step = (steps + 1).saturating_sub(window.steps).div_ceil(window.stride) * window.stride;
        let interval = reading.interval.map_or(1.0, |interval| interval.length);
        let (elapsed, slack) = (step as f64 * interval, interval * if *is_even { ROUNDING } else { 1e-4 });
        let (row, lag) = match rows.times.get(own.clone()) {
            None => (step, 0.0),
            // The last row stays even if it is used up, to tell whether a gap follows.
            Some(_) if *is_even => (step.min(own.len() - 1), if step < own.len() { 0.0 } else { interval }),
            Some(times) => {
                let row = times.partition_point(|&time| time - times[0] <= elapsed + slack) - 1;
                (row, elapsed - (times[row] - times[0]))
            }
        };
        (
            own.len() - row,
            Self {
                source: rows.runs[rows.runs.len() - 1].tags.recording.to_string(),
                recording: tags.recording.to_string(),
                time: start + elapsed,
                lag,
                slack,
                habit: *habit,
            },
        )
    }

    /// Moves the first row up to where the window starts, so that resampling keeps its steps. Says how far, if at all.
    fn take_up(&self, rows: &mut Rows) -> Option<f64> {
        let start = rows.times.first().filter(|_| self.lag > self.slack)? + self.lag;
        let passed = rows
            .times
            .windows(2)
            .take_while(|pair| (pair[0]..=start + self.slack).contains(&pair[1]))
            .count();
        let rest = rows
            .runs
            .iter()
            .map(|run| Run { rows: run.rows.start.max(passed)..run.rows.end, tags: run.tags.clone() });
        *rows = rows.gathered(rest.filter(|run| !run.rows.is_empty()));
        let &[first, second] = rows.times.first_chunk()?;
        (start - first > self.slack && rows.runs[0].tags.recording[..] == self.source).then(|| {
            let share = ((start - first) / (second - first)).clamp(0.0, 1.0);
            let moved: Vec<f32> =
                rows.row(0).iter().zip(rows.row(1)).map(|(&a, &b)| between(a, b, share)).collect();
            rows.values[..moved.len()].copy_from_slice(&moved);
            rows.times[0] = start;
            start - first
        })
    }
}
