//! A flat map of the cases by classical multidimensional scaling (Torgerson 1952).

use faer::{Mat, MatRef};
use rand::RngExt;
use serde::{Deserialize, Serialize};
use serilab_core::random;

use crate::distances::Geometry;

/// Directions that are iterated together. The spare ones speed up the first two.
const DIRECTIONS: usize = 6;
const ROUNDS: usize = 60;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Map {
    pub points: Vec<[f64; 2]>,
    /// The share of all variation that each axis shows.
    pub shares: [f64; 2],
}

impl Map {
    /// For Euclidean distances, the doubly centred matrix is that of the inner products. Its leading
    /// eigenvectors come from subspace iteration, which is far cheaper than finding them all.
    pub fn of(Geometry(products): &Geometry) -> Self {
        let cases = products.nrows();
        let matrix =
            MatRef::from_column_major_slice(products.as_slice().expect("standard layout"), cases, cases);
        let rng = &mut random(0, "map", 0);
        let start = Mat::from_fn(cases, DIRECTIONS.min(cases).max(2), |_, _| rng.random_range(-1.0..1.0));
        let basis = iterate(matrix, start, ROUNDS);
        // Within that subspace the problem is tiny, so many more rounds cost nothing.
        let small = basis.transpose() * matrix * &basis;
        let start = Mat::from_fn(basis.ncols(), 2, |_, _| rng.random_range(-1.0..1.0));
        let axes = &basis * iterate(small.as_ref(), start, 2_000);
        let eigenvalues =
            [0, 1].map(|axis| (axes.col(axis).transpose() * (matrix * axes.col(axis))).max(0.0));
        Self {
            points: (0..cases)
                .map(|case| [0, 1].map(|axis| axes[(case, axis)] * eigenvalues[axis].sqrt()))
                .collect(),
            shares: eigenvalues.map(|value| value / products.diag().sum().max(f64::MIN_POSITIVE)),
        }
    }

    /// Turned, and if need be mirrored, to lie as much like `other` as it can (orthogonal Procrustes).
    #[must_use]
    pub fn turned_to(&self, other: &Self) -> Self {
        let fit = |mirror: f64| {
            let pairs = self.points.iter().zip(&other.points);
            let sums = |[along, across]: [f64; 2], (&[x, y], &[u, v]): (&[f64; 2], &[f64; 2])| {
                [along + x * u + mirror * y * v, across + x * v - mirror * y * u]
            };
            let [along, across] = pairs.fold([f64::MIN_POSITIVE, 0.0], sums);
            (along.hypot(across), mirror, along, across)
        };
        let (length, mirror, along, across) = if fit(-1.0).0 > fit(1.0).0 { fit(-1.0) } else { fit(1.0) };
        let turn = |&[x, y]: &[f64; 2]| {
            [x * along - mirror * y * across, x * across + mirror * y * along].map(|part| part / length)
        };
        Self { points: self.points.iter().map(turn).collect(), shares: self.shares }
    }
}

/// Multiplies by `matrix` again and again, keeping the columns orthonormal. One that vanishes stays 0.
fn iterate(matrix: MatRef<'_, f64>, mut basis: Mat<f64>, rounds: usize) -> Mat<f64> {
    for _ in 0..rounds {
        basis = matrix * &basis;
        let floor = 1e-9 * basis.norm_max();
        for column in 0..basis.ncols() {
            let mut own = basis.col(column).to_owned();
            for earlier in (0..column).map(|earlier| basis.col(earlier)) {
                own -= earlier * (earlier.transpose() * &own);
            }
            let length = own.norm_l2();
            basis.col_mut(column).copy_from(own * if length > floor { length.recip() } else { 0.0 });
        }
    }
    basis
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, Axis};

    use super::*;

    fn geometry(spreads: &[f64]) -> Geometry {
        let rng = &mut random(1, "test", 0);
        let points = Array2::from_shape_fn((200, spreads.len()), |(_, axis)| {
            spreads[axis] * rng.random_range(-1.0..1.0)
        });
        let centred = &points - points.mean_axis(Axis(0)).unwrap();
        Geometry(centred.dot(&centred.t()).as_standard_layout().into_owned())
    }

    #[test]
    fn points_in_a_plane_or_on_a_line_keep_their_distances() {
        for spreads in [[1.0, 0.99], [3.0, 0.0], [0.0, 0.0]] {
            let geometry = geometry(&spreads);
            let Map { points, .. } = Map::of(&geometry);
            for (case, point) in points.iter().enumerate() {
                let found = (point[0] - points[0][0]).powi(2) + (point[1] - points[0][1]).powi(2);
                assert!((found - geometry.squared_distance(0, case)).abs() < 1e-6, "{spreads:?}");
            }
        }
    }

    #[test]
    fn a_turned_and_mirrored_map_is_turned_back() {
        let map = Map::of(&geometry(&[2.0, 1.0]));
        let moved = Map {
            points: map.points.iter().map(|&[x, y]| [0.6 * x + 0.8 * y, 0.8 * x - 0.6 * y]).collect(),
            ..map.clone()
        };
        let back = moved.turned_to(&map).points.concat();
        assert!(back.iter().zip(map.points.concat()).all(|(a, b)| (a - b).abs() < 1e-9));
    }

    #[test]
    fn the_axes_are_the_two_widest_directions() {
        let Map { shares, .. } = Map::of(&geometry(&[1.0, 1.0, 4.0, 1.0, 1.0, 1.0, 1.0, 3.0, 1.0]));
        assert!(
            (shares[0] - 16.0 / 32.0).abs() < 0.05 && (shares[1] - 9.0 / 32.0).abs() < 0.05,
            "{shares:?}"
        );
    }
}
