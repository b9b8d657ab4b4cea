//! What each instruction does to memory, and when.

use super::clock::{Clocks, Point, Stamp};
use super::overlap::Copies;
use crate::program::Program;
use crate::program::layout::Run;
use crate::wire::instruction::{Memory, WindowId};
use crate::wire::types::Op;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// A rank's buffer, or its part of a window.
#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub owner: usize,
    pub memory: Memory,
    pub len: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Read,
    Write,
    /// With no op, a compare-and-swap.
    Atomic {
        op: Option<Op>,
        fetches: bool,
    },
    /// Attaches or detaches.
    Map,
}

impl Effect {
    pub fn writes(self) -> bool {
        !matches!(
            self,
            Self::Read
                | Self::Atomic {
                    op: Some(Op::NoOp),
                    ..
                }
        )
    }

    pub fn reads(self) -> bool {
        matches!(self, Self::Read | Self::Atomic { fetches: true, .. })
    }
}

/// The promises that a window's hints make or waive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hints {
    /// Whether accumulates keep their order, by whether the earlier and the later one write.
    pub ordered: [[bool; 2]; 2],
    pub same_op: bool,
    pub no_locks: bool,
}

impl Hints {
    pub const DEFAULT: Self = Self {
        ordered: [[true; 2]; 2],
        same_op: false,
        no_locks: false,
    };

    pub fn reads_follow_writes(self) -> bool {
        self.ordered[1][0]
    }

    pub fn apply(&mut self, info: &[(String, String)]) {
        for (key, value) in info {
            match key.as_str() {
                "no_locks" => self.no_locks = value == "true",
                "accumulate_ops" => self.same_op = value == "same_op",
                "accumulate_ordering" => {
                    let has = |word: &str| value.split(',').any(|part| part.trim() == word);
                    self.ordered = [[has("rar"), has("war")], [has("raw"), has("waw")]];
                }
                _ => {}
            }
        }
    }
}

/// One lock epoch on one target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Guard {
    pub epoch: u32,
    pub exclusive: bool,
    pub section: Option<Section>,
}

/// One rank's stay in a mutex.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Section {
    /// The block of its home.
    pub mutex: usize,
    /// The first access of its `Enter`.
    pub first: usize,
}

impl Guard {
    pub fn excludes(self, other: Self) -> bool {
        let take_turns =
            |(own, theirs): (Section, Section)| own.mutex == theirs.mutex && own != theirs;
        (self.epoch != other.epoch && (self.exclusive || other.exclusive))
            || self.section.zip(other.section).is_some_and(take_turns)
    }

    /// Guards of one kind exclude the same others.
    pub fn kind(self) -> (bool, Option<usize>) {
        (self.exclusive, self.section.map(|section| section.mutex))
    }

    pub fn excludes_its_like(self) -> bool {
        self.exclusive || self.section.is_some()
    }
}

#[derive(Clone, Debug)]
pub struct Access {
    pub rank: usize,
    pub block: usize,
    /// The one that it goes through, of those that lie in the block.
    pub window: Option<WindowId>,
    /// Into [`Trace::runs`].
    pub runs: Range<usize>,
    pub effect: Effect,
    /// Through the window's public copy, as the target of a call.
    pub remote: bool,
    /// Its earliest start.
    pub start: Stamp,
    /// When its rank last brought others' updates into its private copy.
    pub refreshed: Stamp,
    pub done: Point,
    /// The polls that saw it, and so know it to be done too.
    pub seen: Vec<Point>,
    /// When a store reaches the public copy. For other accesses, `done` holds.
    pub published: Option<Point>,
    pub guard: Option<Guard>,
    pub hints: Hints,
    /// Another access may come before or after it, and one of the two writes.
    pub concurrent: bool,
}

impl Access {
    pub fn instruction(&self) -> usize {
        self.start.at.instruction()
    }

    pub fn excludes(&self, other: &Self) -> bool {
        self.window == other.window
            && (self.guard.zip(other.guard)).is_some_and(|(own, theirs)| own.excludes(theirs))
    }

    /// A load or a store, and no part of an MPI call.
    pub fn is_direct(&self) -> bool {
        !self.remote && self.done.instruction() == self.instruction()
    }
}

#[derive(Clone, Debug)]
pub struct Event {
    pub rank: usize,
    pub instruction: usize,
    /// Into [`Trace::accesses`]: what it reads at the origin, its target, then what it writes.
    pub accesses: Range<usize>,
}

/// A `Poll`, and the accesses that it is taken to wait for.
pub struct Wakeup {
    pub poll: usize,
    pub writers: Vec<usize>,
}

/// One legal order of a program's instructions.
pub struct Trace {
    pub blocks: Vec<Block>,
    pub events: Vec<Event>,
    pub accesses: Vec<Access>,
    /// Offsets count from the start of the block.
    pub runs: Vec<Run>,
    pub clocks: Clocks,
    pub wakeups: Vec<Wakeup>,
    /// By owner and window, for those that overlap another.
    pub copies: FxHashMap<(usize, WindowId), Copies>,
}

impl Trace {
    pub fn runs(&self, access: &Access) -> &[Run] {
        &self.runs[access.runs.clone()]
    }

    pub fn touches(&self, access: &Access, block: usize, byte: usize) -> bool {
        access.block == block
            && self
                .runs(access)
                .iter()
                .any(|run| run.bytes().contains(&byte))
    }

    /// Whether `first` is over before `second` begins, in every legal execution.
    pub fn completes_before(&self, first: &Access, second: &Access) -> bool {
        if !first.remote && !second.remote && first.rank == second.rank {
            return self.clocks.reached(second.start, first.done);
        }
        let must_show =
            first.effect.writes() && first.effect != Effect::Map && second.effect != Effect::Map;
        if must_show && first.block == second.block && first.window != second.window {
            return self.is_handed_over(first, second);
        }
        let start = if must_show && !second.remote {
            second.refreshed
        } else {
            second.start
        };
        self.is_over(first, start)
    }

    /// Whether the access is sure to be done, and in the public copy, by then.
    pub fn is_over(&self, access: &Access, by: Stamp) -> bool {
        let end = access.published.unwrap_or(access.done);
        self.clocks.reached(by, end) || access.seen.iter().any(|&at| self.clocks.reached(by, at))
    }

    /// The same, or they are accumulates from one origin that keep their order (12.7.2).
    pub fn precedes(&self, first: &Access, second: &Access) -> bool {
        let sides = |effect: Effect| {
            [(0, effect.reads()), (1, effect.writes())]
                .into_iter()
                .filter_map(|(side, has)| has.then_some(side))
        };
        let in_order = || {
            sides(first.effect).all(|earlier: usize| {
                sides(second.effect).all(|later: usize| second.hints.ordered[earlier][later])
            })
        };
        self.completes_before(first, second)
            || (matches!(
                (first.effect, second.effect),
                (Effect::Atomic { .. }, Effect::Atomic { .. })
            ) && (first.rank, first.window) == (second.rank, second.window)
                && self.clocks.reached(second.start, first.start.at)
                && in_order())
    }
}

/// Each rank's buffers, then its windows; and where each rank's blocks begin.
pub fn blocks(program: &Program) -> (Vec<Block>, Vec<usize>) {
    let (mut blocks, mut firsts) = (Vec::new(), Vec::new());
    for (owner, rank) in program.ranks.iter().enumerate() {
        firsts.push(blocks.len());
        let buffers = (0..)
            .zip(&rank.buffers)
            .map(|(id, &len)| (Memory::Buffer(id), len));
        let windows = (0..)
            .zip(&rank.windows)
            .map(|(id, window)| (Memory::Window(id), window.block));
        blocks.extend(
            buffers
                .chain(windows)
                .map(|(memory, len)| Block { owner, memory, len }),
        );
    }
    (blocks, firsts)
}
