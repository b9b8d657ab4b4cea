//! What lasts from test to test: the job's communicators, and what the library offers.

use crate::sys::{self, MPI_Comm, MPI_Datatype, MPI_Op, Result, call, call_by_name};
use crate::wire::instruction::Requirements;
use crate::wire::protocol::Job;
use crate::wire::types::{Op, Type};
use std::ffi::c_int;
use std::ptr::null_mut;

const LARGE_COUNT_CALLS: [&str; 12] = [
    "MPI_Put_c",
    "MPI_Get_c",
    "MPI_Accumulate_c",
    "MPI_Get_accumulate_c",
    "MPI_Rput_c",
    "MPI_Rget_c",
    "MPI_Raccumulate_c",
    "MPI_Rget_accumulate_c",
    "MPI_Win_create_c",
    "MPI_Win_allocate_c",
    "MPI_Win_allocate_shared_c",
    "MPI_Win_shared_query_c",
];

pub struct World {
    pub rank: usize,
    pub size: usize,
    pub everyone: MPI_Comm,
    /// The job only finds out which code path the MPI takes.
    pub is_probe: bool,
    has_threads: bool,
    types: Vec<MPI_Datatype>,
    ops: Vec<MPI_Op>,
    /// By their size, the communicators of the job's first ranks.
    teams: Vec<Option<MPI_Comm>>,
}

impl World {
    pub fn init(job: &Job) -> Result<Self> {
        let (mut provided, mut rank, mut size): (c_int, c_int, c_int) = (0, 0, 0);
        let op = |op: &Op| sys::op_named(&format!("MPI_{}", op.name().to_uppercase()));
        // SAFETY: this is the first MPI call, and the rest use predefined handles.
        unsafe {
            // The watchdog is a thread, so `MPI_THREAD_SINGLE` would be a false promise.
            let level = match job.threads {
                true => sys::RSMPI_THREAD_MULTIPLE,
                false => sys::RSMPI_THREAD_FUNNELED,
            };
            call!(MPI_Init_thread(
                null_mut(),
                null_mut(),
                level,
                &mut provided
            ));
            let mut everyone = sys::RSMPI_COMM_WORLD;
            for comm in [everyone, sys::RSMPI_COMM_SELF] {
                call!(MPI_Comm_set_errhandler(comm, sys::RSMPI_ERRORS_RETURN));
            }
            if job.spawned {
                everyone = with_spawned(job.ranks)?;
            }
            call!(MPI_Comm_rank(everyone, &mut rank));
            call!(MPI_Comm_size(everyone, &mut size));
            Ok(Self {
                rank: rank as usize,
                size: size as usize,
                everyone,
                is_probe: job.signs.is_some(),
                has_threads: provided == sys::RSMPI_THREAD_MULTIPLE,
                types: Type::ALL
                    .iter()
                    .map(|basic| sys::datatype_named(basic.mpi_name()))
                    .collect(),
                ops: Op::ALL.iter().map(op).collect(),
                teams: vec![None; size as usize],
            })
        }
    }

    pub fn host(&self) -> Result<String> {
        let mut len: c_int = 0;
        // SAFETY: the buffer has the size that MPI asks for.
        unsafe {
            let mut name: Vec<u8> = vec![0; sys::RSMPI_MAX_PROCESSOR_NAME as usize + 1];
            call!(MPI_Get_processor_name(name.as_mut_ptr().cast(), &mut len));
            Ok(sys::text_of(&name))
        }
    }

    pub fn finalize(self) -> Result<()> {
        // SAFETY: the communicators are ours, and no MPI call follows.
        unsafe {
            for mut team in self.teams.into_iter().flatten() {
                if team != sys::RSMPI_COMM_NULL {
                    call!(MPI_Comm_free(&mut team));
                }
            }
            match sys::MPI_Finalize() {
                0 => Ok(()),
                code => Err(sys::failure(
                    "MPI_Finalize",
                    &format!("code {code}"),
                    String::new(),
                )),
            }
        }
    }

    #[inline]
    pub fn basic(&self, basic: Type) -> MPI_Datatype {
        self.types[basic as usize]
    }

    #[inline]
    pub fn op(&self, op: Op) -> MPI_Op {
        self.ops[op as usize]
    }

    pub fn barrier(&self) -> Result<()> {
        // SAFETY: the handle is predefined.
        unsafe { call!(MPI_Barrier(self.everyone)) };
        Ok(())
    }

    /// The communicator of the first `ranks` ranks. Collective over the job.
    pub fn team(&mut self, ranks: usize) -> Result<MPI_Comm> {
        if ranks == self.size {
            return Ok(self.everyone);
        }
        let mut team = self.teams[ranks].unwrap_or(self.everyone);
        if team == self.everyone {
            // SAFETY: the handle is predefined.
            unsafe {
                let color: c_int = if self.rank < ranks {
                    0
                } else {
                    sys::RSMPI_UNDEFINED
                };
                call!(MPI_Comm_split(self.everyone, color, 0, &mut team));
            }
            self.teams[ranks] = Some(team);
        }
        Ok(team)
    }

    /// Why this library cannot run such a test. All ranks have the same library, so they agree.
    pub fn lacks(&self, needs: &Requirements) -> Option<String> {
        // From 4.0 on, what is missing is a failure, which the call itself reports.
        let optional = sys::standard().0 < 4;
        let absent = |name: &&str| sys::symbol(name).is_none();
        if needs.threads && !self.has_threads {
            return Some("this MPI does not provide MPI_THREAD_MULTIPLE".to_owned());
        }
        if needs.large_counts && optional && LARGE_COUNT_CALLS.iter().any(absent) {
            return Some("this MPI lacks the large-count calls of MPI 4.0".to_owned());
        }
        if needs.window_info && sys::standard().0 < 3 && absent(&"MPI_Win_get_info") {
            return Some("this MPI lacks MPI_Win_get_info of MPI 3.0".to_owned());
        }
        if needs.errors_abort
            && optional
            && sys::errhandler_named(c"MPI_ERRORS_ABORT") == sys::null_errhandler()
        {
            return Some("this MPI lacks MPI_ERRORS_ABORT of MPI 4.0".to_owned());
        }
        needs.types.iter().find_map(|&basic| self.lacks_type(basic))
    }

    fn lacks_type(&self, basic: Type) -> Option<String> {
        let (name, handle) = (basic.mpi_name(), self.basic(basic));
        let wanted: usize = basic.parts().map(|(_, scalar)| scalar.extent()).sum();
        let mut size: c_int = 0;
        // SAFETY: the handle is predefined, and not null where it is used.
        let usable = unsafe {
            handle != sys::RSMPI_DATATYPE_NULL && sys::MPI_Type_size(handle, &mut size) == 0
        };
        if !usable || size == 0 {
            return Some(format!("this MPI lacks {name}"));
        }
        (size as usize != wanted).then(|| format!("{name} has {size} bytes here, not {wanted}"))
    }
}

/// The rank that was launched starts the others with its own command. It comes first among them.
fn with_spawned(ranks: usize) -> Result<MPI_Comm> {
    let words = Vec::from_iter(std::env::args().map(|word| sys::c_string(&word)));
    let arguments = words[1..].iter().map(|word| word.as_ptr().cast_mut());
    let mut arguments = Vec::from_iter(arguments.chain([null_mut()]));
    let mut codes: Vec<c_int> = vec![0; ranks];
    // SAFETY: the arguments are C strings up to a null, and `codes` has room for each new rank.
    unsafe {
        let (mut between, mut all) = (sys::RSMPI_COMM_NULL, sys::RSMPI_COMM_NULL);
        call_by_name!(MPI_Comm_get_parent(&raw mut between));
        let is_spawned = between != sys::RSMPI_COMM_NULL;
        if !is_spawned {
            call_by_name!(MPI_Comm_spawn(
                words[0].as_ptr(),
                arguments.as_mut_ptr(),
                ranks as c_int - 1,
                sys::RSMPI_INFO_NULL,
                0 as c_int,
                sys::RSMPI_COMM_WORLD,
                &raw mut between,
                codes.as_mut_ptr()
            ));
        }
        call!(MPI_Intercomm_merge(between, is_spawned.into(), &mut all));
        call!(MPI_Comm_set_errhandler(all, sys::RSMPI_ERRORS_RETURN));
        Ok(all)
    }
}

/// Collective: whether any rank of `comm` says yes.
pub fn any_rank(comm: MPI_Comm, own: bool) -> Result<bool> {
    let (mut own, mut any): (i32, i32) = (own.into(), 0);
    // SAFETY: each buffer holds one number of the type given.
    unsafe {
        let (from, to) = ((&raw mut own).cast(), (&raw mut any).cast());
        call!(MPI_Allreduce(
            from,
            to,
            1,
            sys::RSMPI_INT32_T,
            sys::RSMPI_MAX,
            comm
        ));
    }
    Ok(any != 0)
}

/// A communicator of these ranks of the job, in this order. Only they take part, so that other
/// groups need not wait. Groups that are being made at one time must differ in their tags.
pub fn make_group(world: &World, ranks: &[u32], tag: c_int) -> Result<MPI_Comm> {
    let mut made = world.everyone;
    // SAFETY: `ranks` holds as many ints as MPI is told, and the groups are ours to free.
    unsafe {
        let (mut all, mut some) = (sys::RSMPI_GROUP_NULL, sys::RSMPI_GROUP_NULL);
        call!(MPI_Comm_group(world.everyone, &mut all));
        call!(MPI_Group_incl(
            all,
            ranks.len() as c_int,
            ranks.as_ptr().cast(),
            &mut some
        ));
        call_by_name!(MPI_Comm_create_group(
            world.everyone,
            some,
            tag,
            &raw mut made
        ));
        call!(MPI_Comm_set_errhandler(made, sys::RSMPI_ERRORS_RETURN));
        call!(MPI_Group_free(&mut some));
        call!(MPI_Group_free(&mut all));
    }
    Ok(made)
}

/// Waits for the other ranks of a communicator from [`make_group`], and frees it.
pub fn leave_group(mut group: MPI_Comm) -> Result<()> {
    // SAFETY: the communicator is ours, and is not used again.
    unsafe {
        call!(MPI_Barrier(group));
        call!(MPI_Comm_free(&mut group));
    }
    Ok(())
}
