//! What the tests share.

use assert_cmd::Command;
use std::fs::File;
use std::path::Path;
use std::time::Duration;

/// The binary, with time enough to fetch an MPI and build the runner.
pub fn fencepost() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_fencepost"));
    command.timeout(Duration::from_secs(600));
    command
}

/// Ranks spin, so a test holds this while it runs an MPI job.
pub fn one_job_at_a_time() -> File {
    let lock = File::create(Path::new(env!("CARGO_TARGET_TMPDIR")).join("mpi.lock")).unwrap();
    lock.lock().unwrap();
    lock
}
