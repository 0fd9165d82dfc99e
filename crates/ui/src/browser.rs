//! Small services of the browser.

use std::time::Duration;

use js_sys::Array;
use leptos::prelude::*;
use serilab_plots::Theme;
use wasm_bindgen::JsCast;
use web_sys::{Blob, BlobPropertyBag, HtmlAnchorElement, Url, UrlSearchParams};

const MOST_WORKERS: usize = 16;
const THEME_KEY: &str = "serilab theme";

pub fn download(name: &str, blob: &Blob) {
    let Ok(address) = Url::create_object_url_with_blob(blob) else { return };
    if let Ok(link) = document().create_element("a").map(JsCast::unchecked_into::<HtmlAnchorElement>) {
        link.set_href(&address);
        link.set_download(name);
        link.click();
    }
    set_timeout(move || _ = Url::revoke_object_url(&address), Duration::from_secs(60));
}

pub fn download_text(name: &str, media_type: &str, text: &str) {
    let options = BlobPropertyBag::new();
    options.set_type(media_type);
    if let Ok(blob) = Blob::new_with_str_sequence_and_options(&Array::of1(&text.into()), &options) {
        download(name, &blob);
    }
}

/// One per core, or as `?workers=N` in the address says.
pub fn workers() -> usize {
    let query = location().search().ok().and_then(|query| UrlSearchParams::new_with_str(&query).ok());
    let asked = query.and_then(|query| query.get("workers")?.parse().ok());
    asked.unwrap_or(window().navigator().hardware_concurrency() as usize).clamp(1, MOST_WORKERS)
}

/// A key that sorts by time of creation, and that no other tab will make.
pub fn new_key() -> String {
    thread_local!(static MADE: std::cell::Cell<u16> = const { std::cell::Cell::new(0) });
    MADE.set(MADE.get().wrapping_add(1));
    format!(
        "{:012x}{:04x}{:08x}",
        js_sys::Date::now() as u64,
        MADE.get(),
        (js_sys::Math::random() * 4e9) as u32
    )
}

/// The theme chosen here earlier, or else the system's.
pub fn preferred_theme() -> Theme {
    let chosen =
        window().local_storage().ok().flatten().and_then(|storage| storage.get_item(THEME_KEY).ok()?);
    let system = || {
        window()
            .match_media("(prefers-color-scheme: dark)")
            .ok()
            .flatten()
            .is_some_and(|query| query.matches())
    };
    if chosen.map_or_else(system, |chosen| chosen == theme_name(Theme::Dark)) {
        Theme::Dark
    } else {
        Theme::Light
    }
}

pub fn remember_theme(theme: Theme) {
    if let Ok(Some(storage)) = window().local_storage() {
        _ = storage.set_item(THEME_KEY, theme_name(theme));
    }
}

pub fn theme_name(theme: Theme) -> &'static str {
    if theme == Theme::Dark { "dark" } else { "light" }
}

pub fn reveal(element: &web_sys::Element) {
    let options = web_sys::ScrollIntoViewOptions::new();
    options.set_block(web_sys::ScrollLogicalPosition::Nearest);
    element.scroll_into_view_with_scroll_into_view_options(&options);
}

/// Scrolls to an element and moves the keyboard's focus there, as a link to it would.
pub fn jump_to(id: &str) {
    if let Some(element) = document().get_element_by_id(id) {
        element.scroll_into_view();
        _ = element.unchecked_into::<web_sys::HtmlElement>().focus();
    }
}
