//! The case language of `docs/cases.md`: loads case files, and compiles their tests to programs.
//!
//! `table` has every step, in the terms of `form`; `schema` writes those forms as a JSON Schema.
//! `header` and `matrix` make tests of a case. For each test, `reader` reads the steps, `flatten`
//! deals them to the ranks, `sizing` fits the windows to them, and `emit` writes the program.

mod action;
mod emit;
mod flatten;
mod form;
mod header;
mod loose;
mod matrix;
#[cfg(test)]
mod model_tests;
mod ranks;
mod reader;
mod schema;
pub mod select;
mod shape;
mod sizing;
pub(crate) mod sparse;
mod step;
mod substitute;
mod table;
mod tensor;
#[cfg(test)]
mod tests;
mod transfer;
mod window;
mod words;

pub use header::Case;
pub use loose::{from_json, measure_layout};
pub use schema::schema;
pub use table::calls;

use self::header::RankNeed;
use self::substitute::Substitution;
use crate::base::error::{Error, Result};
use crate::base::yaml::{self, Node};
use crate::program::facts::Facts;
use crate::program::{Builder, Calls, Program};
use include_dir::{Dir, File, include_dir};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::path::Path;
use std::sync::Arc;

static BUILTIN: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/cases");

const MAX_TESTS: usize = 200_000;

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
    /// Every kind of call and rule, in seconds.
    #[default]
    Quick,
    /// Every combination.
    Full,
}

crate::base::text::display_in_lowercase!(Profile);

/// One combination of a case's matrix.
#[derive(Clone, Debug)]
pub struct Test {
    pub name: String,
    pub case: Arc<Case>,
    /// The smallest profile that has it.
    pub profile: Profile,
    combination: usize,
}

pub enum Compiled {
    Program(Program),
    /// Why a job of this size cannot run it.
    Skip(String),
}

impl Test {
    pub fn compile(&self, job_ranks: usize) -> Result<Compiled> {
        let case = &self.case;
        let (ranks, least) = match case.ranks {
            RankNeed::Exactly(ranks) => (ranks, ranks),
            RankNeed::AtLeast(least) => (job_ranks, least),
        };
        if job_ranks < least {
            return Ok(Compiled::Skip(format!("it needs {least} ranks")));
        }
        self.build(ranks)
            .map(Compiled::Program)
            .map_err(|error| self.blame(error))
    }

    /// The facts of its calls, each once, in a job of two ranks or of as many as it needs.
    pub fn facts(&self) -> Result<Vec<Facts>> {
        self.facts_at(2)
    }

    pub fn facts_at(&self, ranks: usize) -> Result<Vec<Facts>> {
        Ok(match self.compile(self.least_ranks().max(ranks))? {
            Compiled::Program(program) => Calls::of(&program).distinct(),
            Compiled::Skip(_) => Vec::new(),
        })
    }

    /// Says which test an error about its case is about.
    pub fn blame(&self, error: Error) -> Error {
        error
            .at(&self.case.location)
            .note(format!("in test {}", self.name))
    }

    /// The smallest job that runs it.
    pub fn least_ranks(&self) -> usize {
        let (RankNeed::Exactly(ranks) | RankNeed::AtLeast(ranks)) = self.case.ranks;
        ranks
    }

    fn build(&self, ranks: usize) -> Result<Program> {
        let case = &self.case;
        let mut substitution = Substitution::new();
        let body = substitution.apply(&case.body, &case.matrix.bindings(self.combination))?;
        let mut builder = Builder::new(ranks);
        builder.step(&case.location, "the start");
        let program = builder.program();
        (
            program.standard,
            program.literal,
            program.requirements.unified,
        ) = (case.standard, case.advisory, case.unified);
        program.requirements.spawned = case.spawned && ranks > 1;
        let steps: &[Node] = body.require("steps")?.list()?;
        let starts_with = |word: &str| steps.first().is_some_and(|step| step.get(word).is_some());
        let compile = match (starts_with("sparse"), starts_with("graph")) {
            (true, _) => crate::case::sparse::compile,
            (_, true) => crate::case::tensor::compile,
            _ => return emit::program(&body, substitution, builder),
        };
        substitute::refuse_unbound(&body)?;
        compile(
            steps,
            body.get("window"),
            case.folder.as_deref(),
            &mut builder,
        )?;
        builder.step(&case.location, "the end");
        Ok(builder.finish())
    }
}

impl Case {
    pub fn is_builtin(&self) -> bool {
        self.folder.is_none() && self.location.file.starts_with("cases/")
    }

    /// Its lines in its file, if that can be read again.
    pub fn source(&self) -> Option<String> {
        let file = &*self.location.file;
        let text = match self.folder {
            Some(_) if Path::new(file).is_file() => std::fs::read_to_string(file).ok()?,
            Some(_) => return None,
            None => (BUILTIN
                .get_file(file.strip_prefix("cases/")?)?
                .contents_utf8()?)
            .to_owned(),
        };
        let mut lines = text.lines().skip(self.location.line as usize - 1);
        let (first, indent) = (lines.next()?, |line: &str| {
            line.len() - line.trim_start().len()
        });
        let least = indent(first) + usize::from(first.trim_start().starts_with(['-', '{']));
        let rest = lines.take_while(|line| line.trim().is_empty() || indent(line) >= least);
        Some(Vec::from_iter([first].into_iter().chain(rest)).join("\n"))
    }
}

pub fn builtin() -> Result<Vec<Test>> {
    // The simplest come first, so that a broken MPI is told of its plainest fault first.
    const ORDER: &[&str] = &[
        "window", "rma", "sync", "atomic", "datatype", "usage", "resource", "sparse", "tensor",
        "scale", "errors",
    ];
    let mut files: Vec<&File> = BUILTIN.dirs().flat_map(Dir::files).collect();
    files.sort_by_key(|file| {
        (
            ORDER
                .iter()
                .position(|folder| file.path().starts_with(folder)),
            file.path(),
        )
    });
    gather(
        files
            .into_par_iter()
            .map(|file| {
                let name = format!("cases/{}", file.path().display());
                tests_of(
                    &yaml::parse(&name, file.contents_utf8().unwrap_or_default())?,
                    None,
                )
            })
            .collect(),
    )
}

/// The tests of a file, or of the files under a folder.
pub fn load(file_or_folder: &Path) -> Result<Vec<Test>> {
    let mut count: usize = 0;
    let read = |file: &std::path::PathBuf| -> Result<Vec<Test>> {
        let tests = tests_of(&yaml::read(file)?, file.parent())?;
        count += tests.len();
        tests
            .last()
            .map_or(Ok(()), |last| check_count(count, &last.case))?;
        Ok(tests)
    };
    let all: Vec<Vec<Test>> = yaml::files(file_or_folder)?
        .iter()
        .map(read)
        .collect::<Result<_>>()?;
    gather(all.into_iter().map(Ok).collect())
}

pub fn parse(file: &str, text: &str) -> Result<Vec<Test>> {
    gather(vec![tests_of(&yaml::parse(file, text)?, None)])
}

fn check_count(tests: usize, case: &Case) -> Result<()> {
    match tests > MAX_TESTS {
        true => Err(Error::new(format!("there are more than {MAX_TESTS} tests"))
            .at(&case.location)
            .help("sweep values inside a test, with `for`")),
        false => Ok(()),
    }
}

fn tests_of(root: &Node, folder: Option<&Path>) -> Result<Vec<Test>> {
    let cases: &[Node] = match root.value {
        yaml::Value::Null => &[],
        _ => root.list().map_err(|error| {
            error.help("a file is a list of cases: start each with `- name: …`")
        })?,
    };
    let mut tests: Vec<Test> = Vec::new();
    for node in cases {
        let case = Arc::new(Case::read(node, folder)?);
        let before = tests.len();
        for (combination, profile) in case.combinations() {
            let name = format!("{}{}", case.name, case.matrix.suffix(combination));
            tests.push(Test {
                name,
                case: Arc::clone(&case),
                profile,
                combination,
            });
        }
        if tests.len() == before {
            return Err(node
                .error("this case has no test")
                .help("give each axis a value, and `exclude` less"));
        }
        check_count(tests.len(), &case)?;
    }
    Ok(tests)
}

fn gather(files: Vec<Result<Vec<Test>>>) -> Result<Vec<Test>> {
    let tests = files
        .into_iter()
        .collect::<Result<Vec<Vec<Test>>>>()?
        .concat();
    refuse_duplicates(&tests)?;
    Ok(tests)
}

pub fn refuse_duplicates(tests: &[Test]) -> Result<()> {
    let mut seen: FxHashMap<&str, &Arc<Case>> = FxHashMap::default();
    for Test { case, .. } in tests {
        if let Some(first) = seen
            .insert(&case.name, case)
            .filter(|first| !Arc::ptr_eq(first, case))
        {
            return Err(Error::new(format!("two cases are named `{}`", case.name))
                .at(&case.location)
                .note(format!("the first is at {}", first.location))
                .help("rename one"));
        }
    }
    Ok(())
}
