//! Stratified resamples, index for index those of aeon and tsml-eval (Middlehurst et al. 2024).

use rand_mt::Mt;

use crate::{Dataset, Error, Labels, Result, Series};

/// The order in which aeon has the classes of a .ts file: as text, in lower case.
pub fn class_order<'a>(labels: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let mut classes: Vec<&str> =
        labels.into_iter().collect::<std::collections::BTreeSet<_>>().into_iter().collect();
    classes.sort_by_key(|class| class.to_lowercase());
    classes
}

/// The new training and test cases, as indices into the training cases followed by the test cases.
pub fn indices(train: &[&str], test: &[&str], seed: u32) -> [Vec<usize>; 2] {
    let (all, mut twister, mut splits) = ([train, test].concat(), Mt::new(seed), [Vec::new(), Vec::new()]);
    for class in class_order(all.iter().copied()) {
        let mut cases: Vec<usize> = (0..all.len()).filter(|&case| all[case] == class).collect();
        let training = cases.partition_point(|&case| case < train.len());
        // NumPy's shuffle, which masks a draw and repeats it until it is in range.
        for last in (1..cases.len()).rev() {
            let mask = (last + 1).next_power_of_two() - 1;
            let other =
                std::iter::repeat_with(|| twister.next_u32() as usize & mask).find(|&other| other <= last);
            cases.swap(last, other.expect("the draws never end"));
        }
        splits[1].extend(cases.split_off(training));
        splits[0].extend(cases);
    }
    splits
}

/// Every case must have a label.
pub fn resampled(train: &Dataset, test: &Dataset, seed: u32) -> Result<[Dataset; 2]> {
    if train.groups().or(test.groups()).is_some() || train.is_windowed() {
        return Err(Error::new(
            "a resample would put cases of one group or recording on both sides",
            "Leave out --resample.",
        )
        .in_file(&train.name));
    }
    if train.series().channels() != test.series().channels() {
        return Err(Error::new("its channels are not those of the training file", "Supply a matching pair.")
            .in_file(&test.name));
    }
    let labels = [train, test]
        .map(|data| (0..data.len()).filter_map(|case| data.labels().name(case)).collect::<Vec<_>>());
    Ok(indices(&labels[0], &labels[1], seed).map(|cases| {
        let source = |&case: &usize| case.checked_sub(train.len()).map_or((train, case), |case| (test, case));
        let mut series = Series::new(train.series().channels());
        cases.iter().map(source).for_each(|(data, case)| series.push(data.series().case_values(case)));
        Dataset::new(
            &train.name,
            series,
            Labels::new(cases.iter().map(source).map(|(data, case)| data.labels().name(case))),
        )
    }))
}
