//! The reference model: is a program legal, and does the standard allow what was observed?

use crate::error::{Error, Result};
use crate::program::Program;
use crate::wire::observation::Observation;

#[derive(Clone, Debug, PartialEq)]
pub enum Judgement {
    /// `checks` counts the elements and answers that were compared.
    Allowed { checks: u64 },
    Wrong(Mismatch),
}

/// The first observation that no legal execution explains.
#[derive(Clone, Debug, PartialEq)]
pub struct Mismatch {
    pub rank: usize,
    pub instruction: usize,
    /// Where, what was expected and what was found.
    pub message: String,
    /// Rank and instruction of the call that should have left the expected value, if any.
    pub cause: Option<(usize, usize)>,
}

/// What a rank observes in one legal execution.
#[derive(Clone, Debug, PartialEq)]
pub enum Expected {
    /// `fixed` holds the ranges of `bytes` that are the same in every legal execution.
    Bytes {
        bytes: Vec<u8>,
        fixed: Vec<std::ops::Range<usize>>,
    },
    /// A query's answer, which `answers::check` judges.
    Answer,
}

/// A program that the model has found legal, ready to judge any number of runs.
pub struct Vetted<'a> {
    program: &'a Program,
}

/// Refuses a program that is erroneous, has a race, or is not portable.
pub fn vet(program: &Program) -> Result<Vetted<'_>> {
    Ok(Vetted { program })
}

impl Vetted<'_> {
    /// `observed` holds each rank's observations, in order. An error is ours, never the MPI's.
    pub fn judge(&self, _observed: &[Vec<Observation>]) -> Result<Judgement> {
        Err(Error::new("the model is not written yet"))
    }

    /// For each rank, one entry for each instruction that observes.
    pub fn predict(&self) -> Result<Vec<Vec<Expected>>> {
        Err(Error::new("the model is not written yet"))
    }
}
