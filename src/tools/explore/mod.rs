//! Generates legal programs, runs them against the model, and shrinks those that fail.

mod challenge;
mod features;
mod finding;
mod generate;
mod known;
mod layouts;
mod random;
mod reproduce;
mod search;
mod shrink;
mod tally;
#[cfg(test)]
mod tests;
mod thresholds;
mod trial;

pub use challenge::challenge;
pub use finding::Finding;
pub use known::Known;
pub use reproduce::{Shrunk, shrink_test};
pub use search::{Event, Search};
pub use tally::Tally;

use self::features::{Candidate, Features, Tried};
use self::random::Random;
use self::shrink::Shrinker;
use self::trial::{Cases, Symptom, alone, ends};
use crate::base::error::Result;
use crate::harness::{Attempt, Attempts, Options, Programs, Target};
use crate::program::facts::Facts;
use crate::record::Outcome;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde_json::Value;
use std::collections::BTreeSet;
use std::time::{Duration, Instant};

/// Programs in one launch: few at first, so that a plain fault shows at once.
const BATCHES: [usize; 2] = [256, 2048];
/// After this many of one known failure, programs that would only show it again are passed over.
const ENOUGH: usize = 3;
const SHRINK_TIME: Duration = Duration::from_secs(30);
const LAUNCHES: usize = 5;
/// About the most calls of programs that passed which are kept, to derive triggers against.
const INNOCENT: usize = 50_000;

struct Generated {
    number: u64,
    case: Value,
    features: Features,
}

pub struct Explorer<'a> {
    target: &'a Target,
    known: Known<'a>,
    innocent: FxHashSet<Facts>,
    options: &'a Options,
    seed: u64,
    /// Sizes in bytes, to try messages on both sides of.
    thresholds: Vec<i64>,
    generated: u64,
    tried: Tried,
    /// Programs that are generated and have not run.
    waiting: Vec<Generated>,
    pub tally: Tally,
    pub findings: Vec<Finding>,
}

impl<'a> Explorer<'a> {
    pub fn new(seed: u64, known: Known<'a>) -> Self {
        Self {
            target: known.target,
            options: known.options,
            known,
            innocent: FxHashSet::default(),
            seed,
            thresholds: Vec::new(),
            generated: 0,
            tried: Tried::default(),
            waiting: Vec::new(),
            tally: Tally::default(),
            findings: Vec::new(),
        }
    }

    pub fn combinations(&self) -> usize {
        self.tried.len()
    }

    /// Takes those out that must not run, or would only show a known failure again.
    fn pass_over(
        &mut self,
        batch: &[Generated],
        programs: &Programs,
        left: &mut BTreeSet<usize>,
    ) -> Result<()> {
        for index in left.clone() {
            let features = &batch[index].features;
            let is_costly_finding = |finding: &Finding| {
                finding.duplicates >= ENOUGH
                    && finding.symptom.0 != Outcome::Wrong
                    && finding.features.is_subset(features)
            };
            let is_enough = |id: &str| self.tally.known.get(id) >= Some(&ENOUGH);
            if self.findings.iter().any(is_costly_finding)
                || (self.known).shuns(
                    &programs.subject(index, &features::name(features)),
                    is_enough,
                )?
            {
                left.remove(&index);
                self.tally.passed_over += 1;
            }
        }
        Ok(())
    }

    fn next_batch(&mut self) -> Vec<Generated> {
        let size = (self.tally.programs as usize).clamp(BATCHES[0], BATCHES[1]);
        let (first, seed, ranks) = (self.generated, self.seed, self.target.job.ranks);
        self.generated += size.saturating_sub(self.waiting.len()) as u64;
        let sizes = &self.thresholds;
        let candidate = |stream: u64| {
            Candidate::new(generate::case(&mut Random::new(seed, stream), ranks, sizes))
        };
        let pairs: Vec<[Candidate; 2]> = (first..self.generated)
            .into_par_iter()
            .map(|number| [2 * number, 2 * number + 1].map(candidate))
            .collect();
        let mut batch = std::mem::take(&mut self.waiting);
        batch.extend((first..).zip(pairs).map(|(number, pair)| {
            let Candidate { case, features, .. } = self.tried.choose(pair);
            Generated {
                number,
                case,
                features,
            }
        }));
        batch
    }

    /// Runs one batch, up to its first finding or the deadline.
    pub fn advance(&mut self, deadline: Instant) -> Result<()> {
        let batch = self.next_batch();
        let left = self.run(&batch, deadline)?;
        self.waiting = (batch.into_iter().enumerate())
            .filter_map(|(index, one)| left.contains(&index).then_some(one))
            .collect();
        Ok(())
    }

    /// Returns the indices of those that have not run.
    fn run(&mut self, batch: &[Generated], deadline: Instant) -> Result<BTreeSet<usize>> {
        let cases: Cases = Cases(batch.iter().map(|one| &one.case).collect());
        let programs = Programs::new(cases, self.target, self.options)?;
        let (mut left, findings): (BTreeSet<usize>, usize) =
            (programs.legal().into_iter().collect(), self.findings.len());
        for (index, reason) in programs.refused() {
            (self.tally).remark(batch[index].number, "was refused by the model", reason);
        }
        loop {
            self.pass_over(batch, &programs, &mut left)?;
            // A launch takes seconds on some MPIs, and a fault that only gives wrong values harms no other.
            let is_harmless = |index: usize, attempt: &Attempt| {
                (self
                    .known
                    .excuse(&features::name(&batch[index].features), attempt))
                .is_some_and(|quirk| quirk.has_only(Outcome::Wrong))
            };
            let Attempts { harmless, failure } =
                programs.attempt_past(&Vec::from_iter(left.iter().copied()), &is_harmless)?;
            for (index, attempt) in harmless.iter().chain(&failure) {
                left.remove(index);
                self.tally.count(attempt);
                if attempt.outcome == Outcome::Pass && self.innocent.len() < INNOCENT {
                    self.innocent.extend(programs.subject(*index, "").facts);
                }
                if attempt.outcome.is_failure() {
                    self.investigate(&batch[*index], attempt, deadline)?;
                }
            }
            if left.is_empty() || self.findings.len() > findings || Instant::now() >= deadline {
                return Ok(left);
            }
        }
    }

    /// Counts the failure if a quirk or an earlier finding explains it.
    fn set_aside(&mut self, case: &Value, attempt: &Attempt) -> Result<bool> {
        let (features, symptom) = (features::all(case), Symptom::of(attempt));
        if let Some(id) = self.known.explain(&features::name(&features), attempt)? {
            *self.tally.known.entry(id).or_default() += 1;
            return Ok(true);
        }
        let same = self
            .findings
            .iter_mut()
            .find(|finding| finding.symptom == symptom && finding.features.is_subset(&features));
        Ok(same.map(|finding| finding.duplicates += 1).is_some())
    }

    fn investigate(
        &mut self,
        Generated { number, case, .. }: &Generated,
        first: &Attempt,
        deadline: Instant,
    ) -> Result<()> {
        if self.set_aside(case, first)? {
            return Ok(());
        }
        let Some((attempt, tries)) = alone(case, self.target, self.options)? else {
            (self.tally).remark(
                *number,
                "failed once, and not when run alone",
                &first.message,
            );
            return Ok(());
        };
        if attempt.outcome == Outcome::Hang && ends(case, tries, self.target, self.options)? {
            (self.tally).remark(*number, "was only slow", &attempt.message);
            return Ok(());
        }
        let (symptom, mut best) = (Symptom::of(&attempt), (case.clone(), attempt));
        let deadline = (Instant::now() + SHRINK_TIME).min(deadline + SHRINK_TIME / 6);
        let shrunk = Shrinker {
            target: self.target,
            options: self.options,
            symptom: symptom.clone(),
            tries,
            deadline,
        }
        .shrink(&mut best)
        .map(drop);
        let (case, attempt) = best;
        if self.set_aside(&case, &attempt)? {
            return shrunk;
        }
        self.findings.push(Finding {
            features: features::all(&case),
            guess: finding::guess(&attempt, self.innocent.iter().copied().collect()),
            case,
            attempt,
            symptom,
            program: *number,
            launches: (0, 0),
            duplicates: 0,
        });
        shrunk?;
        let finding = self.findings.last_mut().expect("it was just added");
        (0..LAUNCHES).try_for_each(|_| finding.launch(self.target, self.options))?;
        finding.sharpen(self.target, self.options)
    }
}
