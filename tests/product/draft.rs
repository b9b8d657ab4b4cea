//! Triggers that are derived from results, on MPICH with a known fault.

use crate::support::{Folder, results_of};
use serde_json::json;

/// With this, `MPI_Accumulate` takes `MPI_MAX` for `MPI_MIN`, whatever the type.
const SHIM: &str = "#define _GNU_SOURCE\n#include <dlfcn.h>\n\
    int MPI_Accumulate(void *from, int n, int type, int rank, long at, int m, int as, int op, int win) {\n\
    enum { MPICH_MAX = 0x58000001, MPICH_MIN };\n\
    int (*real)(void *, int, int, int, long, int, int, int, int) = dlsym(RTLD_NEXT, \"PMPI_Accumulate\");\n\
    return real(from, n, type, rank, at, m, as, op == MPICH_MAX ? MPICH_MIN : op, win); }";

const CASES: &str = "
- name: site::reduce
  matrix: {op: [max, min, sum], count: [32, 64]}
  window: {count: $count}
  steps: [{epoch: fence, do: [accumulate: {to: next, op: $op}]}]
";

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs LD_PRELOAD")]
fn a_trigger_is_derived_from_results_and_mended_by_generated_programs() {
    let table = "# Ours.\nschema: 2\nquirks:\n  - {id: other, summary: s, tests: ['^osu::z'], affects: {vendor: impi}}\n";
    let folder = Folder::with(&[("c.yaml", CASES), ("q.yaml", table)]);
    let faulty = folder.preloading(SHIM);
    let run = format!("run --cases c.yaml --profile full {faulty}");
    folder
        .run_on_mpich(&format!("{run} --json r.json"))
        .expect(1, &["2 fail"]);
    let parts = [
        "1 drafted",
        "- {op: \"max\"}",
        "witness: \"site::reduce::op=max",
        "transport: \"shm\"",
    ];
    folder.run("draft r.json --cases c.yaml").expect(1, &parts);
    folder
        .run_on_mpich("draft r.json --cases c.yaml --try")
        .expect(1, &["not tried"]);
    // The cases make no other call that reduces, so only generated programs can clear those.
    folder
        .run_on_mpich(&format!(
            "draft r.json --cases c.yaml --try {faulty} --update q.yaml"
        ))
        .expect(1, &["too wide", "is mended"]);
    let text = folder.text("q.yaml");
    assert!(text.starts_with(table), "{text}");
    assert!(
        text.contains("- {call: \"MPI_Accumulate\", op: \"max\""),
        "{text}"
    );
    folder
        .run_on_mpich(&format!("{run} --quirks q.yaml"))
        .expect(0, &["2 xfail"]);
}

#[test]
fn a_quirk_with_a_trigger_is_stale_only_if_its_witness_passes() {
    let table = "schema: 2\nquirks:\n- {id: q, summary: s, effect: wrong-data, trigger: {op: max}, \
                 affects: {vendor: mpich}, witness: 'site::reduce::op=max::count=32'}\n";
    let folder = Folder::with(&[("c.yaml", CASES), ("q.yaml", table)]);
    for (witness, other, status, word) in [
        ("fail", "pass", 0, "0 stale"),
        ("pass", "pass", 1, "is stale"),
    ] {
        let tests = format!(
            "site::reduce::op=max::count=32:{witness} site::reduce::op=max::count=64:{other}"
        );
        folder.write("r.json", &results_of("4.1.0", &tests, json!({})));
        folder
            .run("draft r.json --cases c.yaml --quirks q.yaml")
            .expect(status, &[word]);
    }
}
