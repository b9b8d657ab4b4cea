//! The reference model: is a program legal, and does the standard allow what was observed?
//!
//! `schedule` finds one legal order of the instructions, and what happens before what. `races`
//! finds the accesses that nothing orders. `simulate` computes every byte, and `history` searches
//! for an order that explains the bytes that depend on one. `docs/model.md` has the rules.

mod access;
pub mod answers;
mod clock;
mod describe;
mod history;
mod memory;
mod overlap;
mod provenance;
mod races;
mod reduce;
mod schedule;
mod simulate;

pub use describe::step as describe_step;

use self::access::Trace;
use self::answers::Rule;
use self::races::Contention;
use self::simulate::{Purpose, Simulation};
use crate::base::error::Result;
use crate::program::{Program, Site};
use crate::wire::observation::{Digest, Observation};
use std::ops::Range;

#[derive(Clone, Debug, PartialEq)]
pub enum Judgement {
    /// `checks` counts the elements and answers that were compared.
    Allowed { checks: u64 },
    Wrong {
        /// Tells of the first observation that no legal execution explains.
        message: String,
        /// For each kind of wrong value, the calls that had a hand in it.
        suspects: Vec<Vec<Site>>,
    },
}

/// What a rank observes in one legal execution.
#[derive(Clone, Debug, PartialEq)]
pub enum Expected {
    /// `fixed` holds the ranges of `bytes` that are the same in every legal execution.
    Bytes {
        bytes: Vec<u8>,
        fixed: Vec<Range<usize>>,
    },
    Answer(Rule),
}

/// One legal execution in brief. A run with the same digests needs no further judging.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Witness {
    pub digests: Vec<Digest>,
    pub checks: u64,
}

/// A program whose calls are legal and free of races.
pub struct Vetted<'a> {
    program: &'a Program,
    trace: Trace,
    contention: Contention,
    rules: Vec<Vec<Rule>>,
}

/// Refuses a program that is erroneous, has a race, or is not portable.
pub fn vet(program: &Program) -> Result<Witness> {
    let vetted = analyse(program)?;
    Ok(Simulation::run(&vetted, Purpose::Vet)?.witness)
}

/// For a program that [`vet`] accepts.
pub fn analyse(program: &Program) -> Result<Vetted<'_>> {
    let mut trace = schedule::trace(program)?;
    let contention = races::find(program, &mut trace)?;
    Ok(Vetted {
        program,
        trace,
        contention,
        rules: answers::rules(program)?,
    })
}

impl Vetted<'_> {
    /// `observed` holds each rank's observations, in order. An error is ours, never the MPI's.
    pub fn judge(&self, observed: &[Vec<Observation>]) -> Result<Judgement> {
        let done = Simulation::run(self, Purpose::Judge(observed))?;
        let checks = done.witness.checks;
        Ok(match done.mismatch {
            None => Judgement::Allowed { checks },
            Some(message) => Judgement::Wrong {
                message,
                suspects: provenance::suspects(self, &done.wrong),
            },
        })
    }

    /// The observations behind the digests of [`vet`].
    pub fn witnessed(&self) -> Result<Vec<Vec<Observation>>> {
        Ok(Simulation::run(self, Purpose::Witness)?.witnessed)
    }

    /// For each rank, one entry for each instruction that observes.
    pub fn predict(&self) -> Result<Vec<Vec<Expected>>> {
        Ok(Simulation::run(self, Purpose::Predict)?.predicted)
    }
}
