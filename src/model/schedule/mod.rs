//! Runs a program in the abstract, as if every call that may block did, and checks each call.

mod active;
mod collective;
mod local;
mod mutex;
mod nesting;
mod passive;
mod poll;
mod rma;
mod threads;

use super::access::{self, Event, Hints, Trace};
use super::clock::{Agent, Clocks, Point, Stamp};
use super::describe;
use super::overlap::Copies;
use crate::base::error::{Error, Result};
use crate::program::layout::Layouts;
use crate::program::{Group, Program};
use crate::wire::instruction::{Instruction, Manage, Query, RequestId, Synchronize, WindowId};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

/// A thread of a rank.
struct Thread {
    rank: usize,
    left: Range<usize>,
    now: Stamp,
    forked: bool,
}

/// An RMA call that is not yet complete everywhere.
#[derive(Clone)]
struct Open {
    target: i32,
    issued: Point,
    /// What is done once the call is complete at the origin.
    at_origin: Vec<usize>,
    at_target: Option<usize>,
}

/// One rank's view of one window.
struct Part {
    group: Group,
    exists: bool,
    hints: Hints,
    /// Calls not yet complete at the origin, and those complete only there.
    open: Vec<Open>,
    sent: Vec<Open>,
    /// Stores that are not yet in the public copy.
    stores: Vec<usize>,
    /// When each thread last brought others' updates into the private copy.
    refreshed: Vec<Stamp>,
    /// Offset, length, and whether the MPI may have refused it.
    regions: Vec<(usize, usize, bool)>,
    active: active::State,
    passive: passive::State,
}

struct Scheduler<'a> {
    program: &'a Program,
    trace: Trace,
    first_blocks: Vec<usize>,
    layouts: Vec<Layouts>,
    /// A rank's main thread is the agent of its number; forked ones follow, `lanes` to a rank.
    threads: Vec<Thread>,
    lanes: usize,
    parts: Vec<Vec<Part>>,
    epochs: Vec<passive::Epoch>,
    /// For each `nesting::Timing`.
    lock_orders: [nesting::Orders; 2],
    mutexes: mutex::State,
    /// By rank and request.
    requests: FxHashMap<(usize, RequestId), Open>,
    /// For each rank and thing, the last call of each kind that a forked thread made.
    claims: FxHashMap<(usize, threads::Subject), Vec<(threads::Claim, Point)>>,
    freed_datatypes: FxHashSet<(usize, u32)>,
    freed_comms: FxHashSet<(usize, u16)>,
}

/// Whether an instruction ran, or must wait for another rank.
#[derive(PartialEq)]
enum Progress {
    Ran,
    Blocked,
}

pub fn trace(program: &Program) -> Result<Trace> {
    let mut scheduler = Scheduler::new(program)?;
    loop {
        let before = scheduler.trace.events.len();
        for agent in 0..scheduler.threads.len() as Agent {
            while scheduler.advance(agent)? == Progress::Ran {}
        }
        if scheduler.trace.events.len() == before && !scheduler.wake_a_poll()? {
            scheduler.check_end()?;
            return Ok(scheduler.trace);
        }
    }
}

fn broken(rule: &str, message: impl AsRef<str>, help: &str) -> Error {
    Error::new(format!("{} (MPI §{rule})", message.as_ref())).help(help)
}

impl<'a> Scheduler<'a> {
    fn new(program: &'a Program) -> Result<Self> {
        let ranks = program.ranks.len();
        let forks = (program
            .ranks
            .iter()
            .filter(|_| program.requirements.threads))
        .flat_map(|rank| &rank.instructions);
        let lanes: usize = forks
            .map(|instruction| match instruction {
                Instruction::Fork(lengths) => lengths.len(),
                _ => 0,
            })
            .max()
            .unwrap_or(0);
        let thread = |agent: usize| Thread {
            rank: if agent < ranks {
                agent
            } else {
                (agent - ranks) / lanes
            },
            left: 0..program
                .ranks
                .get(agent)
                .map_or(0, |rank| rank.instructions.len()),
            now: Stamp::first(agent as Agent),
            forked: false,
        };
        let parts_of = |rank: usize| -> Vec<Part> {
            (program.ranks[rank].windows.iter())
                .map(|window| Part {
                    group: program.group(window.comm, rank),
                    exists: false,
                    hints: Hints::DEFAULT,
                    open: Vec::new(),
                    sent: Vec::new(),
                    stores: Vec::new(),
                    refreshed: vec![Stamp::first(rank as Agent)],
                    regions: Vec::new(),
                    active: active::State::default(),
                    passive: passive::State::default(),
                })
                .collect()
        };
        let (blocks, first_blocks) = access::blocks(program);
        let instructions: usize = program
            .ranks
            .iter()
            .map(|rank| rank.instructions.len())
            .sum();
        Ok(Self {
            program,
            trace: Trace {
                blocks,
                events: Vec::with_capacity(instructions),
                accesses: Vec::with_capacity(instructions),
                runs: Vec::with_capacity(instructions),
                clocks: Clocks::new(ranks * (1 + lanes)),
                wakeups: Vec::new(),
                copies: (0..ranks)
                    .flat_map(|rank| program.overlapping().map(move |window| (rank, window)))
                    .map(|part| (part, Copies::default()))
                    .collect(),
            },
            first_blocks,
            layouts: (program
                .ranks
                .iter()
                .map(|rank| Layouts::of(&rank.datatypes)))
            .collect::<Result<_>>()?,
            threads: (0..ranks * (1 + lanes)).map(thread).collect(),
            lanes,
            parts: (0..ranks).map(parts_of).collect(),
            epochs: Vec::new(),
            lock_orders: Default::default(),
            mutexes: mutex::State::default(),
            requests: FxHashMap::default(),
            claims: FxHashMap::default(),
            freed_datatypes: FxHashSet::default(),
            freed_comms: FxHashSet::default(),
        })
    }

    fn rank(&self, agent: Agent) -> usize {
        self.threads[agent as usize].rank
    }

    /// The main one first.
    fn threads_of(&self, rank: usize) -> impl Iterator<Item = Agent> + use<> {
        let first = self.program.ranks.len() + rank * self.lanes;
        (std::iter::once(rank).chain(first..first + self.lanes)).map(|thread| thread as Agent)
    }

    fn next(&self, agent: Agent) -> Option<&'a Instruction> {
        let thread = &self.threads[agent as usize];
        (!thread.left.is_empty())
            .then(|| &self.program.ranks[thread.rank].instructions[thread.left.start])
    }

    /// On entry to the agent's next instruction.
    fn entry(&self, agent: Agent) -> Stamp {
        let thread = &self.threads[agent as usize];
        thread.now.moved_to(Point::entry(agent, thread.left.start))
    }

    fn exit(&self, agent: Agent) -> Stamp {
        let thread = &self.threads[agent as usize];
        thread.now.moved_to(Point::exit(agent, thread.left.start))
    }

    fn learn(&mut self, agent: Agent, other: Stamp) {
        let now = &mut self.threads[agent as usize].now;
        *now = self.trace.clocks.join(*now, other);
    }

    fn part(&self, rank: usize, window: WindowId) -> &Part {
        &self.parts[rank][usize::from(window)]
    }

    fn part_mut(&mut self, rank: usize, window: WindowId) -> &mut Part {
        &mut self.parts[rank][usize::from(window)]
    }

    /// The test's rank that has this rank in the window's communicator.
    fn member(&self, rank: usize, window: WindowId, local: i32) -> Result<usize> {
        let members = &self.part(rank, window).group.members;
        members.get(local as usize).copied().ok_or_else(|| {
            Error::new(format!(
                "there is no rank {local} in a window of {} ranks",
                members.len()
            ))
            .help("use `next` or `last`, or say with `ranks` how many the case needs")
        })
    }

    fn blame(&self, agent: Agent, error: Error) -> Error {
        let thread = &self.threads[agent as usize];
        describe::refusal(self.program, thread.rank, thread.left.start, error)
    }

    fn mention(&self, point: Point) -> String {
        describe::step(self.program, self.rank(point.agent), point.instruction())
    }

    /// Notes that the agent's next instruction ran, and made the accesses from `first_access` on.
    fn step_over(&mut self, agent: Agent, first_access: usize) {
        let thread = &mut self.threads[agent as usize];
        self.trace.events.push(Event {
            rank: thread.rank,
            instruction: thread.left.start,
            accesses: first_access..self.trace.accesses.len(),
        });
        thread.left.start += 1;
    }

    fn advance(&mut self, agent: Agent) -> Result<Progress> {
        let Some(instruction) = self.next(agent) else {
            return Ok(Progress::Blocked);
        };
        self.check_mutexes(agent, instruction)
            .map_err(|error| self.blame(agent, error))?;
        if let Instruction::Fork(lengths) = instruction {
            return Ok(self.fork(agent, lengths));
        }
        self.check_window_exists(agent, instruction)
            .map_err(|error| self.blame(agent, error))?;
        if collective::kind(instruction).is_some() {
            return self.meet(agent, instruction);
        }
        let first_access = self.trace.accesses.len();
        let progress = self
            .execute(agent, instruction)
            .map_err(|error| self.blame(agent, error))?;
        if progress == Progress::Ran {
            self.step_over(agent, first_access);
        }
        if matches!(instruction, Instruction::ExpectError(_)) {
            self.threads[agent as usize].left = 0..0;
        }
        Ok(progress)
    }

    fn check_window_exists(&self, agent: Agent, instruction: &Instruction) -> Result<()> {
        let (window, wanted) = match (instruction, instruction.window()) {
            (Instruction::Query(_, Query::Deleted), _)
            | (Instruction::Manage(_, Manage::Hold { .. } | Manage::Release { .. }), _)
            | (_, None) => return Ok(()),
            (Instruction::Manage(_, Manage::Create), Some(window)) => (window, false),
            (_, Some(window)) => (window, true),
        };
        match (self.part(self.rank(agent), window).exists, wanted) {
            (false, true) => Err(broken(
                "12.2",
                "the window does not exist here",
                "move the step between `create` and `free`",
            )),
            (true, false) => Err(broken(
                "12.2",
                "the window exists already",
                "`free` it first",
            )),
            _ => Ok(()),
        }
    }

    fn execute(&mut self, agent: Agent, instruction: &Instruction) -> Result<Progress> {
        self.check_threads(agent, instruction)?;
        let rank = self.rank(agent);
        match *instruction {
            Instruction::Rma(ref rma) => self.rma(agent, rma)?,
            Instruction::Synchronize(window, ref call) => {
                return self.synchronize(agent, window, call);
            }
            Instruction::Manage(
                window,
                Manage::Attach {
                    offset,
                    len,
                    optional,
                },
            ) => self.attach(agent, window, offset, len, optional)?,
            Instruction::Manage(window, Manage::Detach { offset }) => {
                self.detach(agent, window, offset)?
            }
            Instruction::Query(window, Query::TestOnce) => self.test_once(agent, window)?,
            Instruction::Await(ref requests, _) => self.complete_requests(agent, requests)?,
            Instruction::Poll { target, local, .. } => {
                return self.begin_poll(agent, target, local);
            }
            Instruction::Enter(ref mutex) => self.enter(agent, mutex)?,
            Instruction::Leave(_) => self.leave(agent)?,
            Instruction::Send(_) => return Ok(Progress::Blocked),
            Instruction::Receive(sender) => return Ok(self.receive(agent, sender)),
            Instruction::FreeDatatype(id) => _ = self.freed_datatypes.insert((rank, id)),
            Instruction::FreeComm(id) => _ = self.freed_comms.insert((rank, id)),
            _ => self.local(agent, instruction)?,
        }
        Ok(Progress::Ran)
    }

    fn synchronize(
        &mut self,
        agent: Agent,
        window: WindowId,
        call: &Synchronize,
    ) -> Result<Progress> {
        if call.asserts().invalid {
            return Err(broken(
                "12.5.5",
                "this is no assertion",
                "use it only in a step with `fails`",
            ));
        }
        match *call {
            Synchronize::Post(ref group, asserts) => self.post(agent, window, group, asserts)?,
            Synchronize::Start(ref group, asserts) => {
                return self.start(agent, window, group, asserts);
            }
            Synchronize::Complete => self.complete(agent, window)?,
            Synchronize::Wait | Synchronize::Test => return self.wait(agent, window),
            Synchronize::Lock(target, mode, asserts) => {
                return self.lock(agent, window, Some((target, mode)), asserts);
            }
            Synchronize::LockAll(asserts) => return self.lock(agent, window, None, asserts),
            Synchronize::Unlock(target) => self.unlock(agent, window, Some(target))?,
            Synchronize::UnlockAll => self.unlock(agent, window, None)?,
            Synchronize::Flush(target) => self.flush(agent, window, target, true)?,
            Synchronize::FlushLocal(target) => self.flush(agent, window, target, false)?,
            Synchronize::Sync => self.sync(agent, window)?,
            Synchronize::Fence(_) => unreachable!("a fence is collective"),
        }
        Ok(Progress::Ran)
    }

    /// Starts the threads; once they have all ended, joins them.
    fn fork(&mut self, agent: Agent, lengths: &[u32]) -> Progress {
        let first = self.program.ranks.len() + self.rank(agent) * self.lanes;
        let lanes = first..first + lengths.len();
        if !self.threads[agent as usize].forked {
            let mut next = self.threads[agent as usize].left.start + 1;
            for (lane, &len) in lanes.clone().zip(lengths) {
                self.learn(lane as Agent, self.entry(agent));
                self.threads[lane].left = next..next + len as usize;
                next += len as usize;
            }
            self.step_over(agent, self.trace.accesses.len());
            self.threads[agent as usize].left.start -= 1;
            self.threads[agent as usize].forked = true;
        }
        if lanes
            .clone()
            .any(|lane| !self.threads[lane].left.is_empty())
        {
            return Progress::Blocked;
        }
        for lane in lanes {
            self.learn(agent, self.entry(lane as Agent));
        }
        let thread = &mut self.threads[agent as usize];
        thread.left.start += 1 + lengths.iter().sum::<u32>() as usize;
        thread.forked = false;
        Progress::Ran
    }

    fn finish(&mut self, accesses: impl IntoIterator<Item = usize>, at: Point) {
        for index in accesses {
            let access = &mut self.trace.accesses[index];
            if access.done == Point::NEVER {
                access.done = at;
            }
        }
    }

    fn check_end(&self) -> Result<()> {
        let mut waiting = (0..self.threads.len() as Agent)
            .filter(|&agent| self.next(agent).is_some() && !self.threads[agent as usize].forked);
        if let Some(first) = waiting.next() {
            let error = broken(
                "12.7.3",
                "this step can wait for ever",
                "give each collective, `send`, `post`, `start` and `lock` its partner, in the same order on all ranks",
            );
            let error = (waiting.take(4)).fold(error, |error, other| {
                error.note(format!(
                    "also waiting: {}",
                    self.mention(self.entry(other).at)
                ))
            });
            return Err(self.blame(first, error));
        }
        let unawaited = self.requests.iter().filter(|_| !self.program.misuses_mpi());
        match unawaited
            .map(|(&(rank, _), call)| (rank, call.issued.instruction()))
            .min()
        {
            Some((rank, instruction)) => {
                let error = broken(
                    "12.3.5",
                    "its request is never completed",
                    "add `await: all`",
                );
                Err(describe::refusal(self.program, rank, instruction, error))
            }
            None => Ok(()),
        }
    }
}
