//! The study's measures, for which every scaled channel of every case is one row under that case's class.

use serde::{Deserialize, Serialize};
use serilab_core::{Job, Result};
use serilab_kernels::InstructionSet;
use serilab_kernels::distance::{Candidates, Cost, Query, Scratch, Warp};

use crate::f_test::Anova;
use crate::{ClassMoments, Sample, Scale, information, relevant};

/// A row and a column per class.
pub type Matrix = Vec<Vec<f64>>;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Pooled {
    /// The steps that are relevant by the F-test, and by mutual information.
    pub f_steps: Vec<usize>,
    pub mi_steps: Vec<usize>,
    /// Each class's mean row.
    pub curves: Vec<Vec<f64>>,
    pub euclidean: Matrix,
    pub dtw: Matrix,
    /// The Euclidean distance between class means with their channels kept apart, over √channels.
    pub channels_apart: Matrix,
    /// Per class, the DTW distance from its training curve to its test curve, if it has both.
    pub train_test_dtw: Vec<Option<f64>>,
}

impl Pooled {
    /// `moments` are those of `train`, and `scale` is applied to both samples.
    pub async fn of(
        train: &Sample,
        moments: &ClassMoments,
        test: Option<&Sample>,
        scale: &Scale,
        threshold: f64,
        job: &Job,
    ) -> Result<Self> {
        let (channels, steps) = (train.channels(), train.steps());
        let means = scaled_means(moments, scale);
        let curves: Vec<Vec<f64>> = means.iter().map(|means| curve(means, steps)).collect();
        let pairs = |rows: &[Vec<f64>], factor: f64| {
            rows.iter().map(|a| rows.iter().map(|b| factor * euclidean(a, b)).collect()).collect()
        };
        let test = test.map(ClassMoments::of).map(|moments| (scaled_means(&moments, scale), moments.sizes));
        let shift = |(class, trained): (usize, &Vec<f64>)| {
            let (means, _) = test.as_ref().filter(|(_, sizes)| sizes[class] > 0)?;
            Some(warped(std::slice::from_ref(trained), &[curve(&means[class], steps)])[0][0])
        };
        Ok(Self {
            f_steps: relevant(&anova(moments, scale, &means, &curves).scores(), threshold),
            mi_steps: relevant(&information::of_steps(train, scale, job).await?, threshold),
            euclidean: pairs(&curves, 1.0),
            dtw: warped(&curves, &curves),
            channels_apart: pairs(&means, (channels as f64).sqrt().recip()),
            train_test_dtw: curves.iter().enumerate().map(shift).collect(),
            curves,
        })
    }
}

/// The two different classes that are closest, and their distance.
pub fn closest(matrix: &Matrix) -> ((usize, usize), f64) {
    let pairs = (0..matrix.len()).flat_map(|a| (a + 1..matrix.len()).map(move |b| ((a, b), matrix[a][b])));
    pairs.min_by(|a, b| a.1.total_cmp(&b.1)).expect("there are two classes")
}

pub fn euclidean(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt()
}

fn scaled_means(moments: &ClassMoments, scale: &Scale) -> Vec<Vec<f64>> {
    let scaled = |means: ndarray::ArrayView1<'_, f64>| {
        means.iter().enumerate().map(|(cell, &mean)| scale.apply(cell, mean)).collect()
    };
    moments.means.rows().into_iter().map(scaled).collect()
}

fn curve(cells: &[f64], steps: usize) -> Vec<f64> {
    (0..steps)
        .map(|step| cells[step..].iter().step_by(steps).sum::<f64>() / (cells.len() / steps) as f64)
        .collect()
}

/// The F-test of each step, put together from the moments of its cells.
fn anova(moments: &ClassMoments, scale: &Scale, means: &[Vec<f64>], curves: &[Vec<f64>]) -> Anova {
    let (steps, cases) = (curves[0].len(), moments.cases());
    let channels = moments.within.len() / steps;
    let weighted = |term: &dyn Fn(usize) -> f64| {
        moments.present().map(|class| moments.sizes[class] as f64 * term(class)).sum::<f64>()
    };
    let between = |step: usize| {
        let overall = weighted(&|class| curves[class][step]) / cases as f64;
        channels as f64 * weighted(&|class| (curves[class][step] - overall).powi(2))
    };
    let mut within = vec![0.0; steps];
    for (cell, (sum, deviation)) in moments.within.iter().zip(&scale.deviations).enumerate() {
        let step = cell % steps;
        within[step] += sum / (deviation * deviation)
            + weighted(&|class| (means[class][cell] - curves[class][step]).powi(2));
    }
    Anova::new(
        &(0..steps).map(between).collect::<Vec<_>>(),
        &within,
        moments.present().count(),
        cases * channels,
    )
}

/// The root of the least summed squared difference under any warping, for every pair of curves.
fn warped(rows: &[Vec<f64>], columns: &[Vec<f64>]) -> Matrix {
    let narrow = |curve: &Vec<f64>| curve.iter().map(|&value| value as f32).collect::<Vec<_>>();
    let (set, columns) = (InstructionSet::best(), columns.iter().map(narrow).collect::<Vec<_>>());
    let (mut matrix, mut scratch) = (vec![Vec::new(); rows.len()], Scratch::default());
    for block in columns.chunks(set.width()) {
        let candidates = Candidates::new(set, 1, &block.iter().map(Vec::as_slice).collect::<Vec<_>>());
        for (row, curve) in matrix.iter_mut().zip(rows) {
            let mut distances = vec![f32::INFINITY; block.len()];
            candidates.warped(
                &Query::new(1, &narrow(curve)),
                Warp { band: 1.0, cost: Cost::Squared },
                &mut distances,
                &mut scratch,
            );
            row.extend(distances.into_iter().map(|distance| f64::from(distance).sqrt()));
        }
    }
    matrix
}

/// The pairs of steps that the best warping matches, in order. It keeps the whole table, so it is for
/// short curves.
pub fn alignment(a: &[f64], b: &[f64]) -> Vec<(usize, usize)> {
    let mut table = ndarray::Array2::from_elem((a.len() + 1, b.len() + 1), f64::INFINITY);
    table[(0, 0)] = 0.0;
    let best_before = |table: &ndarray::Array2<f64>, (i, j): (usize, usize)| {
        [(i - 1, j), (i, j - 1)]
            .into_iter()
            .fold((i - 1, j - 1), |best, cell| if table[cell] < table[best] { cell } else { best })
    };
    for cell in (1..=a.len()).flat_map(|i| (1..=b.len()).map(move |j| (i, j))) {
        table[cell] = (a[cell.0 - 1] - b[cell.1 - 1]).powi(2) + table[best_before(&table, cell)];
    }
    let cells = std::iter::successors(Some((a.len(), b.len())), |&cell| {
        (cell != (1, 1)).then(|| best_before(&table, cell))
    });
    let mut path: Vec<_> = cells.map(|(i, j)| (i - 1, j - 1)).collect();
    path.reverse();
    path
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_alignment_costs_what_the_kernel_says() {
        let (a, b) = (vec![0.0, 1.0, 3.0, 2.0, 0.0], vec![0.0, 0.0, 1.0, 5.0, 2.0]);
        assert_eq!(alignment(&a, &b), [(0, 0), (0, 1), (1, 2), (2, 3), (3, 4), (4, 4)]);
        assert!((warped(&[a], &[b])[0][0] - 2.828_427).abs() < 1e-6);
    }
}
