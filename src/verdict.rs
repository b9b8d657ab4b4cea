//! What happened to a test, and what that means.

use crate::quirks::{Expect, Quirk};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What happened.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// Everything observed is allowed.
    Pass,
    /// A value is not one that the standard allows.
    Wrong,
    /// A call returned an error.
    Error,
    /// A rank died or aborted.
    Crash,
    /// The test ran out of time.
    Hang,
    /// The MPI lacks what the test needs.
    Unsupported,
}

impl Outcome {
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Pass | Self::Unsupported)
    }
}

/// What an outcome means, given the quirks.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// The test ran and passed.
    Pass,
    /// A failure that no quirk explains.
    Fail,
    /// A failure that a quirk expects.
    Xfail,
    /// A pass where a quirk expects a failure.
    Xpass,
    /// A failure that a quirk says comes and goes.
    Flaky,
    /// The test did not run.
    Skip,
    /// A miss that the standard permits.
    Advisory,
}

impl Verdict {
    pub const ALL: [Verdict; 7] = [
        Self::Pass,
        Self::Fail,
        Self::Xfail,
        Self::Xpass,
        Self::Flaky,
        Self::Skip,
        Self::Advisory,
    ];

    pub fn fails_run(self) -> bool {
        matches!(self, Self::Fail | Self::Xpass)
    }
}

/// Prints an enum's variants as files spell them.
macro_rules! display_in_lowercase {
    ($($type:ty),*) => {$(
        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(&format!("{self:?}").to_lowercase())
            }
        }
    )*};
}
pub(crate) use display_in_lowercase;

display_in_lowercase!(Outcome, Verdict);

/// The verdict, and the quirk behind it. `covering` is in order of precedence.
pub fn judge<'a>(
    outcome: Outcome,
    message: &str,
    advisory: bool,
    covering: &[&'a Quirk],
) -> (Verdict, Option<&'a Quirk>) {
    if outcome == Outcome::Pass {
        // One pass does not show that a race is gone, nor does it contradict hearsay.
        let stale: Option<&Quirk> = (covering.first().copied()).filter(|quirk| {
            quirk.expect == Expect::Xfail && !quirk.is_only_reported() && !advisory
        });
        return (stale.map_or(Verdict::Pass, |_| Verdict::Xpass), stale);
    }
    let quirk: Option<&Quirk> = covering
        .iter()
        .copied()
        .find(|quirk| quirk.explains(outcome, message));
    let verdict: Verdict = match quirk.map(|quirk| quirk.expect) {
        None if outcome == Outcome::Unsupported => Verdict::Skip,
        _ if advisory => Verdict::Advisory,
        None => Verdict::Fail,
        Some(Expect::Flaky) => Verdict::Flaky,
        // A skipped test has an outcome only if it ran all the same, as part of an outside program.
        Some(Expect::Xfail | Expect::Skip) => Verdict::Xfail,
    };
    (verdict, quirk)
}
