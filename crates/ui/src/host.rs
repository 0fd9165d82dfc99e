//! What `www/boot.js` does for the page.

use js_sys::Array;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[derive(Clone)]
    pub type Host;

    /// The address of a worker program's script, and its compiled code.
    #[wasm_bindgen(method, catch)]
    pub async fn program(this: &Host, name: &str) -> Result<Array, JsValue>;

    /// Whether the browser offers a GPU. One that is emulated counts only if `any` does.
    #[wasm_bindgen(method, js_name = hasGpu)]
    pub async fn has_gpu(this: &Host, any: bool) -> JsValue;

    #[wasm_bindgen(method, catch, js_name = keepEverything)]
    pub async fn keep_everything(this: &Host) -> Result<(), JsValue>;

    #[wasm_bindgen(method, js_name = hasEverything)]
    pub async fn has_everything(this: &Host) -> JsValue;
}
