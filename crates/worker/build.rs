//! Unless a module exports its static constructors, the linker runs them on every call into it, even to
//! allocate. burn's GPU backend has many, which made it ten times slower. `www/worker.js` runs them once.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family == "wasm") {
        println!("cargo::rustc-link-arg-bins=--export=__wasm_call_ctors");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
