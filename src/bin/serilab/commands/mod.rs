//! One file per command.

pub mod bench;
pub mod completions;
pub mod convert;
pub mod demo;
pub mod diagnose;
pub mod ensemble;
pub mod evaluate;
pub mod explain;
pub mod fetch;
pub mod fit;
pub mod inspect;
pub mod models;
pub mod predict;
pub mod report;
pub mod study;
