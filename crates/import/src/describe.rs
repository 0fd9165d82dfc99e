//! What the import did, as sentences for the user. A flag in brackets changes what its sentence says.

use std::collections::{BTreeMap, BTreeSet};

use serilab_core::text::{count, listed, number, percent, quoted};
use serilab_core::{Dataset, Interval, Layout, Reading, Role};
use serilab_formats::Choices;
use unicode_normalization::UnicodeNormalization;

use crate::cut::Cutter;
use crate::plan::Plan;
use crate::words;

pub fn roles(plan: &Plan, reading: &Reading, data: &Dataset) -> Vec<String> {
    let layout = match reading.layout {
        Layout::Wide => "a wide table, with a row per case",
        Layout::Long => "a long table, with a row per step",
        Layout::Recordings => "a file per case",
        Layout::Continuous => "continuous, with a row per step",
    };
    let names = |role, in_path| {
        let columns = plan.with(role).filter(|(_, column)| in_path || !column.in_path);
        Some(listed(columns.map(|(_, column)| quoted(&column.name)))).filter(|names| !names.is_empty())
    };
    let channels = data.channel_names().map(|names| listed(names.iter().map(|name| quoted(name))));
    let facts = [
        ("Classes from", names(Role::Label, true), "label"),
        ("Subjects from", names(Role::Group, true), "group"),
        ("Cases from", names(Role::Case, true), "case"),
        ("Time from", names(Role::Time, true), "time"),
        (
            if reading.layout == Layout::Wide { "Values from" } else { "Channels:" },
            channels.or(names(Role::Channel, true)),
            "channels",
        ),
        ("Left out", names(Role::Ignored, false), "ignore"),
    ];
    let facts =
        facts.into_iter().filter_map(|(start, names, flag)| Some(format!(" {start} {} (--{flag}).", names?)));
    vec![format!("Read as {layout} (--layout).{}", facts.collect::<String>())]
}

pub fn cutting(cutter: &Cutter<'_>, reading: &Reading, data: &Dataset, choices: &Choices) -> Vec<String> {
    let (stretches, mut notes) = (cutter.stretches, Vec::new());
    let seconds = reading.interval.filter(|interval| interval.in_seconds).map(|interval| interval.length);
    if let Some(Interval { length, .. }) =
        reading.interval.filter(|_| stretches.iter().any(|stretch| !stretch.is_even))
    {
        let pace = seconds.map_or(format!("a step every {} units of time", number(length)), |step| {
            format!("{} Hz", number(1.0 / step))
        });
        notes.push(format!("Resampled to {pace} (--rate)."));
    }
    let trained = choices.like.as_ref().and_then(|like| like.interval);
    if trained.is_some()
        && reading.interval != trained
        && seconds.is_none_or(|_| trained.is_some_and(|trained| !trained.in_seconds))
    {
        notes.push("Its rate cannot be compared with that of the training data, and is taken to be the same (--time-unit or --rate).".to_owned());
    }
    let Some(window) = reading.window else {
        let gaps =
            stretches.windows(2).filter(|pair| cutter.closes_gaps && pair[0].tags == pair[1].tags).count();
        notes.extend((gaps > 0).then(|| {
            format!(
                "Closed {} in time within cases. Windows would stop at each (--window).",
                count(gaps, "gap")
            )
        }));
        return notes;
    };
    let time =
        seconds.map(|step| format!(", or {} s", number(step * window.steps as f64))).unwrap_or_default();
    let overlap = percent(1.0 - window.stride as f64 / window.steps as f64).replace(".0%", "%");
    notes.push(format!(
        "Cut into {} of {}{time} (--window), with {overlap} overlap (--overlap).",
        count(data.len(), "window"),
        count(window.steps, "step")
    ));
    let short = stretches.iter().filter(|stretch| stretch.steps < window.steps);
    let (lost, all) = (
        short.clone().map(|stretch| stretch.rows.len()).sum::<usize>(),
        stretches[stretches.len() - 1].rows.end,
    );
    if lost > 0 {
        notes.push(format!(
            "Left out {} ({}) in stretches shorter than a window.",
            count(lost, "row"),
            percent(lost as f64 / all as f64)
        ));
    }
    let gone: BTreeSet<&str> = short.filter_map(|stretch| stretch.tags.label.as_deref()).collect();
    let gone = listed(
        gone.into_iter().filter(|class| !data.labels().names().iter().any(|name| name == class)).map(quoted),
    );
    notes.extend(
        (!gone.is_empty()).then(|| format!("No stretch of the class {gone} is as long as a window.")),
    );
    notes
}

/// Names that differ only in letter case or punctuation stay apart, which may not be meant.
pub fn near_twins(data: &Dataset) -> Vec<String> {
    let twins = |(names, kind): (&[String], &str)| {
        let mut seen = BTreeMap::new();
        let mut words =
            names.iter().filter(|name| name.chars().any(char::is_alphabetic) && !name.contains('+'));
        let (first, second) = words.find_map(|name| {
            Some((seen.insert(words::split(&name.nfkc().collect::<String>()), name)?, name))
        })?;
        Some(format!(
            "{} and {} count as two {kind}. If they are one, spell them alike.",
            quoted(first),
            quoted(second)
        ))
    };
    let groups = data.groups().map(|groups| (groups.names(), "subjects"));
    [(data.labels().names(), "classes")].into_iter().chain(groups).filter_map(twins).collect()
}
