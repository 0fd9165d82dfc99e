//! What `auto` decides by itself.

use std::sync::{Arc, Mutex};

use pollster::block_on;
use rand::RngExt;
use rand_distr::StandardNormal;
use serilab_core::{Dataset, Interim, Job, Labels, News, Series, random};
use serilab_engine::{Evaluate, Evaluated, Evaluation, Model, Problem, Recipe, Request};

const STEPS: usize = 40;

/// Two classes. `value` gets the class, a number from -1 to 1 that is the case's own, the channel and the step.
fn generated(
    seed: u64,
    cases: usize,
    channels: usize,
    value: impl Fn(f32, f32, usize, f32) -> f32,
) -> Dataset {
    let rng = &mut random(seed, "test", 0);
    let own: Vec<f32> = (0..cases).map(|_| rng.random_range(-1.0..1.0)).collect();
    let series = Series::from_fn([cases, channels, STEPS], |case, channel, step| {
        value((case % 2) as f32, own[case], channel, step as f32) + 0.5 * rng.sample::<f32, _>(StandardNormal)
    });
    Dataset::new("data", series, Labels::new((0..cases).map(|case| Some(["a", "b"][case % 2]))))
}

fn small() -> Recipe {
    Recipe::default().set("kernels", 2_000)
}

fn evaluate(recipe: Recipe, data: impl Fn(u64) -> Dataset, job: &Job) -> Evaluated {
    let request = Evaluate { keep_model: true, ..Evaluate::new(recipe) };
    block_on(request.run(&Problem { data: data(1), test: Some(data(2)) }, job)).unwrap()
}

fn score(recipe: Recipe, data: impl Fn(u64) -> Dataset) -> Evaluation {
    evaluate(recipe, data, &Job::new(0)).evaluation
}

fn says(evaluation: &Evaluation, words: &str) -> bool {
    evaluation.notes.iter().any(|note| note.contains(words))
}

fn wave(class: f32, own: f32, step: f32) -> f32 {
    ((0.5 + 0.3 * class) * step + 3.0 * own).sin()
}

#[test]
fn keeps_level_where_it_separates_the_classes() {
    let data = |seed| generated(seed, 60, 1, |class, _, _, _| class);
    let found = score(small(), data);
    assert!(found.scores.accuracy > 0.95 && says(&found, "level and size of each case count"), "{found:?}");
    let overruled = score(small().set("normalize", "series"), data);
    assert!(overruled.scores.accuracy < 0.75 && !says(&overruled, "level"));
}

#[test]
fn drops_level_where_it_only_gets_in_the_way() {
    let data = |seed| generated(seed, 60, 1, |class, own, _, step| wave(class, own, step) + 1e3 * own);
    let found = score(small(), data);
    assert!(found.scores.accuracy > 0.95 && says(&found, "Only the shape"), "{found:?}");
}

#[test]
fn finds_the_one_channel_that_matters_and_names_it() {
    let data = |seed| {
        generated(seed, 60, 30, |class, own, channel, step| f32::from(channel == 17) * wave(class, own, step))
    };
    let found = score(small(), data);
    assert!(found.scores.accuracy > 0.95 && says(&found, "Kept 1 of 30 channels: channel 17"), "{found:?}");
    assert!(!says(&score(small().set("select_channels", "none"), data), "channel"));
}

#[test]
fn a_slow_shift_under_noise_goes_to_the_linear_member() {
    let data = |seed| {
        generated(seed, 300, 8, |class, _, channel, step| {
            0.06 * (2.0 * class - 1.0) * (channel as f32 * 2.0 + step / 8.0).sin()
        })
    };
    let found = score(small().set("select_channels", "none"), data);
    assert!(found.scores.accuracy > 0.8 && found.mix[0].name.starts_with("Linear"), "{:?}", found.mix);
    assert!((found.mix.iter().map(|member| member.weight).sum::<f64>() - 1.0).abs() < 1e-9);
}

#[test]
fn noise_gets_the_classes_shares_as_probabilities() {
    let noise = |seed| {
        let labels = Labels::new((0..200).map(|case| Some(if case % 5 == 0 { "rare" } else { "common" })));
        Dataset::new("noise", Series::clone(generated(seed, 200, 1, |_, _, _, _| 0.0).series()), labels)
    };
    let found = score(small(), noise);
    let confidence = found.outcomes.iter().map(|outcome| outcome.confidence).sum::<f64>() / 200.0;
    assert!((confidence - 0.8).abs() < 0.04 && found.calibration_error() < 0.08, "{confidence}");
}

#[test]
fn members_are_judged_on_unseen_groups() {
    // Each of 20 subjects has a wave of their own, and a class that has nothing to do with it.
    let rng = &mut random(1, "subjects", 0);
    let habits: Vec<f32> = (0..20 * STEPS).map(|_| rng.random_range(-1.0..1.0)).collect();
    let series = Series::from_fn([120, 1, STEPS], |case, _, step| {
        habits[case % 20 * STEPS + step] + rng.random_range(-0.1..0.1)
    });
    let data = Dataset::new("subjects", series, Labels::new((0..120).map(|case| Some(["a", "b"][case % 2]))));
    let accuracies = |data: &Dataset| {
        let mix = block_on(Model::fit(&small(), data, &Job::new(0))).unwrap().account().mix;
        mix.iter().map(|member| member.accuracy.unwrap()).sum::<f64>() / mix.len() as f64
    };
    assert!(accuracies(&data) > 0.95);
    assert!(
        accuracies(&data.with_groups(Some(Labels::new((0..120).map(|case| Some((case % 20).to_string()))))))
            < 0.7
    );
}

#[test]
fn answers_after_each_member_and_a_stop_keeps_a_partial_model() {
    let data = |seed| generated(seed, 40, 1, |class, own, _, step| wave(class, own, step));
    for stop_after in [1, 2, 99] {
        let (job, heard) = (Job::new(0), Arc::new(Mutex::new(Vec::<Interim>::new())));
        let (cancel, log) = (job.canceller(), heard.clone());
        let job = job.with_news(move |news| {
            let News::Interim(interim) = news else { return };
            log.lock().unwrap().push(interim);
            if interim.members == stop_after {
                cancel.stop();
            }
        });
        let (Evaluated { evaluation, model }, heard) = (evaluate(small(), data, &job), heard.lock().unwrap());
        let (members, partial) = (stop_after.min(heard[0].planned), stop_after < heard[0].planned);
        assert!(heard.iter().map(|interim| interim.members).eq(1..=members) && heard[0].accuracy > Some(0.9));
        assert_eq!(
            (evaluation.mix.len(), evaluation.partial, says(&evaluation, "Stopped early")),
            (members, partial, partial)
        );
        let predictions =
            block_on(Model::load(&model.unwrap().bytes).unwrap().predict(&data(2), &Job::new(0))).unwrap();
        assert!(
            evaluation.scores.accuracy > 0.9
                && predictions.notes.concat().contains("stopped early") == partial
        );
    }
}

#[test]
fn one_case_per_class_is_labelled_with_some_confidence() {
    let data = |seed| {
        let series = Series::clone(generated(seed, 8, 1, |_, _, _, _| 0.0).series());
        let series = Series::from_fn([8, 1, STEPS], |case, _, step| {
            (0.2 * (case * step) as f32).sin() + 0.05 * series.channel(case, 0)[step]
        });
        Dataset::new("singles", series, Labels::new((0..8).map(|case| Some(case.to_string()))))
    };
    let found = score(small(), data);
    assert!(
        found.scores.accuracy == 1.0 && found.outcomes.iter().all(|outcome| outcome.confidence > 0.5),
        "{found:?}"
    );
}
