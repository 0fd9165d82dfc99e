//! Components that several steps use.

mod cases;
mod chart;
mod controls;
mod outcome;
mod plot;

pub use cases::Cases;
pub use chart::Chart;
pub use controls::{Choice, DropZone, Notes, Pager, Working, class_name, fact};
pub use outcome::Outcome;
