//! What every listed method must do. Listing a method is enough to have it examined here.

mod support;

use std::rc::Rc;

use async_trait::async_trait;
use pollster::block_on;
use serilab_core::{Batch, Dataset, Device, ErrorKind, Job, ParamKind, Pool, Result, Series};
use serilab_engine::{
    Evaluate, Model, ModelCard, Predictions, Problem, Recipe, Request, SPECS, SavedModel, params, work_kind,
};
use support::waves;

/// Each method at its defaults, scaled down where they are costly.
fn recipes() -> impl Iterator<Item = Recipe> {
    scaled_down(2, 2)
}

/// With time enough for a network to learn an easy task.
fn able_recipes() -> impl Iterator<Item = Recipe> {
    scaled_down(80, 1)
}

fn scaled_down(epochs: usize, members: usize) -> impl Iterator<Item = Recipe> {
    SPECS.into_iter().map(move |spec| {
        let small = [("kernels", 2_600), ("epochs", epochs), ("members", members)];
        let declared = small.into_iter().filter(|(key, _)| spec.params.iter().any(|param| param.key == *key));
        declared.fold(Recipe::new(spec.id), |recipe, (key, value)| recipe.set(key, value))
    })
}

/// Exact agreement is promised on the CPU only.
fn on_cpu(seed: u64) -> Job {
    Job::new(seed).with_device(Device::Cpu)
}

fn edited(data: &Dataset, edit: impl Fn(&mut Series)) -> Dataset {
    let mut series = Series::clone(data.series());
    edit(&mut series);
    Dataset::new("edited", series, data.labels().clone())
}

fn fit(recipe: &Recipe, train: &Dataset, job: &Job) -> Model {
    block_on(Model::fit(recipe, train, job)).unwrap_or_else(|error| panic!("{recipe:?}: {error}"))
}

/// Predicts, and checks that the result is a distribution over the classes for each case.
fn predict(model: &Model, test: &Dataset, job: &Job) -> Predictions {
    let predictions = block_on(model.predict(test, job)).unwrap();
    assert_eq!(predictions.probabilities.len(), test.len());
    for row in &predictions.probabilities {
        let is_distribution =
            row.iter().all(|&chance| chance >= 0.0) && (row.iter().sum::<f64>() - 1.0).abs() < 1e-9;
        assert!(
            is_distribution && row.len() == model.card().classes.len(),
            "{:?}: {row:?}",
            model.card().recipe
        );
    }
    predictions
}

fn accuracy(recipe: &Recipe, train: &Dataset, test: &Dataset) -> f64 {
    let job = on_cpu(0);
    let labels = predict(&fit(recipe, train, &job), test, &job).labels;
    (0..test.len()).filter(|&case| test.labels().name(case) == Some(&labels[case])).count() as f64
        / test.len() as f64
}

#[test]
fn learns_an_easy_task_with_one_channel_or_many() {
    for recipe in able_recipes() {
        for channels in [1, 13] {
            let accuracy =
                accuracy(&recipe, &waves(1, 30, channels, |_| 48), &waves(2, 30, channels, |_| 48));
            assert!(accuracy >= 0.9, "{recipe:?}: {accuracy}");
        }
    }
}

#[test]
fn learns_from_unequal_lengths_and_gaps() {
    let gappy = |data| {
        edited(&data, |series| {
            (0..30).for_each(|case| series.channel_mut(case, 1)[case % 9..][..3].fill(f32::NAN))
        })
    };
    let (train, test) =
        (gappy(waves(1, 30, 2, |case| 40 + case % 11)), gappy(waves(2, 30, 2, |case| 38 + case % 14)));
    for recipe in able_recipes() {
        assert!(accuracy(&recipe, &train, &test) >= 0.9, "{recipe:?}");
        let notes = fit(&recipe, &train, &on_cpu(0)).notes(&test).concat();
        assert!(notes.contains("90 missing values") && notes.contains("steps"), "{notes}");
    }
}

#[test]
fn copes_with_flat_very_short_and_very_few_series() {
    let flat =
        edited(&waves(1, 9, 2, |_| 20), |series| (0..9).for_each(|case| series.case_mut(case).fill(0.1)));
    let hollow = edited(&waves(1, 9, 2, |_| 20), |series| series.channel_mut(4, 0).fill(f32::NAN));
    let sets =
        [flat, hollow, waves(1, 9, 2, |_| 1), waves(1, 9, 2, |case| 1 + case), waves(1, 2, 2, |_| 200)];
    for recipe in recipes() {
        for train in &sets {
            let model = fit(&recipe, train, &on_cpu(0));
            sets.iter().for_each(|test| drop(predict(&model, test, &on_cpu(0))));
        }
    }
}

#[test]
fn a_class_with_one_case_is_learned_and_cross_validated() {
    let train = waves(1, 30, 1, |_| 48).select(&[0, 1, 2, 3, 4, 6, 7, 9, 10]);
    for recipe in able_recipes() {
        assert_eq!(accuracy(&recipe, &train, &train.select(&[2])), 1.0, "{recipe:?}");
        let evaluation =
            block_on(Evaluate::new(recipe).run(&train.clone().into(), &on_cpu(0))).unwrap().evaluation;
        assert_eq!(evaluation.scores.per_class[2].recall, Some(0.0));
    }
}

/// Runs tasks last to first and through their encoding, as a pool of web workers might.
struct Backwards;

#[async_trait(?Send)]
impl Pool for Backwards {
    async fn run(&self, batch: Batch<'_>) -> Result<()> {
        let runner = work_kind(batch.kind)?.open(&batch.shared)?;
        while let tasks = batch.tasks.collect::<Vec<_>>()
            && !tasks.is_empty()
        {
            tasks.iter().rev().try_for_each(|(index, task)| (batch.deliver)(*index, &runner(task)?))?;
        }
        Ok(())
    }
}

#[test]
fn a_seed_gives_the_same_result_on_any_threads_or_workers() {
    let (train, test) = (waves(1, 40, 2, |_| 30), waves(2, 300, 2, |_| 30));
    for recipe in recipes() {
        let result = |job: Job| {
            let model = fit(&recipe, &train, &job);
            (model.save(), predict(&model, &test, &job))
        };
        let on_threads = |threads| {
            rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap()
                .install(|| result(on_cpu(5)))
        };
        let expected = on_threads(1);
        assert!(
            on_threads(5) == expected && result(on_cpu(5).with_pool(Rc::new(Backwards))) == expected,
            "{recipe:?}"
        );
    }
}

#[test]
fn a_case_is_predicted_alike_alone_and_in_company() {
    let (train, test, job) = (waves(1, 21, 2, |_| 30), waves(2, 20, 2, |case| 5 + 3 * case), on_cpu(0));
    for recipe in recipes() {
        let model = fit(&recipe, &train, &job);
        for (case, together) in predict(&model, &test, &job).probabilities.iter().enumerate() {
            let alone = predict(&model, &test.select(&[case]), &job).probabilities.remove(0);
            assert!(alone.iter().zip(together).all(|(a, b)| (a - b).abs() < 1e-6), "{recipe:?}");
        }
    }
}

#[test]
fn every_choice_survives_saving_and_reloading() {
    let (train, test, job) = (waves(1, 12, 3, |case| 20 + case), waves(2, 9, 3, |_| 25), on_cpu(0));
    for (recipe, spec) in recipes().zip(SPECS) {
        for param in params(spec) {
            let ParamKind::Choice { options, .. } = param.kind else { continue };
            for option in options {
                let model = fit(&recipe.clone().set(param.key, option), &train, &job);
                let reloaded = Model::load(&model.save()).unwrap();
                assert_eq!(predict(&reloaded, &test, &job), predict(&model, &test, &job));
                assert!(reloaded.save() == model.save());
            }
        }
    }
}

#[test]
fn a_damaged_or_newer_file_is_refused() {
    for recipe in recipes() {
        let bytes = fit(&recipe, &waves(1, 9, 2, |_| 20), &on_cpu(0)).save();
        let refusal = |bytes: &[u8]| Model::load(bytes).err().expect("a refusal").to_string();
        assert!(refusal(&bytes[..bytes.len() - 1]).contains("damaged"));
        assert!(refusal(b"@data\n1,2,3:a").contains("not a Serilab model"));
        let changed = |at: usize, byte: u8| [&bytes[..at], &[byte], &bytes[at + 1..]].concat();
        assert!(refusal(&changed(bytes.len() - 2, !bytes[bytes.len() - 2])).contains("checksum"));
        let after =
            |text: &[u8]| bytes.windows(text.len()).position(|window| window == text).unwrap() + text.len();
        assert!(refusal(&changed(after(b"version\\\":"), b'9')).contains("newer"));
        assert!(refusal(&changed(after(b"classes\\\":[\\\""), b'z')).contains("checksum"));
    }
}

#[test]
fn test_data_never_reaches_the_model() {
    for recipe in recipes() {
        let model = |test| {
            let request =
                Evaluate { keep_model: true, ..Evaluate::new(recipe.clone().set("normalize", "train")) };
            let problem = Problem { data: waves(1, 12, 2, |_| 20), test };
            let SavedModel { card, bytes, .. } =
                block_on(request.run(&problem, &on_cpu(0))).unwrap().model.unwrap();
            let arrays = bytes[8 + u64::from_le_bytes(bytes[..8].try_into().unwrap()) as usize..].to_vec();
            (ModelCard { validation: None, ..card }, arrays)
        };
        assert!(model(Some(waves(2, 30, 2, |_| 50))) == model(None), "{recipe:?}");
    }
}

#[test]
fn reports_rising_progress_and_stops_when_cancelled() {
    let problem = Problem::from(waves(1, 20, 1, |_| 20));
    for recipe in recipes() {
        let (sender, fractions) = std::sync::mpsc::channel();
        let job = on_cpu(0).with_progress(move |progress| sender.send(progress.fraction).unwrap());
        block_on(Evaluate::new(recipe.clone()).run(&problem, &job)).unwrap();
        let fractions: Vec<f64> = fractions.try_iter().collect();
        assert!(
            fractions.windows(2).all(|pair| pair[1] > pair[0] - 1e-9)
                && fractions[fractions.len() - 1] > 0.999
        );
        job.canceller().cancel();
        assert_eq!(
            block_on(Evaluate::new(recipe).run(&problem, &job)).unwrap_err().kind,
            ErrorKind::Cancelled
        );
    }
}
