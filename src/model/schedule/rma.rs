//! The calls that move data (12.3).

use super::{Open, Scheduler, broken};
use crate::base::error::{Error, Result};
use crate::model::access::{Effect, Guard};
use crate::model::clock::{Agent, Stamp};
use crate::program::layout::Layout;
use crate::wire::instruction::{Call, Flavor, Operand, PROC_NULL, RequestId, Rma, Target, TypeRef};
use crate::wire::types::{Family, Op, Type};

fn no_epoch() -> Error {
    broken(
        "12.5",
        "no epoch gives access to the target",
        "put it in an `epoch` block, or after `fence`, `start` or `lock`",
    )
}

fn effect(call: &Call) -> Effect {
    match call {
        Call::Put { .. } => Effect::Write,
        Call::Get { .. } => Effect::Read,
        _ => Effect::Atomic {
            op: call.op(),
            fetches: call.result().is_some(),
        },
    }
}

/// `elements` are the predefined types on all sides of the call.
fn check_atomic(rma: &Rma, elements: &[Type]) -> Result<()> {
    let single = matches!(
        rma.call,
        Call::FetchAndOp { .. } | Call::CompareAndSwap { .. }
    );
    if single
        && (rma.target.count != 1
            || !matches!(rma.target.datatype, TypeRef::Basic(_))
            || rma.request.is_some()
            || rma.large)
    {
        return Err(broken(
            "12.3.4",
            "this call takes one element of a predefined type, and has no other form",
            "use `get_accumulate`",
        ));
    }
    if matches!(rma.call, Call::Accumulate { op: Op::NoOp, .. }) {
        return Err(broken(
            "12.3.4",
            "`no_op` is only for calls that fetch",
            "use `get_accumulate`",
        ));
    }
    let Some(element) = elements.first().copied() else {
        return Ok(());
    };
    if elements.iter().any(|&other| other != element) {
        return Err(broken(
            "12.3.4",
            "an accumulate takes elements of one type",
            "drop `type` from the layout's fields",
        ));
    }
    let swappable = matches!(
        element.family(),
        Family::CInteger | Family::OtherInteger | Family::Logical | Family::Byte
    );
    match rma.call.op() {
        Some(op) if !op.takes(element) => Err(broken(
            "6.9.2",
            format!("`{}` is not defined on `{}`", op.name(), element.name()),
            "choose another op or type, or `exclude` the pair",
        )),
        None if !swappable => Err(broken(
            "12.3.4",
            format!("compare-and-swap does not take `{}`", element.name()),
            "use an integer type",
        )),
        _ => Ok(()),
    }
}

impl Scheduler<'_> {
    /// The predefined types that a datatype is built from.
    fn ingredients(&self, rank: usize, datatype: TypeRef) -> Vec<Type> {
        match datatype {
            TypeRef::Null => Vec::new(),
            TypeRef::Basic(element) => vec![element],
            TypeRef::Derived(id) => {
                let mut derived = self.program.ranks[rank].datatypes[id as usize].clone();
                (derived.parts_mut().into_iter())
                    .flat_map(|part| self.ingredients(rank, *part))
                    .collect()
            }
        }
    }

    pub(super) fn layout(&self, rank: usize, datatype: TypeRef, count: i64) -> Result<Layout> {
        match datatype {
            TypeRef::Null => Err(broken(
                "12.3",
                "the datatype is null",
                "use it only in a step with `fails`",
            )),
            TypeRef::Derived(id) if self.freed_datatypes.contains(&(rank, id)) => Err(broken(
                "5.1.9",
                "the datatype is freed",
                "drop `free_layouts`",
            )),
            _ => self.layouts[rank].repeated(datatype, count),
        }
    }

    fn operand(
        &mut self,
        agent: Agent,
        operand: Operand,
        target: (&Layout, i32),
        effect: Effect,
    ) -> Result<Option<usize>> {
        let mut layout = self.layout(self.rank(agent), operand.datatype, operand.count)?;
        if effect == Effect::Write && layout.overlaps_itself() {
            return Err(broken(
                "12.3.2",
                "the result's layout overlaps itself",
                "give each element a place of its own",
            ));
        }
        // As in a receive, the buffer that is filled may be the longer one.
        if effect == Effect::Write && layout.elements() > target.0.elements() {
            layout = layout.first(target.0.elements());
        }
        if layout.runs != target.0.runs && layout.signature() != target.0.signature() {
            return Err(broken(
                "12.3.1",
                "the origin and the target hold different elements",
                "give both sides the same types of elements, and the receiving one at least as many",
            ));
        }
        match operand.place {
            _ if layout.runs.is_empty() => Ok(None),
            None => Err(broken(
                "12.3",
                "the buffer is null, and the count is not 0",
                "use `count: 0`",
            )),
            Some(_) if target.1 == PROC_NULL => Ok(None),
            Some(place) => self.touch(agent, place, &layout.runs, effect).map(Some),
        }
    }

    pub(super) fn rma(&mut self, agent: Agent, rma: &Rma) -> Result<()> {
        let (rank, target, effect) = (self.rank(agent), &rma.target, effect(&rma.call));
        let layout = self.layout(rank, target.datatype, target.count)?;
        if matches!(effect, Effect::Atomic { .. }) {
            let mut elements = Vec::from_iter(layout.runs.iter().map(|run| run.element));
            // A call that moves nothing must still name types that its op takes.
            if elements.is_empty() {
                let operands = rma.call.origin().into_iter().chain(rma.call.result());
                elements = (operands.map(|operand| operand.datatype))
                    .chain([target.datatype])
                    .flat_map(|datatype| self.ingredients(rank, datatype))
                    .collect();
            }
            check_atomic(rma, &elements)?;
        }
        if effect != Effect::Read && layout.overlaps_itself() {
            return Err(broken(
                "12.3.1",
                "the target's layout overlaps itself",
                "give each element a place of its own",
            ));
        }
        self.check_absolute(rank, rma)?;
        let layout = self.filled(rank, rma, layout)?;
        let compare = match rma.call {
            Call::CompareAndSwap { compare, .. } => Some(compare),
            _ => None,
        };
        let mut at_origin = Vec::new();
        for source in rma.call.origin().into_iter().chain(compare) {
            at_origin.extend(self.operand(agent, source, (&layout, target.rank), Effect::Read)?);
        }
        let at_target = self.reach(agent, target, &layout, effect)?;
        if let Some(result) = rma.call.result() {
            at_origin.extend(self.operand(agent, result, (&layout, target.rank), Effect::Write)?);
        }
        at_origin.extend(at_target.filter(|_| !effect.writes()));
        let call = Open {
            target: target.rank,
            issued: self.exit(agent).at,
            at_origin,
            at_target,
        };
        if let Some(request) = rma.request {
            if self.part(rank, target.window).passive.held.is_empty() {
                return Err(broken(
                    "12.3.5",
                    "a request-based call needs a passive epoch",
                    "use `lock` or `lock_all`",
                ));
            }
            if self
                .requests
                .insert((rank, request), call.clone())
                .is_some()
            {
                return Err(broken(
                    "12.3.5",
                    "its request is still in use",
                    "`await` it first",
                ));
            }
        }
        if target.rank != PROC_NULL {
            self.part_mut(rank, target.window).open.push(call);
        }
        Ok(())
    }

    /// The standard forbids it, though on a dynamic window most MPIs take it.
    fn check_absolute(&self, rank: usize, rma: &Rma) -> Result<()> {
        let flavor = self.program.ranks[rank].windows[usize::from(rma.target.window)].flavor;
        match rma.absolute.target && !(flavor == Flavor::Dynamic && self.program.literal) {
            true => Err(broken(
                "12.3.1",
                "the target's datatype may hold no addresses",
                "leave `target` out of `absolute`, or use a dynamic window in an advisory case",
            )),
            false => Ok(()),
        }
    }

    /// The part of the target that a shorter origin fills. All of it must lie in the window.
    fn filled(&self, rank: usize, rma: &Rma, whole: Layout) -> Result<Layout> {
        let (Call::Put { origin } | Call::Accumulate { origin, .. }) = rma.call else {
            return Ok(whole);
        };
        let target = &rma.target;
        if (origin.datatype, origin.count) == (target.datatype, target.count) {
            return Ok(whole);
        }
        let sent = self.layout(rank, origin.datatype, origin.count)?.elements();
        if sent >= whole.elements() {
            return Ok(whole);
        }
        if target.rank != PROC_NULL {
            self.locate(
                self.member(rank, target.window, target.rank)?,
                target,
                &whole,
            )?;
        }
        Ok(whole.first(sent))
    }

    /// The access at the target, if any byte moves.
    pub(super) fn reach(
        &mut self,
        agent: Agent,
        target: &Target,
        layout: &Layout,
        effect: Effect,
    ) -> Result<Option<usize>> {
        let (rank, window) = (self.rank(agent), target.window);
        if target.rank == PROC_NULL {
            let part = self.part_mut(rank, window);
            part.active.fenced_out |= part.active.fence.is_some();
            return match part.active.fenced_out
                || part.active.started.is_some()
                || !part.passive.held.is_empty()
            {
                true => Ok(None),
                false => Err(no_epoch()),
            };
        }
        let owner = self.member(rank, window, target.rank)?;
        let (gate, guard) = self.admit(agent, target, owner, effect)?;
        if layout.runs.is_empty() {
            return Ok(None);
        }
        let offset = self.locate(owner, target, layout)?;
        let misaligned = |run: &crate::program::layout::Run| {
            (offset + run.offset) % run.element.alignment() as i64 != 0
        };
        if matches!(effect, Effect::Atomic { .. }) && layout.runs.iter().any(misaligned) {
            return Err(Error::new("an atomic update of a misaligned element is not portable")
                .note("the standard does not speak of alignment here; this rule is Fencepost's own")
                .help("move `at` to a multiple of the type's size"));
        }
        let index = self.add_access(
            agent,
            (self.window_block(owner, window), Some(window)),
            offset,
            &layout.runs,
            effect,
        );
        let hints = self.part(rank, window).hints;
        let access = &mut self.trace.accesses[index];
        access.start = self.trace.clocks.join(access.start, gate);
        (access.remote, access.guard, access.hints) = (true, guard, hints);
        Ok(Some(index))
    }

    /// What must be over before the call can land, and the lock that it holds.
    fn admit(
        &mut self,
        agent: Agent,
        target: &Target,
        owner: usize,
        effect: Effect,
    ) -> Result<(Stamp, Option<Guard>)> {
        let (rank, window) = (self.rank(agent), target.window);
        if let Some(epoch) = self.epoch_on(rank, window, owner) {
            let guard = Guard {
                section: self.mutexes.held_by(rank),
                ..self.guard(epoch)
            };
            return Ok((self.epochs[epoch].asked, Some(guard)));
        }
        let part = self.part(rank, window);
        let gate = match (
            &part.active.started,
            part.active.fence,
            self.part(owner, window).active.fence,
        ) {
            (Some(targets), ..) => {
                targets
                    .iter()
                    .find(|(to, _)| *to == owner)
                    .ok_or_else(no_epoch)?
                    .1
            }
            (None, Some(_), Some(gate)) => {
                self.check_unlocked(owner, window, gate.stamp)?;
                self.part_mut(rank, window).active.fenced_out = true;
                self.part_mut(owner, window).active.fenced_in = true;
                gate
            }
            _ => return Err(no_epoch()),
        };
        if gate.asserts.noput && effect.writes() {
            return Err(broken(
                "12.5.5",
                "the target asserted `noput`",
                "drop the assertion",
            )
            .note(format!("that is {}", self.mention(gate.stamp.at))));
        }
        Ok((gate.stamp, None))
    }

    /// The offset of the call's displacement in the target's block.
    pub(super) fn locate(&self, owner: usize, target: &Target, layout: &Layout) -> Result<i64> {
        let window = &self.program.ranks[owner].windows[usize::from(target.window)];
        let bytes = target
            .disp
            .saturating_mul(window.disp_unit)
            .clamp(-1 << 60, 1 << 60);
        let offset = window.base as i64 + bytes - window.unused as i64;
        let span = layout.span();
        let holds = |start: usize, len: usize| {
            target.disp >= 0
                && offset + span.start >= start as i64
                && offset + span.end <= (start + len) as i64
        };
        if window.flavor == Flavor::Dynamic {
            let mut regions = self.part(owner, target.window).regions.iter();
            return match regions.any(|&(start, len, optional)| !optional && holds(start, len)) {
                true => Ok(offset),
                false => Err(broken(
                    "12.2.4",
                    "it does not lie in one region that is sure to be attached",
                    "`attach` the region, then add a `barrier`",
                )),
            };
        }
        // Guard bytes inside a window are not for cases to use.
        let contents = &self.program.contents[owner][usize::from(target.window)];
        match holds(contents.start, contents.len()) {
            true => Ok(offset),
            false => Err(broken(
                "12.3.1",
                format!("it reaches outside the window of rank {}", target.rank),
                "lower `at` or `count`, or raise the window's `count`",
            )),
        }
    }

    pub(super) fn complete_requests(&mut self, agent: Agent, requests: &[RequestId]) -> Result<()> {
        for &request in requests {
            let call = (self.requests.remove(&(self.rank(agent), request))).ok_or_else(|| {
                broken(
                    "12.3.5",
                    "there is no such open request",
                    "await each request once",
                )
            })?;
            self.wait_under_lock(agent, call.at_target)?;
            self.finish(call.at_origin, self.exit(agent).at);
        }
        Ok(())
    }
}
