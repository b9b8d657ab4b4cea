//! What a rank does to memory by itself, and how that meets the window's public copy (12.7).

use super::{Scheduler, broken};
use crate::base::error::{Error, Result};
use crate::model::access::{Access, Effect, Hints};
use crate::model::clock::{Agent, Point, Stamp};
use crate::program::layout::Run;
use crate::wire::instruction::{Flavor, Instruction, Memory, Place, WindowId};
use crate::wire::types::Type;

impl Scheduler<'_> {
    pub(super) fn local(&mut self, agent: Agent, instruction: &Instruction) -> Result<()> {
        let done = self.exit(agent).at;
        let mut touch = |place: Place, len: usize, effect: Effect| -> Result<()> {
            let run = Run {
                offset: 0,
                element: Type::Byte,
                count: len,
            };
            let access = self.touch(agent, place, &[run], effect)?;
            self.finish([access], done);
            Ok(())
        };
        match *instruction {
            Instruction::Fill {
                place,
                element,
                count,
                ..
            } => touch(place, count * element.extent(), Effect::Write),
            Instruction::Write { place, ref bytes } => touch(place, bytes.len(), Effect::Write),
            Instruction::Observe { place, len, .. } => touch(place, len, Effect::Read),
            Instruction::Copy { from, to, len } => {
                touch(from, len, Effect::Read).and_then(|()| touch(to, len, Effect::Write))
            }
            Instruction::Compute {
                element,
                into,
                count,
                with,
                with_count,
                ..
            } => {
                touch(with, with_count * element.extent(), Effect::Read)?;
                touch(into, count * element.extent(), Effect::Read)?;
                touch(into, count * element.extent(), Effect::Write)
            }
            _ => Ok(()),
        }
    }

    pub(super) fn window_block(&self, owner: usize, window: WindowId) -> usize {
        let own = &self.program.ranks[owner];
        let lowest = own.windows[usize::from(window)].over.unwrap_or(window);
        self.first_blocks[owner] + own.buffers.len() + usize::from(lowest)
    }

    /// Adds an access that is not yet done, with `runs` moved by `offset`.
    pub(super) fn add_access(
        &mut self,
        agent: Agent,
        (block, window): (usize, Option<WindowId>),
        offset: i64,
        runs: &[Run],
        effect: Effect,
    ) -> usize {
        let first = self.trace.runs.len();
        let moved = runs.iter().map(|&run| Run {
            offset: run.offset + offset,
            ..run
        });
        self.trace.runs.extend(moved.filter(|run| run.count > 0));
        let start = self.entry(agent);
        self.trace.accesses.push(Access {
            rank: self.rank(agent),
            block,
            window,
            runs: first..self.trace.runs.len(),
            effect,
            remote: false,
            start,
            refreshed: start,
            done: Point::NEVER,
            seen: Vec::new(),
            published: None,
            guard: None,
            hints: Hints::DEFAULT,
            concurrent: false,
        });
        self.trace.accesses.len() - 1
    }

    /// An access through a pointer of this rank.
    pub(super) fn touch(
        &mut self,
        agent: Agent,
        place: Place,
        runs: &[Run],
        effect: Effect,
    ) -> Result<usize> {
        let rank = self.rank(agent);
        let (block, window) = match place.memory {
            Memory::Buffer(id) => (self.first_blocks[rank] + id as usize, None),
            Memory::Window(window) => (self.window_block(rank, window), Some((window, rank))),
            Memory::Peer(window, peer) => {
                let owner = self.member(rank, window, peer)?;
                (self.window_block(owner, window), Some((window, owner)))
            }
        };
        let (offset, len) = (place.offset as i64, self.trace.blocks[block].len as i64);
        if runs
            .iter()
            .any(|run| run.count > 0 && (offset + run.offset < 0 || offset + run.end() > len))
        {
            return Err(Error::new("it reaches outside its buffer or window")
                .help("lower `at` or `count`, or make the window larger"));
        }
        let through = window.map(|(window, _)| window);
        let index = self.add_access(agent, (block, through), offset, runs, effect);
        let Some((window, owner)) = window else {
            return Ok(index);
        };
        let memory = &self.program.ranks[rank].windows[usize::from(window)];
        if matches!(place.memory, Memory::Peer(..)) && memory.flavor != Flavor::Shared {
            return Err(broken(
                "12.2.3",
                "only a shared window is sure to let a peer load and store",
                "use `flavor: shared`",
            ));
        }
        if !memory.needs_block() && !self.part(rank, window).exists {
            return Err(broken(
                "12.2.5",
                "the window's memory does not exist here",
                "move the step between `create` and `free`",
            ));
        }
        let epoch = self.epoch_on(rank, window, owner);
        self.trace.accesses[index].guard = epoch.map(|epoch| self.guard(epoch));
        self.trace.accesses[index].refreshed = self.last_refresh(agent, window);
        if effect == Effect::Write {
            self.trace.accesses[index].published = Some(Point::NEVER);
            self.part_mut(rank, window).stores.push(index);
        }
        Ok(index)
    }

    /// Whether ranks may load from and store to each other's parts of the window (12.2.3).
    pub(super) fn shares_memory(&self, window: WindowId) -> bool {
        self.program.requirements.unified
            && self.program.ranks[0].windows[usize::from(window)].flavor == Flavor::Shared
    }

    /// The call brings this rank's earlier stores into the public copy.
    pub(super) fn publish(&mut self, agent: Agent, window: WindowId) {
        let (rank, now) = (self.rank(agent), self.entry(agent));
        if let Some(copies) = self.trace.copies.get_mut(&(rank, window)) {
            copies.published.push(now);
        }
        self.publish_to(agent, window, None);
    }

    /// The same for the stores to one owner's part, or with none to all parts.
    pub(super) fn publish_to(&mut self, agent: Agent, window: WindowId, owner: Option<usize>) {
        let (rank, now) = (self.rank(agent), self.entry(agent));
        let trace = &mut self.trace;
        self.parts[rank][usize::from(window)]
            .stores
            .retain(|&store| {
                let store = &mut trace.accesses[store];
                let is_due = trace.clocks.reached(now, store.start.at)
                    && owner.is_none_or(|owner| owner == trace.blocks[store.block].owner);
                if is_due {
                    store.published = Some(now.at);
                }
                !is_due
            });
    }

    /// The call brings others' updates into this rank's private copy.
    pub(super) fn refresh(&mut self, agent: Agent, window: WindowId) {
        let (rank, now) = (self.rank(agent), self.exit(agent));
        if let Some(copies) = self.trace.copies.get_mut(&(rank, window)) {
            copies.refreshed.push(now);
        }
        let refreshed = &mut self.part_mut(rank, window).refreshed;
        refreshed.retain(|old| old.at.agent != agent);
        refreshed.push(now);
    }

    /// What is sure to be in the private copy. A call in a thread beside this one may come later.
    fn last_refresh(&mut self, agent: Agent, window: WindowId) -> Stamp {
        let (rank, now) = (self.rank(agent), self.entry(agent));
        let clocks = &mut self.trace.clocks;
        let mut known = None;
        for &stamp in &self.parts[rank][usize::from(window)].refreshed {
            if clocks.reached(now, stamp.at) {
                known = Some(known.map_or(stamp, |known| clocks.join(known, stamp)));
            }
        }
        known.expect("a rank's main thread comes before those that it forks")
    }

    fn remap(&mut self, agent: Agent, window: WindowId, offset: usize, len: usize) {
        let run = Run {
            offset: offset as i64,
            element: Type::Byte,
            count: len,
        };
        let access = self.add_access(
            agent,
            (self.window_block(self.rank(agent), window), Some(window)),
            0,
            &[run],
            Effect::Map,
        );
        self.finish([access], self.exit(agent).at);
    }

    pub(super) fn attach(
        &mut self,
        agent: Agent,
        window: WindowId,
        offset: usize,
        len: i64,
        optional: bool,
    ) -> Result<()> {
        let rank = self.rank(agent);
        if self.program.ranks[rank].windows[usize::from(window)].flavor != Flavor::Dynamic {
            return Err(broken(
                "12.2.4",
                "only a dynamic window takes `attach`",
                "use `flavor: dynamic`",
            ));
        }
        let block = self.trace.blocks[self.window_block(rank, window)].len;
        if len < 0 || offset + len as usize > block {
            return Err(broken(
                "12.2.4",
                "the region is not inside the window's memory",
                "raise the window's `count`",
            ));
        }
        let (len, part) = (len as usize, self.part_mut(rank, window));
        if part.regions.iter().any(|&(start, size, _)| {
            start == offset || (start < offset + len && offset < start + size)
        }) {
            return Err(broken(
                "12.2.4",
                "the region overlaps one that is attached",
                "detach that one first",
            ));
        }
        part.regions.push((offset, len, optional));
        self.remap(agent, window, offset, len);
        Ok(())
    }

    pub(super) fn detach(&mut self, agent: Agent, window: WindowId, offset: usize) -> Result<()> {
        let regions = &mut self.part_mut(self.rank(agent), window).regions;
        let index = (regions.iter().position(|region| region.0 == offset)).ok_or_else(|| {
            broken(
                "12.2.4",
                "no region is attached there",
                "give the `at` of an `attach`",
            )
        })?;
        let (_, len, _) = regions.swap_remove(index);
        self.remap(agent, window, offset, len);
        Ok(())
    }
}
