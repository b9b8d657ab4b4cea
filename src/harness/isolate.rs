//! Runs programs many to a launch, and makes the reruns that show whose fault each failure is.

use super::attempt::Attempt;
use super::blame::{Blame, Company, Doubt, Rerun, blame};
use super::launches::{FINALIZE, Flow, INTERFERENCE, JobFailure, Launches};
use super::spares::Kind;
use super::streak::Streak;
use crate::base::error::Result;
use crate::harness::launch::Patience;
use crate::record::Outcome;
use std::collections::{BTreeMap, BTreeSet};

/// How often a test that failed once is repeated, to see whether its fault comes and goes.
const REPEATS: usize = 50;
/// The most launches that are started for a party on no more than a guess.
const MOST_AHEAD: usize = 3;

/// Where a program runs, so that a failure that is expected of it damages no other.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Seat {
    Any,
    Last,
    /// In a launch with the other tests that a quirk may end.
    Risky,
    /// In a launch with only the other tests of this quirk.
    Apart(String),
}

/// What a failure means before any rerun.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// The standard permits the miss.
    Permitted,
    Expected,
    Unexpected,
}

pub trait Listener {
    fn standing(&mut self, index: usize, failure: &Attempt) -> Standing;
    fn seat(&self, index: usize) -> Seat;
    /// Whether to run it after all, given what the run has shown so far.
    fn admits(&mut self, _index: usize) -> bool {
        true
    }
    /// Whether it is the witness of a fault that may end its launch. Those run first.
    fn foretells(&self, _index: usize) -> bool {
        false
    }
    fn tries(&self, _index: usize) -> usize {
        1
    }
    /// What to say of a failure that need not be run again, since its like has been.
    fn takes_as_is(&self, _index: usize, _failure: &Attempt) -> Option<String> {
        None
    }
    /// Reruns have shown that the failure is the test's own.
    fn confirmed(&mut self, _index: usize, _failure: &Attempt) {}
    fn settle(&mut self, index: usize, attempt: Attempt) -> Flow;
    fn job_failed(&mut self, name: &str, attempt: Attempt) -> Flow;
    /// A good time to save what is known. The `suspects` are still to be run again.
    fn pause(&mut self, _suspects: &[Suspect]) {}
}

/// Programs with the same one can share a launch.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Party {
    apart: Option<Seat>,
    /// The program itself, if it misuses MPI: nothing can run after it.
    loner: Option<usize>,
    kind: Kind,
}

/// A failure that may be the fault of the tests before it, or of the machine.
pub struct Suspect {
    pub index: usize,
    pub attempt: Attempt,
    /// How many tests of its launch came before it.
    place: usize,
}

/// A test that a launch has run. `failure` is what its failure meant, if it failed.
struct Ran {
    index: usize,
    failure: Option<Standing>,
}

/// What is known of one launch.
#[derive(Default)]
struct Sitting {
    ran: Vec<Ran>,
    /// Where those stood in the launch.
    places: BTreeSet<usize>,
    /// The first is the next to be looked into.
    suspects: Vec<Suspect>,
    /// Tests whose result is void, since the launch was shown to be damaged.
    void: Vec<usize>,
    flow: Flow,
}

impl Ran {
    fn may_damage(&self) -> bool {
        self.failure
            .is_some_and(|standing| standing != Standing::Permitted)
    }
}

fn indices_of<'a>(ran: impl IntoIterator<Item = &'a Ran>) -> Vec<usize> {
    ran.into_iter().map(|ran| ran.index).collect()
}

impl Launches<'_> {
    pub fn run_all(&mut self, indices: &[usize], listener: &mut dyn Listener) -> Result<Flow> {
        let mut parties = self.parties(indices, listener);
        let mut streak = Streak::default();
        while let Some((party, mut left)) = parties.pop_first() {
            let patience = party
                .apart
                .as_ref()
                .map_or(Patience::Usual, |_| Patience::Hasty);
            for launched in 0usize.. {
                if party.apart.is_some() {
                    left.retain(|&index| listener.admits(index));
                }
                if left.is_empty() {
                    break;
                }
                let launches = |left: &[usize]| {
                    let ends = left.iter().filter(|&&index| listener.foretells(index));
                    ends.count().max(1)
                };
                // Where launches keep ending early, more will.
                let own = launches(&left).max(launched.min(left.len()).min(MOST_AHEAD));
                let later = parties
                    .iter()
                    .flat_map(|(party, left)| vec![party.kind; launches(left)]);
                self.expect(&Vec::from_iter(
                    vec![party.kind; own].into_iter().chain(later),
                ));
                streak.check()?;
                if streak.is_suspicious() {
                    // Steps of the golden ratio spread evenly over what is left.
                    let step = left.len() * 618 / 1000;
                    left.rotate_left(step);
                }
                let mut sitting = Sitting::default();
                let seated = if party.loner.is_some() {
                    &left[..1]
                } else {
                    &left
                };
                let sat = self.sit(seated, patience, &mut sitting, &mut streak, listener);
                for Suspect { index, attempt, .. } in sitting.suspects {
                    if !attempt.killed {
                        listener.settle(index, attempt.noting(Suspect::NOT_LOOKED_INTO));
                    }
                }
                sat?;
                if sitting.flow == Flow::Stop {
                    return Ok(Flow::Stop);
                }
                let unrun = (0..)
                    .zip(left)
                    .filter(|(place, _)| !sitting.places.contains(place));
                left = sitting
                    .void
                    .into_iter()
                    .chain(unrun.map(|(_, index)| index))
                    .collect();
            }
        }
        Ok(Flow::Go)
    }

    fn parties(
        &self,
        indices: &[usize],
        listener: &mut dyn Listener,
    ) -> BTreeMap<Party, Vec<usize>> {
        let admitted = Vec::from_iter(
            indices
                .iter()
                .copied()
                .filter(|&index| listener.admits(index)),
        );
        // An MPI may wait for a rank that once shared a window, and that now sits a test out.
        let seat = |index: usize| {
            let (is_plain, ranks) = (!listener.foretells(index), self.store.stored(index).ranks);
            (is_plain, ranks, listener.seat(index), index)
        };
        let mut seated = Vec::from_iter(admitted.into_iter().map(seat));
        seated.sort();
        let mut parties = BTreeMap::<Party, Vec<usize>>::new();
        for (_, _, seat, index) in seated {
            let party = Party {
                apart: Some(seat).filter(|seat| *seat > Seat::Last),
                loner: self.store.stored(index).misuses.then_some(index),
                kind: self.kind(index),
            };
            parties
                .entry(party)
                .or_default()
                .extend(std::iter::repeat_n(index, listener.tries(index)));
        }
        parties.retain(|_, indices| !indices.is_empty());
        parties
    }

    /// Launches the programs, and settles those that the launch reaches.
    fn sit(
        &mut self,
        indices: &[usize],
        patience: Patience,
        sitting: &mut Sitting,
        streak: &mut Streak,
        listener: &mut dyn Listener,
    ) -> Result<()> {
        let options = self.options;
        let after = self.launch(indices, patience, &mut |attempts| {
            for (stood, attempt) in attempts {
                let (index, place) = (indices[stood], sitting.ran.len());
                sitting.places.insert(stood);
                let failure =
                    (attempt.outcome.is_failure()).then(|| listener.standing(index, &attempt));
                sitting.ran.push(Ran { index, failure });
                if matches!(failure, None | Some(Standing::Unexpected)) {
                    streak.add(index, attempt.outcome);
                }
                let was_hurried = patience == Patience::Hasty && attempt.outcome == Outcome::Hang;
                let is_suspect = failure == Some(Standing::Unexpected)
                    && options.confirm
                    && (stood + place > 0 || attempt.killed || was_hurried);
                if is_suspect {
                    sitting.suspects.push(Suspect {
                        index,
                        attempt,
                        place,
                    });
                } else {
                    sitting.flow = listener.settle(index, attempt);
                }
                if sitting.flow == Flow::Stop || (is_suspect && options.fail_fast) {
                    return Flow::Stop;
                }
            }
            listener.pause(&sitting.suspects);
            Flow::Go
        })?;
        while sitting.flow == Flow::Go && !sitting.suspects.is_empty() {
            self.look_into(sitting, listener)?;
            listener.pause(&sitting.suspects);
        }
        let after = match after.filter(|_| sitting.flow == Flow::Go) {
            Some((FINALIZE, failure)) => self.without_failures(&sitting.ran, failure)?,
            other => other,
        };
        if let Some((name, failure)) = after {
            sitting.flow = listener.job_failed(name, failure);
        }
        Ok(())
    }

    /// A failure of `MPI_Finalize` stands, unless the launch is clean without the tests that failed.
    fn without_failures(&mut self, ran: &[Ran], failure: Attempt) -> Result<Option<JobFailure>> {
        let sound = indices_of(ran.iter().filter(|ran| ran.failure.is_none()));
        if sound.len() == ran.len() {
            return Ok(Some((FINALIZE, failure)));
        }
        let mut is_cut_short = false;
        let again = self.launch(&sound, Patience::Usual, &mut |attempts| {
            is_cut_short |= attempts
                .iter()
                .any(|(_, attempt)| attempt.ended_its_launch());
            Flow::Go
        })?;
        Ok(again.or(is_cut_short.then_some((FINALIZE, failure))))
    }

    /// Settles the first suspect.
    fn look_into(&mut self, sitting: &mut Sitting, listener: &mut dyn Listener) -> Result<()> {
        let Suspect {
            index,
            attempt: first,
            place,
        } = &sitting.suspects[0];
        if let Some(note) = listener.takes_as_is(*index, first) {
            let Suspect { index, attempt, .. } = sitting.suspects.remove(0);
            sitting.flow = listener.settle(index, attempt.noting(note));
            return Ok(());
        }
        let (index, before) = (*index, &sitting.ran[..*place]);
        let company = match before {
            [] => Company::Nothing,
            _ if before.iter().any(Ran::may_damage) => Company::Failed,
            _ => Company::Sound,
        };
        let (mut passed, mut failed, mut times) = (first.clone(), first.clone(), 1);
        let mut fails = |rerun: Rerun| {
            let earlier = match rerun {
                Rerun::Alone | Rerun::Repeated => Vec::new(),
                Rerun::InCompany => indices_of(before),
                Rerun::WithoutFailures => indices_of(before.iter().filter(|ran| !ran.may_damage())),
            };
            let mut count = 1;
            if rerun == Rerun::Repeated && !self.store.stored(index).misuses {
                count = (REPEATS as f64).min(1.0 / passed.seconds).max(1.0) as usize;
                times += count;
            }
            Ok(match self.rerun(&earlier, &vec![index; count])? {
                Some(attempt) if attempt.outcome == Outcome::Pass => {
                    passed = attempt;
                    false
                }
                Some(attempt) if attempt.outcome.is_failure() => {
                    failed = attempt;
                    true
                }
                // A rerun that did not run the test cannot clear it.
                _ => rerun != Rerun::InCompany,
            })
        };
        let doubt = Doubt {
            company,
            cause: first.cause(),
        };
        let blame = blame(doubt, &mut fails)?;
        let Suspect {
            attempt: first,
            place,
            ..
        } = sitting.suspects.remove(0);
        let headline = first.message.lines().next().unwrap_or_default();
        let settled = match blame {
            Blame::Steady => failed.clone(),
            Blame::ComesAndGoes => {
                (failed.clone()).noting("it passed once alone, and failed when it was repeated")
            }
            Blame::Damage => passed.noting(format!(
                "it fails only after another test's failure: {headline}"
            )),
            Blame::Interference => passed.noting(format!("it passed alone; see {INTERFERENCE}")),
            Blame::Once => {
                (first.clone()).noting(format!("it failed once, then passed {times} times"))
            }
            Blame::Machine => passed.noting(format!(
                "it passed each time after a first try that ended so: {headline}"
            )),
        };
        if settled.outcome.is_failure() {
            listener.confirmed(index, &settled);
        }
        sitting.flow = listener.settle(index, settled);
        if blame == Blame::Interference {
            let message = format!(
                "{} passes alone, and fails after the {place} tests before it\n{}",
                self.store.source.name(index),
                failed.message
            );
            sitting.flow = listener.job_failed(INTERFERENCE, Attempt { message, ..failed });
        }
        if blame == Blame::Damage {
            sitting
                .void
                .extend(sitting.suspects.drain(..).map(|suspect| suspect.index));
        }
        Ok(())
    }
}

impl Suspect {
    pub const NOT_LOOKED_INTO: &str = "the run ended before it could be looked into";
}
