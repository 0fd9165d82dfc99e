//! The worker for files that are not UTF-8. It loads on first use.

serilab_worker::entry_points!(serilab_worker::Skills {
    decode: serilab_formats::any_encoding,
    answer: serilab_worker::any_of!(),
    work: |name| Err(serilab_worker::unknown(name)),
});
