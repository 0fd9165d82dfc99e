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

use crate::preprocess::Preprocessor;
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

pub struct Neighbours {
    search: Search,
    targets: Vec<usize>,
    classes: usize,
}

/// The place among `candidates` of the case most like the one in `case`, allowing for shifts in timing, with the
/// channels scaled as in `all`.
pub async fn most_alike(
    case: &Arc<Series>,
    candidates: &Arc<Series>,
    all: &Arc<Series>,
    job: &Job,
) -> Result<Option<usize>> {
    if candidates.is_empty() {
        return Ok(None);
    }
    let scaler = Preprocessor::by_channel(all);
    let search =
        Search::new(scaler.apply(candidates)?, Metric::Warped { band: 0.1, independent: false }, true, 1);
    Ok(search.nearest(&*scaler.apply(case)?, job).await?[0].first().map(|near| near.1))
}

impl Neighbours {
    /// Per case and class, the distance to the nearest training case of that class.
    pub async fn class_distances(&self, series: &Series, job: &Job) -> Result<Array2<f64>> {
        let mut distances = Array2::from_elem((series.len(), self.classes), f32::MAX.into());
        for (class, mut column) in distances.columns_mut().into_iter().enumerate() {
            let own: Vec<usize> =
                (0..self.targets.len()).filter(|&case| self.targets[case] == class).collect();
            if !own.is_empty() {
                let search = self.search.among(Arc::new(self.search.train().select(&own)), 1);
                let nearest = search.nearest(series, &job.part(class, self.classes)).await?;
                column
                    .iter_mut()
                    .zip(nearest)
                    .for_each(|(distance, nearest)| *distance = nearest[0].0.into());
            }
        }
        Ok(distances)
    }

    /// Between every two of these cases.
    pub async fn distances_among(&self, series: &Arc<Series>, job: &Job) -> Result<Array2<f64>> {
        let mut distances = Array2::zeros((series.len(), series.len()));
        for (case, others) in
            self.search.among(series.clone(), series.len()).nearest(series, job).await?.iter().enumerate()
        {
            others.iter().for_each(|&(distance, other)| distances[(case, other)] = distance.into());
        }
        Ok(distances)
    }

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
            let classes = nearest.iter().map(|&(_, case)| self.targets[case]);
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
