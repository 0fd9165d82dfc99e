//! All there is to one network in training. It is the task that a worker gets, and the checkpoint.

use serde::{Deserialize, Serialize};
use serilab_core::wire::bulk;
use serilab_core::{Epoch, Error, Fitness, History, Result, Tensors};

use crate::graph::Graph;
use crate::network::{Network, log_probabilities};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Member {
    pub index: usize,
    pub phase: Phase,
    /// The batches learned from.
    pub steps: u64,
    /// Empty before the first step.
    pub last: Network,
    /// Once an epoch has qualified.
    pub best: Option<Network>,
    /// Adam's averages, until the member is done.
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
    penalty: f64,
    weight: f64,
    right: f64,
    cases: f64,
}

impl Tally {
    /// Counts one case, whose losses have this weight in the means.
    pub fn add(&mut self, (logits, target): (&[f32], usize), penalty: f32, weight: f64) {
        self.loss -= weight * log_probabilities(logits).nth(target).expect("the target is a class");
        self.penalty += weight * f64::from(penalty);
        self.weight += weight;
        let beats = |(class, logit): (usize, &f32)| {
            *logit > logits[target] || (*logit == logits[target] && class < target)
        };
        self.right += f64::from(!logits.iter().enumerate().any(beats));
        self.cases += 1.0;
    }

    pub fn fitness(&self) -> Fitness {
        Fitness { loss: (self.loss / self.weight) as f32, accuracy: (self.right / self.cases) as f32 }
    }

    pub fn penalty(&self) -> f32 {
        (self.penalty / self.weight) as f32
    }

    pub fn is_finite(&self) -> bool {
        self.cases == 0.0 || (self.fitness().loss + self.penalty()).is_finite()
    }
}

/// Stands in a checkpoint for a number that is not there. None of the real ones is negative.
const ABSENT: f32 = -1.0;

impl Member {
    pub fn checkpoint(&self, graph: &Graph) -> Tensors {
        let (mut tensors, Tally { loss, penalty, weight, right, cases }) = (Tensors::default(), self.tally);
        let (done, kept) = (
            f64::from(self.phase == Phase::Done),
            self.history.kept.map_or(ABSENT.into(), |kept| kept as f64),
        );
        tensors.put("counts", vec![self.steps as f64, done, kept, loss, penalty, weight, right, cases]);
        let row = |epoch: &Epoch| {
            let Fitness { loss, accuracy } =
                epoch.validation.unwrap_or(Fitness { loss: ABSENT, accuracy: ABSENT });
            [
                epoch.training.loss,
                epoch.training.accuracy,
                loss,
                accuracy,
                epoch.rate,
                epoch.penalty.unwrap_or(ABSENT),
            ]
        };
        tensors.put("epochs", self.history.epochs.iter().flat_map(row).collect());
        tensors.put("means", self.means.clone());
        tensors.put("squares", self.squares.clone());
        self.last.save(graph, "last", &mut tensors);
        self.best.iter().for_each(|best| best.save(graph, "best", &mut tensors));
        tensors
    }

    pub fn resume(index: usize, graph: &Graph, tensors: &mut Tensors) -> Result<Self> {
        let Ok([steps, done, kept, loss, penalty, weight, right, cases]) =
            <[f64; 8]>::try_from(tensors.take("counts")?)
        else {
            return Err(Error::damaged("its counts are incomplete"));
        };
        let epoch = |&[loss, accuracy, other_loss, other_accuracy, rate, penalty]: &[f32; 6]| Epoch {
            training: Fitness { loss, accuracy },
            validation: (other_accuracy != ABSENT)
                .then_some(Fitness { loss: other_loss, accuracy: other_accuracy }),
            rate,
            penalty: (penalty != ABSENT).then_some(penalty),
        };
        let epochs = tensors.take::<f32>("epochs")?.as_chunks().0.iter().map(epoch).collect();
        let (phase, averages) =
            if done == 1.0 { (Phase::Done, 0) } else { (Phase::Learning, graph.weights.size()) };
        Ok(Self {
            index,
            phase,
            steps: steps as u64,
            last: Network::load(graph, "last", tensors)?,
            best: Network::load(graph, "best", tensors).ok(),
            means: tensors.take_shaped("means", &[averages])?,
            squares: tensors.take_shaped("squares", &[averages])?,
            history: History { epochs, kept: (kept >= 0.0).then_some(kept as usize) },
            tally: Tally { loss, penalty, weight, right, cases },
        })
    }
}
