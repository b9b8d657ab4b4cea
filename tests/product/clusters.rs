//! What a site brings: its launcher, its scheduler, its compiler wrapper and its file systems.

#![cfg(unix)]

use crate::support::{Folder, MPICH, Ran, fencepost, one_job_at_a_time};
use std::os::unix::fs::PermissionsExt;

const TEST: &str = "rma::calls::flavor=create";

fn run(folder: &Folder, variables: &[(&str, &str)], args: &[&[&str]]) -> Ran {
    let mut command = fencepost();
    command.current_dir(&folder.0).envs(variables.to_vec());
    command.args(args.concat()).output().unwrap().into()
}

fn script(folder: &Folder, name: &str, text: &str) -> String {
    folder.write(name, &format!("#!/bin/sh\n{text}\n"));
    std::fs::set_permissions(folder.path(name), PermissionsExt::from_mode(0o755)).unwrap();
    folder.path(name).display().to_string()
}

fn home(folder: &Folder, release: &str) -> String {
    let ran = folder.run(&format!("mpi install {release}")).expect(0, &[]);
    ran.stdout.trim().to_owned()
}

#[test]
fn a_users_line_starts_the_ranks_and_a_wrapper_sees_each() {
    let (folder, _turn) = (Folder::with(&[]), one_job_at_a_time());
    let note = script(
        &folder,
        "note",
        r#"echo "$1 $K $PMI_RANK" >>seen; shift; exec "$@""#,
    );
    let wrap = format!("{note} 'a b'");
    let with = |line| {
        let flags = ["--launch", line, "--wrap", &wrap, "--mpi-env", "K=1,2"];
        run(&folder, &[], &[&["run", TEST, "-n", "3"], &MPICH, &flags])
    };
    with("mpiexec -l -n {ranks} -hosts {hosts} -ppn {ppn}").expect(0, &[" 3 ranks)", "0 fail"]);
    let seen = folder.text("seen");
    assert!((0..3).all(|rank| seen.contains(&format!("a b 1,2 {rank}\n"))));
    with("mpiexec -n 2").expect(2, &["error:"]);
    with("mpiexec -n {rank}").expect(2, &["did you mean `ranks`"]);
    with("no-such-launcher").expect(2, &["cannot find or run no-such-launcher"]);
}

#[test]
fn tags_on_the_output_hide_neither_a_host_nor_the_provider() {
    let (folder, _turn) = (Folder::with(&[]), one_job_at_a_time());
    for flags in [
        "openmpi --mpi-version 5.0.11 --launcher-arg=--tag-output",
        "impi --mpi-version 2021.17.2 --launcher-arg=-l --provider tcp",
    ] {
        let line = format!("run {TEST} --hosts localhost --mpi-vendor {flags}");
        folder.run(&line).expect(0, &["0 fail"]);
    }
}

#[test]
fn a_batch_job_gives_its_hosts_and_never_gets_an_mpi_unasked() {
    let (folder, _turn) = (Folder::with(&[]), one_job_at_a_time());
    let job = [("SLURM_JOB_ID", "7"), ("SLURM_JOB_NODELIST", "n[08-10]")];
    let show = |flags: &[&str]| run(&folder, &job, &[&["mpi", "show"], &MPICH, flags]);
    show(&[]).expect(0, &["-n 3 -ppn 1 -hosts n08,n09,n10"]);
    show(&["--ppn", "2", "-n", "4"]).expect(0, &["-n 4 -ppn 2 -hosts n08,n09 "]);
    show(&["--hosts", "n09"]).expect(0, &["-hosts n09 "]);
    show(&["--launcher-arg=-f", "--launcher-arg=own"]).expect(0, &["mpiexec -n 2 -f own"]);
    let intel = ["mpi", "show", "--mpi-vendor", "impi"];
    run(&folder, &job, &[&intel]).expect(0, &["I_MPI_HYDRA_BOOTSTRAP=slurm"]);
    let mut bare = fencepost();
    bare.env_clear()
        .envs(job)
        .env("FENCEPOST_CACHE", folder.path("cache"));
    Ran::from(bare.arg("run").output().unwrap())
        .expect(2, &["Slurm job has no MPI", "--mpi-vendor"]);
    assert!(!folder.path("cache/mpis").exists());
}

#[test]
fn variables_name_the_wrapper_and_the_launcher() {
    let (folder, _turn) = (Folder::with(&[]), one_job_at_a_time());
    let home = home(&folder, "mpich@4.3.2");
    let (mpicc, srun) = (format!("{home}/bin/mpicc"), script(&folder, "srun", ""));
    let show = |variables: &[(&str, &str)]| run(&folder, variables, &[&["mpi", "show"]]);
    let with = |launcher: &str| show(&[("MPICC", &mpicc), ("MPIEXEC", launcher)]);
    with(&format!("{home}/bin/mpirun -l -np")).expect(0, &["MPICC", "/mpirun -l -n 2 "]);
    with(&format!("{srun} --mpi=pmix")).expect(0, &["--mpi=pmix --ntasks=2 --kill-on-bad-exit=1 "]);
    with("no-such-launcher").expect(2, &["$MPIEXEC"]);
    show(&[("MPICC", "no-such-wrapper")]).expect(2, &["$MPICC"]);
    let cray = [("CRAY_MPICH_DIR", home.as_str())];
    run(&folder, &cray, &[&["mpi", "list", "--offline"]]).expect(0, &["CRAY_MPICH_DIR"]);
}

#[test]
fn a_compiler_alone_links_the_runner_from_its_library() {
    let (folder, _turn) = (Folder::with(&[]), one_job_at_a_time());
    let libraries = concat!(env!("CARGO_TARGET_TMPDIR"), "/runners");
    run(&folder, &[], &[&["mpi", "runner-libraries", libraries]]).expect(0, &[]);
    let cache = folder.path("cache").display().to_string();
    let linking = [
        ("FENCEPOST_RUNNERS", libraries),
        ("FENCEPOST_CACHE", &cache),
    ];
    for release in ["mpich@4.3.2", "openmpi@5.0.11"] {
        // Like Cray's, it knows no -show.
        let home = home(&folder, release);
        let text = format!(r#"exec cc -I{home}/include "$@" -L{home}/lib -lmpi"#);
        let compiler = script(&folder, "site-cc", &text);
        let variables = [&linking[..], &[("MPICC", &compiler)]].concat();
        run(&folder, &variables, &[&["run", TEST]]).expect(0, &["Linking", &home, "0 fail"]);
    }
    // Its libmpi needs a libfabric that lies in a folder of its own.
    let intel = home(&folder, "impi@2021.1.1");
    run(&folder, &linking, &[&["run", TEST, "--mpi-home", &intel]])
        .expect(0, &["Linking", "0 fail"]);
    assert!(!folder.path("cache/build/target").exists());
    let missing = [("FENCEPOST_RUNNERS", "none"), linking[1]];
    let home = home(&folder, "mpich@4.3.2");
    run(&folder, &missing, &[&["run", "--mpi-home", &home]]).expect(2, &["runner-libraries"]);
}

#[test]
fn the_cache_does_without_flock() {
    let refuses = "#include <errno.h>\nint flock(int f, int o) { errno = ENOSYS; return -1; }\n";
    let folder = Folder::with(&[]);
    let mut command = fencepost();
    command
        .env_clear()
        .env("PATH", "")
        .env("LD_PRELOAD", folder.shim(refuses));
    command.env("FENCEPOST_CACHE", folder.path("cache"));
    let output = command.args(["mpi", "install", "mpich@4.3.2"]).output();
    // It gets past the lock, as far as the missing package manager.
    Ran::from(output.unwrap()).expect(2, &["Fetching MPICH"]);
    assert_eq!(folder.path("cache/locks").read_dir().unwrap().count(), 1);
}

/// It takes MPICH's banner for its own, and has a version that MPICH's quirks do not name.
const FORK: &str = "schema: 1
name: acme
title: Acme MPI
based_on: mpich
identify: {banner: '^MPICH Version:\\s*\\d\\.\\d\\.(\\d)'}
launch: {rules: [args: [-n, '{ranks}']]}
";

#[test]
fn a_fork_has_those_of_its_parents_faults_whose_witness_fails() {
    let folder = crate::harness::named("wrong");
    let (home, preload) = (home(&folder, "mpich@4.3.2"), folder.misbehaving());
    let _turn = one_job_at_a_time();
    let status = |derived: &str, witness: &str| {
        folder.write("acme.yaml", &format!("{FORK}{derived}"));
        let quirk = format!(
            "schema: 2\nquirks:\n- {{id: q, summary: S., effect: wrong-data, trigger: {{call: MPI_Win_get_name}}, \
             affects: {{vendor: mpich, versions: '>=4', flaky: true}}, witness: '{witness}'}}"
        );
        folder.write("q.yaml", &quirk);
        let flags = format!("--vendors acme.yaml --quirks q.yaml --mpi-home {home} {preload}");
        folder.run(&format!("run --cases t.yaml {flags}"))
    };
    status("derived: fork", "t::name=wrong").expect(0, &["on acme 2", "1 xfail"]);
    status("derived: fork", "window::null_name").expect(1, &["witness did not show"]);
    status("derived: rebuild", "t::name=wrong").expect(1, &["1 fail"]);
    status("", "t::name=wrong").expect(1, &["1 fail"]);
}
