//! A lead worker with its helpers. Dropping it stops them at once.

use std::rc::Rc;

use js_sys::Array;
use serilab_core::{Error, ErrorKind, Result};
use serilab_worker::{Answer, Bytes, Call, Link, browser_error};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, MessageChannel, MessagePort, Worker};

use crate::host::Host;

/// The files in `crates/worker/src/bin`.
#[derive(Clone, Copy, PartialEq)]
pub enum Program {
    Engine,
    Reader,
    Nets,
    Gpu,
}

/// What a worker is started from.
pub struct Code {
    program: Program,
    script: String,
    module: JsValue,
}

impl Program {
    pub fn runs_networks(self) -> bool {
        matches!(self, Self::Nets | Self::Gpu)
    }

    pub async fn load(self, host: &Host) -> Result<Code> {
        let unavailable = |error| Error {
            kind: ErrorKind::NoWorker,
            fix: "This part of Serilab is fetched on first use. Go online and reload the page: your work is \
                  kept."
                .into(),
            ..browser_error(error)
        };
        let pair =
            host.program(["engine", "reader", "nets", "gpu"][self as usize]).await.map_err(unavailable)?;
        Ok(Code { program: self, script: pair.get(0).as_string().unwrap_or_default(), module: pair.get(1) })
    }
}

pub struct Crew {
    pub program: Program,
    link: Rc<Link>,
    workers: Vec<Worker>,
    on_death: Closure<dyn Fn(JsValue)>,
}

pub struct Reply {
    pub outcome: Result<(Vec<u8>, Vec<Blob>)>,
    /// Whether the crew is fit for another call.
    pub reusable: bool,
}

impl Crew {
    /// With one worker the lead does everything itself, unless it must stay free to hear a stop.
    pub fn start(code: &Code, workers: usize) -> Result<Self> {
        let page = MessageChannel::new().map_err(browser_error)?;
        let link = Rc::new(Link::new(page.port1()));
        let mourner = link.clone();
        let on_death = Closure::new(move |event: JsValue| {
            leptos::logging::error!("A worker died: {:?}", js_sys::Reflect::get(&event, &"data".into()));
            let fix = "It may have run out of memory. Try fewer cases or smaller settings, or use the \
                       serilab program.";
            mourner.interrupt(Error {
                kind: ErrorKind::NoWorker,
                ..Error::new("the computation stopped unexpectedly", fix)
            });
        });
        let mut crew = Self { program: code.program, link, workers: Vec::new(), on_death };
        let mut ports = vec![page.port2()];
        for _ in 0..if workers > 1 || code.program.runs_networks() { workers } else { 0 } {
            let channel = MessageChannel::new().map_err(browser_error)?;
            crew.hire(code, false, &[channel.port1()]).map_err(browser_error)?;
            ports.push(channel.port2());
        }
        crew.hire(code, true, &ports).map_err(browser_error)?;
        Ok(crew)
    }

    fn hire(&mut self, code: &Code, leads: bool, ports: &[MessagePort]) -> Result<(), JsValue> {
        let worker = self.workers.push_mut(Worker::new(&code.script)?);
        worker.set_onerror(Some(self.on_death.as_ref().unchecked_ref()));
        worker.set_onmessage(Some(self.on_death.as_ref().unchecked_ref()));
        worker.post_message_with_transfer(
            &Array::of2(&code.module, &leads.into()),
            &ports.iter().collect::<Array>(),
        )
    }

    /// `report` gets every answer but the last.
    pub async fn call(&self, call: &Call, blobs: &[Blob], report: impl Fn(Answer)) -> Reply {
        let exchange = async {
            self.link.send(call, blobs)?;
            loop {
                match self.link.receive().await? {
                    (Answer::Done { reply, bloated }, blobs) => {
                        return Ok(Reply {
                            outcome: reply.map(|Bytes(bytes)| (bytes, blobs)),
                            reusable: !bloated,
                        });
                    }
                    (answer, _) => report(answer),
                }
            }
        };
        exchange.await.unwrap_or_else(|error| Reply { outcome: Err(error), reusable: false })
    }

    pub fn stop(&self) {
        _ = self.link.send(&Call::Stop, &[]);
    }

    pub fn cancel(&self) {
        self.workers.iter().for_each(Worker::terminate);
        self.link.interrupt(Error::cancelled());
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        for worker in &self.workers {
            worker.set_onerror(None);
            worker.set_onmessage(None);
            worker.terminate();
        }
    }
}
