//! Takes out of a program what the harness adds to a case's steps in order to notice any fault.
//!
//! What is left shows one fault to a reader. The model accepts it, but only a run tells whether
//! it still fails.

mod checks;
mod data;
mod guards;
mod order;

use super::Detail;
use crate::base::error::Result;
use crate::model;
use crate::program::Program;
use crate::program::layout::Layouts;
use crate::wire::instruction::{Instruction, Memory, Target};
use std::ops::Range;

pub fn trim(mut program: Program, detail: Detail) -> Result<Program> {
    let mut all = program.ranks.iter().flat_map(|rank| &rank.instructions);
    let has_mutex = all.any(|one| matches!(one, Instruction::Enter(_)));
    // What follows takes each byte to belong to one window, and each access to be in the program.
    let is_beyond_it = has_mutex || program.overlapping().next().is_some();
    if detail == Detail::Whole || program.misuses_mpi() || is_beyond_it {
        return Ok(program);
    }
    program.expectations.clear();
    let layouts = program
        .ranks
        .iter()
        .map(|rank| Layouts::of(&rank.datatypes));
    let layouts: Vec<Layouts> = layouts.collect::<Result<_>>()?;
    let kept = guards::kept(&program, &layouts);
    data::spell_out(&mut program, &layouts, &kept, detail)?;
    guards::remove(&mut program, &kept);
    checks::narrow(&mut program, &layouts)?;
    order::loosen(&mut program)?;
    share_datatypes(&mut program);
    model::vet(&program)?;
    Ok(program)
}

/// It takes fewer lines to make a datatype on every rank than on some.
fn share_datatypes(program: &mut Program) {
    let all = program.ranks.iter().map(|rank| &rank.datatypes);
    let most = all.max_by_key(|own| own.len()).cloned().unwrap_or_default();
    for rank in &mut program.ranks {
        if most.starts_with(&rank.datatypes) {
            rank.datatypes.clone_from(&most);
        }
    }
}

/// Whose memory it is, and what that rank calls it.
fn owner(program: &Program, rank: usize, memory: Memory) -> (usize, Memory) {
    match memory {
        Memory::Peer(id, peer) => {
            let comm = program.ranks[rank].windows[usize::from(id)].comm;
            let members = program.group(comm, rank).members;
            // A call to MPI_PROC_NULL has the displacement that rank 0 would need.
            (members[peer.max(0) as usize], Memory::Window(id))
        }
        own => (rank, own),
    }
}

fn owner_of_target(program: &Program, rank: usize, target: &Target) -> (usize, Memory) {
    owner(program, rank, Memory::Peer(target.window, target.rank))
}

fn hull(one: &Range<usize>, other: &Range<usize>) -> Range<usize> {
    one.start.min(other.start)..one.end.max(other.end)
}

fn overlap(one: &Range<usize>, other: &Range<usize>) -> Range<usize> {
    one.start.max(other.start)..one.end.min(other.end)
}

/// Keeps the instructions of a rank for whose index `keep` holds. It may change them.
fn retain(
    program: &mut Program,
    rank: usize,
    mut keep: impl FnMut(usize, &mut Instruction) -> bool,
) {
    let all = &mut program.ranks[rank].instructions;
    let kept = Vec::from_iter(
        all.iter_mut()
            .enumerate()
            .map(|(index, one)| keep(index, one)),
    );
    for (index, instruction) in all.iter_mut().enumerate() {
        if let Instruction::Fork(lengths) = instruction {
            let mut rest = kept[index + 1..].iter();
            for len in lengths {
                *len = rest
                    .by_ref()
                    .take(*len as usize)
                    .filter(|&&kept| kept)
                    .count() as u32;
            }
        }
    }
    let (mut for_instructions, mut for_steps) = (kept.iter(), kept.iter());
    all.retain(|_| for_instructions.next() == Some(&true));
    program.step_of[rank].retain(|_| for_steps.next() == Some(&true));
}
