//! Exploring as a person follows it: progress, findings as they come, and a summary.

use crate::base::console::{print, remark};
use crate::base::error::Result;
use crate::base::text::plural;
use crate::tools::explore::{Event, Explorer, Finding, Tally};
use indicatif::ProgressBar;
use std::io::IsTerminal;
use std::path::Path;
use std::time::{Duration, Instant};

/// Between two lines of progress, where there is no terminal.
const LOG_INTERVAL: Duration = Duration::from_secs(10);

pub fn follower() -> impl FnMut(Event) -> Result<()> {
    let (bar, mut since, mut logged) = (ProgressBar::new_spinner(), Instant::now(), Instant::now());
    move |event| {
        match event {
            Event::Began { target, seed } => {
                let mpi = &target.mpi.identity;
                remark!(
                    "Exploring {} {} with --seed {seed}",
                    mpi.vendor,
                    mpi.version
                );
                (since, logged) = (Instant::now(), Instant::now());
            }
            Event::Steered(Err(cause)) => {
                remark!("Not steering by its control variables: {}", cause.message);
            }
            Event::Steered(Ok([])) => remark!("Its control variables give no sizes to steer by"),
            Event::Steered(Ok(sizes)) => remark!("Steering to both sides of {sizes:?} bytes"),
            Event::Found(finding, folder) => bar.suspend(|| print(&describe(finding, folder)))?,
            Event::Advanced(explorer) => {
                bar.set_message(progress(explorer, since));
                if !std::io::stderr().is_terminal() && logged.elapsed() > LOG_INTERVAL {
                    remark!("{}", progress(explorer, since));
                    logged = Instant::now();
                }
            }
            Event::Ended(explorer) => {
                bar.finish_and_clear();
                print(&summary(explorer, since))?;
            }
        }
        Ok(())
    }
}

fn progress(explorer: &Explorer, since: Instant) -> String {
    let (programs, elapsed) = (explorer.tally.programs, since.elapsed().as_secs_f64());
    format!(
        "{programs} programs in {elapsed:.1} s ({:.0} a second), {}",
        programs as f64 / elapsed,
        plural(explorer.findings.len(), "finding")
    )
}

fn describe(finding: &Finding, folder: &Path) -> String {
    let headline = finding.attempt.message.lines().next().unwrap_or_default();
    let (launches, failures) = finding.launches;
    format!(
        "FOUND {} ({}, {}, in {failures} of {launches} launches)\n    {headline:.200}\n",
        folder.display(),
        finding.attempt.outcome,
        plural(finding.steps(), "step")
    )
}

fn summary(explorer: &Explorer, since: Instant) -> String {
    let Tally {
        checks,
        unsupported,
        passed_over,
        remarks,
        known,
        ..
    } = &explorer.tally;
    let counts = [
        (*unsupported, "needed what this MPI lacks"),
        (*passed_over, "would only have shown a known fault again"),
    ];
    let mut text = known
        .iter()
        .map(|(quirk, count)| format!("{count:>8} set aside for quirk {quirk}\n"))
        .collect::<String>();
    text.extend(
        counts
            .iter()
            .filter(|count| count.0 > 0)
            .map(|(count, what)| format!("{count:>8} {what}\n")),
    );
    text.extend(remarks.iter().map(|remark| format!("{remark}\n")));
    text + &format!(
        "{}; {checks} values checked, {} combinations of features\n",
        progress(explorer, since),
        explorer.combinations()
    )
}
