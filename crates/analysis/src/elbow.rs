//! Channel selection by the elbow in the distances between class prototypes (Dhariyal et al. 2021, 2023).

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::ranked;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Rule {
    /// Keeps the channels above the elbow for any pair of classes.
    Pairwise,
    /// Keeps the channels above the elbow of the distances summed over all pairs.
    Sum,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Elbow {
    pub rule: Rule,
    /// Per channel, summed over the pairs of classes.
    pub distances: Vec<f64>,
    /// The channel at the elbow of those sums.
    pub knee: usize,
    /// In ascending order.
    pub kept: Vec<usize>,
}

impl Elbow {
    /// `prototypes` has a row per class, of which only those in `classes` are compared.
    pub fn new(rule: Rule, prototypes: &Array2<f64>, classes: &[usize], channels: usize) -> Self {
        let steps = prototypes.ncols() / channels;
        let by_channel =
            |class: usize| prototypes.row(class).to_slice().expect("contiguous rows").chunks(steps);
        let (mut distances, mut keep) = (vec![0.0; channels], vec![false; channels]);
        for (index, &a) in classes.iter().enumerate() {
            for &b in &classes[..index] {
                let pair: Vec<f64> =
                    by_channel(a).zip(by_channel(b)).map(|(a, b)| crate::pooled::euclidean(a, b)).collect();
                distances.iter_mut().zip(&pair).for_each(|(sum, distance)| *sum += distance);
                above_knee(&pair).into_iter().for_each(|channel| keep[channel] = true);
            }
        }
        let kept = match rule {
            Rule::Pairwise if classes.len() > 1 => (0..channels).filter(|&channel| keep[channel]).collect(),
            _ => above_knee(&distances),
        };
        Self { rule, knee: knee(&distances), distances, kept }
    }
}

/// With the distances sorted, the first that is farthest from the line through the two ends.
fn knee(distances: &[f64]) -> usize {
    let order = ranked(distances);
    let (first, last, ranks) = (distances[order[0]], distances[order[order.len() - 1]], order.len() - 1);
    // The vertical gap is the distance to the line times a constant, and is exactly 0 at both ends.
    let gap =
        |rank: usize| ((distances[order[rank]] - first) * ranks as f64 - (last - first) * rank as f64).abs();
    order[(0..order.len()).fold(0, |best, rank| if gap(rank) > gap(best) { rank } else { best })]
}

/// Every channel, if none lies above the knee.
fn above_knee(distances: &[f64]) -> Vec<usize> {
    let cut = distances[knee(distances)];
    let above: Vec<usize> = (0..distances.len()).filter(|&channel| distances[channel] > cut).collect();
    if above.is_empty() { (0..distances.len()).collect() } else { above }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn keeps_what_is_strictly_above_the_knee_or_else_all() {
        assert_eq!(above_knee(&[1.0, 9.0, 2.0, 8.0, 1.5, 0.5]), [1, 3]);
        assert_eq!(above_knee(&[0.3, 0.1]), [0, 1]);
        assert_eq!(above_knee(&[2.0, 2.0, 2.0]), [0, 1, 2]);
    }

    #[test]
    fn only_the_pairwise_rule_keeps_a_channel_that_one_pair_needs() {
        let prototypes = array![[0.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [50.0, 0.0, 0.0, 0.0]];
        let kept = |rule| Elbow::new(rule, &prototypes, &[0, 1, 2], 4).kept;
        assert_eq!((kept(Rule::Sum), kept(Rule::Pairwise)), (vec![0], vec![0, 1]));
    }
}
