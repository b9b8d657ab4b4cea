//! The report and the lookups, with no MPI.

use crate::support::Folder;
use serde_json::{Value, json};

const NASTY: &str = "</script><img src=x onerror=alert(1)>|*x*";

fn results(version: &str, verdicts: [&str; 2]) -> String {
    let test = |(name, verdict)| json!({"name": name, "verdict": verdict, "outcome": if verdict == "pass" { "pass" } else { "wrong" }, "message": NASTY});
    json!({"schema": 1, "mpi": {"vendor": "mpich", "version": version}, "tests": Vec::from_iter(["rma::a", "rma::b"].into_iter().zip(verdicts).map(test))}).to_string()
}

#[test]
fn text_from_an_mpi_stays_text() {
    let folder = Folder::with(&[("r.json", &results("4.0.0", ["pass", "fail"]))]);
    let page = folder
        .run("report r.json --format html")
        .expect(0, &["onerror"])
        .stdout;
    assert!(!page.contains("<img") && !page.contains("src=\"http"));
    let report: Value =
        serde_json::from_str(&folder.run("report r.json --format json").stdout).unwrap();
    assert_eq!(report["surprises"][0]["message"], NASTY);
}

#[test]
fn a_comparison_tells_what_an_upgrade_broke_and_fixed() {
    let folder = Folder::with(&[
        ("old.json", &results("4.0.0", ["pass", "fail"])),
        ("new.json", &results("4.1.0", ["fail", "pass"])),
    ]);
    let text = folder
        .run("compare old.json new.json")
        .expect(1, &[])
        .stdout
        .to_lowercase();
    let at = |word| text.find(word).unwrap();
    assert!(
        at("broke") < at("rma::a") && at("rma::a") < at("fixed") && at("fixed") < at("rma::b"),
        "{text}"
    );
}

#[test]
fn a_lookup_goes_by_release_in_the_command_and_in_the_library() {
    let ids = |version: &str| -> Vec<Value> {
        let ran = Folder::with(&[]).run(&format!(
            "quirks --mpi-vendor Intel --mpi-version {version} --format json"
        ));
        serde_json::from_str::<Vec<Value>>(&ran.stdout)
            .unwrap()
            .iter()
            .map(|quirk| quirk["id"].clone())
            .collect()
    };
    assert!(
        ids("2021.15.0").contains(&json!("impi-window-info"))
            && !ids("2021.17.2").contains(&json!("impi-window-info"))
    );
}
