//! Surveys, and what is drafted from their results.

use crate::support::{Folder, one_job_at_a_time};
use serde_json::json;

/// Results in which the first `failures` tests fail.
fn results(version: &str, failures: usize) -> String {
    let names = [
        "c::flavor=a::type=x",
        "c::flavor=b::type=x",
        "c::flavor=a::type=y",
        "c::flavor=b::type=y",
    ];
    let test = |(index, name)| match index < failures {
        true => {
            json!({"name": name, "verdict": "fail", "outcome": "wrong", "message": "offset 4: \"odd\" # text"})
        }
        false => json!({"name": name, "verdict": "pass", "outcome": "pass"}),
    };
    json!({"schema": 1, "mpi": {"vendor": "mpich", "version": version}, "tests": Vec::from_iter(names.iter().enumerate().map(test))}).to_string()
}

#[test]
fn a_draft_explains_just_its_failures_and_the_file_keeps_its_comments() {
    let table = "# Ours.\nschema: 1\nquirks:\n  # Kept.\n  - {id: other, summary: s, vendor: impi, tests: [z], expect: xfail}\n";
    let runs = [
        ("1.json", results("4.0.0", 0)),
        ("2.json", results("4.1.0", 2)),
        ("3.json", results("4.2.0", 2)),
        ("4.json", results("4.3.0", 0)),
    ];
    let folder = Folder::with(
        &[
            &runs.each_ref().map(|(name, text)| (*name, text.as_str()))[..],
            &[("q.yaml", table)],
        ]
        .concat(),
    );
    folder
        .run("draft 1.json 2.json 3.json --quirks q.yaml --update q.yaml")
        .expect(1, &["1 drafted"]);
    folder
        .run("draft 1.json 2.json 3.json 4.json --quirks q.yaml --update q.yaml")
        .expect(0, &["0 drafted, 0 stale"]);
    let text = folder.text("q.yaml");
    assert!(text.starts_with(table), "{text}");
    for part in [
        ">=4.1.0, <=4.2.0",
        "'^c::.*::type=x$'",
        "passed: [4.0.0, 4.3.0]",
    ] {
        assert!(text.contains(part), "no {part} in {text}");
    }
    for (failures, word) in [(0, "is stale"), (1, "is too wide")] {
        std::fs::write(folder.path("5.json"), results("4.1.1", failures)).unwrap();
        folder
            .run("draft 5.json --quirks q.yaml")
            .expect(1, &[word]);
    }
}

#[test]
fn a_pass_is_evidence_only_at_a_job_size_that_could_show_the_fault() {
    let table = "schema: 1\nquirks:\n  - id: q\n    summary: s\n    vendor: mpich\n    versions: '4.1'\n    \
                 when: {ranks: '1'}\n    tests: [c]\n    expect: xfail\n    evidence:\n      failed: [4.1.0]\n";
    let at = |version, ranks: usize| {
        let mut run: serde_json::Value = serde_json::from_str(&results(version, 0)).unwrap();
        run["run"] = json!({"ranks": ranks});
        run.to_string()
    };
    let folder = Folder::with(&[
        ("1.json", &at("4.2.0", 1)),
        ("2.json", &at("4.3.0", 2)),
        ("q.yaml", table),
    ]);
    folder
        .run("draft 1.json 2.json --quirks q.yaml --update q.yaml")
        .expect(0, &["0 drafted"]);
    assert_eq!(
        folder.text("q.yaml"),
        format!("{table}      passed: [4.2.0]\n")
    );
}

#[test]
fn a_survey_goes_on_from_what_it_has() {
    let (folder, _turn) = (Folder::with(&[]), one_job_at_a_time());
    let file = "survey/mpich-4.3.2-n2.json";
    folder
        .run("survey mpich@4.3.2 --tests window::null_name")
        .expect(0, &["1 pass"]);
    let first = folder.json(file)["tests"][0].clone();
    folder
        .run("survey mpich@4.3.2 --tests window::null_name --tests window::errhandler_abort")
        .expect(0, &["2 pass"]);
    assert_eq!(folder.json(file)["tests"][0], first);
}
