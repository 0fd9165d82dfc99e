//! Preprocessing, classifiers and the linear head that they share.

pub mod gram;
mod matrix;
pub mod neighbours;
pub mod networks;
pub mod preprocess;
pub mod ridge;
pub mod rocket;
pub mod transform;
