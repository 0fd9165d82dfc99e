//! Flat maps of the cases as they were recorded, and as a model sees them.

use std::sync::Arc;

use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};
use serilab_analysis::distances::Geometry;
use serilab_analysis::map::Map;
use serilab_core::wire::bulk;
use serilab_core::{Dataset, Job, Result, Series};
use serilab_methods::forest::Forest;
use serilab_methods::linear::Calibrated;
use serilab_methods::neighbours::Neighbours;
use serilab_methods::preprocess::Completer;
use serilab_methods::table::Table;

use super::{in_question, thinned};
use crate::{Model, Problem, Request};

const MAPPED_CASES: usize = 300;
const MAPPED_STEPS: usize = 1_000;
/// Each is run through the network once per stage.
const FOLLOWED_CASES: usize = 90;

#[derive(Serialize, Deserialize)]
pub struct MapCases {
    #[serde(with = "bulk")]
    pub model: Vec<u8>,
}

/// Some cases, each with the label that it has in its file.
pub type CaseMap = Vec<(usize, Option<String>)>;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Maps {
    pub cases: CaseMap,
    pub raw: Map,
    pub learned: Map,
}

/// How a network came to see its training cases.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Stages {
    pub cases: CaseMap,
    /// Each after this many whole epochs.
    pub maps: Vec<(usize, Map)>,
}

fn named(data: &Dataset, cases: &[usize]) -> CaseMap {
    cases.iter().map(|&case| (case, data.labels().name(case).map(str::to_owned))).collect()
}

impl Request for MapCases {
    const NAME: &'static str = "map cases";
    type Reply = Maps;

    async fn run(self, problem: &Problem, job: &Job) -> Result<Maps> {
        let (model, all) = (Model::load(&self.model)?, in_question(problem));
        let cases = thinned(all, MAPPED_CASES);
        let (series, [first, second]) = (
            model.matched(&all.select(&cases))?.series().clone(),
            job.clone().stage("Mapping cases").split([1.0, 9.0]),
        );
        let even = Completer::fit(&series, Some(series.length_range().1.min(MAPPED_STEPS))).apply(&series);
        let table = ArrayView2::from_shape((even.len(), even.values().len() / even.len()), even.values())
            .expect("the cases have one length");
        let raw = Map::of(&Geometry::of(&[table], &first).await?);
        let learned =
            Map::of(&model.geometry(&model.pipeline.apply(&series)?, &second).await?).turned_to(&raw);
        Ok(Maps { cases: named(all, &cases), raw, learned })
    }
}

impl Model {
    async fn geometry(&self, prepared: &Arc<Series>, job: &Job) -> Result<Geometry> {
        if let Some(features) = self.classifier.features(prepared) {
            return Geometry::of(&[features.view()], job).await;
        }
        if let Some(neighbours) = self.inside::<Neighbours>() {
            return Ok(Geometry::of_squared_distances(&neighbours.distances_among(prepared, job).await?));
        }
        let (mut transforms, mut viewed) = (Vec::new(), None);
        transforms.extend(self.inside::<Calibrated>().map(|own| own.linear.transform()));
        transforms.extend(self.inside::<Forest>().map(Forest::transform));
        if let Some(mix) = self.inside::<serilab_auto::Mix>() {
            transforms.extend(mix.heads.iter().map(|head| head.transform()));
            viewed = mix.view.apply(prepared);
        }
        // Each family of features counts the same, however many it has.
        let (series, mut total) =
            (viewed.as_ref().unwrap_or(prepared), Array2::zeros((prepared.len(), prepared.len())));
        for (index, transform) in transforms.iter().enumerate() {
            let [measuring, multiplying] = job.part(index, transforms.len()).split([3.0, 1.0]);
            let table = Table::measure(transform, series, series.by_length(), &measuring).await?;
            total.scaled_add(
                1.0 / transform.features() as f64,
                &Geometry::of_table(table, &multiplying).await?.0,
            );
        }
        Ok(Geometry(total))
    }

    /// Empty unless this is a network that was just trained, on `train`.
    pub(crate) async fn stages(&self, train: &Dataset, job: &Job) -> Result<Stages> {
        let mut stages = Stages::default();
        if self.card().recipe.is_network() {
            let cases = thinned(train, FOLLOWED_CASES);
            stages.cases = named(train, &cases);
            for (epoch, features) in
                self.classifier.features_in_training(&*self.pipeline.apply(train.select(&cases).series())?)
            {
                let map = Map::of(&Geometry::of(&[features.view()], &job.rehearsal()).await?);
                stages
                    .maps
                    .push((epoch, stages.maps.last().map_or(map.clone(), |(_, last)| map.turned_to(last))));
            }
        }
        Ok(stages)
    }
}
