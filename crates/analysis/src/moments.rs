//! Means and spreads of every column, class by class: what most measures are derived from.

use ndarray::{Array2, ArrayView2};

use crate::Sample;
use crate::f_test::Anova;

pub struct ClassMoments {
    pub sizes: Vec<usize>,
    /// A row per class and a column per cell.
    pub means: Array2<f64>,
    /// Per cell, the squared deviations from the class means, summed over all cases.
    pub within: Vec<f64>,
}

/// The mean and population deviation of each cell over all cases. A constant has deviation 1.
pub struct Scale {
    pub means: Vec<f64>,
    pub deviations: Vec<f64>,
}

impl ClassMoments {
    pub fn of(sample: &Sample) -> Self {
        Self::of_rows(sample.table(), &sample.members())
    }

    /// Over the rows of `table` that `members` lists for each class.
    pub fn of_rows(table: ArrayView2<'_, f32>, members: &[Vec<usize>]) -> Self {
        let mut means = Array2::zeros((members.len(), table.ncols()));
        let mut within = vec![0.0; table.ncols()];
        for (cases, mut mean) in members.iter().zip(means.rows_mut()) {
            let mean: &mut [f64] = mean.as_slice_mut().expect("contiguous rows");
            let rows = || cases.iter().map(|&case| table.row(case).to_slice().expect("contiguous rows"));
            for row in rows() {
                mean.iter_mut().zip(row).for_each(|(sum, &value)| *sum += f64::from(value));
            }
            mean.iter_mut().for_each(|sum| *sum /= cases.len().max(1) as f64);
            for row in rows() {
                for ((sum, &value), mean) in within.iter_mut().zip(row).zip(&*mean) {
                    *sum += (f64::from(value) - mean) * (f64::from(value) - mean);
                }
            }
        }
        Self { sizes: members.iter().map(Vec::len).collect(), means, within }
    }

    pub fn cases(&self) -> usize {
        self.sizes.iter().sum()
    }

    /// The classes that have cases.
    pub fn present(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.sizes.len()).filter(|&class| self.sizes[class] > 0)
    }

    /// Per cell, the overall mean and the sum of squares between the classes.
    fn between(&self) -> (Vec<f64>, Vec<f64>) {
        // Measured from one class's means, so that a constant gives exactly 0.
        let origin = self.means.row(self.present().next().unwrap_or(0));
        let (mut overall, mut between) = (origin.to_vec(), vec![0.0; self.within.len()]);
        for class in self.present() {
            let share = self.sizes[class] as f64 / self.cases() as f64;
            for ((overall, mean), origin) in overall.iter_mut().zip(self.means.row(class)).zip(origin) {
                *overall += share * (mean - origin);
            }
        }
        for class in self.present() {
            for ((sum, mean), overall) in between.iter_mut().zip(self.means.row(class)).zip(&overall) {
                *sum += self.sizes[class] as f64 * (mean - overall) * (mean - overall);
            }
        }
        (overall, between)
    }

    pub fn scale(&self) -> Scale {
        let ((means, between), cases) = (self.between(), self.cases() as f64);
        let deviation = |(between, within): (&f64, &f64)| {
            if between + within > 0.0 { ((between + within) / cases).sqrt() } else { 1.0 }
        };
        Scale { means, deviations: between.iter().zip(&self.within).map(deviation).collect() }
    }

    pub fn anova(&self) -> Anova {
        Anova::new(&self.between().1, &self.within, self.present().count(), self.cases())
    }
}

impl Scale {
    /// Leaves values as they are.
    pub fn identity(cells: usize) -> Self {
        Self { means: vec![0.0; cells], deviations: vec![1.0; cells] }
    }

    pub fn apply(&self, cell: usize, value: f64) -> f64 {
        (value - self.means[cell]) / self.deviations[cell]
    }
}
