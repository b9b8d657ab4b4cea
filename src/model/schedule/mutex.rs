//! Mutexes. The model does not follow their algorithms, but holds the MPI to what each promises:
//! the calls that one rank makes inside it do not overlap those of another.

use super::{Scheduler, broken};
use crate::base::error::{Error, Result};
use crate::model::access::{Effect, Section};
use crate::model::clock::{Agent, Point};
use crate::wire::instruction::{Algorithm, Instruction, Memory, Mutex, Synchronize, WindowId};
use crate::wire::types::Op;
use rustc_hash::FxHashMap;

/// Entries need no order among themselves, as sums need none.
const ENTRY: Effect = Effect::Atomic {
    op: Some(Op::Sum),
    fetches: false,
};

#[derive(Default)]
pub(super) struct State {
    held: FxHashMap<usize, Section>,
    /// Each with its algorithm and home.
    windows: FxHashMap<WindowId, (Algorithm, usize)>,
}

impl State {
    pub(super) fn held_by(&self, rank: usize) -> Option<Section> {
        self.held.get(&rank).copied()
    }
}

fn shared_window() -> Error {
    Error::new("a mutex needs a window of its own, with one algorithm and one home")
        .help("add a window for it under `windows`")
}

impl Scheduler<'_> {
    /// Since nothing inside a mutex blocks, a rank always finds it free here.
    pub(super) fn check_mutexes(&self, agent: Agent, instruction: &Instruction) -> Result<()> {
        use Synchronize::{Flush, FlushLocal, Sync};
        let may_wait = match instruction {
            Instruction::Rma(_) | Instruction::Poll { .. }
                if (instruction.window())
                    .is_some_and(|id| self.mutexes.windows.contains_key(&id)) =>
            {
                return Err(shared_window());
            }
            Instruction::Synchronize(_, Flush(_) | FlushLocal(_) | Sync)
            | Instruction::Rma(_)
            | Instruction::Leave(_) => false,
            Instruction::Barrier
            | Instruction::Send(_)
            | Instruction::Receive(_)
            | Instruction::Fork(_) => true,
            other => other.window().is_some(),
        };
        match may_wait && self.mutexes.held_by(self.rank(agent)).is_some() {
            true => Err(broken(
                "12.7.3",
                "inside a mutex, it may wait for a rank that waits to enter",
                "`leave` first",
            )),
            false => Ok(()),
        }
    }

    pub(super) fn enter(&mut self, agent: Agent, mutex: &Mutex) -> Result<()> {
        let (rank, window) = (self.rank(agent), mutex.parts[0].window);
        let home = self.member(rank, window, mutex.home as i32)?;
        self.check_entry(rank, mutex)?;
        let first = self.trace.accesses.len();
        for part in &mutex.parts {
            if mutex.algorithm.has_cells_on_every_rank() || part.rank as usize == mutex.home {
                let owner = self.member(rank, window, part.rank)?;
                self.epoch_on(rank, window, owner).ok_or_else(|| {
                    let cause = "a mutex flushes, so it needs a passive epoch";
                    broken("12.5.4", cause, "use `lock_all` on its window")
                })?;
                let layout = self.layout(rank, part.datatype, part.count)?;
                self.reach(agent, part, &layout, ENTRY)?;
            }
        }
        self.finish(first..self.trace.accesses.len(), self.exit(agent).at);
        let mutex = self.window_block(home, window);
        self.mutexes.held.insert(rank, Section { mutex, first });
        Ok(())
    }

    fn check_entry(&mut self, rank: usize, mutex: &Mutex) -> Result<()> {
        let (window, own) = (mutex.parts[0].window, (mutex.algorithm, mutex.home));
        let was_a_target = || {
            let is_there = |block: usize| self.trace.blocks[block].memory == Memory::Window(window);
            (self.trace.accesses.iter()).any(|access| access.remote && is_there(access.block))
        };
        let known = self.mutexes.windows.insert(window, own);
        let overlaps = self.trace.copies.contains_key(&(rank, window));
        if overlaps || known.map_or_else(was_a_target, |known| known != own) {
            return Err(shared_window());
        }
        if mutex.algorithm == Algorithm::Peterson && mutex.parts.len() > 2 {
            return Err(Error::new("Peterson's algorithm is for two ranks").help("add `ranks: 2`"));
        }
        if self.part(rank, window).hints.same_op && mutex.algorithm != Algorithm::Swap {
            return Err(broken(
                "12.2.1",
                "the window promised `same_op`",
                "drop the hint",
            ));
        }
        match self.locks_of(rank).any(|((.., exclusive), _)| exclusive) {
            true => Err(broken(
                "12.7.3",
                "the rank in the mutex may be waiting for this one's exclusive lock",
                "use shared locks",
            )),
            false => Ok(()),
        }
    }

    pub(super) fn leave(&mut self, agent: Agent) -> Result<()> {
        let rank = self.rank(agent);
        let first = (self.mutexes.held.remove(&rank)).map_or(0, |section| section.first);
        let mut inside = self.trace.accesses[first..].iter();
        match inside.find(|one| one.rank == rank && one.remote && one.done == Point::NEVER) {
            Some(open) => Err(broken(
                "12.5.4",
                "a call that was made inside the mutex may land after this",
                "`flush` it first",
            )
            .note(format!("that is {}", self.mention(open.start.at)))),
            None => Ok(()),
        }
    }
}
