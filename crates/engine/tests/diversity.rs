//! Ensembles whose members learn in turn.

mod support;

use pollster::block_on;
use serilab_core::{Device, Job};
use serilab_engine::{Evaluate, Evaluation, Model, Problem, Recipe};
use support::waves;

fn run(recipe: Recipe, job: Job) -> (Evaluation, Model) {
    let problem = Problem { data: waves(1, 18, 1, |_| 60), test: Some(waves(2, 30, 1, |_| 60)) };
    block_on(Evaluate::new(recipe).after(&[], &problem, &job.with_device(Device::Cpu))).unwrap()
}

fn diverse(epochs: usize) -> Recipe {
    Recipe::new("lite-diverse").set("epochs", epochs).set("members", 3)
}

#[test]
fn the_defaults_are_the_published_settings() {
    let settings = Recipe::new("lite-diverse").complete().unwrap().settings;
    let keys = [
        "epochs",
        "batch",
        "rate",
        "factor",
        "plateau",
        "floor",
        "task_weight",
        "penalty_weight",
        "scale",
        "seeds",
        "members",
    ];
    let published =
        ["1500", "64", "0.001", "0.5", "50", "0.0001", "0.8", "0.2", "40", "37,5639,8976,8859,9876", "5"];
    assert_eq!(keys.map(|key| settings[key].as_str()), published);
}

#[test]
fn later_members_are_less_alike_than_plain_ones_from_the_same_start() {
    let recipe = diverse(200).complete().unwrap();
    let [plain, diverse] = [recipe.twin().unwrap(), recipe].map(|recipe| run(recipe, Job::new(0)).0);
    assert!(plain.histories[0] == diverse.histories[0] && diverse.scores.accuracy > 0.9);
    let [plain_start, diverse_start] = [&plain, &diverse].map(|run| run.histories[1].epochs[0]);
    assert_eq!((plain_start.training, plain_start.penalty), (diverse_start.training, None));
    let [plain, diverse] = [plain, diverse].map(|run| run.members.mean_similarity(3).unwrap());
    assert!(diverse < 0.95 * plain, "{diverse} against {plain}");
}

#[test]
fn a_short_run_keeps_a_late_epoch_of_each_later_member() {
    for (epochs, first) in [(1, 0), (2, 1), (15, 11), (30, 22)] {
        // So high a rate makes the loss jump, and an early epoch the best of all.
        let histories = run(diverse(epochs).set("rate", 0.5), Job::new(0)).0.histories;
        for history in &histories[1..] {
            let least = history.epochs[first..].iter().map(|epoch| epoch.training.loss).reduce(f32::min);
            assert!(
                history.kept >= Some(first)
                    && Some(history.epochs[history.kept.unwrap()].training.loss) == least
            );
        }
    }
}

#[test]
fn a_member_follows_its_own_seed() {
    let history = |seeds: &str, member: usize| {
        run(Recipe::new("lite").set("epochs", 2).set("members", 3).set("seeds", seeds), Job::new(0))
            .0
            .histories
            .remove(member)
    };
    assert!(
        history("5,6", 1) == history("6", 0)
            && history("5,6", 0) != history("6", 0)
            && history("6", 1) != history("6", 2)
    );
}

#[test]
fn a_stop_drops_a_later_member_that_has_not_qualified() {
    let job = Job::new(0);
    let stop = job.canceller();
    let (stopped, model) = run(
        diverse(200),
        job.with_progress(move |progress| _ = (progress.fraction > 0.335).then(|| stop.stop())),
    );
    assert!(stopped.partial && stopped.notes.concat().contains("1 of 3 members"), "{:?}", stopped.notes);
    let (reloaded, alone) =
        (Model::load(&model.save()).unwrap(), run(diverse(200).set("members", 1), Job::new(0)).0);
    assert!(
        reloaded.card().partial
            && reloaded.card().recipe == alone.recipe
            && stopped.outcomes == alone.outcomes
    );
}
