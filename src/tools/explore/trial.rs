//! Runs cases that exist only as JSON.

use crate::base::error::{Error, Result};
use crate::case::{self, Compiled};
use crate::harness::{Attempt, Options, Programs, Source, Target};
use crate::record::Outcome;
use serde_json::Value;

const REPEATS: usize = 16;

/// What must stay the same while a case shrinks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symptom(pub Outcome, String);

impl Symptom {
    pub fn of(attempt: &Attempt) -> Self {
        // For an error, its class.
        let class = attempt
            .message
            .split([' ', ':'])
            .nth(2)
            .filter(|_| attempt.outcome == Outcome::Error);
        Self(attempt.outcome, class.unwrap_or_default().to_owned())
    }
}

/// Those that are not legal are left out.
pub struct Cases<'a>(pub Vec<&'a Value>);

impl Source for Cases<'_> {
    fn len(&self) -> usize {
        self.0.len()
    }

    fn compile(&self, index: usize, ranks: usize) -> Result<Compiled> {
        case::from_json(self.0[index])
            .and_then(|test| test.compile(ranks))
            .or_else(|error| self.refuse(index, error).map(Compiled::Skip))
    }

    fn name(&self, index: usize) -> String {
        format!("program {index}")
    }

    fn refuse(&self, _index: usize, error: Error) -> Result<String> {
        Ok(error.to_string())
    }
}

/// The first failure among `times` runs in one launch.
pub fn failure(
    case: &Value,
    times: usize,
    target: &Target,
    options: &Options,
) -> Result<Option<Attempt>> {
    let cases = Cases(vec![case]);
    let programs = Programs::new(cases, target, options)?;
    let failure = programs.attempt(&programs.legal().repeat(times))?.failure;
    Ok(failure.map(|(_, attempt)| attempt))
}

/// The case's failure when it runs alone, and how many tries that takes.
pub fn alone(case: &Value, target: &Target, options: &Options) -> Result<Option<(Attempt, usize)>> {
    for tries in [1, REPEATS] {
        if let Some(attempt) = failure(case, tries, target, options)? {
            return Ok(Some((attempt, tries)));
        }
    }
    Ok(None)
}

/// Whether it passes if it may take as long as it gets further. A busy host makes a long program late.
pub fn ends(case: &Value, tries: usize, target: &Target, options: &Options) -> Result<bool> {
    let patient = Options {
        timeout: None,
        ..options.clone()
    };
    Ok(failure(case, tries, target, &patient)?.is_none())
}
