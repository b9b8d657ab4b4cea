//! Rebuilds when a file is added to a folder that the binary embeds.

fn main() {
    for folder in [
        "cases",
        "faults",
        "fortran",
        "reproducers",
        "runner",
        "tracer",
        "vendors",
    ] {
        if std::path::Path::new(folder).exists() {
            println!("cargo::rerun-if-changed={folder}");
        }
    }
}
