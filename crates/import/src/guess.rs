//! The steps by which columns get their roles.

use serilab_core::text::{key, listed, quoted};
use serilab_core::{Error, Layout, Reading, Result, Role};
use serilab_formats::Choices;
use serilab_formats::choices::NO_COLUMN;

use crate::cells::Kind;
use crate::columns::{Column, Columns};
use crate::paths::{FOLDER, NAME};
use crate::words::*;

pub struct Guess<'a> {
    columns: &'a Columns,
    pub roles: Vec<Option<Role>>,
    /// The roles that no further column may take.
    settled: Vec<Role>,
    pub question: Option<Error>,
}

impl<'a> Guess<'a> {
    /// With the roles that were chosen.
    pub fn new(columns: &'a Columns, choices: &Choices) -> Self {
        let mut guess =
            Self { columns, roles: vec![None; columns.all.len()], settled: Vec::new(), question: None };
        guess.question = guess.heed(choices).err();
        guess
    }

    pub fn possible_channels(&self) -> usize {
        let given = self.roles.iter().filter(|&&role| role == Some(Role::Channel)).count();
        given + self.free(|column| column.kind == Kind::Number).len()
    }

    pub fn ask(&mut self, problem: String, fix: &str) {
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
    pub fn inherit(&mut self, like: &Reading) -> bool {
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

    pub fn by_names(&mut self) {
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
    pub fn time_by_cells(&mut self, layout: Option<Layout>) {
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

    pub fn label_by_cells(&mut self, is_wide: bool) {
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
    pub fn group_by_cells(&mut self, is_wide: bool) {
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

    /// Takes repeated text that has no other role for the subjects, and says whether there was any.
    pub fn group_by_elimination(&mut self) -> bool {
        let others = [&LABELS.concat()[..], &REMARKS].concat();
        let names = self.free(|column| {
            !column.in_path
                && column.kind == Kind::Text
                && column.repeats()
                && !mentions(&column.name, &others)
        });
        let found = names.first().filter(|_| !self.settled.contains(&Role::Group));
        found.inspect(|&&index| self.give(index, Role::Group)).is_some()
    }

    pub fn rest(&mut self, is_wide: bool, has_channels: bool) -> Vec<Role> {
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
