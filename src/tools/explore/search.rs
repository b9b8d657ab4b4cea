//! Explores until the budget is spent, and gives each finding a folder.

use super::{Explorer, Finding, Known, thresholds};
use crate::base::error::{Error, Result};
use crate::harness::{self, Options, Target};
use crate::mpi::flags::MpiFlags;
use crate::quirks::Table;
use crate::system::interrupt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, UNIX_EPOCH};

pub struct Search {
    /// With none, the clock gives one.
    pub seed: Option<u64>,
    pub budget: Duration,
    /// Enough, even within the budget.
    pub programs: Option<u64>,
    pub fail_fast: bool,
    pub out: PathBuf,
}

pub enum Event<'a> {
    Began {
        target: &'a Target,
        seed: u64,
    },
    /// The sizes that the MPI's control variables name.
    Steered(std::result::Result<&'a [i64], &'a Error>),
    Found(&'a Finding, &'a Path),
    Advanced(&'a Explorer<'a>),
    Ended(&'a Explorer<'a>),
}

impl Search {
    /// Returns whether nothing was found.
    pub fn run(
        &self,
        mpi: &MpiFlags,
        table: &Table,
        options: &Options,
        mut tell: impl FnMut(Event) -> Result<()>,
    ) -> Result<bool> {
        let out = &self.out;
        if out.exists() && !out.is_dir() {
            let error = Error::new(format!("{} is not a folder", out.display()));
            return Err(error.help("give --out a folder"));
        }
        let target = &Target::new(mpi.resolve()?, mpi.job()?);
        let setup = &harness::probe(target, options)?.setup;
        let known = Known::new(table, setup.clone(), target, options)?;
        let clock = UNIX_EPOCH.elapsed().unwrap_or_default();
        let seed = self.seed.unwrap_or(clock.as_secs() % 1_000_000);
        tell(Event::Began { target, seed })?;
        let mut explorer = Explorer::new(seed, known);
        // A machine that was given a runner may have no compiler.
        let thresholds = thresholds::of(target);
        tell(Event::Steered(thresholds.as_deref()))?;
        explorer.thresholds = thresholds.unwrap_or_default();
        let (end, mut stopped) = (Instant::now() + self.budget, Ok(()));
        while stopped.is_ok()
            && Instant::now() < end
            && self
                .programs
                .is_none_or(|enough| explorer.tally.programs < enough)
            && (!self.fail_fast || explorer.findings.is_empty())
        {
            let known = explorer.findings.len();
            stopped = explorer.advance(end);
            for finding in &explorer.findings[known..] {
                tell(Event::Found(
                    finding,
                    &finding.write(out, seed, target, setup)?,
                ))?;
            }
            tell(Event::Advanced(&explorer))?;
        }
        // Again, for the count of duplicates.
        for finding in &explorer.findings {
            finding.write(out, seed, target, setup)?;
        }
        tell(Event::Ended(&explorer))?;
        match (explorer.findings.is_empty(), explorer.tally.programs) {
            (false, _) => Ok(false),
            (true, 0) => stopped.and(Err(
                Error::new("no program ran").help("give a larger --budget")
            )),
            (true, _) if interrupt::requested() => Ok(true),
            (true, _) => stopped.map(|()| true),
        }
    }
}
