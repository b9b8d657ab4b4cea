//! Exploring a real MPI, sound and with a fault.

use crate::support::Folder;

#[test]
fn a_finding_is_a_case_a_reproducer_and_a_quirk() {
    // The generator names windows `explored`.
    let shim = "#define _GNU_SOURCE\n#include <dlfcn.h>\nint MPI_Win_set_name(int win, const char *name) {\n\
                return ((int (*)(int, const char *))dlsym(RTLD_NEXT, \"PMPI_Win_set_name\"))(win, name + 1); }";
    let folder = Folder::with(&[]);
    let faulty = folder.preloading(shim);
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
    let text = std::fs::read_to_string(&quirk).unwrap();
    assert!(
        text.contains("trigger:") && !text.contains("tests:"),
        "{text}"
    );
    // The quirk holds for generated programs too, but only with its witness at hand.
    let again = format!(
        "explore --seed 1 --fail-fast --programs 1 --out again --extra-quirks {quirk} {faulty}"
    );
    folder.run_on_mpich(&again).expect(1, &["1 finding"]);
    folder
        .run_on_mpich(&format!("{again} --cases {case}"))
        .expect(0, &["set aside for quirk mpich-4.3.2-seed1"]);
}

#[test]
fn a_failure_that_a_quirk_explains_is_set_aside() {
    let folder = Folder::with(&[]);
    folder
        .run_on_mpich("explore --seed 1 --budget 500 --programs 1000")
        .expect(
            0,
            &[
                "0 findings",
                "set aside for quirk mpich-short-int-fetch",
                ", 16384, ",
            ],
        );
    assert!(!folder.path("findings").exists());
}

#[test]
fn a_program_that_is_only_slow_is_no_finding() {
    let folder = Folder::with(&[]);
    let late = folder.preloading(
        "int usleep(unsigned), PMPI_Win_set_name(int, const char *);\n\
         int MPI_Win_set_name(int w, const char *n) { usleep(700000); return PMPI_Win_set_name(w, n); }",
    );
    let line = format!("explore --seed 1 --budget 500 --programs 1 --timeout 0.5 {late}");
    let ran = folder.run_on_mpich(&line);
    ran.expect(0, &["was only slow", "0 findings"]);
}

#[test]
fn a_skip_keeps_programs_from_running_only_while_its_fault_shows() {
    let by_name = "schema: 1\nquirks:\n- {id: q, summary: s, vendor: mpich, tests: ['^explore.*call=put'], expect: skip}\n";
    let by_calls = |more: &str| {
        format!(
            "schema: 2\nquirks:\n- {{id: q, summary: s, effect: crash, skip: true, trigger: {{call: MPI_Put}}, \
             affects: {{vendor: mpich}}, witness: 'window::errhandler_abort'{more}}}\n"
        )
    };
    let passed_over = |table: &str| {
        let line = "explore --seed 1 --budget 500 --programs 1 --extra-quirks q.yaml";
        let ran = Folder::with(&[("q.yaml", table)])
            .run_on_mpich(line)
            .expect(0, &[]);
        let count = ran
            .stdout
            .lines()
            .find_map(|line| line.trim().split_once(" would only"));
        count.map_or(0, |(count, _)| count.parse::<usize>().unwrap())
    };
    let with_a_sound_witness = passed_over(&by_calls(""));
    assert!(passed_over(&by_calls(", flaky: true")) > with_a_sound_witness + 20);
    assert!(passed_over(by_name) > with_a_sound_witness + 20);
}
