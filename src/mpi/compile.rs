//! Compiling C against an install.

use super::{Install, probe};
use crate::base::error::Result;
use crate::mpi::launcher;
use crate::system::process;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Artifact {
    Program,
    SharedLibrary,
}

impl Install {
    /// `flags` follow the sources, so they may name libraries.
    pub fn compile(
        &self,
        sources: &[&Path],
        output: &Path,
        kind: Artifact,
        flags: &[&str],
    ) -> Result<()> {
        let compiler = self.mpicc.clone().or_else(probe::c_compiler);
        let mut command = Command::new(compiler.unwrap_or_else(|| "cc".into()));
        command.envs(self.compiler_environment());
        if kind == Artifact::SharedLibrary {
            command.args(["-shared", "-fPIC"]);
        }
        command.args(self.door.iter().flat_map(|door| &door.for_all));
        command.args(sources).arg("-o").arg(output).args(flags);
        if kind == Artifact::Program {
            command.args(self.door.iter().flat_map(|door| &door.for_programs));
        }
        command.args(self.run_path());
        // For the linker alone, since a job may choose another libfabric.
        for folder in self.existing(&self.vendor().environment.libfabric) {
            command
                .args(["-Xlinker", "-rpath-link", "-Xlinker"])
                .arg(folder);
        }
        if self.mpicc.is_none() {
            let probe = &self.probe;
            command
                .args(
                    probe
                        .include_folders
                        .iter()
                        .map(|f| format!("-I{}", f.display())),
                )
                .args(
                    probe
                        .library_folders
                        .iter()
                        .map(|f| format!("-L{}", f.display())),
                )
                .args(probe.libraries.iter().map(|name| format!("-l{name}")));
        }
        let failure = format!("cannot compile {} for {self}", output.display());
        process::output(&mut command, None, &failure).map(drop)
    }

    pub(super) fn compiler_environment(&self) -> Vec<(String, OsString)> {
        let own = launcher::vendor_environment(self.vendor(), &self.home).into_iter();
        let mut variables = own.map(|(k, v)| (k, v.into())).collect::<Vec<_>>();
        // conda's wrappers name the compiler that they were built with, which few users have.
        if let Some(variable) = &self.vendor().environment.compiler
            && std::env::var_os(variable).is_none()
            && which::which(&self.probe.compiler).is_err()
            && let Some(compiler) = probe::c_compiler()
        {
            variables.push((variable.clone(), compiler.into()));
        }
        variables
    }

    /// Compiler arguments that let a program find this install's libraries when it runs.
    pub(super) fn run_path(&self) -> Vec<String> {
        let folders = self.library_folders().into_iter().filter(|_| cfg!(unix));
        folders
            .flat_map(|folder| {
                ["-Xlinker", "-rpath", "-Xlinker", &folder.to_string_lossy()].map(String::from)
            })
            .collect()
    }
}
