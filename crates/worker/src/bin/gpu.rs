//! The network workers again, built with WebGPU. They are several times the size, so they load only where
//! there is a GPU to use.

#[path = "nets.rs"]
mod nets;

use nets::main;
