//! The page and the engine are served as LZMA, which is a quarter smaller than the gzip of a static host.

use std::io::Read;

use wasm_bindgen::prelude::wasm_bindgen;

/// `undefined` if the bytes are damaged.
#[wasm_bindgen]
pub fn unpack(packed: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    lzma_rust2::LzmaReader::new_mem_limit(packed, u32::MAX, None).ok()?.read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

fn main() {}
