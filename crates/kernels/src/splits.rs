//! Random splits of a tree's node (Geurts et al. 2006). Here each lane holds a feature.

use fearless_simd::{dispatch, prelude::*};

use crate::vector::{greatest, least, load, store};
use crate::{InstructionSet, Row, WIDEST};

/// The cases at a node, class after class.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub cases: &'a [u32],
    /// How many of them each class that is present has.
    pub class_sizes: &'a [usize],
}

#[derive(Default)]
pub struct Splits {
    /// Values up to these go left.
    pub thresholds: Row,
    /// The entropy of each side in bits, times its cases, summed. Infinite for a constant feature.
    pub impurities: Row,
}

/// Splits each feature of `table`, which has a row per case, at the share `draws` of its range in the node.
pub fn split(set: InstructionSet, table: &[Row], node: Node<'_>, draws: &[f32; WIDEST]) -> Splits {
    dispatch!(set.0, simd => split_with(simd, table, node, draws))
}

#[inline(always)]
fn split_with<S: Simd>(simd: S, table: &[Row], node: Node<'_>, draws: &[f32; WIDEST]) -> Splits {
    let (mut splits, zero) = (Splits::default(), S::f32s::splat(simd, 0.0));
    for part in 0..WIDEST / S::f32s::LEN {
        let (mut low, mut high) = (zero + f32::INFINITY, zero - f32::INFINITY);
        for &case in node.cases {
            let value = load(simd, &table[case as usize].0, part);
            (low, high) = (least::<S>(low, value), greatest::<S>(high, value));
        }
        let threshold = low + (high - low) * load(simd, draws, part);
        let threshold = threshold.simd_lt(high).select(threshold, low);
        let (mut all_left, mut order, mut rest) = (zero, zero, node.cases);
        for &size in node.class_sizes {
            let (cases, mut left) = (rest.split_off(..size).expect("sizes add up"), S::i32s::splat(simd, 0));
            for &case in cases {
                left -= load(simd, &table[case as usize].0, part).simd_le(threshold).to_vector();
            }
            let left: S::f32s = left.to_float();
            all_left += left;
            if size > 1 {
                order += times_log2::<S>(left) + times_log2::<S>(zero + size as f32 - left);
            }
        }
        let sides = times_log2::<S>(all_left) + times_log2::<S>(zero + node.cases.len() as f32 - all_left);
        store::<S>(threshold, &mut splits.thresholds.0, part);
        store::<S>(
            low.simd_lt(high).select(sides - order, zero + f32::INFINITY),
            &mut splits.impurities.0,
            part,
        );
    }
    splits
}

/// x·log2(x), and 0 at 0. The logarithm is within 3e-6, and has the same bits everywhere.
#[inline(always)]
fn times_log2<S: Simd>(x: S::f32s) -> S::f32s {
    // A least-squares fit to log2(1 + t) / t on [0, 1], from the highest power down.
    const FIT: [f32; 6] =
        [-0.025_790_714, 0.121_468_53, -0.277_337_22, 0.457_156_12, -0.718_033_2, 1.442_534_8];
    let bits = x.to_bits();
    let exponent = (bits >> 23).cast_signed().to_float::<S::f32s>() - 127.0;
    let fraction = S::f32s::from_bits(bits & 0x007f_ffff | 0x3f80_0000) - 1.0;
    let mut logarithm = fraction * FIT[0];
    for &coefficient in &FIT[1..] {
        logarithm = (logarithm + coefficient) * fraction;
    }
    x * (exponent + logarithm)
}
