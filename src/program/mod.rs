//! A test as flat instructions for each rank. The model, the runner and the C reproducer all
//! read this one form.

mod builder;
mod calls;
pub mod facts;
mod inspect;
pub mod layout;
pub mod procedures;
mod shapes;
pub mod value;
mod window;

pub use builder::{Builder, GUARD};
pub use calls::{Calls, Made, Site};
pub use shapes::type_words;
pub use window::{Init, OpenWindow, Publish, WindowPlan};

use crate::base::error::Location;
use crate::wire::instruction::{Comm, CommId, Instruction, RankProgram, Requirements, WindowId};
use crate::wire::types::Type;

/// The step of a case that instructions came from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    pub location: Location,
    /// Such as `accumulate max`.
    pub label: String,
}

/// What a case's author believes of observations: a second opinion on the model.
#[derive(Clone, Debug, PartialEq)]
pub enum Expectation {
    Bytes {
        rank: usize,
        instruction: usize,
        bytes: Vec<u8>,
    },
    /// No two elements of these observations, given by rank and instruction, are equal.
    Distinct(Vec<(usize, usize)>),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Program {
    /// The job may have more ranks than these; the others sit the test out.
    pub ranks: Vec<RankProgram>,
    pub requirements: Requirements,
    /// The lowest MPI standard whose rules it rests on, if above 3.0.
    pub standard: Option<(u8, u8)>,
    /// Judge by the standard's most literal reading, where it may permit more.
    pub literal: bool,
    pub expectations: Vec<Expectation>,
    /// For each rank and window, the bytes of its block that are not guards.
    pub contents: Vec<Vec<std::ops::Range<usize>>>,
    /// For each window, the type that it is declared with.
    pub elements: Vec<Type>,
    pub steps: Vec<Step>,
    /// For each rank and instruction, an index into `steps`.
    pub step_of: Vec<Vec<u32>>,
}

/// A communicator as one of its members sees it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group {
    /// The test's ranks, in the communicator's order.
    pub members: Vec<usize>,
    pub me: usize,
}

impl Program {
    pub fn step(&self, rank: usize, instruction: usize) -> &Step {
        &self.steps[self.step_of[rank][instruction] as usize]
    }

    /// The windows that share their memory with another. One may come more than once.
    pub fn overlapping(&self) -> impl Iterator<Item = WindowId> {
        let all = (0..).zip(&self.ranks[0].windows);
        all.filter_map(|(id, window)| Some([id, window.over?]))
            .flatten()
    }

    /// Whether it breaks the rules on purpose, to see the error class.
    pub fn misuses_mpi(&self) -> bool {
        self.ranks[0]
            .instructions
            .iter()
            .any(|instruction| matches!(instruction, Instruction::ExpectError(_)))
    }

    pub fn group(&self, comm: CommId, rank: usize) -> Group {
        let of_rank = |rank: usize| -> Comm { self.ranks[rank].comms[usize::from(comm)] };
        let members = match of_rank(rank) {
            Comm::World => (0..self.ranks.len()).collect(),
            Comm::Alone => vec![rank],
            Comm::Dup { of } | Comm::Shared { of } | Comm::Remade { of, .. } => {
                self.group(of, rank).members
            }
            Comm::Split { of, color, .. } => {
                let key_of = |member: usize| -> Option<i32> {
                    match of_rank(member) {
                        Comm::Split {
                            color: theirs, key, ..
                        } if theirs == color => Some(key),
                        _ => None,
                    }
                };
                let mut members = self.group(of, rank).members;
                members.retain(|&member| key_of(member).is_some());
                members.sort_by_key(|&member| key_of(member));
                members
            }
        };
        let me = members
            .iter()
            .position(|&member| member == rank)
            .expect("a rank is in its own group");
        Group { members, me }
    }
}
