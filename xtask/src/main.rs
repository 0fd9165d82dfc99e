//! The project's chores, each of which first installs what it lacks.

mod fuzz;
mod package;
mod seal;
mod tools;

use std::process::{Command, ExitCode};

use tools::{Result, Tools, run};

const USAGE: &str = "usage: cargo xtask COMMAND
  serve   build the page and serve it on this machine
  site    build the page into dist/
  package build the JavaScript package into dist-package/
  test    run every test, natively and in browsers
  fuzz    fuzz each parser, or those named, for ten minutes
  lint    run the formatter's check and the linters";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let outcome = match std::env::var_os(fuzz::WRAPPING) {
        Some(_) => fuzz::compile(&arguments),
        None => chore(&arguments),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("{error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn chore(arguments: &[String]) -> Result {
    let tools = Tools::new();
    match arguments.split_first().map(|(command, rest)| (command.as_str(), rest)) {
        Some(("fuzz", rest)) => fuzz::parsers(&tools, rest),
        Some(("serve", rest)) => tools.trunk().and_then(|mut trunk| run(trunk.arg("serve").args(rest))),
        Some(("site", [])) => site(&tools),
        Some(("package", [])) => package::build(&tools),
        Some(("test", [])) => test(&tools),
        Some(("lint", [])) => lint(&tools),
        Some(("seal", [])) => seal::site(),
        _ => Err(USAGE.into()),
    }
}

fn site(tools: &Tools) -> Result {
    run(tools.trunk()?.arg("build"))
}

fn test(tools: &Tools) -> Result {
    // The page's two crates run only in a browser, which is where they are tested.
    let left_out = ["--exclude=serilab-ui", "--exclude=serilab-worker", "--exclude=serilab-fuzz"];
    tools.vulkan();
    let features = if tools.slurm() { "--features=gpu,slurm-test" } else { "--features=gpu" };
    let (chromium, firefox) = (tools.chromium()?, tools.firefox());
    // The site's build spends most of its time linking on one core, which leaves the others to the native tests.
    std::thread::scope(|scope| {
        let built = scope.spawn(|| site(tools).and_then(|()| package::build(tools)));
        let test = ["test", "--release", "--locked", "--workspace", features];
        run(tools.command("cargo").args(test).args(left_out))
            .and(built.join().expect("the build does not panic"))
    })?;
    let program = tools.target.join("release/serilab").with_extension(std::env::consts::EXE_EXTENSION);
    run(tools
        .npm()?
        .arg("test")
        .env("CHROMIUM", chromium)
        .env("FIREFOX", firefox)
        .env("SERILAB_PROGRAM", program))
}

fn lint(tools: &Tools) -> Result {
    // In the profiles of the tests and the site, which then find the macros and build scripts compiled.
    let clippy = |mut cargo: Command, scope: &[&str]| {
        cargo.env("CARGO_INCREMENTAL", "1").args(["clippy", "--locked", "--all-targets"]);
        run(cargo.args(scope).args(["--", "--deny=warnings"]))
    };
    run(tools.command("cargo").args(["fmt", "--all", "--check"]))?;
    clippy(tools.command("cargo"), &["--release", "--workspace", "--all-features", "--exclude=serilab-ui"])?;
    let wasm = [
        "--profile=web",
        "--target=wasm32-unknown-unknown",
        "--package=serilab-ui",
        "--package=serilab-unpack",
        "--package=serilab-worker",
        "--features=serilab-worker/nets",
    ];
    clippy(tools.wasm_command("cargo")?, &wasm)?;
    run(tools.npm()?.args(["run", "lint"]))
}
