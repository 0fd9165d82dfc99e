//! Explanations and the warning on unfamiliar cases, on real data.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;

use serilab::{Dataset, Job, Model, Problem, Recipe, Series, block_on, files};

fn problem(data: &Path, name: &str) -> (Dataset, Dataset) {
    let Problem { data, test } = files::problem(&data.join(name), &Default::default()).unwrap();
    (data, test.unwrap())
}

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.into_iter().collect();
    values.iter().sum::<f64>() / values.len() as f64
}

/// The mean fall in the probability of each case's class, when its tenth of values with the highest `priority` is masked.
fn fall(
    model: &Model,
    test: &Dataset,
    mask: &dyn Fn(usize) -> f32,
    priority: &dyn Fn(usize, usize) -> f64,
) -> f64 {
    let (mut masked, job) = (Series::clone(test.series()), Job::new(0));
    for case in 0..test.len() {
        let (steps, mut places) = (masked.steps(case), Vec::from_iter(0..masked.case_values(case).len()));
        places.sort_by(|&a, &b| priority(case, b).total_cmp(&priority(case, a)));
        places[..places.len() / 10]
            .iter()
            .for_each(|place| masked.channel_mut(case, place / steps)[place % steps] = mask(place / steps));
    }
    let [before, after] = [test, &Dataset::new("masked", masked, test.labels().clone())]
        .map(|data| block_on(model.predict(data, &job)).unwrap());
    let class = |case: usize| before.classes.iter().position(|class| *class == before.labels[case]).unwrap();
    mean(
        (0..test.len())
            .map(|case| before.probabilities[case][class(case)] - after.probabilities[case][class(case)]),
    )
}

/// Masked values are missing, or take their channel's training mean. In the second way those that are scattered at
/// random become spikes, which harm a model whatever it looks at.
pub fn masking_what_is_attributed_costs_twice_what_masking_at_random_does(data: &Path) {
    let (job, mut passed) = (Job::new(0), [[0; 2]; 2]);
    let many =
        ["BasicMotions", "NATOPS", "Epilepsy", "RacketSports", "Libras"].map(|name| format!("uea/{name}"));
    let one =
        ["GunPoint", "ECG200", "Trace", "ItalyPowerDemand", "ArrowHead"].map(|name| format!("ucr/{name}"));
    for name in many.iter().chain(&one) {
        let (train, test) = problem(data, name);
        let test = test.select(&Vec::from_iter((0..test.len()).step_by(test.len() / 30)));
        let usual = |channel| {
            mean(
                (0..train.len())
                    .flat_map(|case| train.series().channel(case, channel))
                    .map(|&value| value.into()),
            )
        };
        let usual: Vec<f32> = (0..train.series().channels()).map(|channel| usual(channel) as f32).collect();
        for (method, passed) in ["auto", "rocket"].into_iter().zip(&mut passed) {
            let model = block_on(Model::fit(&Recipe::new(method), &train, &job)).unwrap();
            let (_, attributions) = block_on(model.attribute(&test, &job)).unwrap();
            let attributed = |case: usize, place: usize| attributions[case].values[place].into();
            let scattered = |case: usize, place: usize| {
                BuildHasherDefault::<DefaultHasher>::new().hash_one((case, place)) as f64
            };
            let falls = |mask: &dyn Fn(usize) -> f32| {
                [fall(&model, &test, mask, &attributed), fall(&model, &test, mask, &scattered)]
            };
            let (missing, flat) = (falls(&|_| f32::NAN), falls(&|channel| usual[channel]));
            println!(
                "{name} {method}: attributed and random {missing:.4?} when missing, {flat:.3?} at the mean"
            );
            for ([attributed, random], passed) in [missing, flat].into_iter().zip(passed) {
                *passed += usize::from(attributed > 2.0 * random.abs());
            }
        }
    }
    println!("sets of 10, for auto and rocket, when missing and at the mean: {passed:?}");
    assert!(passed.as_flattened().iter().all(|&sets| sets >= 5));
}

pub fn a_class_left_out_of_training_is_unfamiliar(data: &Path) {
    let (job, mut areas, mut alarms) = (Job::new(0), Vec::new(), Vec::new());
    for name in ["uea/BasicMotions", "uea/Epilepsy", "uea/NATOPS"] {
        let (train, test) = problem(data, name);
        let without = |class: &String| {
            let known: Vec<usize> =
                (0..train.len()).filter(|&case| train.labels().name(case) != Some(class)).collect();
            let model = block_on(Model::fit(&Recipe::new("euclidean"), &train.select(&known), &job)).unwrap();
            let found = block_on(model.predict(&test, &job)).unwrap();
            let (new, old): (Vec<usize>, Vec<usize>) =
                (0..test.len()).partition(|&case| test.labels().name(case) == Some(class));
            let ordered = new.iter().flat_map(|&new| old.iter().map(move |&old| (new, old)));
            let area =
                mean(ordered.map(|(new, old)| f64::from(found.strangeness[new] > found.strangeness[old])));
            let flagged = |cases: &[usize]| mean(cases.iter().map(|&case| f64::from(found.unfamiliar[case])));
            [area, flagged(&old), flagged(&new)]
        };
        let rounds: Vec<[f64; 3]> = train.labels().names().iter().map(without).collect();
        let [area, alarm, caught] = [0, 1, 2].map(|figure| mean(rounds.iter().map(|round| round[figure])));
        println!("{name}: AUC {area:.3}, flags {alarm:.3} of known and {caught:.3} of new cases");
        areas.push(area);
        alarms.push(alarm);
    }
    assert!(mean(areas) >= 0.85 && alarms.iter().all(|&alarm| alarm <= 0.055), "{alarms:?}");
}
