//! Windows over the same memory.

use super::*;

const BOTH: &str = "{a: {flavor: create, count: 4}, b: {flavor: create, over: a, offset: 1}}";

/// `a.fence` and `b.put: {…}` stand for steps on those windows.
fn on_windows(steps: &str) -> String {
    let step = regex::Regex::new(r"\b([ab])\.(\w+)(: (\{[^}]*\}|\w+))?").unwrap();
    let spelt = step.replace_all(steps, |found: &regex::Captures| {
        let value = found.get(4).map_or("{}", |value| value.as_str());
        format!("{{window: {}, {}: {value}}}", &found[1], &found[2])
    });
    spelt.into_owned()
}

#[test]
fn an_update_reaches_the_other_window_only_through_its_owner() {
    let put = "a.put: {to: next, at: 1}";
    let twins = [
        format!("a.fence, {put}, «a.fence, b.fence|b.fence, a.fence», b.get: {{from: next}}, b.fence"),
        format!("a.lock_all, {put}, a.unlock_all, barrier, b.lock_all, «a.lock: self, a.unlock: self, |»b.sync, barrier, b.get: {{from: next}}, b.unlock_all"),
        format!("a.lock_all, b.lock_all, {put}, a.flush_all, barrier, «a.sync, b.sync|b.sync, a.sync», barrier, b.get: {{from: next}}, a.unlock_all, b.unlock_all"),
        format!("a.lock_all, b.lock_all, {put}, a.flush_all, barrier, «a.sync|b.sync», b.load, a.unlock_all, b.unlock_all"),
        "b.lock_all, a.store: {at: 1}, «b.sync, |»barrier, b.get: {from: next}, b.unlock_all".into(),
        // Neither other bytes nor one op lets updates run at once.
        "a.fence, b.fence, «b.put: {to: next}|a.put: {to: next}», b.put: {to: next, at: 2}, a.fence, b.fence".into(),
        "a.fence, b.fence, a.accumulate: {to: 0, at: 1}, «a.accumulate: {to: 0, at: 1}|b.accumulate: {to: 0}», a.fence, b.fence".into(),
    ];
    for steps in twins {
        check_twins(&[(BOTH, &on_windows(&steps), "must take turns")]);
    }
}

#[test]
fn a_lock_on_one_window_keeps_nobody_out_of_the_other() {
    let locked = |rank, window, at| {
        format!(
            "{{by: {rank}, window: {window}, repeat: 1, do: [lock: {{rank: 0, mode: exclusive}}, put: {{to: 0, at: {at}}}, unlock: 0]}}"
        )
    };
    let steps = format!(
        "{}, «{}|{}»",
        locked(0, "a", 1),
        locked(1, "a", 1),
        locked(1, "b", 0)
    );
    check_twins(&[(BOTH, &steps, "must take turns")]);
}

#[test]
fn the_lower_window_outlives_the_upper() {
    let twins = [
        ("«b.free, |»a.free", "still lies over"),
        ("«a.create, b.create|b.create, a.create»", "does not exist"),
        ("b.fence: {assert: «noput|nostore»}", "may be false"),
    ];
    for (steps, complaint) in twins {
        check_twins(&[(BOTH, &on_windows(steps), complaint)]);
    }
}

#[test]
fn a_get_through_one_window_must_return_what_was_put_through_the_other() {
    let steps = "a.fence, a.put: {to: next, at: 1, data: [7]}, a.fence, b.fence, b.get: {from: next, into: x}, b.fence";
    let vetted = |value: i32| {
        let steps = format!("{}, expect: {{x: [{value}]}}", on_windows(steps));
        vet(&program(BOTH, &steps, 2)).is_ok()
    };
    assert_eq!([vetted(7), vetted(8)], [true, false]);
}
