//! What is made before a program's first instruction, and freed after its last.

use super::comm::comm_size;
use super::manage::{WindowState, create_window};
use super::memory::Block;
use super::query::attribute;
use super::{Machine, locked};
use crate::report::Report;
use crate::sys::{self, MPI_Comm, Result, call};
use crate::wire::instruction::{Comm, Flavor, RankProgram, Window};
use crate::wire::protocol::Header;
use crate::world::{World, any_rank};
use std::ffi::c_int;
use std::mem::{Discriminant, discriminant};
use std::sync::Mutex;

/// The number of ranks in a test, and a window's flavor and kind of communicator.
type WindowKind = (usize, Flavor, Discriminant<Comm>);

/// Whether each kind of window tried so far has the unified memory model.
pub type Models = Vec<(WindowKind, bool)>;

fn has_own_block(window: &Window) -> bool {
    window.needs_block() && window.block > 0
}

/// Whether the system lends this much memory, if it is not touched.
fn can_reserve(bytes: usize) -> bool {
    std::hint::black_box(&mut Vec::<u8>::new())
        .try_reserve_exact(bytes)
        .is_ok()
}

impl<'a> Machine<'a> {
    pub fn new(
        world: &'a World,
        report: &'a Report,
        team: MPI_Comm,
        program: &'a RankProgram,
    ) -> Self {
        Self {
            world,
            report,
            program,
            team,
            buffers: Vec::new(),
            comms: Vec::new(),
            datatypes: Vec::new(),
            windows: Vec::new(),
            requests: Mutex::default(),
            keys: Mutex::default(),
            sessions: Vec::new(),
            absolute_types: Mutex::default(),
            usage: Mutex::default(),
        }
    }

    /// Returns why the test is unsupported, if it is. All its ranks agree on that.
    pub fn set_up(&mut self, header: &Header, models: &mut Models) -> Result<Option<String>> {
        let program = self.program;
        for comm in &program.comms {
            let made = self.make_comm(*comm)?;
            self.comms.push(Mutex::new(made));
            if let Comm::Shared { of } = comm
                && any_rank(self.team, comm_size(made)? != comm_size(self.comm(*of))?)?
            {
                return Ok(Some("the ranks do not share memory".to_owned()));
            }
        }
        if header.requirements.unified {
            for window in &program.windows {
                if !self.is_unified(window, header.frames.len(), models)? {
                    return Ok(Some("this window has the separate memory model".to_owned()));
                }
            }
        }
        let unused = program
            .windows
            .iter()
            .map(|window| window.unused)
            .sum::<usize>();
        // The ranks of a host may each map the parts of all.
        if unused > 0 && any_rank(self.team, !can_reserve(unused * header.frames.len()))? {
            return Ok(Some("there is not enough memory".to_owned()));
        }
        if header.requirements.usage && any_rank(self.team, !super::usage::is_visible())? {
            return Ok(Some("the ranks cannot see their heap".to_owned()));
        }
        for datatype in &program.datatypes {
            let made = self.make_datatype(datatype)?;
            self.datatypes.push(Mutex::new(made));
        }
        self.buffers = program
            .buffers
            .iter()
            .map(|&len| Block::from_heap(len))
            .collect();
        for window in &program.windows {
            let block = match (has_own_block(window), window.alloc_mem) {
                (false, _) => Block::EMPTY,
                (true, true) => Block::from_mpi(window.unused + window.block)?.after(window.unused),
                (true, false) => {
                    Block::from_heap(window.unused + window.block).after(window.unused)
                }
            };
            self.windows.push(Mutex::new(WindowState::new(block)));
        }
        Ok(None)
    }

    /// Asks a small window of the same kind, since ranks cannot agree to stop in mid-program.
    fn is_unified(&self, window: &Window, ranks: usize, models: &mut Models) -> Result<bool> {
        let comm = &self.program.comms[usize::from(window.comm)];
        let kind = (ranks, window.flavor, discriminant(comm));
        if let Some(&(_, unified)) = models.iter().find(|known| known.0 == kind) {
            return Ok(unified);
        }
        let block = Block::from_mpi(64)?;
        let probe = Window {
            size: 64,
            disp_unit: 1,
            large: false,
            ..window.clone()
        };
        let (mut handle, _) = create_window(&probe, self.comm(window.comm), block.start)?;
        // SAFETY: this attribute points to an int. The block is freed after its window.
        let separate = unsafe {
            let model =
                attribute(handle, sys::FENCEPOST_WIN_MODEL)?.map(|value| *value.cast::<c_int>());
            call!(MPI_Win_free(&mut handle));
            block.free(true)?;
            model != Some(sys::FENCEPOST_WIN_UNIFIED)
        };
        let unified = !any_rank(self.team, separate)?;
        models.push((kind, unified));
        Ok(unified)
    }

    pub fn clean_up(self) -> Result<()> {
        // SAFETY: every operation is complete, and each window is freed before its memory.
        unsafe {
            for (state, window) in self.windows.iter().zip(&self.program.windows) {
                let state = &mut locked(state);
                if state.handle != sys::RSMPI_WIN_NULL {
                    call!(MPI_Win_free(&mut state.handle));
                }
                if state.group != sys::RSMPI_GROUP_NULL {
                    call!(MPI_Group_free(&mut state.group));
                }
                if has_own_block(window) {
                    state
                        .block
                        .with_lead(window.unused)
                        .free(window.alloc_mem)?;
                }
            }
            for buffer in &self.buffers {
                buffer.free(false)?;
            }
        }
        self.free_keys()?;
        self.free_absolute_types()?;
        (0..self.datatypes.len())
            .rev()
            .try_for_each(|index| self.free_datatype(index))?;
        self.free_comms()
    }
}
