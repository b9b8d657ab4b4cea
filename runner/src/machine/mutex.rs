//! The algorithms of a mutex. `src/repro/helpers.c` has the same in C.

use super::Machine;
use crate::crowding::give_way;
use crate::sys::{self, MPI_Aint, MPI_Win, Result, call};
use crate::wire::instruction::{Algorithm, Mutex};
use crate::wire::types::{Op, Type};
use std::ffi::c_int;

/// A rank, and one of its cells.
type Cell = (i32, i32);

struct Cells<'a> {
    machine: &'a Machine<'a>,
    mutex: &'a Mutex,
}

impl Cells<'_> {
    fn locate(&self, (rank, cell): Cell) -> Result<(MPI_Win, c_int, MPI_Aint)> {
        let part = self.mutex.parts.get(rank as usize);
        let part = part.filter(|part| (0..part.count).contains(&cell.into()));
        let mut target = *part.ok_or_else(|| {
            let text = format!("it fetched a pointer to rank {rank}, which no rank wrote");
            sys::failure("an atomic call", "a wrong value", text)
        })?;
        target.disp += self.mutex.stride * i64::from(cell);
        Ok(self.machine.locate(&target))
    }

    /// A flush to oneself need not serve other ranks.
    fn complete(&self, rank: c_int, window: MPI_Win) -> Result<()> {
        // SAFETY: the epoch is open.
        unsafe { call!(MPI_Win_flush(rank, window)) };
        give_way();
        self.machine.make_progress()
    }

    fn update(&self, cell: Cell, op: Op, value: i32) -> Result<i32> {
        let ((window, rank, disp), world) = (self.locate(cell)?, self.machine.world);
        let (of, op, mut old) = (world.basic(Type::Int32), world.op(op), 0i32);
        let (from, to) = ((&raw const value).cast(), (&raw mut old).cast());
        // SAFETY: both buffers hold an element, and outlive the flush.
        unsafe { call!(MPI_Fetch_and_op(from, to, of, rank, disp, op, window)) };
        self.complete(rank, window).map(|()| old)
    }

    fn read(&self, cell: Cell) -> Result<i32> {
        self.update(cell, Op::NoOp, 0)
    }

    fn write(&self, cell: Cell, value: i32) -> Result<()> {
        self.update(cell, Op::Replace, value).map(drop)
    }

    fn swap(&self, cell: Cell, expected: i32, value: i32) -> Result<i32> {
        let (window, rank, disp) = self.locate(cell)?;
        let (of, mut old) = (self.machine.world.basic(Type::Int32), 0i32);
        let (from, to) = ((&raw const value).cast(), (&raw mut old).cast());
        let compare = (&raw const expected).cast();
        // SAFETY: the three buffers hold an element, and outlive the flush.
        unsafe {
            call!(MPI_Compare_and_swap(
                from, compare, to, of, rank, disp, window
            ));
        }
        self.complete(rank, window).map(|()| old)
    }
}

impl Machine<'_> {
    /// In a cell, a rank goes by its number plus 1.
    pub(super) fn enter(&self, mutex: &Mutex) -> Result<()> {
        let (home, me, machine) = (mutex.home as i32, mutex.me as i32, self);
        let cells = Cells { machine, mutex };
        match mutex.algorithm {
            Algorithm::Swap => while cells.swap((home, 0), 0, me + 1)? != 0 {},
            Algorithm::Ticket => {
                let ticket = cells.update((home, 0), Op::Sum, 1)?;
                while cells.read((home, 1))? != ticket {}
            }
            Algorithm::Peterson => {
                cells.write((home, me), 1)?;
                cells.write((home, 2), 1 - me)?;
                while cells.read((home, 1 - me))? == 1 && cells.read((home, 2))? != me {}
            }
            Algorithm::Queue => {
                cells.write((me, 1), 0)?;
                cells.write((me, 2), 1)?;
                // Leaving needs a compare-and-swap, beside which `MPI_REPLACE` is not atomic.
                let mut last = 0;
                loop {
                    match cells.swap((home, 0), last, me + 1)? {
                        found if found == last => break,
                        found => last = found,
                    }
                }
                if last != 0 {
                    cells.write((last.wrapping_sub(1), 1), me + 1)?;
                    while cells.read((me, 2))? != 0 {}
                }
            }
            Algorithm::List => {
                let ranks = mutex.parts.len() as i32;
                let (mut tail, own) = ((home, 0), mutex.element as i32 * ranks + me);
                while let next @ (..=-1 | 1..) = cells.swap(tail, 0, own)? {
                    tail = (next % ranks, next / ranks);
                }
                while tail.1 != 0 && cells.read((tail.0, tail.1 + 1))? == 0 {}
            }
        }
        Ok(())
    }

    pub(super) fn leave(&self, mutex: &Mutex) -> Result<()> {
        let (home, me, machine) = (mutex.home as i32, mutex.me as i32, self);
        let cells = Cells { machine, mutex };
        match mutex.algorithm {
            Algorithm::Swap => cells.swap((home, 0), me + 1, 0).map(drop),
            Algorithm::Ticket => cells.update((home, 1), Op::Sum, 1).map(drop),
            Algorithm::Peterson => cells.write((home, me), 0),
            Algorithm::List => cells.write((me, mutex.element as i32 + 1), 1),
            Algorithm::Queue if cells.swap((home, 0), me + 1, 0)? == me + 1 => Ok(()),
            Algorithm::Queue => loop {
                let next = cells.read((me, 1))?;
                if next != 0 {
                    return cells.write((next.wrapping_sub(1), 2), 0);
                }
            },
        }
    }
}
