//! The program and the library, from outside.

mod commands;
mod ensemble;
mod explain;
#[cfg(unix)]
mod faults;
mod fetch;
mod memory;
mod networks;
mod recordings;
mod reference;
mod statistics;
#[path = "../support/mod.rs"]
mod support;
