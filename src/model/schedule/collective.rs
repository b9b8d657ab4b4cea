//! The calls that all ranks of a group make together.

use super::{Progress, Scheduler, broken};
use crate::base::error::Result;
use crate::model::access::Hints;
use crate::model::clock::Agent;
use crate::wire::instruction::{Instruction, Manage, Query, Synchronize, Window, WindowId};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Barrier,
    Create(WindowId),
    SetInfo(WindowId),
    Fence(WindowId),
    Free(WindowId),
    Hold(WindowId, u32, bool),
    Release(WindowId, u32),
}

pub(super) fn kind(instruction: &Instruction) -> Option<Kind> {
    match *instruction {
        Instruction::Barrier => Some(Kind::Barrier),
        Instruction::Manage(window, Manage::Create) => Some(Kind::Create(window)),
        Instruction::Manage(window, Manage::SetInfo(_) | Manage::EchoInfo) => {
            Some(Kind::SetInfo(window))
        }
        Instruction::Synchronize(window, Synchronize::Fence(_)) => Some(Kind::Fence(window)),
        Instruction::Query(window, Query::Free) => Some(Kind::Free(window)),
        Instruction::Manage(window, Manage::Hold { count, optional }) => {
            Some(Kind::Hold(window, count, optional))
        }
        Instruction::Manage(window, Manage::Release { count }) => {
            Some(Kind::Release(window, count))
        }
        _ => None,
    }
}

impl Scheduler<'_> {
    /// Runs the call on all its ranks, once they have all come to it.
    pub(super) fn meet(&mut self, agent: Agent, instruction: &Instruction) -> Result<Progress> {
        let call = kind(instruction).expect("it is collective");
        let Some(members) = self.all_at(agent, instruction, call) else {
            return Ok(Progress::Blocked);
        };
        for &member in &members {
            (self.check_threads(member, instruction)).map_err(|error| self.blame(member, error))?;
        }
        match call {
            Kind::Barrier => self.barrier(&members),
            Kind::Fence(window) => self.fence(&members, window)?,
            // Only `no_locks` lets it return before the others have called it (12.2.5).
            Kind::Free(window) if !self.part(self.rank(agent), window).hints.no_locks => {
                self.barrier(&members)
            }
            _ => {}
        }
        for &member in &members {
            match call {
                Kind::Create(window) => self.create(member, window),
                Kind::SetInfo(window) => self.set_info(member, window),
                Kind::Free(window) => self.free(member, window),
                Kind::Hold(window, ..) => self.check_comm(self.rank(member), window),
                Kind::Barrier | Kind::Fence(_) | Kind::Release(..) => Ok(()),
            }
            .map_err(|error| self.blame(member, error))?;
            self.step_over(member, self.trace.accesses.len());
        }
        Ok(Progress::Ran)
    }

    /// The thread of each of its ranks that has come to the call, if all have one.
    fn all_at(&self, agent: Agent, instruction: &Instruction, call: Kind) -> Option<Vec<Agent>> {
        let caller = |rank: usize| {
            let mut threads = self.threads_of(rank);
            threads.find(|&thread| self.next(thread).and_then(kind) == Some(call))
        };
        match instruction.window() {
            None => (0..self.program.ranks.len()).map(caller).collect(),
            Some(window) => {
                let members = &self.part(self.rank(agent), window).group.members;
                members.iter().copied().map(caller).collect()
            }
        }
    }

    /// A send may wait for its receive, but orders only what follows the receive (3.4).
    pub(super) fn receive(&mut self, agent: Agent, sender: Agent) -> Progress {
        if self.next(sender) != Some(&Instruction::Send(agent)) {
            return Progress::Blocked;
        }
        self.learn(agent, self.entry(sender));
        self.step_over(sender, self.trace.accesses.len());
        Progress::Ran
    }

    fn check_comm(&self, rank: usize, window: WindowId) -> Result<()> {
        let comm = self.program.ranks[rank].windows[usize::from(window)].comm;
        match self.freed_comms.contains(&(rank, comm)) {
            true => Err(broken(
                "7.4.3",
                "its communicator is freed",
                "move `free_comm` later",
            )),
            false => Ok(()),
        }
    }

    pub(super) fn barrier(&mut self, members: &[Agent]) {
        let entries = Vec::from_iter(members.iter().map(|&member| self.entry(member)));
        let all = self.trace.clocks.join_all(&entries);
        for &member in members {
            self.threads[member as usize].now = all.moved_to(self.entry(member).at);
        }
    }

    fn create(&mut self, agent: Agent, window: WindowId) -> Result<()> {
        let rank = self.rank(agent);
        let of =
            |rank: usize| -> &Window { &self.program.ranks[rank].windows[usize::from(window)] };
        let own = of(rank);
        if own.size < 0 || own.disp_unit < 1 {
            return Err(broken(
                "12.2.1",
                "the size is negative or the unit is not positive",
                "use it only in a step with `fails`",
            ));
        }
        if own.over.is_some_and(|under| !self.part(rank, under).exists) {
            return Err(broken(
                "12.2.1",
                "the window that it lies over does not exist here",
                "create that one first",
            ));
        }
        self.check_comm(rank, window)?;
        let promises = |key: &str| {
            own.info
                .iter()
                .any(|hint| hint.0 == key && hint.1 == "true")
        };
        let mut others = self
            .part(rank, window)
            .group
            .members
            .iter()
            .map(|&other| of(other));
        if others.any(|other| {
            (promises("same_size") && other.size != own.size)
                || (promises("same_disp_unit") && other.disp_unit != own.disp_unit)
        }) {
            return Err(broken(
                "12.2.1",
                "a hint says that all ranks have the same size or unit, and they do not",
                "drop the hint",
            ));
        }
        self.publish(agent, window);
        self.refresh(agent, window);
        let part = self.part_mut(rank, window);
        part.exists = true;
        part.hints = Hints::DEFAULT;
        part.hints.apply(&own.info);
        Ok(())
    }

    fn set_info(&mut self, agent: Agent, window: WindowId) -> Result<()> {
        let call = self.next(agent);
        let part = self.part_mut(self.rank(agent), window);
        if let Some(Instruction::Manage(_, Manage::SetInfo(info))) = call {
            // An MPI may ignore a new hint, so what was waived stays waived.
            let old = part.hints;
            part.hints.apply(info);
            part.hints.no_locks |= old.no_locks;
            part.hints.same_op |= old.same_op;
            for (new, old) in part
                .hints
                .ordered
                .as_flattened_mut()
                .iter_mut()
                .zip(old.ordered.as_flattened())
            {
                *new &= old;
            }
        }
        Ok(())
    }

    fn free(&mut self, agent: Agent, window: WindowId) -> Result<()> {
        let rank = self.rank(agent);
        let mut all = self.program.ranks[rank]
            .windows
            .iter()
            .zip(&self.parts[rank]);
        if all.any(|(upper, part)| upper.over == Some(window) && part.exists) {
            return Err(broken(
                "12.2.5",
                "another window still lies over this one",
                "free that one first",
            ));
        }
        let part = self.part(rank, window);
        if !part.open.is_empty() || part.active.in_epoch() || !part.passive.held.is_empty() {
            let error = broken(
                "12.2.5",
                "the window is freed with an epoch still open",
                "end the epoch with `fence`, `complete`, `wait` or `unlock`",
            );
            return Err(match part.open.first() {
                Some(open) => error.note(format!("not complete: {}", self.mention(open.issued))),
                None => error,
            });
        }
        self.refresh(agent, window);
        let part = self.part_mut(self.rank(agent), window);
        part.exists = false;
        part.regions.clear();
        part.active = Default::default();
        Ok(())
    }
}
