//! Explanations against patterns that were planted.

use pollster::block_on;
use rand::RngExt;
use serilab_core::{Dataset, Device, Job, Labels, Series, argmax, random};
use serilab_engine::explain::{ExplainCase, ExplainFile, FewerChannels, MapCases, Means};
use serilab_engine::{Evaluate, Model, Problem, Recipe, Request, SPECS, figures};
use serilab_plots::{Theme, View, with_legend};

const CHANNEL: usize = 2;
const STRETCH: std::ops::Range<usize> = 36..52;

/// Noise in four channels. One stretch of one has nothing, a bump or a wave, by the class.
fn planted(cases: usize, classes: usize, seed: u64) -> Dataset {
    let rng = &mut random(seed, "planted", 0);
    let series = Series::from_fn([cases, 4, 64], |case, channel, step| {
        let phase = std::f32::consts::PI * (step as f32 - STRETCH.start as f32) / STRETCH.len() as f32;
        let pattern = [0.0, 3.0 * phase.sin(), 3.0 * (4.0 * phase).sin()][case % classes];
        rng.random_range(-1.0..1.0)
            + if channel == CHANNEL && STRETCH.contains(&step) { pattern } else { 0.0 }
    });
    Dataset::new("planted", series, Labels::new((0..cases).map(|case| Some((case % classes).to_string()))))
}

fn job() -> Job {
    Job::new(0).with_device(Device::Cpu)
}

fn quick(method: &str) -> Recipe {
    Recipe::new(method)
        .set("kernels", 1_000)
        .set("epochs", 40)
        .set("batch", 16)
        .set("members", 1)
        .with_method(method)
}

fn ask<R: Request>(request: R, problem: &Problem) -> R::Reply {
    block_on(request.run(problem, &job())).unwrap()
}

#[test]
fn every_method_that_learns_a_planted_pattern_points_to_it() {
    let (mut learned, mut faults) = (0, Vec::new());
    for (spec, classes) in SPECS.into_iter().flat_map(|spec| [(spec, 2), (spec, 3)]) {
        let problem = Problem { data: planted(60, classes, 1), test: Some(planted(24, classes, 2)) };
        let found = ask(Evaluate { keep_model: true, ..Evaluate::new(quick(spec.id)) }, &problem);
        let (accuracy, model) = (found.evaluation.scores.accuracy, found.model.unwrap().bytes);
        let importance = ask(ExplainFile { model, most_cases: 24 }, &problem);
        let (channel, step) =
            (argmax(importance.overall.channel_importance.as_slice().into()), importance.overall.peak());
        println!(
            "{} {classes}: {accuracy:.2} {:?} {:.2?} step {step}",
            spec.id, importance.means, importance.overall.channel_importance
        );
        learned += usize::from(accuracy > 0.8);
        if accuracy > 0.8 && (channel != CHANNEL || !STRETCH.contains(&step)) {
            faults.push((spec.id, classes, channel, step));
        }
    }
    assert!(faults.is_empty() && learned >= 3 * SPECS.len() / 2, "{learned} learned; {faults:?}");
}

#[test]
fn exact_parts_add_up_to_the_log_odds_but_for_a_constant() {
    let (train, test) = (planted(40, 2, 1), planted(6, 2, 2));
    for method in ["rocket", "minirocket"] {
        let model = block_on(Model::fit(&quick(method), &train, &job())).unwrap();
        let (means, attributions) = block_on(model.attribute(&test, &job())).unwrap();
        let chances = block_on(model.predict(&test, &job())).unwrap().probabilities;
        let constant = |case: usize| {
            let (own, sign) = (&attributions[case], if attributions[case].class == 1 { 1.0 } else { -1.0 });
            (chances[case][1] / chances[case][0]).ln() - sign * f64::from(own.values.iter().sum::<f32>())
        };
        assert!(
            means == Means::Positions && (1..6).all(|case| (constant(case) - constant(0)).abs() < 0.02),
            "{method}"
        );
    }
}

#[test]
fn a_selected_channel_keeps_its_place_and_a_case_its_neighbours() {
    let problem = Problem { data: planted(40, 2, 1), test: Some(planted(4, 2, 2)) };
    let model =
        block_on(Model::fit(&quick("rocket").set("select_channels", "significant"), &problem.data, &job()))
            .unwrap()
            .save();
    let reasons = ask(ExplainCase { model: model.clone(), case: 1 }, &problem);
    assert_eq!(
        (reasons.class, reasons.rival, &reasons.channel_importance[..]),
        (1, 0, &[0.0, 0.0, 1.0, 0.0][..])
    );
    assert!(reasons.nearest.iter().map(|&(case, class)| (case % 2, class)).eq([(1, 1), (0, 0)]));

    let (importance, maps) = (
        ask(ExplainFile { model: model.clone(), most_cases: 4 }, &problem),
        ask(MapCases { model }, &problem),
    );
    let pictures = [figures::reasons(&reasons), figures::importance(&importance, Some(1))];
    for exhibit in pictures.into_iter().chain(figures::maps(&maps, &reasons.classes)) {
        for width in [340.0, 900.0] {
            assert_eq!(
                with_legend(&*exhibit.figure, &View::new(width, Theme::Light)).collisions(),
                [""; 0],
                "{}",
                exhibit.title
            );
        }
    }
}

/// The share of the variation along the first axis that lies between two alternating classes.
fn separation(points: &[[f64; 2]]) -> f64 {
    let between =
        points.iter().zip([1.0, -1.0].iter().cycle()).map(|(point, sign)| [sign * point[0], sign * point[1]]);
    let [x, y] = between.fold([0.0; 2], |sum, point| [sum[0] + point[0], sum[1] + point[1]]);
    (x * x + y * y) / points.len() as f64 / points.iter().map(|[x, y]| x * x + y * y).sum::<f64>()
}

#[test]
fn maps_show_the_classes_apart_and_a_network_drawing_them_apart() {
    let problem = Problem { data: planted(60, 2, 1), test: Some(planted(40, 2, 2)) };
    for method in ["auto", "minirocket", "quant", "dtw", "lite"] {
        let found = ask(Evaluate { keep_model: true, ..Evaluate::new(quick(method)) }, &problem);
        let maps = ask(MapCases { model: found.model.unwrap().bytes }, &problem);
        assert!(separation(&maps.learned.points) > 0.4, "{method}: {}", separation(&maps.learned.points));
        if let [(0, first), .., (40, last)] = &found.evaluation.stages.maps[..] {
            assert!(separation(&last.points) > separation(&first.points) + 0.2);
        } else {
            assert_ne!(method, "lite");
        }
    }
}

#[test]
fn swapped_labels_and_idle_channels_are_found() {
    let clean = planted(60, 2, 1);
    let labels = Labels::new(
        (0..60).map(|case| Some(((case + usize::from(case == 7 || case == 20)) % 2).to_string())),
    );
    let swapped = Problem::from(Dataset::new("swapped", Series::clone(clean.series()), labels));
    let mut suspects: Vec<usize> = ask(Evaluate::new(quick("auto")), &swapped)
        .evaluation
        .suspects()
        .iter()
        .map(|suspect| suspect.case)
        .collect();
    suspects.sort_unstable();
    assert_eq!(suspects, [7, 20]);

    let curve = ask(FewerChannels(Evaluate::new(quick("rocket"))), &clean.into());
    assert_eq!((curve.enough(), curve.order[0].as_str(), curve.points.len()), (1, "channel 2", 4));
}

#[test]
fn a_class_that_was_never_seen_is_unfamiliar_to_a_saved_model() {
    let model = block_on(Model::fit(&quick("euclidean"), &planted(100, 2, 1), &job())).unwrap();
    let found = block_on(Model::load(&model.save()).unwrap().predict(&planted(300, 3, 2), &job()))
        .unwrap()
        .unfamiliar;
    let flagged = |class: usize| found.iter().skip(class).step_by(3).filter(|&&flag| flag).count();
    assert!(flagged(0) + flagged(1) <= 10 && flagged(2) >= 90, "{:?}", [0, 1, 2].map(flagged));
}
