//! `cargo test`.

pub fn main() -> std::process::ExitCode {
    eprintln!("the harness is not written yet");
    std::process::ExitCode::FAILURE
}
