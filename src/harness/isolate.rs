//! Runs programs many to a launch, and finds out whose fault each failure is.

use super::attempt::Attempt;
use super::launches::{Flow, Launches};
use crate::error::Result;
use crate::verdict::Outcome;
use std::collections::BTreeMap;

/// How often a test that failed once is repeated, to see whether its fault comes and goes.
const REPEATS: usize = 50;

/// The names of failures that are no one test's.
pub const INTERFERENCE: &str = "job::interference";
pub const FINALIZE: &str = "job::finalize";

/// Where a program runs, so that a failure that is expected of it damages no other.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Seat {
    Any,
    Last,
    /// In a launch with only the other tests of this quirk.
    Apart(String),
}

pub trait Listener {
    /// Whether a quirk explains this failure, or it is advisory.
    fn expects(&self, index: usize, attempt: &Attempt) -> bool;
    fn seat(&self, index: usize) -> Seat;
    fn settle(&mut self, index: usize, attempt: Attempt) -> Flow;
    fn job_failed(&mut self, name: &str, attempt: Attempt) -> Flow;
}

/// A failure that came after other tests in its launch.
struct Doubt {
    place: usize,
    attempt: Attempt,
    follows_a_failure: bool,
}

impl Launches<'_> {
    pub fn run_all(&mut self, indices: &[usize], listener: &mut dyn Listener) -> Result<()> {
        let mut seated: Vec<(Seat, usize)> = indices
            .iter()
            .map(|&index| (listener.seat(index), index))
            .collect();
        seated.sort();
        let mut batches: BTreeMap<(Option<usize>, Option<Seat>, bool), Vec<usize>> =
            BTreeMap::new();
        for (seat, index) in seated {
            let stored = self.store.stored(index);
            let apart: Option<Seat> = Some(seat).filter(|seat| *seat > Seat::Last);
            batches
                .entry((stored.misuses.then_some(index), apart, stored.threads))
                .or_default()
                .push(index);
        }
        for batch in batches.values() {
            let mut left: &[usize] = batch;
            while !left.is_empty() {
                let Some(done) = self.run_some(left, listener)? else {
                    return Ok(());
                };
                left = &left[done..];
            }
        }
        Ok(())
    }

    /// Settles the first programs in one launch, and returns how many, unless the run is to stop.
    fn run_some(
        &mut self,
        indices: &[usize],
        listener: &mut dyn Listener,
    ) -> Result<Option<usize>> {
        let (mut doubts, mut done, mut failed, mut flow): (Vec<Doubt>, usize, bool, Flow) =
            (Vec::new(), 0, false, Flow::Go);
        let (options, hasty) = (self.options, listener.seat(indices[0]) > Seat::Last);
        let after: Result<Option<Attempt>> = self.launch(indices, hasty, &mut |index, attempt| {
            let is_failure: bool = attempt.outcome.is_failure();
            let is_doubtful: bool =
                is_failure && options.confirm && !listener.expects(index, &attempt);
            let (place, follows_a_failure): (usize, bool) = (done, failed);
            (done, failed) = (done + 1, failed || is_failure);
            if is_doubtful
                && (place > 0 || attempt.unexplained || (hasty && attempt.outcome == Outcome::Hang))
            {
                doubts.push(Doubt {
                    place,
                    attempt,
                    follows_a_failure,
                });
                return if options.fail_fast {
                    Flow::Stop
                } else {
                    Flow::Go
                };
            }
            flow = listener.settle(index, attempt);
            if flow == Flow::Stop {
                Flow::Stop
            } else {
                Flow::Go
            }
        });
        let mut doubts = doubts.into_iter();
        let mut resolve = |launches: &mut Self| -> Result<()> {
            let after: Option<Attempt> = after.clone()?;
            while let Some(doubt) = doubts.as_slice().first().filter(|_| flow == Flow::Go) {
                flow = launches.resolve(indices, doubt, listener)?;
                doubts.next();
            }
            if let Some(attempt) = after.filter(|_| !failed && flow == Flow::Go) {
                flow = listener.job_failed(FINALIZE, attempt);
            }
            Ok(())
        };
        if let Err(error) = resolve(self) {
            for Doubt { place, attempt, .. } in doubts.filter(|doubt| !doubt.attempt.unexplained) {
                listener.settle(
                    indices[place],
                    attempt.noting("the run ended before it could be run again alone"),
                );
            }
            return Err(error);
        }
        Ok((flow == Flow::Go).then_some(done))
    }

    fn resolve(
        &mut self,
        indices: &[usize],
        doubt: &Doubt,
        listener: &mut dyn Listener,
    ) -> Result<Flow> {
        let (index, first): (usize, &Attempt) = (indices[doubt.place], &doubt.attempt);
        let alone: Attempt = self
            .first_failure(&[index], 0)?
            .unwrap_or_else(|| first.clone());
        if alone.outcome != Outcome::Pass {
            return Ok(listener.settle(index, alone));
        }
        let times: usize = if self.store.stored(index).misuses {
            1
        } else {
            (REPEATS as f64).min(1.0 / alone.seconds).max(1.0) as usize
        };
        let failure = |attempt: &Attempt| attempt.outcome.is_failure();
        if let Some(again) = self.first_failure(&vec![index; times], 0)?.filter(failure) {
            return Ok(listener.settle(
                index,
                again.noting("it passed once alone, and failed when it was repeated"),
            ));
        }
        let headline: &str = first.message.lines().next().unwrap_or_default();
        if doubt.follows_a_failure {
            return Ok(listener.settle(
                index,
                alone.noting(format!(
                    "it passed alone, and failed after another test's failure: {headline}"
                )),
            ));
        }
        if doubt.place > 0
            && let Some(again) = self
                .first_failure(&indices[..=doubt.place], doubt.place)?
                .filter(failure)
        {
            let name: String = self.store.source.name(index);
            let message: String = format!(
                "{name} passes alone, and fails after the {} tests before it\n{}",
                doubt.place, again.message
            );
            listener.settle(
                index,
                alone.noting(format!("it passed alone; see {INTERFERENCE}")),
            );
            return Ok(listener.job_failed(INTERFERENCE, Attempt { message, ..again }));
        }
        Ok(listener.settle(
            index,
            match first.unexplained || first.outcome == Outcome::Hang {
                // The machine may be at fault, and the MPI not.
                true => alone.noting(format!(
                    "it passed each time after a first try that ended so: {headline}"
                )),
                false => first
                    .clone()
                    .noting(format!("it failed once, then passed {} times", times + 1)),
            },
        ))
    }
}
