//! C reproducers, compiled and run on a real MPI.

use crate::support::Folder;

#[test]
fn a_reproducer_of_each_kind_passes_on_a_sound_mpi() {
    let folder = Folder::with(&[]);
    for test in [
        "window::attributes::flavor=dynamic::comm=world",
        "window::errhandler_call::flavor=create",
        "window::keyvals::flavor=shared",
        "window::attach_past_the_limit::flavor=dynamic",
        "window::shared_load_store::flavor=shared::layout=noncontig",
        "atomic::ops::flavor=create::op=prod::type=c_long_double_complex",
        "atomic::pair_ops::flavor=create::op=maxloc::type=double_int",
        "atomic::tickets::flavor=allocate::type=int32",
        "datatype::requests::call=rget_accumulate::flavor=create::layout=deeply_nested",
        "sync::lock_counter::flavor=create::target=0",
        "sync::polling::flavor=allocate",
        "usage::mutex::counters::with=queue::flavor=dynamic",
        "usage::mutex::counters::with=list::flavor=dynamic",
        "window::overlapping::fences::lower=allocate::upper=dynamic",
        "usage::mutex::counters::with=ticket::flavor=create",
        "usage::mutex::of_two_ranks::with=peterson::flavor=allocate",
        "window::over_spawned_ranks::comm=reversed::flavor=create",
        "sync::threads::transfers::call=rput::flavor=allocate",
        "sparse::coalesce::op=mean::flavor=allocate::type=int64",
        "errors::arguments::mistake=put_rank",
    ] {
        folder
            .run_on_mpich(&format!("repro {test} --run"))
            .expect(0, &["OK"]);
    }
}

#[test]
fn a_reproducer_fails_on_the_fault_and_shrinks_to_it() {
    let case = "- {name: t, window: {}, steps: [{epoch: fence, do: [put: {to: next}]}, {for: {name: [a, wrong, b]}, do: [set_name: $name, attrs: name]}]}";
    let folder = Folder::with(&[("t.yaml", case)]);
    assert!(
        folder
            .run("repro t --cases t.yaml")
            .expect(0, &[])
            .stdout
            .contains("MPI_Put")
    );
    folder
        .run_on_mpich(&format!(
            "repro t --cases t.yaml --shrink --run --out t.c {}",
            folder.misbehaving()
        ))
        .expect(1, &["WRONG on rank 0"]);
    assert!(
        !folder.text("t.c").contains("MPI_Put")
            && folder.text("t.c").matches("MPI_Win_set_name").count() == 1
    );
}

#[test]
fn each_quirks_program_compiles_without_a_warning() {
    let folder = Folder::with(&[]);
    let home = folder.run("mpi install mpich@4.3.2").expect(0, &[]).stdout;
    let cases = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/reproducers")).unwrap();
    let write = |file: std::io::Result<std::fs::DirEntry>| {
        let id = file
            .unwrap()
            .file_name()
            .to_string_lossy()
            .replace(".yaml", "");
        folder
            .run(&format!("repro {id} --out {id}.c"))
            .expect(0, &[]);
        id + ".c"
    };
    assert_cmd::Command::new("cc")
        .current_dir(&folder.0)
        .args("-c -std=c99 -pedantic -O2 -Wall -Wextra -Werror -isystem".split(' '))
        .arg(format!("{}/include", home.trim()))
        .args(cases.map(write))
        .assert()
        .success();
}

#[test]
fn a_quirks_program_fails_only_where_the_fault_is() {
    let folder = Folder::with(&[]);
    folder
        .run_on_mpich("repro impi-short-int-fetch --run")
        .expect(1, &["WRONG on rank 0: result.index is", "expected 65538"]);
    folder
        .run_on_mpich("repro openmpi-logical-ops --run")
        .expect(0, &["OK"]);
    folder
        .run("repro hpmpi-zero-count")
        .expect(2, &["has no program"]);
}

#[test]
fn a_bug_report_is_only_of_a_failure_that_it_has_seen() {
    let folder = Folder::with(&[]);
    let sections = [
        "| MPI | MPICH 4.3.2",
        "`transport=shm`",
        "6.9.4 and 12.3.4",
        "expected 65538",
        "| the defaults | 3.2.1, ",
        "fails too, MVAPICH",
        "```c\n/* mpich-short-int-fetch",
    ];
    folder
        .run_on_mpich("repro mpich-short-int-fetch --bug-report")
        .expect(0, &sections);
    folder
        .run_on_mpich("repro openmpi-logical-ops --bug-report --out bug.md")
        .expect(
            2,
            &["does not fail on MPICH 4.3.2", "saw the fault on Open MPI"],
        );
    assert!(!folder.path("bug.md").exists());
}

#[test]
fn a_bug_report_on_a_test_has_its_shrunk_program() {
    let case = "- {name: t, spec: '7.8', window: {}, steps: [{epoch: fence, do: [put: {to: next}]}, set_name: wrong, attrs: name]}";
    let folder = Folder::with(&[("t.yaml", case)]);
    let report = folder
        .run_on_mpich(&format!(
            "repro t --cases t.yaml --bug-report {}",
            folder.misbehaving()
        ))
        .expect(
            0,
            &[
                "# t fails",
                "section 7.8",
                "LD_PRELOAD=",
                "MPI_Win_set_name",
            ],
        );
    assert!(!report.stdout.contains("MPI_Put"));
}

#[test]
fn shrinking_lowers_ranks_counts_and_types_and_can_write_the_case() {
    let case = "- {name: t, window: {type: uint64, flavor: dynamic}, steps: [{epoch: lock, do: [put: {to: next, count: 900}]}]}";
    // Puts of 40 elements or more are lost.
    let shim = "int PMPI_Put(void *, int, int, int, long, int, int, int);
int MPI_Put(void *a, int n, int t, int r, long d, int m, int u, int w) {
    return n < 40 ? PMPI_Put(a, n, t, r, d, m, u, w) : 0;
}";
    let folder = Folder::with(&[("t.yaml", case)]);
    let line = format!(
        "repro t --cases t.yaml -n 3 --shrink --out small.yaml {}",
        folder.preloading(shim)
    );
    folder.run_on_mpich(&line).expect(0, &[]);
    let small = folder.text("small.yaml");
    for part in [
        "ranks: 1",
        "type: int,",
        "flavor: allocate",
        "epoch: fence",
        "count: 4",
    ] {
        assert!(small.contains(part), "no `{part}` in:\n{small}");
    }
    folder
        .run("check --cases small.yaml --no-quirks")
        .expect(0, &[]);
    folder.write("t.yaml", &case.replace("next", "each"));
    folder.run_on_mpich(&line).expect(2, &["it races"]);
}

#[test]
fn a_name_must_be_one_tests() {
    Folder::with(&[])
        .run("repro rma::put_get")
        .expect(2, &["tests match", "name one"]);
}

#[test]
fn a_shrunk_program_keeps_the_order_of_the_keys_that_its_fault_needs() {
    Folder::with(&[])
        .run_on_mpich("repro window::keyval_replaced::flavor=allocate --shrink --run")
        .expect(1, &["WRONG on rank"]);
}

#[test]
fn keys_are_made_in_the_order_of_their_first_use() {
    let case = "- {name: t, window: {}, steps: [get_attr: 2, get_attr: 1]}";
    let text = Folder::with(&[("t.yaml", case)])
        .run("repro t --cases t.yaml")
        .stdout;
    assert!(text.find("&keyval[2]").unwrap() < text.find("&keyval[1]").unwrap());
}

#[test]
fn a_shrunk_program_that_passes_is_not_handed_over() {
    // The runner always gets a wrong name, and a C program only after a fence.
    let shim = r#"#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <string.h>
static int fenced;
int MPI_Win_fence(int mode, int win) {
    fenced = 1;
    return ((int (*)(int, int))dlsym(RTLD_NEXT, "PMPI_Win_fence"))(mode, win);
}
int MPI_Win_set_name(int win, const char *name) {
    int is_wrong = fenced || strcmp(program_invocation_short_name, "repro");
    return ((int (*)(int, const char *))dlsym(RTLD_NEXT, "PMPI_Win_set_name"))(win, name + is_wrong);
}"#;
    let cases = "- {name: fenced, window: {}, steps: [{epoch: fence, do: [put: {to: next}]}, set_name: ab, attrs: name]}
- {name: plain, window: {}, steps: [set_name: ab, attrs: name]}";
    let folder = Folder::with(&[("t.yaml", cases)]);
    let shim = folder.preloading(shim);
    let shrink = |test| {
        folder.run_on_mpich(&format!(
            "repro {test} --cases t.yaml --shrink --out t.c {shim}"
        ))
    };
    shrink("plain").expect(2, &["its C program does not"]);
    assert!(!folder.path("t.c").exists());
    shrink("fenced").expect(0, &["a larger one that fails"]);
    assert!(folder.text("t.c").contains("MPI_Win_fence"));
}

#[test]
fn verify_takes_an_alias_and_runs_the_witness() {
    let table = "{schema: 2, quirks: [{id: new, aliases: [old], summary: s, effect: wrong-data, trigger: {call: MPI_Put}, affects: {vendor: mpich, path: {transport: shm}}, witness: t}]}";
    let case = "- {name: t, window: {}, steps: [{epoch: fence, do: [put: {to: next}]}]}";
    let _turn = crate::support::one_job_at_a_time();
    Folder::with(&[("q.yaml", table), ("t.yaml", case)])
        .run("verify old --quirks q.yaml --cases t.yaml")
        .expect(1, &["FAILED new", "does not fail on mpich@"]);
}
