//! `fencepost list`.

use crate::error::{Error, Result};
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {}

pub fn execute(_: Args) -> Result<ExitCode> {
    Err(Error::new("this command is not written yet"))
}
