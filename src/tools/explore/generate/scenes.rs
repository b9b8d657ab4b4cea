//! The scenes of a program. Each begins and ends with no epoch open.

use super::passive::by;
use super::{Generator, Promise};
use crate::wire::types::{Family, Op};
use serde_json::{Value, json};

/// Only the first asserts `nostore`.
const ACTIVE: [&str; 5] = [
    "fence_asserted",
    "fence",
    "pscw",
    "pscw_test",
    "pscw_nocheck",
];
const SHARED: [&str; 8] = [
    "lock",
    "lock_nocheck",
    "lock_all",
    "lock_all_nocheck",
    "flush",
    "flush_all",
    "flush_local",
    "flush_local_all",
];
#[rustfmt::skip]
const WAITS: [&str; 8] = [
    "wait", "test", "waitall", "testall", "waitany", "testany", "waitsome", "testsome",
];

impl Generator<'_> {
    pub(super) fn scene(&mut self) -> Vec<Value> {
        let window = self.any_window();
        let (locks, orders) = (
            self.promise != Promise::NoLocks,
            self.promise != Promise::NoOrder,
        );
        let is_integer = self.windows[window].element.family() == Family::CInteger;
        match self.random.between(0, 47) {
            0..=4 => self.contention(window),
            5..=7 if orders => self.chain(window),
            8..=10 if !self.overlaps => self.late_rank(window),
            11..=13 if locks => self.third_party(window),
            14..=15 if locks && self.ranks > 1 && self.windows[window].is_plain => {
                self.keep_out(window)
            }
            16..=17 if orders && self.is_swappable(window) => self.swaps(window),
            18 if locks && is_integer && self.windows[window].op == Op::Bxor => {
                self.counter(window)
            }
            19 => self.queries(window),
            20 if locks && self.random.one_in(4) => self.threads(window),
            21 if self.random.one_in(4) => self.crowd(window),
            22..=24 if locks => self.under_lock(window),
            25 if locks && is_integer => self.signal(window),
            26 => self.bookkeeping(window),
            27 if self.windows[window].keys["flavor"] == "shared" => self.neighbours(window),
            28 if locks && is_integer && self.windows[window].op == Op::Bxor => {
                self.counter_in_mutex(window)
            }
            29.. if self.overlaps && self.windows[window].can_lie_under() => self.overlap(window),
            _ => self.epoch(),
        }
    }

    pub(super) fn mode(&mut self) -> (&'static str, bool) {
        let active = match self.overlaps {
            true => &ACTIVE[1..],
            false => &ACTIVE[..],
        };
        match self.promise == Promise::NoLocks || self.random.one_in(3) {
            true => (self.random.pick(active), false),
            false => (self.random.pick(&SHARED), true),
        }
    }

    fn pause(&mut self) -> Value {
        json!({"by": self.random.pick(&["0", "last"]), "pause": self.random.pick(&[50, 200])})
    }

    fn epoch(&mut self) -> Vec<Value> {
        let (mode, passive) = if self.promise != Promise::NoLocks && self.random.one_in(8) {
            ("lock_exclusive", true)
        } else {
            self.mode()
        };
        let mut steps = Vec::from_iter(self.random.one_in(12).then(|| self.pause()));
        // Whether polling one window must serve another is open to dispute.
        let only = (mode == "pscw_test").then(|| self.any_window());
        for _ in 0..self.random.pick(&[1, 1, 2, 3, 5]) {
            let window = only.unwrap_or_else(|| self.any_window());
            steps.push(self.transfer(window, passive));
        }
        if passive && self.random.one_in(3) {
            steps.push(json!({"await": {"with": self.random.pick(&WAITS)}}));
        }
        vec![json!({"epoch": mode, "do": steps})]
    }

    /// Many calls in one epoch, or many epochs.
    fn crowd(&mut self, window: usize) -> Vec<Value> {
        let ((mode, _), times, call) = (
            self.mode(),
            self.random.pick(&[20, 70, 300, 1100]),
            self.random.pick(&["put", "get"]),
        );
        self.place(window, (times + 1) * (self.windows[window].grain + 1));
        let step = by(
            0,
            self.on(window, call, json!({"to": "next", "at": "apart"})),
        );
        vec![match self.random.one_in(2) {
            true => json!({"epoch": mode, "do": [{"repeat": times, "do": [step]}]}),
            false => json!({"repeat": times.min(300), "do": [{"epoch": mode, "do": [step]}]}),
        }]
    }

    fn atomic(&mut self, window: usize, to: &str, (at, count): (i64, i64), op: Op) -> Value {
        let call = self
            .random
            .pick(&["accumulate", "get_accumulate", "fetch_and_op"]);
        let op = if call != "accumulate" && self.random.one_in(5) {
            Op::NoOp
        } else {
            op
        };
        let count = if call == "fetch_and_op" {
            1
        } else {
            self.random.pick(&[1, count, count])
        };
        self.on(
            window,
            call,
            json!({"to": to, "at": at, "count": count, "op": op.name()}),
        )
    }

    /// All ranks update the same elements at once.
    fn contention(&mut self, window: usize) -> Vec<Value> {
        let count = self.random.pick(&[1, 1, 3, 40]);
        // Products soon outgrow any type.
        let op = Some(self.windows[window].op)
            .filter(|&op| op != Op::Prod)
            .unwrap_or(Op::Replace);
        let (at, to) = (self.place(window, count), self.random.pick(&["0", "last"]));
        let mut turn: Vec<Value> = vec!["barrier".into()];
        turn.extend(
            (0..self.random.between(1, 2)).map(|_| self.atomic(window, to, (at, count), op)),
        );
        // Many unordered calls outgrow the model's search.
        let is_brief = self.promise == Promise::NoOrder;
        let turns = if is_brief || self.windows[window].element.extent() == 1 {
            1
        } else {
            self.random.pick(&[1, 4, 12])
        };
        vec![json!({"epoch": self.mode().0, "do": [{"repeat": turns, "do": turn}]})]
    }

    /// One origin's updates of the same elements keep their order.
    fn chain(&mut self, window: usize) -> Vec<Value> {
        let count = self.count(window).clamp(1, 20_000);
        let (at, to) = (
            self.place(window, count),
            self.random.pick(&["next", "next", "self"]),
        );
        let steps = (0..self.random.between(2, 4))
            .map(|_| self.atomic(window, to, (at, count), Op::Replace))
            .collect::<Vec<_>>();
        vec![json!({"epoch": self.mode().0, "do": steps})]
    }

    /// A rank comes late with its stores, and the opening call must wait for it.
    fn late_rank(&mut self, window: usize) -> Vec<Value> {
        let (at, call) = (self.place(window, 4), self.random.pick(&["put", "get"]));
        let (part, none) = (json!({"at": at, "count": 4}), json!({}));
        let transfer = self.on(window, call, json!({"to": "next", "at": at, "count": 4}));
        let noput = Vec::from_iter((call == "get" && self.random.one_in(2)).then_some("noput"));
        let (open, close) = match self.random.one_in(2) {
            true => {
                let asserts = noput
                    .into_iter()
                    .chain(self.random.one_in(2).then_some("noprecede"))
                    .collect::<Vec<_>>();
                (
                    vec![("fence", json!({"assert": asserts}))],
                    vec![(
                        "fence",
                        json!({"assert": self.random.pick(&[&[][..], &["nostore"], &["nosucceed"], &["noput"]])}),
                    )],
                )
            }
            false => (
                vec![
                    ("post", json!({"group": "prev", "assert": noput})),
                    ("start", json!({"group": "next"})),
                ],
                vec![
                    ("complete", none.clone()),
                    (self.random.pick(&["wait", "test"]), none),
                ],
            ),
        };
        let mut steps = vec![
            self.on(window, "fence", json!({"assert": "nosucceed"})),
            self.pause(),
            self.on(window, "store", part.clone()),
        ];
        steps.extend(self.all_on(window, open));
        steps.extend([self.pause(), transfer]);
        steps.extend(self.all_on(window, close));
        steps.extend(self.all_on(
            window,
            [
                ("load", part.clone()),
                ("store", part),
                ("fence", json!({"assert": "nosucceed"})),
            ],
        ));
        let idle = json!({"assert": ["nostore", "noput", "noprecede", "nosucceed"]});
        steps.extend(
            self.random
                .one_in(4)
                .then(|| self.on(window, "fence", idle)),
        );
        steps
    }

    /// A swap that must hit, then one that must miss.
    fn swaps(&mut self, window: usize) -> Vec<Value> {
        let (at, to) = (self.place(window, 1), self.random.pick(&["next", "self"]));
        let swap = self.on(
            window,
            "compare_and_swap",
            json!({"to": to, "at": at, "compare": "current"}),
        );
        let read = self.on(
            window,
            "get",
            json!({"from": to, "at": at, "into": "current"}),
        );
        vec![
            json!({"epoch": self.mode().0, "do": [read]}),
            json!({"epoch": self.mode().0, "do": [swap, swap]}),
        ]
    }
}
