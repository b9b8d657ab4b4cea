//! Makes a failing case smaller for as long as it fails in the same way.

use super::trial::{self, Cases, Symptom};
use crate::base::error::Result;
use crate::harness::{Attempt, Attempts, Options, Programs, Target};
use crate::record::Outcome;
use serde_json::{Map, Value, json};
use std::collections::BTreeSet;
use std::time::{Duration, Instant};

/// The most candidates in one launch.
pub const BATCH: usize = 96;
/// A hang costs its whole time-out. The shrunk case gets the user's own in the end.
const HANG_LIMIT: Duration = Duration::from_millis(250);
/// A case can do without these.
const OPTIONAL: [&str; 18] = [
    "over",
    "comm",
    "disp_unit",
    "pad",
    "offset",
    "info",
    "large",
    "free_layouts",
    "origin_at",
    "layout",
    "origin_layout",
    "result_layout",
    "of",
    "assert",
    "at",
    "count",
    "with",
    "by",
];

/// The steps that a person has to read.
pub fn steps(list: &Value) -> usize {
    list.as_array()
        .into_iter()
        .flatten()
        .map(|step| 1 + steps(&step["do"]))
        .sum()
}

/// For each key, the plainest words, and the very plainest first.
const PLAIN: [(&str, &[&str]); 6] = [
    ("type", &["int", "unsigned", "long", "double"]),
    ("flavor", &["allocate", "create"]),
    ("epoch", &["fence", "lock"]),
    ("op", &["replace", "sum"]),
    ("to", &["next"]),
    ("from", &["next"]),
];
const RANKS: [&str; 3] = ["by", "to", "from"];
const COUNTS: [&str; 8] = [
    "count", "repeat", "ranks", "threads", "block", "entries", "nodes", "regions",
];

fn plain_words(key: &str) -> &'static [&'static str] {
    let found = PLAIN.iter().find(|plain| plain.0 == key);
    found.map_or(&[], |plain| plain.1)
}

/// A step that moves data on every rank, though one may do.
fn is_by_all(step: &Map<String, Value>) -> bool {
    let has_a_target = |keys: &Value| keys.get("to").or(keys.get("from")).is_some();
    !step.contains_key("by") && step.values().any(has_a_target)
}

/// Smaller is simpler: first by form, then by the sum of the numbers. Every change that is kept
/// lowers it, so shrinking ends.
fn weight(value: &Value) -> (u64, u64) {
    weight_under("", value)
}

fn weight_under(key: &str, value: &Value) -> (u64, u64) {
    let add = |sum: (u64, u64), more: (u64, u64)| (sum.0 + more.0, sum.1.saturating_add(more.1));
    match value {
        Value::Number(number) => {
            let size = number.as_i64().unwrap_or(0).unsigned_abs();
            (u64::from((size + 1).ilog2()), size)
        }
        Value::String(text) => {
            let place = plain_words(key).iter().position(|word| word == text);
            (place.map_or(5, |place| 1 + place as u64), 0)
        }
        Value::Array(items) => (items.iter().map(|item| weight_under(key, item)))
            .fold((3 * items.len() as u64, 0), add),
        Value::Object(entries) => {
            let own = 8 * entries.len() as u64 + if is_by_all(entries) { 16 } else { 0 };
            let inner = entries.iter().map(|(key, value)| weight_under(key, value));
            inner.fold((own, 0), add)
        }
        _ => (1, 0),
    }
}

fn without(items: &[Value], range: std::ops::Range<usize>, instead: &[Value]) -> Value {
    [&items[..range.start], instead, &items[range.end..]]
        .concat()
        .into()
}

/// Each value that differs from this one in one simplification. `key` is what it is under.
pub fn simpler(key: &str, value: &Value) -> Vec<Value> {
    let mut all = Vec::new();
    match value {
        Value::Array(items) if matches!(key, "steps" | "do") => {
            let (len, mut chunk) = (items.len(), items.len() / 2);
            all.extend(
                items
                    .iter()
                    .take(BATCH)
                    .filter(|_| len > 2)
                    .map(|only| json!([only])),
            );
            while chunk > 0 && len / chunk <= 32 {
                all.extend(
                    (0..len)
                        .step_by(chunk)
                        .map(|start| without(items, start..len.min(start + chunk), &[])),
                );
                chunk /= 2;
            }
            for (index, item) in items.iter().enumerate().take(32) {
                all.extend(
                    item["do"]
                        .as_array()
                        .filter(|_| item.get("repeat").is_some())
                        .map(|inner| without(items, index..index + 1, inner)),
                );
                all.extend(
                    simpler("", item)
                        .into_iter()
                        .map(|new| without(items, index..index + 1, &[new])),
                );
            }
        }
        Value::Array(items) if matches!(key, "count" | "disp_unit") => {
            all.extend(items.iter().cloned())
        }
        Value::Array(items) if matches!(key, "attrs" | "assert" | "struct") => {
            all.extend((0..items.len()).map(|index| without(items, index..index + 1, &[])))
        }
        Value::Object(entries) => {
            all.extend(entries.values().filter_map(|keys| keys.get("of")).cloned());
            all.extend(
                (key.ends_with("layout")).then(|| json!({"vector": {"count": 2, "stride": 2}})),
            );
            for rank in (0..2).filter(|_| is_by_all(entries)) {
                let by = [("by".to_owned(), json!(rank))];
                all.push(by.into_iter().chain(entries.clone()).collect());
            }
            for (name, inner) in entries {
                if OPTIONAL.contains(&name.as_str()) || key == "windows" {
                    all.push(
                        entries
                            .iter()
                            .filter(|(other, _)| *other != name)
                            .map(|(key, value)| (key.clone(), value.clone()))
                            .collect(),
                    );
                }
                all.extend(simpler(name, inner).into_iter().map(|new| {
                    let mut whole = value.clone();
                    whole[name] = new;
                    whole
                }));
            }
        }
        Value::Number(number) => {
            let least = match key {
                _ if COUNTS.contains(&key) => 1,
                _ if RANKS.contains(&key) || key == "at" => 0,
                _ => return all,
            };
            let n = number.as_i64().unwrap_or(0);
            let smaller = [0, 1, 2, n / 16, n / 2, n - n / 4, n - (n / 16).max(1)];
            let smaller =
                BTreeSet::from_iter(smaller.into_iter().filter(|one| (least..n).contains(one)));
            all.extend(smaller.into_iter().map(Value::from));
        }
        Value::String(text) => {
            let plainer = plain_words(key).iter().take_while(|word| *word != text);
            all.extend(plainer.map(|&word| word.into()));
        }
        _ => {}
    }
    all
}

pub struct Shrinker<'a> {
    pub target: &'a Target,
    pub options: &'a Options,
    pub symptom: Symptom,
    /// How often each candidate runs, for a failure that comes and goes.
    pub tries: usize,
    pub deadline: Instant,
}

impl Shrinker<'_> {
    /// Keeps `best` up to date, so that an interruption loses nothing. Returns the cases
    /// that it went through on the way there, the largest first.
    pub fn shrink(&self, best: &mut (Value, Attempt)) -> Result<Vec<Value>> {
        let mut larger = Vec::new();
        'smaller: while Instant::now() < self.deadline {
            let (mut candidates, limit) = (simpler("", &best.0), weight(&best.0));
            candidates.retain(|candidate| weight(candidate) < limit);
            candidates.sort_by_cached_key(weight);
            candidates.dedup();
            for batch in candidates
                .chunks(BATCH)
                .take_while(|_| Instant::now() < self.deadline)
            {
                if let Some(found) = self.first_failing(batch)? {
                    larger.push(std::mem::replace(best, found).0);
                    continue 'smaller;
                }
            }
            break;
        }
        Ok(larger)
    }

    fn first_failing(&self, candidates: &[Value]) -> Result<Option<(Value, Attempt)>> {
        let options = Options {
            timeout: (self.symptom.0 == Outcome::Hang)
                .then_some(HANG_LIMIT)
                .or(self.options.timeout),
            ..self.options.clone()
        };
        let cases: Cases = Cases(candidates.iter().collect());
        let programs = Programs::new(cases, self.target, &options)?;
        let mut left = programs.legal();
        while !left.is_empty() && Instant::now() < self.deadline {
            let Attempts { harmless, failure } = programs.attempt(&left.repeat(self.tries))?;
            let Some((index, attempt)) = failure else {
                break;
            };
            let is_same = |attempt: &Attempt| Symptom::of(attempt) == self.symptom;
            // What ran before it in the launch may be what made it fail, such as by freeing handles.
            let alone = match is_same(&attempt) && !harmless.is_empty() {
                true => trial::failure(&candidates[index], self.tries, self.target, &options)?,
                false => Some(attempt),
            };
            if let Some(attempt) = alone.filter(is_same) {
                return Ok(Some((candidates[index].clone(), attempt)));
            }
            left.retain(|&other| other != index && harmless.iter().all(|one| one.0 != other));
        }
        Ok(None)
    }
}
