//! Whether a procedure can be the call that meets a trigger, whatever its arguments.

use super::{Condition, Trigger};
use crate::program::facts::{Key, Words};

const ACCUMULATES: &str = "Accumulate Raccumulate";
const FETCHES: &str = "Get_accumulate Rget_accumulate Fetch_and_op";
const PUTS: &str = "Put Rput";
const GETS: &str = "Get Rget";
const SWAPS: &str = "Compare_and_swap";
const TRANSFERS: [&str; 5] = [PUTS, GETS, ACCUMULATES, FETCHES, SWAPS];
/// They take one element of a predefined type.
const SINGLE: &str = "Fetch_and_op Compare_and_swap";
const PSCW: &str = "Win_post Win_start Win_complete Win_wait Win_test";
const LOCK: &str = "Win_lock Win_unlock";
const LOCK_ALL: &str = "Win_lock_all Win_unlock_all";
const FLUSH: &str = "Win_flush Win_flush_local";
const FLUSH_ALL: &str = "Win_flush_all Win_flush_local_all Win_sync";
const ATTRIBUTES: &str = "Win_create_keyval Win_free_keyval Win_set_attr Win_delete_attr Win_free";
const HANDLERS: &str =
    "Win_create_errhandler Win_set_errhandler Win_get_errhandler Win_call_errhandler";
/// In the order of the flavors that they make.
const CREATORS: [&str; 4] = [
    "Win_create",
    "Win_allocate",
    "Win_allocate_shared",
    "Win_create_dynamic",
];

/// The words that a call of this procedure can have for a key. For a number, any or none.
pub(super) fn possible(call: &str, key: Key) -> Words {
    let call = call.trim_start_matches("MPI_");
    let is = |groups: &[&str]| (groups.iter()).any(|all| all.split(' ').any(|one| one == call));
    let all_if = |has_it: bool| Words(if has_it { u64::MAX } else { 0 });
    let only = |words: &[&str]| (words.iter()).fold(Words(0), |all, word| all | key.word(word));
    let shapes_if = |has_it: bool| match has_it && is(&[SINGLE]) {
        true => key.word("predefined"),
        false => all_if(has_it),
    };
    let (moves, is_passive) = (is(&TRANSFERS), is(&[LOCK, LOCK_ALL, FLUSH, FLUSH_ALL]));
    let by_request = moves && call.starts_with('R');
    match key {
        Key::Call => key.word(&format!("MPI_{call}")),
        Key::Op if is(&[ACCUMULATES]) => Words(!key.word("no_op").0),
        Key::Op => all_if(is(&[FETCHES])),
        Key::Type | Key::Count | Key::Run | Key::Piece => all_if(moves),
        Key::CompletedBy if moves && !by_request => Words(
            !only(&[
                "MPI_Wait",
                "MPI_Test",
                "MPI_Waitall",
                "MPI_Testall",
                "MPI_Waitany",
                "MPI_Testany",
                "MPI_Waitsome",
                "MPI_Testsome",
            ])
            .0,
        ),
        Key::CompletedBy => all_if(moves),
        Key::Bytes => all_if(moves || is(&["Win_attach"])),
        Key::Layout | Key::TargetLayout => shapes_if(moves),
        Key::OriginLayout => shapes_if(moves && !is(&[GETS])),
        Key::ResultLayout => shapes_if(is(&[GETS, FETCHES, SWAPS])),
        Key::Target => all_if(moves || is(&[LOCK, FLUSH, "Win_shared_query"])),
        Key::Flavor if is(&["Win_attach Win_detach"]) => only(&["dynamic"]),
        Key::Flavor => (CREATORS.iter().position(|&one| one == call))
            .map_or(all_if(true), |bit| Words(1 << bit)),
        Key::Epoch if is(&["Win_fence"]) => only(&["fence"]),
        Key::Epoch if is(&[PSCW]) => only(&["pscw"]),
        Key::Epoch if is(&[LOCK]) => only(&["lock"]),
        Key::Epoch if is(&[LOCK_ALL]) => only(&["lock_all"]),
        Key::Epoch if is_passive || by_request => only(&["lock", "lock_all"]),
        Key::Epoch => all_if(moves),
        Key::Lock if is(&[LOCK_ALL]) => only(&["shared"]),
        Key::Lock => all_if(moves || is_passive),
        Key::Assert => all_if(moves || is_passive || is(&[PSCW, "Win_fence"])),
        Key::Group => all_if((moves && !by_request) || is(&[PSCW])),
        Key::Attribute if is(&["Win_set_attr"]) => only(&["user", "replaced"]),
        Key::Attribute if is(&[ATTRIBUTES]) => only(&["user"]),
        Key::Attribute if is(&CREATORS) => only(&["base"]),
        Key::Attribute => all_if(is(&["Win_get_attr"])),
        Key::Windows => all_if(is(&CREATORS)),
        Key::Errhandler => all_if(is(&[HANDLERS])),
        Key::Form if is(&[SINGLE]) => only(&["plain"]),
        Key::Form if moves || is(&CREATORS[..3]) || is(&["Win_shared_query"]) => all_if(true),
        Key::Form => only(&["plain"]),
        Key::Comm
        | Key::CommSize
        | Key::WindowBytes
        | Key::DispUnit
        | Key::Parts
        | Key::Alignment
        | Key::Hint
        | Key::Threads => all_if(true),
    }
}

impl Trigger {
    /// `call` is a word of [`Key::Call`].
    pub fn may_be_met_by(&self, call: &str) -> bool {
        let is_single = SINGLE.split(' ').any(|one| call.ends_with(one));
        self.conditions.iter().all(|(&key, condition)| {
            let can_have = possible(call, key);
            match condition {
                Condition::Words { any, none } if *any == Words(0) => {
                    key != Key::Call || !none.meet(can_have)
                }
                Condition::Words { any, none } => can_have.meet(Words(any.0 & !none.0)),
                Condition::Number(all)
                    if is_single && matches!(key, Key::Count | Key::Run | Key::Piece) =>
                {
                    all.iter().any(|counts| counts.contains(1))
                }
                Condition::Number(_) => can_have != Words(0),
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    #[test]
    fn no_call_of_a_case_has_a_fact_that_its_procedure_cannot_have() {
        let (mut cases, mut wrong) = (BTreeSet::new(), BTreeSet::new());
        let mut tests = crate::case::builtin().unwrap();
        // These break the rules on purpose.
        tests.retain(|test| {
            !test.name.starts_with("errors::") && cases.insert(test.case.name.clone())
        });
        for facts in tests.iter().flat_map(|test| test.facts().unwrap()) {
            let calls = Vec::from_iter(facts.words(Key::Call).of(Key::Call));
            for key in Key::ALL {
                let can_have = (calls.iter()).fold(Words(0), |all, call| all | possible(call, key));
                let extra = Words(facts.words(key).0 & !can_have.0);
                if extra != Words(0) && !calls.is_empty() {
                    wrong.insert(format!("{calls:?} {key:?} {:?}", extra.of(key).next()));
                }
            }
        }
        assert!(wrong.is_empty(), "{wrong:#?}");
    }
}
