//! Trained networks, whose probabilities are averaged.

use async_trait::async_trait;
use ndarray::{Array2, Axis, concatenate};
use serde::{Deserialize, Serialize};
use serilab_core::{Account, Classifier, Error, Job, Params, Result, Series, Tensors, Work, mean_vote};

use crate::architectures::{Architecture, Design};
use crate::network::{Network, block_cases, log_probabilities};
use crate::processor::{Processor, Unusable};

/// The steps of a case, and the number of members.
const SIZES: &str = "network.sizes";

#[derive(Serialize, Deserialize)]
pub struct Ensemble {
    pub design: Design,
    pub members: Vec<Network>,
    /// The best and the last weights of each member that was just trained.
    #[serde(skip)]
    pub both_ends: Vec<Option<[Network; 2]>>,
    /// One member that was just trained, after ever more epochs.
    #[serde(skip)]
    pub stages: Vec<(usize, Network)>,
    #[serde(skip)]
    pub account: Account,
}

impl Ensemble {
    fn of(design: Design, members: Vec<Network>) -> Self {
        Self { design, members, both_ends: Vec::new(), stages: Vec::new(), account: Account::default() }
    }

    pub fn load(
        architecture: Architecture,
        params: &Params,
        tensors: &mut Tensors,
        [channels, classes]: [usize; 2],
    ) -> Result<Self> {
        let sizes: Vec<u32> = tensors.take_shaped(SIZES, &[2])?;
        let (steps, members) = (sizes[0] as usize, sizes[1] as usize);
        if !(1..=Series::MOST_STEPS).contains(&steps) || members != params.integer("members") {
            return Err(Error::damaged("its network has an impossible size"));
        }
        let design = Design::new(architecture, params, [steps, channels, classes]);
        serilab_core::memory::check(design.graph().bytes(1) as f64, "this network", "Use a smaller one.")?;
        tensors.put(SIZES, sizes);
        Ok(Self::of(design, Self::members(design, tensors)?))
    }

    /// The saved members, if they are of this design.
    pub fn members(design: Design, tensors: &mut Tensors) -> Result<Vec<Network>> {
        let (sizes, graph) = (tensors.take_shaped::<u32>(SIZES, &[2])?, design.graph());
        (0..sizes[1]).map(|member| Network::load(&graph, &format!("network.{member}"), tensors)).collect()
    }

    /// Each member's probabilities, case after case.
    async fn ask(&self, series: &Series, on: &Processor) -> Result<Vec<Vec<f64>>, Unusable> {
        let (graph, cases, mut votes) =
            (self.design.graph(), (0..series.len()).collect::<Vec<_>>(), Vec::new());
        for member in &self.members {
            let logits = member.logits(&graph, series, &cases, on).await?;
            votes
                .push(logits.chunks(self.design.classes).flat_map(log_probabilities).map(f64::exp).collect());
        }
        Ok(votes)
    }
}

impl Work for Ensemble {
    type Task = Series;
    type Output = Vec<Vec<f64>>;

    fn run(&self, series: Series) -> Self::Output {
        Processor::on_cpu(async |cpu| self.ask(&series, cpu).await)
    }

    fn task_bytes(&self) -> u64 {
        let graph = self.design.graph();
        graph.bytes(block_cases(&graph))
    }
}

#[async_trait(?Send)]
impl Classifier for Ensemble {
    async fn probabilities(&self, series: &Series, job: &Job) -> Result<Array2<f64>> {
        Ok(mean_vote(&self.votes(series, job).await?))
    }

    async fn votes(&self, series: &Series, job: &Job) -> Result<Vec<Array2<f64>>> {
        if (0..series.len()).any(|case| series.steps(case) != self.design.steps) {
            return Err(Error::damaged("its network and its preprocessing disagree on the length"));
        }
        let (cases, classes) = ((0..series.len()).collect::<Vec<_>>(), self.design.classes);
        let mut blocks = cases.chunks(block_cases(&self.design.graph())).peekable();
        let mut votes = vec![Vec::new(); self.members.len()];
        let mut gather =
            |block: Vec<Vec<f64>>| votes.iter_mut().zip(block).for_each(|(vote, rows)| vote.extend(rows));
        Processor::try_gpu(job, &self.design, async |gpu| {
            while let Some(&block) = blocks.peek().filter(|_| job.meter().check().is_ok()) {
                gather(self.ask(&series.select(block), gpu).await?);
                job.meter().report((block[0] + block.len()) as f64 / cases.len() as f64);
                blocks.next();
            }
            Ok(())
        })
        .await;
        job.run(self, blocks.map(|block| series.select(block)), |_, block| gather(block)).await?;
        if let Some(place) = votes.iter().find_map(|vote| vote.iter().position(|chance| !chance.is_finite()))
        {
            let problem = format!("the network's numbers overflow on case {}", place / classes);
            return Err(Error::new(
                problem,
                "Check that the case is in the same units as the training data.",
            ));
        }
        Ok(votes
            .into_iter()
            .map(|rows| Array2::from_shape_vec((cases.len(), classes), rows).expect("each case has a row"))
            .collect())
    }

    fn save(&self, tensors: &mut Tensors) {
        tensors.put(SIZES, vec![self.design.steps as u32, self.members.len() as u32]);
        let graph = self.design.graph();
        for (index, member) in self.members.iter().enumerate() {
            member.save(&graph, &format!("network.{index}"), tensors);
        }
    }

    fn member_alone(&self, index: usize) -> Option<[Box<dyn Classifier>; 2]> {
        Some(
            self.both_ends
                .get(index)?
                .clone()?
                .map(|network| Box::new(Self::of(self.design, vec![network])) as _),
        )
    }

    fn account(&self) -> Account {
        self.account.clone()
    }

    fn activations(&self, series: &Series) -> Option<Vec<Array2<f32>>> {
        let graph = self.design.graph();
        let members =
            self.members.iter().map(|member| member.activations(&graph, series, self.design.classes));
        let mean = members.reduce(|sum, member| Some(sum? + member?))?? / self.members.len() as f32;
        Some(
            mean.axis_chunks_iter(Axis(0), mean.nrows() / series.len()).map(|case| case.to_owned()).collect(),
        )
    }

    fn features(&self, series: &Series) -> Option<Array2<f32>> {
        let graph = self.design.graph();
        let members: Vec<_> = self.members.iter().map(|member| member.features(&graph, series)).collect();
        concatenate(Axis(1), &members.iter().map(|member| member.view()).collect::<Vec<_>>()).ok()
    }

    fn features_in_training(&self, series: &Series) -> Vec<(usize, Array2<f32>)> {
        let graph = self.design.graph();
        self.stages.iter().map(|(epochs, network)| (*epochs, network.features(&graph, series))).collect()
    }
}
