//! Diagnoses and selections of generated data, whose truth is known.

use pollster::block_on;
use rand::RngExt;
use rand_distr::StandardNormal;
use serilab_core::{Dataset, Job, Labels, Series, random};
use serilab_engine::{
    Diagnose, Diagnosis, Difficulty, Evaluate, Illustrate, Model, Problem, Recipe, Report, Request,
};
use serilab_plots::{Theme, View, with_legend};

/// `value(class, channel, step, noise)` for cases that take the classes in turn.
fn generated(
    seed: u64,
    shape: [usize; 3],
    classes: usize,
    value: impl Fn(usize, usize, usize, f32) -> f32,
) -> Dataset {
    let rng = &mut random(seed, "generated", 0);
    let series = Series::from_fn(shape, |case, channel, step| {
        value(case % classes, channel, step, rng.sample(StandardNormal))
    });
    Dataset::new(
        "generated",
        series,
        Labels::new((0..shape[0]).map(|case| Some((case % classes).to_string()))),
    )
}

fn noise(seed: u64, shape: [usize; 3]) -> Dataset {
    generated(seed, shape, 2, |_, _, _, noise| noise)
}

/// Channels 3 and 17 have opposite bumps at steps 20 to 27, so that pooling cancels them. Channel 0 is
/// noise in far larger units.
fn planted(seed: u64) -> Dataset {
    generated(seed, [60, 40, 64], 2, |class, channel, step, noise| {
        let bump = if class == 1 && (20..28).contains(&step) { 3.0 } else { 0.0 };
        match channel {
            0 => 1e3 * noise,
            3 => noise + bump,
            17 => noise - bump,
            _ => noise,
        }
    })
}

fn diagnose(data: Dataset, test: Option<Dataset>) -> Diagnosis {
    block_on(Diagnose::default().run(&Problem { data, test }, &Job::new(0))).unwrap()
}

fn report<'a>(title: &'a str, diagnosis: &'a Diagnosis, problem: &Problem) -> Report<'a> {
    Report {
        title,
        diagnosis,
        illustrations: block_on(Illustrate::new(diagnosis).run(problem, &Job::new(0))).unwrap(),
    }
}

fn says(diagnosis: &Diagnosis, words: &str) -> bool {
    diagnosis.verdict().findings.iter().any(|finding| finding.text.contains(words))
}

fn cross_validated(recipe: Recipe, data: Dataset) -> f64 {
    block_on(Evaluate::new(recipe).run(&data.into(), &Job::new(0))).unwrap().evaluation.scores.accuracy
}

#[test]
fn planted_channels_and_steps_are_found_whatever_the_units() {
    let mut false_alarms = 0;
    for seed in 0..20 {
        let diagnosis = diagnose(planted(seed), None);
        let mut found = diagnosis.survey.significant();
        false_alarms += found.split_off(2).len();
        found.sort_unstable();
        assert_eq!(found, [3, 17]);
        assert!(
            found.iter().all(|&channel| diagnosis.survey.channels[channel].evidence.steps == Some(20..28))
        );
        assert_eq!(diagnosis.verdict().difficulty, Difficulty::Easy);
        assert!(
            diagnosis
                .verdict()
                .findings
                .iter()
                .any(|finding| finding.setting == Some(("select_channels", "significant")))
        );
    }
    assert!(false_alarms <= 1, "each run has a 1% chance of one");
}

#[test]
fn a_channel_that_differs_only_in_amplitude_is_found() {
    let data = generated(
        1,
        [40, 6, 64],
        2,
        |class, channel, _, noise| if (class, channel) == (1, 4) { 1.6 * noise } else { noise },
    );
    let diagnosis = diagnose(data, None);
    assert!(says(&diagnosis, "Only channel 4 matters") && says(&diagnosis, "in amplitude"));
}

#[test]
fn the_pair_of_classes_that_look_alike_is_named() {
    let diagnosis =
        diagnose(generated(1, [120, 1, 30], 4, |class, _, _, noise| noise + 2.0 * class.max(1) as f32), None);
    assert_eq!(diagnosis.confused_pairs().iter().map(|pair| pair.0).collect::<Vec<_>>(), [(0, 1)]);
}

#[test]
fn a_planted_shift_is_flagged_and_its_class_named() {
    let shifts: [fn(f32) -> f32; 2] = [|noise| noise + 0.4, |noise| noise * 1.4];
    for (seed, shift) in (0..10).zip(shifts.into_iter().cycle()) {
        let test = generated(
            100 + seed,
            [30, 3, 40],
            2,
            |class, _, _, noise| if class == 1 { shift(noise) } else { noise },
        );
        let shift = diagnose(noise(seed, [30, 3, 40]), Some(test)).shift.unwrap();
        assert!(shift.is_significant() && shift.most_shifted() == 1, "{shift:?}");
    }
}

#[test]
fn noise_is_seldom_flagged_as_shifted_and_nothing_separates_it() {
    let runs: Vec<_> = (0..2_000)
        .map(|seed| diagnose(noise(seed, [20, 3, 24]), Some(noise(10_000 + seed, [44, 3, 24]))))
        .collect();
    let count = |test: fn(&Diagnosis) -> bool| runs.iter().filter(|run| test(run)).count();
    let shifted = count(|run| run.shift.as_ref().unwrap().is_significant());
    let separated = count(|run| !says(run, "Nothing separates the classes"));
    println!("of 2,000 runs on noise, {shifted} were flagged as shifted and {separated} as separable");
    // A level of 5% gives 100 shifts, give or take 10.
    assert!(shifted <= 120 && separated <= 60 && count(|run| !run.outliers.is_empty()) <= 60);
}

#[test]
fn the_quirks_of_subjects_are_not_taken_for_a_difference_between_classes() {
    // Twelve subjects, each of one class and with a level of their own in every channel.
    let study = |seed, effect: f32| {
        let (own, levels) = (noise(seed, [120, 3, 24]), noise(1_000 + seed, [12, 3, 1]));
        let series = Series::from_fn([120, 3, 24], |case, channel, step| {
            let planted = if (case % 2, channel) == (1, 2) { effect } else { 0.0 };
            own.series().channel(case, channel)[step]
                + levels.series().channel(case % 12, channel)[0]
                + planted
        });
        let subjects = Labels::new((0..120).map(|case| Some((case % 12).to_string())));
        diagnose(Dataset::new("study", series, own.labels().clone()).with_groups(Some(subjects)), None)
    };
    let runs: Vec<_> = (0..200).map(|seed| study(seed, 0.0)).collect();
    let count = |test: fn(&Diagnosis) -> bool| runs.iter().filter(|run| test(run)).count();
    assert!(count(|run| !run.survey.significant().is_empty()) > 100, "single cases are fooled");
    let (channels, rules) = (
        count(|run| !says(run, "could be chance") && !says(run, "No channel")),
        count(|run| run.probes[0].beats_chance),
    );
    println!(
        "of 200 studies without an effect, {channels} had a channel that matters and {rules} a rule beyond luck"
    );
    assert!(channels <= 6 && rules <= 30);

    let real = study(0, 8.0);
    let firm = real.survey.channels.iter().map(|channel| channel.holds_across_units);
    assert!(firm.eq([false, false, true]) && real.probes[0].beats_chance);
}

#[test]
fn other_class_proportions_are_not_a_shift() {
    let split = |seed| generated(seed, [90, 1, 20], 2, |class, _, _, noise| noise + 5.0 * class as f32);
    let lopsided: Vec<usize> = (0..90).filter(|case| case % 2 == 0 || case % 9 == 0).collect();
    assert!(!diagnose(split(1), Some(split(2).select(&lopsided))).shift.unwrap().is_significant());
}

#[test]
fn an_odd_case_and_a_wandering_channel_are_reported() {
    let mut series = Series::clone(noise(1, [40, 2, 200]).series());
    for case in 0..40 {
        let walk = series.channel_mut(case, 1);
        (1..200).for_each(|step| walk[step] += walk[step - 1]);
    }
    series.channel_mut(7, 0).iter_mut().for_each(|value| *value += 50.0);
    let diagnosis = diagnose(Dataset::new("odd", series, noise(1, [40, 1, 1]).labels().clone()), None);
    assert_eq!(diagnosis.outliers[0].case, 7);
    assert!(diagnosis.stationarity[0].stationary_by_adf >= 38 && says(&diagnosis, "In 1 of 2 channels"));
}

#[test]
fn selection_inside_the_folds_scores_at_chance_on_noise() {
    for (channels, steps) in [("pairwise", "f-test"), ("sum", "mi"), ("significant", "f-test")] {
        let recipe = Recipe::new("euclidean").set("select_channels", channels).set("select_features", steps);
        let mean =
            (0..10).map(|seed| cross_validated(recipe.clone(), noise(seed, [40, 30, 100]))).sum::<f64>()
                / 10.0;
        assert!((mean - 0.5).abs() < 0.08, "{channels}, {steps}: {mean}");
    }
}

#[test]
fn selection_keeps_what_was_planted_and_lifts_the_score() {
    let plain = Recipe::new("euclidean").set("normalize", "train");
    for steps in ["f-test", "mi"] {
        let recipe = plain.clone().set("select_channels", "significant").set("select_features", steps);
        let model = block_on(Model::fit(&recipe, &planted(1), &Job::new(0))).unwrap();
        assert_eq!(
            model.selection_notes(&planted(1)),
            ["Kept 2 of 40 channels: channel 3 and channel 17.", "Kept 8 of 64 steps."]
        );
        assert!(cross_validated(recipe, planted(1)) > cross_validated(plain.clone(), planted(1)).max(0.99));
    }
}

#[test]
fn awkward_data_gets_finite_numbers_and_sound_pictures() {
    let named = |data: Dataset, name: fn(usize) -> String| {
        let labels = Labels::new(data.labels().codes().iter().map(|class| class.map(name)));
        Dataset::new("named", Series::clone(data.series()), labels)
    };
    let ragged = serilab_engine::examples::EXAMPLES[2].generate().data;
    for data in [
        generated(1, [6, 2, 20], 2, |_, _, _, _| 0.1),
        generated(1, [2, 1, 1], 2, |class, _, _, _| class as f32),
        generated(1, [7, 3, 2], 5, |_, _, _, noise| 1e-13 * noise),
        generated(1, [10, 300, 30], 2, |_, _, _, noise| 1e30 * noise),
        named(generated(1, [120, 9, 700], 40, |class, _, _, noise| 5e4 + noise + class as f32), |class| {
            format!("A rather long name of class {class}")
        }),
        ragged,
    ] {
        let problem = Problem { data: data.clone(), test: Some(data.select(&[0])) };
        let diagnosis = diagnose(data, problem.test.clone());
        assert!(
            !["NaN", "inf"].iter().any(|word| format!("{diagnosis:?}").contains(word)),
            "{:?}",
            diagnosis.survey.shape()
        );
        let report = report("title", &diagnosis, &problem);
        for (picture, figure) in report.figures() {
            for width in [330.0, 560.0, 1100.0] {
                let collisions = with_legend(&*figure, &View::new(width, Theme::Light)).collisions();
                assert!(
                    collisions.is_empty(),
                    "{picture:?} at {width}: {collisions:?} {:?}",
                    report.diagnosis.survey.shape()
                );
            }
        }
    }
}

#[test]
fn the_report_stands_alone_and_keeps_labels_as_text() {
    let labels = Labels::new((0..20).map(|case| Some(["<b>x</b>", "a&b"][case % 2])));
    let data = Dataset::new("<i>.ts", Series::clone(noise(1, [20, 2, 30]).series()), labels);
    let problem = Problem { data: data.clone(), test: Some(data.clone()) };
    let diagnosis = diagnose(data.clone(), Some(data));
    let findings = diagnosis.verdict().findings;
    let html = report("<script>", &diagnosis, &problem).html();
    assert!(
        html.contains("&lt;b&gt;x")
            && !["<b>", "<i>", "<script", "src=", "url("].iter().any(|markup| html.contains(markup))
    );
    assert_eq!(html.matches("<svg").count(), 8);
    assert!(findings.iter().all(|finding| html.contains(&format!("id=\"{}\"", finding.picture.about().0))));
}
