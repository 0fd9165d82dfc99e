//! Nearest-neighbour classifiers, in lockstep or under dynamic time warping.

mod search;

use std::sync::Arc;

use async_trait::async_trait;
use ndarray::Array2;
use serilab_core::text::count;
use serilab_core::{
    Accepts, Classifier, Error, Job, Keeps, Method, Param, ParamKind, Params, Result, Series, Spec, Tensors,
    Training, WorkKind,
};

use search::{Metric, Search};

const K: Param = Param {
    key: "k",
    title: "Neighbours (k)",
    help: "How many of the closest training cases vote. Probabilities are their shares of the vote.",
    kind: ParamKind::Integer { default: 1, min: 1, max: 1_000 },
};
const WARP: Param = Param {
    key: "warp",
    title: "Furthest warp",
    help: "How far a moment may shift, as a fraction of the length. 1 sets no limit.",
    kind: ParamKind::Number { default: 0.1, min: 0.0, max: 1.0 },
};
const CHANNELS: Param = Param {
    key: "channels",
    title: "Channels",
    help: "`dependent` warps all channels together. `independent` warps each on its own and adds the \
           distances.",
    kind: ParamKind::Choice { default: "dependent", options: &["dependent", "independent"] },
};
const COST: Param = Param {
    key: "cost",
    title: "Cost of a difference",
    help: "`squared` stresses large differences. `absolute` is less swayed by spikes.",
    kind: ParamKind::Choice { default: "squared", options: &["squared", "absolute"] },
};

pub const DTW: Method = Method {
    spec: &Spec {
        id: "dtw",
        title: "Time warping (DTW)",
        summary: "Gives each case the class of the most similar training case, allowing for shifts in \
                  timing.",
        credit: "Sakoe and Chiba (1978); Shokoohi-Yekta et al. (2017); Herrmann and Webb (2021)",
        params: &[WARP, K, CHANNELS, COST],
        presets: &[],
        accepts: Accepts { multichannel: true, unequal_lengths: true },
        keeps: Keeps::Cases,
        network: false,
    },
    fit: |params, train, _| Box::pin(async { Neighbours::fit(params, warped(params), train) }),
    load: |params, tensors, channels, classes| {
        Neighbours::load(params, warped(params), tensors, channels, classes)
    },
    work: &[WorkKind::of::<Search>()],
};

pub const EUCLIDEAN: Method = Method {
    spec: &Spec {
        id: "euclidean",
        title: "Nearest neighbour",
        summary: "Gives each case the class of the closest training case, step by step (Euclidean). A \
                  simple baseline.",
        credit: "Cover and Hart (1967)",
        params: &[K, COST],
        presets: &[],
        accepts: Accepts { multichannel: true, unequal_lengths: false },
        keeps: Keeps::Cases,
        network: false,
    },
    fit: |params, train, _| Box::pin(async { Neighbours::fit(params, Metric::Lockstep, train) }),
    load: |params, tensors, channels, classes| {
        Neighbours::load(params, Metric::Lockstep, tensors, channels, classes)
    },
    work: &[WorkKind::of::<Search>()],
};

fn warped(params: &Params) -> Metric {
    Metric::Warped {
        band: params.number(WARP.key),
        independent: params.choice(CHANNELS.key) == "independent",
    }
}

/// Breaks a tied vote for the class with the nearest member, without visibly moving a probability.
const TIE_BREAK: f64 = 1e-9;

struct Neighbours {
    search: Search,
    targets: Vec<usize>,
    classes: usize,
}

impl Neighbours {
    fn fit(params: &Params, metric: Metric, train: &Training) -> Result<Box<dyn Classifier>> {
        Self::boxed(params, metric, train.series.clone(), train.targets.clone(), train.classes)
    }

    fn load(
        params: &Params,
        metric: Metric,
        tensors: &mut Tensors,
        channels: usize,
        classes: usize,
    ) -> Result<Box<dyn Classifier>> {
        let series = Series::load(tensors, channels)?;
        let targets: Vec<u32> = tensors.take_shaped("neighbours.targets", &[series.len()])?;
        let targets: Vec<usize> = targets.into_iter().map(|class| class as usize).collect();
        if targets.iter().any(|&class| class >= classes)
            || !series.values().iter().all(|value| value.is_finite())
        {
            return Err(Error::damaged("its training cases are impossible"));
        }
        Self::boxed(params, metric, Arc::new(series), targets, classes)
    }

    fn boxed(
        params: &Params,
        metric: Metric,
        series: Arc<Series>,
        targets: Vec<usize>,
        classes: usize,
    ) -> Result<Box<dyn Classifier>> {
        let k = params.integer(K.key);
        if k > series.len() {
            let problem =
                format!("`k` is {k}, but a model here is trained on only {}", count(series.len(), "case"));
            return Err(Error::new(problem, "Use a smaller `k`."));
        }
        let search = Search::new(series, metric, params.choice(COST.key) == "squared", k);
        Ok(Box::new(Self { search, targets, classes }))
    }
}

#[async_trait(?Send)]
impl Classifier for Neighbours {
    async fn probabilities(&self, series: &Series, job: &Job) -> Result<Array2<f64>> {
        let mut votes = Array2::<f64>::zeros((series.len(), self.classes));
        for (nearest, mut row) in self.search.nearest(series, job).await?.iter().zip(votes.rows_mut()) {
            let classes = nearest.iter().map(|&case| self.targets[case]);
            classes.clone().for_each(|class| row[class] += 1.0);
            let most = row.fold(0.0, |most, &votes| votes.max(most));
            let mut leaders = classes.filter(|&class| row[class] == most);
            let first = leaders.next().expect("some class has the most votes");
            if leaders.any(|class| class != first) {
                row[first] += TIE_BREAK;
            }
            row /= row.sum();
        }
        Ok(votes)
    }

    fn save(&self, tensors: &mut Tensors) {
        self.search.train().save(tensors);
        tensors.put("neighbours.targets", self.targets.iter().map(|&class| class as u32).collect());
    }
}
