//! Finds accesses that nothing orders. Most such pairs are races; the rest make bytes contended.

use super::access::{Access, Effect, Guard, Trace};
use super::describe;
use crate::base::error::{Error, Result};
use crate::program::Program;
use crate::program::layout::Run;
use crate::wire::instruction::Memory;
use crate::wire::types::{Op, Type};
use smallvec::SmallVec;
use std::collections::BTreeMap;
use std::ops::Range;

/// Bytes that locks tie together are judged as a whole up to this length.
const MAX_TIED: usize = 4096;

const ACROSS_WINDOWS: &str = "windows that overlap must take turns, and see each other's updates only through memory (MPI §12.7)";
const HAND_OVER: &str =
    "let the owner synchronize the one window and then the other, before that is used";

/// For each block, the ranges whose values depend on an order that the MPI chooses. Each is
/// judged by itself.
#[derive(Default)]
pub struct Contention(pub BTreeMap<usize, Vec<Contended>>);

/// What makes unordered accesses legal, from the strongest promise to the weakest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Excuse {
    Lock,
    Atomicity,
    /// The unified model lets a read watch an update, byte by byte (12.7).
    Watching,
}

pub struct Contended {
    pub bytes: Range<usize>,
    pub excuse: Excuse,
    /// The length of its elements.
    extent: usize,
}

/// An access that later ones must still be held against, and how its elements lie.
#[derive(Clone, Copy, PartialEq)]
struct Mark {
    access: u32,
    element: Type,
    phase: u8,
}

type Marks = SmallVec<[Mark; 2]>;

/// The marks on each range of a block, by its start. A range ends where the next begins.
#[derive(Clone, Default)]
struct Shadow(BTreeMap<usize, Marks>);

impl Shadow {
    fn split(&mut self, at: usize) {
        match self.0.range(..=at).next_back() {
            Some((&start, _)) if start == at => {}
            before => {
                _ = self.0.insert(
                    at,
                    before.map(|(_, marks)| marks.clone()).unwrap_or_default(),
                )
            }
        }
    }
}

struct Finder<'a> {
    program: &'a Program,
    trace: &'a Trace,
    /// By block, first byte and end.
    contended: BTreeMap<(usize, usize, usize), Contended>,
    concurrent: Vec<bool>,
    /// For each block, the last stores and updates anywhere in it.
    writers: Vec<SmallVec<[u32; 2]>>,
}

pub fn find(program: &Program, trace: &mut Trace) -> Result<Contention> {
    let mut shadows = vec![Shadow::default(); trace.blocks.len()];
    let mut finder = Finder {
        program,
        trace,
        contended: BTreeMap::new(),
        concurrent: vec![false; trace.accesses.len()],
        writers: vec![SmallVec::new(); trace.blocks.len()],
    };
    let may_race = blocks_that_may_race(trace);
    for (index, access) in trace
        .accesses
        .iter()
        .enumerate()
        .filter(|(_, access)| may_race[access.block])
    {
        for run in trace.runs(access) {
            finder.visit(&mut shadows[access.block], index, run)?;
        }
        finder.check_separate_model(index)?;
    }
    let Finder {
        contended,
        concurrent,
        ..
    } = finder;
    for (access, concurrent) in trace.accesses.iter_mut().zip(concurrent) {
        access.concurrent = concurrent;
    }
    Ok(cells(contended))
}

/// Most blocks are buffers whose accesses simply follow each other.
fn blocks_that_may_race(trace: &Trace) -> Vec<bool> {
    let mut last = vec![None; trace.blocks.len()];
    let mut may_race: Vec<bool> = trace
        .blocks
        .iter()
        .map(|block| matches!(block.memory, Memory::Window(_)))
        .collect();
    for access in &trace.accesses {
        if let Some(before) = last[access.block].replace(access) {
            may_race[access.block] |= !trace.clocks.reached(access.start, before.done);
        }
    }
    may_race
}

impl Finder<'_> {
    fn visit(&mut self, shadow: &mut Shadow, index: usize, run: &Run) -> Result<()> {
        let bytes = run.bytes();
        let new = Mark {
            access: index as u32,
            element: run.element,
            phase: (bytes.start % run.element.extent()) as u8,
        };
        shadow.split(bytes.start);
        shadow.split(bytes.end);
        let mut pieces = shadow.0.range_mut(bytes.start..=bytes.end).peekable();
        let (mut previous, mut redundant): (Option<&Marks>, SmallVec<[usize; 4]>) =
            (None, SmallVec::new());
        while let (Some((&start, marks)), Some(&(&end, _))) = (pieces.next(), pieces.peek()) {
            for &old in marks.iter() {
                self.check(old, new, start..end)?;
            }
            marks.retain(|old| !self.supersedes(new, *old));
            marks.push(new);
            if previous == Some(marks) {
                redundant.push(start);
            }
            previous = Some(marks);
        }
        drop(pieces);
        for start in redundant {
            shadow.0.remove(&start);
        }
        Ok(())
    }

    fn check(&mut self, old: Mark, new: Mark, bytes: Range<usize>) -> Result<()> {
        let (first, second) = (
            &self.trace.accesses[old.access as usize],
            &self.trace.accesses[new.access as usize],
        );
        let maps = first.effect == Effect::Map || second.effect == Effect::Map;
        let is_across = first.window != second.window;
        let same_step = first.start.at == second.start.at && first.is_direct() && !second.remote;
        if !(first.effect.writes() || second.effect.writes())
            || (maps && (is_across || !(first.remote || second.remote)))
            || same_step
            || self.trace.completes_before(first, second)
        {
            return Ok(());
        }
        let race = |rule: &str, help: &str| -> Error {
            let place = describe::byte(self.program, &self.trace.blocks[second.block], bytes.start);
            let error = Error::new(format!("it races with another step at {place}"))
                .note(format!(
                    "the other is {}",
                    describe::step(self.program, first.rank, first.instruction())
                ))
                .note(rule)
                .help(help);
            describe::refusal(self.program, second.rank, second.instruction(), error)
        };
        if is_across {
            return Err(race(ACROSS_WINDOWS, HAND_OVER));
        }
        let by_lock = first.excludes(second) && !maps;
        let mut commute = false;
        if let (
            Effect::Atomic { op: one, fetches },
            Effect::Atomic {
                op: other,
                fetches: too,
            },
        ) = (first.effect, second.effect)
        {
            let alike = (old.element, old.phase) == (new.element, new.phase);
            let no_op = [one, other].contains(&Some(Op::NoOp)) && !second.hints.same_op;
            if !by_lock && !(alike && (one == other || no_op)) {
                return Err(race(
                    "concurrent accumulates must have one type, and one op or `no_op` (MPI §12.2.1, §12.7.1)",
                    "flush between them, or give them the same op",
                ));
            }
            if self.trace.precedes(first, second) {
                return Ok(());
            }
            if self
                .trace
                .wakeups
                .iter()
                .any(|wakeup| wakeup.poll == old.access as usize)
            {
                return Err(race(
                    "the value that `until` waits for may be gone before it looks",
                    "put a `barrier` after `until`",
                ));
            }
            commute = alike && one == other && !fetches && !too && one != Some(Op::Replace);
        } else if !by_lock && (self.watches(first, second) || self.watches(second, first)) {
            let reader = if first.effect.writes() { new } else { old };
            self.concurrent[reader.access as usize] = true;
            self.contend(old, new, bytes, Excuse::Watching);
            return Ok(());
        } else if !by_lock {
            return Err(match self.trace.blocks[second.block].memory {
                _ if maps => race(
                    "a region must be attached for as long as calls reach it (MPI §12.2.4)",
                    "put a `barrier` between them",
                ),
                Memory::Buffer(_) => race(
                    "a buffer belongs to MPI until its call is complete (MPI §12.3)",
                    "end the epoch, flush or await first",
                ),
                _ => race(
                    "conflicting accesses must be ordered, and loads and stores synchronised (MPI §12.7)",
                    "put them in different epochs; in a passive epoch, use `flush`, `barrier` and `sync`",
                ),
            });
        }
        self.concurrent[old.access as usize] = true;
        self.concurrent[new.access as usize] = true;
        if !commute {
            let excuse = if by_lock {
                Excuse::Lock
            } else {
                Excuse::Atomicity
            };
            self.contend(old, new, bytes, excuse);
        }
        Ok(())
    }

    /// A load beside a call's update, or a get beside a store (12.7, unified rules 2 and 3).
    fn watches(&self, reader: &Access, writer: &Access) -> bool {
        self.program.requirements.unified
            && reader.effect == Effect::Read
            && writer.effect != Effect::Map
            && ((reader.is_direct() && writer.remote) || (reader.remote && writer.is_direct()))
    }

    fn contend(&mut self, old: Mark, new: Mark, bytes: Range<usize>, excuse: Excuse) {
        let block = self.trace.accesses[new.access as usize].block;
        let extent = old.element.extent().max(new.element.extent());
        let entry = (self.contended.entry((block, bytes.start, bytes.end))).or_insert(Contended {
            bytes,
            excuse,
            extent,
        });
        entry.extent = entry.extent.max(extent);
        entry.excuse = entry.excuse.max(excuse);
    }

    fn supersedes(&self, new: Mark, old: Mark) -> bool {
        let first = &self.trace.accesses[old.access as usize];
        let second = &self.trace.accesses[new.access as usize];
        if first.effect == Effect::Map {
            return second.effect == Effect::Map && first.window == second.window;
        }
        // A lock excuses only what it covers, so an access without one must stay in view.
        let overwrites = second.effect == Effect::Write
            && (second.guard.is_none() || first.guard == second.guard);
        // So must each load that may turn out to watch an update.
        let may_watch = self.program.requirements.unified && first.effect == Effect::Read;
        (overwrites && self.trace.completes_before(first, second))
            || ((first.remote || (first.guard.is_none() && !may_watch))
                && (first.effect, old.element, old.phase)
                    == (second.effect, new.element, new.phase)
                && stands_for(second, first))
    }

    /// Even on different bytes, updates through two windows conflict, and in the separate model a
    /// store and an update do (12.7).
    fn check_separate_model(&mut self, index: usize) -> Result<()> {
        let (trace, second) = (self.trace, &self.trace.accesses[index]);
        let counts = second.published.is_some() || (second.remote && second.effect.writes());
        let unified = self.program.requirements.unified;
        if !counts || (unified && trace.copies.is_empty()) {
            return Ok(());
        }
        let writers = &mut self.writers[second.block];
        for first in writers.iter().map(|&first| &trace.accesses[first as usize]) {
            let is_across = first.window != second.window;
            if (is_across || (!unified && first.remote != second.remote))
                && !trace.completes_before(first, second)
                && !first.excludes(second)
            {
                let (rule, help) = match is_across {
                    true => (ACROSS_WINDOWS, HAND_OVER),
                    false => (
                        "in the separate memory model, a store and an update of one window conflict (MPI §12.7)",
                        "put them in different epochs, or add `needs: unified`",
                    ),
                };
                let error = Error::new(rule)
                    .note(format!(
                        "the other is {}",
                        describe::step(self.program, first.rank, first.instruction())
                    ))
                    .help(help);
                return Err(describe::refusal(
                    self.program,
                    second.rank,
                    second.instruction(),
                    error,
                ));
            }
        }
        writers.retain(|&mut first| !stands_for(second, &trace.accesses[first as usize]));
        writers.push(index as u32);
        Ok(())
    }
}

/// Whether all that is unordered with `old` is also unordered with `new`, under the same lock.
fn stands_for(new: &Access, old: &Access) -> bool {
    let (later, earlier) = (
        new.published.unwrap_or(new.done),
        old.published.unwrap_or(old.done),
    );
    (new.start.at.agent, new.remote, later.agent) == (old.start.at.agent, old.remote, earlier.agent)
        && new.window == old.window
        && later.time >= earlier.time
        && new.seen.iter().all(|poll| old.seen.contains(poll))
        && new.guard.map(Guard::kind) == old.guard.map(Guard::kind)
}

/// Cuts contended ranges into elements, or ties those of one block together if only locks order them.
fn cells(contended: BTreeMap<(usize, usize, usize), Contended>) -> Contention {
    let mut by_block = BTreeMap::<usize, Vec<Contended>>::new();
    for ((block, ..), range) in contended {
        by_block.entry(block).or_default().push(range);
    }
    for ranges in by_block.values_mut() {
        let end = ranges
            .iter()
            .map(|range| range.bytes.end)
            .max()
            .unwrap_or(0);
        if end - ranges[0].bytes.start <= MAX_TIED
            && ranges.iter().all(|range| range.excuse == Excuse::Lock)
        {
            ranges.truncate(1);
            ranges[0].bytes.end = end;
            continue;
        }
        *ranges = (ranges.iter())
            .flat_map(|range| {
                (range.bytes.clone().step_by(range.extent)).map(|at| Contended {
                    bytes: at..range.bytes.end.min(at + range.extent),
                    ..*range
                })
            })
            .collect();
        ranges.sort_unstable_by_key(|element| element.bytes.start);
        ranges.dedup_by(|next, kept| {
            let overlaps = next.bytes.start < kept.bytes.end;
            if overlaps {
                kept.bytes.end = kept.bytes.end.max(next.bytes.end);
                kept.excuse = kept.excuse.max(next.excuse);
            }
            overlaps
        });
    }
    Contention(by_block)
}
