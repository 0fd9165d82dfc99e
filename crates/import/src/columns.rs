//! The columns that most of the files share, with enough of their cells to guess by.

use std::collections::{BTreeMap, BTreeSet};

use serilab_core::text::{key, listed, quoted};
use serilab_core::{Error, Reading, Result};

use crate::cells::{Kind, rough_number};
use crate::paths::Path;
use crate::records;
use crate::sample::Sample;
use crate::words;

const SAMPLED_FILES: usize = 40;

pub struct Column {
    pub name: String,
    /// Whether it is a part of the path, and not in the file.
    pub in_path: bool,
    pub kind: Kind,
    pub cells: Vec<String>,
    /// NaN where a cell is none.
    pub numbers: Vec<f64>,
    /// For a part of the path, over all files.
    pub distinct: usize,
    /// What stands before the number in its name, if it is one of several numbered columns.
    pub family: Option<String>,
}

pub struct Columns {
    pub all: Vec<Column>,
    pub headed: bool,
    pub files: usize,
}

/// Up to `most` of them, evenly spread.
pub fn spread<T>(items: &[T], most: usize) -> impl Iterator<Item = &T> {
    serilab_core::order::spread(items.len(), most).map(|index| &items[index])
}

impl Columns {
    /// Fails only if no file can be read.
    pub fn of(paths: &[Path], like: Option<&Reading>) -> Result<Self> {
        let samples: Vec<(&Path, Result<Sample>)> =
            spread(paths, SAMPLED_FILES).map(|path| (path, records::sample(&path.file))).collect();
        let mut alike = BTreeMap::<BTreeSet<String>, Vec<(&Path, &Sample)>>::new();
        for (path, sample) in samples.iter().filter_map(|(path, sample)| Some((*path, sample.as_ref().ok()?)))
        {
            alike
                .entry(sample.names.iter().map(|name| key(name)).collect())
                .or_default()
                .push((path, sample));
        }
        let Some(common) = alike.into_values().max_by_key(|files| (files.len(), files[0].0.file.size)) else {
            return Err(samples.into_iter().find_map(|(_, sample)| sample.err()).expect("there is a file"));
        };
        let first = common[0].1;
        let in_file = first.names.iter().enumerate().map(|(index, name)| {
            let place = |sample: &Sample| {
                if sample.names[index] == *name { index } else { place(&sample.names, name).unwrap_or(index) }
            };
            Column::new(name, common.iter().flat_map(|(_, sample)| sample.column(place(sample))).collect())
        });
        let parts: BTreeSet<&String> = paths.iter().flat_map(|path| path.parts.keys()).collect();
        let in_path = parts.into_iter().filter(|part| place(&first.names, part).is_none()).map(|part| {
            let value = |path: &'_ Path| path.parts.get(part).cloned().unwrap_or_default();
            let cells: Vec<String> =
                common.iter().flat_map(|(path, sample)| vec![value(path); sample.rows.len()]).collect();
            let distinct = paths.iter().map(value).collect::<BTreeSet<_>>().len();
            Column {
                in_path: true,
                distinct,
                ..Column::new(part, cells.iter().map(String::as_str).collect())
            }
        });
        let mut columns =
            Self { all: in_file.chain(in_path).collect(), headed: first.headed, files: paths.len() };
        columns.find_families();
        if let Some(like) = like.filter(|like| like.headed && !first.headed) {
            columns.borrow_names(like, first.names.len());
        }
        Ok(columns)
    }

    fn find_families(&mut self) {
        let stem = |column: &Column| {
            let (stem, number) = words::numbered(&column.name);
            number.filter(|_| self.headed && !column.in_path && column.kind != Kind::Text).map(|_| stem)
        };
        let stems: Vec<Option<String>> = self.all.iter().map(stem).collect();
        let mut sizes = BTreeMap::new();
        stems.iter().flatten().for_each(|stem| *sizes.entry(stem).or_insert(0) += 1);
        // The unnamed first column of a data frame is `column 0`.
        let is_family =
            |stem: &String| sizes[stem] >= 3 || words::STEP_STEMS.contains(&stem.as_str()) && sizes[stem] > 1;
        self.all
            .iter_mut()
            .zip(&stems)
            .for_each(|(column, stem)| column.family = stem.clone().filter(is_family));
    }

    /// A file without headings has those of the training data, if it has as many columns.
    fn borrow_names(&mut self, like: &Reading, width: usize) {
        let names = like.columns.iter().map(|column| &column.0).filter(|name| !crate::paths::is_part(name));
        if names.clone().count() == width {
            self.all.iter_mut().zip(names).for_each(|(column, name)| column.name.clone_from(name));
            self.headed = true;
        }
    }

    /// By name, or else by index.
    pub fn find(&self, name: &str) -> Result<usize> {
        let wanted = key(name);
        let by_name = self.all.iter().position(|column| key(&column.name) == wanted);
        by_name.or(name.parse().ok().filter(|&index| index < self.all.len())).ok_or_else(|| {
            let names = listed(self.all.iter().map(|column| quoted(&column.name)));
            Error::new(format!("there is no column {}", quoted(name)), format!("The table has {names}."))
        })
    }
}

pub fn place(names: &[String], name: &str) -> Option<usize> {
    let wanted = key(name);
    names.iter().position(|own| key(own) == wanted)
}

impl Column {
    fn new(name: &str, cells: Vec<&str>) -> Self {
        let kinds: Vec<Kind> = cells.iter().map(|cell| Kind::of(cell)).collect();
        let [numbers, clocks, texts] = [Kind::Number, Kind::Clock, Kind::Text]
            .map(|kind| kinds.iter().filter(|&&own| own == kind).count());
        let distinct = cells.iter().collect::<BTreeSet<_>>().len();
        // Numbers with many bad ones among them must be refused, and not passed over as text. Labels may be both.
        let kind = match () {
            _ if numbers + clocks + texts == 0 => Kind::Missing,
            _ if clocks > numbers + texts => Kind::Clock,
            _ if numbers > texts || numbers > texts / 4 && distinct > 20 => Kind::Number,
            _ => Kind::Text,
        };
        let numbers = cells.iter().map(|cell| rough_number(cell).unwrap_or(f64::NAN)).collect();
        let cells = cells.into_iter().map(str::to_owned).collect();
        Self { name: name.to_owned(), in_path: false, kind, cells, numbers, distinct, family: None }
    }

    /// Whether it could hold names, as text or as whole numbers.
    pub fn is_discrete(&self) -> bool {
        self.kind != Kind::Clock && self.numbers.iter().all(|number| number.is_nan() || number.fract() == 0.0)
            || self.kind == Kind::Text
    }

    /// Whether its values come again and again.
    pub fn repeats(&self) -> bool {
        2 * self.distinct <= self.cells.len()
    }

    /// The share of rows that differ from the one before.
    pub fn changes(&self) -> f64 {
        self.cells.windows(2).filter(|pair| pair[0] != pair[1]).count() as f64 / self.cells.len() as f64
    }

    /// The steps between different neighbours.
    pub fn steps(&self) -> Vec<f64> {
        self.numbers.windows(2).map(|pair| pair[1] - pair[0]).filter(|step| step.abs() > 0.0).collect()
    }

    /// Whether it runs one way, but for a new start now and then.
    pub fn is_ordered(&self) -> bool {
        let steps = self.steps();
        let rising = steps.iter().filter(|&&step| step > 0.0).count();
        self.changes() > 0.2 && !steps.is_empty() && 4 * rising.min(steps.len() - rising) <= steps.len()
    }

    /// Whether nearly every row rises by about as much, as in a time or a count and hardly in a measurement.
    pub fn ticks(&self) -> bool {
        let mut steps = self.steps();
        steps.sort_by(f64::total_cmp);
        let usual = steps.get(steps.len() / 2).copied().unwrap_or(0.0);
        let is_large = self.numbers.first().is_some_and(|&first| first > 1e3 * usual);
        let like = steps
            .iter()
            .filter(|&&step| step > 0.0 && (is_large || (step / usual - 1.0).abs() < 0.3))
            .count();
        steps.len() >= 4 && usual > 0.0 && 20 * like >= 19 * (self.cells.len() - 1)
    }

    /// Whether each of its values goes with one value of `other`.
    pub fn decides(&self, other: &Self) -> bool {
        let mut known = BTreeMap::new();
        self.cells.iter().zip(&other.cells).all(|(own, other)| *known.entry(own).or_insert(other) == other)
    }
}
