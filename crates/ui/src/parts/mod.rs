//! Components that several steps use.

mod cases;
mod chart;
mod controls;
mod ensemble;
mod learning;
mod mistakes;
mod mix;
mod offline;
mod outcome;
mod plot;
mod subjects;
mod table;
mod timeline;

pub use cases::Cases;
pub use chart::Chart;
pub use controls::{Choice, DropZone, Notes, Number, Pager, Working, class_name, complaint, fact};
pub use ensemble::Ensemble;
pub use learning::Learning;
pub use mistakes::{case_list, why};
pub use mix::Mix;
pub use offline::Offline;
pub use outcome::Outcome;
pub use table::table;
pub use timeline::timeline;
