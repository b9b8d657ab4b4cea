//! The windows of a program, and the steps that are about a window itself.

use super::{Generator, Promise, Window};
use crate::wire::types::{Op, Type};
use serde_json::{Value, json};
use std::ops::Range;

const COMMON_TYPES: [Type; 8] = [
    Type::Int32,
    Type::Int64,
    Type::Uint8,
    Type::Uint32,
    Type::Uint64,
    Type::Double,
    Type::Float,
    Type::Int16,
];
#[rustfmt::skip]
pub(super) const COMMS: [&str; 11] = [
    "self", "dup", "reversed", "rotated", "pairs", "parity",
    "idup", "group", "cartesian", "graph", "merged",
];
/// Open MPI takes 32 regions in its oldest releases, and the standard allows it a limit.
const MOST_REGIONS: usize = 20;

impl Generator<'_> {
    pub(super) fn add_window(&mut self, number: usize) {
        let random = &mut *self.random;
        let portable = Type::ALL
            .iter()
            .copied()
            .filter(|&element| element < Type::CxxBool)
            .collect::<Vec<_>>();
        let element = if random.one_in(2) {
            random.pick(&COMMON_TYPES)
        } else {
            random.pick(&portable)
        };
        let ops = Op::ALL
            .iter()
            .copied()
            .filter(|op| op.takes(element) && *op != Op::NoOp)
            .collect::<Vec<_>>();
        let op = if Op::Sum.takes(element) && random.one_in(3) {
            Op::Sum
        } else {
            random.pick(&ops)
        };
        let flavor = random.pick(&["create", "allocate", "shared", "dynamic"]);
        let (mut keys, mut grain) = (json!({"flavor": flavor, "type": element.name()}), 1);
        let is_plain = !random.one_in(4);
        if !is_plain {
            keys["comm"] = random.pick(&COMMS).into();
        }
        if flavor != "dynamic" && random.one_in(3) {
            let extent = element.extent() as i64;
            grain = random.pick(&[1, 2, 3]);
            keys["disp_unit"] = (0..random.between(1, 3))
                .map(|_| random.pick(&[1, extent, grain * extent]))
                .collect();
        }
        match random.between(0, 11) {
            0 | 1 => keys["pad"] = false.into(),
            2 if matches!(flavor, "create" | "dynamic") => {
                keys["offset"] = random.between(1, 3).into()
            }
            3 if flavor == "shared" => keys["info"] = json!({"alloc_shared_noncontig": "true"}),
            4 if flavor != "dynamic" => keys["large"] = true.into(),
            _ => {}
        }
        match self.promise {
            Promise::NoLocks => keys["info"]["no_locks"] = "true".into(),
            Promise::NoOrder => keys["info"]["accumulate_ordering"] = "none".into(),
            Promise::None => {}
        }
        let attaches = flavor == "dynamic" && random.one_in(2);
        self.windows.push(Window {
            name: format!("w{number}"),
            keys,
            element,
            op,
            grain,
            cursor: 0,
            end: 0,
            is_plain,
            attaches,
            places: Vec::new(),
            upper: None,
        });
    }

    /// Attaches each place that the scene uses before it, and detaches them after.
    pub(super) fn attach_around(&mut self, window: usize, scene: &mut Vec<Value>) {
        if !self.windows[window].attaches || self.windows[window].places.is_empty() {
            return;
        }
        if self.random.one_in(8) {
            while self.windows[window].places.len() < MOST_REGIONS {
                self.place(window, 1);
            }
        }
        let mut places = std::mem::take(&mut self.windows[window].places);
        places.retain(|place| !place.is_empty());
        self.random.shuffle(&mut places);
        let attach = |place: &Range<i64>| {
            self.on(
                window,
                "attach",
                json!({"at": place.start, "count": place.end - place.start}),
            )
        };
        scene.splice(..0, places.iter().map(attach).chain(["barrier".into()]));
        self.random.shuffle(&mut places);
        scene.extend(
            (places.iter()).map(|place| self.on(window, "detach", json!({"at": place.start}))),
        );
    }

    pub(super) fn queries(&mut self, window: usize) -> Vec<Value> {
        let mut steps = vec![
            self.on(window, "set_name", "explored".into()),
            self.on(
                window,
                "attrs",
                json!(["base", "size", "disp_unit", "flavor", "group", "name"]),
            ),
        ];
        steps.extend(
            (self.windows[window].keys["flavor"] == "shared")
                .then(|| self.on(window, "shared_query", "all".into())),
        );
        steps
    }

    /// An attribute, an error handler and hints are set and read back.
    pub(super) fn bookkeeping(&mut self, window: usize) -> Vec<Value> {
        let (value, handler) = (
            self.random.between(-9, 1 << 40),
            self.random.pick(&["return", "custom"]),
        );
        let steps = match self.random.between(0, 2) {
            0 => vec![
                ("set_attr", json!({"key": 1, "value": value})),
                ("get_attr", 1.into()),
                ("delete_attr", 1.into()),
                ("get_attr", 1.into()),
            ],
            1 => vec![
                ("set_errhandler", handler.into()),
                ("attrs", json!(["errhandler"])),
                ("set_errhandler", "return".into()),
            ],
            _ => vec![
                ("get_info", json!(["no_locks", "accumulate_ordering"])),
                ("set_info", json!({"fencepost_unknown": "1"})),
                ("same_info", json!(["no_locks", "accumulate_ordering"])),
            ],
        };
        self.all_on(window, steps)
    }

    /// Each rank writes its neighbour's part of a shared window, and reads it back.
    pub(super) fn neighbours(&mut self, window: usize) -> Vec<Value> {
        let count = self.count(window).clamp(1, 5000);
        let at = self.place(window, count);
        self.all_on(
            window,
            [
                ("fence", json!({})),
                ("store", json!({"to": "next", "at": at, "count": count})),
                ("fence", json!({})),
                ("load", json!({"from": "each", "at": at, "count": count})),
                ("fence", json!({"assert": "nosucceed"})),
            ],
        )
    }
}
