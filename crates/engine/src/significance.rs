//! Whether two runs on the same cases differ by more than chance.

use crate::{Evaluation, Outcome};

impl Evaluation {
    /// The two-sided p-value of McNemar's exact test, in which the cases of a unit change sides together (Eliasziw and
    /// Donner 1991). Both runs must be of one file; only the cases that both scored count.
    pub fn mcnemar(&self, other: &Self) -> f64 {
        let is_right = |outcome: &Outcome| i64::from(outcome.truth == outcome.predicted);
        let mut leads = vec![0; self.outcomes.last().map_or(0, |last| last.case + 1)];
        for ours in &self.outcomes {
            if let Ok(place) = other.outcomes.binary_search_by_key(&ours.case, |theirs| theirs.case) {
                leads[ours.case] = is_right(ours) - is_right(&other.outcomes[place]);
            }
        }
        for unit in if self.units.is_empty() { &other.units } else { &self.units } {
            let lead = unit.iter().filter_map(|&case| leads.get_mut(case).map(std::mem::take)).sum();
            leads.push(lead);
        }
        sign_flip_test(&leads)
    }
}

/// The chance of a sum at least this far from 0, if each lead were as likely to be a lag.
fn sign_flip_test(leads: &[i64]) -> f64 {
    let total = |sign: i64| leads.iter().map(|lead| (sign * lead).max(0)).sum::<i64>() as usize;
    let fewer = total(1).min(total(-1));
    // Leads of one are tosses of a coin. `chances` has each number of wins, up to `fewer`.
    let tosses = leads.iter().filter(|lead| lead.abs() == 1).count();
    let ln_factorial = |number: usize| libm::lgamma(number as f64 + 1.0);
    let ln_all = ln_factorial(tosses) - tosses as f64 * std::f64::consts::LN_2;
    let chance = |heads| (ln_all - ln_factorial(heads) - ln_factorial(tosses - heads)).exp();
    let mut chances: Vec<f64> =
        (0..=fewer).map(|heads| if heads > tosses { 0.0 } else { chance(heads) }).collect();
    for size in leads.iter().map(|lead| lead.unsigned_abs() as usize).filter(|&size| size > 1) {
        for wins in (0..=fewer).rev() {
            chances[wins] = (chances[wins] + wins.checked_sub(size).map_or(0.0, |rest| chances[rest])) / 2.0;
        }
    }
    (2.0 * chances.iter().sum::<f64>()).min(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_test_counts_every_choice_of_signs() {
        for leads in [&[][..], &[1, -1, 0], &[1; 6], &[30, 30, 30], &[7, -2, 1, 1, -1, 0, 4, 3, -5, 9]] {
            let sum = |signs: u32| {
                (0..).zip(leads).map(|(bit, lead)| lead * (1 - 2 * i64::from(signs >> bit & 1))).sum::<i64>()
            };
            let choices = 1 << leads.len();
            let as_far = (0..choices).filter(|&signs| sum(signs).abs() >= sum(0).abs()).count();
            assert!((sign_flip_test(leads) - as_far as f64 / f64::from(choices)).abs() < 1e-12, "{leads:?}");
        }
    }
}
