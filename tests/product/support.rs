//! What the tests share.

use assert_cmd::Command;
use serde_json::{Value, json};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Output;
use std::time::Duration;

pub const MPICH: [&str; 4] = ["--mpi-vendor", "mpich", "--mpi-version", "4.3.2"];

/// The binary, with time enough to fetch an MPI and build the runner.
pub fn fencepost() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_fencepost"));
    command.timeout(Duration::from_secs(600));
    command
}

/// Ranks spin, so a test holds this while it runs an MPI job.
pub fn one_job_at_a_time() -> File {
    let lock = File::create(Path::new(env!("CARGO_TARGET_TMPDIR")).join("mpi.lock")).unwrap();
    lock.lock().unwrap();
    lock
}

/// Results of MPICH at 2 ranks. Each test is `NAME:VERDICT`, and `run` has further facts of the run.
pub fn results_of(version: &str, tests: &str, mut run: Value) -> String {
    let test = |word: &str| {
        let (name, verdict) = word.rsplit_once(':').unwrap();
        match verdict {
            "pass" => json!({"name": name, "verdict": verdict, "outcome": "pass"}),
            "skip" => json!({"name": name, "verdict": verdict}),
            _ => {
                json!({"name": name, "verdict": verdict, "outcome": "wrong", "message": "offset 4: expected 1, found 2"})
            }
        }
    };
    run.as_object_mut()
        .unwrap()
        .entry("ranks")
        .or_insert(json!(2));
    let tests = Vec::from_iter(tests.split_whitespace().map(test));
    json!({"schema": 1, "mpi": {"vendor": "mpich", "version": version}, "run": run, "tests": tests})
        .to_string()
}

/// A case that stays, and one that puts `count` elements.
pub fn two_cases(count: usize) -> String {
    let case = |name, count| {
        format!(
            "- {{name: {name}, window: {{count: {count}}}, steps: [{{epoch: fence, do: [put: {{to: next}}]}}]}}\n"
        )
    };
    case("a", 1) + &case("b", count)
}

/// A folder to run the binary in.
pub struct Folder(pub tempfile::TempDir);

pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Ran {
    #[track_caller]
    pub fn expect(self, status: i32, words: &[&str]) -> Self {
        let all = format!("{}{}", self.stdout, self.stderr);
        assert_eq!(self.status, status, "{all}");
        for word in words {
            assert!(all.contains(word), "no `{word}` in:\n{all}");
        }
        self
    }
}

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files
            .iter()
            .for_each(|(name, text)| fs::write(folder.path(name), text).unwrap());
        folder
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    /// Builds a library from this C source, to be preloaded.
    pub fn shim(&self, source: &str) -> PathBuf {
        self.write("shim.c", source);
        Command::new("cc")
            .current_dir(&self.0)
            .args(["-shared", "-fPIC", "shim.c", "-o", "shim.so"])
            .assert()
            .success();
        self.path("shim.so")
    }

    /// The flag that loads such a library into the ranks.
    pub fn preloading(&self, source: &str) -> String {
        format!("--mpi-env LD_PRELOAD={}", self.shim(source).display())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.text(name)).unwrap()
    }

    /// `line` is split at its spaces.
    pub fn run(&self, line: &str) -> Ran {
        fencepost()
            .current_dir(&self.0)
            .args(line.split_whitespace())
            .output()
            .unwrap()
            .into()
    }

    pub fn run_on_mpich(&self, line: &str) -> Ran {
        let _turn = one_job_at_a_time();
        self.run(&format!("{line} {}", MPICH.join(" ")))
    }

    /// Builds `misbehave.c`, and returns the flag that loads it into the ranks.
    pub fn misbehaving(&self) -> String {
        let (source, library) = (
            concat!(env!("CARGO_MANIFEST_DIR"), "/tests/product/misbehave.c"),
            self.path("misbehave.so"),
        );
        Command::new("cc")
            .args(["-shared", "-fPIC", source, "-o"])
            .arg(&library)
            .assert()
            .success();
        format!("--mpi-env LD_PRELOAD={}", library.display())
    }

    /// Each test's verdict, and its outcome if that differs.
    pub fn verdicts(&self, name: &str) -> Vec<String> {
        let word =
            |test: &Value| match (test["verdict"].as_str().unwrap(), test["outcome"].as_str()) {
                (verdict, Some(outcome)) if outcome != verdict => format!("{verdict}/{outcome}"),
                (verdict, _) => verdict.to_owned(),
            };
        self.json(name)["tests"]
            .as_array()
            .unwrap()
            .iter()
            .map(word)
            .collect()
    }
}
