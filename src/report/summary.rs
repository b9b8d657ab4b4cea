//! Results boiled down to what the report shows. `survey.json` holds the built-in ones.

use crate::error::{Context, Result};
use crate::quirks::{self, Version};
use crate::results::{Results, SchemaVersion, TestResult, case_name};
use crate::verdict::{Outcome, Verdict};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// The most characters of an example's message.
const MESSAGE_LIMIT: usize = 1500;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    schema: SchemaVersion,
    /// By vendor, then by version.
    pub(super) runs: Vec<RunSummary>,
}

/// Every result of one target, at any number of ranks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct RunSummary {
    #[serde(flatten)]
    pub target: Target,
    pub ranks: BTreeSet<usize>,
    pub interrupted: bool,
    pub cases: BTreeMap<String, Tally>,
    /// One for each quirk, and one for each case with a verdict that fails the run.
    pub examples: Vec<Example>,
}

/// A release, and the code path that was run.
#[derive(
    Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
pub(super) struct Target {
    pub vendor: String,
    pub version: String,
    pub hosts: usize,
    pub provider: Option<String>,
    pub variant: Option<String>,
    pub device: Option<String>,
    pub source: Option<String>,
}

/// How the tests of one feature ended.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(super) struct Tally {
    /// The ids of the quirks that decided a verdict.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub quirks: BTreeSet<String>,
    #[serde(flatten)]
    #[schemars(with = "BTreeMap<String, usize>")]
    pub counts: BTreeMap<Verdict, usize>,
}

/// A test that stands for others like it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(super) struct Example {
    pub test: String,
    pub ranks: Option<usize>,
    pub verdict: Verdict,
    pub outcome: Option<Outcome>,
    pub quirk: Option<String>,
    pub message: String,
    pub rules: Vec<String>,
}

impl Summary {
    pub fn builtin() -> Result<Self> {
        serde_json::from_str(include_str!("../../survey.json"))
            .context(|| "cannot read the built-in survey".to_owned())
    }

    #[cfg(test)]
    pub fn of(results: &[Results]) -> Self {
        let mut summary: Self = Self::default();
        summary.update(results);
        summary
    }

    /// Adds results. They replace what the summary held for the same release and code path.
    pub fn update(&mut self, results: &[Results]) {
        let mut fresh: BTreeMap<Target, RunSummary> = BTreeMap::new();
        for results in results {
            fresh.entry(Target::of(results)).or_default().add(results);
        }
        self.runs.retain(|run| !fresh.contains_key(&run.target));
        self.runs.extend(
            fresh
                .into_iter()
                .map(|(target, run)| RunSummary { target, ..run }),
        );
        self.runs.sort_by_cached_key(|RunSummary { target, .. }| {
            (
                target.vendor.clone(),
                Version::parse(&target.version).ok(),
                target.clone(),
            )
        });
    }

    /// The text of `survey.json`: one line a run, which keeps the file and its diffs small.
    pub fn encode(&self) -> Result<String> {
        let encode = || -> serde_json::Result<String> {
            let lines: Vec<String> = (self.runs.iter())
                .map(|run| Ok(format!("\n{}", serde_json::to_string(run)?)))
                .collect::<serde_json::Result<_>>()?;
            let schema: String = serde_json::to_string(&self.schema)?;
            Ok(format!(
                "{{\"schema\":{schema},\"runs\":[{}\n]}}\n",
                lines.join(",")
            ))
        };
        encode().context(|| "cannot encode the survey".to_owned())
    }

    /// The code path, with the source and device only where another build of the release differs in them.
    pub(super) fn detail(&self, target: &Target) -> String {
        let differs = |field: fn(&Target) -> &Option<String>| {
            let ambiguous: bool = self.runs.iter().any(|RunSummary { target: other, .. }| {
                (&other.vendor, &other.version) == (&target.vendor, &target.version)
                    && other.path() == target.path()
                    && field(other) != field(target)
            });
            field(target).clone().filter(|_| ambiguous)
        };
        let build: Option<String> =
            differs(|target| &target.source).or_else(|| differs(|target| &target.device));
        build
            .into_iter()
            .chain(target.path())
            .collect::<Vec<String>>()
            .join(", ")
    }
}

impl Target {
    fn of(Results { mpi, run, .. }: &Results) -> Self {
        Self {
            vendor: quirks::vendor_name(&mpi.vendor),
            version: mpi.version.clone(),
            hosts: run.hosts.iter().collect::<BTreeSet<&String>>().len().max(1),
            provider: mpi.provider.clone(),
            variant: run.variant.clone(),
            device: mpi.device.clone(),
            source: mpi.source.clone(),
        }
    }

    fn path(&self) -> Vec<String> {
        let hosts: Option<String> = (self.hosts > 1).then(|| format!("{} hosts", self.hosts));
        [self.variant.clone(), self.provider.clone(), hosts]
            .into_iter()
            .flatten()
            .collect()
    }

    pub fn label(&self) -> String {
        let release: String = format!("{} {}", quirks::vendor_title(&self.vendor), self.version);
        let parts = [Some(release), self.source.clone(), self.device.clone()];
        parts
            .into_iter()
            .flatten()
            .chain(self.path())
            .collect::<Vec<String>>()
            .join(", ")
    }
}

impl RunSummary {
    fn add(&mut self, results: &Results) {
        self.ranks.extend(results.run.ranks);
        self.interrupted |= results.run.interrupted;
        let mut shown: BTreeSet<(Verdict, String)> = self
            .examples
            .iter()
            .filter_map(|example| subject(example.verdict, &example.test, example.quirk.as_deref()))
            .collect();
        for test in &results.tests {
            let tally: &mut Tally = self
                .cases
                .entry(case_name(&test.name).to_owned())
                .or_default();
            *tally.counts.entry(test.verdict).or_default() += 1;
            tally.quirks.extend(test.quirk.clone());
            if subject(test.verdict, &test.name, test.quirk.as_deref())
                .is_some_and(|subject| shown.insert(subject))
            {
                self.examples.push(Example::of(test, results.run.ranks));
            }
        }
    }
}

/// What a test would be an example of.
fn subject(verdict: Verdict, test: &str, quirk: Option<&str>) -> Option<(Verdict, String)> {
    let subject: &str = if verdict.fails_run() {
        case_name(test)
    } else {
        quirk?
    };
    Some((verdict, subject.to_owned()))
}

impl Tally {
    pub fn has(&self, verdict: Verdict) -> bool {
        self.counts.contains_key(&verdict)
    }

    pub fn add(&mut self, other: &Tally) {
        self.quirks.extend(other.quirks.iter().cloned());
        for (&verdict, count) in &other.counts {
            *self.counts.entry(verdict).or_default() += count;
        }
    }
}

impl Example {
    fn of(test: &TestResult, ranks: Option<usize>) -> Self {
        let message: &str = test.message.as_deref().unwrap_or_default();
        Self {
            test: test.name.clone(),
            ranks,
            verdict: test.verdict,
            outcome: test.outcome,
            quirk: test.quirk.clone(),
            message: match message.char_indices().nth(MESSAGE_LIMIT) {
                Some((end, _)) => format!("{}…", &message[..end]),
                None => message.to_owned(),
            },
            rules: test.rules.clone(),
        }
    }

    /// Whether the test ran and showed a fault.
    pub fn is_failure(&self) -> bool {
        !matches!(self.verdict, Verdict::Pass | Verdict::Xpass | Verdict::Skip)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn results(version: &str, ranks: usize, verdict: Verdict) -> Results {
        let mut results = Results::default();
        (results.mpi.vendor, results.mpi.version) = ("impi".into(), version.into());
        results.run.ranks = Some(ranks);
        for name in ["rma::put::type=int8", "rma::put::type=a::b"] {
            let quirk = (verdict == Verdict::Xfail).then(|| "q".into());
            results.tests.push(TestResult {
                quirk,
                ..TestResult::new(name, verdict)
            });
        }
        results
    }

    #[test]
    fn runs_of_one_release_merge_and_a_later_survey_replaces_them() {
        let mut summary = Summary::of(&[
            results("2021.10.0", 1, Verdict::Pass),
            results("2021.10.0", 2, Verdict::Xfail),
            results("2021.10.0", 4, Verdict::Xfail),
            results("2021.9.0", 2, Verdict::Fail),
        ]);
        let text = summary.encode().unwrap();
        assert!(
            text.contains(r#""cases":{"rma::put":{"quirks":["q"],"pass":2,"xfail":4}}"#),
            "{text}"
        );
        assert_eq!(serde_json::from_str::<Summary>(&text).unwrap(), summary);
        assert_eq!(summary.runs[0].target.version, "2021.9.0");
        assert!(summary.runs.iter().all(|run| run.examples.len() == 1));
        summary.update(&[results("2021.9.0", 2, Verdict::Pass)]);
        assert_eq!((summary.runs.len(), summary.runs[0].examples.len()), (2, 0));
    }

    #[test]
    fn the_builtin_survey_names_only_builtin_quirks() {
        let table = quirks::Table::builtin().unwrap();
        let summary = Summary::builtin().unwrap();
        for tally in summary.runs.iter().flat_map(|run| run.cases.values()) {
            assert!(
                tally.quirks.iter().all(|id| table.get(id).is_some()),
                "{tally:?}"
            );
        }
        assert_eq!(summary.encode().unwrap(), include_str!("../../survey.json"));
    }
}
