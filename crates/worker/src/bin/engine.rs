//! The workers that every visit loads. They leave tables, zips and encodings other than UTF-8 to `reader`, to keep the
//! first download small.

use serilab_engine::{Align, Diagnose, Evaluate, Illustrate, Portray, Predict, Relevance, ShowCases, Survey};

serilab_worker::entry_points!(serilab_worker::Skills {
    read: serilab_worker::read_basics,
    answer: serilab_worker::any_of!(
        Evaluate, Predict, ShowCases, Survey, Diagnose, Relevance, Portray, Align, Illustrate
    ),
    work: serilab_engine::work_kind,
});
