//! Which cases must stay on one side of every split, so that a score holds for new data.

use serde::{Deserialize, Serialize};

use crate::Dataset;

/// A recording is cut into this many blocks per class, unless there are more folds.
pub const BLOCKS: usize = 5;

/// What is held out as a whole.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    #[default]
    Case,
    Group,
    Recording,
    /// A stretch of time, with a window's length of gap to the next of its class.
    Block,
}

pub struct Apart {
    pub unit: Unit,
    /// The cases that take part, in order: all but the windows in the gaps between blocks.
    pub cases: Vec<usize>,
    /// Places in `cases`.
    pub units: Vec<Vec<usize>>,
    /// The classes that lie wholly in one group or recording.
    pub lone_classes: Vec<usize>,
}

impl Apart {
    /// By group if there are several, else by recording, and in blocks for a class that has only one recording.
    /// Every case must be labelled.
    pub fn for_scoring(data: &Dataset, blocks: usize) -> Self {
        Self::by_group(data).unwrap_or_else(|| Self::by_recording(data, blocks))
    }

    /// For the estimates inside a fit. These need a unit that can be spared, or they would fall back on single
    /// windows, which overlap.
    pub fn for_fitting(data: &Dataset) -> Self {
        let can_spare = |apart: &Self| {
            let is_lone = |&case: &usize| apart.lone_classes.binary_search(&class(data, case)).is_ok();
            apart.units.iter().any(|unit| 2 * unit.len() <= data.len() && !unit.iter().any(is_lone))
        };
        Self::by_group(data)
            .filter(|apart| !data.is_windowed() || can_spare(apart))
            .unwrap_or_else(|| Self::by_recording(data, BLOCKS))
    }

    /// The part of `data` that the units refer to.
    pub fn of(&self, data: &Dataset) -> Dataset {
        if self.cases.len() == data.len() { data.clone() } else { data.select(&self.cases) }
    }

    fn new(data: &Dataset, unit: Unit, mut units: Vec<Vec<usize>>) -> Self {
        units.retain(|unit| !unit.is_empty());
        let mut holders = vec![(0, usize::MAX); data.labels().names().len()];
        for (index, unit) in units.iter().enumerate() {
            for &case in unit {
                let (count, last) = &mut holders[class(data, case)];
                *count += usize::from(std::mem::replace(last, index) != index);
            }
        }
        let lone_classes = (0..holders.len()).filter(|&class| holders[class].0 == 1).collect();
        Self { unit, cases: (0..data.len()).collect(), units, lone_classes }
    }

    fn by_group(data: &Dataset) -> Option<Self> {
        let (groups, mut ungrouped) = (data.groups()?, recordings(data));
        ungrouped.retain(|recording| groups.codes()[recording[0]].is_none());
        Some(Self::new(data, Unit::Group, [groups.members(), ungrouped].concat()))
            .filter(|apart| apart.units.len() > 1)
    }

    fn by_recording(data: &Dataset, blocks: usize) -> Self {
        let mut apart = Self::new(data, Unit::Recording, recordings(data));
        let Some(origins) = data.origins().filter(|_| data.is_windowed()) else {
            let is_pooled = (2..data.len()).contains(&apart.units.len());
            return if is_pooled { apart } else { Self::new(data, Unit::Case, singles(data)) };
        };
        let mut lone = vec![Vec::new(); apart.lone_classes.len()];
        for unit in &mut apart.units {
            unit.retain(|&case| {
                apart.lone_classes.binary_search(&class(data, case)).map(|at| lone[at].push(case)).is_err()
            });
        }
        apart.units.retain(|unit| !unit.is_empty());
        for cases in &lone {
            // Fewer blocks where the gaps would take more than a third.
            let cut = |blocks| in_blocks(cases, &origins.spans, blocks);
            let is_thrifty = |blocks: &Vec<Vec<usize>>| 3 * blocks.concat().len() >= 2 * cases.len();
            let most = blocks.min(cases.len());
            apart.units.extend((3..=most).rev().map(cut).find(is_thrifty).unwrap_or_else(|| cut(2)));
            apart.unit = Unit::Block;
        }
        apart.cases = apart.units.concat();
        apart.cases.sort_unstable();
        for case in apart.units.iter_mut().flatten() {
            *case = apart.cases.binary_search(case).expect("the case takes part");
        }
        apart
    }
}

fn class(data: &Dataset, case: usize) -> usize {
    data.labels().codes()[case].expect("every case is labelled")
}

fn singles(data: &Dataset) -> Vec<Vec<usize>> {
    (0..data.len()).map(|case| vec![case]).collect()
}

fn recordings(data: &Dataset) -> Vec<Vec<usize>> {
    let mut units = data.origins().map_or_else(|| singles(data), |origins| origins.recordings.members());
    units.retain(|unit| !unit.is_empty());
    units
}

/// Cuts windows of one recording into about equal runs, at a pause if one is near, and drops those that would
/// stand too close to the run before.
fn in_blocks(cases: &[usize], spans: &[[f64; 2]], blocks: usize) -> Vec<Vec<usize>> {
    let is_clear = |earlier: usize, later: usize| {
        let [start, end] = spans[earlier];
        spans[later][0] - end >= 0.999 * (end - start)
    };
    let pauses: Vec<usize> = (1..cases.len()).filter(|&at| is_clear(cases[at - 1], cases[at])).collect();
    let size = cases.len() as f64 / blocks as f64;
    let end_of = |block: usize| {
        let even = (block as f64 * size).round() as usize;
        let nearest = pauses.iter().copied().min_by_key(|pause| pause.abs_diff(even));
        nearest
            .filter(|pause| block < blocks && pause.abs_diff(even) as f64 <= size / 2.0 + 0.5)
            .unwrap_or(even)
    };
    let (mut runs, mut start) = (Vec::<Vec<usize>>::new(), 0);
    for block in 1..=blocks {
        let (end, last) = (end_of(block).max(start), runs.last().and_then(|run| run.last().copied()));
        let kept =
            cases[start..end].iter().copied().filter(|&case| last.is_none_or(|last| is_clear(last, case)));
        runs.extend(Some(kept.collect::<Vec<_>>()).filter(|run| !run.is_empty()));
        start = end;
    }
    runs
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::{Labels, Layout, Origins, Reading, Series, Window, random};

    /// Windows of 8 steps, from bouts of `(group, recording, class, windows)`.
    fn windows(bouts: &[(usize, usize, usize, usize)], stride: usize) -> Dataset {
        let (mut tags, mut spans, mut time) = (Vec::new(), Vec::new(), 0);
        for &(group, recording, class, count) in bouts {
            for index in 0..count {
                tags.push([group, 100 * group + recording, class].map(|tag| Some(tag.to_string())));
                spans.push([0, 8].map(|edge| (time + index * stride + edge) as f64));
            }
            time += (count - 1) * stride + 8;
        }
        let [groups, recordings, labels] =
            [0, 1, 2].map(|tag| Labels::new(tags.iter().map(|all| all[tag].clone())));
        let mut data = Dataset::new("data", Series::from_fn([tags.len(), 1, 8], |_, _, _| 0.0), labels);
        data.reading =
            Some(Reading { window: Some(Window { steps: 8, stride }), ..Reading::new(Layout::Continuous) });
        data.with_groups(Some(groups)).with_origins(Some(Origins { recordings, spans }))
    }

    #[test]
    fn the_unit_is_the_largest_that_leaves_every_class_something_to_learn_from() {
        let unit = |bouts: &[_]| Apart::for_scoring(&windows(bouts, 4), BLOCKS).unit;
        assert_eq!(unit(&[(0, 0, 0, 50), (0, 0, 1, 50), (1, 0, 0, 50), (1, 0, 1, 50)]), Unit::Group);
        assert_eq!(unit(&[(0, 0, 0, 50), (0, 0, 1, 50), (0, 1, 0, 50), (0, 1, 1, 50)]), Unit::Recording);
        assert_eq!(unit(&[(0, 0, 0, 50), (0, 1, 1, 50)]), Unit::Block);
    }

    #[test]
    fn blocks_are_cut_once() {
        let data = windows(&[(0, 0, 0, 100), (0, 0, 1, 100)], 4);
        let outer = Apart::for_scoring(&data, BLOCKS);
        // Each of the eight cuts costs the three windows that start within two lengths of the last.
        assert_eq!((outer.units.len(), outer.cases.len()), (10, 200 - 8 * 3));
        assert_eq!(Apart::for_fitting(&outer.of(&data)).cases.len(), outer.cases.len());
    }

    #[test]
    fn windows_of_different_units_never_overlap() {
        for seed in 0..300 {
            let rng = &mut random(seed, "test", 0);
            let [groups, recordings, bouts] = [3, 3, 8].map(|most| rng.random_range(1..=most));
            let mut bout = || [groups, recordings, 3, 40].map(|most| rng.random_range(0..most));
            let bouts: Vec<_> = (0..bouts).map(|_| bout()).map(|[a, b, c, d]| (a, b, c, d + 1)).collect();
            let all = windows(&bouts, rng.random_range(1..=8));
            for apart in [Apart::for_scoring(&all, rng.random_range(2..12)), Apart::for_fitting(&all)] {
                let data = apart.of(&all);
                let spans = &data.origins().unwrap().spans;
                assert_eq!(apart.units.concat().len(), data.len());
                for (index, unit) in apart.units.iter().enumerate() {
                    for (&a, &b) in
                        unit.iter().flat_map(|a| apart.units[..index].iter().flatten().map(move |b| (a, b)))
                    {
                        assert!(spans[a][1] <= spans[b][0] || spans[b][1] <= spans[a][0], "seed {seed}");
                    }
                }
            }
        }
    }
}
