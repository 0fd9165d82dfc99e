//! Preprocessing, feature transforms, the heads that they share, and the methods made of them.

pub mod calibrate;
mod draw;
pub mod family;
pub mod forest;
pub mod gram;
pub mod linear;
mod matrix;
pub mod neighbours;
pub mod networks;
pub mod preprocess;
pub mod probes;
pub mod quant;
pub mod ridge;
pub mod rocket;
pub mod scaler;
mod spectrum;
pub mod table;
pub mod transform;
