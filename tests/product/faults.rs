//! `fencepost faults`, on MPICH.

use crate::support::{Folder, MPICH, fencepost, one_job_at_a_time};
use serde_json::Value;
use std::collections::HashMap;

/// The exit status, and each fault's entry in the JSON.
fn inject(arguments: &[&str]) -> (i32, HashMap<String, Value>) {
    let _job = one_job_at_a_time();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("faults.json");
    let output = fencepost()
        .arg("faults")
        .args(arguments)
        .args(MPICH)
        .arg("--json")
        .arg(&path)
        .output()
        .unwrap();
    let json = std::fs::read(&path).unwrap_or_else(|_| panic!("{output:?}"));
    let score: Value = serde_json::from_slice(&json).unwrap();
    assert_eq!(score["schema"], 1);
    let entries = score["faults"].as_array().unwrap().iter();
    let by_name = entries.map(|entry| (entry["name"].as_str().unwrap().to_owned(), entry.clone()));
    (output.status.code().unwrap(), by_name.collect())
}

#[test]
fn the_list_needs_no_mpi() {
    let listed = fencepost()
        .args(["faults", "--list", "--mpi-home", "/nowhere"])
        .assert()
        .success();
    let text = String::from_utf8_lossy(&listed.get_output().stdout);
    assert!(text.lines().count() >= 80);
    assert!(text.contains("atomicity::cas_not_atomic"));
}

#[test]
fn a_filter_that_matches_no_fault_is_refused() {
    let refused = fencepost()
        .args(["faults", "data::", "no_such_fault"])
        .assert()
        .code(2);
    let message = String::from_utf8_lossy(&refused.get_output().stderr);
    assert!(
        message.contains("no fault matches `no_such_fault`"),
        "{message}"
    );
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs LD_PRELOAD")]
fn faults_are_caught_and_a_lazy_mpi_is_allowed() {
    let (status, found) = inject(&[
        "flush_forgets_rput",
        "put_short_at_256_bytes",
        "size_in_elements",
        "legal::lazy",
        "--tests=rma::requests::call=rput::flavor=create",
        "--tests=rma::calls::flavor=create",
        "--tests=rma::sizes::small::call=put::flavor=create",
        "--tests=window::attributes::",
    ]);
    for (fault, case) in [
        ("flush_forgets_rput", "rma::requests::"),
        ("put_short_at_256_bytes", "rma::sizes::small::"),
        ("size_in_elements", "window::attributes::"),
    ] {
        assert_eq!(found[fault]["outcome"], "wrong");
        assert!(found[fault]["test"].as_str().unwrap().starts_with(case));
    }
    assert_ne!(found["lazy"]["finding"], "caught");
    assert_eq!(status, 0);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs LD_PRELOAD")]
fn weak_cases_let_faults_through() {
    let folder = tempfile::tempdir().unwrap();
    let cases = folder.path().join("weak.yaml");
    // Nobody looks between the flush and the unlock, and nothing is accumulated.
    let steps = "[lock_all, put: {to: next}, flush: next, unlock_all]";
    let text = format!("- {{name: weak, spec: 12.5.4, window: {{count: 4}}, steps: {steps}}}");
    std::fs::write(&cases, text).unwrap();
    let cases = cases.to_str().unwrap();
    let (status, found) = inject(&["::flush_forgets_put", "max_uint32_signed", "--cases", cases]);
    assert_eq!(found["flush_forgets_put"]["finding"], "survived");
    assert_eq!(found["max_uint32_signed"]["finding"], "never_triggered");
    assert_eq!(status, 1);
}

/// A call of a function that is missing would pass for a caught crash.
#[test]
fn the_layer_links_whole_and_without_a_warning() {
    let folder = Folder::with(&[]);
    let home = folder.run("mpi install mpich@4.3.2").expect(0, &[]).stdout;
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/faults")).unwrap();
    let paths = files.map(|file| file.unwrap().path());
    assert_cmd::Command::new("cc")
        .current_dir(&folder.0)
        .args("-shared -fPIC -pthread -Wall -Werror -Wl,-z,defs".split(' '))
        .args(paths.filter(|path| path.extension().is_some_and(|end| end == "c")))
        .arg(format!("-I{}/include", home.trim()))
        .arg(format!("-L{}/lib", home.trim()))
        .args(["-lmpi", "-ldl"])
        .assert()
        .success();
}
