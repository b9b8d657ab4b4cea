//! The interpreter of one rank's program.
//!
//! The model has vetted the program, so its MPI calls are legal and its threads do not race. The
//! `SAFETY` notes here rest on that. Advisory programs misuse MPI on purpose, in a job of their own.

mod callbacks;
mod comm;
mod datatype;
mod manage;
mod memory;
mod mutex;
mod query;
mod rma;
mod setup;
mod spare;
mod synchronize;
mod usage;

pub use setup::Models;

use crate::job::absorb;
use crate::report::Report;
use crate::sys::{self, MPI_Comm, MPI_Datatype, MPI_Request, Result, call};
use crate::wire::instruction::{Instruction, Manage, PROC_NULL, Query, RankProgram, WindowId};
use crate::wire::observation::{Answer, Digest};
use crate::wire::pattern;
use crate::wire::protocol::{Record, push_frame};
use crate::world::World;
use std::ffi::c_int;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard};
use std::thread;
use std::time::{Duration, Instant};

/// Records are written once this many bytes of them wait.
const LOG_LIMIT: usize = 1 << 26;

/// Nothing is freed on drop: after an error, MPI may still be using the memory.
pub struct Machine<'a> {
    world: &'a World,
    report: &'a Report,
    program: &'a RankProgram,
    /// The ranks of the test.
    team: MPI_Comm,
    buffers: Vec<memory::Block>,
    comms: Vec<Mutex<MPI_Comm>>,
    datatypes: Vec<Mutex<MPI_Datatype>>,
    windows: Vec<Mutex<manage::WindowState>>,
    requests: Mutex<Vec<MPI_Request>>,
    keys: Mutex<Vec<callbacks::Key>>,
    sessions: Vec<comm::Session>,
    absolute_types: Mutex<Vec<MPI_Datatype>>,
    usage: Mutex<Vec<usage::Usage>>,
}

// SAFETY: its pointers are MPI handles and plain memory. Programs fork only under
// `MPI_THREAD_MULTIPLE`.
unsafe impl Sync for Machine<'_> {}

/// No lock is held across a call that may block, and a panic ends the process.
#[inline]
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no thread panicked")
}

#[inline]
fn mpi_rank(rank: i32) -> c_int {
    // SAFETY: it is a constant.
    if rank == PROC_NULL {
        unsafe { sys::RSMPI_PROC_NULL }
    } else {
        rank
    }
}

fn numbers(numbers: &[i64]) -> Answer {
    Answer {
        numbers: numbers.to_vec(),
        text: String::new(),
    }
}

impl Machine<'_> {
    /// Returns the digest of all observations, also of those that have left `log`.
    pub fn run(&self, log: &mut Vec<u8>) -> Result<Digest> {
        let mut digest = Digest::default();
        self.run_range(0..self.program.instructions.len(), log, Some(&mut digest))?;
        absorb(&mut digest, log);
        Ok(digest)
    }

    #[inline]
    fn window(&self, window: WindowId) -> MutexGuard<'_, manage::WindowState> {
        locked(&self.windows[usize::from(window)])
    }

    /// Only the main thread has the digest, and may write its records early, because their order counts.
    fn run_range(
        &self,
        range: Range<usize>,
        log: &mut Vec<u8>,
        mut digest: Option<&mut Digest>,
    ) -> Result<()> {
        let (mut index, mut since) = (range.start, Instant::now());
        while index < range.end {
            self.report.move_to(index as u32);
            let done = match &self.program.instructions[index] {
                Instruction::Fork(lengths) => {
                    index += self.fork(index + 1, lengths, log);
                    Ok(())
                }
                Instruction::ExpectError(_) => {
                    self.expect_error(index + 1, log);
                    return Ok(());
                }
                free @ Instruction::Query(_, Query::Free) => self
                    .settle(&self.program.instructions[index..], &mut since)
                    .and_then(|()| self.execute(free, log)),
                instruction => self.execute(instruction, log),
            };
            if let Err(mut error) = done {
                error.position = index as u32;
                return Err(error);
            }
            if let Some(digest) = digest.as_deref_mut().filter(|_| log.len() > LOG_LIMIT) {
                absorb(digest, log);
                self.report.flush(log);
            }
            index += 1;
        }
        Ok(())
    }

    /// A message that reaches a window after the test's last free would strike a later test. The
    /// longer the test has worked, the more of them may be queued.
    fn settle(&self, later: &[Instruction], since: &mut Instant) -> Result<()> {
        const TURNS: Range<usize> = 4..4000;
        const SHARE: u32 = 8;
        let is_creation = |one: &Instruction| matches!(one, Instruction::Manage(_, Manage::Create));
        if !later.iter().any(is_creation) {
            let end = Instant::now() + since.elapsed() / SHARE;
            (0..TURNS.end)
                .take_while(|&turn| turn < TURNS.start || Instant::now() < end)
                .try_for_each(|_| self.make_progress())?;
            *since = Instant::now();
        }
        Ok(())
    }

    /// Returns how many instructions the threads ran.
    fn fork(&self, first: usize, lengths: &[u32], log: &mut Vec<u8>) -> usize {
        let mut logs = vec![Vec::new(); lengths.len()];
        let mut next = first;
        // Without it, a short thread is done before the next has started.
        let together = &std::sync::Barrier::new(lengths.len());
        thread::scope(|scope| {
            for (&len, log) in lengths.iter().zip(&mut logs) {
                let range = next..next + len as usize;
                next = range.end;
                scope.spawn(move || {
                    together.wait();
                    // The other threads may never return.
                    if let Err(error) = self.run_range(range, log, None) {
                        crate::job::give_up(self.report, *error);
                    }
                });
            }
        });
        log.extend_from_slice(&logs.concat());
        next - first
    }

    fn expect_error(&self, index: usize, log: &mut Vec<u8>) {
        self.report.move_to(index as u32);
        let text = match self.execute(&self.program.instructions[index], &mut Vec::new()) {
            Ok(()) => "MPI_SUCCESS".to_owned(),
            Err(error) => error.class,
        };
        push_frame(
            log,
            &Record::Answer(Answer {
                numbers: Vec::new(),
                text,
            }),
        );
    }

    fn execute(&self, instruction: &Instruction, log: &mut Vec<u8>) -> Result<()> {
        match instruction {
            Instruction::Rma(rma) => self.rma(rma)?,
            Instruction::Synchronize(window, call) => self.synchronize(*window, call)?,
            Instruction::Manage(window, call) => self.manage(*window, call)?,
            Instruction::Query(window, query) => {
                push_frame(log, &Record::Answer(self.query(*window, query)?));
            }
            // SAFETY: the communicator outlives the test.
            Instruction::Barrier => unsafe { call!(MPI_Barrier(self.team)) },
            Instruction::Send(to) => self.send(*to)?,
            Instruction::Receive(from) => self.receive(*from)?,
            Instruction::NoteUsage => self.note_usage(log),
            Instruction::Growth { turns } => push_frame(log, &Record::Answer(self.growth(*turns))),
            Instruction::Await(requests, how) => {
                push_frame(
                    log,
                    &Record::Answer(numbers(&[self.complete(requests, *how)?])),
                );
            }
            Instruction::Poll {
                target,
                until,
                local,
            } => self.poll(target, until, *local)?,
            Instruction::Enter(mutex) => self.enter(mutex)?,
            Instruction::Leave(mutex) => self.leave(mutex)?,
            Instruction::FreeComm(comm) => self.free_comm(usize::from(*comm))?,
            Instruction::FreeDatatype(datatype) => self.free_datatype(*datatype as usize)?,
            Instruction::Fill {
                place,
                element,
                count,
                pattern,
                seed,
            } => {
                let bytes = self.bytes(*place, count * element.extent())?;
                // SAFETY: the bytes are in bounds, and nothing else uses them now.
                pattern::fill(unsafe { &mut *bytes }, *element, *pattern, *seed);
            }
            Instruction::Write { place, bytes } => {
                // SAFETY: as above.
                unsafe { &mut *self.bytes(*place, bytes.len())? }.copy_from_slice(bytes);
            }
            Instruction::Copy { from, to, len } => {
                let (from, to) = (self.bytes(*from, *len)?, self.bytes(*to, *len)?);
                // SAFETY: both are in bounds; they may overlap.
                unsafe { std::ptr::copy(from.cast::<u8>(), to.cast(), *len) };
            }
            Instruction::Compute {
                op,
                element,
                into,
                count,
                with,
                with_count,
            } => {
                // SAFETY: both are in bounds, and `with` is copied first in case they overlap.
                let (with, into) = unsafe {
                    let with = &*self.bytes(*with, with_count * element.extent())?;
                    (
                        with.to_vec(),
                        &mut *self.bytes(*into, count * element.extent())?,
                    )
                };
                let known = op.apply(element.scalars().0, into, &with);
                assert!(known, "cannot compute with {element:?}");
            }
            Instruction::Observe { place, len, .. } => {
                // SAFETY: the bytes are in bounds.
                push_frame(log, &Record::Bytes(unsafe { &*self.bytes(*place, *len)? }));
            }
            Instruction::Pause { microseconds } => {
                crate::crowding::nap(Duration::from_micros((*microseconds).into()));
            }
            Instruction::Fork(_) | Instruction::ExpectError(_) => {
                panic!("{instruction:?} cannot follow ExpectError")
            }
        }
        Ok(())
    }
}
