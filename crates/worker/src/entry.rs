//! What makes a program a worker. Each program links only the code that its skills name.

use std::pin::Pin;

use serilab_core::{Error, Job, Result, WorkKind};
use serilab_engine::Problem;
use wasm_bindgen::JsCast;
use web_sys::{Blob, DedicatedWorkerGlobalScope, MessagePort};

use crate::opening::Reply;
use crate::{Files, Link};

#[derive(Clone, Copy)]
pub struct Skills {
    pub read: fn(Files, &[Blob], &Job) -> Reply,
    pub answer: Answerer,
    pub work: fn(&str) -> Result<WorkKind>,
}

/// Runs the encoded request of this name.
pub type Answerer = for<'a> fn(&'a str, &'a [u8], &'a Problem, &'a Job) -> Answering<'a>;
type Answering<'a> = Pin<Box<dyn Future<Output = Result<Vec<u8>>> + 'a>>;

/// A value for [`Skills::answer`] that knows these requests.
#[macro_export]
macro_rules! any_of {
    ($($request:ty),*) => {
        |name, _bytes, _problem, _job| Box::pin(async move {
            $(if name == <$request as serilab_engine::Request>::NAME {
                let request: $request = serilab_core::wire::decode(_bytes)?;
                return Ok(serilab_core::wire::encode(&serilab_engine::Request::run(request, _problem, _job).await?));
            })*
            Err($crate::unknown(name))
        })
    };
}

/// Defines `main`, and the `serve` that `www/worker.js` calls.
#[macro_export]
macro_rules! entry_points {
    ($skills:expr) => {
        pub fn main() {
            std::panic::set_hook(Box::new(|panic| $crate::die(panic)));
        }

        #[wasm_bindgen::prelude::wasm_bindgen]
        pub async fn serve(leads: bool, ports: Vec<web_sys::MessagePort>) {
            $crate::serve($skills, leads, ports).await;
        }
    };
}

/// The first port is to whoever gives the orders. A lead's other ports are to its helpers.
pub async fn serve(skills: Skills, leads: bool, ports: Vec<MessagePort>) {
    let mut links: Vec<Link> = ports.into_iter().map(Link::new).collect();
    let above = links.remove(0);
    let Err(error) = match leads {
        true => crate::lead::serve(skills, above, links).await,
        false => crate::pool::help(skills, above).await,
    };
    die(&error);
}

/// Any message from the worker itself, as opposed to its ports, tells the page that it has died.
pub fn die(cause: &dyn std::fmt::Display) {
    _ = js_sys::global()
        .unchecked_into::<DedicatedWorkerGlobalScope>()
        .post_message(&cause.to_string().into());
}

pub fn unknown(name: &str) -> Error {
    Error::new(format!("a worker does not know {name}"), "Reload the page.")
}
