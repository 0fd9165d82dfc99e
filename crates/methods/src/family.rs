//! The ROCKET family as methods: each draws a transform for the shared linear head.

use serilab_core::{Accepts, Job, Keeps, Method, Param, ParamKind, Params, Series, Spec, random};
use serilab_kernels::probes::{GROUP, Probe};

use crate::linear;
use crate::preprocess::UNSCALED;
use crate::probes::hydra;
use crate::probes::minirocket::Triples;
use crate::rocket::Bank;
use crate::transform::Transform;

const KERNELS: &str = "kernels";
const HYDRA_KERNELS: usize = 512;

const fn kernels(default: usize, help: &'static str) -> Param {
    Param {
        key: KERNELS,
        title: "Patterns (kernels)",
        help,
        kind: ParamKind::Integer { default, min: 1, max: 200_000 },
    }
}

const HELP: &str = "How many random patterns to measure. More are slower and a little more accurate.";

const SPEC: Spec = Spec {
    id: "rocket",
    title: "ROCKET",
    summary: "Measures thousands of random patterns in each case and weighs them. Fast, and accurate on most data.",
    credit: "Dempster, Petitjean and Webb (2020)",
    params: &[kernels(10_000, HELP)],
    presets: &[],
    accepts: Accepts { multichannel: true, unequal_lengths: true },
    keeps: Keeps::Nothing,
    network: false,
};

pub const ROCKET: Method = Method {
    spec: &SPEC,
    fit: |params, train, job| {
        let (channels, (_, longest)) = (train.series.channels(), train.series.length_range());
        let bank = Bank::draw(params.integer(KERNELS), channels, longest, job.seed());
        Box::pin(linear::fit(Transform::Rocket(bank), train, job))
    },
    load: linear::load,
    work: &linear::WORK,
};

pub const MINIROCKET: Method = Method {
    spec: &Spec {
        id: "minirocket",
        title: "MiniRocket",
        summary: "ROCKET with a small fixed set of patterns: as accurate, and the fastest on large data.",
        credit: "Dempster, Schmidt and Webb (2021)",
        params: &[kernels(10_000, HELP), UNSCALED],
        ..SPEC
    },
    fit: |params, train, job| {
        let triples = Triples { biases: params.integer(KERNELS), difference: false, multi: false };
        let probes = triples.draw(&train.series, &mut random(job.seed(), "minirocket", 0));
        Box::pin(linear::fit(Transform::Probes(probes), train, job))
    },
    ..ROCKET
};

pub const MULTIROCKET: Method = Method {
    spec: &Spec {
        id: "multirocket",
        title: "MultiRocket",
        summary: "MiniRocket that also measures how strongly, how long and where each pattern occurs, in the series \
                  and in its changes.",
        credit: "Tan, Dempster, Bergmeir and Webb (2022)",
        params: &[kernels(6_250, HELP), UNSCALED],
        ..SPEC
    },
    fit: |params, train, job| {
        Box::pin(linear::fit(Transform::Probes(multirocket(params, &train.series, job)), train, job))
    },
    ..ROCKET
};

pub const HYDRA: Method = Method {
    spec: &Spec {
        id: "hydra",
        title: "Hydra",
        summary: "Lets random patterns compete at every step and counts their wins. Good where it matters how often \
                  something happens.",
        credit: "Dempster, Schmidt and Webb (2023)",
        params: &[
            kernels(HYDRA_KERNELS, "How many random patterns compete at each time scale, in groups of 8."),
            UNSCALED,
        ],
        ..SPEC
    },
    fit: |params, train, job| {
        Box::pin(linear::fit(
            Transform::Probes(contests(params.integer(KERNELS), &train.series, job)),
            train,
            job,
        ))
    },
    ..ROCKET
};

pub const MULTIROCKET_HYDRA: Method = Method {
    spec: &Spec {
        id: "multirocket-hydra",
        title: "MultiRocket + Hydra",
        summary: "Weighs the measures of MultiRocket and Hydra together. The most accurate of the family.",
        credit: "Dempster, Schmidt and Webb (2023)",
        params: MULTIROCKET.spec.params,
        ..SPEC
    },
    fit: |params, train, job| {
        let mut probes = multirocket(params, &train.series, job);
        probes.append(&mut contests(HYDRA_KERNELS, &train.series, job));
        Box::pin(linear::fit(Transform::Probes(probes), train, job))
    },
    ..ROCKET
};

fn multirocket(params: &Params, series: &Series, job: &Job) -> Vec<Probe> {
    let draw = |difference: bool| {
        let triples = Triples { biases: params.integer(KERNELS), difference, multi: true };
        triples.draw(series, &mut random(job.seed(), "multirocket", difference.into()))
    };
    let mut probes = draw(false);
    probes.append(&mut draw(true));
    probes
}

fn contests(kernels: usize, series: &Series, job: &Job) -> Vec<Probe> {
    hydra::draw(kernels.div_ceil(GROUP), series, &mut random(job.seed(), "hydra", 0))
}
