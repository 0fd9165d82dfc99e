//! One line of work, such as training: its workers, its queue and its progress.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use futures::lock::Mutex;
use js_sys::{Date, Function};
use leptos::prelude::*;
use serilab_core::text::duration;
use serilab_core::{Error, Progress, Result, wire};
use serilab_engine::Request;
use serilab_worker::Call;
use web_sys::Blob;

use super::crew::{Crew, Program};

#[derive(Clone, Copy)]
pub struct Activity {
    pub status: RwSignal<Option<Status>>,
    inner: StoredValue<Rc<Inner>, LocalStorage>,
}

struct Inner {
    loader: Function,
    program: &'static str,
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
    seconds: f64,
}

impl Status {
    /// The stage, with the time left once there is enough to judge by.
    pub fn detail(&self) -> String {
        match &self.progress {
            Some(Progress { fraction, stage }) if self.seconds > 1.0 && *fraction > 0.01 => {
                let left = (self.seconds * (1.0 - fraction) / fraction).ceil();
                format!("{stage} · about {} left", duration(left).replace(".0", ""))
            }
            progress => progress.iter().map(|progress| progress.stage.as_str()).collect(),
        }
    }
}

impl Activity {
    pub fn new(loader: &Function, program: &'static str, workers: usize) -> Self {
        let (cancelled, crew, turn) = (Cell::new(0), RefCell::default(), Mutex::new(()));
        let inner = Inner { loader: loader.clone(), program, cancelled, workers, crew, turn };
        Self { status: RwSignal::new(None), inner: StoredValue::new_local(Rc::new(inner)) }
    }

    pub fn is_busy(self) -> bool {
        self.status.with(Option::is_some)
    }

    /// Starts the workers ahead of their first call. A failure shows then.
    pub fn prepare(self) {
        let inner = self.inner.get_value();
        leptos::task::spawn_local(async move { _ = inner.crew().await });
    }

    /// Waits for earlier calls, and then makes this one.
    pub async fn call(self, title: &str, call: &Call, blobs: &[Blob]) -> Result<(Vec<u8>, Vec<Blob>)> {
        let inner = self.inner.get_value();
        let _turn = inner.turn.lock().await;
        let start = Date::now();
        let show = |progress| {
            self.status.set(Some(Status {
                title: title.to_owned(),
                progress,
                seconds: (Date::now() - start) / 1e3,
            }));
        };
        show(None);
        let crew = inner.crew().await.inspect_err(|_| self.status.set(None))?;
        let reply = crew.call(call, blobs, |progress| show(Some(progress))).await;
        if !reply.reusable {
            inner.crew.take();
        }
        self.status.set(None);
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
        let (keys, blobs): (_, Vec<_>) = files.into_iter().unzip();
        let call = Call::Ask { name: R::NAME.to_owned(), request: wire::encode(request), keys, seed };
        wire::decode(&self.call(title, &call, &blobs).await?.0)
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
    async fn crew(&self) -> Result<Rc<Crew>> {
        let cancelled = self.cancelled.get();
        let program = Program::load(&self.loader, self.program).await?;
        if self.cancelled.get() != cancelled {
            return Err(Error::cancelled());
        }
        let mut slot = self.crew.borrow_mut();
        match &*slot {
            Some(crew) => Ok(crew.clone()),
            None => Ok(slot.insert(Rc::new(Crew::start(&program, self.workers)?)).clone()),
        }
    }
}
