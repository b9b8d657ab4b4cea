//! The scenes that take locks by hand.

use super::Generator;
use serde_json::{Value, json};

pub(super) fn by(rank: impl Into<Value>, mut step: Value) -> Value {
    step["by"] = rank.into();
    step
}

impl Generator<'_> {
    /// After a flush, everyone sees the update.
    pub(super) fn third_party(&mut self, window: usize) -> Vec<Value> {
        let (count, call) = (
            self.count(window).min(5000),
            self.random
                .pick(&["put", "accumulate", "rput", "raccumulate"]),
        );
        let (at, none) = (self.place(window, count), json!({}));
        let mut keys = json!({"to": "next", "at": at, "count": count, "data": format!("payload{}", self.random.between(0, 1 << 30))});
        if call.ends_with("accumulate") {
            keys["op"] = "replace".into();
        }
        let ((lock, unlock, whom), payload): ((&str, &str, Value), Value) = (
            if self.random.one_in(2) {
                ("lock_all", "unlock_all", none.clone())
            } else {
                ("lock", "unlock", "all".into())
            },
            keys["data"].clone(),
        );
        let mut steps = vec![
            self.on(window, lock, whom.clone()),
            self.on(window, call, keys),
        ];
        steps.push(if call.starts_with('r') {
            json!({"await": "all"})
        } else {
            self.on(window, "flush_local", "next".into())
        });
        steps.push(json!({"scribble": payload}));
        steps.push(if self.random.one_in(2) {
            self.on(window, "flush", "next".into())
        } else {
            self.on(window, "flush_all", none.clone())
        });
        steps.extend([
            "barrier".into(),
            self.on(window, "sync", none),
            self.on(window, "load", json!({"at": at, "count": count})),
        ]);
        steps.extend([
            self.on(
                window,
                "get",
                json!({"from": "each", "at": at, "count": count}),
            ),
            self.on(window, unlock, whom),
        ]);
        steps
    }

    /// Rank 0 holds a lock for a while, and rank 1 must not get in before it lets go.
    pub(super) fn keep_out(&mut self, window: usize) -> Vec<Value> {
        let (at, target) = (self.place(window, 2), self.random.between(0, 1));
        let [first, second] = self.random.pick(&[
            ["exclusive", "exclusive"],
            ["exclusive", "shared"],
            ["exclusive", "all"],
            ["shared", "exclusive"],
            ["all", "exclusive"],
        ]);
        let lock = |mode: &str| {
            if mode == "all" {
                self.on(window, "lock_all", json!({}))
            } else {
                self.on(window, "lock", json!({"rank": target, "mode": mode}))
            }
        };
        let unlock = |mode: &str| {
            if mode == "all" {
                self.on(window, "unlock_all", json!({}))
            } else {
                self.on(window, "unlock", target.into())
            }
        };
        let [own, theirs] = (if first == "exclusive" {
            ["put", "get"]
        } else {
            ["get", "put"]
        })
        .map(|call| self.on(window, call, json!({"to": target, "at": at, "count": 2})));
        let mut steps: Vec<Value> = [
            lock(first),
            own.clone(),
            self.on(window, "flush", target.into()),
        ]
        .map(|step| by(0, step))
        .into();
        steps.push("barrier".into());
        steps.extend([json!({"pause": 300}), own, unlock(first)].map(|step| by(0, step)));
        steps.extend([lock(second), theirs, unlock(second)].map(|step| by(1, step)));
        steps
    }

    pub(super) fn counter(&mut self, window: usize) -> Vec<Value> {
        let at = self.place(window, 1);
        let turn: [(&str, Value); 6] = [
            ("lock", json!({"rank": 0, "mode": "exclusive"})),
            ("get", json!({"from": 0, "at": at, "into": "counter"})),
            ("flush", 0.into()),
            ("add", json!({"counter": 1})),
            ("put", json!({"to": 0, "at": at, "data": "counter"})),
            ("unlock", 0.into()),
        ];
        vec![
            json!({"repeat": self.random.between(2, 10), "do": turn.map(|(word, value)| self.on(window, word, value))}),
        ]
    }

    pub(super) fn counter_in_mutex(&mut self, window: usize) -> Vec<Value> {
        let all = ["swap", "ticket", "queue", "list", "peterson"];
        let drawn = self.random.pick(&all[..4 + usize::from(self.ranks == 2)]);
        let (with, at) = (*self.mutex.get_or_insert(drawn), self.place(window, 1));
        let inside: [(&str, Value); 5] = [
            ("get", json!({"from": 0, "at": at, "into": "counter"})),
            ("flush", 0.into()),
            ("add", json!({"counter": 1})),
            ("put", json!({"to": 0, "at": at, "data": "counter"})),
            ("flush", 0.into()),
        ];
        let mut turn = vec![json!({"window": "mutex", "enter": {"with": with}})];
        turn.extend(self.all_on(window, inside));
        turn.push("leave".into());
        let both = |word: &str| {
            [
                self.on(window, word, json!({})),
                json!({"window": "mutex", word: {}}),
            ]
        };
        let ([first, second], [third, last]) = (both("lock_all"), both("unlock_all"));
        let turns = json!({"repeat": self.random.between(2, 10), "do": turn});
        vec![first, second, turns, third, last]
    }

    pub(super) fn threads(&mut self, window: usize) -> Vec<Value> {
        let (threads, turns) = (self.random.between(2, 3), self.random.between(1, 6));
        self.place(
            window,
            threads * turns * (self.windows[window].grain + 4) + 4,
        );
        let call = self.random.pick(&["put", "get"]);
        let turn: [Value; 2] = [
            self.on(
                window,
                call,
                json!({"to": "next", "at": "apart", "count": 3}),
            ),
            self.on(window, "flush", "next".into()),
        ];
        vec![
            json!({"epoch": "lock_all", "do": [{"threads": threads, "do": [{"repeat": turns, "do": turn}]}]}),
        ]
    }

    /// Calls under one lock, each completed by some flush.
    pub(super) fn under_lock(&mut self, window: usize) -> Vec<Value> {
        let (to, mode) = (
            self.random.pick(&["next", "next", "self"]),
            self.random.pick(&["shared", "exclusive"]),
        );
        let mut steps = vec![("lock", json!({"rank": to, "mode": mode}))];
        for _ in 0..self.random.between(1, 3) {
            let call =
                self.random
                    .pick(&["put", "get", "accumulate", "get_accumulate", "fetch_and_op"]);
            let mut keys = self.keys(window, call);
            keys["to"] = to.into();
            steps.push((call, keys));
            steps.push(
                match self.random.pick(&[
                    "flush",
                    "flush_local",
                    "flush_all",
                    "flush_local_all",
                    "sync",
                ]) {
                    aimed @ ("flush" | "flush_local") => (aimed, to.into()),
                    word => (word, json!({})),
                },
            );
        }
        steps.push(("unlock", to.into()));
        self.all_on(window, steps)
    }

    /// A rank polls for a flag, and then finds the data that came before it.
    pub(super) fn signal(&mut self, window: usize) -> Vec<Value> {
        let count = self.count(window).clamp(1, 5000);
        let (flag, at) = (self.place(window, 1), self.place(window, count));
        let mut steps = self.all_on(
            window,
            [
                ("lock_all", json!({})),
                ("store", json!({"at": flag, "data": [0]})),
                ("sync", json!({})),
            ],
        );
        steps.push("barrier".into());
        steps.extend(self.all_on(
            window,
            [
                ("put", json!({"to": "next", "at": at, "count": count})),
                ("flush", "next".into()),
                (
                    "accumulate",
                    json!({"to": "next", "at": flag, "op": "replace", "data": [1]}),
                ),
                ("flush", "next".into()),
                ("until", json!({"from": "self", "at": flag, "equals": 1})),
                ("sync", json!({})),
                ("load", json!({"at": at, "count": count})),
                ("unlock_all", json!({})),
            ],
        ));
        steps
    }
}
