//! What the losses so far decide: the learning rate, the best epoch, and when to end.

use serde::{Deserialize, Serialize};
use serilab_core::Epoch;

use crate::conventions::Conventions;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Rules {
    pub epochs: usize,
    pub rate: f32,
    /// Each is switched off by 0.
    pub plateau: usize,
    pub patience: usize,
    /// What the rate is multiplied by on a plateau, and the least that it can become.
    pub factor: f32,
    pub floor: f32,
    /// The epochs that must pass before one can be the best.
    pub unqualified: usize,
    /// Those of cross-entropy and of the penalty in the loss, where there is a penalty.
    pub weights: [f32; 2],
    pub conventions: Conventions,
}

pub struct Schedule {
    rules: Rules,
    epochs: usize,
    pub rate: f32,
    /// The epoch with the least cross-entropy, and that loss.
    best: Option<(usize, f32)>,
    /// The loss at the last progress, and the epochs since then or since the rate fell.
    mark: f32,
    stale: usize,
}

impl Schedule {
    pub fn after(rules: Rules, epochs: &[Epoch]) -> Self {
        let mut schedule =
            Self { rules, epochs: 0, rate: rules.rate, best: None, mark: f32::INFINITY, stale: 0 };
        epochs.iter().for_each(|epoch| _ = schedule.observe(epoch));
        schedule
    }

    /// Returns whether this epoch is the best so far.
    pub fn observe(&mut self, epoch: &Epoch) -> bool {
        let (rules, loss) = (&self.rules, epoch.validation.unwrap_or(epoch.training).loss);
        let watched = match epoch.penalty {
            Some(penalty) if epoch.validation.is_none() => {
                rules.weights[0] * loss + rules.weights[1] * penalty
            }
            _ => loss,
        };
        let (progress, patience) = rules.conventions.plateau(self.mark, rules.plateau);
        self.stale += 1;
        if watched < progress {
            (self.mark, self.stale) = (watched, 0);
        } else if self.stale == patience && rules.plateau > 0 {
            (self.rate, self.stale) = ((self.rate * rules.factor).max(rules.floor).min(self.rate), 0);
        }
        let is_best = self.epochs >= rules.unqualified
            && self.best.is_none_or(|(_, least)| rules.conventions.is_better(loss, least));
        if is_best {
            self.best = Some((self.epochs, loss));
        }
        self.epochs += 1;
        is_best
    }

    pub fn best_epoch(&self) -> Option<usize> {
        self.best.map(|(epoch, _)| epoch)
    }

    pub fn is_over(&self) -> bool {
        let waited = self.best_epoch().map_or(0, |best| self.epochs - 1 - best);
        self.epochs >= self.rules.epochs || (1..=waited).contains(&self.rules.patience)
    }
}

#[cfg(test)]
mod tests {
    use serilab_core::Fitness;

    use super::*;

    const RULES: Rules = Rules {
        epochs: 100,
        rate: 1e-3,
        plateau: 0,
        patience: 0,
        factor: 0.5,
        floor: 1e-4,
        unqualified: 0,
        weights: [0.8, 0.2],
        conventions: Conventions::Keras,
    };

    fn epoch(loss: f32, penalty: Option<f32>) -> Epoch {
        Epoch { training: Fitness { loss, accuracy: 0.0 }, validation: None, rate: 0.0, penalty }
    }

    fn after(plateau: usize, patience: usize, losses: &[f32]) -> Schedule {
        Schedule::after(
            Rules { plateau, patience, ..RULES },
            &losses.iter().map(|&loss| epoch(loss, None)).collect::<Vec<_>>(),
        )
    }

    #[test]
    fn pytorch_waits_one_epoch_longer_and_watches_the_whole_loss() {
        let rules = Rules { plateau: 50, conventions: Conventions::PyTorch, ..RULES };
        let flat = [epoch(1.0, Some(1.0)); 52];
        assert_eq!([51, 52].map(|epochs| Schedule::after(rules, &flat[..epochs]).rate), [1e-3, 5e-4]);
        let falling: Vec<_> = (0..60).map(|index| epoch(1.0, Some(1.0 - 0.01 * index as f32))).collect();
        assert_eq!(Schedule::after(rules, &falling).rate, 1e-3);
    }

    #[test]
    fn only_late_epochs_qualify_by_cross_entropy_and_the_latest_wins_a_tie() {
        let epochs = [(0.1, 0.0), (0.5, 9.0), (0.5, 9.0), (0.6, 0.0)]
            .map(|(loss, penalty)| epoch(loss, Some(penalty)));
        let rules = Rules { unqualified: 1, conventions: Conventions::PyTorch, ..RULES };
        assert_eq!(
            [1, 4].map(|count| Schedule::after(rules, &epochs[..count]).best_epoch()),
            [None, Some(2)]
        );
    }

    #[test]
    fn the_rate_halves_on_a_plateau_down_to_its_floor() {
        let losses = [1.0, 0.99995, 1.2, 0.5, 0.6, 0.6, 0.6, 0.6, 0.6, 0.6, 0.6, 0.6];
        let rates: Vec<f32> =
            (1..=losses.len()).map(|epochs| after(2, 0, &losses[..epochs]).rate * 1e3).collect();
        let expected = [1.0, 1.0, 0.5, 0.5, 0.5, 0.25, 0.25, 0.125, 0.125, 0.1, 0.1, 0.1];
        assert!(
            rates.iter().zip(expected).all(|(rate, expected)| (rate - expected).abs() < 1e-6),
            "{rates:?}"
        );
        assert_eq!(after(0, 0, &losses).rate, 1e-3);
    }

    #[test]
    fn patience_counts_from_the_best_epoch() {
        let losses = [3.0, 1.0, 2.0, 1.0, 2.0];
        assert_eq!(after(0, 3, &losses).best_epoch(), Some(1));
        assert!(
            after(0, 3, &losses).is_over()
                && !after(0, 3, &losses[..4]).is_over()
                && !after(0, 0, &losses).is_over()
        );
    }
}
