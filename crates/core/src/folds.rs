//! Stratified folds that never split a group.

use rand::seq::SliceRandom;

use crate::order::sorted;
use crate::{Apart, Dataset, random};

impl Apart {
    /// Up to `folds` stratified folds of the cases of `data` that take part, as places among them.
    pub fn folds(&self, data: &Dataset, folds: usize, seed: u64) -> Vec<Vec<usize>> {
        let classes: Vec<usize> = self.cases.iter().filter_map(|&case| data.labels().codes()[case]).collect();
        stratified(&classes, self.units.clone(), folds, seed)
    }
}

/// The held-out cases of up to `folds` folds, none of them empty. `classes` has each case's class, and
/// the cases of a unit stay together.
pub fn stratified(classes: &[usize], mut units: Vec<Vec<usize>>, folds: usize, seed: u64) -> Vec<Vec<usize>> {
    let mut sizes = vec![0; classes.iter().max().map_or(0, |last| last + 1)];
    classes.iter().for_each(|&class| sizes[class] += 1);
    units.shuffle(&mut random(seed, "folds", 0));
    let units = sorted(units, |a, b| b.len().cmp(&a.len()));

    let mut held_out = vec![Vec::new(); folds.min(units.len())];
    let mut counts = vec![vec![0; sizes.len()]; held_out.len()];
    for unit in units {
        // Each unit goes where its classes have the least share so far, and then to the smallest fold.
        let crowding = |fold: usize| {
            let shares =
                unit.iter().map(|&case| counts[fold][classes[case]] as f64 / sizes[classes[case]] as f64);
            (shares.sum::<f64>().to_bits(), held_out[fold].len())
        };
        let fold = (0..held_out.len()).min_by_key(|&fold| crowding(fold)).expect("there is a fold");
        unit.iter().for_each(|&case| counts[fold][classes[case]] += 1);
        held_out[fold].extend(unit);
    }
    held_out.iter_mut().for_each(|fold| fold.sort_unstable());
    held_out
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use crate::{Apart, Dataset, Labels, Series, random};

    fn folds(data: &Dataset, seed: u64) -> Vec<Vec<usize>> {
        Apart::for_scoring(data, 5).folds(data, 5, seed)
    }

    fn data(seed: u64) -> Dataset {
        let mut rng = random(seed, "test", 0);
        let cases = rng.random_range(2..60);
        let labels = Labels::new((0..cases).map(|_| Some(rng.random_range(0..4).to_string())));
        Dataset::new("data", Series::from_fn([cases, 1, 1], |_, _, _| 0.0), labels)
    }

    #[test]
    fn each_case_is_held_out_once_and_each_class_evenly() {
        for seed in 0..200 {
            let data = data(seed);
            let folds = folds(&data, seed);
            let mut all = folds.concat();
            all.sort_unstable();
            assert!(all.into_iter().eq(0..data.len()) && folds.iter().all(|fold| !fold.is_empty()));
            for members in data.labels().members() {
                let counts =
                    folds.iter().map(|fold| fold.iter().filter(|case| members.contains(case)).count());
                assert!(counts.clone().max().unwrap() - counts.min().unwrap() <= 1);
            }
        }
    }

    #[test]
    fn a_group_stays_in_one_fold() {
        for seed in 0..200 {
            let data = data(seed);
            let groups = Labels::new((0..data.len()).map(|case| Some((case % 7).to_string())));
            let folds = folds(&data.with_groups(Some(groups)), seed);
            for group in 0..7 {
                assert!(folds.iter().filter(|fold| fold.iter().any(|case| case % 7 == group)).count() <= 1);
            }
        }
    }
}
