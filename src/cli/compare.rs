//! `fencepost compare`.

use super::report::Output;
use crate::error::Result;
use crate::report::Comparison;
use crate::results::Results;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
#[command(after_help = "The exit status is 1 if a test that worked before fails now.")]
pub struct Args {
    /// The results before the change
    #[arg(value_name = "OLD.json")]
    old: PathBuf,
    /// The results after it
    #[arg(value_name = "NEW.json")]
    new: PathBuf,
    #[command(flatten)]
    output: Output,
}

pub fn execute(args: Args) -> Result<ExitCode> {
    let (old, new): (Results, Results) = (Results::read(&args.old)?, Results::read(&args.new)?);
    let comparison: Comparison = Comparison::new(&old, &new);
    args.output.write(
        &comparison.render(args.output.format())?,
        &[args.old, args.new],
    )?;
    Ok(ExitCode::from(u8::from(comparison.broke_anything())))
}
