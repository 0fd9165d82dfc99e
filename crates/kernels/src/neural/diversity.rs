//! The penalty of Abdullayev et al. (2025) on what two networks' feature maps have in common, with its
//! gradient.

use fearless_simd::dispatch;

use super::product::{self, PANEL, Windows, block_rows, copy_rows, stride};
use crate::lanes::Aligned;
use crate::{InstructionSet, WIDEST};

/// Scratch space for cases of one shape.
pub struct Penalty {
    set: InstructionSet,
    maps: usize,
    starts: Vec<usize>,
    buffers: [Aligned; 4],
}

impl Penalty {
    /// # Panics
    /// With more than 32 maps.
    pub fn new(set: InstructionSet, steps: usize, maps: usize) -> Self {
        // Then a square of products is a right operand as it stands.
        assert!(maps <= PANEL && stride(PANEL) == PANEL);
        let mut buffers = [(); 4].map(|()| Aligned::default());
        for (buffer, rows) in buffers.iter_mut().zip([steps, steps, steps, maps]) {
            buffer.filled((rows + block_rows(set)) * PANEL, 0.0);
        }
        Self { set, maps, starts: (0..steps).map(|step| step * maps).collect(), buffers }
    }

    /// For one case, as steps × maps: the sum over `references` of ‖M‖ / (1 + its non-zero entries), where M
    /// has the products of each map with each other-numbered map of the reference. Adds the gradient of
    /// that, times `weight`, to `gradient`. A reference may run on past its case.
    pub fn of<'a>(
        &mut self,
        features: &[f32],
        references: impl Iterator<Item = &'a [f32]>,
        weight: f32,
        gradient: &mut [f32],
    ) -> f32 {
        let (set, maps, mut total) = (self.set, self.maps, 0.0);
        let [own, spare, slopes, products] = self.buffers.each_mut().map(Aligned::values_mut);
        copy_rows(features, maps, own, PANEL, maps);
        for mut reference in references {
            if reference.len() < features.len() + WIDEST {
                spare[..features.len()].copy_from_slice(&reference[..features.len()]);
                reference = spare;
            }
            let reference = Windows { values: reference, starts: &self.starts, width: maps };
            products.fill(0.0);
            product::add_transposed(set, reference, own, PANEL, products);
            let products = &mut products[..maps * PANEL];
            products.iter_mut().step_by(PANEL + 1).for_each(|product| *product = 0.0);
            let (norm, entries) = dispatch!(set.0, _ => size(products));
            if norm == 0.0 {
                continue;
            }
            total += norm / (1.0 + entries);
            product::multiply(set, reference, products, PANEL, slopes);
            let factor = weight / (norm * (1.0 + entries));
            dispatch!(set.0, _ => if maps == PANEL {
                add_scaled(slopes, factor, gradient);
            } else {
                slopes.chunks(PANEL).zip(gradient.chunks_mut(maps)).for_each(|(slopes, gradient)| add_scaled(slopes, factor, gradient));
            });
        }
        total
    }
}

/// The Frobenius norm, and the number of entries that are not 0.
#[inline(always)]
fn size(values: &[f32]) -> (f32, f32) {
    let (mut squares, mut entries) = ([0.0; PANEL], [0.0; PANEL]);
    for row in values.as_chunks::<PANEL>().0 {
        for ((square, entries), &value) in squares.iter_mut().zip(&mut entries).zip(row) {
            *square += value * value;
            *entries += if value == 0.0 { 0.0 } else { 1.0 };
        }
    }
    (squares.iter().sum::<f32>().sqrt(), entries.iter().sum())
}

#[inline(always)]
fn add_scaled(values: &[f32], factor: f32, total: &mut [f32]) {
    for (total, value) in total.iter_mut().zip(values) {
        *total += factor * value;
    }
}
