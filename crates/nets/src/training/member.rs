//! All there is to one network in training. It is the task that a worker gets, and the checkpoint.

use serde::{Deserialize, Serialize};
use serilab_core::wire::bulk;
use serilab_core::{Epoch, Error, Fitness, History, Result, Tensors};

use crate::ensemble::{Network, log_probabilities};
use crate::graph::Graph;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Member {
    pub index: usize,
    pub phase: Phase,
    /// The batches learned from.
    pub steps: u64,
    /// Empty before the first step. Once `Done`, the network to keep.
    pub last: Network,
    pub best: Network,
    /// Adam's averages.
    #[serde(with = "bulk")]
    pub means: Vec<f32>,
    #[serde(with = "bulk")]
    pub squares: Vec<f32>,
    pub history: History,
    /// Of the epoch under way.
    pub tally: Tally,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Phase {
    #[default]
    Learning,
    /// Told to end with the best that it has.
    Stopping,
    Done,
    Diverged,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Tally {
    loss: f64,
    right: f64,
    cases: f64,
}

impl Tally {
    pub fn add(&mut self, logits: &[f32], target: usize) {
        self.loss -= log_probabilities(logits).nth(target).expect("the target is a class");
        let beats = |(class, logit): (usize, &f32)| {
            *logit > logits[target] || (*logit == logits[target] && class < target)
        };
        self.right += f64::from(!logits.iter().enumerate().any(beats));
        self.cases += 1.0;
    }

    pub fn fitness(&self) -> Fitness {
        Fitness { loss: (self.loss / self.cases) as f32, accuracy: (self.right / self.cases) as f32 }
    }

    pub fn is_finite(&self) -> bool {
        self.cases == 0.0 || self.fitness().loss.is_finite()
    }
}

impl Member {
    pub fn checkpoint(&self, graph: &Graph) -> Tensors {
        let (mut tensors, Tally { loss, right, cases }) = (Tensors::default(), self.tally);
        let kept = self.history.kept.map_or(-1.0, |kept| kept as f64);
        tensors.put(
            "counts",
            vec![self.steps as f64, f64::from(self.phase == Phase::Done), kept, loss, right, cases],
        );
        let row = |epoch: &Epoch| {
            let Fitness { loss, accuracy } =
                epoch.validation.unwrap_or(Fitness { loss: -1.0, accuracy: -1.0 });
            [epoch.training.loss, epoch.training.accuracy, loss, accuracy, epoch.rate]
        };
        tensors.put("epochs", self.history.epochs.iter().flat_map(row).collect());
        self.last.save(graph, "last", &mut tensors);
        if self.phase != Phase::Done {
            tensors.put("means", self.means.clone());
            tensors.put("squares", self.squares.clone());
            if !self.history.epochs.is_empty() {
                self.best.save(graph, "best", &mut tensors);
            }
        }
        tensors
    }

    pub fn resume(index: usize, graph: &Graph, tensors: &mut Tensors) -> Result<Self> {
        let Ok([steps, done, kept, loss, right, cases]) = <[f64; 6]>::try_from(tensors.take("counts")?)
        else {
            return Err(Error::damaged("its counts are incomplete"));
        };
        let epoch = |&[loss, accuracy, other_loss, other_accuracy, rate]: &[f32; 5]| Epoch {
            training: Fitness { loss, accuracy },
            validation: (other_accuracy >= 0.0)
                .then_some(Fitness { loss: other_loss, accuracy: other_accuracy }),
            rate,
        };
        let epochs = tensors.take::<f32>("epochs")?.as_chunks().0.iter().map(epoch).collect();
        let mut member = Self {
            index,
            phase: if done == 1.0 { Phase::Done } else { Phase::Learning },
            steps: steps as u64,
            last: Network::load(graph, "last", tensors)?,
            history: History { epochs, kept: (kept >= 0.0).then_some(kept as usize) },
            tally: Tally { loss, right, cases },
            ..Self::default()
        };
        if member.phase != Phase::Done {
            member.means = tensors.take_shaped("means", &[graph.weights.size()])?;
            member.squares = tensors.take_shaped("squares", &[graph.weights.size()])?;
            if !member.history.epochs.is_empty() {
                member.best = Network::load(graph, "best", tensors)?;
            }
        }
        Ok(member)
    }
}
