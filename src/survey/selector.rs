//! Regexes that match some tests and none of the others.

use crate::results::case_name;
use std::collections::{BTreeMap, BTreeSet};

/// For each axis of a case, some of its values.
type Block<'a> = Vec<BTreeSet<&'a str>>;

fn axes(test: &str) -> Vec<&str> {
    test[case_name(test).len()..].split("::").skip(1).collect()
}

fn holds(block: &Block, test: &[&str]) -> bool {
    block.len() == test.len()
        && block
            .iter()
            .zip(test)
            .all(|(values, value)| values.contains(value))
}

/// Tests in neither list, such as those that were skipped, may match or not.
pub fn selectors(failing: &BTreeSet<&str>, passing: &BTreeSet<&str>) -> Vec<String> {
    let mut cases: BTreeMap<&str, Vec<Vec<&str>>> = BTreeMap::new();
    failing
        .iter()
        .for_each(|test| cases.entry(case_name(test)).or_default().push(axes(test)));
    let mut by_tail: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for (case, failures) in cases {
        let passes: Vec<Vec<&str>> = passing
            .range(case..)
            .take_while(|test| test.starts_with(case))
            .filter(|test| case_name(test) == case)
            .map(|test| axes(test))
            .collect();
        let mut left: Vec<&Vec<&str>> = failures.iter().collect();
        while let Some(seed) = left.first() {
            let (block, tail): (Block, String) = grow(seed, &failures, &passes);
            left.retain(|test| !holds(&block, test));
            by_tail.entry(tail).or_default().push(case);
        }
    }
    let mut patterns: Vec<String> = by_tail
        .into_iter()
        .map(|(tail, cases)| format!("^{}{tail}", any_of(&cases)))
        .collect();
    patterns.sort();
    patterns
}

fn any_of(words: &[&str]) -> String {
    let escaped: Vec<String> = words.iter().map(|word| regex::escape(word)).collect();
    if escaped.len() == 1 {
        escaped.concat()
    } else {
        format!("({})", escaped.join("|"))
    }
}

/// The largest block around `seed` that holds no pass, and the regex for what follows the case's name.
fn grow<'a>(
    seed: &[&'a str],
    failures: &[Vec<&'a str>],
    passes: &[Vec<&'a str>],
) -> (Block<'a>, String) {
    let values = |tests: &[Vec<&'a str>], axis: usize| -> BTreeSet<&'a str> {
        tests
            .iter()
            .filter_map(|test| test.get(axis).copied())
            .collect()
    };
    let is_clean = |block: &Block| !passes.iter().any(|test| holds(block, test));
    let (mut block, mut free): (Block, Vec<bool>) = (
        seed.iter().map(|&value| BTreeSet::from([value])).collect(),
        Vec::new(),
    );
    for axis in 0..seed.len() {
        let own: BTreeSet<&str> = std::mem::replace(
            &mut block[axis],
            &values(failures, axis) | &values(passes, axis),
        );
        free.push(is_clean(&block));
        if !free[axis] {
            block[axis] = own;
        }
    }
    let mut tail: String = String::new();
    for axis in (0..seed.len()).filter(|&axis| !free[axis]) {
        for value in values(failures, axis) {
            let mut wider: Block = block.clone();
            wider[axis] = BTreeSet::from([value]);
            if is_clean(&wider) && failures.iter().any(|test| holds(&wider, test)) {
                block[axis].insert(value);
            }
        }
        let (name, _) = seed[axis].split_once('=').unwrap_or_default();
        let labels: Vec<&str> = block[axis]
            .iter()
            .map(|value| value.split_once('=').unwrap_or_default().1)
            .collect();
        tail += &format!(
            "::{}{name}={}",
            if axis > 0 && free[axis - 1] {
                ".*::"
            } else {
                ""
            },
            any_of(&labels)
        );
    }
    (
        block,
        tail + if free.last() == Some(&true) {
            "::\\w+="
        } else {
            "$"
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn selectors_match_every_failure_and_no_pass(fails in proptest::collection::vec(any::<bool>(), 26)) {
            let mut names = vec!["a::plain".to_owned(), "a::b::c::x=1".to_owned()];
            for case in ["a::b", "a::bc"] {
                for (x, y) in ["int", "int8", "1.5"].iter().flat_map(|x| ["p", "pq"].map(|y| (x, y))) {
                    names.extend(["u", "v"].map(|z| format!("{case}::x={x}::y={y}::z={z}")));
                }
            }
            let those = |wanted| names.iter().zip(&fails).filter(|(_, fails)| **fails == wanted).map(|(name, _)| name.as_str()).collect();
            let set = regex::RegexSet::new(selectors(&those(true), &those(false))).unwrap();
            prop_assert_eq!(names.iter().map(|name| set.is_match(name)).collect::<Vec<_>>(), fails);
        }
    }

    #[test]
    fn an_axis_that_does_not_matter_is_left_out() {
        let (failing, passing) = (
            ["c::f=a::t=x", "c::f=b::t=x"].into(),
            ["c::f=a::t=y", "c::f=b::t=y"].into(),
        );
        assert_eq!(selectors(&failing, &passing), ["^c::.*::t=x$"]);
    }
}
