//! What `www/boot.js` does for the page.

use js_sys::{Array, Promise};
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

    /// The files of a `DataTransfer` or a file input. It is not `async`, because a drop must be read at once.
    #[wasm_bindgen(method, js_name = filesOf)]
    pub fn files_of(this: &Host, source: &JsValue) -> Promise;

    /// Each as `Name: what it is and whose`.
    #[wasm_bindgen(method, getter)]
    pub fn examples(this: &Host) -> Vec<String>;

    /// The files of one of those.
    #[wasm_bindgen(method)]
    pub fn example(this: &Host, name: &str) -> Promise;

    #[wasm_bindgen(method, catch, js_name = keepEverything)]
    pub async fn keep_everything(this: &Host) -> Result<(), JsValue>;

    #[wasm_bindgen(method, js_name = forgetCheckpoints)]
    pub fn forget_checkpoints(this: &Host);

    #[wasm_bindgen(method, js_name = hasEverything)]
    pub async fn has_everything(this: &Host) -> JsValue;
}
