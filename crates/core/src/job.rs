//! What a computation carries along: its seed, its progress, a way to stop, and its workers.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rand::{Rng, SeedableRng};
use serde::{Deserialize, Serialize};

use crate::{Batch, Error, Pool, Result, Work, WorkKind, wire};

/// Tasks that run side by side may together use this much memory.
const PARALLEL_BYTES: u64 = 4 << 30;

/// A generator that gives the same numbers on every platform.
pub type Random = rand_xoshiro::Xoshiro256PlusPlus;

/// The generator for one purpose, so that no draw depends on what else drew before it.
pub fn random(seed: u64, purpose: &str, index: u64) -> Random {
    let mix = |state: u64, word: u64| Random::seed_from_u64(state ^ word).next_u64();
    let start = Random::seed_from_u64(seed).next_u64();
    Random::seed_from_u64(purpose.bytes().map(u64::from).chain([index]).fold(start, mix))
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// Of the whole job, from 0 to 1.
    pub fraction: f64,
    pub stage: String,
}

/// Stops a job from another thread, after the tasks that are running.
#[derive(Debug, Clone, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    fn check(&self) -> Result<()> {
        if self.0.load(Ordering::Relaxed) { Err(Error::cancelled()) } else { Ok(()) }
    }
}

#[derive(Clone)]
pub struct Job {
    seed: u64,
    meter: Meter,
    pool: Option<Rc<dyn Pool>>,
}

/// The part of a job that its threads report to.
#[derive(Clone)]
struct Meter {
    start: f64,
    share: f64,
    stage: String,
    report: Arc<dyn Fn(Progress) + Send + Sync>,
    cancel: Cancel,
}

impl Job {
    /// A silent job on the current rayon pool.
    pub fn new(seed: u64) -> Self {
        let report = Arc::new(drop);
        let meter = Meter { start: 0.0, share: 1.0, stage: String::new(), report, cancel: Cancel::default() };
        Self { seed, meter, pool: None }
    }

    #[must_use]
    pub fn with_progress(mut self, report: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.meter.report = Arc::new(report);
        self
    }

    #[must_use]
    pub fn with_pool(mut self, pool: Rc<dyn Pool>) -> Self {
        self.pool = Some(pool);
        self
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    pub fn canceller(&self) -> Cancel {
        self.meter.cancel.clone()
    }

    /// Divides the job's progress into consecutive parts, in proportion to their expected costs.
    pub fn split<const N: usize>(&self, costs: [f64; N]) -> [Self; N] {
        let total = costs.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let mut start = 0.0;
        costs.map(|cost| {
            start += cost / total;
            self.slice(start - cost / total, cost / total)
        })
    }

    /// One of `count` equal parts of the job's progress.
    pub fn part(&self, index: usize, count: usize) -> Self {
        self.slice(index as f64 / count as f64, 1.0 / count as f64)
    }

    fn slice(&self, start: f64, share: f64) -> Self {
        let mut part = self.clone();
        part.meter.start += start * self.meter.share;
        part.meter.share *= share;
        part
    }

    /// Says what this part does, after whatever the enclosing part said.
    #[must_use]
    pub fn stage(mut self, stage: &str) -> Self {
        let outer = &self.meter.stage;
        self.meter.stage = if outer.is_empty() { stage.to_owned() } else { format!("{outer}: {stage}") };
        self.meter.report(0.0);
        self
    }

    /// Runs every task, and hands the outputs to `consume` in the order of the tasks.
    ///
    /// Tasks are made only as workers become free, so they may carry large inputs.
    pub async fn run<W: Work>(
        &self,
        work: &W,
        tasks: impl ExactSizeIterator<Item = W::Task> + Send,
        consume: impl FnMut(usize, W::Output) + Send,
    ) -> Result<()> {
        self.meter.cancel.check()?;
        let total = tasks.len();
        let width = (PARALLEL_BYTES / work.task_bytes().max(1)).clamp(1, total.max(1) as u64) as usize;
        let mut outputs = InOrder { meter: &self.meter, total, next: 0, early: BTreeMap::new(), consume };
        match &self.pool {
            Some(pool) if width > 1 => {
                let batch = Batch {
                    kind: WorkKind::of::<W>().name(),
                    shared: wire::encode(work),
                    width,
                    tasks: &mut tasks.map(|task| wire::encode(&task)).enumerate(),
                    deliver: &mut |index, output| outputs.accept(index, wire::decode(output)?),
                };
                pool.run(batch).await
            }
            _ => run_here(work, tasks, width, |index, output| outputs.accept(index, output)),
        }
    }

    /// Runs every task and collects the outputs.
    pub async fn map<W: Work>(
        &self,
        work: &W,
        tasks: impl ExactSizeIterator<Item = W::Task> + Send,
    ) -> Result<Vec<W::Output>> {
        let mut outputs = Vec::with_capacity(tasks.len());
        self.run(work, tasks, |_, output| outputs.push(output)).await?;
        Ok(outputs)
    }
}

impl Meter {
    fn report(&self, done: f64) {
        (self.report)(Progress { fraction: self.start + done * self.share, stage: self.stage.clone() });
    }
}

/// Holds back outputs that arrive early, so that sums are always taken in the same order.
struct InOrder<'a, T, F> {
    meter: &'a Meter,
    total: usize,
    next: usize,
    early: BTreeMap<usize, T>,
    consume: F,
}

impl<T, F: FnMut(usize, T)> InOrder<'_, T, F> {
    fn accept(&mut self, index: usize, output: T) -> Result<()> {
        self.early.insert(index, output);
        while let Some(output) = self.early.remove(&self.next) {
            (self.consume)(self.next, output);
            self.next += 1;
        }
        self.meter.report((self.next + self.early.len()) as f64 / self.total as f64);
        self.meter.cancel.check()
    }
}

#[cfg(not(target_family = "wasm"))]
fn run_here<W: Work>(
    work: &W,
    tasks: impl Iterator<Item = W::Task> + Send,
    width: usize,
    accept: impl FnMut(usize, W::Output) -> Result<()> + Send,
) -> Result<()> {
    use std::sync::Mutex;

    use rayon::prelude::*;

    let (tasks, accept) = (Mutex::new(tasks.enumerate().fuse()), Mutex::new(accept));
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
fn run_here<W: Work>(
    work: &W,
    tasks: impl Iterator<Item = W::Task>,
    _width: usize,
    mut accept: impl FnMut(usize, W::Output) -> Result<()>,
) -> Result<()> {
    tasks.enumerate().try_for_each(|(index, task)| accept(index, work.run(task)))
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use super::*;
    use crate::ErrorKind;

    #[derive(Serialize, Deserialize)]
    struct Nap;

    impl Work for Nap {
        type Task = u32;
        type Output = u32;

        fn run(&self, millis: u32) -> u32 {
            std::thread::sleep(std::time::Duration::from_millis(millis.into()));
            millis
        }
    }

    #[test]
    fn outputs_keep_the_order_of_their_tasks() {
        let threads = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
        let outputs =
            threads.install(|| pollster::block_on(Job::new(0).map(&Nap, [30, 0, 10, 1].into_iter())));
        assert_eq!(outputs.unwrap(), [30, 0, 10, 1]);
    }

    #[test]
    fn cancelling_skips_the_remaining_tasks() {
        let (job, mut done) = (Job::new(0), 0);
        let cancel = job.canceller();
        let result = pollster::block_on(job.run(&Nap, (0..10_000).map(|_| 1), |_, _| {
            done += 1;
            cancel.cancel();
        }));
        assert_eq!(result.unwrap_err().kind, ErrorKind::Cancelled);
        assert!(done < 1_000);
    }

    #[test]
    fn parts_report_their_share_of_the_whole() {
        let seen = Arc::new(Mutex::new(Vec::new()));
        let log = seen.clone();
        let job = Job::new(0).with_progress(move |progress| log.lock().unwrap().push(progress.fraction));
        let [_, last] = job.split([3.0, 1.0]);
        pollster::block_on(last.map(&Nap, [0, 0].into_iter())).unwrap();
        assert_eq!(*seen.lock().unwrap(), [0.875, 1.0]);
    }

    #[test]
    fn each_seed_purpose_and_index_has_its_own_stream() {
        let streams = [(0, "a", 0), (1, "a", 0), (0, "b", 0), (0, "a", 1), (3, "b", 0)];
        let firsts = streams.map(|(seed, purpose, index)| random(seed, purpose, index).next_u64());
        assert_eq!(std::collections::BTreeSet::from(firsts).len(), streams.len());
    }
}
