//! Whether a score can be trusted on new data: what was held out, who was scored, and what both sides share.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hasher};

use serde::{Deserialize, Serialize};
use serilab_core::order::inserted;
use serilab_core::text::{count, listed, quoted};
use serilab_core::{Apart, Dataset, Unit};

use crate::Outcome;

/// How one subject fared.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GroupScore {
    pub group: String,
    pub cases: usize,
    pub accuracy: f64,
}

/// `scored` is the file that the outcomes' cases are in.
pub(crate) fn by_group(scored: &Dataset, outcomes: &[Outcome]) -> Vec<GroupScore> {
    let Some(groups) = scored.groups() else { return Vec::new() };
    let score = |(group, [right, cases]): (&String, [usize; 2])| {
        (cases > 0).then(|| GroupScore { group: group.clone(), cases, accuracy: right as f64 / cases as f64 })
    };
    groups.names().iter().zip(tallies(&groups.members(), outcomes)).filter_map(score).collect()
}

/// For each set of cases, how many were right and how many were scored.
pub(crate) fn tallies(sets: &[Vec<usize>], outcomes: &[Outcome]) -> Vec<[usize; 2]> {
    let tally = |cases: &Vec<usize>| {
        let places = cases.iter().filter_map(|case| outcomes.binary_search_by_key(case, |own| own.case).ok());
        places.map(|place| &outcomes[place]).fold([0, 0], |[right, all], outcome| {
            [right + usize::from(outcome.truth == outcome.predicted), all + 1]
        })
    };
    sets.iter().map(tally).collect()
}

/// Values that occur more often than this, such as a flat line, are a pattern to learn and not a copy.
const MOST_COPIES: usize = 3;

/// A hash of each case's values.
pub(crate) fn fingerprints(data: &Dataset) -> Vec<u64> {
    let of_case = |case| {
        let mut hasher = DefaultHasher::new();
        hasher.write(bytemuck::cast_slice(data.series().case_values(case)));
        hasher.finish()
    };
    (0..data.len()).map(of_case).collect()
}

/// How many scored cases had the very values of a training case, and how many of those a model could still recall.
#[derive(Default)]
pub(crate) struct Duplicates {
    pub found: usize,
    seen: usize,
}

impl Duplicates {
    /// A test file has no say in training, so its copies are only counted.
    pub fn between(train: &Dataset, test: &Dataset) -> Self {
        let known: BTreeSet<u64> = inserted(fingerprints(train));
        let found = fingerprints(test).iter().filter(|print| known.contains(print)).count();
        Self { found, seen: found }
    }

    /// Takes the copies of a fold's scored cases out of those that it learns from, unless little would be left.
    pub fn purge(&mut self, prints: &[u64], learned: &mut Vec<usize>, scored: &[usize]) {
        let mut copies = BTreeMap::new();
        prints.iter().for_each(|print| *copies.entry(print).or_insert(0) += 1);
        let known_in = |learned: &[usize]| {
            let known: BTreeSet<u64> = inserted(learned.iter().map(|&case| prints[case]));
            scored.iter().filter(|&&case| known.contains(&prints[case])).count()
        };
        let held_out: BTreeSet<u64> = inserted(scored.iter().map(|&case| prints[case]));
        let mut kept = learned.clone();
        kept.retain(|&case| !held_out.contains(&prints[case]) || copies[&prints[case]] > MOST_COPIES);
        self.found += known_in(learned);
        if 4 * kept.len() > learned.len() {
            *learned = kept;
        }
        self.seen += known_in(learned);
    }

    pub fn note(&self) -> Option<String> {
        let outcome = match self.seen {
            0 => "No fold learned from a copy of what it was scored on.",
            _ => "The score may be too high.",
        };
        (self.found > 0).then(|| {
            format!(
                "The training data has a copy, value for value, of {}. {outcome}",
                count(self.found, "scored case")
            )
        })
    }
}

/// Names the groups that have cases in common, if there are any.
pub(crate) fn twin_groups_note(data: &Dataset, prints: &[u64]) -> Option<String> {
    let (groups, mut owners) = (data.groups()?, BTreeMap::<_, Vec<&str>>::new());
    prints
        .iter()
        .enumerate()
        .for_each(|(case, print)| owners.entry(print).or_default().extend(groups.name(case)));
    let twins =
        owners.values().filter(|names| (2..=MOST_COPIES).contains(&names.len()) && names[0] != names[1]);
    let pair = |names: &Vec<&str>| {
        format!("{} with {}", quoted(names[0].min(names[1])), quoted(names[0].max(names[1])))
    };
    let pairs = listed(inserted::<_, BTreeSet<_>>(twins.map(pair)));
    (!pairs.is_empty()).then(|| {
        format!("Some groups share cases, value for value: {pairs}. Check that none is there twice.")
    })
}

pub(crate) fn shared_groups_note(train: &Dataset, test: &Dataset) -> Option<String> {
    let known: BTreeSet<&String> = inserted(train.groups()?.names());
    let shared =
        listed(test.groups()?.names().iter().filter(|name| known.contains(name)).map(|name| quoted(name)));
    (!shared.is_empty())
        .then(|| format!("Both files have cases of {shared}, so the score may not hold for a new group."))
}

/// The limits of a cross-validation of `train`, as sentences for the user.
pub(crate) fn limits(train: &Dataset, apart: &Apart) -> Vec<String> {
    let lone = listed(apart.lone_classes.iter().map(|&class| quoted(&train.labels().names()[class])));
    let about_lone = match apart.unit {
        Unit::Case => format!("A class with one case is always wrong in cross-validation: {lone}."),
        Unit::Group => {
            format!("A class that only one group has is always wrong in cross-validation: {lone}.")
        }
        Unit::Recording => format!("A class with one recording is always wrong in cross-validation: {lone}."),
        Unit::Block => format!(
            "There is only one recording of {lone}, so blocks of its time were held out. The score may not hold \
             for a new recording."
        ),
    };
    let in_gaps = train.len() - apart.cases.len();
    let notes = [
        (!lone.is_empty(), about_lone),
        (in_gaps > 0, format!("Left out {} in the gaps between blocks.", count(in_gaps, "window"))),
        (
            train.groups().is_some() && apart.unit != Unit::Group,
            "All cases are of one group, so the score may not hold for another.".to_owned(),
        ),
    ];
    notes.into_iter().filter_map(|(holds, note)| holds.then_some(note)).collect()
}
