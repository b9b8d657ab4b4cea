//! Windows over the same memory. Each has a public copy of its own, and an update passes from one
//! to another only through the owner's memory (12.7).

use super::access::{Access, Trace};
use super::clock::Stamp;

/// The calls by which an owner has synchronized one such window.
#[derive(Default)]
pub struct Copies {
    /// They bring the public copy's updates into memory.
    pub refreshed: Vec<Stamp>,
    /// They bring the memory's into the public copy.
    pub published: Vec<Stamp>,
}

impl Trace {
    /// Whether what `first` wrote through one window is there when `second` begins in another.
    pub(super) fn is_handed_over(&self, first: &Access, second: &Access) -> bool {
        let owner = self.blocks[first.block].owner;
        let copies = |access: &Access| {
            let is_outside = access.remote || access.rank != owner;
            let window = access.window.filter(|_| is_outside)?;
            Some(&self.copies[&(owner, window)])
        };
        let is_in_memory = |by: Stamp| match copies(first) {
            None => self.clocks.reached(by, first.done),
            Some(copies) => (copies.refreshed.iter())
                .any(|&call| self.is_over(first, call) && self.clocks.reached(by, call.at)),
        };
        let start = match second.remote {
            true => second.start,
            false => second.refreshed,
        };
        match copies(second) {
            None => is_in_memory(second.start),
            Some(copies) => (copies.published.iter())
                .any(|&call| self.clocks.reached(start, call.at) && is_in_memory(call)),
        }
    }
}
