//! A scene in which two windows over the same memory take turns.

use super::windows::COMMS;
use super::{Generator, Promise, Window};
use serde_json::{Value, json};

pub fn upper_name(lower: &str) -> String {
    format!("{lower}_upper")
}

pub fn offset(upper: &Value) -> i64 {
    upper["offset"].as_i64().unwrap_or(0)
}

impl Window {
    pub(super) fn can_lie_under(&self) -> bool {
        !self.attaches && self.keys["disp_unit"].get(1).is_none()
    }
}

impl Generator<'_> {
    /// Each turn starts at the first element again, so it meets what the other window has left.
    pub(super) fn overlap(&mut self, window: usize) -> Vec<Value> {
        let upper = self.windows[window].upper.take();
        self.windows[window].upper = upper.or_else(|| Some(self.upper_keys(window)));
        let lower = self.windows[window].name.clone();
        let upper = upper_name(&lower);
        let mut steps = self.hand_over(&lower, &upper);
        for (name, next) in [(&upper, &lower), (&lower, &upper), (&upper, &lower)] {
            self.windows[window].cursor = 0;
            let (mode, passive) = self.mode();
            let calls = Vec::from_iter((0..self.random.between(1, 2)).map(|_| {
                let mut call = self.transfer(window, passive);
                call["window"] = name.as_str().into();
                call
            }));
            steps.push(json!({"epoch": mode, "do": calls}));
            steps.extend(self.hand_over(name, next));
        }
        steps
    }

    fn upper_keys(&mut self, window: usize) -> Value {
        let lower = &self.windows[window];
        let mut keys = json!({
            "flavor": self.random.pick(&["create", "dynamic"]),
            "type": lower.element.name(),
            "over": lower.name,
            "offset": self.random.pick(&[0, 0, 1, 3, 1024]),
        });
        if self.random.one_in(4) {
            keys["comm"] = self.random.pick(&COMMS).into();
        }
        keys
    }

    /// Each owner brings the updates of one window into its memory, and from there into the other.
    fn hand_over(&mut self, from: &str, to: &str) -> Vec<Value> {
        let by_fence = self.promise == Promise::NoLocks || self.random.one_in(2);
        let synchronize = |name: &str| match by_fence {
            true => vec![json!({"window": name, "fence": {"assert": "nosucceed"}})],
            false => Vec::from(
                ["lock_all", "sync", "unlock_all"].map(|call| json!({"window": name, call: {}})),
            ),
        };
        let barrier = vec![Value::from("barrier")];
        [barrier.clone(), synchronize(from), synchronize(to), barrier].concat()
    }
}
