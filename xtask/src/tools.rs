//! Finding the programs that the site needs, and installing those that are missing.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

pub const WASM: &str = "wasm32-unknown-unknown";
const TRUNK: &str = "0.21.14";

pub struct Tools {
    pub root: PathBuf,
    /// Where programs are installed: `SERILAB_TOOLS`, or `.tools` in the project.
    home: PathBuf,
    pub target: PathBuf,
}

pub fn run(command: &mut Command) -> Result {
    let name = command.get_program().display().to_string();
    match command.status().map_err(|error| format!("{name} did not start: {error}"))? {
        status if status.success() => Ok(()),
        status => Err(format!("{name} failed with {status}").into()),
    }
}

/// What the command prints, if it succeeds.
fn answer(command: &mut Command) -> Option<String> {
    let output = command.output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

impl Tools {
    pub fn new() -> Self {
        let manifest = env::var_os("CARGO_MANIFEST_DIR").expect("cargo starts this program");
        let root = Path::new(&manifest).parent().expect("xtask is inside the project").to_owned();
        let folder = |variable, default: &str| root.join(env::var_os(variable).unwrap_or(default.into()));
        Self { home: folder("SERILAB_TOOLS", ".tools"), target: folder("CARGO_TARGET_DIR", "target"), root }
    }

    /// A command in the project's root that also finds the programs installed here.
    pub fn command(&self, program: &str) -> Command {
        self.command_with(&["bin", "node/bin"], program)
    }

    fn command_with(&self, folders: &[&str], program: &str) -> Command {
        let inherited = env::var_os("PATH").unwrap_or_default();
        let path = folders.iter().map(|folder| self.home.join(folder)).chain(env::split_paths(&inherited));
        let mut command = Command::new(program);
        command.current_dir(&self.root).env("PATH", env::join_paths(path).unwrap_or(inherited.clone()));
        command
    }

    /// A command that sees a Rust with the wasm target, which may not be the machine's own.
    pub fn wasm_command(&self, program: &str) -> Result<Command> {
        let command = |program| {
            let mut command = self.command_with(&["bin", "wasm/bin"], program);
            // A folder of its own, since two compilers would keep undoing each other's work.
            command.env("CARGO_TARGET_DIR", self.target.join("wasm"));
            // RUSTFLAGS would replace the SIMD flag in .cargo/config.toml.
            command.env_remove("RUSTFLAGS").env_remove("CARGO");
            command
        };
        let libraries = answer(command("rustc").args(["--print", "target-libdir", "--target", WASM]));
        if !libraries.is_some_and(|folder| Path::new(&folder).is_dir()) {
            eprintln!("Installing Rust's WebAssembly target…");
            if answer(self.command("rustup").args(["target", "add", WASM])).is_none() {
                self.conda("wasm", &["--file", "environment.yml"])
                    .map_err(|error| format!("`rustup target add {WASM}` failed, and {error}"))?;
            }
        }
        Ok(command(program))
    }

    fn conda(&self, folder: &str, packages: &[&str]) -> Result {
        let client = ["micromamba", "mamba"]
            .into_iter()
            .find(|client| answer(self.command(client).arg("--version")).is_some());
        let mut create =
            self.command(client.ok_or("micromamba is not there to install it from conda-forge")?);
        run(create
            .args(["create", "--yes", "--quiet", "--channel=conda-forge", "--prefix"])
            .arg(self.home.join(folder))
            .args(packages))
    }

    pub fn trunk(&self) -> Result<Command> {
        let lock = std::fs::read_to_string(self.root.join("Cargo.lock"))?;
        let entry = lock.lines().skip_while(|line| *line != r#"name = "wasm-bindgen""#).nth(1);
        let bindgen = entry.and_then(|line| line.split('"').nth(1)).ok_or("Cargo.lock lacks wasm-bindgen")?;
        for (program, package, version) in
            [("trunk", "trunk", TRUNK), ("wasm-bindgen", "wasm-bindgen-cli", bindgen)]
        {
            if !answer(self.wasm_command(program)?.arg("--version"))
                .is_some_and(|found| found.contains(version))
            {
                eprintln!("Installing {program} {version}, once…");
                let mut install = self.command("cargo");
                // Away from the project, whose settings are not meant for these programs.
                install.env_remove("CARGO_TARGET_DIR").current_dir(env::temp_dir());
                install.args([
                    "install",
                    package,
                    "--locked",
                    "--debug",
                    "--force",
                    "--version",
                    version,
                    "--bin",
                    program,
                ]);
                run(install.arg("--root").arg(&self.home))?;
            }
        }
        self.wasm_command("trunk")
    }

    /// npm, with the test packages installed.
    pub fn npm(&self) -> Result<Command> {
        let npm = || self.command(if cfg!(windows) { "npm.cmd" } else { "npm" });
        if answer(npm().arg("--version")).is_none() {
            eprintln!("Installing Node.js, once…");
            self.conda("node", &["nodejs=22"])
                .or_else(|_| self.apt(&["nodejs", "npm"]))
                .map_err(|_| "The browser tests need Node.js 20 or later. Install it and try again.")?;
        }
        if answer(npm().arg("ls")).is_none() {
            run(npm().args(["ci", "--no-audit", "--no-fund"]))?;
        }
        Ok(npm())
    }

    /// The browser's path: `CHROMIUM`, one on the PATH, Debian's, or else empty for Playwright's own.
    pub fn chromium(&self) -> Result<OsString> {
        let found = self.browser("CHROMIUM", &["chromium", "chromium-browser", "google-chrome"]);
        if found.is_empty() {
            run(self.npm()?.args(["exec", "--", "playwright-core", "install", "chromium"]))?;
        }
        Ok(found)
    }

    /// `FIREFOX`, one on the PATH, Debian's, or else empty, which skips its tests.
    pub fn firefox(&self) -> OsString {
        self.browser("FIREFOX", &["firefox-esr", "firefox"])
    }

    /// The first of `names` is also Debian's package.
    fn browser(&self, variable: &str, names: &[&str]) -> OsString {
        let find = || {
            let folders = env::var_os("PATH").unwrap_or_default();
            let paths = |folder: PathBuf| names.iter().map(move |name| folder.join(name));
            let found = env::split_paths(&folders).flat_map(paths).find(|path| path.is_file());
            env::var_os(variable).or(found.map(Into::into))
        };
        find().or_else(|| self.apt(&names[..1]).ok().and_then(|()| find())).unwrap_or_default()
    }

    /// Gives a Linux machine with no Vulkan driver Mesa's, which includes one in software.
    pub fn vulkan(&self) {
        let has_driver = ["/usr/share", "/etc"].iter().any(|root| {
            std::fs::read_dir(format!("{root}/vulkan/icd.d"))
                .is_ok_and(|mut drivers| drivers.next().is_some())
        });
        if cfg!(target_os = "linux")
            && !has_driver
            && self.apt(&["libvulkan1", "mesa-vulkan-drivers"]).is_err()
        {
            eprintln!("The GPU tests need a Vulkan driver, such as Mesa's (mesa-vulkan-drivers).");
        }
    }

    /// Whether Slurm's daemons are there, or could be installed.
    pub fn slurm(&self) -> bool {
        let is_there =
            ["munged", "slurmctld", "slurmd"].iter().all(|name| Path::new("/usr/sbin").join(name).exists());
        let packages = ["--no-install-recommends", "munge", "slurm-client", "slurmctld", "slurmd"];
        is_there || (cfg!(target_os = "linux") && self.apt(&packages).is_ok())
    }

    /// Works only for root on Debian and its kin; it never asks for a password.
    fn apt(&self, packages: &[&str]) -> Result {
        answer(self.command("apt-get").arg("update")).ok_or("apt-get is not available")?;
        run(self
            .command("apt-get")
            .args(["install", "--yes", "--quiet"])
            .args(packages)
            .env("DEBIAN_FRONTEND", "noninteractive"))
    }
}
