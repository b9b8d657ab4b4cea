//! The case language of `docs/cases.md`: loads case files, and compiles their tests to programs.

use crate::error::{Error, Location, Result};
use crate::program::Program;
use std::path::Path;
use std::sync::Arc;

/// A test is in its own profile and in every later one.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    clap::ValueEnum,
    serde::Serialize,
    serde::Deserialize,
    schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Profile {
    /// Every kind of call and rule, in about a second.
    #[default]
    Quick,
    /// Every combination.
    Full,
}

#[derive(Debug)]
pub struct Case {
    pub name: String,
    pub location: Location,
    /// Sections of the standard.
    pub spec: Vec<String>,
    /// A miss never fails a run.
    pub advisory: bool,
}

/// One combination of a case's matrix.
#[derive(Clone, Debug)]
pub struct Test {
    pub name: String,
    pub case: Arc<Case>,
    /// The smallest profile that has it.
    pub profile: Profile,
}

pub enum Compiled {
    Program(Program),
    /// Why a job of this size cannot run it.
    Skip(String),
}

impl Test {
    pub fn compile(&self, _job_ranks: usize) -> Result<Compiled> {
        Err(Error::new("the case compiler is not written yet"))
    }

    /// Whether it says `needs: one_host`.
    pub fn needs_one_host(&self) -> bool {
        false
    }
}

pub fn builtin() -> Result<Vec<Test>> {
    parse("", "")
}

/// The tests of a file, or of the files under a folder.
pub fn load(_file_or_folder: &Path) -> Result<Vec<Test>> {
    parse("", "")
}

pub fn parse(_file: &str, _text: &str) -> Result<Vec<Test>> {
    Err(Error::new("the case loader is not written yet"))
}

/// The JSON Schema of a case file.
pub fn schema() -> serde_json::Value {
    serde_json::json!({"type": "array"})
}
