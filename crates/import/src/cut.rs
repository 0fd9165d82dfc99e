//! Turning rows into cases within their own buffer, so that the numbers are held only once.

use std::ops::Range;

use serilab_core::text::grouped;
use serilab_core::{Dataset, Error, Labels, Origins, Result, Series, Window, memory};

use crate::pace::{Stretch, between};
use crate::rows::Rows;

pub fn check_size(values: f64) -> Result<()> {
    memory::check_values(values, "Use fewer files or channels, less overlap or a lower rate.")
}

/// Some steps of each of some consecutive stretches.
struct Case {
    stretches: Range<usize>,
    steps: Range<usize>,
}

pub struct Cutter<'a> {
    pub stretches: &'a [Stretch],
    /// The time between steps, or 1 without times.
    pub interval: f64,
    pub window: Option<Window>,
    /// Whether a whole recording stays one case across its gaps.
    pub closes_gaps: bool,
}

impl Cutter<'_> {
    pub fn cut(&self, name: &str, rows: Rows) -> Result<Dataset> {
        let Rows { channels, mut values, times, .. } = rows;
        let (width, cases) = (channels.len(), self.cases(channels.len())?);
        // The rows move up by as much as the cases would otherwise overtake those that are still needed.
        let (mut written, mut lead) = (0, 0);
        for case in &cases {
            lead = lead.max(written - written.min(self.first_row(case, &times)));
            written += self.pieces(case).map(|(_, steps)| steps.len()).sum::<usize>();
        }
        let held = values.len();
        values.resize((held + lead * width).max(written * width), 0.0);
        values.copy_within(..if lead > 0 { held } else { 0 }, lead * width);

        let (mut end, mut steps, mut kept, mut lengths) = (0, Vec::new(), Vec::new(), Vec::new());
        for case in cases {
            steps.clear();
            for (stretch, part) in self.pieces(&case) {
                self.sample(stretch, part, (&values[lead * width..], &times, width), &mut steps);
            }
            let Some(last) = steps.iter().rposition(|value| !value.is_nan()) else { continue };
            // Final steps without a value are padding, except in a window.
            let length = if self.window.is_some() { steps.len() } else { last + width } / width;
            for (channel, to) in values[end..end + length * width].chunks_mut(length).enumerate() {
                to.iter_mut().zip(steps[channel..].iter().step_by(width)).for_each(|(to, from)| *to = *from);
            }
            end += length * width;
            kept.push(case);
            lengths.push(length);
        }
        if kept.is_empty() {
            return Err(Error::new(
                "no channel has a value",
                "Check that it is the right file and was saved whole.",
            ));
        }
        values.truncate(end);
        Ok(self.labelled(name, Series::from_values(width, lengths, values), &kept))
    }

    fn cases(&self, width: usize) -> Result<Vec<Case>> {
        let stretches = self.stretches;
        let Some(Window { steps, stride }) = self.window else {
            check_size(stretches.iter().map(|stretch| stretch.steps as f64 * width as f64).sum())?;
            let (mut cases, mut start) = (Vec::new(), 0);
            for joined in stretches.chunk_by(|a, b| self.closes_gaps && a.tags == b.tags) {
                if joined.iter().map(|stretch| stretch.steps).sum::<usize>() > Series::MOST_STEPS {
                    let problem = format!(
                        "a recording is longer than the limit of {} steps",
                        grouped(Series::MOST_STEPS)
                    );
                    return Err(Error::new(problem, "Cut it into windows (--window N)."));
                }
                cases.push(Case { stretches: start..start + joined.len(), steps: 0..usize::MAX });
                start += joined.len();
            }
            return Ok(cases);
        };
        let starts = |stretch: &Stretch| (0..(stretch.steps + 1).saturating_sub(steps)).step_by(stride);
        check_size(
            stretches.iter().map(|stretch| starts(stretch).len() as f64 * steps as f64 * width as f64).sum(),
        )?;
        let windows = |(index, stretch)| {
            starts(stretch)
                .map(move |start| Case { stretches: index..index + 1, steps: start..start + steps })
        };
        Ok(stretches.iter().enumerate().flat_map(windows).collect())
    }

    fn pieces(&self, case: &Case) -> impl Iterator<Item = (&Stretch, Range<usize>)> {
        let Range { start, end } = case.steps;
        self.stretches[case.stretches.clone()]
            .iter()
            .map(move |stretch| (stretch, start..end.min(stretch.steps)))
    }

    fn first_row(&self, case: &Case, times: &[f64]) -> usize {
        self.row_before(&self.stretches[case.stretches.start], case.steps.start, times)
    }

    /// The first row that this step or any later one needs.
    fn row_before(&self, stretch: &Stretch, step: usize, times: &[f64]) -> usize {
        if stretch.is_even {
            return stretch.rows.start + step;
        }
        let own = &times[stretch.rows.clone()];
        stretch.rows.start
            + own
                .partition_point(|&time| time - own[0] < (step as f64 - 0.5) * self.interval)
                .saturating_sub(1)
    }

    /// Appends steps, one after another. Where several rows fall on a step it takes their mean, which keeps fast
    /// changes from showing up as slow ones, and elsewhere the straight line between two rows.
    fn sample(
        &self,
        stretch: &Stretch,
        steps: Range<usize>,
        (values, times, width): (&[f32], &[f64], usize),
        out: &mut Vec<f32>,
    ) {
        let mut row = self.row_before(stretch, steps.start, times);
        if stretch.is_even {
            return out.extend_from_slice(&values[row * width..][..steps.len() * width]);
        }
        let (origin, last) = (times[stretch.rows.start], stretch.rows.end - 1);
        let is_dense = stretch.rows.len() > 2 * stretch.steps;
        let position = |row: usize| (times[row] - origin) / self.interval;
        for step in steps.map(|step| step as f64) {
            while row < last && position(row + 1) < step - 0.5 {
                row += 1;
            }
            let ahead = |until: f64| (row..=last).find(|&row| position(row) > until).unwrap_or(last + 1);
            let near = ahead(step - 0.5)..ahead(step + 0.5);
            if is_dense && near.len() > 1 {
                let mean = |channel| {
                    let known = near
                        .clone()
                        .map(|row| values[row * width + channel])
                        .filter(|value: &f32| !value.is_nan());
                    known.clone().sum::<f32>() / known.count() as f32
                };
                out.extend((0..width).map(mean));
            } else {
                let after = ahead(step).min(last);
                let before = after.saturating_sub(1).max(row);
                let share = ((step - position(before)) / (position(after) - position(before))).min(1.0);
                out.extend((0..width).map(|channel| {
                    between(values[before * width + channel], values[after * width + channel], share)
                }));
            }
        }
    }

    fn labelled(&self, name: &str, series: Series, cases: &[Case]) -> Dataset {
        let tags = || cases.iter().map(|case| &self.stretches[case.stretches.start].tags);
        let span = |case: &Case| {
            let times = |(stretch, steps): (&Stretch, Range<usize>)| {
                [steps.start, steps.end].map(|step| stretch.start + step as f64 * self.interval)
            };
            self.pieces(case)
                .map(times)
                .reduce(|first, last| [first[0], last[1]])
                .expect("a case has a stretch")
        };
        let origins = Origins {
            recordings: Labels::new(tags().map(|tags| Some(&tags.recording))),
            spans: cases.iter().map(span).collect(),
        };
        let groups = Some(Labels::new(tags().map(|tags| tags.group.as_ref())))
            .filter(|groups| !groups.names().is_empty());
        Dataset::new(name, series, Labels::new(tags().map(|tags| tags.label.as_ref())))
            .with_groups(groups)
            .with_origins(Some(origins))
    }
}
