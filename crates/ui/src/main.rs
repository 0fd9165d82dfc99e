//! The Serilab page. `www/boot.js` calls `start` once the engine has loaded.

mod app;
mod browser;
mod parts;
mod state;
mod steps;

use js_sys::WebAssembly::Module;
use wasm_bindgen::prelude::*;

fn main() {
    std::panic::set_hook(Box::new(|panic| leptos::logging::error!("{panic}")));
}

/// `script` is the address of the workers' JavaScript, and `module` is the compiled engine.
#[wasm_bindgen]
pub fn start(script: String, module: Module) {
    leptos::mount::mount_to_body(move || {
        state::Page::provide(state::Engine { script, module });
        app::App()
    });
}
