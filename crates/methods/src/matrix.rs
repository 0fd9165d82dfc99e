//! Between ndarray's tables and faer's matrices.

use faer::{Mat, MatRef};
use ndarray::Array2;

pub fn as_matrix(array: &Array2<f64>) -> MatRef<'_, f64> {
    MatRef::from_row_major_slice(array.as_slice().expect("standard layout"), array.nrows(), array.ncols())
}

pub fn to_array(matrix: &Mat<f64>) -> Array2<f64> {
    Array2::from_shape_fn(matrix.shape(), |index| matrix[index])
}
