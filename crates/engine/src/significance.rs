//! Whether two runs on the same cases differ by more than chance.

use crate::Evaluation;

impl Evaluation {
    /// The two-sided p-value of McNemar's exact test. Both runs must be of one file; only the cases that
    /// both scored count.
    pub fn mcnemar(&self, other: &Self) -> f64 {
        let mut wins = [0, 0];
        for ours in &self.outcomes {
            let Ok(place) = other.outcomes.binary_search_by_key(&ours.case, |theirs| theirs.case) else {
                continue;
            };
            let theirs = other.outcomes[place];
            let (ours, theirs) = (ours.truth == ours.predicted, theirs.truth == theirs.predicted);
            wins[usize::from(theirs)] += u32::from(ours != theirs);
        }
        sign_test(wins[0], wins[1])
    }
}

fn sign_test(wins: u32, losses: u32) -> f64 {
    let trials = wins + losses;
    let ln_factorial = |number: u32| libm::lgamma(f64::from(number) + 1.0);
    let ln_all = ln_factorial(trials) - f64::from(trials) * std::f64::consts::LN_2;
    let chance = |heads| (ln_all - ln_factorial(heads) - ln_factorial(trials - heads)).exp();
    (2.0 * (0..=wins.min(losses)).map(chance).sum::<f64>()).min(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sign_test_counts_coin_tosses() {
        for (wins, losses, expected) in [(0, 0, 1.0), (4, 4, 1.0), (6, 0, 2.0 / 64.0), (1, 9, 22.0 / 1024.0)]
        {
            assert!((sign_test(wins, losses) - expected).abs() < 1e-12);
        }
    }
}
