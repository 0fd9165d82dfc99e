//! The workers that every visit loads. They read UTF-8 only, because the tables of the other
//! encodings would take a fifth of the first download.

use serilab_engine::{Evaluate, Predict, ShowCases};

serilab_worker::entry_points!(serilab_worker::Skills {
    decode: serilab_formats::utf8_only,
    answer: serilab_worker::any_of!(Evaluate, Predict, ShowCases),
    work: serilab_engine::work_kind,
});
