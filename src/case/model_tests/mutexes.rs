//! `enter` and `leave`.

use super::*;

const TURN: &str =
    "get: {from: 0, into: n}, flush: 0, add: {n: 1}, put: {to: 0, data: n}, flush: 0";

fn case_of(turn: &str) -> String {
    format!(
        "- {{name: t, windows: {{data: {{init: 5}}, m: {{init: 0}}}}, steps: [lock_all, \
         {{window: m, lock_all: {{}}}}, {turn}, {{window: m, unlock_all: {{}}}}, unlock_all]}}"
    )
}

#[test]
fn a_mutex_excuses_only_what_is_completed_inside_it() {
    let enter = "{window: m, enter: {with: peterson}}";
    let legal = case_of(&format!("{enter}, {TURN}, leave"));
    vet(&compiled(&legal, 2)).unwrap();
    let other = format!("leave, {}, leave", enter.replace("peterson", "swap"));
    for (old, new, ranks, complaint) in [
        ("", "", 3, "two ranks"),
        ("flush: 0, leave", "leave, flush: 0", 2, "may land after"),
        ("leave", "leave, get: {from: 0}", 2, "races"),
        ("leave", "barrier, leave", 2, "inside a mutex"),
        (", leave", "", 2, "inside a mutex"),
        ("leave", &other, 2, "of its own"),
        (
            "leave",
            "leave, {window: m, get: {from: 0}}",
            2,
            "of its own",
        ),
        ("init: 0", "init: 1", 2, "zeros"),
        ("{window: m, lock_all: {}}", "sync", 2, "passive epoch"),
        (
            "[lock_all",
            "[lock: {rank: 0, mode: exclusive}",
            2,
            "exclusive",
        ),
    ] {
        let error = vet(&compiled(&legal.replace(old, new), ranks)).expect_err(new);
        assert!(error.to_string().contains(complaint), "{new}: {error}");
    }
}

#[test]
fn ranks_pass_a_mutex_in_any_order_but_not_together() {
    let text = case_of(&format!(
        "{{window: m, enter: {{with: swap}}}}, {TURN}, leave"
    ));
    let program = compiled(&text, 2);
    let vetted = analyse(&program).unwrap();
    let is_allowed = |fetched: [i32; 2], last: i32| {
        let mut observed = vetted.witnessed().unwrap();
        for (rank, own) in observed.iter_mut().enumerate() {
            let mut observers = program.ranks[rank]
                .instructions
                .iter()
                .filter(|one| one.observes());
            let mut of_buffer = [fetched[rank], fetched[rank] + 1].into_iter();
            for seen in own {
                let (Some(Instruction::Observe { place, .. }), Observation::Bytes(bytes)) =
                    (observers.next(), seen)
                else {
                    continue;
                };
                let value = match place.memory {
                    Memory::Buffer(_) => of_buffer.next(),
                    Memory::Window(0) if rank == 0 => Some(last),
                    _ => None,
                };
                let at = crate::program::GUARD - place.offset;
                value.inspect(|value| bytes[at..at + 4].copy_from_slice(&value.to_ne_bytes()));
            }
        }
        matches!(vetted.judge(&observed).unwrap(), Judgement::Allowed { .. })
    };
    assert!(is_allowed([5, 6], 7) && is_allowed([6, 5], 7));
    assert!(!is_allowed([5, 5], 6));
}

#[test]
fn a_list_needs_room_for_its_head_and_an_element_for_each_entry() {
    let twice = format!("{{repeat: 2, do: [{{window: m, enter: {{with: list}}}}, {TURN}, leave]}}");
    let fits = |window: &str| vet(&compiled(&case_of(&twice).replace("init: 0", window), 3));
    fits("init: 0").unwrap();
    fits("init: 0, count: 6").unwrap();
    let error = fits("init: 0, count: 5").unwrap_err().to_string();
    assert!(error.contains("outside"), "{error}");
}
