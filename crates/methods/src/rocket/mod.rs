//! ROCKET (Dempster et al. 2020): random convolution kernels and a ridge classifier.

mod bank;

use serilab_core::{
    Accepts, Classifier, Job, Method, Param, ParamKind, Params, Result, Spec, Training, WorkKind,
};

pub use bank::Bank;

use crate::ridge;
use crate::transform::{Extract, Linear};

const KERNELS: Param = Param {
    key: "kernels",
    title: "Patterns (kernels)",
    help: "How many random patterns to measure. More are slower and a little more accurate.",
    kind: ParamKind::Integer { default: 10_000, min: 1, max: 200_000 },
};

pub const METHOD: Method = Method {
    spec: &Spec {
        id: "rocket",
        title: "ROCKET",
        summary: "Measures thousands of random patterns in each case and weighs them. Fast, and accurate on \
                  most data.",
        credit: "Dempster, Petitjean and Webb (2020)",
        params: &[KERNELS],
        presets: &[],
        accepts: Accepts { multichannel: true, unequal_lengths: true },
        keeps_training_data: false,
        network: false,
    },
    fit: |params, train, job| Box::pin(fit(params, train, job)),
    load: |params, tensors, channels, classes| {
        let bank = Bank::load(tensors, params.integer(KERNELS.key), channels)?;
        Ok(Box::new(Linear::load(bank, tensors, classes)?))
    },
    work: &[WorkKind::of::<Extract<Bank>>(), WorkKind::of::<Linear<Bank>>(), ridge::WORK[0], ridge::WORK[1]],
};

async fn fit(params: &Params, train: &Training, job: &Job) -> Result<Box<dyn Classifier>> {
    let (channels, (_, longest)) = (train.series.channels(), train.series.length_range());
    let bank = Bank::draw(params.integer(KERNELS.key), channels, longest, job.seed());
    Ok(Box::new(Linear::fit(bank, train, job).await?))
}
