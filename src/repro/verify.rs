//! Holds a measured quirk's reproducer against an MPI that has the fault and one that has not.

use super::run::Trial;
use super::{Executable, Reproducer};
use crate::case::Test;
use crate::error::{Error, Result};
use crate::harness::Target;
use crate::install::vendors;
use crate::quirks::{Expect, Quirk, Table};
use crate::survey::Member;

/// A fault that comes and goes gets this many launches to show.
const FLAKY_TRIES: usize = 30;

/// The members that the evidence names, then those given.
fn candidates<'a>(
    quirk: &'a Quirk,
    releases: &'a [crate::quirks::Release],
    given: &'a [Member],
) -> impl Iterator<Item = Member> + 'a {
    releases
        .iter()
        .rev()
        .filter_map(|release| Member::of_evidence(&quirk.vendor, release))
        .chain(given.iter().cloned())
}

/// Returns a line on each of the two runs, or nothing if no affected release can be had here.
pub fn verify(
    quirk: &Quirk,
    table: &Table,
    tests: &[Test],
    given: &[Member],
) -> Result<Option<String>> {
    let name: &str =
        quirk.evidence.reproducer.as_deref().ok_or_else(|| {
            Error::new("it names no reproducer").help("add `evidence.reproducer`")
        })?;
    let test: &Test = tests
        .iter()
        .find(|test| test.name == name)
        .ok_or_else(|| Error::new(format!("there is no test `{name}`")))?;
    let reproducer: Reproducer = super::of_test(test, quirk.evidence.ranks.unwrap_or(2))?;
    let covering = |member: Member| -> Option<(Member, Target, Vec<String>)> {
        let target: Target = member.target(reproducer.ranks).ok()?;
        let active = table.select(&target.setup().ok()?).ok()?;
        let ids: Vec<String> = active
            .covering(name)
            .iter()
            .filter(|one| !one.is_only_reported())
            .map(|one| one.id.to_string())
            .collect();
        Some((member, target, ids))
    };
    let mut affected = candidates(quirk, &quirk.evidence.failed, given).filter_map(covering);
    let Some((member, target, _)) = affected.find(|found| found.2.contains(&quirk.id)) else {
        return Ok(None);
    };
    let (executable, tries): (Executable, usize) = (
        Executable::build(&reproducer, &target)?,
        if quirk.expect == Expect::Xfail {
            1
        } else {
            FLAKY_TRIES
        },
    );
    let failure: Option<Trial> = (0..tries)
        .map(|_| executable.run())
        .find(|trial| {
            !trial
                .as_ref()
                .is_ok_and(|trial| trial.passed != Some(false))
        })
        .transpose()?;
    let failure: Trial =
        failure.ok_or_else(|| Error::new(format!("its reproducer does not fail on {member}")))?;
    let failed: String = format!("fails on {member}: {:.150}", failure.headline());
    let defaults = vendors().iter().filter_map(|vendor| {
        Some(Member::release(
            &vendor.name,
            &vendor.fetch.as_ref()?.default.to_string(),
        ))
    });
    for (member, target, _) in candidates(quirk, &quirk.evidence.passed, given)
        .chain(defaults)
        .filter_map(covering)
        .filter(|found| found.2.is_empty())
    {
        // An MPI that lacks the calls shows nothing.
        let Ok(executable) = Executable::build(&reproducer, &target) else {
            continue;
        };
        let trial: Trial = executable.run()?;
        match trial.passed {
            Some(true) => return Ok(Some(format!("{failed}\npasses on {member}"))),
            Some(false) if !test.case.advisory => {
                return Err(Error::new(format!(
                    "its reproducer also fails on {member}: {}",
                    trial.headline()
                )));
            }
            _ => {}
        }
    }
    Err(Error::new(format!("its reproducer {failed}"))
        .note("but no MPI without the fault can be had here"))
}
