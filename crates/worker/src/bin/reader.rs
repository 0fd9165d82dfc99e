//! The worker for tables, arrays, zips, results and text that is not UTF-8. It loads on first use.

serilab_worker::entry_points!(serilab_worker::Skills {
    read: serilab_worker::read_everything,
    answer: serilab_worker::any_of!(),
    work: |name| Err(serilab_worker::unknown(name)),
});
