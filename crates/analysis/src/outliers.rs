//! Cases that lie far from the rest of their class.

use serde::{Deserialize, Serialize};

use crate::{ClassMoments, Sample, Scale, median, ranked};

/// An outlier is this many robust deviations out (Iglewicz and Hoaglin 1993), and also at least this
/// many times as far from its class as a typical member is.
const LEAST_DEVIATIONS: f64 = 3.5;
const LEAST_RATIO: f64 = 1.5;
/// A smaller class has no typical member to speak of.
const LEAST_CLASS_SIZE: usize = 5;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Outlier {
    pub case: usize,
    pub class: usize,
    /// Its distance from its class's mean, over the class's median distance.
    pub ratio: f64,
}

/// From the furthest out.
pub fn find(sample: &Sample, moments: &ClassMoments, scale: &Scale) -> Vec<Outlier> {
    let weights: Vec<f64> = scale.deviations.iter().map(|deviation| deviation.powi(-2)).collect();
    let mut all = Vec::new();
    for (class, cases) in
        sample.members().iter().enumerate().filter(|(_, cases)| cases.len() >= LEAST_CLASS_SIZE)
    {
        let means = moments.means.row(class).to_slice().expect("contiguous rows");
        let distance = |&case: &usize| {
            let cells = sample.series.case_values(case).iter().zip(means).zip(&weights);
            cells
                .map(|((&value, mean), weight)| (f64::from(value) - mean).powi(2) * weight)
                .sum::<f64>()
                .sqrt()
        };
        let distances: Vec<f64> = cases.iter().map(distance).collect();
        let typical = median(&mut distances.clone());
        let judged = cases.iter().zip(distances).map(|(&case, distance)| Outlier {
            case,
            class,
            ratio: distance / typical,
        });
        all.extend(judged.filter(|_| typical > 0.0));
    }
    if all.is_empty() {
        return all;
    }
    // Small classes estimate a spread poorly, so it is shared: 1.4826 median absolute deviations of the logs.
    let logs: Vec<f64> = all.iter().map(|case| case.ratio.ln()).collect();
    let spread = 1.4826 * median(&mut logs.iter().map(|log| log.abs()).collect::<Vec<_>>());
    let bar = LEAST_RATIO.ln().max(LEAST_DEVIATIONS * spread);
    ranked(&logs).into_iter().take_while(|&index| logs[index] > bar).map(|index| all[index]).collect()
}
