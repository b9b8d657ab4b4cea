//! One launch of stored programs, judged as it goes.

use super::attempt::{self, Attempt};
use super::store::Store;
use super::{Options, Target};
use crate::error::Result;
use crate::launch::{Batch, Ending, Running};
use crate::program::Program;
use crate::verdict::Outcome;
use crate::wire::protocol::Yielding;
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::time::Duration;

/// How often the ranks pause so that their reports can be judged.
const INTERVAL: Duration = Duration::from_millis(400);

/// What the launches have shown of the job.
#[derive(Default)]
pub struct Facts {
    pub hosts: BTreeSet<String>,
    pub yielding: Option<Yielding>,
    /// Of the last launch.
    pub output: String,
}

pub struct Launches<'a> {
    pub store: &'a Store<'a>,
    pub target: &'a Target,
    pub options: &'a Options,
    pub facts: Facts,
}

/// Whether a launch should go on after a result.
#[derive(PartialEq)]
pub enum Flow {
    Go,
    Stop,
}

impl Launches<'_> {
    /// Tells `on_attempt` of each program in turn, until one ends the launch. Returns a failure
    /// that came after the last of them.
    pub fn launch(
        &mut self,
        indices: &[usize],
        hasty: bool,
        on_attempt: &mut dyn FnMut(usize, Attempt) -> Flow,
    ) -> Result<Option<Attempt>> {
        let store: &Store = self.store;
        let mut running: Running = Running::start(Batch {
            mpi: &self.target.mpi,
            job: &self.target.job,
            programs: &store.path(),
            offsets: indices
                .iter()
                .map(|&index| store.stored(index).offset)
                .collect(),
            threads: store.stored(indices[0]).threads,
            timeout: self.options.timeout,
            hasty,
        })?;
        let mut judged: usize = 0;
        let (ending, positions): (Ending, Vec<u32>) = loop {
            let state: Result<Option<Ending>> = running.wait(INTERVAL);
            let positions: Vec<u32> = running.positions();
            if !matches!(state, Ok(None)) {
                running.stop();
            }
            self.note(&running);
            let places: std::ops::Range<usize> = judged..running.completed();
            judged = places.end;
            let judge = |running: &Running| -> Vec<Result<Attempt>> {
                places
                    .clone()
                    .into_par_iter()
                    .map(|place| attempt::completed(store, indices[place], running, place))
                    .collect()
            };
            for (place, attempt) in places.clone().zip(running.paused(judge)) {
                if on_attempt(indices[place], attempt?) == Flow::Stop {
                    return Ok(None);
                }
            }
            if let Some(ending) = state? {
                break (ending, positions);
            }
        };
        self.facts.output = running.output();
        match (indices.get(judged), &ending) {
            (None, Ending::Finished) => Ok(None),
            // After a misuse, the ranks leave without MPI_Finalize.
            (None, _) if store.stored(indices[0]).misuses => Ok(None),
            (None, _) => Ok(Some(attempt::cut_short(
                None, &running, &ending, &positions,
            ))),
            (Some(&index), _) => {
                let program: Program = store.program(index)?;
                on_attempt(
                    index,
                    attempt::cut_short(Some(&program), &running, &ending, &positions),
                );
                Ok(None)
            }
        }
    }

    /// Runs the programs, and returns the first failure from place `from` on, or else the last attempt.
    pub fn first_failure(&mut self, indices: &[usize], from: usize) -> Result<Option<Attempt>> {
        let (mut last, mut place): (Option<Attempt>, usize) = (None, 0);
        let after: Option<Attempt> = self.launch(indices, false, &mut |_, attempt| {
            place += 1;
            let failed: bool = place > from && attempt.outcome.is_failure();
            last = (place > from).then_some(attempt);
            if failed { Flow::Stop } else { Flow::Go }
        })?;
        Ok(after
            .filter(|_| {
                from == 0
                    && last
                        .as_ref()
                        .is_some_and(|last| last.outcome == Outcome::Pass)
            })
            .or(last))
    }

    fn note(&mut self, running: &Running) {
        self.facts
            .hosts
            .extend(running.hellos().map(|hello| hello.host.clone()));
        self.facts.yielding = self.facts.yielding.max(running.yielding());
    }
}
