//! QUANT (Dempster et al. 2024): quantiles of intervals, and extra trees.

mod intervals;

use async_trait::async_trait;
use ndarray::Array2;
use serilab_core::{
    Accepts, Classifier, Job, Keeps, Method, Param, ParamKind, Params, Result, Series, Spec, Tensors,
    Training,
};

pub use intervals::Intervals;

use crate::forest::{self, Forest, Growth};
use crate::transform::Transform;

const TREES: Param = Param {
    key: "trees",
    title: "Trees",
    help: "How many decision trees vote.",
    kind: ParamKind::Integer { default: 200, min: 1, max: 10_000 },
};
const DEPTH: Param = Param {
    key: "depth",
    title: "Interval sizes (depth)",
    help: "How many sizes of interval to use: the whole case, its halves, its quarters and so on.",
    kind: ParamKind::Integer { default: 6, min: 1, max: Intervals::MOST_DEPTH },
};
const DIVISOR: Param = Param {
    key: "divisor",
    title: "Steps per quantile (divisor)",
    help: "An interval gives one quantile for this many of its steps. More is faster and coarser.",
    kind: ParamKind::Integer { default: 4, min: 1, max: 100_000 },
};

pub const METHOD: Method = Method {
    spec: &Spec {
        id: "quant",
        title: "QUANT",
        summary: "Decision trees on the spread of values in each stretch of time and of the spectrum. Good where \
                  level, timing or frequency tells the classes apart.",
        credit: "Dempster, Schmidt and Webb (2024)",
        params: &[TREES, DEPTH, DIVISOR, crate::preprocess::UNSCALED],
        presets: &[],
        accepts: Accepts { multichannel: true, unequal_lengths: false },
        keeps: Keeps::Nothing,
        network: false,
    },
    fit: |params, train, job| Box::pin(fit(params, train, job)),
    load: |_, tensors, channels, classes| Ok(Box::new(Forest::load(tensors, channels, classes)?)),
    work: &forest::WORK,
};

async fn fit(params: &Params, train: &Training, job: &Job) -> Result<Box<dyn Classifier>> {
    let transform = Transform::Intervals(Intervals {
        channels: train.series.channels(),
        steps: train.series.length_range().1,
        depth: params.integer(DEPTH.key),
        divisor: params.integer(DIVISOR.key),
    });
    let growth = Growth {
        trees: params.integer(TREES.key),
        tries: (transform.features() / 10).max(1),
        folds: Vec::new(),
    };
    Ok(Box::new(Forest::fit(transform, growth, train, job).await?.0))
}

#[async_trait(?Send)]
impl Classifier for Forest {
    async fn probabilities(&self, series: &Series, job: &Job) -> Result<Array2<f64>> {
        self.shares(series, job).await
    }

    fn save(&self, tensors: &mut Tensors) {
        Forest::save(self, tensors);
    }
}
