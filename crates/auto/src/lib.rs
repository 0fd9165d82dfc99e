//! `auto`: members from different families, chosen from the data's shape and weighed on held-out training cases.

mod fit;
mod member;
mod mix;
mod plan;
mod stack;
mod view;

use serilab_analysis::selection;
use serilab_core::{Accepts, Keeps, Method, Param, ParamKind, Params, Spec};
use serilab_methods::{forest, linear, preprocess};

pub use mix::Mix;

/// The choice that leaves a setting to this method.
const AUTO: &str = "auto";

const EFFORT: Param = Param {
    key: "effort",
    title: "Effort",
    help: "`quick` takes about a third of the time and is a little less accurate. `thorough` takes up to three times \
           as long, for a score that varies less with the seed.",
    kind: ParamKind::Choice { default: "normal", options: &["quick", "normal", "thorough"] },
};

const KERNELS: Param = Param {
    key: "kernels",
    title: "Patterns (kernels)",
    help: "Scales how many random patterns each method measures. Fewer give a smaller and faster model.",
    kind: ParamKind::Integer { default: NORMAL_KERNELS, min: 1, max: 200_000 },
};
const NORMAL_KERNELS: usize = 10_000;

/// What `kernels` multiplies the size of every family by.
fn scale(params: &Params) -> f64 {
    params.integer(KERNELS.key) as f64 / NORMAL_KERNELS as f64
}

const NORMALIZE: Param = Param {
    help: "`auto` finds out whether the level and size of a case help. `series` removes them, so only shape counts. \
           `train` keeps them, scaling each channel by its training statistics. `step` does that for each step of \
           each channel. `none` keeps the values.",
    kind: ParamKind::Choice { default: AUTO, options: &[AUTO, "series", "train", "step", "none"] },
    ..preprocess::NORMALIZE
};

const CHANNELS: Param = Param {
    help: "`significant` keeps those that differ between classes by more than chance, and `auto` does so if that \
           clearly helps. `pairwise` and `sum` keep those above the elbow in the distances between prototypes.",
    kind: ParamKind::Choice { default: AUTO, options: &[AUTO, "none", "significant", "pairwise", "sum"] },
    ..selection::CHANNELS
};

pub const METHOD: Method = Method {
    spec: &Spec {
        id: AUTO,
        title: "Automatic",
        summary: "Trains several different fast methods and weighs them by how well they do on your training cases. \
                  The most accurate choice on most data.",
        credit: "the ROCKET family, QUANT, dilated shapelets (Guillaume et al. 2022) and WEASEL 2 (Schäfer and Leser 2023)",
        params: &[EFFORT, KERNELS, NORMALIZE, CHANNELS],
        presets: &[],
        accepts: Accepts { multichannel: true, unequal_lengths: true },
        keeps: Keeps::Pieces,
        network: false,
    },
    fit: |params, train, job| Box::pin(fit::fit(params, train, job)),
    load: |_, tensors, channels, classes| Ok(Box::new(mix::Mix::load(tensors, channels, classes)?)),
    work: &[
        linear::WORK[0],
        linear::WORK[1],
        linear::WORK[2],
        linear::WORK[3],
        forest::WORK[1],
        forest::WORK[2],
    ],
};
