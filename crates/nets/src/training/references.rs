//! The frozen members that a new one must differ from, and how alike members are.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serilab_core::wire::bulk;
use serilab_core::{Job, Result, Series, Work};

use crate::architectures::Design;
use crate::graph::Graph;
use crate::network::{Network, block_cases};
use crate::processor::{Processor, Unusable};

/// What the stored maps of all references may take. In a browser they are copied on their way to a worker.
const BUDGET_BYTES: u64 = if cfg!(target_family = "wasm") { 300_000_000 } else { 4_000_000_000 };
/// Similarity is measured on about this many steps, of at least one case.
const SAMPLE_STEPS: usize = 16_384;

#[derive(Serialize, Deserialize)]
pub struct Reference {
    design: Design,
    network: Network,
    /// Of every training case. Past the budget there are none, and each batch computes its own.
    #[serde(with = "bulk")]
    stored: Vec<f32>,
}

#[derive(Serialize, Deserialize)]
pub struct Maps(#[serde(with = "bulk")] Vec<f32>);

impl Work for Reference {
    type Task = Series;
    type Output = Maps;

    fn run(&self, series: Series) -> Maps {
        let (graph, cases) = (self.design.graph(), (0..series.len()).collect::<Vec<_>>());
        Maps(Processor::on_cpu(async |cpu| self.network.maps(&graph, &series, &cases, cpu).await))
    }
}

fn case_values(graph: &Graph) -> usize {
    graph.maps.map_or(0, |maps| maps.steps * maps.channels)
}

impl Reference {
    /// The reference that follows `earlier` others.
    pub async fn new(
        design: Design,
        network: Network,
        series: &Series,
        earlier: usize,
        job: &Job,
    ) -> Result<Self> {
        let (reference, graph) = (Self { design, network, stored: Vec::new() }, design.graph());
        if 4 * (earlier as u64 + 1) * series.len() as u64 * case_values(&graph) as u64 > BUDGET_BYTES {
            return Ok(reference);
        }
        let (cases, mut stored) =
            ((0..series.len()).collect::<Vec<_>>(), Vec::with_capacity(series.len() * case_values(&graph)));
        let blocks = cases.chunks(block_cases(&graph)).map(|block| series.select(block));
        job.rehearsal().run(&reference, blocks, |_, Maps(maps)| stored.extend(maps)).await?;
        Ok(Self { stored, ..reference })
    }

    /// Maps, and where those of each of `cases` begin in them.
    pub async fn maps(
        &self,
        graph: &Graph,
        series: &Series,
        cases: &[usize],
        on: &Processor,
    ) -> Result<(Cow<'_, [f32]>, Vec<usize>), Unusable> {
        let size = case_values(graph);
        Ok(match self.stored.is_empty() {
            true => (
                self.network.maps(graph, series, cases, on).await?.into(),
                (0..cases.len()).map(|index| index * size).collect(),
            ),
            false => (self.stored.as_slice().into(), cases.iter().map(|case| case * size).collect()),
        })
    }
}

/// For each pair of networks, the mean cosine between a map of one and a map of the other, over cases
/// spread evenly through `series`. Unlike the penalty, it cannot be lowered by shrinking or silencing maps.
pub fn similarity(graph: &Graph, networks: &[Network], series: &Series) -> Vec<Vec<f64>> {
    let Some(maps) = graph.maps.filter(|_| networks.len() > 1) else { return Vec::new() };
    let count = (SAMPLE_STEPS / maps.steps).clamp(1, series.len());
    let cases: Vec<usize> = (0..count).map(|index| index * series.len() / count).collect();
    let directions = |network: &Network| {
        let values = Processor::on_cpu(async |cpu| network.maps(graph, series, &cases, cpu).await);
        values.chunks(case_values(graph)).flat_map(|case| mean_direction(case, maps.channels)).collect()
    };
    let directions: Vec<Vec<f64>> = networks.iter().map(directions).collect();
    let mean_cosine =
        |a: &Vec<f64>, b: &Vec<f64>| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>() / count as f64;
    directions.iter().map(|a| directions.iter().map(|b| mean_cosine(a, b)).collect()).collect()
}

/// The mean of the maps that are not all 0, each scaled to length 1. The product of two such means is the
/// mean cosine over all pairs.
fn mean_direction(case: &[f32], maps: usize) -> impl Iterator<Item = f64> {
    let length = |map: usize| {
        case[map..].iter().step_by(maps).map(|&value| f64::from(value).powi(2)).sum::<f64>().sqrt()
    };
    let live: Vec<(usize, f64)> =
        (0..maps).map(|map| (map, length(map))).filter(|&(_, length)| length > 0.0).collect();
    case.chunks(maps).map(move |step| {
        live.iter().map(|&(map, length)| f64::from(step[map]) / length / live.len() as f64).sum()
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::architectures::Architecture;
    use crate::conventions::Conventions;

    #[test]
    fn mean_directions_multiply_to_the_mean_cosine_of_live_maps() {
        // Maps (3, 4), (0, 0) and (1, 0), against (0, 2) alone.
        let (a, b) = (mean_direction(&[3.0, 0.0, 1.0, 4.0, 0.0, 0.0], 3), mean_direction(&[0.0, 2.0], 1));
        assert!((a.zip(b).map(|(a, b)| a * b).sum::<f64>() - (0.8 + 0.0) / 2.0).abs() < 1e-12);
    }

    #[test]
    fn maps_past_the_budget_equal_the_stored_ones() {
        let design = Design {
            architecture: Architecture::Lite,
            conventions: Conventions::PyTorch,
            steps: 20,
            channels: 1,
            classes: 2,
        };
        let (graph, series) =
            (design.graph(), Series::from_fn([70, 1, 20], |case, _, step| ((case * step) % 7) as f32));
        let network = Network { weights: graph.weights.initial(0), statistics: graph.statistics.initial(0) };
        let [within, past] = [0, 1 << 20].map(|earlier| {
            Processor::on_cpu(async |cpu| {
                let reference =
                    Reference::new(design, network.clone(), &series, earlier, &Job::new(0)).await.unwrap();
                assert_eq!(reference.stored.is_empty(), earlier > 0);
                let (maps, starts) = reference.maps(&graph, &series, &[69, 3], cpu).await?;
                Ok(starts.iter().flat_map(|&start| maps[start..][..20 * 32].to_vec()).collect::<Vec<_>>())
            })
        });
        assert!(within == past && within.iter().any(|&value| value > 0.0));
    }
}
