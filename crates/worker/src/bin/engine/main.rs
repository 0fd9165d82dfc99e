//! The engine inside a web worker. `www/worker.js` calls `lead` or `help`.

mod lead;
mod pool;

use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, MessagePort};

use serilab_worker::Link;

/// Any message from the worker itself, as opposed to its ports, tells the page that it has died.
fn die(cause: &dyn std::fmt::Display) {
    _ = js_sys::global()
        .unchecked_into::<DedicatedWorkerGlobalScope>()
        .post_message(&cause.to_string().into());
}

fn main() {
    std::panic::set_hook(Box::new(|panic| die(panic)));
}

/// Answers the page's calls, with the help of any workers behind `helpers`.
#[wasm_bindgen]
pub async fn lead(page: MessagePort, helpers: Vec<MessagePort>) {
    let Err(error) = lead::serve(Link::new(page), helpers.into_iter().map(Link::new).collect()).await;
    die(&error);
}

/// Runs the lead worker's tasks.
#[wasm_bindgen]
pub async fn help(lead: MessagePort) {
    let Err(error) = pool::help(Link::new(lead)).await;
    die(&error);
}
