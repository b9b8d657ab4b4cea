//! What changed between two runs. It goes by what happened, whatever the quirks expected.

use super::{Format, render};
use crate::error::Result;
use crate::results::{Results, SchemaVersion, TestResult, to_json};
use crate::verdict::{Outcome, Verdict};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;
use std::collections::{BTreeMap, BTreeSet};

/// What an upgrade broke and fixed.
#[derive(Default, Serialize, JsonSchema)]
#[schemars(title = "Fencepost comparison")]
pub struct Comparison<'a> {
    schema: SchemaVersion,
    old: String,
    new: String,
    /// Reasons to doubt the comparison.
    notes: Vec<String>,
    /// Worked before, and fails now.
    broke: Vec<Change<'a>>,
    /// Failed before, and works now.
    fixed: Vec<Change<'a>>,
    /// Did not run before, and fails now.
    new_failures: Vec<Change<'a>>,
    /// Fails in another way, differs within what the standard permits, or comes and goes.
    changed: Vec<Change<'a>>,
    no_longer_run: Vec<Change<'a>>,
    newly_run: Vec<Change<'a>>,
    unchanged: usize,
}

#[derive(Serialize, JsonSchema)]
struct Change<'a> {
    name: &'a str,
    /// An outcome, or `advisory`, `flaky`, `skip` or `absent`.
    old: String,
    new: String,
    quirk: Option<&'a str>,
    message: Option<&'a str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Seen {
    Worked,
    Permitted,
    Failed(Option<Outcome>),
    Flaky,
    Skipped,
    Absent,
}

impl Seen {
    fn of(test: Option<&TestResult>) -> Self {
        test.map_or(Self::Absent, |test| match test.verdict {
            Verdict::Pass | Verdict::Xpass => Self::Worked,
            Verdict::Advisory => Self::Permitted,
            Verdict::Fail | Verdict::Xfail => Self::Failed(test.outcome),
            Verdict::Flaky => Self::Flaky,
            Verdict::Skip => Self::Skipped,
        })
    }

    fn word(self) -> String {
        match self {
            Self::Failed(Some(outcome)) => outcome.to_string(),
            Self::Failed(None) => Verdict::Fail.to_string(),
            Self::Worked => Verdict::Pass.to_string(),
            Self::Permitted => Verdict::Advisory.to_string(),
            Self::Flaky => Verdict::Flaky.to_string(),
            Self::Skipped => Verdict::Skip.to_string(),
            Self::Absent => "absent".to_owned(),
        }
    }
}

impl<'a> Comparison<'a> {
    pub fn new(old: &'a Results, new: &'a Results) -> Self {
        use Seen::*;
        let by_name = |results: &'a Results| -> BTreeMap<&'a str, &'a TestResult> {
            results
                .tests
                .iter()
                .map(|test| (test.name.as_str(), test))
                .collect()
        };
        let (before, after) = (by_name(old), by_name(new));
        let mut all: Self = Self {
            old: old.label(),
            new: new.label(),
            notes: doubts(old, new),
            ..Self::default()
        };
        for name in before
            .keys()
            .chain(after.keys())
            .copied()
            .collect::<BTreeSet<&str>>()
        {
            let tests: [Option<&TestResult>; 2] =
                [before.get(name).copied(), after.get(name).copied()];
            let [was, is]: [Seen; 2] = tests.map(Seen::of);
            let list: &mut Vec<Change> = match (was, is) {
                _ if was == is
                    || [was, is]
                        .iter()
                        .all(|seen| matches!(seen, Skipped | Absent)) =>
                {
                    all.unchanged += 1;
                    continue;
                }
                (_, Skipped | Absent) => &mut all.no_longer_run,
                (Skipped | Absent, Failed(_) | Flaky) => &mut all.new_failures,
                (Skipped | Absent, _) => &mut all.newly_run,
                (Worked | Permitted, Failed(_) | Flaky) => &mut all.broke,
                (Failed(_), Worked | Permitted) => &mut all.fixed,
                _ => &mut all.changed,
            };
            let telling: Option<&TestResult> = tests[usize::from(is != Worked)];
            list.push(Change {
                name,
                old: was.word(),
                new: is.word(),
                quirk: telling.and_then(|test| test.quirk.as_deref()),
                message: telling.and_then(|test| test.message.as_deref()),
            });
        }
        all
    }

    pub fn broke_anything(&self) -> bool {
        !self.broke.is_empty()
    }

    /// With no format, text for a terminal.
    pub fn render(&self, format: Option<Format>) -> Result<String> {
        let template: &str = match format {
            Some(Format::Json) => return to_json(self),
            Some(Format::Html) => "compare.html",
            Some(Format::Markdown) => "compare.md",
            None => "compare.txt",
        };
        let sections: [(&str, &[Change]); 6] = [
            ("Broke", &self.broke),
            ("Fixed", &self.fixed),
            ("New failures", &self.new_failures),
            ("Changed", &self.changed),
            ("No longer run", &self.no_longer_run),
            ("Newly run", &self.newly_run),
        ];
        render::render(template, &json!({"comparison": self, "sections": sections}))
    }
}

fn doubts(old: &Results, new: &Results) -> Vec<String> {
    let (old, new) = (&old.run, &new.run);
    [
        (old.interrupted, "The old run ended early."),
        (new.interrupted, "The new run ended early."),
        (
            old.ranks != new.ranks,
            "The runs have different numbers of ranks.",
        ),
        (
            old.profile != new.profile,
            "The runs have different profiles.",
        ),
        (
            old.fencepost != new.fencepost,
            "Different releases of Fencepost made the runs.",
        ),
    ]
    .into_iter()
    .filter(|(holds, _)| *holds)
    .map(|(_, note)| note.to_owned())
    .collect()
}
