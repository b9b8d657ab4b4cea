//! Exploring a real MPI, sound and with a fault.

use crate::support::Folder;

#[test]
fn a_finding_is_a_case_a_reproducer_and_a_quirk() {
    // The generator names windows `explored`.
    let shim = "#define _GNU_SOURCE\n#include <dlfcn.h>\nint MPI_Win_set_name(int win, const char *name) {\n\
                return ((int (*)(int, const char *))dlsym(RTLD_NEXT, \"PMPI_Win_set_name\"))(win, name + 1); }";
    let folder = Folder::with(&[("shim.c", shim)]);
    assert_cmd::Command::new("cc")
        .current_dir(&folder.0)
        .args(["-shared", "-fPIC", "shim.c", "-o", "shim.so"])
        .assert()
        .success();
    let faulty = format!("--mpi-env LD_PRELOAD={}", folder.path("shim.so").display());
    folder
        .run_on_mpich(&format!("explore --seed 1 --fail-fast {faulty}"))
        .expect(1, &["(wrong, 2 steps, in 5 of 5 launches)"]);
    let found = folder
        .path("findings")
        .read_dir()
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    let [case, quirk] =
        ["case.yaml", "quirk.yaml"].map(|name| found.join(name).display().to_string());
    assert!(
        std::fs::read_to_string(found.join("repro.c"))
            .unwrap()
            .contains("MPI_Win_set_name")
    );
    folder
        .run_on_mpich(&format!("run --cases {case}"))
        .expect(0, &["1 pass"]);
    folder
        .run_on_mpich(&format!("run --cases {case} --quirks {quirk} {faulty}"))
        .expect(0, &["1 xfail"]);
}

#[test]
fn a_failure_that_a_quirk_explains_is_set_aside() {
    let folder = Folder::with(&[]);
    folder.run_on_mpich("explore --seed 1 --budget 3").expect(
        0,
        &["0 findings", "set aside for quirk mpich-short-int-fetch"],
    );
    assert!(!folder.path("findings").exists());
}
