//! `audit`, on programs that run on MPICH.

use crate::support::{Folder, Ran, fencepost, one_job_at_a_time};
use assert_cmd::Command;
use regex::Regex;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::LazyLock;

const SOLVER: &str = include_str!("../programs/solver.c");
const UNSIGNED: &str = "openmpi-unsigned-max-min";
const AGAINST: &str = "--against openmpi@5.0.11";

static BIN: LazyLock<PathBuf> = LazyLock::new(|| {
    let installed = Folder::with(&[]).run("mpi install mpich@4.3.2");
    PathBuf::from(installed.expect(0, &[]).stdout.trim()).join("bin")
});

impl Folder {
    /// `line` has the wrapper's arguments, and makes `./program`.
    fn compile(&self, wrapper: &str, line: &str) {
        let mut command = Command::new(BIN.join(wrapper));
        command.envs([("MPICH_CC", "cc"), ("MPICH_FC", "gfortran")]);
        command
            .args(line.split(' '))
            .args(["-pthread", "-o", "program"]);
        command.arg(format!("-Wl,-rpath,{}/../lib", BIN.display()));
        command.current_dir(&self.0).assert().success();
    }

    fn with_solver(flags: &str) -> Self {
        let folder = Self::with(&[("solver.c", SOLVER)]);
        folder.compile("mpicc", &format!("solver.c {flags}"));
        folder
    }

    /// `launch` has the launcher's arguments.
    fn audit(&self, flags: &str, launch: &str) -> Ran {
        let _turn = one_job_at_a_time();
        self.run(&format!(
            "audit --json audit.json {flags} -- {}/mpiexec {launch}",
            BIN.display()
        ))
    }

    /// Each as `quirk site count`.
    fn hits(&self) -> Vec<String> {
        let line = |hit: &Value| {
            format!("{} {} {}", hit["quirk"], hit["site"], hit["count"]).replace('"', "")
        };
        self.json("audit.json")["hits"]
            .as_array()
            .unwrap()
            .iter()
            .map(line)
            .collect()
    }

    /// Compiles the reproducer of a test or a quirk, and returns its launch.
    fn reproduce(&self, name: &str) -> String {
        self.run(&format!("repro {name} --out repro.c"))
            .expect(0, &[]);
        self.compile("mpicc", "repro.c");
        let ranks = Regex::new(r"mpiexec -n (\d+)").unwrap();
        format!(
            "-n {} ./program",
            &ranks.captures(&self.text("repro.c")).unwrap()[1]
        )
    }
}

fn marked_line(source: &str) -> usize {
    source
        .lines()
        .position(|line| line.contains(" here"))
        .unwrap()
        + 1
}

fn in_solver(count: usize) -> [String; 1] {
    [format!(
        "{UNSIGNED} solver.c:{} {count}",
        marked_line(SOLVER)
    )]
}

#[test]
fn a_hit_has_its_line_its_count_and_its_cure() {
    let folder = Folder::with_solver("-g");
    let line = format!(
        "solver.c:{}  MPI_Accumulate(MPI_MAX, MPI_UINT64_T), 2,048 calls",
        marked_line(SOLVER)
    );
    let words = [
        "solved\nsolved\n",
        "wrong data  openmpi-unsigned-max-min",
        &line,
        "depends on the values; the code path: osc rdma",
        "avoid: OMPI_MCA_osc_rdma_acc_use_amo=0",
    ];
    folder.audit(AGAINST, "-n 2 ./program").expect(1, &words);
    let hit = &folder.json("audit.json")["hits"][0];
    assert_eq!(
        json!([hit["vendor"], hit["version"], hit["effect"], hit["call"]]),
        json!(["openmpi", "5.0.11", "wrong-data", "MPI_Accumulate"])
    );
    folder
        .audit(AGAINST, "-n 2 ./program threads")
        .expect(1, &[]);
    assert_eq!(folder.hits(), in_solver(4096));
    let table = Regex::new(r"(?m)^Open MPI 5\.0\.11 +openmpi-unsigned-max-min$").unwrap();
    let all = folder
        .audit("--against all", "-n 2 ./program")
        .expect(1, &[" no hit\n"]);
    assert!(table.is_match(&all.stdout), "{}", all.stdout);
}

#[test]
fn what_the_launch_avoids_is_no_hit() {
    let folder = Folder::with_solver("-O0");
    folder
        .audit("", "-n 2 ./program")
        .expect(0, &["no known fault of MPICH 4.3.2"]);
    for (launch, words) in [
        ("-n 2 ./program allocate", "a target on another host"),
        ("-n 1 ./program", "no known fault"),
        (
            "-n 2 -genv OMPI_MCA_osc_rdma_acc_use_amo 0 ./program",
            "it is avoided",
        ),
    ] {
        folder.audit(AGAINST, launch).expect(0, &[words]);
    }
    folder.audit(AGAINST, "-n 2 ./program").expect(1, &[]);
    assert_eq!(folder.hits(), [format!("{UNSIGNED} reduce 2048")]);
}

#[test]
fn the_trace_survives_a_crash_and_a_hang() {
    let folder = Folder::with_solver("-g");
    folder
        .audit(AGAINST, "-n 2 ./program crash")
        .expect(1, &["The command ended with"]);
    assert_eq!(folder.hits(), in_solver(2048));
    let script = format!(
        "{}/mpiexec -n 2 ./program hang &
         until [ -e hanging ]; do sleep 0.05; done; kill $PPID; wait",
        BIN.display()
    );
    folder.write("hang.sh", &script);
    let _turn = one_job_at_a_time();
    let line = format!("audit --json audit.json {AGAINST} -- sh hang.sh");
    folder.run(&line).expect(1, &["was interrupted"]);
    assert_eq!(folder.hits(), in_solver(2048));
}

#[test]
fn memory_stays_flat_over_ever_new_calls() {
    let folder = Folder::with_solver("-g");
    let table = "{schema: 2, quirks: [{id: long, summary: s, effect: crash, witness: w, \
                 trigger: {call: MPI_Put, bytes: '>20000'}, affects: {vendor: mpich}}]}";
    folder.write("quirks.yaml", table);
    folder
        .audit("--quirks quirks.yaml", "-n 1 ./program churn")
        .expect(1, &["memory is flat", ", 4,999 calls"]);
}

#[test]
fn a_program_that_was_not_traced_gets_no_all_clear() {
    let folder = Folder::with_solver("-g");
    let bare = "env -u LD_PRELOAD ./program";
    folder
        .audit("", &format!("-n 2 {bare}"))
        .expect(2, &["was not traced", "LD_PRELOAD"]);
    assert!(!folder.path("audit.json").exists());
    let half = folder.audit("", &format!("-n 1 ./program : -n 1 {bare}"));
    assert!(
        !half
            .expect(2, &["1 rank of 2 left no trace", "solved"])
            .stdout
            .contains("no known fault")
    );
    folder
        .audit("--mpi-home nowhere", "-n 2 ./program")
        .expect(2, &["solved", "nowhere/bin/mpicc"]);
    folder
        .audit("--against openmip@5.0.11", "-n 2 ./program")
        .expect(2, &["did you mean `openmpi`"]);
    folder
        .run("audit --timeout 0.01 -- sleep 600")
        .expect(2, &["ran out of time"]);
    folder.write("alone.c", "int main(void) { return 0; }");
    Command::new("cc")
        .args(["-static", "alone.c", "-o", "alone"])
        .current_dir(&folder.0)
        .assert()
        .success();
    folder
        .run("audit -- ./alone")
        .expect(2, &["./alone is linked statically"]);
}

#[test]
#[ignore = "it needs gfortran"]
fn fortran_is_traced_through_each_binding() {
    let source = include_str!("../programs/solver.F90");
    let folder = Folder::with(&[("solver.F90", source)]);
    for binding in ["-DBINDING=mpi", "-DBINDING=mpi_f08 -DTYPED"] {
        folder.compile(
            "mpifort",
            &format!("-g -ffree-line-length-none solver.F90 {binding}"),
        );
        folder
            .audit(AGAINST, "-n 2 ./program")
            .expect(1, &["MPI_BOR, MPI_INTEGER8", "Traced 10 calls"]);
        assert_eq!(
            folder.hits(),
            [format!(
                "openmpi-bitwise-ops solver.F90:{} 2",
                marked_line(source)
            )]
        );
    }
}

/// The facts of calls that move data, synchronize or attach, which a reproducer makes as they are.
fn facts_in(text: &str) -> BTreeSet<String> {
    let plain = r"MPI_(R?(?i:put|get|accumulate|get_accumulate)|Fetch_and_op|Compare_and_swap|Wait\w*|Test\w*|Win_(fence|post|start|complete|wait|test|(un)?lock\w*|flush\w*|sync|attach|detach))";
    let line = Regex::new(&format!(r"\{{call: {plain},.*\}}")).unwrap();
    line.find_iter(text)
        .map(|found| found.as_str().to_owned())
        .collect()
}

fn differences(test: &str) -> Vec<String> {
    let folder = Folder::with(&[]);
    let ran = folder.audit("--facts --timeout 60", &folder.reproduce(test));
    assert_ne!(ran.status, 2, "{test}: {}", ran.stderr);
    let traced = facts_in(&ran.stdout);
    let compiled = facts_in(&folder.run(&format!("show {test}")).stdout);
    assert!(!compiled.is_empty(), "{test}");
    let side = |facts: &String| {
        if traced.contains(facts) {
            "traced"
        } else {
            "compiled"
        }
    };
    (traced.symmetric_difference(&compiled))
        .map(|facts| format!("{test}: only {}: {facts}", side(facts)))
        .collect()
}

#[test]
fn a_traced_reproducer_has_the_facts_of_its_compiled_case() {
    let tests = [
        "atomic::ops::flavor=create::op=max::type=unsigned_long",
        "atomic::ops_with_a_short_end::flavor=create::op=bor::type=uint64",
        "atomic::ops_from_short_runs::flavor=create::op=land::type=uint32",
        "datatype::requests::call=rget::flavor=create::layout=resized",
        "datatype::one_displaced_element::call=accumulate::flavor=create",
        "datatype::one_byte_backwards::flavor=allocate",
        "datatype::mixed_struct::flavor=create",
        "datatype::empty_parts::whole_origin::call=put::flavor=allocate",
        "rma::whole_window::flavor=allocate::count=3",
        "rma::communicators::flavor=dynamic::comm=parity::sync=fence",
        "sync::requests::call=rput::flavor=create::with=waitany",
        "sync::pscw_nocheck::flavor=shared::assert=nocheck",
        "sync::flush_local_under_lock::flavor=create::flush=flush_local_all::mode=shared",
        "sync::threads::one_fence_epoch::flavor=create",
        "window::outlives_its_communicator::flavor=create::comm=dup",
    ];
    assert_eq!(tests.map(differences).concat().join("\n"), "");
}

#[test]
#[ignore = "it takes minutes"]
fn each_quirks_reproducer_names_it_where_it_failed_and_not_where_it_passed() {
    let folder = Folder::with(&[]);
    let listing = fencepost()
        .args(["quirks", "--format", "json"])
        .output()
        .unwrap();
    let quirks: Vec<Value> = serde_json::from_slice(&listing.stdout).unwrap();
    let mut wrong = Vec::new();
    // A program of the standard ABI is not traced.
    let is_traced =
        |quirk: &&Value| quirk["witness"].is_string() && quirk["when"]["variant"] != "abi";
    for quirk in quirks.iter().filter(is_traced) {
        let id = quirk["id"].as_str().unwrap();
        folder.audit("--against all --timeout 3", &folder.reproduce(id));
        let audit = folder.json("audit.json");
        for vendor in quirk["by_vendor"].as_array().unwrap() {
            for release in vendor["releases"].as_array().unwrap() {
                let is_it = |hit: &Value| {
                    hit["quirk"] == id
                        && hit["vendor"] == vendor["vendor"]
                        && hit["version"] == release["version"]
                };
                let [is_hit, is_possible] = ["hits", "possible"]
                    .map(|list| audit[list].as_array().unwrap().iter().any(is_it));
                println!(
                    "{id} {} {} {} hit={is_hit} possible={is_possible}",
                    vendor["vendor"], release["version"], release["standing"]
                );
                if (release["standing"] == "failing" && !is_hit && !is_possible)
                    || (release["standing"] == "passing" && is_hit)
                {
                    wrong.push(format!(
                        "{id} on {} {}",
                        vendor["vendor"], release["version"]
                    ));
                }
            }
        }
    }
    assert_eq!(wrong.join("\n"), "");
}
