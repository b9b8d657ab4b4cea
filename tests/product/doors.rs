//! Other ways into an MPI: spawned ranks, the standard ABI, and Fortran.

use crate::support::{Folder, Ran, fencepost, one_job_at_a_time};

#[test]
fn spawned_ranks_run_a_test_or_it_is_skipped() {
    let (folder, line) = (
        Folder::with(&[]),
        "run over_spawned_ranks::comm=world --profile full",
    );
    let found = ["3 pass", "1 xfail: mpich-shared-window-with-spawned-ranks"];
    folder
        .run_on_mpich(&format!("{line} -n 3"))
        .expect(0, &found);
    let wrapped = folder.run_on_mpich(&format!("{line} --wrap env"));
    wrapped.expect(2, &["4 skip: it spawns ranks"]);
    let refusing = folder.preloading("int MPI_Comm_spawn(void) { return 15; }");
    let refused = folder.run_on_mpich(&format!("{line} {refusing}"));
    refused.expect(2, &["4 skip: MPI_Comm_spawn does not work here"]);
}

#[test]
fn the_standard_abi_has_the_standards_constants_and_not_the_headers() {
    let _turn = one_job_at_a_time();
    let libraries = concat!(env!("CARGO_TARGET_TMPDIR"), "/runners");
    let run = |line: &str| {
        let mut command = fencepost();
        command.env("FENCEPOST_RUNNERS", libraries);
        Ran::from(command.args(line.split(' ')).output().unwrap())
    };
    let build = ["mpi", "runner-libraries", libraries];
    fencepost().args(build).assert().success();
    let intel = "--mpi-vendor impi --mpi-version 2021.17.2";
    let tests = format!("run window::errhandler_call::flavor=allocate window::attributes {intel}");
    run(&tests).expect(0, &["0 fail;"]);
    run(&format!("{tests} --mpi-variant abi"))
        .expect(0, &["1 xfail: impi-abi-errors-return-aborts"]);
    run(&format!(
        "repro impi-abi-errors-return-aborts --run {intel} --mpi-variant abi"
    ))
    .expect(1, &["Fatal error in MPI_Win_call_errhandler"]);
}

#[test]
#[ignore = "it needs gfortran"]
fn fortran_bindings_make_the_calls_of_the_f08_variant() {
    let folder = Folder::with(&[]);
    let broken = folder.preloading("void mpi_win_fence_f08_(void) { __builtin_trap(); }");
    let line = "run rma::uneven::every_pair::flavor=create::sync=fence --exact --no-quirks";
    for (flags, status, found) in [
        ("--mpi-variant f08".to_owned(), 0, "1 pass"),
        (broken.clone(), 0, "1 pass"),
        (format!("--mpi-variant f08 {broken}"), 1, "crash"),
    ] {
        let ran = folder.run_on_mpich(&format!("{line} {flags}"));
        ran.expect(status, &[found]);
    }
}
