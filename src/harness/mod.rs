//! Runs tests on an MPI and judges them.

use crate::case::Test;
use crate::error::{Error, Result};
use crate::install::Mpi;
use crate::launcher::Job;
use crate::model::Mismatch;
use crate::program::Program;
use crate::quirks::Table;
use crate::results::{Results, TestResult};
use crate::verdict::Outcome;
use std::path::PathBuf;
use std::time::Duration;

/// An MPI, and the way to launch it.
#[derive(Clone, Debug)]
pub struct Target {
    pub mpi: Mpi,
    pub job: Job,
}

impl Target {
    pub fn new(mpi: Mpi, job: Job) -> Self {
        Self { mpi, job }
    }
}

#[derive(Clone, Debug)]
pub struct Options {
    /// For one test.
    pub timeout: Duration,
    pub fail_fast: bool,
    /// Run a test that fails in a batch again alone.
    pub confirm: bool,
    /// A folder that every host sees, for the files through which the ranks report.
    pub work_dir: Option<PathBuf>,
    /// The flags of the command that reruns a test.
    pub rerun_flags: Vec<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            timeout: Duration::from_secs(30),
            fail_fast: false,
            confirm: true,
            work_dir: None,
            rerun_flags: Vec::new(),
        }
    }
}

pub struct Run {
    pub results: Results,
    /// Why the run ended before every test had a result, unless `fail_fast` ended it.
    pub stopped: Option<Error>,
}

impl Run {
    /// The results, unless the run was cut short.
    pub fn complete(self) -> Result<Results> {
        self.stopped.map_or(Ok(self.results), Err)
    }
}

/// What happened to one program, before any quirk is asked.
#[derive(Clone, Debug)]
pub struct Attempt {
    pub outcome: Outcome,
    /// The failure in detail, or what the MPI lacks.
    pub message: String,
    pub checks: u64,
    pub seconds: f64,
    /// Present if the outcome is `Wrong`.
    pub mismatch: Option<Mismatch>,
    /// Such as that it fails only after other tests.
    pub note: Option<String>,
}

/// Runs the tests, and tells `on_result` of each verdict as it falls.
pub fn run(
    _tests: &[Test],
    _target: &Target,
    _quirks: &Table,
    _options: &Options,
    _on_result: &mut dyn FnMut(&TestResult),
) -> Result<Run> {
    Err(Error::new("the harness is not written yet"))
}

/// Runs ready programs, many to a launch, and returns what happened to each, in their order.
///
/// With `fail_fast`, those that were not reached are `None`. A program that the model refuses,
/// a launch that fails and an interruption are errors.
pub fn attempt(
    _programs: &[Program],
    _target: &Target,
    _options: &Options,
) -> Result<Vec<Option<Attempt>>> {
    Err(Error::new("the harness is not written yet"))
}

/// The quirks that apply to the target.
pub fn active_quirks(_target: &Target, _quirks: &Table) -> Result<crate::quirks::Active> {
    Err(Error::new("the harness is not written yet"))
}
