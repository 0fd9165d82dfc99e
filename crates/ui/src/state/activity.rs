//! One line of work, such as training: its workers, its queue and its progress.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use futures::lock::Mutex;
use js_sys::Date;
use leptos::prelude::*;
use serilab_core::text::roughly;
use serilab_core::{Device, Error, History, Interim, News, Progress, Result, wire};
use serilab_engine::Request;
use serilab_worker::{Answer, Call};
use web_sys::Blob;

use super::crew::Crew;
pub use super::crew::Program;
use crate::host::Host;

#[derive(Clone, Copy)]
pub struct Activity {
    pub status: RwSignal<Option<Status>>,
    /// What the call in progress has told so far.
    pub histories: RwSignal<Vec<History>>,
    pub notes: RwSignal<Vec<String>>,
    pub interim: RwSignal<Option<Interim>>,
    inner: StoredValue<Rc<Inner>, LocalStorage>,
}

struct Inner {
    host: Host,
    /// Takes the calls that name no other.
    program: Program,
    /// Counts cancellations, which may come while the program is still loading.
    cancelled: Cell<u32>,
    workers: usize,
    crew: RefCell<Option<Rc<Crew>>>,
    turn: Mutex<()>,
}

#[derive(Clone, PartialEq)]
pub struct Status {
    pub title: String,
    pub progress: Option<Progress>,
    pub can_stop: bool,
    seconds: f64,
}

/// How a request is to be run.
pub struct Order<'a> {
    pub title: &'a str,
    pub program: Program,
    pub seed: u64,
    pub device: Device,
}

impl Status {
    /// The stage, with the time left once there is enough to judge by.
    pub fn detail(&self) -> String {
        match &self.progress {
            Some(Progress { fraction, stage }) if self.seconds > 1.0 && *fraction * self.seconds > 0.01 => {
                format!("{stage} · {} left", roughly(self.seconds * (1.0 - fraction) / fraction))
            }
            progress => progress.iter().map(|progress| progress.stage.as_str()).collect(),
        }
    }
}

impl Activity {
    pub fn new(host: &Host, program: Program, workers: usize) -> Self {
        let (cancelled, crew, turn) = (Cell::new(0), RefCell::default(), Mutex::new(()));
        let inner = Inner { host: host.clone(), program, cancelled, workers, crew, turn };
        Self {
            status: RwSignal::new(None),
            histories: RwSignal::default(),
            notes: RwSignal::default(),
            interim: RwSignal::default(),
            inner: StoredValue::new_local(Rc::new(inner)),
        }
    }

    pub fn program(self) -> Program {
        self.inner.get_value().program
    }

    pub fn is_busy(self) -> bool {
        self.status.with(Option::is_some)
    }

    /// Starts the workers ahead of their first call. A failure shows then.
    pub fn prepare(self) {
        let inner = self.inner.get_value();
        leptos::task::spawn_local(async move { _ = inner.crew(inner.program).await });
    }

    /// Shows as busy from now, for a call that is made as soon as `step` is done.
    pub async fn after<T>(self, title: &str, step: impl Future<Output = Result<T>>) -> Result<T> {
        let inner = self.inner.get_value();
        let cancelled = inner.cancelled.get();
        self.histories.write().clear();
        self.status.set(Some(Status {
            title: title.to_owned(),
            progress: None,
            can_stop: false,
            seconds: 0.0,
        }));
        let outcome = step.await.and_then(|done| {
            if inner.cancelled.get() == cancelled { Ok(done) } else { Err(Error::cancelled()) }
        });
        outcome.inspect_err(|_| self.status.set(None))
    }

    /// Waits for earlier calls, and then makes this one.
    pub async fn call(self, title: &str, call: &Call, blobs: &[Blob]) -> Result<(Vec<u8>, Vec<Blob>)> {
        self.call_program(title, self.program(), call, blobs).await
    }

    async fn call_program(
        self,
        title: &str,
        program: Program,
        call: &Call,
        blobs: &[Blob],
    ) -> Result<(Vec<u8>, Vec<Blob>)> {
        let inner = self.inner.get_value();
        let _turn = inner.turn.lock().await;
        let show = |progress: Option<Progress>, seconds| {
            // A lead without helpers is too busy to hear a stop.
            let has_answer = self.interim.read_untracked().is_some() && inner.workers > 1;
            let can_stop = (!self.histories.read_untracked().is_empty() || has_answer)
                && inner.program == Program::Engine
                && progress.is_some();
            self.status.set(Some(Status { title: title.to_owned(), progress, can_stop, seconds }));
        };
        show(None, 0.0);
        self.histories.write().clear();
        self.notes.write().clear();
        let crew = inner.crew(program).await.inspect_err(|_| self.status.set(None))?;
        let start = Date::now();
        let heed = |answer| match answer {
            Answer::Progress(progress) => show(Some(progress), (Date::now() - start) / 1e3),
            Answer::News(News::Started(members)) => self.histories.set(vec![History::default(); members]),
            Answer::News(News::Learned(member, epochs)) => {
                self.histories.write()[member].epochs.extend(epochs)
            }
            Answer::News(News::Interim(interim)) => self.interim.set(Some(interim)),
            Answer::News(News::Note(note)) if !self.notes.read_untracked().contains(&note) => {
                self.notes.write().push(note)
            }
            _ => {}
        };
        let reply = crew.call(call, blobs, heed).await;
        if !reply.reusable {
            inner.crew.take();
        }
        self.status.set(None);
        self.interim.set(None);
        reply.outcome
    }

    /// Asks the engine about a data file and, if there is a second, its test file.
    pub async fn ask<R: Request>(
        self,
        title: &str,
        request: &R,
        files: Vec<(String, Blob)>,
        seed: u64,
    ) -> Result<R::Reply> {
        let order = Order { title, program: self.program(), seed, device: Device::Cpu };
        wire::decode(&self.order(order, (R::NAME, wire::encode(request)), files).await?)
    }

    /// Takes a request's name and encoding, and gives that of its reply.
    pub async fn order(
        self,
        order: Order<'_>,
        (name, request): (&str, Vec<u8>),
        files: Vec<(String, Blob)>,
    ) -> Result<Vec<u8>> {
        let Order { title, program, seed, device } = order;
        let (keys, blobs): (_, Vec<_>) = files.into_iter().unzip();
        let call = Call::Ask { name: name.to_owned(), request, keys, seed, device };
        Ok(self.call_program(title, program, &call, &blobs).await?.0)
    }

    /// Asks the call in progress to end with the best that it has.
    pub fn stop(self) {
        self.inner.get_value().crew.borrow().iter().for_each(|crew| crew.stop());
    }

    /// Ends the call in progress, if any, and lets the workers go.
    pub fn cancel(self) {
        let inner = self.inner.get_value();
        inner.cancelled.update(|count| count + 1);
        if let Some(crew) = inner.crew.take() {
            crew.cancel();
        }
    }
}

impl Inner {
    async fn crew(&self, program: Program) -> Result<Rc<Crew>> {
        let cancelled = self.cancelled.get();
        let code = program.load(&self.host).await?;
        if self.cancelled.get() != cancelled {
            return Err(Error::cancelled());
        }
        let mut slot = self.crew.borrow_mut();
        match &*slot {
            Some(crew) if crew.program == program => Ok(crew.clone()),
            _ => Ok(slot.insert(Rc::new(Crew::start(&code, self.workers)?)).clone()),
        }
    }
}
