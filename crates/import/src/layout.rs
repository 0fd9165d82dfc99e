//! Whether a row is a case or a step.

use std::collections::BTreeMap;

use serilab_core::Role;

use crate::cells::Kind;
use crate::columns::{Column, Columns};
use crate::words::{CHANNEL_STEMS, STEP_STEMS};

/// With this many unrelated numbers in a row, it is a case.
const WIDE: usize = 16;

/// `None` if the table does not tell. `roles` has those that names or the user have settled.
pub fn is_wide(columns: &Columns, roles: &[Option<Role>]) -> Option<bool> {
    let with =
        |role| columns.all.iter().zip(roles).find(|(_, own)| **own == Some(role)).map(|(column, _)| column);
    let is_value = |(column, role): &(&Column, &Option<Role>)| {
        !column.in_path
            && matches!(column.kind, Kind::Number | Kind::Missing)
            && matches!(role, None | Some(Role::Channel))
    };
    let values: Vec<&Column> =
        columns.all.iter().zip(roles).filter(is_value).map(|(column, _)| column).collect();
    let mut families = BTreeMap::new();
    values
        .iter()
        .filter_map(|column| column.family.as_deref())
        .for_each(|stem| *families.entry(stem).or_insert(0) += 1);
    let is_numbered = 2 * families.values().sum::<usize>() > values.len();
    let has_stem = |stems: &[&str]| is_numbered && families.keys().all(|stem| stems.contains(stem));
    let words =
        || columns.all.iter().find(|column| !column.in_path && column.kind == Kind::Text && column.repeats());
    let label = with(Role::Label).or_else(words).filter(|label| !label.in_path);
    let (across, down) = (is_smooth_across(&values), is_smooth_down(&values));
    match () {
        _ if values.len() < 2 || with(Role::ChannelName).is_some() => Some(false),
        _ if has_stem(&STEP_STEMS) || families.len() > 1 && families.values().all(|&steps| steps >= WIDE) => {
            Some(true)
        }
        _ if with(Role::Time).is_some() => Some(false),
        _ if label.is_some_and(|label| label.changes() > 0.25) => Some(true),
        _ if has_stem(&CHANNEL_STEMS) || with(Role::Case).is_some_and(|case| case.changes() < 0.25) => {
            Some(false)
        }
        _ if columns.headed && !is_numbered && !across => Some(false),
        _ if across != down => Some(across),
        _ if columns.files > 1 && label.is_none() => Some(false),
        _ if !down && (values.len() >= WIDE || values[0].cells.len() < 30) => Some(true),
        _ => None,
    }
}

/// Whether neighbours are clearly more alike than values that are `far` apart.
fn is_smooth(length: usize, lines: usize, value: impl Fn(usize, usize) -> f64) -> bool {
    let far = (length / 3).min(8);
    let spread = |lag: usize| {
        let gaps = (0..lines).flat_map(|line| (far..length).map(move |at| (line, at)));
        gaps.map(|(line, at)| (value(line, at) - value(line, at - lag)).abs())
            .filter(|gap| gap.is_finite())
            .sum::<f64>()
    };
    far > 1 && spread(1) < 0.7 * spread(far)
}

fn is_smooth_across(values: &[&Column]) -> bool {
    is_smooth(values.len(), values.first().map_or(0, |column| column.numbers.len()), |row, column| {
        values[column].numbers[row]
    })
}

fn is_smooth_down(values: &[&Column]) -> bool {
    // In a few rows sorted by class, the change of class alone would look like a trend.
    let rows = values.first().map_or(0, |column| column.numbers.len());
    rows >= 30 && is_smooth(rows, values.len(), |column, row| values[column].numbers[row])
}
