//! Writes the instructions of a test.

mod buffers;
mod epoch;
mod plain;
mod transfer;

use self::buffers::Buffer;
use super::flatten::{Flattener, Item};
use super::reader::Reader;
use super::shape::Shape;
use super::sizing::{self, Fitted};
use super::step::{Action, Step};
use super::substitute::Substitution;
use super::window::{self};
use crate::base::error::{Error, Result};
use crate::base::yaml::Node;
use crate::program::{Builder, Group, Program};
use crate::wire::instruction::{Instruction, Mutex, RequestId, TypeRef};
use rustc_hash::FxHashMap;

/// The windows and buffers of one rank.
const MAX_BYTES: usize = 1 << 30;

/// What one rank has made so far.
#[derive(Default)]
struct Rank<'a> {
    /// Every buffer that had the name, the newest last.
    named: FxHashMap<&'a str, Vec<Buffer>>,
    requests: Vec<(&'a str, RequestId)>,
    next_request: RequestId,
    /// Inside an epoch block: unnamed origin buffers that MPI may still be reading.
    lent: Vec<(Buffer, Option<RequestId>)>,
    datatypes: FxHashMap<*const Shape, TypeRef>,
    bytes: usize,
    /// By the window that they are like, the spare ones that it may hold.
    spares: FxHashMap<usize, u32>,
    /// The one that it is in.
    mutex: Option<Box<Mutex>>,
    /// How often it has entered each window's.
    entries: FxHashMap<usize, usize>,
}

struct Emitter<'a> {
    builder: Builder,
    windows: &'a [Fitted],
    groups: &'a [Vec<Group>],
    ranks: Vec<Rank<'a>>,
    exists: Vec<bool>,
    has_attributes: Vec<bool>,
    in_epoch: bool,
    in_thread: bool,
    /// Numbers the fills, so that no two hold the same data.
    fills: u64,
    /// A step has misused MPI, so nothing can follow it.
    ended: bool,
}

pub fn program(body: &Node, substitution: Substitution, mut builder: Builder) -> Result<Program> {
    let declared = window::read_all(body, &mut builder)?;
    let all: Vec<usize> = (0..builder.ranks()).collect();
    let groups: Vec<Vec<Group>> = (declared.iter())
        .map(|window| {
            all.iter()
                .map(|&rank| builder.program().group(window.plan.comm, rank))
                .collect()
        })
        .collect();
    let mut reader = Reader {
        windows: &declared,
        substitution,
        advisory: builder.program().literal,
        depth: 0,
    };
    let steps = reader.steps(body.require("steps")?, 0)?;
    let items = Flattener::new(&declared, &groups).flatten(&steps, &all)?;
    let windows = sizing::fit(&declared, &items)?;
    let mut emitter: Emitter = Emitter {
        builder,
        windows: &windows,
        groups: &groups,
        ranks: all.iter().map(|_| Rank::default()).collect(),
        exists: vec![false; windows.len()],
        has_attributes: vec![false; windows.len()],
        in_epoch: false,
        in_thread: false,
        fills: 0,
        ended: false,
    };
    for (index, window) in declared.iter().enumerate() {
        emitter.builder.step(&window.location, "create");
        emitter
            .declare(index)
            .map_err(|error| error.at(&window.location))?;
    }
    emitter.items(&items, None)?;
    if emitter.ended {
        return Ok(std::mem::take(emitter.builder.program()));
    }
    let mut upper_first = Vec::from_iter(declared.iter().enumerate());
    upper_first.sort_by_key(|(_, window)| window.plan.over.is_none());
    for (index, window) in upper_first {
        if emitter.exists[index] {
            emitter.builder.step(&window.location, "free");
            emitter.free(index, true);
        }
        for &rank in &all {
            for release in emitter.releases(rank, index) {
                emitter.builder.step(&window.location, "release");
                emitter.builder.push(rank, release);
            }
        }
    }
    emitter.builder.step(&body.location, "the end");
    Ok(emitter.builder.finish())
}

impl<'a> Emitter<'a> {
    fn reserve(&mut self, rank: usize, bytes: usize) -> Result<()> {
        self.ranks[rank].bytes += bytes;
        match self.ranks[rank].bytes > MAX_BYTES {
            true => Err(
                Error::new("a rank's windows and buffers take more than 1 GiB")
                    .help("use smaller counts"),
            ),
            false => Ok(()),
        }
    }

    fn declare(&mut self, index: usize) -> Result<()> {
        let Fitted {
            window, explicit, ..
        } = &self.windows[index];
        for rank in 0..self.ranks.len() {
            self.reserve(rank, window.block(self.groups[index][rank].me).1)?;
        }
        self.builder.declare(window);
        if !explicit {
            self.builder.create(window);
            self.exists[index] = true;
        }
        Ok(())
    }

    /// With `only`, they are the items of one thread of that rank.
    fn items(&mut self, items: &'a [Item<'a>], only: Option<usize>) -> Result<()> {
        let mut items = items.iter().peekable();
        while let Some(item) = items.next().filter(|_| !self.ended) {
            let step = item.step();
            if matches!(item, Item::Transfer(placed) if only.is_some_and(|rank| rank != placed.rank))
            {
                continue;
            }
            self.builder.step(&step.location, step.label.as_str());
            self.item(item, only)
                .map_err(|error| error.at(&step.location))?;
            self.ended |= !step.fails.is_empty()
                && !items
                    .peek()
                    .is_some_and(|next| std::ptr::eq(next.step(), step));
        }
        Ok(())
    }

    fn item(&mut self, item: &'a Item<'a>, only: Option<usize>) -> Result<()> {
        let refusal =
            || Err(Error::new("this step cannot run in a thread").help("move it out of `threads`"));
        match (item, only) {
            (Item::Transfer(placed), _) => self.transfer(placed),
            (Item::Plain(step, ranks), None) => self.plain(step, ranks),
            (Item::Plain(step, ranks), Some(rank)) => match step.action {
                Action::Barrier
                | Action::Send(_)
                | Action::Receive(_)
                | Action::Expect(_)
                | Action::Enter(..)
                | Action::Leave
                | Action::FreeComm => refusal(),
                _ if !step.fails.is_empty() => refusal(),
                _ if ranks.contains(&rank) => self.plain(step, &[rank]),
                _ => Ok(()),
            },
            (Item::Epoch(step, mode, inner), None) => self.epoch(step, *mode, inner),
            (Item::Threads(_, ranks, lanes), None) => {
                ranks.iter().try_for_each(|&rank| self.threads(rank, lanes))
            }
            (&Item::Usage(_, last), None) => {
                // Between the barriers, no rank has another's calls to keep.
                let growth = last.map(|turns| Instruction::Growth { turns });
                let note = [Instruction::Barrier, Instruction::NoteUsage];
                for instruction in note.into_iter().chain(growth).chain([Instruction::Barrier]) {
                    self.builder.push_all(instruction);
                }
                Ok(())
            }
            _ => refusal(),
        }
    }

    fn threads(&mut self, rank: usize, lanes: &'a [Vec<Item<'a>>]) -> Result<()> {
        let mut fork = self.builder.fork(rank);
        // A thread awaits only its own requests.
        let mut open: Vec<(&str, RequestId)> = std::mem::take(&mut self.ranks[rank].requests);
        self.in_thread = true;
        for lane in lanes {
            self.items(lane, Some(rank))?;
            self.builder.end_lane(&mut fork);
            open.append(&mut self.ranks[rank].requests);
        }
        self.in_thread = false;
        self.builder.join(fork);
        self.ranks[rank].requests = open;
        Ok(())
    }

    /// Adds the MPI call that a step stands for.
    fn call(&mut self, step: &Step, rank: usize, instruction: Instruction) {
        if !step.fails.is_empty() {
            self.builder
                .push(rank, Instruction::ExpectError(step.fails.clone()));
        }
        self.builder.push(rank, instruction);
    }
}
