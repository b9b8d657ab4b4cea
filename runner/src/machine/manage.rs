//! Making windows, and the calls that change them without moving data.

use super::Machine;
use super::comm::comm_size;
use super::memory::Block;
use super::spare::Spares;
use crate::sys::{
    self, MPI_Aint, MPI_Comm, MPI_Errhandler, MPI_Group, MPI_Info, MPI_Win, Result, c_string, call,
    call_by_name,
};
use crate::wire::instruction::{Errhandler, Flavor, Manage, Window, WindowId};
use crate::wire::observation::Answer;
use crate::wire::types::Type;
use std::collections::BTreeMap;
use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

pub struct WindowState {
    pub handle: MPI_Win,
    /// That of its communicator, which the program may free early.
    pub group: MPI_Group,
    pub block: Block,
    /// The base that made the window.
    pub base: *mut u8,
    /// Of a dynamic window, the address of each rank's block.
    pub addresses: Vec<MPI_Aint>,
    pub peers: Vec<(i32, Block)>,
    pub default_errhandler: i64,
    pub custom_errhandler: Option<MPI_Errhandler>,
    /// Key and value of each delete callback not yet reported.
    pub deleted: Vec<(i64, i64)>,
    /// What the last query for each key answered.
    pub hints: BTreeMap<String, Answer>,
    pub spares: Spares,
    has_refused: bool,
    /// The offsets of optional regions that are not attached.
    passed_over: Vec<usize>,
}

impl WindowState {
    pub fn new(block: Block) -> Self {
        // SAFETY: they are constants.
        let (handle, group) = unsafe { (sys::RSMPI_WIN_NULL, sys::RSMPI_GROUP_NULL) };
        Self {
            handle,
            group,
            block,
            base: null_mut(),
            addresses: Vec::new(),
            peers: Vec::new(),
            default_errhandler: -1,
            custom_errhandler: None,
            deleted: Vec::new(),
            hints: BTreeMap::new(),
            spares: Spares::default(),
            has_refused: false,
            passed_over: Vec::new(),
        }
    }
}

fn make_info(hints: &[(String, String)]) -> Result<MPI_Info> {
    // SAFETY: keys and values are C strings.
    unsafe {
        let mut info = sys::RSMPI_INFO_NULL;
        call!(MPI_Info_create(&mut info));
        for (key, value) in hints {
            call!(MPI_Info_set(
                info,
                c_string(key).as_ptr(),
                c_string(value).as_ptr()
            ));
        }
        Ok(info)
    }
}

/// Returns the window and its base. `own` is the base of a created window.
pub fn create_window(window: &Window, comm: MPI_Comm, own: *mut u8) -> Result<(MPI_Win, *mut u8)> {
    let mut base: *mut u8 = if window.flavor == Flavor::Create {
        own
    } else {
        null_mut()
    };
    let (size, unit) = (window.size as MPI_Aint, window.disp_unit as MPI_Aint);
    let (own, given): (*mut c_void, *mut c_void) = (own.cast(), (&raw mut base).cast());
    // SAFETY: a created window lies within its block, and MPI writes one pointer to `given`.
    unsafe {
        let mut handle = sys::RSMPI_WIN_NULL;
        let new = &raw mut handle;
        let mut info = match window.info.is_empty() {
            true => sys::RSMPI_INFO_NULL,
            false => make_info(&window.info)?,
        };
        match (window.flavor, window.large) {
            (Flavor::Create, false) => {
                call!(MPI_Win_create(own, size, unit as c_int, info, comm, new))
            }
            (Flavor::Create, true) => {
                call_by_name!(MPI_Win_create_c(own, size, unit, info, comm, new))
            }
            (Flavor::Allocate, false) => {
                call!(MPI_Win_allocate(
                    size,
                    unit as c_int,
                    info,
                    comm,
                    given,
                    new
                ));
            }
            (Flavor::Allocate, true) => {
                call_by_name!(MPI_Win_allocate_c(size, unit, info, comm, given, new));
            }
            (Flavor::Shared, false) => {
                call!(MPI_Win_allocate_shared(
                    size,
                    unit as c_int,
                    info,
                    comm,
                    given,
                    new
                ));
            }
            (Flavor::Shared, true) => {
                call_by_name!(MPI_Win_allocate_shared_c(
                    size, unit, info, comm, given, new
                ));
            }
            (Flavor::Dynamic, _) => call!(MPI_Win_create_dynamic(info, comm, new)),
        }
        if !window.info.is_empty() {
            call!(MPI_Info_free(&mut info));
        }
        Ok((handle, base))
    }
}

impl Machine<'_> {
    pub(super) fn manage(&self, id: WindowId, call: &Manage) -> Result<()> {
        let window = self.window(id).handle;
        // SAFETY: strings are C strings, and an attribute's value is never used as a pointer.
        unsafe {
            match call {
                Manage::Create => self.create(id)?,
                &Manage::Attach {
                    offset,
                    len,
                    optional,
                } => self.attach(id, offset, len, optional)?,
                Manage::Detach { offset } => self.detach(id, *offset)?,
                Manage::SetName(name) => call!(MPI_Win_set_name(window, c_string(name).as_ptr())),
                Manage::SetInfo(hints) => {
                    let mut info = make_info(hints)?;
                    call_by_name!(MPI_Win_set_info(window, info));
                    call!(MPI_Info_free(&mut info));
                }
                Manage::EchoInfo => {
                    let mut info = sys::RSMPI_INFO_NULL;
                    call_by_name!(MPI_Win_get_info(window, &raw mut info));
                    call_by_name!(MPI_Win_set_info(window, info));
                    call!(MPI_Info_free(&mut info));
                }
                Manage::SetErrhandler(handler) => self.set_errhandler(id, *handler)?,
                &Manage::SetAttr { key, value } => {
                    call!(MPI_Win_set_attr(
                        window,
                        self.keyval(key)?,
                        value as *mut c_void
                    ));
                    self.collect_deletions();
                }
                Manage::DeleteAttr { key } => {
                    call!(MPI_Win_delete_attr(window, self.keyval(*key)?));
                    self.collect_deletions();
                }
                Manage::FreeKey { key } => self.free_key(*key)?,
                &Manage::Hold { count, optional } => self.hold(id, count, optional)?,
                Manage::Release { count } => self.release(id, *count)?,
            }
        }
        Ok(())
    }

    fn create(&self, id: WindowId) -> Result<()> {
        let window = &self.program.windows[usize::from(id)];
        let comm = self.comm(window.comm);
        let mut state = WindowState::new(self.window(window.over.unwrap_or(id)).block);
        let own = match window.block {
            0 => sys::fencepost_bottom().cast(),
            _ => {
                state
                    .block
                    .with_lead(window.unused)
                    .after(window.base)
                    .start
            }
        };
        (state.handle, state.base) = create_window(window, comm, own)?;
        if matches!(window.flavor, Flavor::Allocate | Flavor::Shared) {
            state.block = Block {
                start: state.base.wrapping_add(window.unused),
                len: window.block,
            };
        }
        // A fault in these calls should fail only the tests that ask for the answer.
        state.default_errhandler =
            super::callbacks::errhandler(state.handle, None).map_or(-1, |found| found[0]);
        // SAFETY: the window is new, and `addresses` has room for one from each rank.
        unsafe {
            call!(MPI_Win_set_errhandler(
                state.handle,
                sys::RSMPI_ERRORS_RETURN
            ));
            call!(MPI_Comm_group(comm, &mut state.group));
            if window.flavor == Flavor::Dynamic {
                let mut address: MPI_Aint = 0;
                call!(MPI_Get_address(state.block.start.cast(), &mut address));
                state.addresses = vec![0; comm_size(comm)?];
                let (from, to) = (
                    (&raw mut address).cast(),
                    state.addresses.as_mut_ptr().cast(),
                );
                let of = self.world.basic(Type::Aint);
                call!(MPI_Allgather(from, 1, of, to, 1, of, comm));
            }
        }
        let mut old = self.window(id);
        state.spares = std::mem::take(&mut old.spares);
        *old = state;
        Ok(())
    }

    fn region(&self, id: WindowId, offset: usize) -> (MPI_Win, *mut c_void) {
        let state = self.window(id);
        (state.handle, state.block.start.wrapping_add(offset).cast())
    }

    fn attach(&self, id: WindowId, offset: usize, len: i64, optional: bool) -> Result<()> {
        let (window, start) = self.region(id, offset);
        if !(optional && self.window(id).has_refused) {
            // SAFETY: the region lies within the block, which outlives the window.
            let code = unsafe { sys::MPI_Win_attach(window, start, len as MPI_Aint) };
            if code == 0 || !optional {
                return sys::check("MPI_Win_attach", code);
            }
        }
        let mut state = self.window(id);
        state.has_refused = true;
        state.passed_over.push(offset);
        Ok(())
    }

    fn detach(&self, id: WindowId, offset: usize) -> Result<()> {
        let (window, start) = self.region(id, offset);
        let skipped = self
            .window(id)
            .passed_over
            .iter()
            .position(|&at| at == offset);
        match skipped {
            Some(index) => _ = self.window(id).passed_over.swap_remove(index),
            // SAFETY: MPI only looks the address up.
            None => unsafe { call!(MPI_Win_detach(window, start)) },
        }
        Ok(())
    }

    fn set_errhandler(&self, id: WindowId, which: Errhandler) -> Result<()> {
        let window = self.window(id).handle;
        let mut handler = super::callbacks::predefined(which);
        // SAFETY: the custom handler is a function of the shim.
        unsafe {
            if which == Errhandler::Custom {
                let code = sys::fencepost_create_errhandler(&mut handler);
                sys::check("MPI_Win_create_errhandler", code)?;
                self.window(id).custom_errhandler = Some(handler);
            } else if handler == sys::null_errhandler() {
                return Err(sys::missing("MPI_ERRORS_ABORT"));
            }
            call!(MPI_Win_set_errhandler(window, handler));
            if which == Errhandler::Custom {
                call!(MPI_Errhandler_free(&mut handler));
            }
        }
        Ok(())
    }
}
