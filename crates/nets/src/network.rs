//! The values of one network, and what it makes of cases.

use burn::tensor::Tensor;
use ndarray::{Array2, ArrayView1};
use serde::{Deserialize, Serialize};
use serilab_core::wire::bulk;
use serilab_core::{Result, Series, Tensors};

use crate::graph::{Graph, Mode, Node, Output};
use crate::processor::{Processor, Unusable, read};

/// The values that a block of cases keeps on its way through a network, and the most cases in one.
const BLOCK_VALUES: u64 = 8 << 20;
const MOST_BLOCK_CASES: u64 = 64;

/// Laid out as its graph says.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Network {
    #[serde(with = "bulk")]
    pub weights: Vec<f32>,
    #[serde(with = "bulk")]
    pub statistics: Vec<f32>,
}

impl Network {
    /// A row for each of `cases`.
    pub async fn logits(
        &self,
        graph: &Graph,
        series: &Series,
        cases: &[usize],
        on: &Processor,
    ) -> Result<Vec<f32>, Unusable> {
        self.apply(graph, (series, cases), on, |output| output.logits).await
    }

    /// Cases × steps × maps, of a graph that has maps.
    pub async fn maps(
        &self,
        graph: &Graph,
        series: &Series,
        cases: &[usize],
        on: &Processor,
    ) -> Result<Vec<f32>, Unusable> {
        self.apply(graph, (series, cases), on, |output| output.maps.expect("the graph has maps")).await
    }

    /// Cases × features, on the CPU.
    pub fn features(&self, graph: &Graph, series: &Series) -> Array2<f32> {
        let values = self.on_cpu(graph, series, |output| output.features.expect("a design has a last layer"));
        Array2::from_shape_vec((series.len(), values.len() / series.len()), values)
            .expect("each case has a row")
    }

    /// The last layer applied before the mean over time (Zhou et al. 2016): cases × steps, by classes. A case's
    /// rows add up to its logits, less the biases.
    pub fn activations(&self, graph: &Graph, series: &Series, classes: usize) -> Option<Array2<f32>> {
        let Node { steps, channels, .. } = graph.averaged?;
        let last_layer = &self.weights[self.weights.len() - (channels + 1) * classes..];
        let mut parts = Array2::zeros((series.len() * steps, classes));
        for case in 0..series.len() {
            let maps = self.on_cpu(graph, &series.select(&[case]), |output| {
                output.averaged.expect("the graph has a mean")
            });
            for (step, maps) in maps.chunks(channels).enumerate() {
                for (map, weights) in maps.iter().zip(last_layer.chunks(classes)) {
                    parts
                        .row_mut(case * steps + step)
                        .scaled_add(map / steps as f32, &ArrayView1::from(weights));
                }
            }
        }
        Some(parts)
    }

    fn on_cpu(&self, graph: &Graph, series: &Series, pick: fn(Output) -> Tensor<3>) -> Vec<f32> {
        Processor::on_cpu(async |cpu| {
            self.apply(graph, (series, &Vec::from_iter(0..series.len())), cpu, pick).await
        })
    }

    async fn apply(
        &self,
        graph: &Graph,
        (series, cases): (&Series, &[usize]),
        on: &Processor,
        pick: fn(Output) -> Tensor<3>,
    ) -> Result<Vec<f32>, Unusable> {
        let weights = graph.weights.split(&on.flat(self.weights.clone()));
        let statistics = if self.statistics.is_empty() {
            Vec::new()
        } else {
            graph.statistics.split(&on.flat(self.statistics.clone()))
        };
        let mut values = Vec::new();
        for cases in cases.chunks(block_cases(graph)) {
            values.extend(
                read(pick(graph.run(on.ops, &weights, on.batch(series, cases), Mode::Using(&statistics))))
                    .await?,
            );
        }
        Ok(values)
    }

    pub fn save(&self, graph: &Graph, prefix: &str, tensors: &mut Tensors) {
        graph.weights.save(prefix, &self.weights, tensors);
        graph.statistics.save(prefix, &self.statistics, tensors);
    }

    pub fn load(graph: &Graph, prefix: &str, tensors: &mut Tensors) -> Result<Self> {
        Ok(Self {
            weights: graph.weights.load(prefix, tensors)?,
            statistics: graph.statistics.load(prefix, tensors)?,
        })
    }
}

pub fn block_cases(graph: &Graph) -> usize {
    (BLOCK_VALUES / graph.values).clamp(1, MOST_BLOCK_CASES) as usize
}

pub fn log_probabilities(logits: &[f32]) -> impl Iterator<Item = f64> {
    let greatest = logits.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    let gaps = logits.iter().map(move |&logit| f64::from(logit) - f64::from(greatest));
    let log_total = gaps.clone().map(f64::exp).sum::<f64>().ln();
    gaps.map(move |gap| gap - log_total)
}
