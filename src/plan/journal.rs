//! The output folder: a journal that gets each result as it is made, and the logs.

use super::results::Files;
use crate::error::{Context, Error, Location, Result};
use crate::results::{MpiRecord, RunRecord, SchemaVersion, TestResult};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

const JOURNAL: &str = "journal.jsonl";
const LOGS: &str = "logs";
const PREVIOUS: &str = "previous";
const MAX_FILE_NAME: usize = 100;

#[derive(Serialize, Deserialize)]
struct Line {
    schema: SchemaVersion,
    job: String,
    #[serde(flatten)]
    event: Event,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// With a digest of what the job runs. Results made under another digest no longer count.
    Began(String),
    Setup {
        mpi: MpiRecord,
        run: RunRecord,
    },
    Test(TestResult),
    Finished(bool),
}

/// What the journal holds of one job.
#[derive(Default)]
pub struct Progress {
    digest: String,
    pub setup: Option<(MpiRecord, RunRecord)>,
    pub tests: Vec<TestResult>,
    pub finished: bool,
}

impl Progress {
    fn apply(&mut self, event: Event) {
        match event {
            Event::Began(digest) if digest == self.digest => {}
            Event::Began(digest) => {
                *self = Self {
                    digest,
                    ..Self::default()
                }
            }
            Event::Setup { mpi, run } => self.setup = Some((mpi, run)),
            Event::Test(test) => self.tests.push(test),
            Event::Finished(finished) => self.finished = finished,
        }
    }
}

pub struct Journal {
    pub folder: PathBuf,
    file: File,
    jobs: HashMap<String, Progress>,
    /// The first write that failed. Nothing more is run after it.
    pub broken: Option<Error>,
}

impl Journal {
    /// Without `resume`, an earlier run in the folder moves to `previous/`.
    pub fn open(folder: &Path, resume: bool) -> Result<Self> {
        let path: PathBuf = folder.join(JOURNAL);
        if resume && !path.is_file() {
            return Err(Error::new(format!(
                "nothing to resume: {} does not exist",
                path.display()
            ))
            .help("give the interrupted run's folder with --out, or leave out --resume"));
        }
        let doing = || format!("cannot use {} for the results", folder.display());
        fs::create_dir_all(folder).context(doing)?;
        let mut file: File = lock(&path)?;
        let mut bytes: Vec<u8> = Vec::new();
        file.read_to_end(&mut bytes).context(doing)?;
        let mut jobs: HashMap<String, Progress> = HashMap::new();
        if resume {
            // A full disk or a kill leaves half a line.
            let whole: usize = bytes
                .iter()
                .rposition(|byte| *byte == b'\n')
                .map_or(0, |end| end + 1);
            jobs = replay(&path, &String::from_utf8_lossy(&bytes[..whole]))?;
            file.set_len(whole as u64).context(doing)?;
        } else if !bytes.is_empty() {
            set_aside(folder).context(doing)?;
            file = lock(&path)?;
        }
        let folder: PathBuf = std::path::absolute(folder).context(doing)?;
        Ok(Self {
            folder,
            file,
            jobs,
            broken: None,
        })
    }

    pub(super) fn progress(&mut self, job: &str) -> &mut Progress {
        self.jobs.entry(job.to_owned()).or_default()
    }

    /// Starts a job, or takes it up where it was left if it still runs `what`.
    pub(super) fn begin(&mut self, job: &str, what: &str) -> Result<()> {
        self.record(job, Event::Began(digest(what)))
    }

    /// The event counts even if it cannot be written, so that the final report has it.
    pub(super) fn record(&mut self, job: &str, event: Event) -> Result<()> {
        let line: Line = Line {
            schema: SchemaVersion::default(),
            job: job.to_owned(),
            event,
        };
        let text: String =
            serde_json::to_string(&line).context(|| "cannot encode a result".to_owned())? + "\n";
        self.progress(job).apply(line.event);
        if let Some(error) = &self.broken {
            return Err(error.clone());
        }
        let written: io::Result<()> = self.file.write_all(text.as_bytes());
        self.watch(&self.folder.join(JOURNAL), written)
    }

    /// Notes a failure to write into the folder.
    pub(super) fn watch<T>(&mut self, path: &Path, written: io::Result<T>) -> Result<T> {
        written
            .context(|| format!("cannot write {}", path.display()))
            .map_err(|error| {
                let error: Error =
                    error.help("make room there, then run the same command with --resume");
                self.broken.get_or_insert(error).clone()
            })
    }

    /// A new log that starts with `text`, and its path within the folder. Earlier logs stay.
    pub(super) fn log(&mut self, job: &str, test: &str, text: &str) -> Result<(File, String)> {
        let folder: String = format!("{LOGS}/{}", file_name(job));
        let names = (1..).map(|attempt: u32| match attempt {
            1 => format!("{folder}/{}.log", file_name(test)),
            _ => format!("{folder}/{}.{attempt}.log", file_name(test)),
        });
        let name: String = names
            .into_iter()
            .find(|name| !self.folder.join(name).exists())
            .unwrap_or_default();
        let path: PathBuf = self.folder.join(&name);
        let created: io::Result<File> = fs::create_dir_all(self.folder.join(folder))
            .and_then(|()| File::create(&path))
            .and_then(|mut file| file.write_all(text.as_bytes()).map(|()| file));
        Ok((self.watch(&path, created)?, name))
    }
}

fn lock(path: &Path) -> Result<File> {
    let file: File = (File::options()
        .read(true)
        .append(true)
        .create(true)
        .open(path))
    .context(|| format!("cannot open {}", path.display()))?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(Error::new(format!(
            "another run is writing {}",
            path.display()
        ))
        .help("wait for it, or give this run another --out")),
        // Some cluster file systems have no locks.
        Ok(()) | Err(TryLockError::Error(_)) => Ok(file),
    }
}

fn replay(path: &Path, text: &str) -> Result<HashMap<String, Progress>> {
    let mut jobs: HashMap<String, Progress> = HashMap::new();
    for (text, number) in text.lines().zip(1..) {
        let line: Line = serde_json::from_str(text).map_err(|cause| {
            Error::new(format!("the journal is damaged: {cause}"))
                .at(&Location {
                    file: path.to_string_lossy().into(),
                    line: number,
                    column: 1,
                })
                .help("delete this line to run its test again, or leave out --resume")
        })?;
        jobs.entry(line.job).or_default().apply(line.event);
    }
    Ok(jobs)
}

fn set_aside(folder: &Path) -> io::Result<()> {
    let previous: PathBuf = folder.join(PREVIOUS);
    if previous.join(JOURNAL).is_file() {
        fs::remove_dir_all(&previous)?;
    }
    fs::create_dir(&previous)?;
    let names = [JOURNAL, LOGS].into_iter().chain(Files::NAMES);
    for name in names.filter(|name| folder.join(name).exists()) {
        fs::rename(folder.join(name), previous.join(name))?;
    }
    Ok(())
}

fn digest(text: &str) -> String {
    Sha256::digest(text)[..8]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

/// A name that is safe in any file system, shell and URL.
pub fn file_name(name: &str) -> String {
    let words = name
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty());
    let joined: String = words.collect::<Vec<&str>>().join("-");
    match joined.len() {
        1..=MAX_FILE_NAME => joined,
        length => format!("{}{}", &joined[..length.min(MAX_FILE_NAME)], digest(name)),
    }
}
