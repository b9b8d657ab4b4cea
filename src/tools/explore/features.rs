//! What a case uses, in the words that test names use.

use crate::case::{self, measure_layout};
use rustc_hash::FxHashSet;
use serde_json::Value;
use std::collections::BTreeSet;

/// Such as `call=put` and `type=int8`.
pub type Features = BTreeSet<String>;

/// For each call, its features with those of its window and its epoch; and last, all other steps.
fn of_calls(case: &Value) -> Vec<Features> {
    let (mut calls, mut rest): (Vec<Features>, Features) = (Vec::new(), Features::new());
    collect(case, &case["steps"], None, &mut calls, &mut rest);
    let windows = case["windows"]
        .as_object()
        .into_iter()
        .flat_map(|windows| windows.values())
        .chain(case.get("window"));
    rest.extend(windows.flat_map(of_window));
    calls.push(rest);
    calls
}

pub fn all(case: &Value) -> Features {
    of_calls(case).into_iter().flatten().collect()
}

/// The name by which a quirk with `tests` knows a generated case.
pub fn name(features: &Features) -> String {
    features
        .iter()
        .fold("explore".to_owned(), |name, feature| name + "::" + feature)
}

fn of_window(window: &Value) -> impl Iterator<Item = String> {
    [("flavor", "allocate"), ("type", "int32"), ("comm", "world")]
        .into_iter()
        .map(|(key, default)| format!("{key}={}", window[key].as_str().unwrap_or(default)))
        .chain(window.get("over").map(|_| "memory=overlaps".to_owned()))
}

fn runs_backwards(keys: &Value) -> bool {
    keys["stride"].as_i64().is_some_and(i64::is_negative)
        || (keys.as_object()).is_some_and(|keys| keys.values().any(runs_backwards))
}

fn collect(
    case: &Value,
    steps: &Value,
    epoch: Option<&str>,
    calls: &mut Vec<Features>,
    rest: &mut Features,
) {
    for step in steps.as_array().into_iter().flatten() {
        collect(
            case,
            &step["do"],
            step["epoch"].as_str().or(epoch),
            calls,
            rest,
        );
        let Some((call, keys)) = case::calls().find_map(|call| Some((call, step.get(call)?)))
        else {
            let words = step.as_object().into_iter().flat_map(|step| step.keys());
            rest.extend(
                words
                    .filter(|word| {
                        !matches!(
                            word.as_str(),
                            "by" | "window" | "do" | "epoch" | "repeat" | "pause"
                        )
                    })
                    .map(|word| format!("step={word}")),
            );
            rest.extend(step["epoch"].as_str().map(|mode| format!("sync={mode}")));
            continue;
        };
        let first = || {
            case["windows"]
                .as_object()
                .and_then(|windows| windows.values().next())
                .unwrap_or(&case["window"])
        };
        let mut features: Features = of_window(
            step["window"]
                .as_str()
                .map_or_else(first, |name| &case["windows"][name]),
        )
        .collect();
        features.insert(format!("call={call}"));
        features.extend(epoch.map(|mode| format!("sync={mode}")));
        features.extend(keys["op"].as_str().map(|op| format!("op={op}")));
        features.extend(
            ["layout", "origin_layout", "result_layout"]
                .iter()
                .filter(|&side| keys.get(side).is_some())
                .map(|side| format!("side={side}")),
        );
        features.extend(
            ["self", "proc_null"]
                .iter()
                .filter(|&&target| keys["to"] == target)
                .map(|target| format!("to={target}")),
        );
        features.extend(
            [
                "large",
                "free_layouts",
                "absolute",
                "no_origin",
                "origin_count",
                "result_count",
            ]
            .iter()
            .filter(|&flag| keys.get(flag).is_some())
            .map(|flag| format!("with={flag}")),
        );
        features.extend(runs_backwards(keys).then(|| "with=backwards".to_owned()));
        let each: usize = (keys.get("layout"))
            .and_then(|layout| measure_layout(layout, 1).ok())
            .map_or(1, |(_, elements)| elements);
        features.extend(match keys["count"].as_i64().unwrap_or(1) * each as i64 {
            0 => Some("size=zero".to_owned()),
            1..256 => None,
            _ => Some("size=long".to_owned()),
        });
        calls.push(features);
    }
}

/// The triples of features that some call has had.
#[derive(Default)]
pub struct Tried(FxHashSet<u64>);

pub struct Candidate {
    pub case: Value,
    pub features: Features,
    triples: Vec<u64>,
}

impl Candidate {
    pub fn new(case: Value) -> Self {
        let calls = of_calls(&case);
        Self {
            triples: triples(&calls[..calls.len() - 1]),
            features: calls.into_iter().flatten().collect(),
            case,
        }
    }
}

fn triples(calls: &[Features]) -> Vec<u64> {
    let mut all: Vec<u64> = Vec::new();
    for features in calls {
        let hashes: Vec<u64> = features
            .iter()
            .map(|feature| xxhash_rust::xxh3::xxh3_64(feature.as_bytes()))
            .collect();
        for (index, first) in hashes.iter().enumerate() {
            for (next, second) in hashes.iter().enumerate().skip(index + 1) {
                all.extend(
                    hashes[next + 1..]
                        .iter()
                        .map(|third| first ^ second ^ third),
                );
            }
        }
    }
    all
}

impl Tried {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Takes the case with the larger share of new triples.
    pub fn choose(&mut self, [one, other]: [Candidate; 2]) -> Candidate {
        let new = |candidate: &Candidate| {
            (candidate.triples.iter())
                .filter(|triple| !self.0.contains(triple))
                .count()
        };
        let is_other = new(&other) * one.triples.len() > new(&one) * other.triples.len();
        let chosen = if is_other { other } else { one };
        self.0.extend(&chosen.triples);
        chosen
    }
}
