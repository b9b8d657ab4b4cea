//! Fences, and post, start, complete and wait (12.5.1, 12.5.2, 12.5.5).

use super::{Progress, Scheduler, broken};
use crate::base::error::{Error, Result};
use crate::model::clock::{Agent, Point, Stamp};
use crate::wire::instruction::{Asserts, Flavor, Instruction, Synchronize, WindowId};

/// The call with which a target let origins in.
#[derive(Clone, Copy)]
pub(super) struct Gate {
    pub stamp: Stamp,
    pub asserts: Asserts,
}

#[derive(Default)]
pub(super) struct State {
    /// The last fence, if calls may follow it.
    pub fence: Option<Gate>,
    /// Calls have come in since that fence.
    pub fenced_in: bool,
    /// Calls have gone out since that fence.
    pub fenced_out: bool,
    /// The targets of the open access epoch, as ranks of the test.
    pub started: Option<Vec<(usize, Gate)>>,
    /// The origins of the open exposure epoch.
    posted: Option<(Vec<usize>, Gate)>,
    /// The origins that have yet to start it, and those that have completed it.
    unstarted: Vec<usize>,
    completed: Vec<Stamp>,
    /// The accesses that the end of the exposure epoch completes.
    incoming: Vec<usize>,
    tested: Option<Point>,
    /// When the last exposure epoch ended.
    pub exposed_until: Option<Point>,
}

impl State {
    pub fn in_epoch(&self) -> bool {
        self.started.is_some() || self.posted.is_some() || self.fenced_out
    }

    pub fn is_exposed(&self) -> bool {
        self.posted.is_some() || self.fenced_in
    }
}

fn false_assertion(message: &str) -> Error {
    broken("12.5.5", message, "drop the assertion, or make it true")
}

pub(super) fn overlapping_epochs() -> Error {
    broken(
        "12.5",
        "another epoch is still open on this window",
        "end it first",
    )
}

impl Scheduler<'_> {
    fn check_nostore(&self, rank: usize, window: WindowId, asserts: Asserts) -> Result<()> {
        if asserts.nostore && self.trace.copies.contains_key(&(rank, window)) {
            return Err(false_assertion("`nostore` may be false")
                .note("the window shares its memory with another, whose updates count too"));
        }
        match self.part(rank, window).stores.first() {
            Some(&store) if asserts.nostore => {
                let store = self.mention(self.trace.accesses[store].start.at);
                Err(false_assertion("`nostore` is false")
                    .note(format!("the window was stored to by {store}")))
            }
            _ => Ok(()),
        }
    }

    fn fence_asserts(&self, agent: Agent) -> Asserts {
        match self.next(agent) {
            Some(&Instruction::Synchronize(_, Synchronize::Fence(asserts))) => asserts,
            _ => unreachable!("the agent is at a fence"),
        }
    }

    fn check_fence(&self, agent: Agent, window: WindowId, first: Asserts) -> Result<()> {
        let (asserts, part) = (
            self.fence_asserts(agent),
            self.part(self.rank(agent), window),
        );
        if asserts.invalid || asserts.nocheck {
            return Err(false_assertion("a fence does not take this assertion"));
        }
        if (asserts.noprecede, asserts.nosucceed) != (first.noprecede, first.nosucceed) {
            return Err(false_assertion(
                "`noprecede` and `nosucceed` must be given by all ranks or none",
            ));
        }
        if part.active.started.is_some()
            || part.active.posted.is_some()
            || !part.passive.held.is_empty()
        {
            return Err(overlapping_epochs());
        }
        if asserts.noprecede && part.active.fenced_out {
            return Err(false_assertion(
                "`noprecede` is false: this fence completes calls",
            ));
        }
        self.check_nostore(self.rank(agent), window, asserts)
    }

    pub(super) fn fence(&mut self, members: &[Agent], window: WindowId) -> Result<()> {
        let first = self.fence_asserts(members[0]);
        for &member in members {
            self.check_fence(member, window, first)
                .map_err(|error| self.blame(member, error))?;
        }
        // On a shared window, MPI cannot tell whether loads and stores used the epoch.
        let is_shared = self.program.ranks[0].windows[usize::from(window)].flavor == Flavor::Shared;
        let closes = |&member: &Agent| {
            let state = &self.part(self.rank(member), window).active;
            state.fenced_out || (is_shared && state.fence.is_some() && !first.noprecede)
        };
        let is_barrier = members.iter().any(closes);
        for &member in members {
            self.publish(member, window);
            self.send_off(member, window);
        }
        if is_barrier {
            self.barrier(members);
        }
        for &member in members {
            let gate = Gate {
                stamp: self.exit(member),
                asserts: self.fence_asserts(member),
            };
            self.end_exposure(member, window);
            let state = &mut self.part_mut(self.rank(member), window).active;
            state.fence = (!gate.asserts.nosucceed).then_some(gate);
        }
        Ok(())
    }

    /// Completes a rank's calls at the origin, and leaves the rest to their targets.
    fn send_off(&mut self, agent: Agent, window: WindowId) {
        let (rank, at) = (self.rank(agent), self.exit(agent).at);
        let calls = std::mem::take(&mut self.part_mut(rank, window).open);
        for call in calls {
            if let Some(access) = call.at_target {
                let owner = self.trace.blocks[self.trace.accesses[access].block].owner;
                self.part_mut(owner, window).active.incoming.push(access);
            }
            // A read is over for its target too, which may hear of that first.
            self.finish(
                call.at_origin
                    .into_iter()
                    .filter(|&access| Some(access) != call.at_target),
                at,
            );
        }
        self.part_mut(rank, window).active.fenced_out = false;
    }

    fn end_exposure(&mut self, agent: Agent, window: WindowId) {
        let (rank, at) = (self.rank(agent), self.exit(agent).at);
        let state = &mut self.part_mut(rank, window).active;
        if state.is_exposed() {
            state.exposed_until = Some(at);
        }
        (state.posted, state.fenced_in) = (None, false);
        let incoming = std::mem::take(&mut state.incoming);
        self.finish(incoming, at);
        self.refresh(agent, window);
    }

    fn group(&self, rank: usize, window: WindowId, locals: &[i32]) -> Result<Vec<usize>> {
        let mut group: Vec<usize> = locals
            .iter()
            .map(|&local| self.member(rank, window, local))
            .collect::<Result<_>>()?;
        group.sort_unstable();
        match group.windows(2).any(|pair| pair[0] == pair[1]) {
            true => Err(broken(
                "7.3.2",
                "the group names a rank twice",
                "name each once",
            )),
            false => Ok(group),
        }
    }

    pub(super) fn post(
        &mut self,
        agent: Agent,
        window: WindowId,
        origins: &[i32],
        asserts: Asserts,
    ) -> Result<()> {
        let rank = self.rank(agent);
        if asserts.noprecede || asserts.nosucceed {
            return Err(false_assertion("`post` does not take this assertion"));
        }
        let state = &self.part(rank, window).active;
        if state.is_exposed() || state.fenced_out {
            return Err(overlapping_epochs());
        }
        self.check_nostore(rank, window, asserts)?;
        self.check_unlocked(rank, window, self.entry(agent))?;
        let origins = self.group(rank, window, origins)?;
        self.publish(agent, window);
        let gate = Gate {
            stamp: self.entry(agent),
            asserts,
        };
        let state = &mut self.part_mut(rank, window).active;
        state.fence = None;
        state.unstarted.clone_from(&origins);
        state.posted = Some((origins, gate));
        Ok(())
    }

    pub(super) fn start(
        &mut self,
        agent: Agent,
        window: WindowId,
        targets: &[i32],
        asserts: Asserts,
    ) -> Result<Progress> {
        let rank = self.rank(agent);
        if asserts
            != (Asserts {
                nocheck: asserts.nocheck,
                ..Asserts::default()
            })
        {
            return Err(false_assertion("`start` takes only `nocheck`"));
        }
        let part = self.part(rank, window);
        if part.active.started.is_some() || part.active.fenced_out || !part.passive.held.is_empty()
        {
            return Err(overlapping_epochs());
        }
        let mut gates = Vec::new();
        for target in self.group(rank, window, targets)? {
            let theirs = &self.part(target, window).active;
            let (Some((_, gate)), true) = (&theirs.posted, theirs.unstarted.contains(&rank)) else {
                return Ok(Progress::Blocked);
            };
            if gate.asserts.nocheck != asserts.nocheck {
                return Err(false_assertion(
                    "`nocheck` must be on both `post` and `start`, or on neither",
                ));
            }
            if asserts.nocheck && !self.trace.clocks.reached(self.entry(agent), gate.stamp.at) {
                return Err(false_assertion(
                    "`nocheck` is false: the matching `post` may not have happened",
                ));
            }
            gates.push((target, *gate));
        }
        for &(target, _) in &gates {
            self.part_mut(target, window)
                .active
                .unstarted
                .retain(|&origin| origin != rank);
        }
        let state = &mut self.part_mut(rank, window).active;
        (state.fence, state.started) = (None, Some(gates));
        // It may return before the `post`, so it shows only what is known to be over by other means.
        if self.shares_memory(window) {
            self.refresh(agent, window);
        }
        Ok(Progress::Ran)
    }

    pub(super) fn complete(&mut self, agent: Agent, window: WindowId) -> Result<()> {
        let (rank, now) = (self.rank(agent), self.entry(agent));
        let targets = (self.part_mut(rank, window).active.started.take()).ok_or_else(|| {
            broken(
                "12.5.2",
                "there is no access epoch to complete",
                "add `start` before it",
            )
        })?;
        if self.shares_memory(window) {
            self.publish(agent, window);
        }
        self.send_off(agent, window);
        for (target, _) in targets {
            self.part_mut(target, window).active.completed.push(now);
        }
        Ok(())
    }

    fn exposure(&self, rank: usize, window: WindowId) -> Result<usize> {
        (self
            .part(rank, window)
            .active
            .posted
            .as_ref()
            .map(|(origins, _)| origins.len()))
        .ok_or_else(|| {
            broken(
                "12.5.2",
                "there is no exposure epoch to end",
                "add `post` before it",
            )
        })
    }

    pub(super) fn wait(&mut self, agent: Agent, window: WindowId) -> Result<Progress> {
        let rank = self.rank(agent);
        if self.exposure(rank, window)? > self.part(rank, window).active.completed.len() {
            return Ok(Progress::Blocked);
        }
        let state = &mut self.part_mut(rank, window).active;
        let (completed, tested) = (std::mem::take(&mut state.completed), state.tested.take());
        if let Some(tested) = tested
            && !completed
                .iter()
                .any(|&origin| self.trace.clocks.reached(origin, tested))
        {
            return Err(broken(
                "12.5.2",
                "an earlier `test: once` may have ended this epoch",
                "put a `barrier` between it and the origin's `complete`",
            )
            .note(format!("that is {}", self.mention(tested))));
        }
        for origin in completed {
            self.learn(agent, origin);
        }
        self.end_exposure(agent, window);
        Ok(Progress::Ran)
    }

    pub(super) fn test_once(&mut self, agent: Agent, window: WindowId) -> Result<()> {
        let (rank, at) = (self.rank(agent), self.exit(agent).at);
        self.exposure(rank, window)?;
        self.part_mut(rank, window).active.tested = Some(at);
        Ok(())
    }
}
