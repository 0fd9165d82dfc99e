//! The Serilab page. `www/boot.js` calls `start` once the engine has loaded.

mod app;
mod browser;
mod host;
mod parts;
mod state;
mod steps;

use wasm_bindgen::prelude::*;

fn main() {
    std::panic::set_hook(Box::new(|panic| leptos::logging::error!("{panic}")));
}

#[wasm_bindgen]
pub fn start(host: host::Host) {
    leptos::mount::mount_to_body(move || {
        state::Page::provide(host);
        app::App()
    });
}
