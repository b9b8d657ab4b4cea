//! Vetted programs on disk, ready for any number of launches.

use super::vetted::Shelf;
use crate::base::error::{Error, Result};
use crate::case::Compiled;
use crate::model::{self, Witness};
use crate::program::facts::Facts;
use crate::program::{Calls, Program};
use crate::system::interrupt::{self, LastResort};
use crate::wire::protocol::{Header, push_frame};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use tempfile::TempDir;

/// Makes the program of a number. Programs are made again to judge them, not kept in memory.
pub trait Source: Sync {
    fn len(&self) -> usize;
    fn compile(&self, index: usize, ranks: usize) -> Result<Compiled>;
    fn name(&self, index: usize) -> String;

    /// The ranks to compile it for, in a job of this many.
    fn size(&self, _index: usize, job: usize) -> usize {
        job
    }

    /// Whether its names and sizes say all that the executable does not, and it is worth keeping.
    fn is_built_in(&self) -> bool {
        false
    }

    fn blame(&self, _index: usize, error: Error) -> Error {
        error
    }

    /// What becomes of a program that the model refuses: an error, or the reason to leave it out.
    fn refuse(&self, index: usize, error: Error) -> Result<String> {
        Err(self.blame(index, error))
    }
}

#[derive(Serialize, Deserialize)]
pub struct Stored {
    pub offset: u64,
    pub len: u64,
    pub witness: Witness,
    /// Those of its calls, each once.
    pub facts: Vec<Facts>,
    /// Those that take part. The launch may have more.
    pub ranks: usize,
    pub threads: bool,
    pub spawned: bool,
    pub misuses: bool,
    pub standard: Option<(u8, u8)>,
}

pub struct Store<'a> {
    pub source: Box<dyn Source + 'a>,
    /// The ranks that each was compiled for.
    pub sizes: Vec<usize>,
    pub most_ranks: usize,
    pub entries: Vec<Entry>,
    folder: TempDir,
    _removal: LastResort,
}

/// Or why a job of this size cannot run it.
type Entry = std::result::Result<Stored, String>;

fn cannot_write(folder: &Path, cause: std::io::Error) -> Error {
    Error::new(format!("cannot write in {}: {cause}", folder.display()))
        .help("free some room there, or choose another folder with --work-dir")
}

fn encode(program: &Program, witness: &Witness) -> [Vec<u8>; 2] {
    let (mut head, mut body, mut frames) = (Vec::new(), Vec::new(), Vec::new());
    for rank in &program.ranks {
        let before = body.len();
        push_frame(&mut body, rank);
        frames.push((body.len() - before) as u64);
    }
    let header = Header {
        requirements: program.requirements.clone(),
        misuses: program.misuses_mpi(),
        frames,
        digests: witness.digests.clone(),
    };
    push_frame(&mut head, &header);
    [head, body]
}

impl<'a> Store<'a> {
    /// `parent` is a folder that the ranks can see.
    pub fn new(source: impl Source + 'a, ranks: usize, parent: &Path) -> Result<Self> {
        interrupt::watch();
        let folder = (fs::create_dir_all(parent))
            .and_then(|()| TempDir::with_prefix_in("fencepost-", std::path::absolute(parent)?))
            .map_err(|cause| cannot_write(parent, cause))?;
        let sizes = Vec::from_iter((0..source.len()).map(|index| source.size(index, ranks)));
        let path = folder.path().to_owned();
        let mut store = Self {
            source: Box::new(source),
            most_ranks: sizes.iter().copied().fold(ranks, usize::max),
            sizes,
            entries: Vec::new(),
            folder,
            _removal: LastResort::new(move || drop(fs::remove_dir_all(&path))),
        };
        let shelf = store.source.is_built_in().then(|| {
            let line = |(index, size)| format!("{} {size}\n", store.source.name(index));
            Shelf::new(&store.sizes.iter().enumerate().map(line).collect::<String>())
        });
        let shelf = shelf.flatten();
        match shelf.as_ref().and_then(|shelf| shelf.take(&store.path())) {
            Some(entries) => store.entries = entries,
            None => {
                store.entries = store.vet(|cause| cannot_write(parent, cause))?;
                shelf.inspect(|shelf| shelf.put(&store.path(), &store.entries));
            }
        }
        Ok(store)
    }

    /// Compiles and vets every program, and writes those that can run.
    fn vet(
        &self,
        cannot_write: impl Fn(std::io::Error) -> Error + Copy + Sync,
    ) -> Result<Vec<Entry>> {
        let file = File::create(self.path()).map_err(cannot_write)?;
        let out: Mutex<(BufWriter<File>, u64)> =
            Mutex::new((BufWriter::with_capacity(1 << 18, file), 0));
        let source = &self.source;
        let add = |index: usize| -> Result<Entry> {
            interrupt::check()?;
            let program = match source.compile(index, self.sizes[index])? {
                Compiled::Program(program) => program,
                Compiled::Skip(reason) => return Ok(Err(reason)),
            };
            let witness = match model::vet(&program) {
                Ok(witness) => witness,
                Err(error) => return source.refuse(index, error).map(Err),
            };
            let facts = Calls::of(&program).distinct();
            let parts = encode(&program, &witness);
            let (file, end) = &mut *out.lock().expect("no thread panicked");
            let offset = *end;
            for part in parts {
                file.write_all(&part).map_err(cannot_write)?;
                *end += part.len() as u64;
            }
            Ok(Ok(Stored {
                offset,
                len: *end - offset,
                witness,
                facts,
                ranks: program.ranks.len(),
                threads: program.requirements.threads,
                spawned: program.requirements.spawned,
                misuses: program.misuses_mpi(),
                standard: program.standard,
            }))
        };
        let entries: Vec<Result<_>> = (0..source.len())
            .into_par_iter()
            .with_max_len(8)
            .map(add)
            .collect();
        let entries = entries.into_iter().collect::<Result<_>>()?;
        let (mut file, _) = out.into_inner().expect("no thread panicked");
        file.flush().map_err(cannot_write).map(|()| entries)
    }

    pub fn path(&self) -> PathBuf {
        self.folder.path().join("programs")
    }

    pub fn stored(&self, index: usize) -> &Stored {
        self.entries[index]
            .as_ref()
            .expect("only stored programs are launched")
    }

    pub fn program(&self, index: usize) -> Result<Program> {
        match self.source.compile(index, self.sizes[index])? {
            Compiled::Program(program) => Ok(program),
            Compiled::Skip(reason) => Err(Error::new(reason)),
        }
    }
}
