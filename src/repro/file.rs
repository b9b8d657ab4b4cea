//! The whole file: what stands around the statements of the ranks.

use super::code::{Statement, Token, cannot_run, only_if, tokens, words};
use super::helpers;
use super::layout::print;
use super::names::{Home, Names, numbered};
use super::types::{definition, tag};
use crate::program::Program;
use crate::wire::types::Type;

/// A program has hung after this many seconds, and one more for each so many instructions.
const TIME_LIMIT: (usize, usize) = (5, 200);
/// So few checks do without the `WRONG` macro.
const FEW_CHECKS: usize = 2;

pub struct File<'a> {
    pub program: &'a Program,
    pub names: Names,
    /// The body of each function that threads run.
    pub threads: Vec<Vec<Statement>>,
    pub main: Vec<Statement>,
    pub may_hang: bool,
    pub abi: bool,
    pub is_for_windows_too: bool,
}

pub fn thread_name(index: usize) -> String {
    numbered("work", index + 1)
}

/// What the `WRONG` macro would make of the line.
fn expanded(line: &str) -> String {
    match &tokens(line)[..] {
        [_, (Token::Text, text), ..] if line.starts_with("WRONG(") => {
            let (format, rest) = (&line[text.start + 1..text.end - 1], &line[text.end..]);
            format!("STOP(1, \"WRONG on rank %d: {format}\\n\", rank{rest}")
        }
        _ => line.to_owned(),
    }
}

/// With the merged communicator, which comes after the last `#include`, in place of the world.
fn in_spawned_world(code: &str) -> String {
    let code = code.replace("MPI_COMM_WORLD", "world");
    code.replacen("\n\n", "\n\nstatic MPI_Comm world;\n", 1)
}

fn checks(statements: &[Statement]) -> usize {
    let count = |statement: &Statement| match statement {
        Statement::Check { .. } => 1,
        Statement::Block(_, body) => checks(body),
        Statement::Line(line) => usize::from(line.starts_with("WRONG(")),
        Statement::Table(_) => 0,
    };
    statements.iter().map(count).sum()
}

impl File<'_> {
    pub fn text(mut self) -> String {
        let count: usize = self
            .threads
            .iter()
            .chain([&self.main])
            .map(|all| checks(all))
            .sum();
        let change = |line: &str| match count <= FEW_CHECKS {
            true => expanded(line),
            false => line.to_owned(),
        };
        let threads = Vec::from_iter(self.threads.iter().map(|body| print(body, 1, &change)));
        let body = print(&self.main, 1, &change);
        let main = self.start(&(threads.concat() + &body), count > 0) + &body + &self.end();
        let (file, own): (&[Home], &[Home]) = match threads.is_empty() {
            true => (&[Home::File], &[Home::Main, Home::Function]),
            false => (&[Home::File, Home::Main], &[Home::Function]),
        };
        let function = |head: &str, first: &str, body: &str, result: &str| {
            let variables = first.to_owned() + &self.names.declarations(own, &words(body));
            let gap = if variables.is_empty() { "" } else { "\n" };
            format!("\n{head}\n{{\n{variables}{gap}{body}    return {result};\n}}\n")
        };
        let mut code = String::new();
        for (index, body) in threads.iter().enumerate() {
            let head = format!("static void *{}(void *argument)", thread_name(index));
            let first = match words(body).contains("thread") {
                true => "    int thread = (int)(intptr_t)argument;\n",
                false => "",
            };
            code += &function(&head, first, body, "argument");
        }
        code += &function("int main(int argc, char **argv)", "", &main, "0");
        let variables = self.names.declarations(file, &words(&code));
        let is_used = |element: &&Type| {
            let name = tag(**element).map(|tag| format!("struct {tag} "));
            name.is_some_and(|name| variables.contains(&name) || code.contains(&name))
        };
        let structs = Type::ALL.iter().filter(is_used).map(|&one| definition(one));
        let globals = String::from_iter(structs) + &variables;
        let gap = if globals.is_empty() { "" } else { "\n" };
        let code = format!("{gap}{globals}{code}");
        let mut code = helpers::needed_by(&code) + &code;
        if self.abi {
            let used = words(&code);
            let constants = super::abi::constants(|name| used.contains(name));
            let after_includes = format!("\n\n/* The standard ABI's values. */\n{constants}\n");
            code = code.replacen("\n\n", &after_includes, 1);
        }
        match self.program.requirements.spawned {
            true => format!("#include <mpi.h>\n{}", in_spawned_world(&code)),
            false => format!("#include <mpi.h>\n{code}"),
        }
    }

    fn start(&mut self, code: &str, has_checks: bool) -> String {
        let (used, ranks, mut start) = (words(code), self.program.ranks.len(), Vec::new());
        if self.program.requirements.threads {
            let level = self.names.declare("int", "level", Home::Function);
            start.push(
                format!("MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &{level});").into(),
            );
            let refusal = cannot_run("it needs MPI_THREAD_MULTIPLE");
            start.push(only_if(
                &format!("{level} < MPI_THREAD_MULTIPLE"),
                vec![refusal],
            ));
        } else {
            start.push("MPI_Init(&argc, &argv);".into());
        }
        if self.program.requirements.spawned {
            let parent = self.names.declare("MPI_Comm", "parent", Home::Function);
            let link = self.names.declare("MPI_Comm", "others", Home::Function);
            let (count, options) = (ranks - 1, "MPI_INFO_NULL, 0, MPI_COMM_SELF");
            let spawn = format!(
                "MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, {count}, {options}, &{link}, MPI_ERRCODES_IGNORE);"
            );
            start.extend([
                format!("MPI_Comm_get_parent(&{parent});").into(),
                format!("{link} = {parent};").into(),
                only_if(&format!("{parent} == MPI_COMM_NULL"), vec![spawn.into()]),
                format!("MPI_Intercomm_merge({link}, {parent} != MPI_COMM_NULL, &world);").into(),
            ]);
        }
        if has_checks || used.contains("rank") {
            self.names.declare("int", "rank", Home::Main);
            start.push("MPI_Comm_rank(MPI_COMM_WORLD, &rank);".into());
        }
        let minds_size =
            used.contains("MPI_COMM_WORLD") || self.main.iter().any(|one| one.uses("rank"));
        if minds_size && !self.program.requirements.spawned {
            let size = self.names.declare("int", "size", Home::Function);
            start.push(format!("MPI_Comm_size(MPI_COMM_WORLD, &{size});").into());
            let refusal = cannot_run(&format!("it needs -n {ranks}"));
            start.push(only_if(&format!("{size} != {ranks}"), vec![refusal]));
        }
        let mut text = print(&start, 1, &str::to_owned);
        if self.may_hang {
            let seconds = TIME_LIMIT.0 + self.program.ranks[0].instructions.len() / TIME_LIMIT.1;
            let alarm = format!("    alarm({seconds}); /* A hang is a failure too. */\n");
            text += &match self.is_for_windows_too {
                true => format!("#ifndef _WIN32\n{alarm}#endif\n"),
                false => alarm,
            };
        }
        text
    }

    fn end(&self) -> String {
        let lines: &[&str] = match self.program.misuses_mpi() {
            true => &[
                "MPI_Barrier(MPI_COMM_WORLD);",
                "puts(\"OK\");",
                "fflush(stdout);",
                "for (double until = MPI_Wtime() + 0.2; MPI_Wtime() < until;)",
                "    continue; /* An abort can drop what the launcher has yet to pass on. */",
                "MPI_Abort(MPI_COMM_WORLD, 0); /* MPI's state is undefined after an error. */",
            ],
            false => &["MPI_Finalize();", "puts(\"OK\");"],
        };
        lines.iter().map(|line| format!("    {line}\n")).collect()
    }
}
