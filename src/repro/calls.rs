//! Each instruction as C.

use super::Writer;
use super::code::{Statement, cannot_run, count_to, only_if, wrong_if};
use super::names::Home;
use super::setup::array;
use super::types::{fields, type_name};
use crate::wire::instruction::{
    Algorithm, Asserts, Await, Call, Errhandler, Flavor, Instruction, LockMode, Manage, Mutex,
    Operand, PROC_NULL, Query, RequestId, Rma, Synchronize, Target, TypeRef, WindowId,
};
use crate::wire::types::Op;

const INVALID: &str = "(1 << 30)";

pub fn rank_name(rank: i32) -> String {
    if rank == PROC_NULL {
        "MPI_PROC_NULL".to_owned()
    } else {
        rank.to_string()
    }
}

fn op_name(op: Op) -> String {
    format!("MPI_{}", op.name().to_uppercase())
}

fn flags(asserts: Asserts) -> String {
    let all = [
        (asserts.nocheck, "MPI_MODE_NOCHECK"),
        (asserts.nostore, "MPI_MODE_NOSTORE"),
        (asserts.noput, "MPI_MODE_NOPUT"),
        (asserts.noprecede, "MPI_MODE_NOPRECEDE"),
        (asserts.nosucceed, "MPI_MODE_NOSUCCEED"),
        (asserts.invalid, INVALID),
    ];
    let set: Vec<&str> = all
        .into_iter()
        .filter_map(|(is_set, name)| is_set.then_some(name))
        .collect();
    if set.is_empty() {
        "0".to_owned()
    } else {
        set.join(" | ")
    }
}

pub fn handler_name(handler: Errhandler) -> &'static str {
    match handler {
        Errhandler::Fatal => "MPI_ERRORS_ARE_FATAL",
        Errhandler::Return => "MPI_ERRORS_RETURN",
        Errhandler::Abort => "MPI_ERRORS_ABORT",
        Errhandler::Custom => "handler",
    }
}

/// Until the call sets `done`.
fn poll(call: String) -> Statement {
    Statement::Block("for (int done = 0; !done;)".to_owned(), vec![call.into()])
}

impl Writer<'_> {
    pub(super) fn instruction(&mut self, instruction: &Instruction) {
        match *instruction {
            Instruction::Rma(ref rma) => self.rma(rma),
            Instruction::Synchronize(id, ref call) => self.synchronize(id, call),
            Instruction::Manage(id, ref call) => self.manage(id, call),
            Instruction::Query(id, ref query) => self.query(id, query),
            Instruction::Barrier => self.push("MPI_Barrier(MPI_COMM_WORLD);"),
            Instruction::Send(to) => self.push(format!(
                "MPI_Send(NULL, 0, MPI_BYTE, {to}, 0, MPI_COMM_WORLD);"
            )),
            Instruction::Receive(from) => self.push(format!(
                "MPI_Recv(NULL, 0, MPI_BYTE, {from}, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);"
            )),
            Instruction::NoteUsage => self.note_usage(),
            Instruction::Growth { turns } => self.check_growth(turns),
            Instruction::Await(ref requests, how) => self.complete(requests, how),
            Instruction::Poll {
                ref target,
                ref until,
                local,
            } => self.fetch_until(target, until, local),
            Instruction::Enter(ref mutex) => self.pass("enter", mutex),
            Instruction::Leave(ref mutex) => self.pass("leave", mutex),
            Instruction::FreeComm(id) => self.free_comm(id),
            Instruction::FreeDatatype(id) => self.free_datatype(id),
            Instruction::Fill {
                place,
                element,
                count,
                pattern,
                seed,
            } => self.fill(place, element, count, (pattern, seed)),
            Instruction::Write { place, ref bytes } => self.write(place, bytes),
            Instruction::Copy { from, to, len } => self.copy(from, to, len),
            Instruction::Compute {
                op,
                element,
                into,
                count,
                with,
                with_count,
            } => self.compute(op, element, (into, count), (with, with_count)),
            Instruction::Observe {
                place,
                len,
                element,
            } => self.observe(place, len, element),
            Instruction::Pause { microseconds } => self.push(format!("pause_for({microseconds});")),
            Instruction::Fork(_) | Instruction::ExpectError(_) => {
                unreachable!("they govern the instructions after them")
            }
        }
    }

    fn synchronize(&mut self, id: WindowId, call: &Synchronize) {
        let (win, asserts) = (self.win(id), flags(call.asserts()));
        let aimed = |name: &str, rank: Option<i32>| match rank {
            Some(rank) => format!("MPI_Win_{name}({}, {win});", rank_name(rank)),
            None => format!("MPI_Win_{name}_all({win});"),
        };
        let line = match *call {
            Synchronize::Fence(_) => format!("MPI_Win_fence({asserts}, {win});"),
            Synchronize::Post(ref ranks, _) => return self.with_group("post", id, ranks, &asserts),
            Synchronize::Start(ref ranks, _) => {
                return self.with_group("start", id, ranks, &asserts);
            }
            Synchronize::Complete => format!("MPI_Win_complete({win});"),
            Synchronize::Wait => format!("MPI_Win_wait({win});"),
            Synchronize::Test => return self.push(poll(format!("MPI_Win_test({win}, &done);"))),
            Synchronize::Lock(rank, mode, _) => {
                let mode = match mode {
                    LockMode::Shared => "MPI_LOCK_SHARED",
                    LockMode::Exclusive => "MPI_LOCK_EXCLUSIVE",
                    LockMode::Invalid => INVALID,
                };
                format!(
                    "MPI_Win_lock({mode}, {}, {asserts}, {win});",
                    rank_name(rank)
                )
            }
            Synchronize::LockAll(_) => format!("MPI_Win_lock_all({asserts}, {win});"),
            Synchronize::Unlock(rank) => aimed("unlock", Some(rank)),
            Synchronize::UnlockAll => aimed("unlock", None),
            Synchronize::Flush(rank) => aimed("flush", rank),
            Synchronize::FlushLocal(rank) => aimed("flush_local", rank),
            Synchronize::Sync => format!("MPI_Win_sync({win});"),
        };
        self.push(line);
    }

    fn with_group(&mut self, call: &str, id: WindowId, ranks: &[i32], asserts: &str) {
        let win = self.win(id);
        if ranks.is_empty() {
            return self.push(format!(
                "MPI_Win_{call}(MPI_GROUP_EMPTY, {asserts}, {win});"
            ));
        }
        let (members, group) = (self.members(id), self.local("MPI_Group", "group"));
        let (count, ranks) = (ranks.len(), array("int", ranks));
        let make = format!("MPI_Group_incl({members}, {count}, {ranks}, &{group});");
        if self.is_whole() || self.group.replace(make.clone()).as_ref() != Some(&make) {
            self.push(make);
        }
        self.push(format!("MPI_Win_{call}({group}, {asserts}, {win});"));
        if self.is_whole() {
            self.push(format!("MPI_Group_free(&{group});"));
        }
    }

    fn displacement(&mut self, target: &Target) -> String {
        let Target {
            window, rank, disp, ..
        } = *target;
        let is_a_rank = (0..self.program.ranks.len() as i32).contains(&rank);
        match self.window(window).flavor == Flavor::Dynamic && is_a_rank {
            true => format!("{}[{rank}] + {disp}", self.addresses(window)),
            false => disp.to_string(),
        }
    }

    /// Rank and displacement.
    fn aim(&mut self, target: &Target) -> String {
        format!("{}, {}", rank_name(target.rank), self.displacement(target))
    }

    fn address(&mut self, operand: &Operand) -> String {
        (operand.place).map_or("NULL".to_owned(), |place| self.pointer(place))
    }

    fn operand(&mut self, operand: &Operand, is_absolute: bool) -> String {
        let (pointer, datatype) = (self.address(operand), self.datatype(operand.datatype));
        if !is_absolute {
            return format!("{pointer}, {}, {datatype}", operand.count);
        }
        let address = self.local("MPI_Aint", "address");
        self.push(format!("MPI_Get_address({pointer}, &{address});"));
        format!(
            "MPI_BOTTOM, 1, {}",
            self.absolute_type(&address, operand.count, &datatype)
        )
    }

    fn request(&mut self, id: RequestId) -> String {
        self.names
            .one_of("MPI_Request", "request", id as usize, self.most.requests)
    }

    fn rma(&mut self, rma: &Rma) {
        let (aim, of) = (self.aim(&rma.target), self.datatype(rma.target.datatype));
        let (absolute, count) = (rma.absolute, rma.target.count);
        let there = if absolute.target {
            let (rank, address) = (rank_name(rma.target.rank), self.displacement(&rma.target));
            format!("{rank}, 0, 1, {}", self.absolute_type(&address, count, &of))
        } else {
            format!("{aim}, {count}, {of}")
        };
        let (name, mut arguments) = match &rma.call {
            Call::Put { origin } => ("Put", vec![self.operand(origin, absolute.origin), there]),
            Call::Get { result } => ("Get", vec![self.operand(result, absolute.result), there]),
            Call::Accumulate { origin, op } => (
                "Accumulate",
                vec![self.operand(origin, absolute.origin), there, op_name(*op)],
            ),
            Call::GetAccumulate { origin, result, op } => (
                "Get_accumulate",
                vec![
                    self.operand(origin, absolute.origin),
                    self.operand(result, absolute.result),
                    there,
                    op_name(*op),
                ],
            ),
            Call::FetchAndOp { origin, result, op } => (
                "Fetch_and_op",
                vec![
                    self.address(origin),
                    self.address(result),
                    of,
                    aim,
                    op_name(*op),
                ],
            ),
            Call::CompareAndSwap {
                origin,
                compare,
                result,
            } => {
                let buffers = [origin, compare, result].map(|one| self.address(one));
                ("Compare_and_swap", vec![buffers.join(", "), of, aim])
            }
        };
        arguments.push(self.win(rma.target.window));
        arguments.extend(rma.request.map(|id| format!("&{}", self.request(id))));
        let name = match rma.request {
            Some(_) => format!("R{}", name.to_lowercase()),
            None => name.to_owned(),
        };
        let form = if rma.large { "_c" } else { "" };
        self.push(format!("MPI_{name}{form}({});", arguments.join(", ")));
    }

    fn complete(&mut self, ids: &[RequestId], how: Await) {
        self.expected.next();
        let mut requests = Vec::from_iter(ids.iter().map(|&id| self.request(id)));
        let count = ids.len();
        let takes_an_array = !matches!(how, Await::Wait | Await::Test);
        if takes_an_array && !ids.windows(2).all(|pair| pair[0] + 1 == pair[1]) {
            let batch = self.local("MPI_Request", &format!("batch[{count}]"));
            for (index, request) in requests.iter_mut().enumerate() {
                self.push(format!("{batch}[{index}] = {request};"));
                *request = format!("{batch}[{index}]");
            }
        }
        let all = format!("{count}, &{}", requests[0]);
        // With MPI_STATUSES_IGNORE, GCC warns of MPICH's header.
        let mut statuses = || self.local("MPI_Status", &format!("statuses[{count}]"));
        let calls: Vec<Statement> = match how {
            Await::Wait => (requests.iter())
                .map(|one| format!("MPI_Wait(&{one}, MPI_STATUS_IGNORE);").into())
                .collect(),
            Await::Test => (requests.iter())
                .map(|one| poll(format!("MPI_Test(&{one}, &done, MPI_STATUS_IGNORE);")))
                .collect(),
            Await::WaitAll => vec![format!("MPI_Waitall({all}, {});", statuses()).into()],
            Await::TestAll => vec![poll(format!("MPI_Testall({all}, &done, {});", statuses()))],
            Await::WaitSome | Await::TestSome => {
                let (statuses, verb) = (
                    statuses(),
                    if how == Await::WaitSome {
                        "Wait"
                    } else {
                        "Test"
                    },
                );
                let indices = self.local("int", &format!("indices[{count}]"));
                let call = format!("MPI_{verb}some({all}, &done, {indices}, {statuses});");
                let head = format!(
                    "for (int left = {count}, done = 0; left > 0 && done != MPI_UNDEFINED; left -= done)"
                );
                vec![Statement::Block(head, vec![call.into()])]
            }
            Await::TestAny => {
                let which = self.local("int", "which");
                let call = format!("MPI_Testany({all}, &{which}, &done, MPI_STATUS_IGNORE);");
                vec![count_to("i", count, vec![poll(call)])]
            }
            Await::WaitAny => {
                let which = self.local("int", "which");
                let call = format!("MPI_Waitany({all}, &{which}, MPI_STATUS_IGNORE);");
                vec![count_to("i", count, vec![call.into()])]
            }
        };
        self.statements.extend(calls);
        for request in &requests {
            self.check_null(request, "MPI_REQUEST_NULL");
        }
    }

    fn fetch_until(&mut self, target: &Target, until: &[u8], local: bool) {
        let TypeRef::Basic(element) = target.datatype else {
            unreachable!("a fetch takes a predefined type");
        };
        let of = type_name(element);
        let (unused, seen) = (
            self.names.declare(&of, "unused", Home::File),
            self.local(&of, "seen"),
        );
        let is_there = fields(element).into_iter().map(|field| {
            let value = field.literal(until).unwrap_or_default();
            format!("{seen}{} == {value}", field.member)
        });
        let (aim, win, form) = (
            self.aim(target),
            self.win(target.window),
            if local { "_local" } else { "" },
        );
        let datatype = element.mpi_name();
        let body = vec![
            format!("MPI_Fetch_and_op(&{unused}, &{seen}, {datatype}, {aim}, MPI_NO_OP, {win});")
                .into(),
            format!("MPI_Win_flush{form}({}, {win});", rank_name(target.rank)).into(),
            only_if(
                &Vec::from_iter(is_there).join(" && "),
                vec!["break;".into()],
            ),
        ];
        self.push(Statement::Block("for (;;)".to_owned(), body));
    }

    fn pass(&mut self, way: &str, mutex: &Mutex) {
        let name = format!("{way}_{:?}", mutex.algorithm).to_lowercase();
        let parts = Vec::from_iter(mutex.parts.iter().map(|part| self.displacement(part)));
        let (win, parts) = (self.win(mutex.parts[0].window), array("MPI_Aint", parts));
        let (home, me, stride) = (mutex.home, mutex.me, mutex.stride);
        let more = match (mutex.algorithm, way) {
            (Algorithm::List, "enter") => format!(", {}, {}", mutex.element, mutex.parts.len()),
            (Algorithm::List, _) => format!(", {}", mutex.element),
            _ => String::new(),
        };
        self.push(format!(
            "{name}((struct mutex){{{win}, {home}, {me}, {stride}, {parts}}}{more});"
        ));
    }

    pub(super) fn misuse(&mut self, classes: &[String], instruction: &Instruction) {
        for comm in ["WORLD", "SELF"] {
            self.push(format!(
                "MPI_Comm_set_errhandler(MPI_COMM_{comm}, MPI_ERRORS_RETURN);"
            ));
        }
        for id in self.live_windows() {
            self.manage(id, &Manage::SetErrhandler(Errhandler::Return));
        }
        let first = self.statements.len();
        match *instruction {
            Instruction::Query(id, Query::Free) => self.free_window(id),
            Instruction::Query(id, Query::Shared { rank, large }) => {
                let query = self.shared_query(id, rank, large);
                self.push(query);
            }
            Instruction::Query(..) | Instruction::Await(..) => {}
            _ => self.instruction(instruction),
        }
        let is_the_call = |statement: &Statement| {
            let prepares =
                |line: &str| line.starts_with("MPI_Group_") || line.starts_with("MPI_Info_");
            matches!(statement, Statement::Line(line) if line.starts_with("MPI_") && !prepares(line))
        };
        let found = self.statements[first..].iter().position(is_the_call);
        self.statements
            .truncate(first + found.map_or(0, |at| at + 1));
        let Some(Statement::Line(call)) = found.and_then(|_| self.statements.pop()) else {
            return self.push(cannot_run("this misuse has no C form"));
        };
        let [code, class] = ["code", "class"].map(|name| self.local("int", name));
        let differs = Vec::from_iter(classes.iter().map(|one| format!("{class} != {one}")));
        self.push(format!("{code} = {call}"));
        self.push(format!("MPI_Error_class({code}, &{class});"));
        self.push(wrong_if(
            &differs.join(" && "),
            &format!(
                "\"the error class is %d, expected {}\", {class}",
                classes.join(" or ")
            ),
        ));
    }
}
