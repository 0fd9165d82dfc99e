//! What a computation carries along: its seed, its progress, a way to stop, and its workers.

use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};

use crate::threads::run_here;
use crate::{Batch, Checkpoints, Device, Error, News, Pool, Result, Work, WorkKind, memory, wire};

/// Tasks that run side by side may together use this much memory.
const PARALLEL_BYTES: f64 = 4.3e9;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// Of the whole job, from 0 to 1.
    pub fraction: f64,
    pub stage: String,
}

/// Ends a job from another thread, after the tasks that are running.
#[derive(Debug, Clone, Default)]
pub struct Cancel {
    cancelled: Arc<AtomicBool>,
    stopped: Arc<AtomicBool>,
}

impl Cancel {
    /// Makes the job fail.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// Makes networks and `auto` finish with the best that they have. Other methods run to their end.
    pub fn stop(&self) {
        self.stopped.store(true, Ordering::Relaxed);
    }

    pub fn is_stopped(&self) -> bool {
        self.stopped.load(Ordering::Relaxed)
    }
}

#[derive(Clone)]
pub struct Job {
    seed: u64,
    device: Device,
    /// The memory that the callers hold while it runs.
    held: f64,
    meter: Meter,
    pool: Option<Rc<dyn Pool>>,
    checkpoints: Option<Arc<dyn Checkpoints>>,
}

/// The part of a job that its threads report to.
#[derive(Clone)]
pub struct Meter {
    start: f64,
    share: f64,
    stage: String,
    report: Arc<dyn Fn(Progress) + Send + Sync>,
    tell: Arc<dyn Fn(News) + Send + Sync>,
    cancel: Cancel,
    /// Whether a stop, too, makes this part of the job fail.
    dispensable: bool,
}

impl Job {
    /// A silent job on the current rayon pool.
    pub fn new(seed: u64) -> Self {
        let (report, tell, cancel) = (Arc::new(drop), Arc::new(drop), Cancel::default());
        let meter =
            Meter { start: 0.0, share: 1.0, stage: String::new(), report, tell, cancel, dispensable: false };
        Self { seed, device: Device::default(), held: 0.0, meter, pool: None, checkpoints: None }
    }

    /// A job on the same workers and device that is silent, stores nothing and is cancelled on its own.
    #[must_use]
    pub fn rehearsal(&self) -> Self {
        Self { device: self.device, held: self.held, pool: self.pool.clone(), ..Self::new(self.seed) }
    }

    #[must_use]
    pub fn with_news(mut self, tell: impl Fn(News) + Send + Sync + 'static) -> Self {
        self.meter.tell = Arc::new(tell);
        self
    }

    #[must_use]
    pub fn with_device(self, device: Device) -> Self {
        Self { device, ..self }
    }

    #[must_use]
    pub fn with_checkpoints(self, checkpoints: Arc<dyn Checkpoints>) -> Self {
        Self { checkpoints: Some(checkpoints), ..self }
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

    /// For work that a stopped job can do without: a stop cancels it.
    #[must_use]
    pub fn dispensable(mut self) -> Self {
        self.meter.dispensable = true;
        self
    }

    /// The same job with this many more bytes held, or a refusal of `what` if they do not fit.
    pub fn holding(&self, bytes: f64, what: &str, fix: &str) -> Result<Self> {
        memory::check(self.held + bytes, what, fix)?;
        Ok(Self { held: self.held + bytes, ..self.clone() })
    }

    pub fn spare_bytes(&self) -> f64 {
        memory::limit() - self.held
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    pub fn device(&self) -> Device {
        self.device
    }

    pub fn checkpoints(&self) -> Option<&dyn Checkpoints> {
        self.checkpoints.as_deref()
    }

    pub fn meter(&self) -> &Meter {
        &self.meter
    }

    pub fn canceller(&self) -> Cancel {
        self.meter.cancel.clone()
    }

    /// Divides the job's progress into consecutive parts, in proportion to their expected costs.
    pub fn split<const N: usize>(&self, costs: [f64; N]) -> [Self; N] {
        self.split_by(&costs).try_into().ok().expect("a part for each cost")
    }

    pub fn split_by(&self, costs: &[f64]) -> Vec<Self> {
        let (total, mut start) = (costs.iter().sum::<f64>().max(f64::MIN_POSITIVE), 0.0);
        let part = |cost| {
            start += cost / total;
            self.slice(start - cost / total, cost / total)
        };
        costs.iter().map(part).collect()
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
        self.meter.stage = self.meter.within(stage);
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
        let total = tasks.len();
        let width = self.width(work, total);
        let mut outputs =
            InOrder { meter: &self.meter, total, next: 0, arrived: 0, early: VecDeque::new(), consume };
        let pool = self.pool.as_deref().filter(|_| width > 1);
        self.deal(work, tasks.fuse(), (pool, width), |index, output| outputs.accept(index, output)).await
    }

    /// Runs chains of tasks side by side, each taking its turn. `next` gets every output as it arrives,
    /// gives the task that follows it, if any, and reports progress itself.
    ///
    /// Even one chain goes to the pool, which leaves the caller free to hear that it should stop.
    pub async fn relay<W: Work>(
        &self,
        work: &W,
        firsts: Vec<W::Task>,
        mut next: impl FnMut(W::Output) -> Result<Option<W::Task>> + Send,
    ) -> Result<()> {
        let (width, waiting) = (self.width(work, firsts.len()), Mutex::new(VecDeque::from(firsts)));
        let waiting = || waiting.lock().expect("no task panicked");
        let meter = &self.meter;
        let accept = |_, output| {
            let task = next(output)?;
            waiting().extend(task);
            meter.check()
        };
        self.deal(work, std::iter::from_fn(|| waiting().pop_front()), (self.pool.as_deref(), width), accept)
            .await
    }

    async fn deal<W: Work>(
        &self,
        work: &W,
        tasks: impl Iterator<Item = W::Task> + Send,
        (pool, width): (Option<&dyn Pool>, usize),
        mut accept: impl FnMut(usize, W::Output) -> Result<()> + Send,
    ) -> Result<()> {
        self.meter.check()?;
        let Some(pool) = pool else { return run_here(work, tasks, width, accept) };
        let batch = Batch {
            kind: WorkKind::of::<W>().name(),
            shared: wire::encode(work),
            width,
            tasks: &mut tasks.map(|task| wire::encode(&task)).enumerate(),
            deliver: &mut |index, output| accept(index, wire::decode(output)?),
        };
        pool.run(batch).await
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

    fn width(&self, work: &impl Work, tasks: usize) -> usize {
        ((PARALLEL_BYTES.min(self.spare_bytes()) / work.task_bytes() as f64) as usize).clamp(1, tasks.max(1))
    }
}

impl Meter {
    /// Says how much of this part of the job is done, from 0 to 1.
    pub fn report(&self, done: f64) {
        self.report_stage(done, self.stage.clone());
    }

    /// Also says where in this part the work is.
    pub fn report_at(&self, done: f64, place: &str) {
        self.report_stage(done, self.within(place));
    }

    fn report_stage(&self, done: f64, stage: String) {
        (self.report)(Progress { fraction: self.start + done * self.share, stage });
    }

    fn within(&self, stage: &str) -> String {
        if self.stage.is_empty() { stage.to_owned() } else { format!("{}: {stage}", self.stage) }
    }

    pub fn tell(&self, news: News) {
        (self.tell)(news);
    }

    pub fn is_stopped(&self) -> bool {
        self.cancel.is_stopped()
    }

    /// Fails once the job is cancelled.
    pub fn check(&self) -> Result<()> {
        let ended = self.cancel.cancelled.load(Ordering::Relaxed) || (self.dispensable && self.is_stopped());
        if ended { Err(Error::cancelled()) } else { Ok(()) }
    }
}

/// Holds back outputs that arrive early, so that sums are always taken in the same order.
struct InOrder<'a, T, F> {
    meter: &'a Meter,
    total: usize,
    next: usize,
    arrived: usize,
    /// From `next` on.
    early: VecDeque<Option<T>>,
    consume: F,
}

impl<T, F: FnMut(usize, T)> InOrder<'_, T, F> {
    fn accept(&mut self, index: usize, output: T) -> Result<()> {
        self.early.resize_with(self.early.len().max(index + 1 - self.next), || None);
        self.early[index - self.next] = Some(output);
        while let Some(output) = self.early.pop_front_if(|slot| slot.is_some()).flatten() {
            (self.consume)(self.next, output);
            self.next += 1;
        }
        self.arrived += 1;
        self.meter.report(self.arrived as f64 / self.total as f64);
        self.meter.check()
    }
}

#[cfg(test)]
mod tests {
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
    fn a_relay_takes_turns_until_every_chain_ends() {
        let threads = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
        let mut seen = Vec::new();
        let next = |left: u32| Ok(seen.push_mut(left).checked_sub(1));
        threads.install(|| pollster::block_on(Job::new(0).relay(&Nap, vec![3, 1], next))).unwrap();
        assert_eq!(seen, [3, 1, 2, 0, 1, 0]);
    }
}
