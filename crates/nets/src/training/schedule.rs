//! What the losses so far decide: the learning rate, the best epoch, and when to end.

use serde::{Deserialize, Serialize};
use serilab_core::Epoch;

/// The least fall in the loss that counts as progress, and the least rate that halving leads to.
const PROGRESS: f32 = 1e-4;
const LEAST_RATE: f32 = 1e-4;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Rules {
    pub epochs: usize,
    pub rate: f32,
    /// Each is switched off by 0.
    pub plateau: usize,
    pub patience: usize,
}

pub struct Schedule {
    rules: Rules,
    epochs: usize,
    pub rate: f32,
    /// The first epoch with the least loss, and that loss.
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
        let loss = epoch.validation.unwrap_or(epoch.training).loss;
        self.stale += 1;
        if loss < self.mark - PROGRESS {
            (self.mark, self.stale) = (loss, 0);
        } else if self.stale == self.rules.plateau {
            (self.rate, self.stale) = ((self.rate / 2.0).max(LEAST_RATE).min(self.rate), 0);
        }
        let is_best = self.best.is_none_or(|(_, least)| loss < least);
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

    fn after(plateau: usize, patience: usize, losses: &[f32]) -> Schedule {
        let epoch = |&loss| Epoch { training: Fitness { loss, accuracy: 0.0 }, validation: None, rate: 0.0 };
        Schedule::after(
            Rules { epochs: 100, rate: 1e-3, plateau, patience },
            &losses.iter().map(epoch).collect::<Vec<_>>(),
        )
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
