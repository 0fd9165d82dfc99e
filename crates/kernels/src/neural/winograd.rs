//! Minimal filtering (Winograd 1980; Lavin and Gray 2016): four outputs of a filter with `r` taps from
//! `r + 3` multiplications instead of `4r`, by evaluating filter and signal at that many points.

use fearless_simd::{dispatch, prelude::*};

use super::product::add_term;
use crate::vector::store;
use crate::{InstructionSet, WIDEST};

/// The outputs that are computed together.
pub const TILE: usize = 4;
const MOST_POINTS: usize = 8;
/// Small values and their reciprocals keep rounding errors low. The last point is always infinity.
const POINTS: [f64; MOST_POINTS - 1] = [0.0, 1.0, -1.0, 2.0, -0.5, 0.5, -2.0];

/// Outputs = `outputs` · ((`filter` · taps) ∘ (`signal` · steps)).
#[derive(Clone, Copy)]
pub struct Winograd {
    pub signal: Mixer,
    pub filter: Mixer,
    pub outputs: Mixer,
}

impl Winograd {
    /// For 3 to 5 taps.
    pub fn new(taps: usize) -> Self {
        let (points, finite) = (TILE + taps - 1, &POINTS[..TILE + taps - 2]);
        let others = |point: usize| finite.iter().enumerate().filter(move |(other, _)| *other != point);
        // Of each point, the coefficients of the polynomial that is zero at all other points.
        let vanishing = |point| {
            others(point).fold(
                [1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0],
                |product: [f64; MOST_POINTS], (_, root)| {
                    std::array::from_fn(|power| {
                        power.checked_sub(1).map_or(0.0, |lower| product[lower]) - root * product[power]
                    })
                },
            )
        };
        let polynomials: Vec<_> = (0..points).map(vanishing).collect();
        let power = |point: usize, power: usize, terms: usize| {
            finite.get(point).map_or(f64::from(power == terms - 1), |value| value.powi(power as i32))
        };
        let scale = |point: usize| {
            finite.get(point).map_or(1.0, |value| others(point).map(|(_, root)| value - root).product())
        };
        Self {
            signal: Mixer::new(points, points, |point, step| polynomials[point][step]),
            filter: Mixer::new(points, taps, |point, tap| power(point, tap, taps) / scale(point)),
            outputs: Mixer::new(TILE, points, |step, point| power(point, step, TILE)),
        }
    }
}

/// A small matrix that makes rows from weighted sums of other rows.
#[derive(Clone, Copy)]
pub struct Mixer {
    pub made: usize,
    pub taken: usize,
    /// By taken row, then by made row.
    weights: [[f32; MOST_POINTS]; MOST_POINTS],
}

/// Where groups of rows lie in a buffer.
#[derive(Clone, Copy)]
pub struct Spacing {
    pub row: usize,
    pub group: usize,
}

impl Mixer {
    fn new(made: usize, taken: usize, weight: impl Fn(usize, usize) -> f64) -> Self {
        let mut weights = [[0.0; MOST_POINTS]; MOST_POINTS];
        for (from, weights) in weights[..taken].iter_mut().enumerate() {
            weights[..made].iter_mut().enumerate().for_each(|(to, slot)| *slot = weight(to, from) as f32);
        }
        Self { made, taken, weights }
    }

    /// Carries gradients the other way.
    pub fn transposed(&self) -> Self {
        Self::new(self.taken, self.made, |to, from| self.weights[to][from].into())
    }

    /// Mixes each of `groups` groups of rows, whose `width` is whole vectors.
    pub fn mix(
        &self,
        set: InstructionSet,
        [groups, width]: [usize; 2],
        from: (&[f32], Spacing),
        to: (&mut [f32], Spacing),
    ) {
        dispatch!(set.0, simd => match self.made {
            3 => self.mix_with::<_, 3>(simd, groups, width, from, to),
            4 => self.mix_with::<_, 4>(simd, groups, width, from, to),
            5 => self.mix_with::<_, 5>(simd, groups, width, from, to),
            6 => self.mix_with::<_, 6>(simd, groups, width, from, to),
            7 => self.mix_with::<_, 7>(simd, groups, width, from, to),
            _ => self.mix_with::<_, 8>(simd, groups, width, from, to),
        });
    }

    #[inline(always)]
    fn mix_with<S: Simd, const MADE: usize>(
        &self,
        simd: S,
        groups: usize,
        width: usize,
        (from, taken): (&[f32], Spacing),
        (to, made): (&mut [f32], Spacing),
    ) {
        for group in 0..groups {
            let (from, to) = (&from[group * taken.group..], &mut to[group * made.group..]);
            // Two vectors share each weight where there are registers for both.
            let paired =
                if S::f32s::LEN * 2 > WIDEST || MADE <= 4 { width - width % (2 * S::f32s::LEN) } else { 0 };
            for column in (0..paired).step_by(2 * S::f32s::LEN) {
                self.mix_column::<S, MADE, 2>(
                    simd,
                    (&from[column..], taken.row),
                    (&mut to[column..], made.row),
                );
            }
            for column in (paired..width).step_by(S::f32s::LEN) {
                self.mix_column::<S, MADE, 1>(
                    simd,
                    (&from[column..], taken.row),
                    (&mut to[column..], made.row),
                );
            }
        }
    }

    #[inline(always)]
    fn mix_column<S: Simd, const MADE: usize, const VECTORS: usize>(
        &self,
        simd: S,
        (from, from_row): (&[f32], usize),
        (to, to_row): (&mut [f32], usize),
    ) {
        let mut sums = [[S::f32s::splat(simd, 0.0); VECTORS]; MADE];
        for (row, weights) in self.weights[..self.taken].iter().enumerate() {
            let weights = weights.first_chunk().expect("no more rows than points");
            add_term(simd, &mut sums, *weights, &from[row * from_row..][..VECTORS * S::f32s::LEN]);
        }
        for (row, sums) in sums.iter().enumerate() {
            let to = &mut to[row * to_row..][..VECTORS * S::f32s::LEN];
            for (vector, &sum) in sums.iter().enumerate() {
                store::<S>(sum, to, vector);
            }
        }
    }
}
