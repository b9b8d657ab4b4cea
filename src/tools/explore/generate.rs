//! Legal programs from a seed.
//!
//! A program is a row of scenes with barriers between them. Within an epoch, each call gets bytes
//! of its own, unless it is meant to contend; and all accumulates of a window share one op.

mod overlap;
mod passive;
mod scenes;
mod windows;

use super::layouts::placed;
use super::random::Random;
use crate::case::measure_layout;
use crate::wire::types::{Family, Op, Type};
use serde_json::{Map, Value, json};
use std::ops::Range;

/// Few programs have a message near a power of two up to this many bytes, so that most are quick.
const LONGEST_MESSAGE: u32 = 22;

struct Window {
    name: String,
    keys: Value,
    element: Type,
    op: Op,
    /// Places are multiples of this many elements.
    grain: i64,
    cursor: i64,
    end: i64,
    /// Its ranks are the test's, in the same order.
    is_plain: bool,
    /// It is dynamic, and has only the places of the scene attached.
    attaches: bool,
    /// Those of the scene, each with the gap before it.
    places: Vec<Range<i64>>,
    /// The keys of a second window in its memory, once a scene has one.
    upper: Option<Value>,
}

/// What the hints of all windows say that the program does without.
#[derive(Clone, Copy, PartialEq)]
enum Promise {
    None,
    NoLocks,
    NoOrder,
}

struct Generator<'a> {
    random: &'a mut Random,
    ranks: i64,
    promise: Promise,
    /// Its windows may overlap, so it never asserts `nostore`.
    overlaps: bool,
    windows: Vec<Window>,
    thresholds: &'a [i64],
    /// The algorithm of the program's mutex, once a scene has one.
    mutex: Option<&'static str>,
}

pub fn case(random: &mut Random, ranks: usize, thresholds: &[i64]) -> Value {
    let mut generator = Generator {
        promise: match random.between(0, 15) {
            0 => Promise::NoLocks,
            1 => Promise::NoOrder,
            _ => Promise::None,
        },
        overlaps: random.one_in(12),
        random,
        ranks: ranks as i64,
        windows: Vec::new(),
        thresholds,
        mutex: None,
    };
    for number in 0..generator.random.pick(&[1, 1, 1, 2, 2, 3]) {
        generator.add_window(number);
    }
    let mut steps = Vec::new();
    for _ in 0..generator.random.between(1, 4) {
        for window in &mut generator.windows {
            (window.cursor, window.places) = (0, Vec::new());
        }
        let mut scene = generator.scene();
        scene.push("barrier".into());
        for window in 0..generator.windows.len() {
            generator.attach_around(window, &mut scene);
        }
        steps.append(&mut scene);
    }
    let (mut windows, has_mutex) = (Map::new(), generator.mutex.is_some());
    for Window {
        name,
        mut keys,
        end,
        upper,
        ..
    } in generator.windows
    {
        let extras = (0..random.pick(&[1, 1, 3]))
            .map(|_| random.pick(&[0, 0, 1, 7]))
            .collect::<Vec<_>>();
        keys["count"] = match &upper {
            Some(upper) => (end.max(1) + extras[0] + overlap::offset(upper)).into(),
            None => extras.iter().map(|extra| end.max(1) + extra).collect(),
        };
        windows.insert(name.clone(), keys);
        windows.extend(upper.map(|upper| (overlap::upper_name(&name), upper)));
    }
    if has_mutex {
        let flavor = random.pick(&["create", "allocate", "dynamic"]);
        windows.insert("mutex".to_owned(), json!({"flavor": flavor, "init": 0}));
    }
    json!({"name": "explore", "ranks": ranks, "windows": windows, "steps": steps})
}

impl Generator<'_> {
    fn any_window(&mut self) -> usize {
        self.random.between(0, self.windows.len() as i64 - 1) as usize
    }

    fn on(&self, window: usize, word: &str, value: Value) -> Value {
        json!({"window": self.windows[window].name, word: value})
    }

    fn all_on<'w>(
        &self,
        window: usize,
        steps: impl IntoIterator<Item = (&'w str, Value)>,
    ) -> Vec<Value> {
        (steps.into_iter())
            .map(|(word, value)| self.on(window, word, value))
            .collect()
    }

    /// Room for this many elements that no other call of the scene has.
    fn place(&mut self, window: usize, len: i64) -> i64 {
        let far = if self.random.one_in(60) {
            self.random.pick(&[4096, 70_000])
        } else {
            self.random.between(0, 2)
        };
        let window = &mut self.windows[window];
        let at = (window.cursor + far + window.grain - 1) / window.grain * window.grain;
        window.places.push(window.cursor..at + len);
        window.cursor = at + len;
        window.end = window.end.max(window.cursor);
        at
    }

    fn count(&mut self, window: usize) -> i64 {
        if !self.thresholds.is_empty() && self.random.one_in(24) {
            // Small ones are quick, so they come more often. A header may count towards the size.
            let [one, other] = [0; 2].map(|_| self.random.pick(self.thresholds));
            let header = self.random.pick(&[0, 0, 0, 8, 16, 32, 48, 64, 96, 128]);
            let count = (one.min(other) - header) / self.windows[window].element.extent() as i64;
            return (count + self.random.between(-1, 1)).max(1);
        }
        let power: i64 = match self.random.between(0, 399) {
            0 => self.random.between(17, LONGEST_MESSAGE.into()),
            1..=12 => self.random.between(12, 16),
            13..=90 => self.random.between(5, 11),
            91..=100 => return 0,
            _ => return self.random.between(1, 9),
        };
        ((1 << power) / self.windows[window].element.extent() as i64
            + self.random.pick(&[-1, 0, 1, 1, 3]))
        .max(1)
    }

    fn is_swappable(&self, window: usize) -> bool {
        matches!(
            self.windows[window].element.family(),
            Family::CInteger | Family::OtherInteger | Family::Logical | Family::Byte
        )
    }

    /// Now and then makes the side that receives the longer one. The target holds `elements`.
    fn vary_lengths(&mut self, call: &str, elements: i64, keys: &mut Value) {
        let is_plain = keys.get("origin_layout").is_none() && keys.get("result_layout").is_none();
        if !is_plain || !self.random.one_in(16) {
            return;
        }
        match call.contains("get") {
            true => keys["result_count"] = (elements + self.random.between(1, 4)).into(),
            false => keys["origin_count"] = self.random.between(0, elements).into(),
        }
    }

    /// The keys of a call, but for its target, on bytes of its own.
    fn keys(&mut self, window: usize, call: &str) -> Value {
        let (mut keys, mut span) = (json!({}), 0..1);
        if !matches!(call, "fetch_and_op" | "compare_and_swap") {
            let (mut count, mut elements) = (self.count(window), 0);
            span = 0..count;
            if self.random.one_in(3) {
                let shape = placed(self.random, 3);
                count = if self.random.one_in(30) {
                    count.min(40)
                } else {
                    self.random.between(1, 3)
                };
                let (covered, held) =
                    measure_layout(&shape, count).expect("generated layouts are valid");
                (span, elements, keys["layout"]) = (covered, held as i64, shape);
            }
            let sides: &[&str] = if call.ends_with("get_accumulate") {
                &["origin_layout", "result_layout"]
            } else {
                &["origin_layout"]
            };
            for &side in sides {
                if !self.random.one_in(3) {
                    continue;
                }
                let shape = placed(self.random, 2);
                let each = measure_layout(&shape, 1)
                    .expect("generated layouts are valid")
                    .1 as i64;
                if count < 5000 && elements.max(count * i64::from(elements == 0)) % each == 0 {
                    keys[side] = shape;
                }
            }
            keys["count"] = count.into();
            for (key, odds) in [("large", 12), ("free_layouts", 8)] {
                if self.random.one_in(odds) {
                    keys[key] = true.into();
                }
            }
            let held = if elements == 0 { count } else { elements };
            self.vary_lengths(call, held, &mut keys);
            if self.random.one_in(12) {
                let roles: [&[&str]; 3] = [&["origin"], &["result"], &["origin", "result"]];
                keys["absolute"] = self.random.pick(&roles).into();
            }
        }
        if self.random.one_in(8) {
            keys["origin_at"] = self.random.between(1, 3).into();
        }
        if call.ends_with("accumulate") || call == "fetch_and_op" {
            let others: &[Op] = if call.contains("get") || call == "fetch_and_op" {
                &[Op::Replace, Op::NoOp]
            } else {
                &[Op::Replace]
            };
            keys["op"] = if self.random.one_in(4) {
                self.random.pick(others)
            } else {
                self.windows[window].op
            }
            .name()
            .into();
        }
        let is_bare = keys.get("origin_layout").is_none() && keys.get("origin_at").is_none();
        if keys["op"] == Op::NoOp.name() && is_bare && self.random.one_in(2) {
            match call.ends_with("accumulate") && self.random.one_in(2) {
                true => keys["no_origin"] = true.into(),
                false if keys.get("absolute").is_none() => keys["data"] = Value::Null,
                false => {}
            }
        }
        let grain = self.windows[window].grain;
        let before = ((-span.start).max(0) + grain - 1) / grain * grain;
        keys["at"] = (self.place(window, before + span.end.max(1)) + before).into();
        keys
    }

    /// A call in which no two origins meet at a target.
    fn transfer(&mut self, window: usize, passive: bool) -> Value {
        let mut calls = vec![
            "put",
            "put",
            "get",
            "get",
            "accumulate",
            "accumulate",
            "get_accumulate",
            "fetch_and_op",
        ];
        calls.extend(self.is_swappable(window).then_some("compare_and_swap"));
        calls.extend(
            ["rput", "rget", "raccumulate", "rget_accumulate"]
                .into_iter()
                .filter(|_| passive),
        );
        let call = self.random.pick(&calls);
        let (mut keys, alone) = (self.keys(window, call), self.random.one_in(3));
        let targets: &[&str] = if alone {
            &["next", "last", "each", "self"]
        } else {
            &["next", "next", "next", "prev", "self"]
        };
        keys["to"] = if self.random.one_in(40) {
            "proc_null"
        } else {
            self.random.pick(targets)
        }
        .into();
        let mut step = self.on(window, call, keys);
        if alone {
            step["by"] = self.random.pick(&["0", "last"]).into();
        }
        step
    }
}
