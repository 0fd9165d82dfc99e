//! The penalty of Abdullayev et al. (2025) on what two networks' feature maps have in common, with its
//! gradient.

use fearless_simd::dispatch;

use super::product::{self, PANEL, Windows, block_rows, copy_rows, stride};
use crate::InstructionSet;
use crate::lanes::Aligned;

/// Scratch space for cases of one shape, in which each network's maps are padded to one panel.
pub struct Penalty {
    set: InstructionSet,
    maps: usize,
    references: usize,
    starts: Vec<usize>,
    buffers: [Aligned; 3],
}

impl Penalty {
    /// # Panics
    /// With more than 32 maps.
    pub fn new(set: InstructionSet, [steps, maps]: [usize; 2], references: usize) -> Self {
        // Then the products are a right operand as they stand.
        assert!(maps <= PANEL && stride(PANEL) == PANEL);
        let (mut buffers, row) = ([(); 3].map(|()| Aligned::default()), stride(references * PANEL));
        for (buffer, (rows, row)) in
            buffers.iter_mut().zip([(steps, PANEL), (steps, row), (references * PANEL, PANEL)])
        {
            buffer.filled((rows + block_rows(set)) * row, 0.0);
        }
        Self { set, maps, references, starts: (0..steps).map(|step| step * row).collect(), buffers }
    }

    /// For one case, as steps × maps: the sum over `references` of ‖M‖ / (1 + its non-zero entries), where M
    /// has the products of each map with each other-numbered map of the reference. Writes the gradient of
    /// that, times `weight`.
    pub fn of<'a>(
        &mut self,
        features: &[f32],
        references: impl Iterator<Item = &'a [f32]>,
        weight: f32,
        gradient: &mut [f32],
    ) -> f32 {
        let (set, maps, width, mut total) = (self.set, self.maps, self.references * PANEL, 0.0);
        let [own, others, products] = self.buffers.each_mut().map(Aligned::values_mut);
        copy_rows(features, maps, own, PANEL, maps);
        // Side by side, all references take one product each way.
        dispatch!(set.0, _ => for (index, reference) in references.enumerate() {
            for (from, to) in reference[..features.len()].chunks_exact(maps).zip(others.chunks_exact_mut(stride(width))) {
                match from.first_chunk::<PANEL>() {
                    Some(whole) => to.as_chunks_mut().0[index] = *whole,
                    None => to[index * PANEL..][..maps].copy_from_slice(from),
                }
            }
        });
        let others = Windows { values: others, starts: &self.starts, width };
        products.fill(0.0);
        product::add_transposed(set, others, own, PANEL, products);
        dispatch!(set.0, _ => for square in products[..width * PANEL].chunks_exact_mut(PANEL * PANEL) {
            square.iter_mut().step_by(PANEL + 1).for_each(|product| *product = 0.0);
            let (norm, entries) = size(square);
            total += norm / (1.0 + entries);
            let factor = if norm > 0.0 { weight / (norm * (1.0 + entries)) } else { 0.0 };
            square.iter_mut().for_each(|product| *product *= factor);
        });
        product::multiply(set, others, products, PANEL, own);
        copy_rows(own, PANEL, gradient, maps, maps);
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
