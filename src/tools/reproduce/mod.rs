//! A test or a quirk as a C program: whole or shrunk, written, run or made into a bug report.

mod bug;

pub use bug::Bug;

use crate::base::console::{print, remark};
use crate::base::error::{Error, Result};
use crate::base::files::{check_writable, write_atomically};
use crate::case::Test;
use crate::harness::Target;
use crate::mpi::flags::MpiFlags;
use crate::quirks::Table;
use crate::repro::{self, Detail, Source};
use crate::tools::explore::{self, Shrunk};
use crate::tools::lookup::{Named, named};
use crate::tools::verify::Executable;
use std::path::PathBuf;

pub struct Wish {
    pub out: Option<PathBuf>,
    pub shrink: bool,
    pub run: bool,
}

/// What to reproduce, and on which MPI.
pub struct Subject<'a> {
    named: Named<'a>,
    source: Source,
    table: &'a Table,
    mpi: &'a MpiFlags,
}

impl<'a> Subject<'a> {
    pub fn new(name: &str, tests: &'a [Test], table: &'a Table, mpi: &'a MpiFlags) -> Result<Self> {
        // A quirk's shortest case has its name.
        let named = match table.quirks().iter().find(|quirk| *quirk.id == name) {
            Some(quirk) => Named::Quirk(quirk),
            None => named(name, tests, table)?,
        };
        let job = mpi.job()?;
        let mut source = match named {
            Named::Test(test) => Source::readable(test, job.ranks),
            Named::Quirk(quirk) => {
                let is_chosen = |vendor: &str| mpi.mpi_vendor.as_deref() == Some(vendor);
                let place = quirk.affects.iter().find(|place| is_chosen(&place.vendor));
                let source = repro::source_of(quirk, place.unwrap_or(&quirk.affects[0]), tests)?;
                Source {
                    ranks: mpi.ranks.unwrap_or(source.ranks),
                    ..source
                }
            }
        };
        source.abi |= job.takes_the_abi();
        Ok(Self {
            named,
            source,
            table,
            mpi,
        })
    }

    /// With every byte and check of the runner, however long that makes it.
    pub fn whole(mut self) -> Self {
        if let Named::Test(test) = self.named {
            self.source = Source {
                abi: self.source.abi,
                ..Source::whole(test, self.source.ranks)
            };
        }
        self.source.detail = Detail::Whole;
        self
    }

    fn target(&self) -> Result<Target> {
        let mut job = self.mpi.job()?;
        job.ranks = self.source.ranks.max(self.source.test.least_ranks());
        Ok(Target::new(self.mpi.resolve()?, job))
    }

    fn shrink(&self, target: &Target) -> Result<Shrunk> {
        let (test, title) = (&self.source.test, &self.source.title);
        // The shrinker would take a test that the model refuses for one that passes.
        Source::whole(test, self.source.ranks).program()?;
        let shrunk = match self.named {
            Named::Test(_) => explore::shrink_test(
                test,
                &test.case.name,
                &format!("The failing part of {}", test.name),
                target,
            ),
            Named::Quirk(quirk) => explore::shrink_test(test, &quirk.id, title, target),
        }?;
        if shrunk.fell_back {
            remark!(
                "note: the smallest failing case passes as C, so this program is a larger one that fails"
            );
        }
        Ok(shrunk)
    }

    /// Returns false if the program was run and failed.
    pub fn reproduce(&self, wish: &Wish) -> Result<bool> {
        wish.out.as_deref().map(check_writable).transpose()?;
        let extension = wish.out.as_ref().and_then(|path| path.extension());
        let wants_the_case = extension.is_some_and(|one| one == "yaml" || one == "yml");
        if wants_the_case && !wish.shrink {
            return Err(Error::new("only a shrunk case is written as YAML")
                .help("add --shrink, or name a .c file"));
        }
        let (reproducer, trial, case) = if wish.shrink {
            let shrunk = self.shrink(&self.target()?)?;
            (shrunk.reproducer, Some(shrunk.trial), Some(shrunk.case))
        } else {
            (self.source.write()?, None, None)
        };
        let text = case
            .as_ref()
            .filter(|_| wants_the_case)
            .unwrap_or(&reproducer.text);
        match &wish.out {
            Some(path) => write_atomically(path, text.as_bytes())?,
            None if wish.run => {}
            None => print(text)?,
        }
        if !wish.run {
            return Ok(true);
        }
        let trial = match trial {
            Some(trial) => trial,
            None => Executable::build(&reproducer, &self.target()?)?.run()?,
        };
        print(&trial.output)?;
        (trial.passed).ok_or_else(|| Error::new("this MPI cannot run the test"))
    }
}
