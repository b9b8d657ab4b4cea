//! The MPI procedures that a program's instructions stand for.

use super::Program;
use crate::wire::instruction::{
    Algorithm, Call, Errhandler, Flavor, Instruction, Manage, Query, RankProgram, Rma, Synchronize,
};
use std::collections::BTreeSet;

/// Procedures, without `MPI_`, and whether they are called in their `_c` form.
type Calls = (&'static [&'static str], bool);

pub fn made_by(program: &Program) -> BTreeSet<String> {
    let distinct: BTreeSet<Calls> = program
        .ranks
        .iter()
        .flat_map(|rank| rank.instructions.iter().map(move |one| calls(rank, one)))
        .collect();
    distinct
        .into_iter()
        .flat_map(|(names, large)| {
            let suffix: &str = if large { "_c" } else { "" };
            names.iter().map(move |name| format!("MPI_{name}{suffix}"))
        })
        .collect()
}

pub(super) fn calls(rank: &RankProgram, instruction: &Instruction) -> Calls {
    match instruction {
        Instruction::Rma(rma) => (communication(rma), rma.large),
        Instruction::Synchronize(_, call) => (synchronization(call), false),
        Instruction::Manage(id, call) => {
            let window = &rank.windows[usize::from(*id)];
            let large = matches!(call, Manage::Create | Manage::Hold { .. }) && window.large;
            (management(call, window.flavor), large)
        }
        Instruction::Query(_, call) => (
            query(call),
            matches!(call, Query::Shared { large: true, .. }),
        ),
        Instruction::Poll { .. } => (&["Fetch_and_op"], false),
        Instruction::Enter(mutex) | Instruction::Leave(mutex) => match mutex.algorithm {
            Algorithm::Swap => (&["Compare_and_swap"], false),
            Algorithm::Ticket | Algorithm::Peterson => (&["Fetch_and_op"], false),
            Algorithm::Queue | Algorithm::List => (&["Compare_and_swap", "Fetch_and_op"], false),
        },
        _ => (&[], false),
    }
}

fn communication(rma: &Rma) -> &'static [&'static str] {
    match (rma.call, rma.request) {
        (Call::Put { .. }, None) => &["Put"],
        (Call::Put { .. }, Some(_)) => &["Rput"],
        (Call::Get { .. }, None) => &["Get"],
        (Call::Get { .. }, Some(_)) => &["Rget"],
        (Call::Accumulate { .. }, None) => &["Accumulate"],
        (Call::Accumulate { .. }, Some(_)) => &["Raccumulate"],
        (Call::GetAccumulate { .. }, None) => &["Get_accumulate"],
        (Call::GetAccumulate { .. }, Some(_)) => &["Rget_accumulate"],
        (Call::FetchAndOp { .. }, _) => &["Fetch_and_op"],
        (Call::CompareAndSwap { .. }, _) => &["Compare_and_swap"],
    }
}

fn synchronization(call: &Synchronize) -> &'static [&'static str] {
    match call {
        Synchronize::Fence(_) => &["Win_fence"],
        Synchronize::Post(..) => &["Win_post"],
        Synchronize::Start(..) => &["Win_start"],
        Synchronize::Complete => &["Win_complete"],
        Synchronize::Wait => &["Win_wait"],
        Synchronize::Test => &["Win_test"],
        Synchronize::Lock(..) => &["Win_lock"],
        Synchronize::Unlock(_) => &["Win_unlock"],
        Synchronize::LockAll(_) => &["Win_lock_all"],
        Synchronize::UnlockAll => &["Win_unlock_all"],
        Synchronize::Flush(Some(_)) => &["Win_flush"],
        Synchronize::Flush(None) => &["Win_flush_all"],
        Synchronize::FlushLocal(Some(_)) => &["Win_flush_local"],
        Synchronize::FlushLocal(None) => &["Win_flush_local_all"],
        Synchronize::Sync => &["Win_sync"],
    }
}

pub(super) fn management(call: &Manage, flavor: Flavor) -> &'static [&'static str] {
    match call {
        Manage::Create | Manage::Hold { .. } => match flavor {
            Flavor::Create => &["Win_create"],
            Flavor::Allocate => &["Win_allocate"],
            Flavor::Shared => &["Win_allocate_shared"],
            Flavor::Dynamic => &["Win_create_dynamic"],
        },
        Manage::Release { .. } => &["Win_free"],
        Manage::Attach { .. } => &["Win_attach"],
        Manage::Detach { .. } => &["Win_detach"],
        Manage::SetName(_) => &["Win_set_name"],
        Manage::SetInfo(_) => &["Win_set_info"],
        Manage::EchoInfo => &["Win_get_info", "Win_set_info"],
        Manage::SetErrhandler(Errhandler::Custom) => {
            &["Win_create_errhandler", "Win_set_errhandler"]
        }
        Manage::SetErrhandler(_) => &["Win_set_errhandler"],
        Manage::SetAttr { .. } => &["Win_create_keyval", "Win_set_attr"],
        Manage::DeleteAttr { .. } => &["Win_delete_attr"],
        Manage::FreeKey { .. } => &["Win_free_keyval"],
    }
}

fn query(call: &Query) -> &'static [&'static str] {
    match call {
        Query::Base
        | Query::Size
        | Query::DispUnit
        | Query::Flavor
        | Query::Model
        | Query::Attr(_) => &["Win_get_attr"],
        Query::Group => &["Win_get_group"],
        Query::Name | Query::NullName => &["Win_get_name"],
        Query::Info(_) | Query::SameInfo(_) => &["Win_get_info"],
        Query::Errhandler | Query::DefaultErrhandler => &["Win_get_errhandler"],
        Query::CallErrhandler => &["Win_call_errhandler"],
        Query::Shared { .. } => &["Win_shared_query"],
        Query::FortranHandle => &["Win_c2f", "Win_f2c"],
        Query::AddressArithmetic(_) => &["Aint_add", "Aint_diff"],
        Query::TestOnce => &["Win_test"],
        Query::Free => &["Win_free"],
        Query::Deleted | Query::Misalignment(_) => &[],
    }
}
