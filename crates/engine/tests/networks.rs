//! What networks do beyond other methods: schedules, stopping, resuming and devices.

mod support;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use pollster::block_on;
use serilab_core::{Checkpoints, Dataset, Device, Job, Labels, News, Series, Tensors};
use serilab_engine::{Estimate, Evaluate, Model, Problem, Recipe, Request, SPECS};
use serilab_formats::container::Container;
use support::waves;

fn on_cpu() -> Job {
    Job::new(3).with_device(Device::Cpu)
}

fn fit(recipe: &Recipe, data: &Dataset, job: &Job) -> Model {
    block_on(Model::fit(recipe, data, job)).unwrap()
}

fn probabilities(model: &Model, data: &Dataset, job: &Job) -> Vec<f64> {
    block_on(model.predict(data, job)).unwrap().probabilities.concat()
}

/// Labels that the waves say nothing about, so that a network can only learn them by heart.
fn noise(cases: usize) -> Dataset {
    let labels = Labels::new((0..cases).map(|case| Some((case / 3 % 2).to_string())));
    Dataset::new("noise", Series::clone(waves(1, cases, 2, |_| 30).series()), labels)
}

fn stopping_at(job: Job, fraction: f64) -> Job {
    let stop = job.canceller();
    job.with_progress(move |progress| _ = (progress.fraction >= fraction).then(|| stop.stop()))
}

#[test]
fn the_best_epoch_is_kept_and_patience_ends_the_run() {
    let (data, recipe) = (noise(60), Recipe::new("cnn").set("validation", 0.3));
    let early = fit(&recipe.clone().set("patience", 5), &data, &on_cpu());
    let history = early.account().histories.remove(0);
    let (kept, losses) =
        (history.kept.unwrap(), history.epochs.iter().map(|epoch| epoch.validation.unwrap().loss));
    assert_eq!(losses.reduce(f32::min), Some(history.epochs[kept].validation.unwrap().loss));
    assert_eq!(history.epochs.len(), kept + 6);
    let ended_there = fit(&recipe.set("epochs", kept + 1).set("keep", "last"), &data, &on_cpu());
    assert_eq!(probabilities(&early, &data, &on_cpu()), probabilities(&ended_there, &data, &on_cpu()));
}

#[test]
fn cases_set_aside_are_not_learned_from() {
    let recipe = Recipe::new("cnn").set("validation", 0.5).set("epochs", 120).set("plateau", 0);
    let last = *fit(&recipe, &noise(120), &on_cpu()).account().histories[0].epochs.last().unwrap();
    assert!(last.training.accuracy > 0.95 && last.validation.unwrap().accuracy < 0.7, "{last:?}");

    let data = noise(12);
    let group_per_class = data.clone().with_groups(Some(data.labels().clone()));
    let refusal = block_on(Model::fit(&recipe, &group_per_class, &on_cpu())).err().unwrap();
    assert!(refusal.fix.contains("`validation`"), "{refusal}");
}

#[test]
fn every_epoch_is_told_as_it_ends_and_members_differ() {
    let (sender, news) = std::sync::mpsc::channel();
    let job = on_cpu().with_news(move |news| sender.send(news).unwrap());
    let histories =
        fit(&Recipe::new("lstm").set("epochs", 9).set("members", 2), &noise(20), &job).account().histories;
    let mut told = vec![Vec::new(); 2];
    for news in news.try_iter() {
        if let News::Learned(member, epochs) = news {
            told[member].extend(epochs);
        }
    }
    assert!(
        told.iter().eq(histories.iter().map(|history| &history.epochs))
            && told[0].len() == 9
            && told[0] != told[1]
    );
}

#[derive(Default)]
struct Shelf(Mutex<BTreeMap<String, Vec<u8>>>);
const BOX: Container = Container { kind: "test", version: 1 };

impl Checkpoints for Shelf {
    fn load(&self, key: &str) -> Option<Tensors> {
        Some(BOX.unpack::<u8>(self.0.lock().unwrap().get(key)?).unwrap().1)
    }

    fn offer(&self, key: &str, _: bool, state: &dyn Fn() -> Tensors) {
        self.0.lock().unwrap().insert(key.to_owned(), BOX.pack(&0, &state()));
    }
}

#[test]
fn a_run_that_is_stopped_and_resumed_ends_as_a_straight_one() {
    let data = noise(40);
    for method in ["lstm", "resnet", "lite-diverse"] {
        let recipe =
            Recipe::new(method).set("epochs", 30).set("batch", 7).set("members", 2).set("validation", 0.2);
        let (straight, shelf) = (fit(&recipe, &data, &on_cpu()), Arc::new(Shelf::default()));
        let job = || on_cpu().with_checkpoints(shelf.clone());
        for fraction in [1e-9, 0.02] {
            let stopped = fit(&recipe, &data, &stopping_at(job(), fraction)).account();
            assert!(stopped.partial && stopped.notes.concat().contains("Stopped"), "{stopped:?}");
        }
        for _ in ["unfinished", "finished"] {
            let resumed = fit(&recipe, &data, &job());
            assert!(
                resumed.save() == straight.save()
                    && resumed.account().histories == straight.account().histories
            );
            assert!(resumed.account().notes.concat().contains("Resumed") && !resumed.account().partial);
        }
        for (recipe, data) in [(recipe.clone().set("rate", 0.002), &data), (recipe.clone(), &noise(41))] {
            assert!(
                !fit(&recipe, data, &stopping_at(job(), 0.0)).account().notes.concat().contains("Resumed")
            );
        }
    }
}

#[test]
fn a_stop_keeps_the_best_epoch_so_far() {
    let (data, recipe) = (noise(30), Recipe::new("cnn").set("validation", 0.3).set("epochs", 2_000));
    let stopped = fit(&recipe, &data, &stopping_at(on_cpu(), 0.01));
    let epochs = stopped.account().histories[0].epochs.len();
    assert!((20..500).contains(&epochs));
    let shorter = fit(&recipe.set("epochs", epochs), &data, &on_cpu());
    assert_eq!(probabilities(&stopped, &data, &on_cpu()), probabilities(&shorter, &data, &on_cpu()));
}

#[test]
fn a_stopped_cross_validation_scores_only_its_finished_folds() {
    let problem = Problem::from(waves(1, 30, 1, |_| 30));
    let run = |job: Job| {
        let request = Evaluate { keep_model: true, ..Evaluate::new(Recipe::new("cnn").set("epochs", 300)) };
        block_on(request.run(&problem, &job)).unwrap()
    };
    let whole = run(on_cpu()).evaluation;
    for (fraction, cases) in [(0.34, 12), (0.84, 30)] {
        let stopped = run(stopping_at(on_cpu(), fraction));
        let evaluation = stopped.evaluation;
        assert!(evaluation.partial && evaluation.outcomes.len() == cases && evaluation.scores.cases == cases);
        assert!(evaluation.outcomes.iter().all(|outcome| *outcome == whole.outcomes[outcome.case]));
        assert_eq!(
            (stopped.model.unwrap().card.training_cases, evaluation.histories[0].epochs.len()),
            (24, 300)
        );
        assert_eq!(whole.mcnemar(&evaluation), 1.0);
    }
}

#[test]
fn an_overflow_names_its_likely_cause() {
    let series = waves(1, 12, 2, |_| 30).series().clone();
    let huge = Series::from_fn([12, 2, 30], |case, channel, step| 5e13 * series.channel(case, channel)[step]);
    let data = Dataset::new("huge", huge, noise(12).labels().clone());
    let refusal = |recipe: Recipe| block_on(Model::fit(&recipe, &data, &on_cpu())).err().unwrap().to_string();
    let unscaled = refusal(Recipe::new("cnn").set("normalize", "none").set("rate", 10));
    assert!(unscaled.contains("NaN") && unscaled.contains("`normalize`"), "{unscaled}");
    let hasty = refusal(Recipe::new("cnn").set("rate", 1e6));
    assert!(hasty.contains("NaN") && hasty.contains("`rate`"), "{hasty}");
}

#[test]
fn a_network_too_large_for_memory_is_refused_with_a_batch_that_fits() {
    let recipe = Recipe::new("transformer").set("preset", "study");
    let refusal = block_on(Model::fit(&recipe, &waves(1, 40, 1, |_| 2_000), &on_cpu())).err().unwrap();
    assert!(refusal.problem.contains("GB") && refusal.fix.starts_with("Set `batch` to"), "{refusal}");
}

#[test]
fn a_preset_changes_defaults_and_gives_way_to_settings() {
    let recipe = Recipe::new("inceptiontime").set("preset", "Study").set("batch", 8).complete().unwrap();
    let settings = ["epochs", "members", "batch", "normalize"].map(|key| recipe.settings[key].as_str());
    assert_eq!(settings, ["200", "1", "8", "step"]);
    assert_eq!(recipe.changes(), ["batch=8", "preset=study"]);
    assert_eq!(Recipe::new("inceptiontime").complete().unwrap().settings["members"], "5");
    for spec in SPECS {
        spec.presets
            .iter()
            .for_each(|preset| drop(Recipe::new(spec.id).set("preset", preset.name).check().unwrap()));
    }
}

#[test]
fn an_estimate_does_not_wait_for_the_run() {
    let recipe = Recipe::new("resnet").set("epochs", 100_000);
    let start = std::time::Instant::now();
    let seconds = block_on(Estimate { recipe, fits: 1 }.run(&noise(40).into(), &on_cpu())).unwrap();
    assert!(seconds > 20.0 * start.elapsed().as_secs_f64(), "{seconds}");
}

/// Needs a driver, for which one in software will do.
#[cfg(feature = "gpu")]
#[test]
fn every_network_learns_on_a_gpu_as_on_the_cpu() {
    let (data, on_gpu) = (waves(1, 6, 2, |_| 12), on_cpu().with_device(Device::Gpu));
    let recipes = SPECS.into_iter().filter(|spec| spec.network).map(|spec| Recipe::new(spec.id));
    for recipe in recipes
        .chain([Recipe::new("transformer").set("preset", "study"), Recipe::new("lite").set("layout", "lite")])
    {
        let recipe_is_diverse = recipe.method == "lite-diverse";
        let recipe =
            recipe.set("epochs", 3).set("members", 1 + usize::from(recipe_is_diverse)).set("rate", 1e-4);
        let models = [&on_cpu(), &on_gpu].map(|job| fit(&recipe, &data, job));
        let [cpu, gpu] = models.each_ref().map(Model::account);
        let device = gpu.device.unwrap();
        assert!(device.starts_with("GPU") && gpu.notes.is_empty(), "{recipe:?}: {:?}", gpu.notes);
        for (cpu, gpu) in
            cpu.histories.iter().zip(&gpu.histories).flat_map(|(cpu, gpu)| cpu.epochs.iter().zip(&gpu.epochs))
        {
            assert!(
                (cpu.penalty.unwrap_or(1.0) / gpu.penalty.unwrap_or(1.0) - 1.0).abs() < 1e-2,
                "{cpu:?} and {gpu:?}"
            );
            assert!((cpu.training.loss - gpu.training.loss).abs() < 2e-3, "{recipe:?}: {cpu:?} and {gpu:?}");
        }
        for model in models.map(|model| Model::load(&model.save()).unwrap()) {
            let [cpu, gpu] = [&on_cpu(), &on_gpu].map(|job| probabilities(&model, &data, job));
            assert!(cpu.iter().zip(gpu).all(|(cpu, gpu)| (cpu - gpu).abs() < 1e-4), "{recipe:?}");
        }
        let is_emulated =
            ["llvmpipe", "SwiftShader", "Basic Render"].iter().any(|name| device.contains(name));
        let chosen = fit(&recipe, &data, &Job::new(0)).account().device.unwrap();
        assert_eq!(chosen == "CPU", is_emulated || recipe.method.contains("lstm"), "{recipe:?} on {chosen}");
    }
}
