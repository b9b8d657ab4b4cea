//! The smallest C program that is seen to show a test's failure.

use super::SHRINK_TIME;
use super::finding::yaml;
use super::shrink::Shrinker;
use super::trial::{Symptom, alone};
use crate::base::error::{Error, Result};
use crate::case::{self, Test};
use crate::harness::{Options, Target};
use crate::record::Outcome;
use crate::repro::{Detail, Reproducer, Source};
use crate::tools::verify::{Executable, Trial};
use serde_json::{Value, json};
use std::time::{Duration, Instant};

/// A fault may come and go, and a launcher may lose what a rank printed before it aborted.
const C_TRIES: usize = 3;

pub struct Shrunk {
    pub reproducer: Reproducer,
    /// The case that it was written from, as a file.
    pub case: String,
    /// The run in which it failed.
    pub trial: Trial,
    /// A smaller case failed in the runner, but not as C.
    pub fell_back: bool,
}

pub(super) fn failure_in_c(
    reproducer: &Reproducer,
    target: &Target,
    outcome: Outcome,
) -> Result<Option<Trial>> {
    Executable::build(reproducer, target)?.first_failure(Some(&[outcome]), C_TRIES)
}

/// The part of a test that fails on the target, as a program that has failed there. Its case
/// gets the name, and its heading the title.
pub fn shrink_test(test: &Test, name: &str, title: &str, target: &Target) -> Result<Shrunk> {
    let case = test.to_json(target.job.ranks)?;
    let options = Options {
        timeout: Some(Duration::from_secs(2)),
        ..Options::default()
    };
    let (attempt, tries) = alone(&case, target, &options)?.ok_or_else(|| {
        Error::new(format!("{} does not fail on this MPI", test.name))
            .help("drop --shrink, or choose the MPI that it fails on")
    })?;
    let shrinker = Shrinker {
        target,
        options: &options,
        symptom: Symptom::of(&attempt),
        tries,
        deadline: Instant::now() + 2 * SHRINK_TIME,
    };
    let mut best = (case, attempt);
    let mut cases = shrinker.shrink(&mut best)?;
    cases.push(best.0);
    // Ever longer strides back, from the smallest case to the whole test.
    let (mut index, mut stride) = (cases.len() - 1, 1);
    loop {
        let mut case = cases[index].clone();
        case["name"] = name.into();
        let (part, outcome) = (case::from_json(&case)?, best.1.outcome);
        for detail in [Detail::Bare, Detail::OwnData, Detail::Whole] {
            let source = Source {
                title: title.to_owned(),
                detail,
                may_hang: outcome == Outcome::Hang,
                abi: target.job.takes_the_abi(),
                ..Source::whole(&part, target.job.ranks)
            };
            let reproducer = match source.write() {
                // Plain values may overflow, and a test's own may be too many to list.
                Err(_) if detail != Detail::Whole => continue,
                written => written?,
            };
            if let Some(trial) = failure_in_c(&reproducer, target, outcome)? {
                return Ok(Shrunk {
                    reproducer,
                    case: yaml(&without_defaults(case)),
                    trial,
                    fell_back: stride > 1,
                });
            }
        }
        if index == 0 {
            return Err(Error::new(format!("{} fails on this MPI, but its C program does not, whole or shrunk", test.name))
                .note(best.1.message)
                .help("report the fault with `fencepost run`; without --shrink, the program is written untried"));
        }
        (index, stride) = (index.saturating_sub(stride), 2 * stride);
    }
}

fn without_defaults(mut case: Value) -> Value {
    if let Some(entries) = case.as_object_mut() {
        entries.retain(|_, value| *value != json!([]) && *value != json!(false));
    }
    case
}
