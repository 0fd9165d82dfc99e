//! How a table is to be read: as chosen, else as the training data was, else as its names and its cells suggest.

use serilab_core::{Error, Layout, Role};
use serilab_formats::Choices;
use serilab_formats::choices::seconds_in;

use crate::cells::Kind;
use crate::columns::{Column, Columns};
use crate::guess::Guess;
use crate::{layout, words};

pub struct Plan {
    pub columns: Columns,
    pub layout: Layout,
    pub roles: Vec<Role>,
    /// What the user must settle first, if anything.
    pub question: Option<Error>,
    /// Whether the subjects are only a column of text that had no other role, which the whole table must bear out.
    pub has_a_doubtful_group: bool,
}

impl Plan {
    pub fn new(columns: Columns, choices: &Choices) -> Self {
        let mut guess = Guess::new(&columns, choices);
        let like = choices.like.as_ref().filter(|like| like.headed == columns.headed);
        let inherits = like.is_some_and(|like| guess.inherit(like));
        if columns.headed {
            guess.by_names();
        } else if !inherits && choices.shape.is_some_and(|shape| shape.channels == columns.all.len()) {
            guess.roles.iter_mut().for_each(|role| *role = role.or(Some(Role::Channel)));
        }
        guess.time_by_cells(choices.layout);
        let told = choices.layout.map(|layout| layout == Layout::Wide).or(choices.window.map(|_| false));
        let found = layout::is_wide(&columns, &guess.roles).or(like.map(|like| like.layout == Layout::Wide));
        let has_its_channels = choices.shape.is_some_and(|shape| guess.possible_channels() == shape.channels);
        let is_wide =
            told.or((inherits || has_its_channels).then_some(false)).or(found).unwrap_or_else(|| {
                guess.ask(
                    "a row could be a whole case, or one step of a recording".into(),
                    "Choose the layout (--layout wide or continuous).",
                );
                false
            });
        let is_training = choices.like.is_none() && choices.shape.is_none();
        if is_training || !columns.headed {
            guess.label_by_cells(is_wide);
            guess.group_by_cells(is_wide);
        }
        let has_a_doubtful_group = is_training && guess.group_by_elimination();
        let roles = guess.rest(is_wide, inherits || choices.only_chosen_channels);
        let layout = choices.layout.unwrap_or(match () {
            _ if is_wide => Layout::Wide,
            _ if roles.contains(&Role::Case) => Layout::Long,
            _ if columns.files > 1 => Layout::Recordings,
            _ => Layout::Continuous,
        });
        let question = guess.question;
        Self { columns, layout, roles, question, has_a_doubtful_group }
    }

    /// As a [`serilab_core::Reading`] has them.
    pub fn listed(&self) -> Vec<(String, Role)> {
        let columns =
            self.columns.all.iter().zip(&self.roles).map(|(column, &role)| (column.name.clone(), role));
        columns.filter(|&(_, role)| role != Role::Channel || self.layout != Layout::Wide).collect()
    }

    pub fn with(&self, role: Role) -> impl Iterator<Item = (usize, &Column)> {
        self.columns.all.iter().enumerate().filter(move |&(index, _)| self.roles[index] == role)
    }

    /// The seconds in one unit of the time column, if anything tells.
    pub fn time_unit(&self, choices: &Choices) -> Option<f64> {
        let (_, time) = self.with(Role::Time).next()?;
        let named = words::split(&time.name).into_iter().find_map(|word| match word.as_str() {
            "sec" | "secs" | "seconds" => Some(1.0),
            "millis" | "milliseconds" | "msec" => Some(1e-3),
            "µs" | "micros" => Some(1e-6),
            unit => seconds_in(unit),
        });
        let step = time.steps().into_iter().map(f64::abs).fold(f64::INFINITY, f64::min);
        let first = time.numbers.iter().copied().find(|number| number.is_finite()).unwrap_or(0.0);
        // Unix times from 2001 to 2065, and the day numbers of spreadsheets.
        let unix = [1.0, 1e-3, 1e-6, 1e-9].into_iter().find(|unit| (1e9..3e9).contains(&(first * unit)));
        let serial = ((3e4..6e4).contains(&first) && step < 1e-3).then_some(86_400.0);
        match time.kind {
            Kind::Clock => Some(1.0),
            _ => choices
                .time_unit
                .or(named)
                .or(unix)
                .or(serial)
                .or(choices.like.as_ref().and_then(|like| like.time_unit))
                .or((step < 1.0).then_some(1.0)),
        }
    }
}
