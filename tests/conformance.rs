//! The cases, run on a real MPI.

fn main() -> std::process::ExitCode {
    fencepost::cli::libtest_main()
}
