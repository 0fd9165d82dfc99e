//! A lead worker with its helpers. Dropping it stops them at once.

use std::rc::Rc;

use js_sys::{Array, Function, Promise};
use serilab_core::{Error, Progress, Result};
use serilab_worker::{Answer, Bytes, Call, Link, browser_error};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, MessageChannel, MessagePort, Worker};

/// What a worker is started from.
pub struct Program {
    script: String,
    module: JsValue,
}

impl Program {
    pub async fn load(loader: &Function, name: &str) -> Result<Self> {
        let promise: Promise =
            loader.call1(&JsValue::NULL, &name.into()).map_err(browser_error)?.unchecked_into();
        let unavailable = |error| Error {
            fix: "This part of Serilab is fetched on first use. Go online and reload the page: your work is \
                  kept."
                .into(),
            ..browser_error(error)
        };
        let pair: Array = JsFuture::from(promise).await.map_err(unavailable)?.unchecked_into();
        Ok(Self { script: pair.get(0).as_string().unwrap_or_default(), module: pair.get(1) })
    }
}

pub struct Crew {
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
    /// With one worker, the lead does everything itself.
    pub fn start(program: &Program, workers: usize) -> Result<Self> {
        let page = MessageChannel::new().map_err(browser_error)?;
        let link = Rc::new(Link::new(page.port1()));
        let mourner = link.clone();
        let on_death = Closure::new(move |event: JsValue| {
            leptos::logging::error!("A worker died: {:?}", js_sys::Reflect::get(&event, &"data".into()));
            let fix = "It may have run out of memory. Try fewer cases or smaller settings, or use the \
                       serilab program.";
            mourner.interrupt(Error::new("the computation stopped unexpectedly", fix));
        });
        let mut crew = Self { link, workers: Vec::new(), on_death };
        let mut ports = vec![page.port2()];
        for _ in 0..if workers > 1 { workers } else { 0 } {
            let channel = MessageChannel::new().map_err(browser_error)?;
            crew.hire(program, false, &[channel.port1()]).map_err(browser_error)?;
            ports.push(channel.port2());
        }
        crew.hire(program, true, &ports).map_err(browser_error)?;
        Ok(crew)
    }

    fn hire(&mut self, program: &Program, leads: bool, ports: &[MessagePort]) -> Result<(), JsValue> {
        let worker = self.workers.push_mut(Worker::new(&program.script)?);
        worker.set_onerror(Some(self.on_death.as_ref().unchecked_ref()));
        worker.set_onmessage(Some(self.on_death.as_ref().unchecked_ref()));
        worker.post_message_with_transfer(
            &Array::of2(&program.module, &leads.into()),
            &ports.iter().collect::<Array>(),
        )
    }

    pub async fn call(&self, call: &Call, blobs: &[Blob], report: impl Fn(Progress)) -> Reply {
        let exchange = async {
            self.link.send(call, blobs)?;
            loop {
                match self.link.receive().await? {
                    (Answer::Progress(progress), _) => report(progress),
                    (Answer::Done { reply, bloated }, blobs) => {
                        return Ok(Reply {
                            outcome: reply.map(|Bytes(bytes)| (bytes, blobs)),
                            reusable: !bloated,
                        });
                    }
                }
            }
        };
        exchange.await.unwrap_or_else(|error| Reply { outcome: Err(error), reusable: false })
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
