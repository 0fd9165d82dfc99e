//! Builds the JavaScript package that only predicts.

use std::fs;

use crate::tools::{Result, Tools, WASM, run};

const SOURCES: [&str; 4] = ["package.json", "index.js", "index.d.ts", "README.md"];

pub fn build(tools: &Tools) -> Result {
    // This installs wasm-bindgen too.
    tools.trunk()?;
    let out = tools.root.join("dist-package");
    _ = fs::remove_dir_all(&out);
    for (name, features) in [("core", "--features="), ("networks", "--features=nets")] {
        let build =
            ["build", "--locked", "--profile=web", "--package=serilab-worker", "--bin=predictor", features];
        run(tools.wasm_command("cargo")?.args(build).args(["--target", WASM]))?;
        let program = tools.target.join(format!("wasm/{WASM}/web/predictor.wasm"));
        let bind = ["--target=web", "--no-typescript", "--out-name", name, "--out-dir"];
        run(tools.wasm_command("wasm-bindgen")?.args(bind).arg(&out).arg(program))?;
    }
    let sources = SOURCES.map(|name| tools.root.join("package").join(name));
    for source in
        sources.into_iter().chain(["LICENSE-MIT", "LICENSE-APACHE"].map(|name| tools.root.join(name)))
    {
        fs::copy(&source, out.join(source.file_name().unwrap_or_default()))?;
    }
    Ok(())
}
