//! Many releases: running on them, searching them, and what their results say about quirks.

pub mod bisect;
pub mod draft;
mod member;
pub mod review;
pub mod rewrite;
mod selector;

pub use member::Member;
pub use selector::selectors;

use crate::case::Test;
use crate::error::Result;
use crate::quirks::{Active, Release, Setup, Table, ThreadLevel, Version};
use crate::results::{Results, TestResult};
use crate::verdict::Verdict;

/// The facts that quirks went by in a run.
pub fn setup(Results { mpi, run, .. }: &Results) -> Setup {
    Setup {
        vendor: mpi.vendor.clone(),
        version: Some(mpi.version.clone()),
        device: mpi.device.clone(),
        banner: Some(mpi.banner.clone()),
        variant: run.variant.clone(),
        provider: mpi.provider.clone(),
        os: run.os.clone(),
        arch: run.arch.clone(),
        cpu: run.cpu.clone(),
        ranks: run.ranks,
        hosts: Some(run.hosts.len().max(1)),
        thread_level: Some(ThreadLevel::Funneled),
        env: run.settings.clone(),
    }
}

/// The run's release, as a quirk's evidence names it.
pub fn release(Results { mpi, run, .. }: &Results) -> Option<Release> {
    let is_fetched: bool = matches!(mpi.source.as_deref(), Some("conda-forge" | "PyPI") | None);
    let hosts: Option<String> = (run.hosts.len() > 1).then(|| format!("{}-hosts", run.hosts.len()));
    let local: Option<String> = (!is_fetched).then(|| {
        mpi.device
            .as_ref()
            .map_or("system".to_owned(), |device| format!("system-{device}"))
    });
    let words: Vec<String> = [local, run.variant.clone(), mpi.provider.clone(), hosts]
        .into_iter()
        .flatten()
        .collect();
    Some(Release {
        version: Version::parse(&mpi.version).ok()?,
        build: (!words.is_empty()).then(|| words.join(" ")),
    })
}

/// Gives stored outcomes the verdicts of this table.
pub fn judge_again(results: &mut Results, table: &Table, tests: &[Test]) -> Result<()> {
    let active: Active = table.select(&setup(results))?;
    let advisory: std::collections::HashSet<&str> = tests
        .iter()
        .filter(|test| test.case.advisory)
        .map(|test| test.name.as_str())
        .collect();
    for old in &mut results.tests {
        let Some(outcome) = old.outcome else { continue };
        let message: &str = old
            .message
            .as_deref()
            .filter(|_| old.verdict != Verdict::Xpass)
            .unwrap_or_default();
        let new: TestResult = active.result(
            &old.name,
            outcome,
            message,
            advisory.contains(&*old.name) || old.verdict == Verdict::Advisory,
        );
        (old.verdict, old.quirk, old.message) = (new.verdict, new.quirk, new.message);
    }
    Ok(())
}
