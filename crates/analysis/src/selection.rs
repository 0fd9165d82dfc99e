//! Keeping only some channels or steps, as a step of any method's pipeline.

use serilab_core::{Error, Job, Param, ParamKind, Params, Result, Tensors};

use crate::elbow::{Elbow, Rule};
use crate::evidence::Evidence;
use crate::prototypes::Prototype;
use crate::{ClassMoments, Sample, character, information, relevant};

pub const CHANNELS: Param = Param {
    key: "select_channels",
    title: "Select channels",
    help: "`significant` keeps those that differ between classes by more than chance. `pairwise` and `sum` \
           keep those above the elbow in the distances between prototypes, which depends on the channels' \
           units.",
    kind: ParamKind::Choice { default: "none", options: &["none", "significant", "pairwise", "sum"] },
};
pub const PROTOTYPE: Param = Param {
    key: "prototype",
    title: "Class prototype",
    help: "What stands for a class in the elbow. `median` and `mad` (a clipped mean) resist odd cases.",
    kind: ParamKind::Choice { default: "mean", options: &["mean", "median", "mad"] },
};
pub const FEATURES: Param = Param {
    key: "select_features",
    title: "Select steps (features)",
    help: "Keeps the steps at which some channel scores high: `f-test` for different means, `mi` (mutual \
           information) for any difference.",
    kind: ParamKind::Choice { default: "none", options: &["none", "f-test", "mi"] },
};
pub const THRESHOLD: Param = Param {
    key: "threshold",
    title: "Threshold for steps",
    help: "A step is relevant if it scores more than this fraction of the best.",
    kind: ParamKind::Number { default: 0.5, min: 0.0, max: 0.99 },
};
pub const PARAMS: [Param; 4] = [CHANNELS, PROTOTYPE, FEATURES, THRESHOLD];

pub fn prototype(params: &Params) -> Prototype {
    match params.choice(PROTOTYPE.key) {
        "median" => Prototype::Median,
        "mad" => Prototype::Mad,
        _ => Prototype::Mean,
    }
}

pub fn rule(name: &str) -> Rule {
    if name == "sum" { Rule::Sum } else { Rule::Pairwise }
}

/// Whether the setting for [`CHANNELS`] or [`FEATURES`] asks the pipeline for a selection. With `auto` the method selects.
pub fn is_on(params: &Params, which: Param) -> bool {
    selects(params.choice(which.key))
}

pub fn selects(choice: &str) -> bool {
    !matches!(choice, "none" | "auto")
}

/// The channels to keep, in order. All of them, if the data speaks for none.
pub fn channels(params: &Params, sample: &Sample) -> Vec<usize> {
    let kept = match params.choice(CHANNELS.key) {
        "significant" => significant(sample),
        name => {
            let members = sample.members();
            let present: Vec<usize> =
                (0..sample.classes).filter(|&class| !members[class].is_empty()).collect();
            Elbow::new(rule(name), &prototype(params).of(sample), &present, sample.channels()).kept
        }
    };
    or_all(kept, sample.channels())
}

/// The channels that differ between classes by more than chance.
pub fn significant(sample: &Sample) -> Vec<usize> {
    let evidence = evidence(sample);
    (0..evidence.len()).filter(|&channel| evidence[channel].is_significant()).collect()
}

/// Every channel, from that with the most evidence of a difference between classes.
pub fn by_evidence(sample: &Sample) -> Vec<usize> {
    crate::ranked(&evidence(sample).iter().map(|channel| channel.score).collect::<Vec<_>>())
}

fn evidence(sample: &Sample) -> Vec<Evidence> {
    Evidence::of(sample, &ClassMoments::of(sample), character::table(&sample.series).view())
}

/// The steps to keep, in order. Each cell is scored on its own, since pooling channels can cancel a difference.
pub async fn steps(params: &Params, sample: &Sample, job: &Job) -> Result<Vec<usize>> {
    let steps = sample.steps();
    let best_of_channels = |cells: &[f64]| {
        (0..steps)
            .map(|step| cells[step..].iter().step_by(steps).copied().fold(0.0, f64::max))
            .collect::<Vec<_>>()
    };
    let scores = match params.choice(FEATURES.key) {
        "mi" => best_of_channels(&information::of_cells(sample, job).await?),
        _ => {
            let anova = ClassMoments::of(sample).anova();
            best_of_channels(&anova.shares).into_iter().map(|share| anova.score(share)).collect()
        }
    };
    Ok(or_all(relevant(&scores, params.number(THRESHOLD.key)), steps))
}

fn or_all(kept: Vec<usize>, total: usize) -> Vec<usize> {
    if kept.is_empty() { (0..total).collect() } else { kept }
}

/// Stores what the setting `which` chose.
pub fn save(tensors: &mut Tensors, which: Param, kept: Option<&[usize]>) {
    if let Some(kept) = kept {
        tensors.put(which.key, kept.iter().map(|&index| index as u32).collect());
    }
}

/// What the setting `which` chose out of `total`, if it is on.
pub fn load(
    tensors: &mut Tensors,
    params: &Params,
    which: Param,
    total: usize,
) -> Result<Option<Vec<usize>>> {
    if !is_on(params, which) {
        return Ok(None);
    }
    load_kept(tensors, which, total).map(Some)
}

pub fn load_kept(tensors: &mut Tensors, which: Param, total: usize) -> Result<Vec<usize>> {
    let kept: Vec<usize> = tensors.take::<u32>(which.key)?.into_iter().map(|index| index as usize).collect();
    let is_possible = kept.is_sorted_by(|a, b| a < b) && kept.last().is_some_and(|&last| last < total);
    is_possible.then_some(kept).ok_or_else(|| Error::damaged("its selection is impossible"))
}
