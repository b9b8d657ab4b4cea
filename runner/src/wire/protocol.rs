//! The files through which the harness and the ranks talk.
//!
//! A frame is a little-endian `u32` length, then that many bytes of postcard.

use super::instruction::Requirements;
use super::observation::{Answer, Digest};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

/// Raised with every change to what `wire` serialises.
pub const VERSION: u32 = 5;

/// Holds a frame of [`Job`].
pub const JOB_FILE: &str = "job";
/// Holds a frame of [`Order`]. It is read once [`GATE_FILE`] is open, so ranks can start before it.
pub const ORDER_FILE: &str = "order";
/// The harness keeps this locked for as long as it wants the ranks alive.
pub const LEASE_FILE: &str = "lease";
/// While the harness keeps this locked, ranks sleep between tests and leave it the cores.
pub const GATE_FILE: &str = "gate";

/// The files that each rank writes.
#[derive(Clone, Copy)]
pub enum RankFile {
    /// Frames of [`Record`].
    Records,
    /// One [`Status`], kept up to date through memory; or, from a rank that lags, a row of them.
    Status,
    /// Copies of `/proc/self/maps`, which name the job's shared-memory files.
    Maps,
}

impl RankFile {
    pub fn path(self, folder: &Path, rank: usize) -> PathBuf {
        let kind = match self {
            Self::Records => "records",
            Self::Status => "status",
            Self::Maps => "maps",
        };
        folder.join(format!("{rank}.{kind}"))
    }
}

/// It is stored as it lies in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Status {
    pub position: u32,
    pub fate: u32,
    /// This many bytes of the rank's records have reached the file system.
    pub written: u64,
}

impl Status {
    pub const FIRST: Self = Self {
        position: position::BETWEEN_TESTS,
        fate: fate::UNKNOWN,
        written: 0,
    };

    pub fn to_bytes(self) -> Vec<u8> {
        let words = [self.position, self.fate].map(u32::to_ne_bytes);
        [words.as_flattened(), &self.written.to_ne_bytes()].concat()
    }

    /// The newest in a file. A dying rank's watchdog may add an older one after it.
    pub fn newest(file: &[u8]) -> Self {
        let read = |entry: &[u8; size_of::<Self>()]| {
            let (words, longs) = (entry.as_chunks().0, entry.as_chunks().0);
            Self {
                position: u32::from_ne_bytes(words[0]),
                fate: u32::from_ne_bytes(words[1]),
                written: u64::from_ne_bytes(longs[1]),
            }
        };
        (file.as_chunks().0.iter().map(read))
            .max_by_key(|status| (status.fate != fate::UNKNOWN, status.written))
            .unwrap_or(Self::FIRST)
    }
}

/// How often a rank that lags sends its files on, in milliseconds.
pub const TICK: u64 = 200;

/// Where a rank is: the index of an instruction, or one of these.
pub mod position {
    pub const BETWEEN_TESTS: u32 = u32::MAX;
    pub const SETTING_UP: u32 = u32::MAX - 1;
    pub const CLEANING_UP: u32 = u32::MAX - 2;
}

/// How a rank ended: the number of a signal that it brought on itself, or one of these.
pub mod fate {
    /// It is running, or was killed.
    pub const UNKNOWN: u32 = 0;
    pub const CALLED_EXIT: u32 = 1000;
    /// It wrote a last record that says why it gave up.
    pub const GAVE_UP: u32 = 1001;
    pub const CANNOT_WRITE: u32 = 1002;
}

/// One launch.
#[derive(Debug, Serialize, Deserialize)]
pub struct Job {
    pub ranks: usize,
    /// Ask for `MPI_THREAD_MULTIPLE`.
    pub threads: bool,
    /// One rank is launched, and spawns the others.
    pub spawned: bool,
    /// The cores that all ranks share, if they are on the harness's host.
    pub cores: Option<usize>,
    /// Whether to heed [`GATE_FILE`].
    pub gated: bool,
    /// A rank that begins no test for this many seconds ends itself.
    pub patience: u64,
    /// The file of programs: for each a frame of [`Header`], then a frame for each rank.
    pub programs: PathBuf,
    /// Report [`Record::Signs`], with the variables that have one of these prefixes.
    pub signs: Option<Vec<String>>,
}

/// The tests of a launch.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Order {
    pub slots: Vec<Slot>,
    /// One test at a time, and each rank sees to it that the harness knows which.
    pub careful: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Slot {
    /// Where the test starts in the file of programs.
    pub offset: u64,
    /// The job's rank for each of the test's. With none, it has the job's first ranks.
    pub group: Vec<u32>,
}

impl Order {
    /// Whether all ranks meet before and after it. Otherwise only those of its group do.
    pub fn is_for_all(&self, slot: &Slot) -> bool {
        self.careful || slot.group.is_empty()
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Header {
    pub requirements: Requirements,
    /// It misuses MPI on purpose, so nothing can be freed or run after it.
    pub misuses: bool,
    /// The length of each rank's frame, prefix included.
    pub frames: Vec<u64>,
    /// For each rank, the digest of its observations in one legal execution.
    pub digests: Vec<Digest>,
}

/// How a rank gives way to others on its core.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Yielding {
    /// It has a core of its own, or the MPI gives way by itself.
    Never,
    /// When UCX's progress call finds nothing to do.
    WhenIdle,
    /// On a timer's signal.
    OnTimer,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hello {
    pub size: usize,
    pub host: String,
    pub pid: u32,
    /// Its files go through a network's cache, so the harness sees them up to a [`TICK`] late.
    pub lags: bool,
}

/// An MPI call that returned an error.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CallError {
    pub call: String,
    /// Such as `MPI_ERR_RMA_SYNC`.
    pub class: String,
    pub text: String,
    pub position: u32,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Record<'a> {
    Hello(Hello),
    Yields(Yielding),
    /// What the rank sees of its machine and its code path, a line each.
    Signs(Vec<String>),
    /// Every rank of its last test has finished that, and this one begins its next.
    Begin,
    Bytes(#[serde(with = "serde_bytes")] &'a [u8]),
    Answer(Answer),
    /// In place of the observations, whose digest is the header's.
    Matched(Digest),
    Unsupported(String),
    Finish {
        microseconds: u64,
    },
    Error(CallError),
    /// The runner itself is at fault.
    Broken(String),
    /// Every rank of its last test has finished that, and it has no other.
    Through,
    /// Every rank has finished the last test.
    Finalizing,
    Finalized,
}

/// The length of a frame's prefix.
pub const PREFIX: usize = size_of::<u32>();

pub fn push_frame(out: &mut Vec<u8>, value: &impl Serialize) {
    let start = out.len();
    out.extend_from_slice(&[0; PREFIX]);
    postcard::to_io(value, &mut *out).expect("writing to memory cannot fail");
    let len = u32::try_from(out.len() - start - PREFIX).expect("a frame is under 4 GiB");
    out[start..start + PREFIX].copy_from_slice(&len.to_le_bytes());
}
