//! Building the runner, once for each install and each version of its source.

use super::prebuilt::Libraries;
use super::{Install, libclang};
use crate::base::console::remark;
use crate::base::error::{Context, Error, Result};
use crate::system::cache::{self, Lock, cache_folder};
use crate::system::digest::parts_digest;
use crate::system::process;
use include_dir::{Dir, File, include_dir};
use serde::Deserialize;
use std::env::consts::EXE_SUFFIX;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

pub const PROGRAM: &str = "fencepost-runner";

static SOURCE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/runner");

/// Variables meant for another build, such as the `cargo test` that started this one, and those
/// that the `mpi` crate would follow to another MPI.
const FOREIGN_VARIABLES: [&str; 9] = [
    "CARGO_BUILD_TARGET",
    "CARGO_BUILD_BUILD_DIR",
    "CARGO_ENCODED_RUSTFLAGS",
    "CARGO_MAKEFLAGS",
    "RUSTC_WORKSPACE_WRAPPER",
    "RUSTFLAGS",
    "MPI_PKG_CONFIG",
    "CRAY_MPICH_DIR",
    "I_MPI_ROOT",
];

fn files(folder: &'static Dir<'static>) -> Vec<&'static File<'static>> {
    folder
        .files()
        .chain(folder.dirs().flat_map(files))
        .collect()
}

/// Writes the runner out as a crate, and returns its files.
pub fn write_source(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut written = Vec::new();
    for file in files(&SOURCE) {
        let path = folder.join(match file.path().to_str() {
            Some("manifest.toml") => Path::new("Cargo.toml"),
            Some("manifest.lock") => Path::new("Cargo.lock"),
            _ => file.path(),
        });
        std::fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| std::fs::write(&path, file.contents()))
            .context(|| format!("cannot write {}", path.display()))?;
        written.push(path);
    }
    Ok(written)
}

/// What cargo needs in its environment to build the runner for this install.
pub fn build_environment(install: &Install) -> Result<Vec<(String, OsString)>> {
    let mut variables = install.compiler_environment();
    let wrapper = install.mpicc.iter();
    variables.extend(wrapper.map(|mpicc| ("MPICC".to_owned(), mpicc.into())));
    variables.extend(libclang::environment()?);
    Ok(variables)
}

pub fn source_digest() -> String {
    let parts = |file: &'static File| [file.path().as_os_str().as_encoded_bytes(), file.contents()];
    parts_digest(files(&SOURCE).into_iter().flat_map(parts))
}

/// The runner for this install: from the cache, else linked from a prebuilt library, else built.
pub fn built_for(install: &Install) -> Result<PathBuf> {
    let libraries = Libraries::find();
    let way = libraries.as_ref().map_or("built", |_| "linked");
    let key = parts_digest([way, &source_digest(), &install.probe.stamp]);
    let runner = (cache_folder()?.join("runners"))
        .join(format!("{}-{key}", install.vendor().name))
        .join(format!("{PROGRAM}{EXE_SUFFIX}"));
    let is_built = || runner.metadata().is_ok_and(|about| about.len() > 0);
    if is_built() {
        return Ok(runner);
    }
    // Cargo builds only for the MPI's own C header and library.
    let own = (libraries.is_none() && install.door.is_some()).then(Libraries::cached);
    if let Some(libraries) = libraries.or(own.transpose()?) {
        remark!("Linking the runner for {install}");
        let scratch = cache::scratch()?;
        cache::publish_copy(&libraries.link(install, scratch.path())?, &runner)?;
        return Ok(runner);
    }
    let workshop = Workshop::open(install)?;
    if !is_built() {
        remark!("Building the runner for {install}");
        cache::publish_copy(&workshop.program()?, &runner)?;
    }
    Ok(runner)
}

fn find_cargo() -> Result<PathBuf> {
    let from_rustup = || which::which(dirs::home_dir()?.join(".cargo/bin/cargo")).ok();
    (std::env::var_os("CARGO").and_then(|cargo| which::which(cargo).ok()))
        .or_else(|| which::which("cargo").ok())
        .or_else(from_rustup)
        .ok_or_else(|| {
            Error::new("the runner must be built for this MPI, and cargo is not on PATH").help(
                "install Rust, or Fencepost's wheel; or pass --runner PATH: `fencepost mpi show` \
                 builds a runner on a machine that has Rust and the same MPI",
            )
        })
}

/// What cargo says of one crate that it has built.
#[derive(Deserialize)]
pub struct Built {
    pub manifest_path: PathBuf,
    pub filenames: Vec<PathBuf>,
    executable: Option<PathBuf>,
}

/// Sole use of the one target folder that all installs share, so that bindgen and the other crates
/// are built once. What it builds lasts until it is dropped.
pub struct Workshop<'a> {
    install: &'a Install,
    cargo: PathBuf,
    variables: Vec<(String, OsString)>,
    folder: PathBuf,
    lock: Lock,
}

impl<'a> Workshop<'a> {
    pub fn open(install: &'a Install) -> Result<Self> {
        if install.probe.hidden_home.is_some() {
            let (compiler, cause) = (&install.probe.compiler, "which does not answer -show");
            return Err(Error::new(format!("cargo cannot build with {compiler}, {cause}")).help(
                "install Fencepost's wheel; or run `fencepost mpi runner-libraries DIR` and set \
                 FENCEPOST_RUNNERS=DIR",
            ));
        }
        Ok(Self {
            install,
            cargo: find_cargo()?,
            variables: build_environment(install)?,
            folder: cache_folder()?.join("build"),
            lock: Lock::take("the-runner")?,
        })
    }

    fn program(&self) -> Result<PathBuf> {
        // The `mpi` crate takes the wrapper's libraries, and drops its search path.
        let run_path = self.install.run_path().into_iter();
        let link = Vec::from_iter(run_path.map(|word| format!("-Clink-arg={word}")));
        let mut arguments = vec!["--bin", PROGRAM, "--"];
        arguments.extend(link.iter().map(String::as_str));
        (self.build(&arguments)?.into_iter().rev())
            .find_map(|built| built.executable)
            .ok_or_else(|| Error::new(self.failure()).note("cargo named no program"))
    }

    /// Runs `cargo rustc` with these arguments.
    pub fn build(&self, arguments: &[&str]) -> Result<Vec<Built>> {
        // Fresh files also make cargo run the runner's build script again.
        cache::remove(&self.source())?;
        write_source(&self.source())?;
        // The build script of mpi-sys does not notice another MPI, and would keep the last one.
        let (bound, stamp) = (self.folder.join("bound-to.json"), &self.install.probe.stamp);
        if cache::load::<String>(&bound).as_ref() != Some(stamp) {
            cache::store(&bound, &"")?;
            self.cargo("clean", &["--package", "mpi-sys"])?;
            cache::store(&bound, stamp)?;
        }
        let format = ["--message-format=json-render-diagnostics"];
        let messages = self.cargo("rustc", &[&format, arguments].concat())?;
        Ok(messages.lines().flat_map(serde_json::from_str).collect())
    }

    fn source(&self) -> PathBuf {
        self.folder.join("runner")
    }

    pub fn failure(&self) -> String {
        format!("cannot build the runner for {}", self.install)
    }

    fn cargo(&self, verb: &str, arguments: &[&str]) -> Result<String> {
        let mut command = Command::new(&self.cargo);
        for name in FOREIGN_VARIABLES {
            command.env_remove(name);
        }
        command
            .args([verb, "--release", "--locked", "--quiet"])
            .args(arguments)
            .envs(self.variables.iter().cloned())
            .env("CARGO_TARGET_DIR", self.folder.join("target"))
            // Most of the runner does not depend on the MPI, and need not be compiled again.
            .env("CARGO_INCREMENTAL", "1")
            // bindgen skips a formatter that it cannot start, and nobody reads its output.
            .env("RUSTFMT", self.folder.join("no-rustfmt"))
            .current_dir(self.source());
        process::output(&mut command, Some(&self.lock), &self.failure()).map_err(|error| {
            error.help(
                "the build needs a C compiler and, the first time, crates.io; a runner built \
                 elsewhere can be passed with --runner PATH",
            )
        })
    }
}
