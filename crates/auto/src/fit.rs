//! Training the members of a plan one after another, with an answer after each.

use ndarray::Array2;
use serilab_core::folds::stratified;
use serilab_core::order::sorted;
use serilab_core::{
    Account, Classifier, ErrorKind, Ingredient, Interim, Job, News, Params, Result, Training,
};
use serilab_methods::forest::{Forest, Growth};
use serilab_methods::gram::Triangle;
use serilab_methods::linear::{HeldOut, Linear, Split};
use serilab_methods::ridge::{self, Design, Solution};
use serilab_methods::transform::Transform;

use crate::EFFORT;
use crate::member::Family;
use crate::mix::Mix;
use crate::plan::{Plan, Shape, Step, Woods};
use crate::stack::Stack;
use crate::view::View;

const TREES: (&str, f64) = ("QUANT's trees", 1.0);
const JOINT: (&str, f64) = ("All patterns weighed together", 3.0);
/// Each tree leaves out one of these.
const FOLDS: usize = 10;
const SMALLER: &str = "Set `effort` to `quick`, choose `minirocket`, or use fewer cases.";

struct Member {
    /// With its prior weight.
    title: (&'static str, f64),
    held_out: HeldOut,
    model: Model,
}

enum Model {
    /// With its features and what their products are multiplied by in the joint head, if it has a share there.
    Linear(Linear, Option<(Design, f64)>),
    Trees(Forest),
    Joint(Solution),
}

pub async fn fit(params: &Params, train: &Training, job: &Job) -> Result<Box<dyn Classifier>> {
    let plan = |train: &Training| {
        let shape = Shape::of(&train.series);
        let plan = Plan::new(params.choice(EFFORT.key), crate::scale(params), shape);
        (plan.bytes(shape, train.classes), plan)
    };
    // The view may be one more copy of the cases.
    let job = job.holding(train.series.bytes(), "the automatic method", SMALLER)?;
    job.holding(plan(train).0, "the automatic method", SMALLER)?;
    let [choosing, job] = job.split([1.0, 11.0]);
    let (view, mut notes) =
        View::choose(params, train, &choosing.stage("Trying scalings and channels")).await?;
    let train = &view.of(train);
    let plan = plan(train).1;

    let (mut members, mut joint, mut stack) = (Vec::new(), None, None);
    let costs: Vec<f64> = plan.steps.iter().map(|&(_, cost)| cost).collect();
    for (&(step, _), part) in plan.steps.iter().zip(job.split_by(&costs)) {
        let part = if members.is_empty() { part } else { part.dispensable() };
        let member = match step {
            Step::Linear(family) => linear(family, plan.size, &mut joint, train, part).await,
            Step::Trees(woods) => trees(woods, train, &part.stage(TREES.0)).await,
            Step::Joint => {
                together(joint.take().expect("a family has a share"), train, &part.stage(JOINT.0)).await
            }
        };
        match member {
            Err(error) if error.kind == ErrorKind::Cancelled && !members.is_empty() => break,
            member => members.push(member?),
        }
        let (held_out, priors): (Vec<_>, Vec<_>) =
            members.iter().map(|member| (&member.held_out, member.title.1)).unzip();
        let accuracy = stack.insert(Stack::fit(&held_out, &priors, train)).accuracies.last().copied();
        job.meter().tell(News::Interim(Interim {
            accuracy,
            members: members.len(),
            planned: plan.steps.len(),
        }));
    }
    // A stop ends here with what there is, and a cancellation does not.
    job.meter().check()?;
    job.meter().report(1.0);
    let partial = members.len() < plan.steps.len();
    notes.extend(
        partial.then(|| format!("Stopped early, with {} of {} methods.", members.len(), plan.steps.len())),
    );
    let account = Account { partial, channels: view.channels.clone(), notes, ..Account::default() };
    let mut mix = Mix { view, heads: Vec::new(), forest: None, classes: train.classes, account };
    fold(members, &stack.expect("the first member cannot be stopped"), &mut mix);
    Ok(Box::new(mix))
}

async fn linear(
    family: Family,
    size: f64,
    joint: &mut Option<Triangle>,
    train: &Training,
    job: Job,
) -> Result<Member> {
    let (profile, (scaling, penalties), cases) = (family.profile(), family.head(), train.targets.len());
    let (title, job) = ((profile.name, profile.prior), job.stage(profile.name));
    job.meter().check()?;
    let transform = family.draw(size, &train.series, job.seed());
    if profile.share == 0.0 {
        let (linear, held_out) = Linear::fit(transform, (scaling, penalties), train, &job).await?;
        return Ok(Member { title, held_out, model: Model::Linear(linear, None) });
    }
    let [measuring, solving] =
        job.split([Design::cost(&transform, &train.series), penalties.cost(cases, cases)]);
    let (design, gram) = Design::measure(transform, scaling, &train.series, false, &measuring).await?;
    let factor = Some(profile.share / gram.trace()).filter(|factor| factor.is_finite()).unwrap_or(0.0);
    joint.get_or_insert_with(|| Triangle::zeros(cases)).add(factor, &gram);
    let (solution, held_out) = ridge::solve(gram, None, penalties, train, &solving).await?;
    let model = Model::Linear(design.linear(&solution), Some((design, factor)));
    Ok(Member { title, held_out, model })
}

async fn together(gram: Triangle, train: &Training, job: &Job) -> Result<Member> {
    let (solution, held_out) = ridge::solve(gram, None, Family::MultiRocket.head().1, train, job).await?;
    Ok(Member { title: JOINT, held_out, model: Model::Joint(solution) })
}

async fn trees(woods: Woods, train: &Training, job: &Job) -> Result<Member> {
    let cases = Split::new(train, job.seed()).sample(woods.cases);
    let sample = train.select(&cases);
    let folds = stratified(&sample.targets, sample.inner_units(), FOLDS, job.seed());
    let growth = Growth {
        trees: woods.trees,
        tries: woods.tries,
        folds: if folds.len() > 1 { folds } else { Vec::new() },
    };
    let (forest, shares) = Forest::fit(Transform::Intervals(woods.intervals), growth, &sample, job).await?;
    let mut held_out = Array2::from_elem((train.targets.len(), train.classes), f64::NAN);
    shares.indexed_iter().for_each(|((row, class), &share)| held_out[(cases[row], class)] = share);
    Ok(Member { title: TREES, held_out, model: Model::Trees(forest) })
}

/// Scores add, so the joint head and all weights fold into the families' own heads.
fn fold(mut members: Vec<Member>, stack: &Stack, mix: &mut Mix) {
    let ingredient = |(index, member): (usize, &Member)| Ingredient {
        name: member.title.0.to_owned(),
        weight: stack.shares[index],
        accuracy: stack.accuracies.get(index).copied(),
    };
    mix.account.mix =
        sorted(members.iter().enumerate().map(ingredient).collect(), |a, b| b.weight.total_cmp(&a.weight));
    let last_factor = stack.factors[members.len() - 1];
    let joint = members.pop_if(|member| matches!(member.model, Model::Joint(_))).map(|member| member.model);
    for (member, &factor) in members.into_iter().zip(&stack.factors) {
        match member.model {
            Model::Linear(mut linear, share) => {
                linear.multiply(factor);
                if let (Some(Model::Joint(solution)), Some((design, share))) = (&joint, share) {
                    // The first family carries the joint head's intercepts.
                    let carried = if mix.heads.is_empty() { last_factor } else { 0.0 };
                    linear.add(&design.linear(&solution.scaled(last_factor * share, carried)));
                }
                mix.heads.push(linear);
            }
            Model::Trees(forest) => mix.forest = Some((forest, factor)),
            Model::Joint(_) => unreachable!("the joint head comes last"),
        }
    }
}
