//! New quirks for the failures that no quirk explains.

use super::selectors;
use crate::quirks::{Release, Version};
use crate::results::{Results, TestResult};
use crate::verdict::{Outcome, Verdict};
use std::collections::{BTreeMap, BTreeSet};

/// Failures that are likely to have one cause.
pub struct Draft {
    pub id: String,
    pub summary: String,
    pub vendor: String,
    pub versions: Vec<String>,
    pub when: Vec<(&'static str, Vec<String>)>,
    pub tests: Vec<String>,
    pub flaky: bool,
    pub outcome: Outcome,
    pub failed: Vec<Release>,
    pub passed: Vec<Release>,
    pub rules: Vec<String>,
    pub reproducer: String,
    pub ranks: usize,
}

/// JSON is YAML, and quotes anything.
pub fn flow<T: ToString>(items: &[T]) -> String {
    format!(
        "[{}]",
        Vec::from_iter(items.iter().map(|item| quoted(&item.to_string()))).join(", ")
    )
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

impl Draft {
    /// An item of a `quirks` list, not indented.
    pub fn yaml(&self) -> String {
        let mut lines: Vec<String> = vec![
            format!("- id: {}", self.id),
            format!("summary: {}", quoted(&self.summary)),
            format!("vendor: {}", self.vendor),
            format!("versions: {}", flow(&self.versions)),
        ];
        let conditions: Vec<String> = self
            .when
            .iter()
            .map(|(key, values)| format!("{key}: {}", flow(values)))
            .collect();
        lines.extend(
            (!conditions.is_empty()).then(|| format!("when: {{{}}}", conditions.join(", "))),
        );
        lines.push("tests:".to_owned());
        lines.extend(
            self.tests
                .iter()
                .map(|pattern| format!("  - '{}'", pattern.replace('\'', "''"))),
        );
        lines.extend([
            format!("expect: {}", if self.flaky { "flaky" } else { "xfail" }),
            format!("outcome: {}", self.outcome),
            "evidence:".to_owned(),
        ]);
        lines.extend([
            format!("  failed: {}", flow(&self.failed)),
            format!("  passed: {}", flow(&self.passed)),
        ]);
        lines.extend(
            (!self.rules.is_empty()).then(|| format!("  rule: {}", quoted(&self.rules.join(", ")))),
        );
        lines.extend([
            format!("  reproducer: {}", quoted(&self.reproducer)),
            format!("  ranks: {}", self.ranks),
        ]);
        lines.push(
            "  note: A draft. Confirm it with `fencepost repro`, and say what the user sees."
                .to_owned(),
        );
        lines.join("\n  ") + "\n"
    }
}

/// What a failure's message says once its numbers are gone.
fn symptom(test: &TestResult) -> String {
    let message: &str = test.message.as_deref().unwrap_or_default();
    let telling: &str = match test.outcome {
        Some(Outcome::Wrong | Outcome::Hang)
            if message.starts_with("offset") || message.starts_with("no end") =>
        {
            test.name.split("::").next().unwrap_or_default()
        }
        _ => message.split([':', '\n']).next().unwrap_or_default(),
    };
    telling.replace(|c: char| c.is_ascii_digit(), "")
}

/// The stretches of surveyed versions that fail.
fn ranges(all: &BTreeSet<Version>, failing: &BTreeSet<Version>) -> Vec<String> {
    let all: Vec<&Version> = all.iter().collect();
    let stretches = all
        .chunk_by(|one, next| failing.contains(one) == failing.contains(next))
        .filter(|stretch| failing.contains(stretch[0]));
    stretches
        .map(|stretch| {
            if let [first, .., last] = stretch {
                format!(">={first}, <={last}")
            } else {
                format!("=={}", stretch[0])
            }
        })
        .collect()
}

pub fn drafts(runs: &[Results]) -> Vec<Draft> {
    /// Vendor, test, outcome and symptom.
    type Failure<'a> = (&'a str, &'a str, Outcome, String);
    let mut shown: BTreeMap<Failure, (BTreeSet<usize>, &TestResult)> = BTreeMap::new();
    for (index, run) in runs.iter().enumerate() {
        for (test, outcome) in run
            .tests
            .iter()
            .filter(|test| test.verdict == Verdict::Fail)
            .filter_map(|test| Some((test, test.outcome?)))
        {
            shown
                .entry((&run.mpi.vendor, &test.name, outcome, symptom(test)))
                .or_insert((BTreeSet::new(), test))
                .0
                .insert(index);
        }
    }
    let mut groups: BTreeMap<(BTreeSet<usize>, Outcome, String), Vec<&TestResult>> =
        BTreeMap::new();
    for ((_, _, outcome, symptom), (indices, test)) in shown {
        groups
            .entry((indices, outcome, symptom))
            .or_default()
            .push(test);
    }
    groups
        .into_iter()
        .map(|((indices, outcome, _), tests)| draft(runs, &indices, outcome, &tests))
        .collect()
}

fn draft(
    runs: &[Results],
    indices: &BTreeSet<usize>,
    outcome: Outcome,
    tests: &[&TestResult],
) -> Draft {
    let failing: Vec<&Results> = indices.iter().map(|&index| &runs[index]).collect();
    let (vendor, names): (&str, BTreeSet<&str>) = (
        &failing[0].mpi.vendor,
        tests.iter().map(|test| test.name.as_str()).collect(),
    );
    fn passes(run: &Results) -> impl Iterator<Item = &str> {
        run.tests
            .iter()
            .filter(|test| test.outcome == Some(Outcome::Pass))
            .map(|test| test.name.as_str())
    }
    let mut clean: Vec<&Results> = runs
        .iter()
        .filter(|run| run.mpi.vendor == vendor && passes(run).any(|name| names.contains(name)))
        .collect();
    let releases = |runs: &[&Results]| -> Vec<Release> {
        super::review::in_order(runs.iter().filter_map(|run| super::release(run)))
    };
    let (failed, passed): (Vec<Release>, Vec<Release>) = (releases(&failing), releases(&clean));
    // A condition is drafted only if it tells a failing run from a clean one of the same version.
    type Fact = fn(&Results) -> String;
    let facts: [(&str, Fact); 5] = [
        ("variant", |run| {
            run.run.variant.clone().unwrap_or("default".into())
        }),
        ("provider", |run| {
            run.mpi.provider.clone().unwrap_or("none".into())
        }),
        ("hosts", |run| run.run.hosts.len().max(1).to_string()),
        ("ranks", |run| run.run.ranks.unwrap_or(2).to_string()),
        ("device", |run| run.mpi.device.clone().unwrap_or_default()),
    ];
    let is_twin = |run: &Results| {
        failing
            .iter()
            .any(|other| other.mpi.version == run.mpi.version)
    };
    let mut when: Vec<(&str, Vec<String>)> = Vec::new();
    for (key, fact) in facts {
        let values: BTreeSet<String> = failing.iter().map(|run| fact(run)).collect();
        let is_special: bool = matches!(key, "variant" | "provider")
            && !values.contains("default")
            && !values.contains("none");
        if is_special
            || clean
                .iter()
                .any(|run| is_twin(run) && !values.contains(&fact(run)))
        {
            clean.retain(|run| values.contains(&fact(run)));
            when.push((key, values.into_iter().collect()));
        }
    }
    let versions = |runs: &[&Results]| -> BTreeSet<Version> {
        runs.iter()
            .filter_map(|run| Version::parse(&run.mpi.version).ok())
            .collect()
    };
    let others: BTreeSet<&str> = failing
        .iter()
        .flat_map(|run| run.tests.iter().map(|test| test.name.as_str()))
        .filter(|name| !names.contains(name))
        .collect();
    let first: &TestResult = tests[0];
    let slug: String = first
        .name
        .replace("::", "-")
        .replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    Draft {
        id: format!("{vendor}-{}-{slug}", failing[0].mpi.version),
        summary: first
            .message
            .as_deref()
            .and_then(|text| text.lines().next())
            .unwrap_or_default()
            .chars()
            .take(160)
            .collect(),
        vendor: vendor.to_owned(),
        versions: ranges(
            &(&versions(&failing) | &versions(&clean)),
            &versions(&failing),
        ),
        when,
        tests: selectors(&names, &others),
        flaky: clean.iter().any(|run| is_twin(run))
            || tests
                .iter()
                .any(|test| test.note.as_ref().is_some_and(|note| note.contains("once"))),
        outcome,
        failed,
        passed,
        rules: first.rules.clone(),
        reproducer: first.name.clone(),
        ranks: failing[0].run.ranks.unwrap_or(2),
    }
}
