//! Running tasks without a pool: on rayon, or in turn where there are no threads.

use crate::{Result, Work};

#[cfg(not(target_family = "wasm"))]
pub fn run_here<W: Work>(
    work: &W,
    tasks: impl Iterator<Item = W::Task> + Send,
    width: usize,
    accept: impl FnMut(usize, W::Output) -> Result<()> + Send,
) -> Result<()> {
    use std::sync::Mutex;

    use rayon::prelude::*;

    let (tasks, accept) = (Mutex::new(tasks.enumerate()), Mutex::new(accept));
    let next = || tasks.lock().expect("no task panicked").next();
    let drain = |_| {
        while let Some((index, task)) = next() {
            let output = work.run(task);
            accept.lock().expect("no task panicked")(index, output)?;
        }
        Ok(())
    };
    (0..width.min(rayon::current_num_threads())).into_par_iter().with_max_len(1).try_for_each(drain)
}

#[cfg(target_family = "wasm")]
pub fn run_here<W: Work>(
    work: &W,
    tasks: impl Iterator<Item = W::Task>,
    _width: usize,
    mut accept: impl FnMut(usize, W::Output) -> Result<()>,
) -> Result<()> {
    tasks.enumerate().try_for_each(|(index, task)| accept(index, work.run(task)))
}
