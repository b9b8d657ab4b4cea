//! Follows one rank's windows and epochs through its instructions, to know each call's facts.

use super::{Made, Site};
use crate::program::facts::{Facts, Key, Words};
use crate::program::shapes::{Shapes, from_bottom};
use crate::program::{Group, Program, procedures};
use crate::wire::instruction::{
    Algorithm, Asserts, Await, Comm, Constructor, Errhandler, Flavor, Instruction, KeyId, LockMode,
    Manage, Mutex, PROC_NULL, Query, RequestId, Rma, Synchronize, Target, WindowId,
};
use crate::wire::types::Op;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Ordering;

const EPOCH_KEYS: [Key; 4] = [Key::Epoch, Key::Lock, Key::Assert, Key::Group];

/// The last post or start of a window.
#[derive(Default)]
struct Side {
    opening: Facts,
    group: Option<Vec<i32>>,
}

/// A call that moves data, and is not known to be done at its target.
struct Open {
    call: usize,
    target: i32,
}

struct State {
    group: Group,
    /// Those of every call on the window.
    facts: Facts,
    errhandler: Words,
    /// The window itself while it exists, and its spares.
    exists: bool,
    spares: u32,
    /// The user's keys that have a value.
    keys: FxHashSet<KeyId>,
    /// The facts of the calls that opened each epoch.
    locks: FxHashMap<i32, Facts>,
    access: Facts,
    post: Side,
    start: Side,
    open: Vec<Open>,
    /// The calls of the last active epoch, which the target may still be applying.
    closing: Vec<Open>,
}

struct Walk<'a> {
    program: &'a Program,
    rank: usize,
    shapes: Shapes<'a>,
    windows: Vec<State>,
    requests: FxHashMap<RequestId, usize>,
    /// Looking a name up for each call would be most of the work.
    procedures: FxHashMap<&'static [&'static str], Words>,
    made: Vec<Made>,
    /// The last instruction that the threads of the latest fork run.
    forked_until: Option<usize>,
}

pub fn calls(program: &Program, rank: usize) -> Vec<Made> {
    let own = &program.ranks[rank];
    let mut walk = Walk {
        program,
        rank,
        shapes: Shapes::new(&own.datatypes),
        windows: (0..own.windows.len())
            .map(|id| State::new(program, rank, id))
            .collect(),
        requests: FxHashMap::default(),
        procedures: FxHashMap::default(),
        made: Vec::new(),
        forked_until: None,
    };
    for (at, instruction) in own.instructions.iter().enumerate() {
        walk.step(at, instruction);
    }
    walk.made
}

fn add_hints(facts: &mut Facts, hints: &[(String, String)]) {
    for (key, _) in hints {
        facts.add(
            Key::Hint,
            if Key::Hint.words().contains(&&**key) {
                key
            } else {
                "other"
            },
        );
    }
}

fn add_asserts(facts: &mut Facts, asserts: Asserts) {
    let Asserts {
        nocheck,
        nostore,
        noput,
        noprecede,
        nosucceed,
        ..
    } = asserts;
    let given = [nocheck, nostore, noput, noprecede, nosucceed]
        .into_iter()
        .zip(Key::Assert.words());
    given
        .filter(|(is_given, _)| *is_given)
        .for_each(|(_, word)| facts.add(Key::Assert, word));
}

fn join_epoch(facts: &mut Facts, opening: &Facts) {
    EPOCH_KEYS
        .into_iter()
        .for_each(|key| facts.set(key, opening.words(key)));
}

impl Side {
    fn open(&mut self, facts: &mut Facts, group: &[i32], me: usize) {
        facts.add(Key::Epoch, "pscw");
        facts.add(
            Key::Group,
            match &self.group {
                None => "first",
                Some(last) if last == group => "same",
                Some(_) => "changed",
            },
        );
        match group {
            [] => facts.add(Key::Group, "empty"),
            [only] if *only as usize == me => facts.add(Key::Group, "self"),
            _ => {}
        }
        *self = Self {
            opening: *facts,
            group: Some(group.to_vec()),
        };
    }
}

impl State {
    fn new(program: &Program, rank: usize, id: usize) -> Self {
        let window = &program.ranks[rank].windows[id];
        let (mut facts, group) = (Facts::default(), program.group(window.comm, rank));
        facts.add(Key::Flavor, Key::Flavor.words()[window.flavor as usize]);
        facts.add(
            Key::Comm,
            match program.ranks[rank].comms[usize::from(window.comm)] {
                Comm::World if program.requirements.spawned => "merged",
                Comm::World => "world",
                Comm::Alone => "self",
                Comm::Dup { .. } => "dup",
                Comm::Split { .. } => "split",
                Comm::Shared { .. } => "shared",
                Comm::Remade { by, .. } => match by {
                    Constructor::Idup => "dup",
                    Constructor::Group => "group",
                    Constructor::Cartesian | Constructor::Graph => "topology",
                    Constructor::Merged => "merged",
                    Constructor::Session => "session",
                },
            },
        );
        if program.requirements.spawned && group.members.len() > 1 {
            facts.add(Key::Comm, "spawned");
        }
        facts.measure(Key::CommSize, group.members.len());
        let parts = group
            .members
            .iter()
            .map(|&member| &program.ranks[member].windows[id]);
        facts.compare_parts(parts.map(|part| (part.size, part.disp_unit)));
        facts.add(
            Key::Threads,
            if program.requirements.threads {
                "multiple"
            } else {
                "single"
            },
        );
        add_hints(&mut facts, &window.info);
        Self {
            group,
            facts,
            errhandler: Words(0),
            exists: false,
            spares: 0,
            keys: FxHashSet::default(),
            locks: FxHashMap::default(),
            access: Facts::default(),
            post: Side::default(),
            start: Side::default(),
            open: Vec::new(),
            closing: Vec::new(),
        }
    }

    fn join(&self, facts: &mut Facts, target: Option<i32>) {
        let named = target.and_then(|target| self.locks.get(&target));
        join_epoch(
            facts,
            named.or(self.locks.values().next()).unwrap_or(&self.access),
        );
    }

    fn synchronize(&mut self, facts: &mut Facts, call: &Synchronize) {
        add_asserts(facts, call.asserts());
        match *call {
            Synchronize::Fence(_) => facts.add(Key::Epoch, "fence"),
            Synchronize::Post(ref group, _) => self.post.open(facts, group, self.group.me),
            Synchronize::Start(ref group, _) => self.start.open(facts, group, self.group.me),
            Synchronize::Complete => join_epoch(facts, &self.start.opening),
            Synchronize::Wait | Synchronize::Test => join_epoch(facts, &self.post.opening),
            Synchronize::LockAll(_) => {
                facts.add(Key::Epoch, "lock_all");
                facts.add(Key::Lock, "shared");
            }
            Synchronize::Lock(target, mode, _) => {
                facts.add(Key::Epoch, "lock");
                facts.add(
                    Key::Lock,
                    if mode == LockMode::Exclusive {
                        "exclusive"
                    } else {
                        "shared"
                    },
                );
                self.locks.insert(target, *facts);
            }
            Synchronize::Unlock(target) => {
                join_epoch(facts, &self.locks.remove(&target).unwrap_or_default())
            }
            Synchronize::Flush(target) | Synchronize::FlushLocal(target) => {
                self.join(facts, target)
            }
            Synchronize::UnlockAll | Synchronize::Sync => self.join(facts, None),
        }
        if matches!(
            call,
            Synchronize::Fence(_) | Synchronize::Start(..) | Synchronize::LockAll(_)
        ) {
            self.access = *facts;
        }
    }
}

fn rank_named(instruction: &Instruction) -> Option<i32> {
    use Synchronize::{Flush, FlushLocal, Lock, Unlock};
    match *instruction {
        Instruction::Rma(ref rma) => Some(rma.target.rank),
        Instruction::Poll { target, .. } => Some(target.rank),
        Instruction::Enter(ref mutex) | Instruction::Leave(ref mutex) => Some(mutex.home as i32),
        Instruction::Synchronize(
            _,
            Lock(rank, ..) | Unlock(rank) | Flush(Some(rank)) | FlushLocal(Some(rank)),
        )
        | Instruction::Query(_, Query::Shared { rank, .. }) => Some(rank),
        _ => None,
    }
}

impl Walk<'_> {
    fn step(&mut self, at: usize, instruction: &Instruction) {
        let own = &self.program.ranks[self.rank];
        let window = match instruction {
            Instruction::FreeComm(comm) => {
                let windows = own.windows.iter().zip(&mut self.windows);
                let orphans = windows.filter(|(window, _)| window.comm == *comm);
                return orphans.for_each(|(_, state)| state.facts.add(Key::Comm, "freed"));
            }
            Instruction::Fork(lengths) => {
                return self.forked_until = Some(at + lengths.iter().sum::<u32>() as usize);
            }
            Instruction::Await(requests, _) => requests
                .iter()
                .find_map(|request| Some(self.made[*self.requests.get(request)?].window)),
            other => other.window(),
        };
        let Some(window) = window else { return };
        let mut facts = self.windows[usize::from(window)].facts;
        let (names, large) = procedures::calls(own, instruction);
        facts.set(Key::Call, self.named(names));
        facts.add(Key::Form, if large { "large_count" } else { "plain" });
        if Some(at) <= self.forked_until {
            facts.add(Key::Threads, "spawned");
        }
        self.place(&mut facts, window, rank_named(instruction));
        match instruction {
            Instruction::Rma(rma) => self.transfer(&mut facts, rma),
            Instruction::Poll { target, .. } => {
                facts.add(Key::Op, Op::NoOp.name());
                self.aim(&mut facts, target);
            }
            Instruction::Enter(mutex) | Instruction::Leave(mutex) => self.mutex(&mut facts, mutex),
            Instruction::Synchronize(_, call) => {
                self.windows[usize::from(window)].synchronize(&mut facts, call);
                self.complete(at, window, call, facts.words(Key::Call));
            }
            Instruction::Await(requests, how) => self.await_requests(&mut facts, requests, *how),
            Instruction::Manage(_, call) => self.manage(&mut facts, window, call),
            Instruction::Query(_, call) => self.query(&mut facts, window, call),
            _ => {}
        }
        let busy_until = if let Instruction::Rma(_) = instruction {
            usize::MAX
        } else {
            at
        };
        self.made.push(Made {
            site: Site(self.rank, at),
            window,
            facts,
            busy_until,
        });
    }

    fn named(&mut self, names: &'static [&'static str]) -> Words {
        let words = || {
            (names.iter()).fold(Words(0), |all, name| {
                all | Key::Call.word(&format!("MPI_{name}"))
            })
        };
        *self.procedures.entry(names).or_insert_with(words)
    }

    /// The facts of the rank that the call names, and of that rank's part of the window.
    fn place(&self, facts: &mut Facts, window: WindowId, named: Option<i32>) {
        let Group { members, me } = &self.windows[usize::from(window)].group;
        let place = named.map_or(*me, |rank| rank as usize);
        match named {
            None => {}
            Some(PROC_NULL) => facts.add(Key::Target, "proc_null"),
            Some(_) if place == *me => facts.add(Key::Target, "self"),
            Some(_) => ["other", "local", "remote"]
                .iter()
                .for_each(|word| facts.add(Key::Target, word)),
        }
        let part = |&member: &usize| &self.program.ranks[member].windows[usize::from(window)];
        let Some(own) = members.get(place).map(part) else {
            return;
        };
        facts.measure(Key::WindowBytes, own.size);
        facts.measure(Key::DispUnit, own.disp_unit);
        let base = match own.flavor {
            Flavor::Create => own.base as i64,
            Flavor::Allocate | Flavor::Shared => members[..place]
                .iter()
                .map(|member| part(member).size)
                .sum(),
            Flavor::Dynamic => return,
        };
        facts.measure(Key::Alignment, 1u64 << base.trailing_zeros().min(4));
    }

    fn aim(&mut self, facts: &mut Facts, target: &Target) {
        let shape = self.shapes.of(target.datatype, target.count);
        facts.set(Key::Type, shape.types);
        facts.set(Key::TargetLayout, shape.shape);
        facts.set(Key::Layout, shape.shape);
        let count = shape.elements.saturating_mul(target.count);
        facts.measure(Key::Count, count);
        facts.measure(Key::Run, shape.run(target.count));
        facts.measure(Key::Piece, shape.piece(target.count));
        facts.measure(Key::Bytes, shape.bytes.saturating_mul(target.count));
        self.windows[usize::from(target.window)].join(facts, Some(target.rank));
    }

    /// Those of all the calls that its algorithm may make.
    fn mutex(&mut self, facts: &mut Facts, mutex: &Mutex) {
        let ops: &[Op] = match mutex.algorithm {
            Algorithm::Swap => &[],
            Algorithm::Ticket => &[Op::Sum, Op::NoOp],
            Algorithm::Peterson | Algorithm::Queue | Algorithm::List => &[Op::Replace, Op::NoOp],
        };
        ops.iter().for_each(|op| facts.add(Key::Op, op.name()));
        let cell = Target {
            count: 1,
            ..mutex.parts[mutex.home]
        };
        if mutex.algorithm.has_cells_on_every_rank() {
            for part in &mutex.parts {
                self.place(facts, part.window, Some(part.rank));
            }
        }
        self.aim(facts, &cell);
        facts.add(Key::CompletedBy, "MPI_Win_flush");
    }

    fn transfer(
        &mut self,
        facts: &mut Facts,
        Rma {
            call,
            target,
            request,
            absolute,
            ..
        }: &Rma,
    ) {
        self.aim(facts, target);
        if absolute.target {
            let shape = from_bottom(facts.words(Key::TargetLayout), target.count);
            facts.set(Key::TargetLayout, shape);
            facts.set(Key::Layout, shape);
        }
        call.op()
            .into_iter()
            .for_each(|op| facts.set(Key::Op, Words(1 << op as u32)));
        for (key, operand, is_absolute) in [
            (Key::OriginLayout, call.origin(), absolute.origin),
            (Key::ResultLayout, call.result(), absolute.result),
        ] {
            let Some(operand) = operand else { continue };
            let own = self.shapes.of(operand.datatype, operand.count);
            facts.set(
                key,
                if is_absolute {
                    from_bottom(own.shape, operand.count)
                } else {
                    own.shape
                },
            );
            let piece = u64::try_from(own.piece(operand.count)).ok();
            if key == Key::OriginLayout && piece < facts.number(Key::Piece) {
                facts.measure(Key::Piece, own.piece(operand.count));
            }
            let elements = u64::try_from(own.elements.saturating_mul(operand.count)).ok();
            match elements.cmp(&facts.number(Key::Count)) {
                Ordering::Less => facts.add(key, "shorter"),
                Ordering::Equal => {}
                Ordering::Greater => facts.add(key, "longer"),
            }
            facts.set(Key::Layout, facts.words(Key::Layout) | facts.words(key));
        }
        let call = self.made.len();
        self.requests.extend(request.map(|request| (request, call)));
        self.windows[usize::from(target.window)].open.push(Open {
            call,
            target: target.rank,
        });
    }

    fn complete(&mut self, at: usize, window: WindowId, call: &Synchronize, name: Words) {
        let (state, made) = (&mut self.windows[usize::from(window)], &mut self.made);
        state
            .closing
            .drain(..)
            .for_each(|open| made[open.call].busy_until = at);
        for open in std::mem::take(&mut state.open) {
            let is_complete = call.completes_at_origin(open.target);
            if is_complete && made[open.call].facts.words(Key::CompletedBy) == Words(0) {
                made[open.call].facts.set(Key::CompletedBy, name);
            }
            match call {
                Synchronize::Fence(_) | Synchronize::Complete => state.closing.push(open),
                Synchronize::FlushLocal(_) => state.open.push(open),
                _ if is_complete => made[open.call].busy_until = at,
                _ => state.open.push(open),
            }
        }
    }

    fn await_requests(&mut self, facts: &mut Facts, requests: &[RequestId], how: Await) {
        facts.add(
            Key::Call,
            match how {
                Await::Wait => "MPI_Wait",
                Await::Test => "MPI_Test",
                Await::WaitAll => "MPI_Waitall",
                Await::TestAll => "MPI_Testall",
                Await::WaitAny => "MPI_Waitany",
                Await::TestAny => "MPI_Testany",
                Await::WaitSome => "MPI_Waitsome",
                Await::TestSome => "MPI_Testsome",
            },
        );
        for call in requests
            .iter()
            .filter_map(|request| self.requests.remove(request))
        {
            let of_call = &mut self.made[call].facts;
            if of_call.words(Key::CompletedBy) == Words(0) {
                of_call.set(Key::CompletedBy, facts.words(Key::Call));
            }
        }
    }

    fn manage(&mut self, facts: &mut Facts, window: WindowId, call: &Manage) {
        let state = &mut self.windows[usize::from(window)];
        match call {
            Manage::Create => (state.exists, state.keys) = (true, FxHashSet::default()),
            Manage::Hold { count, .. } => state.spares = state.spares.saturating_add(*count),
            Manage::Release { count } => state.spares = state.spares.saturating_sub(*count),
            Manage::Attach { len, .. } => facts.measure(Key::Bytes, *len),
            Manage::SetInfo(hints) => [&mut *facts, &mut state.facts]
                .into_iter()
                .for_each(|facts| add_hints(facts, hints)),
            Manage::SetErrhandler(handler) => {
                state.errhandler = Key::Errhandler.word(match handler {
                    Errhandler::Fatal => "fatal",
                    Errhandler::Return => "return",
                    Errhandler::Abort => "abort",
                    Errhandler::Custom => "custom",
                });
                facts.set(Key::Errhandler, state.errhandler);
            }
            Manage::SetAttr { key, .. } => {
                facts.add(Key::Attribute, "user");
                if !state.keys.insert(*key) && state.keys.len() > 1 {
                    facts.add(Key::Attribute, "replaced");
                }
            }
            Manage::DeleteAttr { key } => {
                facts.add(Key::Attribute, "user");
                state.keys.remove(key);
            }
            Manage::FreeKey { .. } => facts.add(Key::Attribute, "user"),
            _ => {}
        }
        if let Manage::Create | Manage::Hold { .. } = call {
            let live = |state: &State| u64::from(state.exists) + u64::from(state.spares);
            facts.measure(Key::Windows, self.windows.iter().map(live).sum::<u64>());
        }
    }

    fn query(&mut self, facts: &mut Facts, window: WindowId, call: &Query) {
        let flavor = self.program.ranks[self.rank].windows[usize::from(window)].flavor;
        // These two ask MPI nothing: they look at what earlier calls did.
        match call {
            Query::Misalignment(_) => facts.set(
                Key::Call,
                self.named(procedures::management(&Manage::Create, flavor)),
            ),
            Query::Deleted => facts.set(
                Key::Call,
                self.named(&["Win_set_attr", "Win_delete_attr", "Win_free"]),
            ),
            _ => {}
        }
        let state = &mut self.windows[usize::from(window)];
        match call {
            Query::Free => state.exists = false,
            Query::Base | Query::Misalignment(_) => facts.add(Key::Attribute, "base"),
            Query::Size => facts.add(Key::Attribute, "size"),
            Query::DispUnit => facts.add(Key::Attribute, "disp_unit"),
            Query::Flavor => facts.add(Key::Attribute, "create_flavor"),
            Query::Model => facts.add(Key::Attribute, "model"),
            Query::Attr(_) | Query::Deleted => facts.add(Key::Attribute, "user"),
            Query::Errhandler | Query::CallErrhandler => {
                facts.set(Key::Errhandler, state.errhandler)
            }
            Query::TestOnce => join_epoch(facts, &state.post.opening),
            _ => {}
        }
    }
}
