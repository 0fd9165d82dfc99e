//! The typical series of each class.

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use crate::{ClassMoments, Sample, median, quantile, sort};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Prototype {
    Mean,
    Median,
    /// The mean after clipping to half a median absolute deviation around the median.
    Mad,
}

/// A class's prototype at one cell, with a band around it: a deviation each way for the mean, and
/// else the quartiles.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Spread {
    pub centre: f64,
    pub low: f64,
    pub high: f64,
}

impl Prototype {
    /// A row per class and a column per cell.
    pub fn of(self, sample: &Sample) -> Array2<f64> {
        if self == Self::Mean {
            return ClassMoments::of(sample).means;
        }
        let mut centres = Array2::zeros((sample.classes, sample.channels() * sample.steps()));
        for (cases, mut row) in sample.members().iter().zip(centres.rows_mut()) {
            row.iter_mut()
                .zip(self.spreads(sample, cases))
                .for_each(|(centre, spread)| *centre = spread.centre);
        }
        centres
    }

    /// Cell by cell, over these cases. Nothing if there are none.
    pub fn spreads(self, sample: &Sample, cases: &[usize]) -> impl Iterator<Item = Spread> {
        let (table, mut values) = (sample.table(), Vec::new());
        (0..if cases.is_empty() { 0 } else { table.ncols() }).map(move |cell| {
            values.clear();
            values.extend(cases.iter().map(|&case| f64::from(table[(case, cell)])));
            self.spread(&mut values)
        })
    }

    fn spread(self, values: &mut [f64]) -> Spread {
        let count = values.len() as f64;
        if self == Self::Mean {
            let centre = values.iter().sum::<f64>() / count;
            let deviation = (values.iter().map(|value| (value - centre).powi(2)).sum::<f64>() / count).sqrt();
            return Spread { centre, low: centre - deviation, high: centre + deviation };
        }
        sort(values);
        let [low, mut centre, high] = [0.25, 0.5, 0.75].map(|q| quantile(values, q));
        if self == Self::Mad {
            let reach =
                0.5 * median(&mut values.iter().map(|value| (value - centre).abs()).collect::<Vec<_>>());
            centre =
                values.iter().map(|value| value.clamp(centre - reach, centre + reach)).sum::<f64>() / count;
        }
        Spread { centre, low, high }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_treats_a_spike_its_own_way() {
        // The median is 3 and the absolute deviations are 2, 1, 0, 0 and 97, so clipping is to 2.5..3.5.
        let spread = |kind: Prototype| kind.spread(&mut [100.0, 1.0, 3.0, 2.0, 3.0]);
        assert_eq!(spread(Prototype::Mean).centre, 21.8);
        assert_eq!(spread(Prototype::Median), Spread { centre: 3.0, low: 2.0, high: 3.0 });
        assert_eq!(spread(Prototype::Mad).centre, 2.9);
    }
}
