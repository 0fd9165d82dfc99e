//! Where a network's arrays lie in one flat vector, and how they start out.

use burn::tensor::Tensor;
use ndarray::{Array2, Axis};
use rand::RngExt;
use rand_distr::StandardNormal;
use serilab_core::{Random, Result, Tensors, random};

use crate::conventions::Conventions;

#[derive(Default)]
pub struct Layout(Vec<Slot>);

struct Slot {
    role: &'static str,
    shape: [usize; 3],
    start: Start,
}

/// Values are drawn here and not on the device, so that every device starts alike.
pub enum Start {
    /// This many equal parts, each filled with its value.
    Parts(&'static [f32]),
    /// Within this distance of 0.
    Uniform(f32),
    /// Uniform for filters of each of these lengths in turn.
    Filters(&'static [usize], Conventions),
    /// Orthonormal rows.
    Orthogonal,
}

impl Start {
    pub const ZEROS: Self = Self::Parts(&[0.0]);
}

impl Slot {
    fn size(&self) -> usize {
        self.shape.iter().fold(1, |size, &length| length.saturating_mul(size))
    }

    fn draw(&self, rng: &mut Random, values: &mut Vec<f32>) {
        let [_, rows, columns] = self.shape;
        let mut uniform = |limit: f32, count: usize| {
            values.extend((0..count).map(|_| limit * (2.0 * rng.random::<f32>() - 1.0)))
        };
        match self.start {
            Start::Uniform(limit) => uniform(limit, self.size()),
            Start::Filters(lengths, conventions) => {
                lengths.iter().for_each(|taps| {
                    uniform(conventions.weight_limit(taps * rows, taps * columns), taps * rows * columns)
                });
            }
            Start::Parts(parts) => values.extend(
                parts.iter().flat_map(|&value| std::iter::repeat_n(value, self.size() / parts.len())),
            ),
            Start::Orthogonal => values.extend(orthonormal(rows, columns, rng)),
        }
    }
}

/// Gram–Schmidt on normal noise.
fn orthonormal(rows: usize, columns: usize, rng: &mut Random) -> Array2<f32> {
    let mut matrix = Array2::from_shape_simple_fn((rows, columns), || rng.sample::<f32, _>(StandardNormal));
    for row in 0..rows {
        let (done, mut rest) = matrix.view_mut().split_at(Axis(0), row);
        let mut row = rest.row_mut(0);
        for earlier in done.rows() {
            let overlap = row.dot(&earlier);
            row.scaled_add(-overlap, &earlier);
        }
        row /= row.dot(&row).sqrt();
    }
    matrix
}

impl Layout {
    /// Returns the array's index.
    pub fn add(&mut self, role: &'static str, shape: [usize; 3], start: Start) -> usize {
        self.0.push(Slot { role, shape, start });
        self.0.len() - 1
    }

    pub fn size(&self) -> usize {
        self.0.iter().map(Slot::size).fold(0, usize::saturating_add)
    }

    pub fn initial(&self, seed: u64) -> Vec<f32> {
        let mut values = Vec::with_capacity(self.size());
        for (index, slot) in self.0.iter().enumerate() {
            slot.draw(&mut random(seed, "weights", index as u64), &mut values);
        }
        values
    }

    /// The arrays in `flat`, which is 1 × 1 × size.
    pub fn split(&self, flat: &Tensor<3>) -> Vec<Tensor<3>> {
        let mut end = 0;
        let array = |slot: &Slot| {
            end += slot.size();
            flat.clone().narrow(2, end - slot.size(), slot.size()).reshape(slot.shape)
        };
        self.0.iter().map(array).collect()
    }

    fn named(&self, prefix: &str) -> impl Iterator<Item = (String, &Slot)> {
        self.0
            .iter()
            .enumerate()
            .map(move |(index, slot)| (format!("{prefix}.{index:02}.{}", slot.role), slot))
    }

    pub fn save(&self, prefix: &str, mut values: &[f32], tensors: &mut Tensors) {
        for (name, slot) in self.named(prefix) {
            tensors.put_shaped(
                &name,
                &slot.shape,
                values.split_off(..slot.size()).expect("the values fill the layout").to_vec(),
            );
        }
    }

    pub fn load(&self, prefix: &str, tensors: &mut Tensors) -> Result<Vec<f32>> {
        let arrays = self.named(prefix).map(|(name, slot)| tensors.take_shaped(&name, &slot.shape));
        Ok(arrays.collect::<Result<Vec<Vec<f32>>>>()?.concat())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recurrent_weights_start_orthonormal() {
        let matrix = orthonormal(100, 400, &mut random(0, "test", 0));
        assert!((matrix.dot(&matrix.t()) - Array2::<f32>::eye(100)).iter().all(|error| error.abs() < 1e-5));
    }

    #[test]
    fn each_filter_length_has_its_own_limit() {
        let limits = [
            (Conventions::Keras, [6.0 / 2_000.0, 6.0 / 500.0]),
            (Conventions::PyTorch, [1.0 / 800.0, 1.0 / 200.0]),
        ];
        for (conventions, squares) in limits {
            let mut layout = Layout::default();
            layout.add("filters", [50, 20, 30], Start::Filters(&[40, 10], conventions));
            let values = layout.initial(0);
            for (values, square) in [&values[..24_000], &values[24_000..]].into_iter().zip(squares) {
                let largest = values.iter().fold(0.0_f32, |largest, value| largest.max(value.abs()));
                assert!((0.99..=1.0).contains(&(largest / f32::sqrt(square))));
            }
        }
    }
}
