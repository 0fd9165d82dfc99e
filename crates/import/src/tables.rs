//! From the files of one split to its cases.

use std::collections::{BTreeMap, BTreeSet};

use serilab_core::text::{count, listed, quoted};
use serilab_core::{Dataset, Error, ErrorKind, Layout, Reading, Result, Role};
use serilab_formats::{Choices, Input};

use crate::columns::{Columns, spread};
use crate::framing::Framed;
use crate::paths::Path;
use crate::plan::Plan;
use crate::records::Reach;
use crate::rows::Rows;
use crate::wide::Wide;
use crate::{Attempt, describe, join, read};

const SHOWN_CELLS: usize = 5;

pub fn read(name: &str, files: &[Input], choices: &Choices, reach: &mut Reach<'_>) -> Attempt {
    let mut import = Import { name, choices, reach, bad: Vec::new(), notes: Vec::new(), files: files.len() };
    let sensors = import.by_sensor(Path::all(files));
    let plan = |paths| Ok(Plan::new(Columns::of(paths, choices.like.as_ref())?, choices));
    let mut plans = match sensors.values().map(|paths| plan(paths)).collect::<Result<Vec<_>>>() {
        Ok(plans) => plans,
        Err(error) => return Err(error).into(),
    };
    let data = match plans.iter().find_map(|plan| plan.question.clone()) {
        Some(question) => Err(question),
        None => import.cases(&mut plans, &sensors),
    };
    let Plan { columns, layout, roles, .. } = plans.swap_remove(0);
    let shown = columns.all.into_iter().zip(roles).map(|(column, role)| {
        let cells = if column.in_path {
            spread(&column.cells, SHOWN_CELLS).cloned().collect()
        } else {
            column.cells.into_iter().take(SHOWN_CELLS).collect()
        };
        (column.name, role, cells)
    });
    let settled =
        data.as_ref().ok().and_then(|data| data.reading.as_ref()).map_or(layout, |reading| reading.layout);
    Attempt { layout: Some(settled), columns: shown.collect(), data }
}

/// The files of each sensor, or all of them under `None`.
type Sensors = BTreeMap<Option<String>, Vec<Path>>;

struct Import<'a, 'b> {
    name: &'a str,
    choices: &'a Choices,
    reach: &'a mut Reach<'b>,
    files: usize,
    bad: Vec<Error>,
    notes: Vec<String>,
}

impl Import<'_, '_> {
    /// Where recordings have a file per sensor, the sensors that all of them have.
    fn by_sensor(&mut self, paths: Vec<Path>) -> Sensors {
        let mut sensors = Sensors::new();
        paths.into_iter().for_each(|path| sensors.entry(path.sensor.clone()).or_default().push(path));
        let filled = |paths: &[Path]| paths.iter().filter(|path| path.file.size > 0).count();
        if let Some(most) =
            sensors.iter().filter(|(sensor, _)| sensor.is_some()).map(|(_, paths)| filled(paths)).max()
        {
            let others = sensors.extract_if(.., |sensor, paths| sensor.is_none() || filled(paths) < most);
            let names = others
                .flat_map(|(_, paths)| paths)
                .map(|path| serilab_formats::Name::parse(&path.file.name).set);
            let names = listed(names.collect::<BTreeSet<_>>().iter().map(|name| quoted(name)));
            self.notes.extend(
                (!names.is_empty())
                    .then(|| format!("Passed over {names}: not a motion sensor that every recording has.")),
            );
        }
        sensors
    }

    fn cases(&mut self, plans: &mut [Plan], sensors: &Sensors) -> Result<Dataset> {
        let mut data = match (&*plans, sensors.values().next()) {
            ([plan], Some(paths)) if plan.layout == Layout::Wide => {
                let (mut wide, choices) = (Wide::new(plan), self.choices);
                self.each(paths, &mut |path, reach| wide.append(path, choices, reach))?;
                self.settle_bad_files()?;
                wide.finish(self.name)?
            }
            _ => {
                let rows = self.rows(plans, sensors)?;
                let (data, notes) = Framed::new(rows, &plans[0], self.choices, None)?.cut(
                    self.name,
                    &plans[0],
                    self.choices,
                )?;
                self.notes.splice(..0, notes);
                data
            }
        };
        if plans[0].has_a_doubtful_group && !is_shared_by_groups(&data) {
            plans[0]
                .roles
                .iter_mut()
                .filter(|role| **role == Role::Group)
                .for_each(|role| *role = Role::Ignored);
            data = data.with_groups(None);
        }
        let mut reading = data.reading.take().unwrap_or(Reading::new(Layout::Wide));
        // Sensors have columns of their own, which their names settle again.
        (reading.headed, reading.columns) =
            (plans[0].columns.headed, if plans.len() == 1 { plans[0].listed() } else { Vec::new() });
        data.notes = [describe::roles(&plans[0], &reading, &data), std::mem::take(&mut self.notes)].concat();
        data.reading = Some(reading);
        Ok(data)
    }

    fn each(
        &mut self,
        paths: &[Path],
        append: &mut dyn FnMut(&Path, &mut Reach<'_>) -> Result<Vec<String>>,
    ) -> Result<()> {
        for path in spread(paths, self.reach.thin(paths.len())) {
            match append(path, self.reach) {
                Ok(notes) => notes
                    .into_iter()
                    .for_each(|note| self.notes.extend((!self.notes.contains(&note)).then_some(note))),
                Err(error) if self.files == 1 || error.kind == ErrorKind::Cancelled => return Err(error),
                Err(error) => self.bad.push(error),
            }
        }
        Ok(())
    }

    /// Bad files are left out only if the user says so.
    fn settle_bad_files(&mut self) -> Result<()> {
        let Some(mut first) = self.bad.first().cloned() else { return Ok(()) };
        let names = |bad: &[Error]| listed(bad.iter().filter_map(|error| error.file.clone()));
        if self.bad.len() == self.files {
            return Err(first);
        }
        if self.choices.skip_bad_files {
            self.notes.push(format!(
                "Left out {}, as you asked: {}.",
                count(self.bad.len(), "bad file"),
                names(&self.bad)
            ));
            return Ok(());
        }
        first.fix += &match &self.bad[1..] {
            [] => " Or leave this file out (--skip-bad-files).".to_owned(),
            others => format!(
                " There are faults in {} too. Correct these files, or leave them out (--skip-bad-files).",
                names(others)
            ),
        };
        Err(Error { kind: ErrorKind::BadFiles(self.bad.len()), ..first })
    }

    fn rows(&mut self, plans: &mut [Plan], sensors: &Sensors) -> Result<Rows> {
        let (choices, mut parts) = (self.choices, Vec::new());
        for (plan, (sensor, paths)) in plans.iter().zip(sensors) {
            let mut rows = no_rows(plan);
            self.each(paths, &mut |path, reach| read::append(&mut rows, plan, path, choices, reach))?;
            parts.push((sensor.clone().unwrap_or_default(), rows));
        }
        self.settle_bad_files()?;
        if parts.iter().any(|(_, rows)| rows.len() == 0) {
            return Err(Error::new(
                "there are no rows with values",
                "Check that it is the right file and was saved whole.",
            ));
        }
        match (&mut parts[..], plans) {
            ([(_, rows)], [plan]) if plan.roles.contains(&Role::ChannelName) => {
                join::join(join::by_channel(rows))
            }
            ([(_, rows)], [plan]) => {
                self.drop_still_channels(rows, plan);
                Ok(std::mem::take(rows).arranged())
            }
            _ => {
                // A recording goes whole if one of its files does.
                let is_spoilt =
                    |path: &&Path| self.bad.iter().any(|error| error.file.as_ref() == Some(&path.file.name));
                for spoilt in sensors.values().flatten().filter(is_spoilt) {
                    for (_, rows) in &mut parts {
                        *rows = rows.gathered(
                            rows.runs.iter().filter(|run| *run.tags.recording != spoilt.recording).cloned(),
                        );
                    }
                }
                join::join(parts)
            }
        }
    }

    /// A number that is fixed for each subject or class would give the answer away.
    fn drop_still_channels(&mut self, rows: &mut Rows, plan: &mut Plan) {
        let is_chosen = |name: &String| {
            self.choices.roles.iter().any(|(chosen, _)| plan.columns.find(chosen) == plan.columns.find(name))
        };
        let mut still = if self.choices.like.is_none() && rows.len() >= 4 * rows.runs.len() {
            rows.still_channels()
        } else {
            Vec::new()
        };
        still.retain(|&channel| !is_chosen(&rows.channels[channel]));
        if still.len() < rows.channels.len() {
            let places: Vec<usize> = plan.with(Role::Channel).map(|(index, _)| index).collect();
            for channel in still.into_iter().rev() {
                plan.roles[places[channel]] = Role::Ignored;
                rows.remove_channel(channel);
            }
        }
    }
}

/// Whether there are several groups, and a class that more than one of them has.
fn is_shared_by_groups(data: &Dataset) -> bool {
    let Some(groups) = data.groups().filter(|groups| groups.names().len() > 2) else { return false };
    data.labels()
        .members()
        .iter()
        .any(|cases| cases.iter().any(|&case| groups.codes()[case] != groups.codes()[cases[0]]))
}

pub fn no_rows(plan: &Plan) -> Rows {
    Rows {
        channels: plan.with(Role::Channel).map(|(_, column)| column.name.clone()).collect(),
        ..Rows::default()
    }
}
