//! The workers that every visit loads. They read UTF-8 only, because the tables of the other
//! encodings would take a fifth of the first download.

use serilab_engine::{Align, Diagnose, Evaluate, Illustrate, Portray, Predict, Relevance, ShowCases, Survey};

serilab_worker::entry_points!(serilab_worker::Skills {
    decode: serilab_formats::utf8_only,
    answer: serilab_worker::any_of!(
        Evaluate, Predict, ShowCases, Survey, Diagnose, Relevance, Portray, Align, Illustrate
    ),
    work: serilab_engine::work_kind,
});
