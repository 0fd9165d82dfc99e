//! Trained networks, whose probabilities are averaged.

use async_trait::async_trait;
use ndarray::Array2;
use serde::{Deserialize, Serialize};
use serilab_core::wire::bulk;
use serilab_core::{Account, Classifier, Error, Job, Params, Result, Series, Tensors, Work};

use crate::architectures::{Architecture, Design};
use crate::graph::{Graph, Mode};
use crate::processor::{Processor, Unusable, read};

/// The values that a block of cases keeps while it is labelled, and the most cases in one.
const BLOCK_VALUES: u64 = 8 << 20;
const MOST_BLOCK_CASES: u64 = 64;

#[derive(Serialize, Deserialize)]
pub struct Ensemble {
    pub design: Design,
    pub members: Vec<Network>,
    #[serde(skip)]
    pub account: Account,
}

/// The values of one network, laid out as its graph says.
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
        let weights = graph.weights.split(&on.flat(self.weights.clone()));
        let statistics = if self.statistics.is_empty() {
            Vec::new()
        } else {
            graph.statistics.split(&on.flat(self.statistics.clone()))
        };
        let mut logits = Vec::new();
        for cases in cases.chunks(block_cases(graph)) {
            logits.extend(
                read(graph.run(on.ops, &weights, on.batch(series, cases), Mode::Using(&statistics)).logits)
                    .await?,
            );
        }
        Ok(logits)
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

fn block_cases(graph: &Graph) -> usize {
    (BLOCK_VALUES / graph.values).clamp(1, MOST_BLOCK_CASES) as usize
}

pub fn log_probabilities(logits: &[f32]) -> impl Iterator<Item = f64> {
    let greatest = logits.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    let gaps = logits.iter().map(move |&logit| f64::from(logit) - f64::from(greatest));
    let log_total = gaps.clone().map(f64::exp).sum::<f64>().ln();
    gaps.map(move |gap| gap - log_total)
}

impl Ensemble {
    pub fn load(
        architecture: Architecture,
        params: &Params,
        tensors: &mut Tensors,
        [channels, classes]: [usize; 2],
    ) -> Result<Self> {
        let sizes: Vec<u32> = tensors.take_shaped("network.sizes", &[2])?;
        let (steps, members) = (sizes[0] as usize, sizes[1] as usize);
        if !(1..=Series::MOST_STEPS).contains(&steps) || !(1..=params.integer("members")).contains(&members) {
            return Err(Error::damaged("its network has an impossible size"));
        }
        let design = Design::new(architecture, params, [steps, channels, classes]);
        let graph = design.graph();
        crate::training::check_memory(&graph, 1)?;
        let members = (0..members).map(|member| Network::load(&graph, &format!("network.{member}"), tensors));
        Ok(Self { design, members: members.collect::<Result<_>>()?, account: Account::default() })
    }

    async fn average(&self, series: &Series, on: &Processor) -> Result<Vec<f64>, Unusable> {
        let (graph, cases) = (self.design.graph(), (0..series.len()).collect::<Vec<_>>());
        let mut average = vec![0.0; series.len() * self.design.classes];
        for member in &self.members {
            let logits = member.logits(&graph, series, &cases, on).await?;
            for (average, log) in
                average.iter_mut().zip(logits.chunks(self.design.classes).flat_map(log_probabilities))
            {
                *average += log.exp() / self.members.len() as f64;
            }
        }
        Ok(average)
    }
}

impl Work for Ensemble {
    type Task = Series;
    type Output = Vec<f64>;

    fn run(&self, series: Series) -> Vec<f64> {
        Processor::on_cpu(async |cpu| self.average(&series, cpu).await)
    }

    fn task_bytes(&self) -> u64 {
        let graph = self.design.graph();
        graph.bytes(block_cases(&graph))
    }
}

#[async_trait(?Send)]
impl Classifier for Ensemble {
    async fn probabilities(&self, series: &Series, job: &Job) -> Result<Array2<f64>> {
        if (0..series.len()).any(|case| series.steps(case) != self.design.steps) {
            return Err(Error::damaged("its network and its preprocessing disagree on the length"));
        }
        let (cases, classes) = ((0..series.len()).collect::<Vec<_>>(), self.design.classes);
        let mut blocks = cases.chunks(block_cases(&self.design.graph())).peekable();
        let mut rows = Vec::with_capacity(cases.len() * classes);
        Processor::try_gpu(job, &self.design, async |gpu| {
            while let Some(block) = blocks.peek().filter(|_| job.meter().check().is_ok()) {
                rows.extend(self.average(&series.select(block), gpu).await?);
                job.meter().report(rows.len() as f64 / (cases.len() * classes) as f64);
                blocks.next();
            }
            Ok(())
        })
        .await;
        job.run(self, blocks.map(|block| series.select(block)), |_, block| rows.extend(block)).await?;
        if let Some(place) = rows.iter().position(|chance| !chance.is_finite()) {
            let problem = format!("the network's numbers overflow on case {}", place / classes);
            return Err(Error::new(
                problem,
                "Check that the case is in the same units as the training data.",
            ));
        }
        Ok(Array2::from_shape_vec((cases.len(), classes), rows).expect("each case has a row"))
    }

    fn save(&self, tensors: &mut Tensors) {
        tensors.put("network.sizes", vec![self.design.steps as u32, self.members.len() as u32]);
        let graph = self.design.graph();
        for (index, member) in self.members.iter().enumerate() {
            member.save(&graph, &format!("network.{index}"), tensors);
        }
    }

    fn account(&self) -> Account {
        self.account.clone()
    }
}
