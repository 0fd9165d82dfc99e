//! A role for every column: as chosen, else as in the training data, else by its name, else by its cells.

use serilab_core::text::{key, listed, quoted};
use serilab_core::{Error, Layout, Reading, Result, Role};
use serilab_formats::Choices;
use serilab_formats::choices::{NO_COLUMN, seconds_in};

use crate::cells::Kind;
use crate::columns::{Column, Columns};
use crate::layout;
use crate::paths::{FOLDER, NAME};
use crate::words::{self, *};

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
        let mut guess = Guess {
            columns: &columns,
            roles: vec![None; columns.all.len()],
            settled: Vec::new(),
            question: None,
        };
        guess.question = guess.heed(choices).err();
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
        let has_its_channels = choices.shape.is_some_and(|shape| {
            guess.free(|column| column.kind == Kind::Number).len()
                + guess.roles.iter().filter(|&&role| role == Some(Role::Channel)).count()
                == shape.channels
        });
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
        let is_name = |column: &Column| {
            !column.in_path
                && column.kind == Kind::Text
                && column.repeats()
                && !mentions(&column.name, &[&LABELS.concat()[..], &REMARKS].concat())
        };
        let stranger = guess
            .free(is_name)
            .into_iter()
            .next()
            .filter(|_| is_training && !guess.settled.contains(&Role::Group));
        stranger.into_iter().for_each(|index| guess.give(index, Role::Group));
        let roles = guess.rest(is_wide, inherits || choices.only_chosen_channels);
        let layout = choices.layout.unwrap_or(match () {
            _ if is_wide => Layout::Wide,
            _ if roles.contains(&Role::Case) => Layout::Long,
            _ if columns.files > 1 => Layout::Recordings,
            _ => Layout::Continuous,
        });
        let question = guess.question;
        Self { columns, layout, roles, question, has_a_doubtful_group: stranger.is_some() }
    }

    /// As a [`Reading`] has them.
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

struct Guess<'a> {
    columns: &'a Columns,
    roles: Vec<Option<Role>>,
    /// The roles that no further column may take.
    settled: Vec<Role>,
    question: Option<Error>,
}

impl<'a> Guess<'a> {
    fn ask(&mut self, problem: String, fix: &str) {
        self.question.get_or_insert_with(|| Error::new(problem, fix));
    }

    fn give(&mut self, index: usize, role: Role) {
        self.roles[index] = Some(role);
        self.settled.push(role);
    }

    fn holder(&self, role: Role) -> Option<&'a Column> {
        self.roles.iter().position(|&own| own == Some(role)).map(|index| &self.columns.all[index])
    }

    /// The columns without a role that pass the test.
    fn free(&self, test: impl Fn(&Column) -> bool) -> Vec<usize> {
        (0..self.roles.len())
            .filter(|&index| self.roles[index].is_none() && test(&self.columns.all[index]))
            .collect()
    }

    /// Gives an open role to the candidate, unless there are several that do not say the same.
    fn offer(&mut self, role: Role, candidates: Vec<usize>) {
        let all = &self.columns.all;
        let Some(&best) =
            candidates.iter().find(|&&index| all[index].kind == Kind::Text).or(candidates.first())
        else {
            return;
        };
        if self.settled.contains(&role) {
            return;
        }
        if candidates.iter().any(|&other| {
            !all[other].decides(&all[best])
                || !all[best].decides(&all[other])
                || all[best].distinct < 2 && other != best && all[other].kind == all[best].kind
        }) {
            let names = listed(candidates.iter().map(|&index| quoted(&all[index].name)));
            let (what, flag) = if role == Role::Label { ("classes", "label") } else { ("subjects", "group") };
            self.ask(
                format!("{names} could each hold the {what}"),
                &format!("Choose the column that does (--{flag} COLUMN or none)."),
            );
            return self.settled.push(role);
        }
        self.give(best, role);
    }

    fn heed(&mut self, choices: &Choices) -> Result<()> {
        for (name, role) in &choices.roles {
            let found = self.columns.find(name);
            if !matches!(role, Role::Channel | Role::Case | Role::Ignored) {
                self.roles.iter_mut().filter(|own| **own == Some(*role)).for_each(|own| *own = None);
            }
            match found {
                Err(_) if name.eq_ignore_ascii_case(NO_COLUMN) => self.settled.push(*role),
                found => self.roles[found?] = Some(*role),
            }
        }
        self.settled.extend(self.roles.iter().flatten());
        let misplaced = |(column, role): &(&Column, &Option<Role>)| {
            column.in_path && matches!(role, Some(Role::Channel | Role::Time))
        };
        match self.columns.all.iter().zip(&self.roles).find(misplaced) {
            Some((column, _)) => Err(Error::new(
                format!("{} is a part of the path, and has no values over time", quoted(&column.name)),
                "Give it another role.",
            )),
            None => Ok(()),
        }
    }

    /// Says whether the channels are now known.
    fn inherit(&mut self, like: &Reading) -> bool {
        let width = self.columns.all.iter().filter(|column| !column.in_path).count();
        if !like.headed
            && like.columns.iter().filter(|column| !crate::paths::is_part(&column.0)).count() != width
        {
            return false;
        }
        let (chosen, mut missing) = (self.settled.clone(), Vec::new());
        for (name, role) in &like.columns {
            let wanted = key(name);
            match self.columns.all.iter().position(|column| key(&column.name) == wanted) {
                Some(index) if self.roles[index].is_none() && !chosen.contains(role) => {
                    self.give(index, *role)
                }
                None if *role == Role::Channel && !chosen.contains(role) => missing.push(quoted(name)),
                _ => {}
            }
        }
        if !missing.is_empty() {
            self.ask(
                format!("it lacks {}, which the training data has", listed(missing)),
                "Use a file with the same channels, in any order.",
            );
        }
        like.columns.iter().any(|column| column.1 == Role::Channel)
    }

    fn by_names(&mut self) {
        let is_named = |column: &Column, words: &[&str]| {
            let is_text = column.kind == Kind::Text;
            !column.in_path
                && column.family.is_none()
                && column.is_discrete()
                && (is_one_of(&column.name, words) || is_text && mentions(&column.name, words))
        };
        let times = self.free(|column| {
            // `steps` may be a pedometer's, and `t` a temperature.
            let has_cases = || self.columns.all.iter().any(|other| is_one_of(&other.name, &CASES[..2]));
            let is_sure = is_one_of(&column.name, &TIMES) && key(&column.name) != "steps"
                || key(&column.name) == "t" && column.repeats() && has_cases();
            let may_be = is_one_of(&column.name, &MAYBE_TIMES)
                || mentions(&column.name, &TIMES)
                || key(&column.name).ends_with("time")
                || mentions(&column.name, &MAYBE_TIMES[..5]) && column.ticks();
            !column.in_path
                && column.family.is_none()
                && (column.kind == Kind::Clock || is_sure || may_be && column.is_ordered())
        });
        // Of a date and a time of day, the one that moves.
        let liveliest = times.iter().map(|&index| self.columns.all[index].distinct).max().unwrap_or(0);
        let time = times.iter().copied().find(|&index| 2 * self.columns.all[index].distinct > liveliest);
        times.iter().for_each(|&index| self.roles[index] = Some(Role::Ignored));
        time.filter(|_| !self.settled.contains(&Role::Time))
            .into_iter()
            .for_each(|index| self.give(index, Role::Time));

        let ends_in_label =
            |column: &Column| !column.in_path && column.is_discrete() && key(&column.name).ends_with("label");
        self.offer(Role::Label, self.free(|column| is_named(column, LABELS[0]) || ends_in_label(column)));
        self.offer(Role::Group, self.free(|column| is_named(column, GROUPS[0])));
        LABELS[1..]
            .iter()
            .for_each(|words| self.offer(Role::Label, self.free(|column| is_named(column, words))));
        // Beside subjects, a group is a class such as patients or controls.
        let role = if self.holder(Role::Group).is_some() { Role::Label } else { Role::Group };
        self.offer(role, self.free(|column| is_named(column, GROUPS[1]) && column.repeats()));

        let is_id = |column: &Column| {
            !column.in_path
                && column.is_discrete()
                && (mentions(&column.name, &COUNTERS[..3])
                    || column.name.ends_with("Id")
                    || column.name.ends_with("ID"))
        };
        let names_channels = |column: &Column| {
            is_named(column, &CHANNEL_NAMES)
                && column.repeats()
                && (column.kind == Kind::Text
                    || is_id(column)
                    || is_one_of(&column.name, &CHANNEL_NAMES[..2]))
        };
        self.free(names_channels)
            .into_iter()
            .take(usize::from(!self.settled.contains(&Role::ChannelName)))
            .for_each(|index| self.give(index, Role::ChannelName));
        let tags = [LABELS.concat(), GROUPS.concat(), REMARKS.to_vec()].concat();
        for index in self.free(|column| {
            is_named(column, &tags) && (column.kind != Kind::Text || column.distinct < 2)
                || ends_in_label(column)
        }) {
            self.roles[index] = Some(Role::Ignored);
        }
        let may_name_cases = !self.settled.contains(&Role::Case);
        for index in
            self.free(|column| is_named(column, &CASES) || is_id(column) || is_named(column, &COUNTERS))
        {
            let column = &self.columns.all[index];
            let is_split =
                column.cells.iter().any(|cell| ["train", "test"].contains(&cell.to_lowercase().as_str()));
            let is_case = may_name_cases
                && !is_split
                && column.repeats()
                && !is_one_of(&column.name, &COUNTERS[1..])
                && !column.is_ordered();
            self.roles[index] = Some(if is_case { Role::Case } else { Role::Ignored });
        }
    }

    /// An unnamed column that counts rows is no time, since filtering rows or joining files leaves it with jumps.
    fn time_by_cells(&mut self, layout: Option<Layout>) {
        let (headed, width) = (self.columns.headed, self.columns.all.len());
        let is_unnamed = |column: &Column| !headed || column.name.starts_with("column ");
        let is_measure = |column: &Column| {
            headed
                && (column.family.is_some() || column.name.len() == 1 || is_one_of(&column.name, &["value"]))
        };
        for index in self.free(|column| {
            !column.in_path
                && width > 1
                && (column.kind == Kind::Clock || column.ticks() && !is_measure(column))
        }) {
            let column = &self.columns.all[index];
            let counts =
                column.kind == Kind::Number && column.is_discrete() && column.steps().first() == Some(&1.0);
            if layout == Some(Layout::Wide)
                || self.settled.contains(&Role::Time)
                || counts && (is_unnamed(column) && headed || width > 16)
            {
                self.roles[index] = (counts || column.kind == Kind::Clock).then_some(Role::Ignored);
            } else {
                self.give(index, Role::Time);
            }
        }
        if let Some(first) = self
            .free(|column| {
                headed && column.name == "column 0" && column.is_discrete() && column.kind == Kind::Number
            })
            .pop()
        {
            self.roles[first] = Some(Role::Ignored);
        }
    }

    /// Whole numbers that stand for names: few of them, and in a recording seldom changing.
    fn coded(&self, is_wide: bool) -> Vec<usize> {
        let mut coded = self.free(|column| {
            let is_code = !column.in_path
                && column.kind == Kind::Number
                && column.is_discrete()
                && column.family.is_none();
            is_code
                && if is_wide { column.repeats() || column.cells.len() < 8 } else { column.changes() < 0.1 }
        });
        if is_wide && !self.columns.headed {
            let last = self.columns.all.iter().rposition(|column| !column.in_path);
            coded.retain(|&index| Some(index) == last || self.roles[..index].iter().all(Option::is_some));
        }
        coded
    }

    fn label_by_cells(&mut self, is_wide: bool) {
        let files = self.columns.files;
        let subjects = self.free(|column| {
            column.kind == Kind::Text && column.cells.iter().all(|cell| names_a_subject(cell))
        });
        self.offer(Role::Group, subjects);
        let is_folder = |column: &Column| column.in_path && column.name.starts_with(FOLDER);
        self.offer(Role::Label, self.free(|column| is_folder(column) && column.distinct < files));
        let is_class = |column: &Column| column.repeats() || column.cells.len() < 8;
        self.offer(
            Role::Label,
            self.free(|column| !column.in_path && column.kind == Kind::Text && is_class(column)),
        );
        self.offer(Role::Label, self.free(is_folder).pop().into_iter().collect());
        // Words that vary on their own, as in `ann_walk` and `bo_run`, may each be the class.
        let words = self.free(|column| {
            column.in_path
                && column.kind == Kind::Text
                && column.name.starts_with(NAME)
                && column.distinct < files
        });
        let all = &self.columns.all;
        let are_crossed = words
            .iter()
            .any(|&a| words.iter().any(|&b| !all[a].decides(&all[b]) && !all[b].decides(&all[a])));
        self.offer(
            Role::Label,
            if are_crossed { words } else { self.free(|column| column.in_path && column.name == NAME) },
        );
        self.offer(Role::Label, self.coded(is_wide));
    }

    /// What shares its classes with others of its kind is a subject or a session, and is safest held out whole.
    fn group_by_cells(&mut self, is_wide: bool) {
        let Some(label) = self.holder(Role::Label) else { return };
        let is_crossed = |column: &Column| {
            column.in_path && column.distinct < self.columns.files && !label.decides(column)
        };
        self.offer(Role::Group, self.free(|column| is_crossed(column) && column.name.starts_with(FOLDER)));
        if label.in_path && label.name != NAME && label.name.starts_with(NAME) {
            self.offer(
                Role::Group,
                self.free(|column| is_crossed(column) && column.kind == Kind::Text && column.name != NAME),
            );
        }
        if !self.columns.headed && !label.in_path && !is_wide {
            let words = self.free(|column| !column.in_path && column.kind == Kind::Text && column.repeats());
            self.offer(Role::Group, [self.coded(false), words].concat());
        }
    }

    fn rest(&mut self, is_wide: bool, has_channels: bool) -> Vec<Role> {
        let numbered = self.free(|column| column.family.is_some()).len();
        let only_numbered = is_wide && 2 * numbered > self.free(|_| true).len();
        let role = |(column, role): (&Column, &Option<Role>)| {
            let has_values = column.kind == Kind::Number
                || column.kind == Kind::Missing && (is_wide || !column.name.starts_with("column "));
            let is_channel =
                has_values && !has_channels && !column.in_path && (column.family.is_some() || !only_numbered);
            role.unwrap_or(if is_channel { Role::Channel } else { Role::Ignored })
        };
        let roles: Vec<Role> = self.columns.all.iter().zip(&self.roles).map(role).collect();
        if !roles.contains(&Role::Channel) {
            self.ask("no column holds measurements".into(), "Choose the columns that do (--channels A,B).");
        }
        roles
    }
}
