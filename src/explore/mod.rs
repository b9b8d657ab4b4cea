//! Generates legal programs, runs them against the model, and shrinks those that fail.

mod features;
mod finding;
mod generate;
mod layouts;
mod random;
mod shrink;
#[cfg(test)]
mod tests;

pub use finding::Finding;

use self::features::{Features, Tried};
use self::random::Random;
use self::shrink::Shrinker;
use crate::case::{self, Compiled, Test};
use crate::error::{Error, Result};
use crate::harness::{self, Attempt, Options, Target};
use crate::model;
use crate::program::Program;
use crate::quirks::{Active, Expect};
use crate::verdict::Outcome;
use rayon::prelude::*;
use serde_json::Value;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

/// Programs in one launch: few at first, so that a plain fault shows at once.
const BATCHES: [usize; 2] = [128, 2048];
/// After this many of one known failure, programs that would only show it again are passed over.
const ENOUGH: usize = 3;
const SHRINK_TIME: Duration = Duration::from_secs(30);
const LAUNCHES: usize = 5;
const REPEATS: usize = 16;

/// What must stay the same while a case shrinks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symptom(Outcome, String);

impl Symptom {
    fn of(attempt: &Attempt) -> Self {
        // For an error, its class.
        let class: Option<&str> = attempt
            .message
            .split([' ', ':'])
            .nth(2)
            .filter(|_| attempt.outcome == Outcome::Error);
        Self(attempt.outcome, class.unwrap_or_default().to_owned())
    }
}

fn program_of(case: &Value, ranks: usize) -> Result<Program> {
    match case::from_json(case)?.compile(ranks)? {
        Compiled::Program(program) => Ok(program),
        Compiled::Skip(reason) => Err(Error::new(reason)),
    }
}

/// Each failure among `times` runs in one launch, up to the first that ends it.
fn failures(
    case: &Value,
    times: usize,
    target: &Target,
    options: &Options,
) -> Result<Vec<Attempt>> {
    let programs: Vec<Program> = vec![program_of(case, target.job.ranks)?; times];
    let attempts: Vec<Option<Attempt>> = harness::attempt(
        &programs,
        target,
        &Options {
            fail_fast: true,
            confirm: false,
            ..options.clone()
        },
    )?;
    Ok(attempts
        .into_iter()
        .flatten()
        .filter(|attempt| attempt.outcome.is_failure())
        .collect())
}

/// The case's failure when it runs alone, and how many tries that takes.
fn alone(case: &Value, target: &Target, options: &Options) -> Result<Option<(Attempt, usize)>> {
    for tries in [1, REPEATS] {
        if let Some(attempt) = failures(case, tries, target, options)?.pop() {
            return Ok(Some((attempt, tries)));
        }
    }
    Ok(None)
}

/// The part of a test that fails on the target.
pub fn shrink_test(test: &Test, target: &Target) -> Result<Test> {
    let (case, options): (Value, Options) = (
        test.to_json(target.job.ranks)?,
        Options {
            timeout: Some(Duration::from_secs(2)),
            ..Options::default()
        },
    );
    let (attempt, tries) = alone(&case, target, &options)?.ok_or_else(|| {
        Error::new(format!("{} does not fail on this MPI", test.name))
            .help("drop --shrink, or choose the MPI that it fails on")
    })?;
    let shrinker: Shrinker = Shrinker {
        target,
        options: &options,
        symptom: Symptom::of(&attempt),
        tries,
        deadline: Instant::now() + 2 * SHRINK_TIME,
    };
    let mut best: (Value, Attempt) = (case, attempt);
    shrinker.shrink(&mut best)?;
    let mut shrunk: Test = case::from_json(&best.0)?;
    shrunk.name = format!("The failing part of {}", test.name);
    Ok(shrunk)
}

#[derive(Default)]
pub struct Tally {
    pub programs: u64,
    pub checks: u64,
    pub unsupported: u64,
    /// Programs that the model refused: the generator's own mistakes.
    pub refused: u64,
    /// Programs that would only have shown a known failure again.
    pub passed_over: u64,
    /// Failures that did not come back alone.
    pub unconfirmed: u64,
    /// By the id of the quirk that explains them.
    pub known: BTreeMap<String, usize>,
}

pub struct Explorer<'a> {
    target: &'a Target,
    quirks: &'a Active,
    options: &'a Options,
    random: Random,
    generated: u64,
    tried: Tried,
    /// Programs that are generated and have not run, with their numbers.
    waiting: Vec<(u64, Value)>,
    pub tally: Tally,
    pub findings: Vec<Finding>,
}

impl<'a> Explorer<'a> {
    pub fn new(seed: u64, target: &'a Target, quirks: &'a Active, options: &'a Options) -> Self {
        Self {
            target,
            quirks,
            options,
            random: Random::new(seed),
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

    fn is_old_news(&self, features: &Features) -> bool {
        let is_costly_finding = |finding: &Finding| {
            finding.duplicates >= ENOUGH
                && finding.symptom.0 != Outcome::Wrong
                && finding.features.is_subset(features)
        };
        let is_known = |quirk: &&crate::quirks::Quirk| {
            quirk.expect == Expect::Skip || self.tally.known.get(&*quirk.id) >= Some(&ENOUGH)
        };
        self.findings.iter().any(is_costly_finding)
            || self
                .quirks
                .covering(&features::name(features))
                .iter()
                .any(is_known)
    }

    /// Makes one launch, and looks into what fails in it.
    pub fn advance(&mut self, deadline: Instant) -> Result<()> {
        let ranks: usize = self.target.job.ranks;
        while self.waiting.len() < (self.tally.programs as usize).clamp(BATCHES[0], BATCHES[1]) {
            let case: Value = self
                .tried
                .choose([(); 2].map(|()| generate::case(&mut self.random, ranks)));
            self.waiting.push((self.generated, case));
            self.generated += 1;
        }
        let cases: Vec<(u64, Value)> = std::mem::take(&mut self.waiting);
        let prepare = |(_, case): &(u64, Value)| {
            (!self.is_old_news(&features::all(case))).then(|| {
                program_of(case, ranks).and_then(|program| model::vet(&program).map(|_| program))
            })
        };
        let prepared: Vec<Option<Result<Program>>> = cases.par_iter().map(prepare).collect();
        let (mut kept, mut programs): (Vec<(u64, Value)>, Vec<Program>) = (Vec::new(), Vec::new());
        for (case, program) in cases.into_iter().zip(prepared) {
            match program {
                None => self.tally.passed_over += 1,
                Some(Err(_)) => self.tally.refused += 1,
                Some(Ok(program)) => {
                    kept.push(case);
                    programs.push(program);
                }
            }
        }
        // What follows a failure waits for the next launch, where no damage can reach it.
        let attempts: Vec<Option<Attempt>> = harness::attempt(
            &programs,
            self.target,
            &Options {
                fail_fast: true,
                confirm: false,
                ..self.options.clone()
            },
        )?;
        let mut failed: Option<(u64, Value, Attempt)> = None;
        for ((number, case), attempt) in kept.into_iter().zip(attempts) {
            match attempt {
                None => self.waiting.push((number, case)),
                Some(attempt) if attempt.outcome == Outcome::Unsupported => {
                    self.tally.unsupported += 1
                }
                Some(attempt) => {
                    (self.tally.programs, self.tally.checks) =
                        (self.tally.programs + 1, self.tally.checks + attempt.checks);
                    failed = attempt
                        .outcome
                        .is_failure()
                        .then_some((number, case, attempt))
                        .or(failed);
                }
            }
        }
        failed.map_or(Ok(()), |(number, case, attempt)| {
            self.investigate(number, case, &attempt, deadline)
        })
    }

    /// Counts the failure if a quirk or an earlier finding explains it.
    fn set_aside(&mut self, case: &Value, attempt: &Attempt) -> bool {
        let (features, symptom): (Features, Symptom) = (features::all(case), Symptom::of(attempt));
        if let Some(quirk) = self
            .quirks
            .covering(&features::name(&features))
            .iter()
            .find(|quirk| quirk.explains(attempt.outcome, &attempt.message))
        {
            *self.tally.known.entry(quirk.id.to_string()).or_default() += 1;
            return true;
        }
        let same = self
            .findings
            .iter_mut()
            .find(|finding| finding.symptom == symptom && finding.features.is_subset(&features));
        same.map(|finding| finding.duplicates += 1).is_some()
    }

    fn investigate(
        &mut self,
        number: u64,
        case: Value,
        first: &Attempt,
        deadline: Instant,
    ) -> Result<()> {
        if self.set_aside(&case, first) {
            return Ok(());
        }
        let Some((attempt, tries)) = alone(&case, self.target, self.options)? else {
            self.tally.unconfirmed += 1;
            return Ok(());
        };
        let (symptom, mut best): (Symptom, (Value, Attempt)) =
            (Symptom::of(&attempt), (case, attempt));
        let deadline: Instant = (Instant::now() + SHRINK_TIME).min(deadline + SHRINK_TIME / 6);
        let shrunk: Result<()> = Shrinker {
            target: self.target,
            options: self.options,
            symptom: symptom.clone(),
            tries,
            deadline,
        }
        .shrink(&mut best);
        let (case, attempt): (Value, Attempt) = best;
        if self.set_aside(&case, &attempt) {
            return shrunk;
        }
        self.findings.push(Finding {
            features: features::all(&case),
            case,
            attempt,
            symptom,
            program: number,
            launches: (0, 0),
            duplicates: 0,
        });
        shrunk?;
        let finding: &mut Finding = self.findings.last_mut().expect("it was just added");
        for _ in 0..LAUNCHES {
            let failed: usize = failures(&finding.case, 1, self.target, self.options)?.len();
            finding.launches = (finding.launches.0 + 1, finding.launches.1 + failed);
        }
        Ok(())
    }
}
