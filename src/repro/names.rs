//! A program's variables. All ranks use the same names, so that they can share statements.

use super::Detail;
use super::layout::wrap;
use super::types::{literals, type_name};
use super::uses::{Role, uses};
use crate::program::Program;
use crate::program::layout::Layouts;
use crate::wire::instruction::{Flavor, Instruction, Memory, RankProgram};
use crate::wire::types::Type;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// A longer array has no initializer, and is not put on the stack.
pub const SHORT: usize = 16;

/// Compilers align an array of this many bytes as `malloc` would.
const ALIGNED: usize = 16;

/// Where a variable is declared.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    File,
    /// In `main`, unless threads need it.
    Main,
    /// In each function that uses it.
    Function,
}

struct Variable {
    of: String,
    /// Its declarator, such as `*base[2]`, with the name that was asked for.
    asked: String,
    name: String,
    declarator: String,
    home: Home,
}

/// A buffer, or the memory of a window.
#[derive(Clone)]
pub struct Storage {
    pub name: String,
    pub element: Type,
    /// It is one element, and no array.
    pub is_scalar: bool,
    /// The instruction that its initializer stands for.
    pub first_write: Option<usize>,
}

/// Buffers that differ in none of this are the rows of one array.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Kind {
    role: Role,
    element: Type,
    count: usize,
}

/// What the instructions say of a buffer.
#[derive(Clone, Copy, Default)]
struct Buffer<'a> {
    role: Option<Role>,
    element: Option<Type>,
    is_used: bool,
    first_write: Option<(usize, &'a [u8])>,
}

#[derive(Default)]
pub struct Names {
    variables: Vec<Variable>,
    /// For each rank.
    pub buffers: Vec<Vec<Storage>>,
    pub windows: Vec<Vec<Storage>>,
}

pub fn numbered(base: &str, number: usize) -> String {
    match number {
        1 => base.to_owned(),
        _ => format!("{base}{number}"),
    }
}

/// `[index]`, unless there is only one.
fn subscript(index: usize, count: usize) -> String {
    match count {
        0 | 1 => String::new(),
        _ => format!("[{index}]"),
    }
}

fn buffers_of(rank: &RankProgram) -> Vec<(Kind, Buffer<'_>)> {
    let mut all = vec![Buffer::default(); rank.buffers.len()];
    // A misuse may have a datatype with no layout.
    let layouts = Layouts::of(&rank.datatypes).unwrap_or_default();
    for (index, instruction) in rank.instructions.iter().enumerate() {
        for used in uses(instruction, &layouts) {
            let Memory::Buffer(id) = used.place.memory else {
                continue;
            };
            let buffer = &mut all[id as usize];
            if let Instruction::Write { place, bytes } = instruction
                && !buffer.is_used
                && bytes.len() == rank.buffers[id as usize]
                && place.offset == 0
            {
                buffer.first_write = Some((index, bytes));
            }
            buffer.is_used = true;
            buffer.role = buffer.role.or(Some(used.role).filter(Role::is_an_argument));
            buffer.element = buffer.element.or(used.element);
        }
    }
    let with_kind = |(buffer, &len): (Buffer<'_>, &usize)| {
        let element = buffer
            .element
            .filter(|one| len.is_multiple_of(one.extent()));
        let element = element.unwrap_or(Type::Byte);
        Kind {
            role: buffer.role.unwrap_or(Role::Loaded),
            element,
            count: (len / element.extent()).max(1),
        }
    };
    let kinds = all.iter().copied().zip(&rank.buffers).map(with_kind);
    kinds.zip(all.iter().copied()).collect()
}

/// The first values of a program's only window, if an array with an initializer can be its memory.
fn small_window(program: &Program) -> Option<Vec<String>> {
    let first = |rank: &'_ RankProgram| match (&rank.windows[..], rank.instructions.first()?) {
        ([window], Instruction::Write { place, bytes })
            if (window.flavor, window.alloc_mem, window.unused) == (Flavor::Create, false, 0)
                && (place.memory, bytes.len()) == (Memory::Window(0), window.block)
                && bytes.len() <= SHORT * program.elements[0].extent() =>
        {
            literals(program.elements[0], bytes)
        }
        _ => None,
    };
    let mut all = program.ranks.iter().map(first);
    all.next()?
        .filter(|first| all.all(|other| other.as_ref() == Some(first)))
}

impl Names {
    pub fn new(program: &Program, detail: Detail) -> Self {
        let mut names = Self::default();
        names.name_buffers(program, detail);
        names.windows = vec![Vec::new(); program.ranks.len()];
        match small_window(program).filter(|_| detail != Detail::Whole) {
            Some(small) => names.name_small_window(program.elements[0], small),
            None => names.name_windows(program),
        }
        names
    }

    fn name_windows(&mut self, program: &Program) {
        for (id, &element) in program.elements.iter().enumerate() {
            let id = program.ranks[0].windows[id].over.map_or(id, usize::from);
            let like_it = |all: &[Type]| all.iter().filter(|&&other| other == element).count();
            let (index, count) = (like_it(&program.elements[..id]), like_it(&program.elements));
            let declarator = format!("*base{}", subscript(count, count));
            let name =
                self.declare_as(&type_name(element), &declarator, element.name(), Home::Main);
            let storage = Storage {
                name: name + &subscript(index, count),
                element,
                is_scalar: false,
                first_write: None,
            };
            self.windows
                .iter_mut()
                .for_each(|own| own.push(storage.clone()));
        }
    }

    fn name_small_window(&mut self, element: Type, values: Vec<String>) {
        let count = values.len().max(ALIGNED / element.extent());
        let declarator = format!("base[{count}] = {{{}}}", values.join(", "));
        let storage = Storage {
            name: self.declare(&type_name(element), &declarator, Home::Main),
            element,
            is_scalar: false,
            first_write: Some(0),
        };
        self.windows.fill(vec![storage]);
    }

    fn name_buffers(&mut self, program: &Program, detail: Detail) {
        let ranks = Vec::from_iter(program.ranks.iter().map(buffers_of));
        // The most that a rank has of a kind, and the first value if all have the same.
        let mut kinds = FxHashMap::<Kind, (usize, Option<&[u8]>)>::default();
        let mut rows = Vec::new();
        for own in &ranks {
            let mut counts = FxHashMap::<Kind, usize>::default();
            rows.push(Vec::from_iter(own.iter().map(|(kind, buffer)| {
                let (count, bytes) = (counts.entry(*kind).or_default(), buffer.first_write);
                let all = kinds.entry(*kind).or_insert((0, bytes.map(|one| one.1)));
                *count += 1;
                all.0 = all.0.max(*count);
                all.1 = all.1.filter(|&same| bytes.is_some_and(|one| one.1 == same));
                *count - 1
            })));
        }
        for (own, rows) in ranks.iter().zip(rows) {
            let storage = |(&(kind, buffer), row): (&(Kind, Buffer), usize)| {
                let (count, bytes) = kinds[&kind];
                let values = bytes.filter(|_| count == 1 && kind.count <= SHORT);
                let values = values.and_then(|bytes| literals(kind.element, bytes));
                let is_small = detail != Detail::Whole && count * kind.count <= SHORT;
                let home = match is_small && kind.role.is_an_argument() {
                    true => Home::Main,
                    false => Home::File,
                };
                let is_a_number = count * kind.count == 1 && kind.element.scalars().1.is_none();
                let initializer = match values.as_deref() {
                    None if home == Home::Main && is_a_number => " = 0".to_owned(),
                    None if home == Home::Main => " = {0}".to_owned(),
                    None => String::new(),
                    Some([only]) => format!(" = {only}"),
                    Some(all) => format!(" = {{{}}}", all.join(", ")),
                };
                let (rows, columns) = (subscript(count, count), subscript(kind.count, kind.count));
                let declarator = format!("{}{rows}{columns}{initializer}", kind.role.name());
                let apart = format!("{} {}", kind.element.name(), kind.count);
                let name = self.declare_as(&type_name(kind.element), &declarator, &apart, home);
                Storage {
                    name: name + &subscript(row, count),
                    element: kind.element,
                    is_scalar: kind.count == 1,
                    first_write: values.and(buffer.first_write).map(|one| one.0),
                }
            };
            let named = own.iter().zip(rows).map(storage).collect();
            self.buffers.push(named);
        }
    }

    /// Returns its name, which has a number if another variable has taken the one asked for.
    pub fn declare(&mut self, of: &str, declarator: &str, home: Home) -> String {
        self.declare_as(of, declarator, "", home)
    }

    /// Variables that are alike in C are still different ones if `apart` differs.
    pub fn declare_as(&mut self, of: &str, declarator: &str, apart: &str, home: Home) -> String {
        let asked = format!("{declarator} {apart}");
        let known = (self.variables.iter()).find(|one| one.of == of && one.asked == asked);
        if let Some(known) = known {
            return known.name.clone();
        }
        let base = declarator.trim_start_matches('*');
        let base = base.split(['[', ' ']).next().unwrap_or(base);
        let is_free = |name: &String| self.variables.iter().all(|one| one.name != *name);
        let name = (1..).map(|number| numbered(base, number)).find(is_free);
        let name = name.expect("numbers do not end");
        self.variables.push(Variable {
            of: of.to_owned(),
            asked,
            declarator: declarator.replacen(base, &name, 1),
            name: name.clone(),
            home,
        });
        name
    }

    /// One of `count` things that all ranks number alike.
    pub fn one_of(&mut self, of: &str, base: &str, index: usize, count: usize) -> String {
        let home = if count > SHORT {
            Home::File
        } else {
            Home::Main
        };
        let name = self.declare(of, &format!("{base}{}", subscript(count, count)), home);
        name + &subscript(index, count)
    }

    /// The declarations of those that are used, and have one of these homes.
    pub fn declarations(&self, homes: &[Home], used: &BTreeSet<&str>) -> String {
        let mut lines: Vec<(&str, Vec<&str>)> = Vec::new();
        let is_wanted = |one: &&Variable| homes.contains(&one.home) && used.contains(&*one.name);
        for variable in self.variables.iter().filter(is_wanted) {
            match lines.iter_mut().find(|line| line.0 == variable.of) {
                Some(line) => line.1.push(&variable.declarator),
                None => lines.push((&variable.of, vec![&variable.declarator])),
            }
        }
        let line = |(of, all): &(&str, Vec<&str>)| match homes.contains(&Home::File) {
            true => wrap(&format!("static {of} {};", all.join(", ")), 0),
            false => wrap(&format!("{of} {};", all.join(", ")), 4),
        };
        lines.iter().map(line).collect()
    }
}
