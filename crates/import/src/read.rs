//! Reading files whose rows are steps.

use std::collections::HashSet;
use std::rc::Rc;

use csv::ByteRecord;
use serilab_core::text::{count, listed, quoted};
use serilab_core::{Error, Result, Role};
use serilab_formats::Choices;
use serilab_formats::decimals::Mark;

use crate::cells::{self, Kind, in_column};
use crate::clock::Clock;
use crate::columns::place;
use crate::cut::check_size;
use crate::paths::Path;
use crate::plan::Plan;
use crate::records::{self, Reach, Sink};
use crate::rows::{Rows, Tags};
use crate::sample::Sample;

/// Where one file has the plan's columns, and what its rows are tagged with.
pub struct Places<'a> {
    plan: &'a Plan,
    path: &'a Path,
    /// Per column of the plan. `None` for a part of the path, or an ignored column that the file lacks.
    cells: Vec<Option<usize>>,
    pub mark: Option<Mark>,
}

impl<'a> Places<'a> {
    pub fn new(plan: &'a Plan, path: &'a Path, choices: &Choices) -> Self {
        Self { plan, path, cells: Vec::new(), mark: choices.decimal }
    }

    pub fn find(&mut self, sample: &Sample) -> Result<()> {
        let (all, roles) = (&self.plan.columns.all, &self.plan.roles);
        let width = all.iter().filter(|column| !column.in_path).count();
        let fix = "Give every file the same columns.";
        if !sample.headed && sample.names.len() != width {
            return Err(Error::new(
                format!("it has {}, and the other files have {width}", count(sample.names.len(), "column")),
                fix,
            ));
        }
        let find = |index: usize| match &all[index] {
            column if column.in_path => None,
            column if !sample.headed || sample.names.get(index) == Some(&column.name) => Some(index),
            column => place(&sample.names, &column.name),
        };
        self.cells = (0..all.len()).map(find).collect();
        self.mark = self.mark.or(sample.mark);
        let missing =
            (0..width).filter(|&index| self.cells[index].is_none() && roles[index] != Role::Ignored);
        match listed(missing.map(|index| quoted(&all[index].name))) {
            missing if missing.is_empty() => Ok(()),
            missing => Err(Error::new(format!("it lacks {missing}, which the other files have"), fix)),
        }
    }

    /// The cells with one of these roles, and their names.
    pub fn of(&self, roles: &[Role]) -> Vec<(usize, &'a str)> {
        let columns = roles.iter().flat_map(|&role| self.plan.with(role));
        columns.filter_map(|(index, column)| Some((self.cells[index]?, column.name.as_str()))).collect()
    }

    pub fn tag(&self, role: Role, row: &ByteRecord) -> Option<String> {
        let text = |(index, column): (usize, &crate::columns::Column)| match self.cells[index] {
            Some(cell) => cells::tag(row.get(cell)?),
            None => self.path.parts.get(&column.name).filter(|part| !part.is_empty()).cloned(),
        };
        Some(self.plan.with(role).filter_map(text).collect::<Vec<_>>().join(" "))
            .filter(|text| !text.is_empty())
    }

    /// The file if there are several, then the subject and the case.
    pub fn recording(&self, row: &ByteRecord) -> String {
        let is_in_file = self.plan.with(Role::Group).any(|(_, column)| !column.in_path);
        let tags = [is_in_file.then(|| self.tag(Role::Group, row)).flatten(), self.tag(Role::Case, row)];
        let needs_file = self.plan.columns.files > 1 || tags.iter().all(Option::is_none);
        needs_file
            .then(|| self.path.recording.clone())
            .into_iter()
            .chain(tags.into_iter().flatten())
            .collect::<Vec<_>>()
            .join(" / ")
    }
}

pub const TAGS: [Role; 4] = [Role::Label, Role::Group, Role::Case, Role::ChannelName];

/// Appends a file's rows, or none of them.
pub fn append(
    rows: &mut Rows,
    plan: &Plan,
    path: &Path,
    choices: &Choices,
    reach: &mut Reach<'_>,
) -> Result<Vec<String>> {
    let (before, time) = (rows.len(), plan.with(Role::Time).next());
    let mut reader = Reader {
        rows,
        places: Places::new(plan, path, choices),
        channels: Vec::new(),
        time: None,
        unit: plan.time_unit(choices).unwrap_or(1.0),
        clock: time.filter(|(_, column)| column.kind == Kind::Clock).map(|_| Clock::default()),
        tag_cells: Vec::new(),
        tags: None,
        names: HashSet::new(),
    };
    let outcome = records::stream(&path.file, &mut reader, reach).and_then(|notes| {
        let Rows { times, runs, .. } = &mut *reader.rows;
        let continues = |row| runs.binary_search_by_key(&row, |run| run.rows.start).is_err();
        reader.clock.map_or(Ok(()), |clock| clock.finish(times, choices.day_first, continues)).map(|()| notes)
    });
    if outcome.is_err() {
        rows.values.truncate(before * rows.channels.len());
        rows.times.truncate(before);
        rows.runs.retain(|run| run.rows.start < before);
    }
    outcome.map_err(|error| error.in_file(&path.file.name))
}

struct Reader<'a> {
    rows: &'a mut Rows,
    places: Places<'a>,
    channels: Vec<(usize, &'a str)>,
    time: Option<(usize, &'a str)>,
    unit: f64,
    clock: Option<Clock>,
    /// Each with its bytes in the last row, since they seldom change.
    tag_cells: Vec<(usize, Vec<u8>)>,
    tags: Option<Tags>,
    names: HashSet<Rc<str>>,
}

impl Reader<'_> {
    fn read_values(&mut self, row: &ByteRecord) -> Result<()> {
        for &(cell, name) in &self.channels {
            self.rows.values.push(in_column(cells::number(&row[cell], self.places.mark), name)? as f32);
        }
        Ok(())
    }

    /// NaN if it is missing.
    fn read_time(&mut self, cell: &[u8]) -> Result<f64> {
        match &mut self.clock {
            Some(clock) if !cell.trim_ascii().is_empty() => {
                clock.read(&cells::tidy(cell), self.rows.times.len())
            }
            _ => Ok(cells::number(cell, self.places.mark)? * self.unit),
        }
    }

    fn retag(&mut self, row: &ByteRecord) {
        self.tag_cells.iter_mut().for_each(|(cell, bytes)| row[*cell].clone_into(bytes));
        let mut shared = |name: String| {
            self.names.get(name.as_str()).cloned().unwrap_or_else(|| {
                let name = Rc::<str>::from(name);
                self.names.insert(name.clone());
                name
            })
        };
        let [label, group, channel] = [Role::Label, Role::Group, Role::ChannelName]
            .map(|role| self.places.tag(role, row).map(&mut shared));
        let tags =
            self.tags.insert(Tags { recording: shared(self.places.recording(row)), group, label, channel });
        self.rows.tag(1, tags);
    }
}

impl Sink for Reader<'_> {
    fn begin(&mut self, sample: &Sample, bytes: u64) -> Result<usize> {
        self.places.find(sample)?;
        (self.channels, self.time) = (self.places.of(&[Role::Channel]), self.places.of(&[Role::Time]).pop());
        self.tag_cells = self.places.of(&TAGS).into_iter().map(|(cell, _)| (cell, Vec::new())).collect();
        // Room for all of it at once, since growing a buffer would hold it twice for a moment.
        let rows = 1.1 * bytes as f64 / sample.row_bytes;
        check_size(self.rows.values.len() as f64 + 0.5 * rows * self.channels.len() as f64)?;
        _ = self.rows.values.try_reserve((rows * self.channels.len() as f64) as usize);
        _ = self.rows.times.try_reserve(self.time.map_or(0, |_| rows as usize));
        let used = self.places.of(&[&TAGS[..], &[Role::Channel, Role::Time]].concat());
        Ok(used.iter().map(|(cell, _)| cell + 1).max().unwrap_or(1))
    }

    fn row(&mut self, row: &ByteRecord) -> Result<()> {
        let before = self.rows.values.len();
        let time = self.read_values(row).and_then(|()| {
            let Some((cell, name)) = self.time else { return Ok(0.0) };
            match in_column(self.read_time(&row[cell]), name)? {
                time if time.is_nan() && self.rows.values[before..].iter().any(|value| !value.is_nan()) => {
                    Err(Error::new(
                        format!("the row has values but no {}", quoted(name)),
                        "Give it its time, or remove it.",
                    ))
                }
                time => Ok(time),
            }
        });
        // A row with neither a time nor values is padding.
        if !time.as_ref().is_ok_and(|time| !time.is_nan()) {
            self.rows.values.truncate(before);
            return time.map(drop);
        }
        self.rows.times.extend(self.time.and(time.ok()));
        match self.rows.runs.last_mut() {
            Some(run)
                if self.tags.is_some()
                    && self.tag_cells.iter().all(|(cell, bytes)| row[*cell] == **bytes) =>
            {
                run.rows.end += 1
            }
            _ => self.retag(row),
        }
        Ok(())
    }
}
