//! The model's tests. Their programs are written as cases, which the model may not use.

mod mutexes;
mod overlap;
mod polls;
mod reach;
mod sharing;

use crate::case::{self, Compiled};
use crate::model::*;
use crate::program::Program;
use crate::wire::instruction::{Instruction, Memory};
use crate::wire::observation::Observation;
use proptest::prelude::*;

fn program(window: &str, steps: &str, ranks: usize) -> Program {
    // `unified` before the window's keys stands for the case's `needs`.
    let (needs, window) =
        (window.strip_prefix("unified;")).map_or(("", window), |rest| ("unified", rest));
    // Windows in braces have names.
    let windows = match window.strip_prefix('{') {
        Some(_) => format!("windows: {window}"),
        None => format!("window: {{{window}}}"),
    };
    let text = format!("- {{name: t, needs: [{needs}], {windows}, steps: [{steps}]}}");
    compiled(&text, ranks)
}

fn compiled(text: &str, ranks: usize) -> Program {
    match case::parse("t.yaml", text).unwrap()[0]
        .compile(ranks)
        .unwrap()
    {
        Compiled::Program(program) => program,
        Compiled::Skip(reason) => panic!("{reason}"),
    }
}

const TWINS: &[(&str, &str, &str)] = &[
    ("", "«fence, |»put: {to: next}, fence", "no epoch"),
    ("", "fence, put: {to: next}«, fence|»", "epoch still open"),
    ("", "fence, put: {to: «next|0»}, fence", "races"),
    (
        "",
        "fence, put: {to: next}, «fence, |»get: {from: next}, fence",
        "races",
    ),
    (
        "",
        "fence, put: {to: next}, «fence, load: {}|load: {}, fence»",
        "races",
    ),
    (
        "",
        "fence, get: {from: next}, «load|store»: {}, fence",
        "races",
    ),
    (
        "",
        "«store: {at: 1}, fence|fence, store: {at: 1}», put: {to: next}, fence",
        "separate memory model",
    ),
    (
        "",
        "fence, put: {to: next, data: d}, «fence, scribble: d|scribble: d, fence»",
        "belongs to MPI",
    ),
    (
        "",
        "fence, accumulate: {to: 0, op: max}, accumulate: {to: 0, op: «max|min»}, fence",
        "one op",
    ),
    (
        "",
        "fence, accumulate: {to: 0, op: max}, accumulate: {to: 0, op: max, type: «int32|uint32»}, fence",
        "one type",
    ),
    (
        "info: {accumulate_ops: «same_op_no_op|same_op»}",
        "fence, accumulate: {to: 0}, fetch_and_op: {to: 0, op: no_op}, fence",
        "one op",
    ),
    (
        "type: «int32|double»",
        "fence, accumulate: {to: next, op: bxor}, fence",
        "not defined",
    ),
    (
        "type: «int32|double»",
        "fence, compare_and_swap: {to: next}, fence",
        "does not take",
    ),
    (
        "count: 2",
        "fence, put: {to: next, count: «2|3»}, fence",
        "outside the window",
    ),
    (
        "",
        "fence, put: {to: next, layout: {vector: {count: 2, block: 2, stride: «2|1»}}}, fence",
        "overlaps itself",
    ),
    (
        "",
        "fence: {assert: «nostore|noput»}, put: {to: next}, fence",
        "noput",
    ),
    (
        "",
        "fence: {assert: «noprecede|nosucceed»}, put: {to: next}, fence",
        "no epoch",
    ),
    (
        "",
        "fence, put: {to: next}, fence: {assert: «nosucceed|noprecede»}",
        "noprecede",
    ),
    ("", "«load|store»: {}, fence: {assert: nostore}", "nostore"),
    (
        "",
        "«lock_all|fence», rput: {to: next}, await: all, unlock_all",
        "passive epoch",
    ),
    (
        "",
        "lock_all, rput: {to: next}, «await: all, |»unlock_all",
        "never completed",
    ),
    (
        "",
        "lock_all, put: {to: next}, «flush|flush_local»: next, barrier, sync, load: {}, unlock_all",
        "races",
    ),
    (
        "",
        "lock_all, put: {to: next}, flush: next, barrier, «sync, |»load: {}, unlock_all",
        "races",
    ),
    (
        "",
        "lock_all, put: {to: next}, flush: next, «barrier, |»sync, load: {}, unlock_all",
        "races",
    ),
    (
        "",
        "lock_all, store: {}, «sync, |»barrier, get: {from: next}, unlock_all",
        "races",
    ),
    (
        "",
        "lock_all, rput: {to: next}, await: all, «flush: next, |»get: {from: next}, unlock_all",
        "races",
    ),
    (
        "",
        "lock: {rank: 0, mode: «exclusive|shared»}, put: {to: 0}, unlock: 0",
        "races",
    ),
    (
        "",
        "lock: {rank: 0, mode: «shared|exclusive»}, barrier, unlock: 0",
        "wait for ever",
    ),
    (
        "",
        "{by: 1, lock: {rank: 0, mode: exclusive}}, {by: 1, unlock: 0}, «barrier, |»{by: 0, lock: 0}, barrier, {by: 0, unlock: 0}",
        "waiting for it",
    ),
    (
        "",
        "lock: {rank: «[0, 1]|[self, next]», mode: exclusive}, unlock: all",
        "deadlock",
    ),
    (
        "",
        "lock: {rank: «next|0», mode: exclusive, assert: nocheck}, unlock: «next|0»",
        "nocheck",
    ),
    (
        "flavor: create, memory: «alloc_mem|malloc»",
        "lock_all, unlock_all",
        "not portable",
    ),
    (
        "info: {no_locks: «false|true»}",
        "lock_all, unlock_all",
        "no_locks",
    ),
    (
        "",
        "fence, get: {from: next}, fence, «barrier, |»lock: next, unlock: next",
        "locked and exposed",
    ),
    (
        "",
        "«post: prev, start: next|start: next, post: prev», complete, wait",
        "wait for ever",
    ),
    (
        "",
        "post: prev, start: next, put: {to: «next|self»}, complete, wait",
        "no epoch",
    ),
    (
        "",
        "post: prev, start: next, put: {to: next}, complete, «wait, load: {}|load: {}, wait»",
        "races",
    ),
    (
        "",
        "post: {group: prev, assert: nocheck}, «barrier, |»start: {group: next, assert: nocheck}, complete, wait",
        "nocheck",
    ),
    (
        "",
        "post: prev, test: once, «barrier, |»start: next, complete, wait",
        "may have ended",
    ),
    (
        "flavor: dynamic",
        "lock_all, attach: {count: 1}, «barrier, |»put: {to: prev}, unlock_all, barrier, detach: {}",
        "attached",
    ),
    (
        "flavor: dynamic",
        "attach: {count: 1}, barrier, lock_all, put: {to: next}, unlock_all, «barrier, |»detach: {}",
        "attached",
    ),
    (
        "type: int8, init: 100",
        "fence, accumulate: {to: next, data: «27|28»}, fence",
        "overflows",
    ),
    (
        "type: double, init: 0.25",
        "fence, accumulate: {to: 0, data: «0.5|0.1»}, fence",
        "may round",
    ),
    (
        "init: 0",
        "lock_all, accumulate: {to: 0, data: 1}, flush: 0, until: {from: 0, equals: «2|3»}, unlock_all",
        "does not end up",
    ),
    (
        "init: 3",
        "fence, get: {from: next, into: x}, fence, expect: {x: «3|4»}",
        "is 3, not 4",
    ),
];

#[test]
fn one_changed_step_turns_each_legal_program_into_a_refused_one() {
    check_twins(TWINS);
}

/// Each is a window, steps with `«legal|wrong»` in them, and what the refusal says.
fn check_twins(twins: &[(&str, &str, &str)]) {
    let choices = regex::Regex::new("«([^|]*)\\|([^»]*)»").unwrap();
    for &(window, steps, complaint) in twins {
        let [legal, wrong] = ["$1", "$2"].map(|side| {
            vet(&program(
                &choices.replace_all(window, side),
                &choices.replace_all(steps, side),
                2,
            ))
        });
        assert!(legal.is_ok(), "{steps}: {}", legal.unwrap_err());
        let error = wrong.expect_err(steps).to_string();
        assert!(
            error.contains(complaint) && error.contains("t.yaml:1:"),
            "{steps}: {error}"
        );
    }
}

#[test]
fn locks_that_may_be_granted_out_of_order_are_refused() {
    let both = "lock: {rank: [0, 1], mode: exclusive}";
    let awaited =
        format!("{both}, rget: {{from: 0}}, rget: {{from: 1}}, await: all, unlock: [0, 1]");
    let plain = format!("{both}, get: {{from: 0}}, get: {{from: 1}}, unlock: [0, 1]");
    for (steps, ranks) in [(&awaited, 2), (&plain, 3)] {
        let error = vet(&program("", steps, ranks)).expect_err(steps);
        assert!(error.to_string().contains("granted late"), "{error}");
    }
    let one_by_one = "{for: {to: [0, 1]}, do: [lock: {rank: $to, mode: exclusive}, get: {from: $to}, flush: $to]}, unlock: [0, 1]";
    vet(&program("", &plain, 2)).unwrap();
    vet(&program("", one_by_one, 3)).unwrap();
}

#[test]
fn an_epoch_of_many_exclusive_locks_cannot_deadlock() {
    for ranks in 1..=4 {
        let steps = "{epoch: lock_exclusive, do: [rput: {to: each, at: apart}]}";
        vet(&program("", steps, ranks)).unwrap();
    }
}

/// Whether the model allows these fetched values for each rank, and this end in rank 0's window.
fn allows(program: &Program, fetched: [&[i32]; 2], last: &[i32]) -> bool {
    let vetted = analyse(program).unwrap();
    let mut observed = vetted.witnessed().unwrap();
    for (rank, own) in program.ranks.iter().enumerate() {
        let results: Vec<Memory> = (own.instructions.iter())
            .filter_map(|instruction| match instruction {
                Instruction::Rma(rma) => Some(rma.call.result()?.place?.memory),
                _ => None,
            })
            .collect();
        for (instruction, observation) in own
            .instructions
            .iter()
            .filter(|one| one.observes())
            .zip(&mut observed[rank])
        {
            let (Instruction::Observe { place, .. }, Observation::Bytes(bytes)) =
                (instruction, observation)
            else {
                continue;
            };
            let values = match results.iter().position(|&result| result == place.memory) {
                Some(index) => &fetched[rank][index..=index],
                None if rank == 0 && place.memory == Memory::Window(0) => last,
                None => continue,
            };
            let new: Vec<u8> = values
                .iter()
                .flat_map(|value| value.to_ne_bytes())
                .collect();
            bytes[crate::program::GUARD..][..new.len()].copy_from_slice(&new);
        }
    }
    matches!(vetted.judge(&observed).unwrap(), Judgement::Allowed { .. })
}

#[test]
fn tickets_may_come_in_any_order_that_keeps_each_ranks_own() {
    let steps = "lock_all, {repeat: 2, do: [fetch_and_op: {to: 0, data: 1}]}, unlock_all";
    let ordered = program("init: 0", steps, 2);
    assert!(allows(&ordered, [&[0, 3], &[1, 2]], &[4]));
    assert!(allows(&ordered, [&[2, 3], &[0, 1]], &[4]));
    assert!(!allows(&ordered, [&[0, 1], &[1, 2]], &[3]), "a lost update");
    assert!(!allows(&ordered, [&[0, 1], &[2, 3]], &[5]), "a wrong end");
    assert!(!allows(&ordered, [&[3, 0], &[1, 2]], &[4]), "out of order");
    assert!(allows(
        &program("init: 0, info: {accumulate_ordering: none}", steps, 2),
        [&[3, 0], &[1, 2]],
        &[4]
    ));
}

#[test]
fn a_barrier_rules_out_the_orders_that_cross_it() {
    let program = program(
        "init: 0",
        "lock_all, {repeat: 2, do: [fetch_and_op: {to: 0, data: 1}, flush: 0, barrier]}, unlock_all",
        2,
    );
    assert!(allows(&program, [&[1, 2], &[0, 3]], &[4]));
    assert!(!allows(&program, [&[0, 1], &[2, 3]], &[4]));
}

#[test]
fn one_swap_wins() {
    let program = program(
        "init: 0",
        "lock_all, {by: 0, compare_and_swap: {to: 0, compare: 0, data: 5}}, {by: 1, compare_and_swap: {to: 0, compare: 0, data: 6}}, unlock_all",
        2,
    );
    assert!(allows(&program, [&[0], &[5]], &[5]) && allows(&program, [&[6], &[0]], &[6]));
    assert!(!allows(&program, [&[0], &[0]], &[6]) && !allows(&program, [&[6], &[0]], &[5]));
}

#[test]
fn exclusive_locks_keep_whole_epochs_apart_and_atomicity_only_elements() {
    let writes = |lock: &str, call: &str, op: &str| {
        let steps = format!(
            "{lock}, {{by: 0, {call}: {{to: 0, data: [1, 1]{op}}}}}, {{by: 1, {call}: {{to: 0, data: [2, 2]{op}}}}}, unlock: 0"
        );
        [[1, 1], [2, 2], [1, 2], [0, 0]]
            .map(|last| allows(&program("init: 0", &steps, 2), [&[], &[]], &last))
    };
    assert_eq!(
        writes("lock: {rank: 0, mode: exclusive}", "put", ""),
        [true, true, false, false]
    );
    assert_eq!(
        writes("lock: 0", "accumulate", ", op: replace"),
        [true, true, true, false]
    );
}

#[test]
fn a_wrong_value_is_told_with_rank_step_offset_and_both_values() {
    let program = program(
        "init: 3, count: 4",
        "fence, put: {to: next, at: 2, data: 7}, fence",
        2,
    );
    let vetted = analyse(&program).unwrap();
    let mut observed = vetted.witnessed().unwrap();
    let Observation::Bytes(window) = &mut observed[1][0] else {
        panic!()
    };
    window[crate::program::GUARD + 8] = 3;
    let Judgement::Wrong { message, .. } = vetted.judge(&observed).unwrap() else {
        panic!("allowed")
    };
    assert!(
        message.starts_with("offset 8 of rank 1's window (element 2): expected 7, found 3"),
        "{message}"
    );
    assert!(
        message.contains("last written by `put` on rank 0 (t.yaml:1:"),
        "{message}"
    );
}

#[test]
fn an_op_must_suit_its_type_even_where_nothing_moves() {
    for keys in [
        "to: next, count: 0",
        "to: proc_null",
        "to: proc_null, count: 0",
        "to: next, count: 0, layout: {vector: {count: 2, stride: 2}}",
        "to: next, layout: {dup: {of: {contiguous: {count: 0}}}}",
    ] {
        for call in ["accumulate", "get_accumulate", "raccumulate"] {
            let steps = format!("{{epoch: lock_all, do: [{call}: {{{keys}, op: «max|lxor»}}]}}");
            check_twins(&[("type: float, count: 4", &steps, "not defined on `float`")]);
        }
    }
}

#[test]
fn a_place_is_told_in_elements_of_the_window() {
    for steps in [
        "fence, put: {to: next, at: 3}, «fence, |»load: {at: 3}, fence",
        "fence, store: {at: 3}, «fence, |»get: {from: next, at: 3}, fence",
        "fence, put: {to: «next|0», at: 3, type: int16}, fence",
    ] {
        check_twins(&[("type: double", steps, "window (element 3)")]);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_flipped_bit_is_wrong(rank in 0..3usize, which: prop::sample::Index, byte: prop::sample::Index, bit in 0..8u32) {
        let calls = "put: {to: next, at: apart, count: 3}, get: {from: prev, at: apart, layout: {vector: {count: 2, stride: 3}}}, fetch_and_op: {to: 0, at: 20, op: sum}";
        let program = program("", &format!("{{epoch: lock_all, do: [{calls}]}}"), 3);
        let vetted = analyse(&program).unwrap();
        let mut observed = vetted.witnessed().unwrap();
        let is_allowed = |observed: &[Vec<Observation>]| matches!(vetted.judge(observed).unwrap(), Judgement::Allowed { checks: 100.. });
        prop_assert!(is_allowed(&observed));
        match which.get_mut(&mut observed[rank]) {
            Observation::Bytes(bytes) => *byte.get_mut(bytes) ^= 1u8 << bit,
            Observation::Answer(answer) => answer.numbers[0] ^= 1i64 << bit,
        }
        prop_assert!(!is_allowed(&observed));
    }
}
