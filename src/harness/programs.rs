//! Runs programs that come from no case file, with no quirks.

use super::attempt::Attempt;
use super::isolate::{Listener, Seat};
use super::launches::{Facts, Flow, Launches};
use super::store::{Source, Store};
use super::{Options, Target};
use crate::case::Compiled;
use crate::error::Result;
use crate::program::Program;
use crate::verdict::Outcome;

impl Source for &[Program] {
    fn len(&self) -> usize {
        <[Program]>::len(self)
    }

    fn compile(&self, index: usize, _ranks: usize) -> Result<Compiled> {
        Ok(Compiled::Program(self[index].clone()))
    }

    fn name(&self, index: usize) -> String {
        format!("program {index}")
    }
}

struct Collector {
    attempts: Vec<Option<Attempt>>,
    fail_fast: bool,
}

impl Listener for Collector {
    fn expects(&self, _index: usize, _attempt: &Attempt) -> bool {
        false
    }

    fn seat(&self, _index: usize) -> Seat {
        Seat::Any
    }

    fn settle(&mut self, index: usize, attempt: Attempt) -> Flow {
        let stops: bool = self.fail_fast && attempt.outcome.is_failure();
        self.attempts[index] = Some(attempt);
        if stops { Flow::Stop } else { Flow::Go }
    }

    fn job_failed(&mut self, _name: &str, attempt: Attempt) -> Flow {
        if let [only] = &mut self.attempts[..] {
            *only = Some(attempt);
        }
        Flow::Go
    }
}

/// Returns what happened to each program, in their order. With `fail_fast`, those that were not
/// reached are `None`. A program that the model refuses, a launch that fails and an interruption
/// are errors.
pub fn attempt(
    programs: &[Program],
    target: &Target,
    options: &Options,
) -> Result<Vec<Option<Attempt>>> {
    let store: Store = Store::new(&programs, target.job.ranks, &options.folder(&target.job)?)?;
    let lack = |program: &Program| {
        target
            .lacks(program.standard)
            .map(|reason| Attempt::new(Outcome::Unsupported, reason))
    };
    let mut collector: Collector = Collector {
        attempts: programs.iter().map(lack).collect(),
        fail_fast: options.fail_fast,
    };
    let indices: Vec<usize> = (0..programs.len())
        .filter(|&index| collector.attempts[index].is_none())
        .collect();
    Launches {
        store: &store,
        target,
        options,
        facts: Facts::default(),
    }
    .run_all(&indices, &mut collector)?;
    Ok(collector.attempts)
}
