//! Opening the data that a command names, and passing on what the readers noticed.

use std::path::Path;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serilab::formats::choices::{Length, TIME_UNITS};
use serilab::formats::decimals::Mark;
use serilab::formats::{Choices, Input};
use serilab::{Dataset, Job, Layout, Problem, Result, Role, files};

use crate::options::Common;
use crate::output;

const LAYOUTS: [(&str, Layout); 4] = [
    ("wide", Layout::Wide),
    ("long", Layout::Long),
    ("recordings", Layout::Recordings),
    ("continuous", Layout::Continuous),
];

/// What is not given is guessed, and the guess is printed.
#[derive(Args, Default)]
#[command(next_help_heading = "Reading tables")]
pub struct Tables {
    /// A row per case, a row per step with a case column, a file per case, or one long run of steps
    #[arg(long, value_parser = one_of(&LAYOUTS))]
    layout: Option<Layout>,
    /// The column of times, or `none`
    #[arg(long, value_name = "COLUMN")]
    time: Option<String>,
    /// The columns that say which case or recording a row belongs to, or `none`
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    case: Vec<String>,
    /// The only columns to learn from
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    channels: Vec<String>,
    /// The column that says which channel a row's value belongs to, or `none`
    #[arg(long, value_name = "COLUMN")]
    channel_name: Option<String>,
    /// Columns to leave out
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    ignore: Vec<String>,
    /// Cuts recordings into windows of this many steps, or seconds as in 2.5s; `none` keeps them whole
    #[arg(long, value_name = "N")]
    window: Option<Length>,
    /// How much of a window the next one repeats, such as 0.5 or 50%
    #[arg(long, value_name = "SHARE", value_parser = overlap)]
    overlap: Option<f64>,
    /// The steps per second to resample to, or that rows without times have
    #[arg(long, value_name = "HZ", value_parser = serilab::formats::choices::rate)]
    rate: Option<f64>,
    /// The unit of a time column that holds plain numbers
    #[arg(long, value_name = "UNIT", value_parser = one_of(&TIME_UNITS))]
    time_unit: Option<f64>,
    /// The decimal mark, where 1,234 could be read either way
    #[arg(long, value_name = "MARK", value_parser = one_of(&[("point", Mark::Point), ("comma", Mark::Comma)]))]
    decimal: Option<Mark>,
    /// How to read a date such as 01/02/2031
    #[arg(long, value_name = "ORDER", value_parser = one_of(&[("day-first", true), ("month-first", false)]))]
    dates: Option<bool>,
    /// The sheet of a workbook [default: all that hold numbers]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The order of an array's last two axes
    #[arg(long, value_name = "ORDER", value_parser = one_of(&[("channels-first", false), ("steps-first", true)]))]
    axes: Option<bool>,
    /// Leaves out the files that cannot be read, and names them
    #[arg(long)]
    skip_bad_files: bool,
}

fn one_of<T: Copy + Send + Sync>(options: &'static [(&str, T)]) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(options.iter().map(|option| option.0))
        .map(|name| options.iter().find(|option| option.0 == name).expect("it is a possible value").1)
}

fn overlap(text: &str) -> Result<f64, &'static str> {
    let share = text
        .strip_suffix('%')
        .map_or(text.parse(), |percent| percent.parse().map(|percent: f64| percent / 100.0));
    share
        .ok()
        .filter(|share| (0.0..1.0).contains(share))
        .ok_or("write a share from 0 to below 1, such as 0.5 or 50%")
}

impl Tables {
    pub fn problem(&self, path: &Path, common: &Common) -> Result<Problem> {
        self.open(path, Choices::default(), common)
    }

    /// The cases to score or label: the test split where the path holds both.
    pub fn held_out(&self, path: &Path, known: Choices, common: &Common) -> Result<Dataset> {
        self.open(path, known, common).map(|problem| problem.test.unwrap_or(problem.data))
    }

    pub fn pair(&self, train: &Path, test: Option<&Path>, common: &Common) -> Result<Problem> {
        let problem = self.problem(train, common)?;
        let known = Choices { like: problem.data.reading.clone(), ..Choices::default() };
        let test = test.map(|test| self.held_out(test, known, common)).transpose()?;
        Ok(Problem { test: test.or(problem.test), ..problem })
    }

    /// `known` is what a model or a training file says about how to read it.
    pub fn open(&self, path: &Path, known: Choices, common: &Common) -> Result<Problem> {
        let choices = self.choices(known, common);
        common
            .with_job(|job| files::import(path, &choices, &job.clone().stage("Reading")))
            .inspect(tell_notes)
    }

    pub fn piped(&self, input: Input, known: Choices, common: &Common) -> Result<Dataset> {
        let (name, choices) = (input.name.clone(), self.choices(known, common));
        Ok(files::open(&name, &[input], &choices, &Job::new(0)).inspect(tell_notes)?.data)
    }

    pub fn choices(&self, known: Choices, common: &Common) -> Choices {
        let mut roles = Choices::from(&common.columns()).roles;
        for (names, role) in [
            (self.time.as_slice(), Role::Time),
            (self.channel_name.as_slice(), Role::ChannelName),
            (&self.case, Role::Case),
            (&self.channels, Role::Channel),
            (&self.ignore, Role::Ignored),
        ] {
            roles.extend(names.iter().map(|name| (name.clone(), role)));
        }
        Choices {
            layout: self.layout,
            roles,
            only_chosen_channels: !self.channels.is_empty(),
            window: self.window,
            overlap: self.overlap,
            rate: self.rate,
            time_unit: self.time_unit,
            decimal: self.decimal,
            day_first: self.dates,
            sheet: self.sheet.clone(),
            steps_first: self.axes,
            skip_bad_files: self.skip_bad_files,
            ..known
        }
    }
}

fn tell_notes(problem: &Problem) {
    for data in [&problem.data].into_iter().chain(&problem.test) {
        data.notes.iter().for_each(|note| output::tell("note", &format!("{}: {note}", data.name)));
    }
}
