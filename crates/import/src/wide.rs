//! Reading files whose rows are cases.

use csv::ByteRecord;
use serilab_core::{Dataset, Error, Labels, Origins, Result, Role};
use serilab_formats::{Builder, Choices};

use crate::cells::{self, in_column};
use crate::cut::check_size;
use crate::paths::Path;
use crate::plan::Plan;
use crate::read::{Places, TAGS};
use crate::records::{self, Reach, Sink};
use crate::sample::Sample;
use crate::words::numbered;

pub struct Wide<'a> {
    plan: &'a Plan,
    /// Each with the places of its steps among the plan's channel columns.
    channels: Vec<(String, Vec<usize>)>,
    builder: Builder,
    groups: Vec<Option<String>>,
    recordings: Vec<Option<String>>,
}

impl<'a> Wide<'a> {
    /// Headings such as `x_0, x_1, y_0, y_1` make a channel of each stem, with its steps in the order of their numbers.
    pub fn new(plan: &'a Plan) -> Self {
        let columns: Vec<_> = plan.with(Role::Channel).map(|(_, column)| column).collect();
        let mut channels: Vec<(String, Vec<usize>)> = Vec::new();
        for (place, column) in columns.iter().enumerate() {
            let stem = column.family.as_deref().unwrap_or_default();
            match channels.iter_mut().find(|channel| channel.0 == stem) {
                Some((_, steps)) => steps.push(place),
                None => channels.push((stem.to_owned(), vec![place])),
            }
        }
        if columns.iter().all(|column| column.family.is_some()) {
            let numbers: Vec<f64> =
                columns.iter().map(|column| numbered(&column.name).1.unwrap_or(0.0)).collect();
            channels
                .iter_mut()
                .for_each(|(_, steps)| steps.sort_by(|&a, &b| numbers[a].total_cmp(&numbers[b])));
        } else {
            channels = vec![(String::new(), (0..columns.len()).collect())];
        }
        Self { plan, channels, builder: Builder::default(), groups: Vec::new(), recordings: Vec::new() }
    }

    /// Appends a file's cases, or none of them.
    pub fn append(&mut self, path: &Path, choices: &Choices, reach: &mut Reach<'_>) -> Result<Vec<String>> {
        let before = self.groups.len();
        let places = Places::new(self.plan, path, choices);
        records::stream(&path.file, &mut Reader { wide: self, places, cells: Vec::new() }, reach).inspect_err(
            |_| {
                self.builder.keep(before);
                self.groups.truncate(before);
                self.recordings.truncate(before);
            },
        )
    }

    pub fn finish(self, name: &str) -> Result<Dataset> {
        let data = self.builder.finish(name)?;
        let names =
            (self.channels.len() > 1).then(|| self.channels.into_iter().map(|channel| channel.0).collect());
        let origins = self.recordings.iter().all(Option::is_some).then(|| Origins {
            recordings: Labels::new(self.recordings),
            spans: (0..data.len()).map(|case| [0.0, data.series().steps(case) as f64]).collect(),
        });
        let groups = Some(Labels::new(self.groups)).filter(|groups| !groups.names().is_empty());
        Ok(data.with_groups(groups).with_origins(origins).with_channel_names(names))
    }
}

struct Reader<'a, 'b> {
    wide: &'b mut Wide<'a>,
    places: Places<'b>,
    cells: Vec<(usize, &'b str)>,
}

impl Sink for Reader<'_, '_> {
    fn begin(&mut self, sample: &Sample, bytes: u64) -> Result<usize> {
        self.places.find(sample)?;
        self.cells = self.places.of(&[Role::Channel]);
        check_size(0.5 * bytes as f64 / sample.row_bytes * self.cells.len() as f64)?;
        if self.wide.channels.iter().any(|channel| channel.1.len() != self.wide.channels[0].1.len()) {
            let fix =
                "Give each channel the same number of columns, and leave out the others (--ignore A,B).";
            return Err(Error::new("the headings give the channels different numbers of steps", fix));
        }
        // A short case may end early.
        Ok(self.places.of(&TAGS).iter().map(|(cell, _)| cell + 1).fold(2, usize::max))
    }

    fn row(&mut self, row: &ByteRecord) -> Result<()> {
        let Wide { channels, builder, groups, recordings, .. } = self.wide;
        builder.begin_case();
        for (_, steps) in channels {
            for &(cell, name) in steps.iter().map(|&place| &self.cells[place]) {
                let value = cells::number(row.get(cell).unwrap_or_default(), self.places.mark);
                builder.values.push(in_column(value, name)? as f32);
            }
            builder.end_channel();
        }
        builder.end_case(self.places.tag(Role::Label, row).as_deref())?;
        groups.push(self.places.tag(Role::Group, row));
        recordings.push(self.places.tag(Role::Case, row).map(|_| self.places.recording(row)));
        Ok(())
    }
}
