//! The cases and quirks demand what the standard does, and no more.

use crate::support::Folder;
use serde_json::Value;

/// Loaded in front of MPICH: it exposes more than was asked for, as 12.2.2 permits.
const GENEROUS: &str = r#"
int PMPI_Win_allocate(long, int, int, int, void *, int *);
int MPI_Win_allocate(long size, int unit, int info, int comm, void *base, int *win)
{
    return PMPI_Win_allocate(size + 64, unit, info, comm, base, win);
}
"#;

/// The verdict of each test with one of these exact names, on MPICH with no quirks.
fn verdicts(folder: &Folder, flags: &str, names: &[&str]) -> Vec<String> {
    let ran = folder.run_on_mpich(&format!(
        "run --no-quirks --json r.json {flags} --exact {}",
        names.join(" ")
    ));
    assert!(ran.status < 2, "{}", ran.stderr);
    let results = folder.json("r.json");
    let tests = results["tests"].as_array().unwrap();
    let verdict = |name: &&str| {
        let test = tests.iter().find(|test| test["name"] == *name).unwrap();
        test["verdict"].as_str().unwrap().to_owned()
    };
    names.iter().map(verdict).collect()
}

fn quirks(vendor: &str) -> Vec<Value> {
    let line = format!("quirks --mpi-vendor {vendor} --format json --cases none.yaml");
    serde_json::from_str(
        &Folder::with(&[("none.yaml", "[]")])
            .run(&line)
            .expect(0, &[])
            .stdout,
    )
    .unwrap()
}

#[test]
fn an_allocated_window_may_be_larger_than_was_asked() {
    let folder = Folder::with(&[]);
    let flags = folder.preloading(GENEROUS);
    let names = [
        "window::attributes::flavor=allocate::comm=world",
        "window::shared_query_unshared::flavor=allocate",
        "window::advisory::allocated_size_is_exact::flavor=allocate",
    ];
    assert_eq!(
        verdicts(&folder, &flags, &names),
        ["pass", "pass", "advisory"]
    );
}

/// MPICH puts the second rank's 24 bytes straight after the first's, in both flavors.
#[test]
fn packed_parts_fail_an_allocated_window_and_not_a_shared_one() {
    let names = [
        "window::alignment::flavor=allocate::size=same",
        "window::alignment::flavor=shared::size=same",
        "window::advisory::alignment::flavor=shared::size=24",
    ];
    assert_eq!(
        verdicts(&Folder::with(&[]), "-n 2", &names),
        ["fail", "pass", "pass"]
    );
}

#[test]
fn alignment_is_asked_only_of_the_parts_that_the_standard_names() {
    let apart = "flavor: shared, info: {alloc_shared_noncontig: 'true'}";
    for (window, advisory, asked) in [
        ("flavor: allocate", false, "rank != 0"),
        ("flavor: shared", false, "rank == 1"),
        ("flavor: shared", true, "rank == 1"),
        (apart, false, "rank == 1"),
        (apart, true, "rank != 0"),
    ] {
        let case = format!(
            "- {{name: t, advisory: {advisory}, window: {{{window}, count: [0, 3, 5]}}, steps: [aligned: 16]}}"
        );
        let program = Folder::with(&[("t.yaml", &case)])
            .run("repro t --cases t.yaml -n 3")
            .expect(0, &[])
            .stdout;
        let check = format!("if ({asked} && (intptr_t)base % 16 != 0)");
        assert!(program.contains(&check), "{case}\n{program}");
    }
}

#[test]
fn what_the_standard_leaves_open_fails_no_run() {
    // Ranks that take each other for remote cannot share memory.
    let name = "window::shared_without_split::flavor=shared::comm=world";
    assert_eq!(
        verdicts(&Folder::with(&[]), "--mpi-variant nolocal", &[name]),
        ["advisory"]
    );
    Folder::with(&[])
        .run("repro window::attach_past_the_limit::flavor=dynamic")
        .expect(0, &["may permit a miss"]);
}

#[test]
fn a_post_for_a_later_epoch_is_caught_opening_this_one() {
    let name = "sync::pscw_early_post_late_target::flavor=allocate";
    // On a busy machine the late post may not be late, and MPICH then hangs.
    assert_eq!(
        verdicts(&Folder::with(&[]), "-n 3 --timeout 3", &[name]),
        ["fail"]
    );
}

#[test]
fn only_what_the_standard_demands_is_called_a_violation() {
    for (vendor, id, kind) in [
        ("mpich", "mpich-ch3-sock-shared-world", "limit"),
        ("openmpi", "openmpi-attach-limit", "limit"),
        ("impi", "impi-base-alignment", "violation"),
        ("mpich", "mpich-base-alignment", "violation"),
        ("mvapich", "mvapich-base-alignment", "violation"),
        ("openmpi", "openmpi-base-alignment", "violation"),
        ("openmpi", "openmpi-first-base-alignment", "violation"),
    ] {
        let quirks = quirks(vendor);
        let is_named = |quirk: &&Value| {
            quirk["id"] == id || quirk["aliases"].as_array().unwrap().contains(&id.into())
        };
        let quirk = quirks.iter().find(is_named).unwrap();
        assert_eq!(quirk["evidence"]["kind"], kind, "{id}");
    }
}
