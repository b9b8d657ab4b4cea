//! Compiles a reproducer against an install, and runs it.

use super::Reproducer;
use crate::error::{Context, Result};
use crate::harness::Target;
use crate::install::{Artifact, output_within};
use crate::launch::interrupt;
use crate::launcher::Job;
use std::path::PathBuf;
use std::time::Duration;
use tempfile::TempDir;

/// A short reproducer ends itself well before this.
const TIME_LIMIT: Duration = Duration::from_secs(60);

pub struct Executable<'a> {
    target: &'a Target,
    folder: TempDir,
    ranks: usize,
}

/// One run of a reproducer.
pub struct Trial {
    /// Nothing if it could not run.
    pub passed: Option<bool>,
    pub output: String,
}

impl Trial {
    /// The line that says most.
    pub fn headline(&self) -> &str {
        let mut lines = self
            .output
            .lines()
            .filter(|line| line.contains(char::is_alphanumeric));
        (lines
            .clone()
            .find(|line| line.starts_with("WRONG"))
            .or_else(|| lines.next()))
        .unwrap_or("no output")
    }
}

impl<'a> Executable<'a> {
    pub fn build(reproducer: &Reproducer, target: &'a Target) -> Result<Self> {
        let folder: TempDir = TempDir::with_prefix("fencepost-")
            .context(|| "cannot make a temporary folder".to_owned())?;
        let source: PathBuf = folder.path().join("repro.c");
        std::fs::write(&source, &reproducer.text)
            .context(|| format!("cannot write {}", source.display()))?;
        target.mpi.install.compile(
            &[&source],
            &folder.path().join("repro"),
            Artifact::Program,
            &["-std=c99", "-pthread"],
        )?;
        Ok(Self {
            target,
            folder,
            ranks: reproducer.ranks,
        })
    }

    pub fn run(&self) -> Result<Trial> {
        interrupt::check()?;
        let job: Job = Job {
            ranks: self.ranks,
            ..self.target.job.clone()
        };
        let output: String = output_within(
            self.target
                .mpi
                .launch(&job, &self.folder.path().join("repro"), &[])?
                .command(),
            TIME_LIMIT,
        )?;
        // An exit status proves little, so each rank says that it got to the end.
        let passed: bool = output.lines().any(|line| line.starts_with("OK"))
            && !output.contains("WRONG")
            && output.matches("OK").count() >= self.ranks;
        Ok(Trial {
            passed: (!output.contains("CANNOT RUN")).then_some(passed),
            output,
        })
    }
}
