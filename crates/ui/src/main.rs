//! The Serilab page. `www/boot.js` calls `start` once the engine has loaded.

mod app;
mod browser;
mod parts;
mod state;
mod steps;

use wasm_bindgen::prelude::*;

fn main() {
    std::panic::set_hook(Box::new(|panic| leptos::logging::error!("{panic}")));
}

/// `loader` takes the name of a worker program, and promises its script's address and its compiled code.
#[wasm_bindgen]
pub fn start(loader: js_sys::Function) {
    leptos::mount::mount_to_body(move || {
        state::Page::provide(loader);
        app::App()
    });
}
