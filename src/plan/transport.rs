//! Finds each job's MPI, and proves its hosts and its provider before a suite relies on them.

use super::matrix::Job;
use crate::case::{self, Test};
use crate::error::{Error, Result};
use crate::harness;
use crate::install::{self, Mpi};
use crate::launcher;
use crate::quirks::Table;
use crate::results::Results;
use std::collections::HashMap;
use std::path::Path;

/// Outside programs do not say what they ran on, so this runs first with the same settings.
const PROBE: &str = "
- name: plan::transport
  spec: 12.3.1
  window: {flavor: allocate, type: int32, count: 1}
  steps:
    - epoch: fence
      do:
        - put: {to: next, count: 1}
";

/// What is known so far. Failures are kept too: a dead host costs its time-out only once.
#[derive(Default)]
pub struct Transports {
    mpis: HashMap<String, Result<Mpi>>,
    hosts: HashMap<String, Result<()>>,
    proofs: HashMap<String, Result<Results>>,
}

impl Transports {
    pub fn mpi(&mut self, job: &Job) -> Result<Option<Mpi>> {
        let Some(request) = job.request()? else {
            return Ok(None);
        };
        let key: String = format!("{:?}", (&request.vendor, &request.version, &request.home, &request.runner));
        self.mpis.entry(key).or_insert_with(|| install::resolve(&request)).clone().map(Some)
    }

    /// Checks that every host answers, and sees the runner and `shared`.
    pub fn check_hosts(&mut self, mpi: &Mpi, launch: &launcher::Job, shared: &[&Path]) -> Result<()> {
        let key: String = format!("{:?}", (&mpi.runner, &launch.hosts, &launch.remote_shell, launch.starter));
        if let Some(Err(error)) = self.hosts.get(&key) {
            return Err(error.clone());
        }
        let checked: Result<()> = mpi.check_hosts(launch, shared);
        if checked.is_err() {
            // A program that one suite lacks says nothing against the hosts.
            let alone: Result<()> = mpi.check_hosts(launch, &[]);
            self.hosts.insert(key, alone);
        }
        checked
    }

    /// The provider and the hosts that ranks started in this way really use.
    pub fn prove(&mut self, mpi: &Mpi, launch: &launcher::Job, scratch: &Path) -> Result<Results> {
        let mut launch: launcher::Job = launch.clone();
        launch.ranks = launch.ranks.max(2);
        let key: String = format!("{:?}", (&mpi.runner, &launch));
        self.proofs.entry(key).or_insert_with(|| probe(mpi, &launch, scratch)).clone()
    }
}

fn probe(mpi: &Mpi, launch: &launcher::Job, scratch: &Path) -> Result<Results> {
    let tests: Vec<Test> = case::parse("the transport probe", PROBE)?;
    let options: harness::Options = harness::Options {
        confirm: false,
        work_dir: Some(scratch.to_owned()),
        ..harness::Options::default()
    };
    let target = harness::Target::new(mpi.clone(), launch.clone());
    harness::run(&tests, &target, &Table::default(), &options, &mut |_| {})?.complete()
}

/// An empty folder on the library path would leave another libfabric to pass in its name.
pub fn check_libfabric(launch: &launcher::Job) -> Result<()> {
    for folder in &launch.library_path {
        let mut files = std::fs::read_dir(folder).into_iter().flatten().flatten();
        if !files.any(|file| file.file_name().to_string_lossy().starts_with("libfabric.")) {
            return Err(Error::new(format!("there is no libfabric in {}", folder.display()))
                .help("correct `home` under `libfabrics`, or name the library's folder with `lib`"));
        }
    }
    Ok(())
}
