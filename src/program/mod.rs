//! A test as flat instructions for each rank. The model, the runner and the C reproducer all
//! read this one form.

use crate::error::Location;
use crate::wire::instruction::{RankProgram, Requirements};

/// The step of a case that instructions came from.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub location: Location,
    /// Such as `accumulate max`.
    pub label: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Program {
    /// The job may have more ranks than these; the others sit the test out.
    pub ranks: Vec<RankProgram>,
    pub requirements: Requirements,
    /// The lowest MPI standard whose rules it rests on, if above 3.0.
    pub standard: Option<(u8, u8)>,
    pub steps: Vec<Step>,
    /// For each rank and instruction, an index into `steps`.
    pub step_of: Vec<Vec<u32>>,
}

impl Program {
    pub fn step(&self, rank: usize, instruction: usize) -> &Step {
        &self.steps[self.step_of[rank][instruction] as usize]
    }
}
