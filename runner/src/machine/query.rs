//! The calls on a window that yield an answer.

use super::memory::Block;
use super::{Machine, callbacks, mpi_rank, numbers};
use crate::sys::{self, MPI_Aint, MPI_Group, MPI_Win, Result, call, call_by_name};
use crate::wire::instruction::{Flavor, Query, WindowId};
use crate::wire::observation::Answer;
use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

/// Marks an output that MPI did not write.
const UNWRITTEN: c_int = -7777;

pub fn attribute(window: MPI_Win, keyval: c_int) -> Result<Option<*mut c_void>> {
    let (mut value, mut found): (*mut c_void, c_int) = (null_mut(), 0);
    // SAFETY: MPI writes one pointer and one flag.
    unsafe {
        call!(MPI_Win_get_attr(
            window,
            keyval,
            (&raw mut value).cast(),
            &mut found
        ))
    };
    Ok((found != 0).then_some(value))
}

fn found(value: Option<i64>) -> Answer {
    numbers(&[value.is_some().into(), value.unwrap_or(0)])
}

/// A predefined attribute whose value points to an int.
fn int_attribute(window: MPI_Win, keyval: c_int) -> Result<Option<c_int>> {
    // SAFETY: the standard says so of the keys that callers give.
    Ok(attribute(window, keyval)?.map(|value| unsafe { *value.cast::<c_int>() }))
}

fn choice(window: MPI_Win, keyval: c_int, options: &[c_int]) -> Result<Answer> {
    let position = |value: c_int| options.iter().position(|&option| option == value);
    let value = int_attribute(window, keyval)?;
    Ok(found(value.map(|value| {
        position(value).map_or(-1, |index| index as i64)
    })))
}

/// A probe reads the code path from the name, so it goes past any binding or tool that could garble it.
fn name(window: MPI_Win, is_probe: bool) -> Result<Answer> {
    let mut text = sys::text_buffer(sys::FENCEPOST_MAX_OBJECT_NAME);
    let mut len = UNWRITTEN;
    // SAFETY: the buffer has the size that MPI asks for.
    unsafe {
        match is_probe {
            true => call_by_name!(PMPI_Win_get_name(window, text.as_mut_ptr(), &raw mut len)),
            false => call!(MPI_Win_get_name(window, text.as_mut_ptr().cast(), &mut len)),
        }
    }
    Ok(Answer {
        numbers: vec![len.into()],
        text: sys::text_of(&text),
    })
}

fn hint(window: MPI_Win, key: &str) -> Result<Answer> {
    let mut value = sys::text_buffer(sys::FENCEPOST_MAX_INFO_VAL);
    let mut has: c_int = 0;
    // SAFETY: the buffer has room for the length given and a terminator.
    unsafe {
        let mut info = sys::RSMPI_INFO_NULL;
        call_by_name!(MPI_Win_get_info(window, &raw mut info));
        let (key, len) = (sys::c_string(key), sys::FENCEPOST_MAX_INFO_VAL - 1);
        call!(MPI_Info_get(
            info,
            key.as_ptr(),
            len,
            value.as_mut_ptr().cast(),
            &mut has
        ));
        call!(MPI_Info_free(&mut info));
    }
    let text = if has != 0 {
        sys::text_of(&value)
    } else {
        String::new()
    };
    Ok(Answer {
        numbers: vec![(has != 0).into()],
        text,
    })
}

fn group(window: MPI_Win, expected: MPI_Group) -> Result<Answer> {
    let [mut likeness, mut size, mut rank] = [UNWRITTEN; 3];
    // SAFETY: MPI writes one handle or number in each call.
    unsafe {
        let mut group = sys::RSMPI_GROUP_NULL;
        call!(MPI_Win_get_group(window, &mut group));
        call!(MPI_Group_compare(group, expected, &mut likeness));
        call!(MPI_Group_size(group, &mut size));
        call!(MPI_Group_rank(group, &mut rank));
        call!(MPI_Group_free(&mut group));
        Ok(numbers(&[
            (likeness == sys::RSMPI_IDENT).into(),
            size.into(),
            rank.into(),
        ]))
    }
}

fn address_arithmetic(base: *mut u8, disp: i64) -> Result<Answer> {
    let (mut start, mut byte): (MPI_Aint, MPI_Aint) = (0, 0);
    // SAFETY: MPI does not read at these addresses.
    unsafe {
        call!(MPI_Get_address(base.cast(), &mut start));
        call!(MPI_Get_address(
            base.wrapping_offset(disp as isize).cast(),
            &mut byte
        ));
    }
    let sum = sys::fencepost_aint_add(start, disp as MPI_Aint);
    Ok(numbers(&[
        sys::fencepost_aint_diff(sum, start) as _,
        (sum == byte).into(),
    ]))
}

impl Machine<'_> {
    pub(super) fn query(&self, id: WindowId, query: &Query) -> Result<Answer> {
        let (window, base, block) = {
            let state = self.window(id);
            (state.handle, state.base, state.block)
        };
        Ok(match query {
            Query::Base => {
                let value = attribute(window, sys::FENCEPOST_WIN_BASE)?;
                found(value.map(|value| (value as i64).wrapping_sub(base as i64)))
            }
            Query::Size => {
                let value = attribute(window, sys::FENCEPOST_WIN_SIZE)?;
                // SAFETY: this attribute points to an `MPI_Aint`.
                found(value.map(|value| unsafe { *value.cast::<MPI_Aint>() } as _))
            }
            Query::DispUnit => {
                found(int_attribute(window, sys::FENCEPOST_WIN_DISP_UNIT)?.map(i64::from))
            }
            Query::Flavor => {
                let flavors = [
                    sys::FENCEPOST_WIN_FLAVOR_CREATE,
                    sys::FENCEPOST_WIN_FLAVOR_ALLOCATE,
                    sys::FENCEPOST_WIN_FLAVOR_SHARED,
                    sys::FENCEPOST_WIN_FLAVOR_DYNAMIC,
                ];
                choice(window, sys::FENCEPOST_WIN_CREATE_FLAVOR, &flavors)?
            }
            Query::Model => {
                let models = [sys::FENCEPOST_WIN_SEPARATE, sys::FENCEPOST_WIN_UNIFIED];
                choice(window, sys::FENCEPOST_WIN_MODEL, &models)?
            }
            Query::Group => {
                let expected = self.window(id).group;
                group(window, expected)?
            }
            Query::Name => name(window, self.world.is_probe)?,
            // SAFETY: it is a constant.
            Query::NullName => name(unsafe { sys::RSMPI_WIN_NULL }, false)?,
            Query::Info(key) => {
                let answer = hint(window, key)?;
                self.window(id).hints.insert(key.clone(), answer.clone());
                answer
            }
            Query::SameInfo(key) => {
                let now = hint(window, key)?;
                numbers(&[(self.window(id).hints.get(key) == Some(&now)).into()])
            }
            Query::Errhandler => {
                let custom = self.window(id).custom_errhandler;
                numbers(&callbacks::errhandler(window, custom)?)
            }
            Query::DefaultErrhandler => numbers(&[self.window(id).default_errhandler]),
            Query::CallErrhandler => numbers(&callbacks::call_errhandler(window)?),
            Query::Attr(key) => {
                found(attribute(window, self.keyval(*key)?)?.map(|value| value as i64))
            }
            Query::Deleted => {
                self.collect_deletions();
                let mut deleted = std::mem::take(&mut self.window(id).deleted);
                deleted.sort_unstable();
                numbers(
                    &deleted
                        .iter()
                        .flat_map(|&(key, value)| [key, value])
                        .collect::<Vec<i64>>(),
                )
            }
            Query::Shared { rank, large } => {
                let (part, unit) = self.shared_query(id, *rank, *large)?;
                numbers(&[part.len as i64, unit, part.start as i64, base as i64])
            }
            Query::Misalignment(modulus) => numbers(&[base as i64 % i64::from(*modulus)]),
            Query::FortranHandle => {
                // SAFETY: they take only a handle.
                let back = unsafe { sys::RSMPI_Win_f2c(sys::RSMPI_Win_c2f(window)) };
                numbers(&[(back == window).into()])
            }
            Query::AddressArithmetic(disp) => {
                let is_dynamic = self.program.windows[usize::from(id)].flavor == Flavor::Dynamic;
                address_arithmetic(if is_dynamic { block.start } else { base }, *disp)?
            }
            Query::TestOnce => {
                let mut done = UNWRITTEN;
                // SAFETY: MPI writes one flag.
                unsafe { call!(MPI_Win_test(window, &mut done)) };
                numbers(&[(done != 0).into()])
            }
            // SAFETY: the handle is not used again.
            Query::Free => unsafe {
                let mut left = window;
                call!(MPI_Win_free(&mut left));
                self.collect_deletions();
                self.window(id).handle = sys::RSMPI_WIN_NULL;
                numbers(&[(left == sys::RSMPI_WIN_NULL).into()])
            },
        })
    }

    /// A rank's part of the window, and its displacement unit.
    pub(super) fn shared_query(
        &self,
        id: WindowId,
        rank: i32,
        large: bool,
    ) -> Result<(Block, i64)> {
        let (window, rank) = (self.window(id).handle, mpi_rank(rank));
        let (mut size, mut start): (MPI_Aint, *mut u8) = (UNWRITTEN as MPI_Aint, null_mut());
        let (mut unit, mut wide_unit) = (UNWRITTEN, UNWRITTEN as MPI_Aint);
        let (len, given): (*mut MPI_Aint, *mut c_void) = (&raw mut size, (&raw mut start).cast());
        // SAFETY: MPI writes two numbers and a pointer, of these types.
        unsafe {
            match large {
                true => call_by_name!(MPI_Win_shared_query_c(
                    window,
                    rank,
                    len,
                    &raw mut wide_unit,
                    given
                )),
                false => call!(MPI_Win_shared_query(window, rank, len, &mut unit, given)),
            }
        }
        let unit: i64 = if large { wide_unit as _ } else { unit.into() };
        Ok((
            Block {
                start,
                len: size as usize,
            },
            unit,
        ))
    }
}
