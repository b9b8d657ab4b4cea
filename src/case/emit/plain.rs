//! The steps that move no data.

use super::Emitter;
use crate::base::error::{Error, Result};
use crate::case::ranks::Ranks;
use crate::case::step::{Action, Aimed, Step};
use crate::program::{Group, OpenWindow};
use crate::wire::instruction::{
    Algorithm, Await, ELEMENT_CELLS, Flavor, Instruction, MUTEX_CELLS, Manage, Mutex, Query,
    RequestId, Synchronize, TypeRef, WindowId,
};
use crate::wire::types::Type;

/// A rank that stays long in one instruction is taken to hang, and a window can be slow to make.
fn batches(windows: u32) -> impl Iterator<Item = u32> {
    const BATCH: u32 = 16;
    (0..windows)
        .step_by(BATCH as usize)
        .map(move |done| (windows - done).min(BATCH))
}

fn mutex(
    window: &OpenWindow,
    algorithm: Algorithm,
    home: usize,
    group: &Group,
    entry: usize,
) -> Result<Box<Mutex>> {
    let (me, ranks, element) = (group.me, group.members.len(), entry * ELEMENT_CELLS);
    let (plan, extent) = (&window.plan, Type::Int32.extent());
    let unit = plan.disp_unit(0);
    if plan.element != Type::Int32
        || !extent.is_multiple_of(unit)
        || (0..ranks).any(|rank| plan.disp_unit(rank) != unit)
    {
        return Err(
            Error::new("a mutex needs a window of `int32` in plain units")
                .help("drop its `type` and `disp_unit`"),
        );
    }
    let cells = |rank: usize| match algorithm {
        Algorithm::List if rank == me => plan.count(rank).max(element + ELEMENT_CELLS),
        Algorithm::List => plan.count(rank).max(ELEMENT_CELLS),
        _ => MUTEX_CELLS,
    };
    let int32 = TypeRef::Basic(Type::Int32);
    let part = |rank: usize| window.target(rank as i32, 0, cells(rank) as i64, int32);
    Ok(Box::new(Mutex {
        algorithm,
        home,
        me,
        parts: (0..ranks).map(part).collect(),
        stride: (extent / unit) as i64,
        element,
    }))
}

impl<'a> Emitter<'a> {
    pub(super) fn releases(&mut self, rank: usize, window: usize) -> Vec<Instruction> {
        let release = |count| Instruction::Manage(window as WindowId, Manage::Release { count });
        batches(self.ranks[rank].spares.remove(&window).unwrap_or(0))
            .map(release)
            .collect()
    }

    pub(super) fn plain(&mut self, step: &'a Step, ranks: &[usize]) -> Result<()> {
        match step.action {
            Action::Expect(ref entries) => entries
                .iter()
                .try_for_each(|(name, value)| self.expect(ranks, name, value)),
            Action::Create { .. } | Action::Free if step.fails.is_empty() => {
                if (ranks.len() < self.ranks.len() && !self.in_thread)
                    || matches!(step.action, Action::Create { size, disp_unit } if size.or(disp_unit).is_some())
                {
                    return Err(Error::new(
                        "all ranks create and free a window, as it is declared",
                    )
                    .help("drop `by`, `size` and `disp_unit`"));
                }
                let (window, creates) = (
                    &self.windows[step.window].window,
                    !matches!(step.action, Action::Free),
                );
                let (rank, local) = (ranks[0], self.groups[step.window][ranks[0]].me);
                // A thread has no barrier, so the case must order the others' calls itself.
                match (creates, self.in_thread) {
                    (true, false) => self.builder.create(window),
                    (true, true) => self.builder.create_part(window, rank, local),
                    (false, false) => self.free(step.window, false),
                    (false, true) => self.builder.close_part(window, rank, local),
                }
                self.exists[step.window] = creates;
                Ok(())
            }
            _ => ranks.iter().try_for_each(|&rank| self.on_rank(step, rank)),
        }
    }

    /// Checks a window's bytes and frees it. A created one can show that `MPI_Win_free` alone waits.
    pub(super) fn free(&mut self, index: usize, at_the_end: bool) {
        let window = &self.windows[index].window;
        if window.plan.flavor == Flavor::Create
            && !at_the_end
            && window.plan.over.is_none()
            && !window.plan.info.iter().any(|hint| hint.0 == "no_locks")
        {
            for (rank, Group { me, .. }) in self.groups[index].iter().enumerate() {
                let (place, len) = window.block(*me);
                self.builder
                    .push(rank, Instruction::Query(window.id, Query::Free));
                self.builder.observe(rank, place, len, window.plan.element);
            }
        } else {
            self.builder.close(window);
        }
        if self.has_attributes[index] {
            self.builder
                .push_all(Instruction::Query(window.id, Query::Deleted));
        }
        self.exists[index] = false;
    }

    fn on_rank(&mut self, step: &'a Step, rank: usize) -> Result<()> {
        let (window, Group { members, me }): (&OpenWindow, &Group) = (
            &self.windows[step.window].window,
            &self.groups[step.window][rank],
        );
        let (id, resolve) = (window.id, |ranks: &Ranks| ranks.resolve(*me, members.len()));
        let sync = |call: Synchronize| Instruction::Synchronize(id, call);
        let calls: Vec<Instruction> = match step.action {
            Action::Synchronize(ref call) => vec![sync(call.clone())],
            Action::Post(ref group, asserts) => {
                vec![sync(Synchronize::Post(resolve(group)?.to_vec(), asserts))]
            }
            Action::Start(ref group, asserts) => {
                vec![sync(Synchronize::Start(resolve(group)?.to_vec(), asserts))]
            }
            Action::Aimed(call, ref targets) => (resolve(targets)?.into_iter())
                .map(|target| match call {
                    Aimed::Lock(mode, asserts) => sync(Synchronize::Lock(target, mode, asserts)),
                    Aimed::Unlock => sync(Synchronize::Unlock(target)),
                    Aimed::Flush => sync(Synchronize::Flush(Some(target))),
                    Aimed::FlushLocal => sync(Synchronize::FlushLocal(Some(target))),
                    Aimed::SharedQuery { large } => Instruction::Query(
                        id,
                        Query::Shared {
                            rank: target,
                            large,
                        },
                    ),
                })
                .collect(),
            Action::Barrier => vec![Instruction::Barrier],
            Action::Send(ref peers) | Action::Receive(ref peers) => {
                let message = match step.action {
                    Action::Send(_) => Instruction::Send,
                    _ => Instruction::Receive,
                };
                let peer = |local: i32| match members.get(local as usize) {
                    Some(&peer) => Ok(message(peer as u32)),
                    None => {
                        Err(Error::new("a message needs a rank of the window").help("name one"))
                    }
                };
                resolve(peers)?
                    .into_iter()
                    .map(peer)
                    .collect::<Result<_>>()?
            }
            Action::Pause(microseconds) => vec![Instruction::Pause { microseconds }],
            Action::Until {
                ref from,
                at,
                ref equals,
                local,
            } => (resolve(from)?.into_iter())
                .map(|owner| Instruction::Poll {
                    target: window.target(owner, at, 1, TypeRef::Basic(window.plan.element)),
                    until: equals.clone(),
                    local,
                })
                .collect(),
            Action::Enter(algorithm, home) => {
                let entries = self.ranks[rank].entries.entry(step.window).or_default();
                *entries += 1;
                let group = &self.groups[step.window][rank];
                let mutex = mutex(window, algorithm, home, group, *entries)?;
                self.ranks[rank].mutex = Some(mutex.clone());
                vec![Instruction::Enter(mutex)]
            }
            Action::Leave => {
                let mutex = self.ranks[rank].mutex.take().ok_or_else(|| {
                    Error::new("the rank holds no mutex here").help("`enter` one first")
                })?;
                vec![Instruction::Leave(mutex)]
            }
            Action::Queries(ref queries) => queries
                .iter()
                .map(|query| Instruction::Query(id, query.clone()))
                .collect(),
            Action::Manage(
                ref call @ (Manage::SetAttr { .. }
                | Manage::DeleteAttr { .. }
                | Manage::FreeKey { .. }),
            ) => {
                self.has_attributes[step.window] = true;
                // Threads share the log of callbacks, which is read after them.
                let log = (!self.in_thread).then_some(Instruction::Query(id, Query::Deleted));
                [Instruction::Manage(id, call.clone())]
                    .into_iter()
                    .chain(log)
                    .collect()
            }
            Action::Hold { count, optional } => {
                let spares = self.ranks[rank].spares.entry(step.window).or_default();
                *spares = spares.saturating_add(count);
                let hold = |count| Instruction::Manage(id, Manage::Hold { count, optional });
                batches(count).map(hold).collect()
            }
            Action::Release => self.releases(rank, step.window),
            Action::Manage(ref call) => vec![Instruction::Manage(id, call.clone())],
            Action::Regions {
                ref starts,
                len,
                optional,
            } => (starts.iter().map(|&at| window.place(*me, at).offset))
                .map(|offset| {
                    Instruction::Manage(
                        id,
                        len.map_or(Manage::Detach { offset }, |len| Manage::Attach {
                            offset,
                            len,
                            optional,
                        }),
                    )
                })
                .collect(),
            Action::Create { size, disp_unit } => {
                let own = &mut self.builder.program().ranks[rank].windows[step.window];
                (own.size, own.disp_unit) =
                    (size.unwrap_or(own.size), disp_unit.unwrap_or(own.disp_unit));
                vec![Instruction::Manage(id, Manage::Create)]
            }
            Action::Free => vec![Instruction::Query(id, Query::Free)],
            Action::FreeComm => {
                let comm = self.builder.program().ranks[rank].windows[step.window].comm;
                vec![Instruction::FreeComm(comm)]
            }
            Action::Await(ref names, how) => {
                return self.await_requests(rank, names.as_deref(), how);
            }
            Action::Add(ref entries) => {
                return entries
                    .iter()
                    .try_for_each(|(name, value)| self.add(rank, name, value));
            }
            Action::Scribble(ref names) => {
                return names.iter().try_for_each(|name| {
                    self.named(rank, name)
                        .map(|buffer| self.scribble(rank, buffer))
                });
            }
            Action::Transfer(_)
            | Action::Expect(_)
            | Action::Repeat(..)
            | Action::Soak(..)
            | Action::Threads(_)
            | Action::Epoch(..) => unreachable!("it is not a step of one rank"),
        };
        calls
            .into_iter()
            .for_each(|call| self.call(step, rank, call));
        Ok(())
    }

    pub(super) fn await_requests(
        &mut self,
        rank: usize,
        names: Option<&[String]>,
        how: Await,
    ) -> Result<()> {
        let open: &mut Vec<(&str, RequestId)> = &mut self.ranks[rank].requests;
        if let Some(name) = names
            .into_iter()
            .flatten()
            .find(|name| !open.iter().any(|request| request.0 == *name))
        {
            return Err(Error::unknown(
                "open request",
                name,
                open.iter()
                    .map(|request| request.0)
                    .filter(|name| !name.is_empty()),
            ));
        }
        let is_meant = |request: &mut (&str, RequestId)| {
            names.is_none_or(|names| names.iter().any(|name| name == request.0))
        };
        let requests: Vec<RequestId> = open
            .extract_if(.., is_meant)
            .map(|request| request.1)
            .collect();
        if !requests.is_empty() {
            self.builder
                .push(rank, Instruction::Await(requests.clone(), how));
            self.take_back(rank, |request| {
                request.is_some_and(|id| requests.binary_search(&id).is_ok())
            });
        }
        Ok(())
    }
}
