//! The user's say in how tables are read. What is not chosen is guessed.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serilab_core::{Layout, Reading, Role};

use crate::Columns;
use crate::decimals::Mark;

/// In place of a column's name, says that no column has the role.
pub const NO_COLUMN: &str = "none";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Choices {
    pub layout: Option<Layout>,
    /// Columns by name or index. A later entry overrules an earlier one.
    pub roles: Vec<(String, Role)>,
    /// Whether a column needs an entry in `roles` to be a channel.
    pub only_chosen_channels: bool,
    pub window: Option<Length>,
    /// The share of a window that the next one repeats.
    pub overlap: Option<f64>,
    /// Steps per second: what to resample to, or what the rows have if they have no times.
    pub rate: Option<f64>,
    /// The seconds in one unit of the time column.
    pub time_unit: Option<f64>,
    pub decimal: Option<Mark>,
    pub day_first: Option<bool>,
    pub sheet: Option<String>,
    /// Whether an array's steps come before its channels.
    pub steps_first: Option<bool>,
    pub skip_bad_files: bool,
    /// How the training data was read, which takes the place of guesses.
    pub like: Option<Reading>,
    pub shape: Option<Shape>,
}

/// What a model's training cases were like, whatever they were read from.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    pub channels: usize,
    pub usual_steps: usize,
    pub most_steps: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Length {
    Steps(usize),
    Seconds(f64),
    /// Each recording is one case.
    Whole,
}

impl FromStr for Length {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim().to_ascii_lowercase().replace(',', ".");
        let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
        let length = match unit {
            NO_COLUMN if number.is_empty() => Some(Self::Whole),
            "" | "steps" => number.trim().parse().ok().filter(|&steps| steps > 1).map(Self::Steps),
            _ => seconds_in(unit)
                .zip(number.trim().parse::<f64>().ok().filter(|&number| number > 0.0))
                .map(|(unit, number)| Self::Seconds(unit * number)),
        };
        length.ok_or("write two or more steps such as 128, a time such as 2.5s, or none")
    }
}

/// Steps per second, as typed.
pub fn rate(text: &str) -> Result<f64, &'static str> {
    let rate = text.replace(',', ".").parse().ok().filter(|rate| (1e-9..=1e9).contains(rate));
    rate.ok_or("write the steps per second, such as 50")
}

/// The usual units of time, with their seconds.
pub const TIME_UNITS: [(&str, f64); 7] =
    [("ns", 1e-9), ("us", 1e-6), ("ms", 1e-3), ("s", 1.0), ("min", 60.0), ("h", 3_600.0), ("d", 86_400.0)];

pub fn seconds_in(unit: &str) -> Option<f64> {
    TIME_UNITS.iter().find(|known| known.0 == unit).map(|known| known.1)
}

impl Choices {
    /// The last column that was given this role.
    pub fn column(&self, role: Role) -> Option<&str> {
        self.roles.iter().rfind(|chosen| chosen.1 == role).map(|chosen| chosen.0.as_str())
    }

    /// What applies to ARFF files.
    pub fn columns(&self) -> Columns {
        let [label, group] = [Role::Label, Role::Group].map(|role| self.column(role).map(str::to_owned));
        Columns { label, group }
    }

    /// Whether anything was chosen that only a table can heed.
    pub fn needs_a_table(&self) -> bool {
        Self { like: None, shape: None, skip_bad_files: false, ..self.clone() } != Self::from(&self.columns())
    }
}

impl From<&Columns> for Choices {
    fn from(Columns { label, group }: &Columns) -> Self {
        let roles = [(label, Role::Label), (group, Role::Group)];
        let roles = roles.into_iter().filter_map(|(name, role)| Some((name.clone()?, role))).collect();
        Self { roles, ..Self::default() }
    }
}
