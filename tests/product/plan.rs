//! `fencepost validate`. Shell commands stand in for suites where only our own handling is tested.

#![cfg(unix)]

use crate::support::{MPICH, fencepost, one_job_at_a_time};
use serde_json::Value;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Output;
use tempfile::TempDir;

struct Site(TempDir);

impl Site {
    fn new(plan: &str) -> Self {
        let site = Self(TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap());
        site.write("plan.yaml", plan);
        site
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    /// Runs the plan, checks the exit status, and returns both streams.
    fn validate(&self, args: &[&str], status: i32) -> String {
        let mut command = fencepost();
        command
            .current_dir(&self.0)
            .args(["validate", "plan.yaml", "--out", "out"])
            .args(args);
        said(command.output().unwrap(), status)
    }

    fn verdicts(&self) -> Vec<String> {
        verdicts(&self.read("out/results.json"))
    }
}

fn said(output: Output, status: i32) -> String {
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{text}");
    text
}

/// `NAME VERDICT OUTCOME` for each test, and `ID STATUS` for each job that did not finish.
fn verdicts(json: &str) -> Vec<String> {
    let results: Value = serde_json::from_str(json).unwrap();
    let words = |value: &Value, keys: &[&str]| {
        keys.iter()
            .filter_map(|key| value[key].as_str())
            .collect::<Vec<_>>()
            .join(" ")
    };
    let mut lines = Vec::new();
    for job in results["jobs"].as_array().unwrap() {
        lines.extend(
            job["tests"]
                .as_array()
                .unwrap()
                .iter()
                .map(|test| words(test, &["name", "verdict", "outcome"])),
        );
        lines.extend((job["status"] != "finished").then(|| words(job, &["id", "status"])));
    }
    lines
}

fn has_pid_namespaces() -> bool {
    let args = ["--map-root-user", "--pid", "--fork", "--mount-proc", "true"];
    let works = std::process::Command::new("unshare")
        .args(args)
        .status()
        .is_ok_and(|status| status.success());
    if !works {
        eprintln!("not tested: `unshare` cannot make namespaces here");
    }
    works
}

#[test]
fn a_dry_run_needs_no_program_and_writes_nothing() {
    let site = Site::new(include_str!("../../examples/libfabric-plan.yaml"));
    let mut command = fencepost();
    command
        .current_dir(&site.0)
        .env("PATH", "")
        .env("FENCEPOST_CACHE", "cache");
    command.args(["validate", "plan.yaml", "--dry-run", "--set", "nodes=x,y"]);
    assert!(said(command.output().unwrap(), 0).contains("-n 4 -ppn 1 -hosts x,y"));
    assert_eq!(fs::read_dir(&site.0).unwrap().count(), 1);
}

#[test]
fn quirks_apply_to_outside_suites_by_provider() {
    let site = Site::new(
        "providers: [tcp, udp, shm]
rules: {when: {core: shm}, skip: one host only}
suites: {name: s, kind: command, path: sh, tests: [a, b], args: [-c, 'echo $test >> ran; echo \"FAIL <i>\"']}",
    );
    site.write(
        "quirks.yaml",
        "schema: 1
quirks:
  - {id: a, summary: A., vendor: any, when: {provider: tcp}, tests: ['^command::s::a'], expect: xfail}
  - {id: b, summary: B., vendor: any, tests: ['^command::s::b'], expect: skip}",
    );
    site.validate(&["--extra-quirks", "quirks.yaml"], 1);
    let expected = [
        "command::s::a xfail wrong",
        "command::s::b skip",
        "command::s::a fail wrong",
        "command::s::b skip",
        "s/shm skipped",
    ];
    assert_eq!(site.verdicts(), expected);
    assert_eq!(site.read("ran"), "a\na\n");
    assert!(
        site.read("out/logs/s-udp/command-s-a.log")
            .ends_with("\nFAIL <i>\n")
    );
    assert!(site.read("out/junit.xml").contains("one host only"));
    let page = site.read("out/index.html");
    assert!(page.contains("FAIL &lt;i&gt;") && !page.contains("<i>"));
}

#[test]
fn an_interrupted_plan_resumes_without_running_a_test_twice() {
    let site = Site::new(
        "suites: [{name: s, kind: command, path: sh, args: [t.sh, $test], tests: [a, b, c]}, {name: t, kind: command, path: 'true'}]",
    );
    site.write(
        "t.sh",
        "echo $1 >> ran; if [ $1 = b ] && mkdir once; then kill -TERM $PPID; sleep 60; fi",
    );
    assert!(site.validate(&[], 2).contains("--resume"));
    assert_eq!(
        site.verdicts(),
        ["command::s::a pass pass", "s stopped", "t not_reached"]
    );
    site.write(
        "out/journal.jsonl",
        &(site.read("out/journal.jsonl") + "{\"schema\":1,\"jo"),
    );
    site.validate(&["--resume"], 0);
    site.validate(&["--resume"], 0);
    assert_eq!(site.read("ran"), "a\nb\nb\nc\n");
    assert_eq!(site.verdicts().len(), 4);
}

#[test]
fn a_changed_job_runs_again_and_a_new_run_keeps_the_last() {
    let site =
        Site::new("{vars: {code: 0}, suites: {kind: command, path: sh, args: [-c, exit $code]}}");
    site.validate(&[], 0);
    site.validate(&["--resume", "--set", "code=3"], 1);
    site.validate(&[], 0);
    assert_eq!(
        verdicts(&site.read("out/previous/results.json")),
        ["command::command fail error"]
    );
}

#[test]
fn a_plan_that_checks_nothing_does_not_pass() {
    let site = Site::new("suites: {kind: command, path: 'true', only: {cadence: daily}}");
    assert!(site.validate(&[], 2).contains("the plan ran no test"));
    site.validate(&["--cadence", "daily"], 0);
    site.write(
        "plan.yaml",
        "suites: [{kind: command, path: ./absent}, {name: t, kind: command, path: 'true'}]",
    );
    assert!(site.validate(&[], 2).contains("absent is not a program"));
    assert_eq!(site.verdicts(), ["command stopped", "command::t pass pass"]);
}

#[test]
fn a_full_disk_loses_no_finished_result() {
    if !has_pid_namespaces() {
        return;
    }
    let site = Site::new(
        "suites: {name: s, kind: command, path: head, args: [-c, $test, /dev/zero], tests: [1, 200000, 2]}",
    );
    let script = "mkdir out tmp; mount -t tmpfs -o size=64k none out; export TMPDIR=$PWD/tmp
        \"$0\" validate plan.yaml --out out; echo first: $?; cp tmp/*/results.json rescued.json
        mount -o remount,size=1m out; \"$0\" validate plan.yaml --out out --resume; cp out/results.json .";
    let mut command = std::process::Command::new("unshare");
    command.current_dir(&site.0).args([
        "--map-root-user",
        "--mount",
        "sh",
        "-c",
        script,
        env!("CARGO_BIN_EXE_fencepost"),
    ]);
    let text = said(command.output().unwrap(), 0);
    assert!(
        text.contains("No space left on device") && text.contains("first: 2"),
        "{text}"
    );
    assert_eq!(
        verdicts(&site.read("rescued.json")),
        ["command::s::1 pass pass", "s stopped"]
    );
    assert_eq!(verdicts(&site.read("results.json")).len(), 3);
}

/// The stand-in only looks at processes; the real script kills the ones that it sees.
#[test]
fn fabtests_cleans_up_where_it_sees_no_other_process() {
    if !has_pid_namespaces() {
        return;
    }
    let site = Site::new(
        "providers: [tcp;ofi_rxm]
placements: {hosts: [a, b], remote_shell: ./shell}
suites: {kind: fabtests, path: ./fab}",
    );
    site.write("shell", "#!/bin/sh\nshift; exec sh -c \"$*\"");
    site.write(
        "fab/share/fabtests/test_configs/ofi_rxm/ofi_rxm.exclude",
        "",
    );
    site.write("fab/share/fabtests/test_configs/ofi_rxm/tcp/exclude", "");
    site.write(
        "fab/bin/runfabtests.sh",
        "#!/bin/sh
echo \"- name:   fi_x\n  result: Pass\n  own: $$\n  args: $*\"
ssh -n -o BatchMode=yes b \"echo '  remote:' \\$\\$\"
echo '# Total Pass 1'",
    );
    site.validate(&[], 0);
    let log = site.read("out/logs/fabtests-tcp-ofi_rxm-a-b/fabtests-fi_x.log");
    assert!(
        log.contains("own: 1\n") && log.contains("remote: 1\n"),
        "{log}"
    );
    assert!(
        log.contains("ofi_rxm/tcp/exclude tcp;ofi_rxm a b\n"),
        "{log}"
    );
}

#[test]
fn a_killed_rank_and_a_hang_are_pinned_on_their_own_tests() {
    let _lock = one_job_at_a_time();
    let plans = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/plans");
    let site = Site::new(&format!(
        "{{mpis: mpich, suites: {{kind: testlist, path: {:?}}}}}",
        plans.join("faults")
    ));
    assert!(site.validate(&[], 1).contains("crashed or was killed"));
    let expected = [
        "well pass pass",
        "killed fail crash",
        "wrong fail wrong",
        "silent fail error",
        "hang fail hang",
        "again pass pass",
    ];
    assert_eq!(
        site.verdicts(),
        expected.map(|rest| format!("testlist::misbehave::ranks=2::{rest}"))
    );
}

#[test]
fn a_missing_provider_and_a_dead_host_stop_only_their_own_jobs() {
    let _lock = one_job_at_a_time();
    let site = Site::new(
        "mpis: [mpich]
providers: [nosuch, sockets]
placements: [{name: down, hosts: gone.invalid, remote_shell: ./down}, {name: here}]
rules:
  - {when: {placement: down, core: nosuch}, skip: one fault at a time}
  - {env: {FI_SOCKETS_IFACE: lo}}
suites: {kind: fencepost, path: case.yaml}",
    );
    site.write("down", "#!/bin/sh\necho 'no route to host' >&2; exit 255");
    site.write("case.yaml", "- {name: mine::put, spec: 12.3.1, window: {flavor: allocate, type: int32, count: 1}, steps: [{epoch: fence, do: [put: {to: next, count: 1}]}]}");
    let text = site.validate(&[], 2);
    assert!(
        text.contains("host `gone.invalid` does not answer") && text.contains("provider `nosuch`"),
        "{text}"
    );
    let expected = [
        "fencepost/mpich/nosuch/down skipped",
        "fencepost/mpich/sockets/down stopped",
        "fencepost/mpich/nosuch/here stopped",
        "mine::put pass pass",
    ];
    assert_eq!(site.verdicts(), expected);
    assert!(
        site.read("out/results.json")
            .contains("\"provider\": \"sockets\"")
    );
}

#[test]
fn a_plan_runs_across_two_hosts() {
    let (_lock, out) = (
        one_job_at_a_time(),
        TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap(),
    );
    fencepost()
        .args(["mpi", "show"])
        .args(MPICH)
        .assert()
        .success();
    let mut command = std::process::Command::new(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/scripts/two-hosts"
    ));
    command.arg(env!("CARGO_BIN_EXE_fencepost")).arg(out.path());
    let output = command
        .args(["--only", "mpi=mpich", "--only", "core=tcp"])
        .output()
        .unwrap();
    if output.status.code() == Some(77) {
        return eprintln!("not tested: {}", String::from_utf8_lossy(&output.stderr));
    }
    said(output, 0);
    let results = fs::read_to_string(out.path().join("results.json")).unwrap();
    assert!(
        results.contains("\"node2\"")
            && verdicts(&results).contains(&"testlist::rma/ring::ranks=2 pass pass".to_owned()),
        "{results}"
    );
}
