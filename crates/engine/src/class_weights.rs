//! Making small classes count as much as large ones, for any method.

use ndarray::Array2;
use serilab_core::{Error, Param, ParamKind, Params, Result, Tensors};

pub const CLASS_WEIGHTS: Param = Param {
    key: "class_weights",
    title: "Class weights",
    help: "`balanced` divides each class's probability by its share of the training cases. It finds more of a \
           small class, at the price of more false alarms.",
    kind: ParamKind::Choice { default: "none", options: &["none", "balanced"] },
};

/// One per class, or none.
pub(crate) struct ClassWeights(Vec<f64>);

fn is_on(params: &Params) -> bool {
    params.choice(CLASS_WEIGHTS.key) != "none"
}

impl ClassWeights {
    pub fn new(params: &Params, sizes: &[usize]) -> Self {
        let largest = sizes.iter().copied().max().unwrap_or(1);
        // A class that a fold lacks is not made likelier.
        let weight = |&size: &usize| if size == 0 { 1.0 } else { largest as f64 / size as f64 };
        Self(sizes.iter().filter(|_| is_on(params)).map(weight).collect())
    }

    /// Scales the votes so that their mean is the weighted mean, and sums to 1 again.
    pub fn apply(&self, votes: &mut [Array2<f64>]) {
        if self.0.is_empty() {
            return;
        }
        for case in 0..votes[0].nrows() {
            let weighted =
                |vote: &Array2<f64>| vote.row(case).iter().zip(&self.0).map(|(p, w)| p * w).sum::<f64>();
            let total = votes.iter().map(weighted).sum::<f64>() / votes.len() as f64;
            for vote in votes.iter_mut() {
                vote.row_mut(case)
                    .iter_mut()
                    .zip(&self.0)
                    .for_each(|(chance, weight)| *chance *= weight / total);
            }
        }
    }

    pub fn save(&self, tensors: &mut Tensors) {
        if !self.0.is_empty() {
            tensors.put(CLASS_WEIGHTS.key, self.0.clone());
        }
    }

    pub fn load(params: &Params, tensors: &mut Tensors, classes: usize) -> Result<Self> {
        let weights =
            if is_on(params) { tensors.take_shaped(CLASS_WEIGHTS.key, &[classes])? } else { Vec::new() };
        let are_ratios = weights.iter().all(|weight| (1.0..1e12).contains(weight));
        are_ratios.then_some(Self(weights)).ok_or_else(|| Error::damaged("its class weights are impossible"))
    }
}
