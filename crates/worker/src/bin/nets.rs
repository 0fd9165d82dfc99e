//! The workers that train and run networks on the CPU. They load on first use.

use serilab_engine::{Estimate, Evaluate, Extend, Predict};

serilab_worker::entry_points!(serilab_worker::Skills {
    read: |_, _, _| Err(serilab_worker::unknown("files")),
    answer: serilab_worker::any_of!(Estimate, Evaluate, Extend, Predict),
    work: serilab_engine::work_kind,
});
