//! Datatypes, keys and blocks: made before the instructions, and freed after them.

use super::Writer;
use crate::program::Program;
use crate::wire::instruction::{
    Axis, Call, CommId, Datatype, DatatypeId, Distribution, Instruction, KeyId, Manage, Query,
    RankProgram, TypeRef, Window, WindowId,
};
use std::collections::BTreeSet;
use std::fmt::Display;

/// The most that any rank has.
#[derive(Clone, Copy)]
pub struct Most {
    pub requests: usize,
    datatypes: usize,
    pub keys: usize,
    absolute: usize,
}

impl Most {
    pub fn of(program: &Program) -> Self {
        let most = |count: &dyn Fn(&RankProgram) -> usize| program.ranks.iter().map(count).max();
        let requests = |instruction: &Instruction| match instruction {
            Instruction::Rma(rma) => rma.request.map(|id| id as usize + 1),
            _ => None,
        };
        let requests = most(&|rank| {
            rank.instructions
                .iter()
                .filter_map(requests)
                .max()
                .unwrap_or(0)
        });
        let keys = most(&|rank| {
            keys(rank)
                .into_iter()
                .max()
                .map_or(0, |key| usize::from(key) + 1)
        });
        let absolute = |instruction: &Instruction| match instruction {
            Instruction::Rma(rma) => {
                let (origin, result) = (rma.absolute.origin, rma.absolute.result);
                let has_origin = !matches!(rma.call, Call::Get { .. });
                let all = [
                    origin && has_origin,
                    result && rma.call.result().is_some(),
                    rma.absolute.target,
                ];
                all.into_iter().map(usize::from).sum()
            }
            _ => 0,
        };
        Self {
            absolute: most(&|rank| rank.instructions.iter().map(absolute).sum()).unwrap_or(0),
            requests: requests.unwrap_or(0),
            datatypes: most(&|rank| rank.datatypes.len()).unwrap_or(0),
            keys: keys.unwrap_or(0),
        }
    }
}

pub fn array<T: Display>(of: &str, items: impl IntoIterator<Item = T>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    format!(
        "({of}[]){{{}}}",
        if items.is_empty() {
            "0".to_owned()
        } else {
            items.join(", ")
        }
    )
}

/// Its entry in each of the arrays of `MPI_Type_create_darray`.
fn axis(axis: &Axis) -> [String; 4] {
    let distribution = match axis.distribution {
        Distribution::Block => "MPI_DISTRIBUTE_BLOCK",
        Distribution::Cyclic => "MPI_DISTRIBUTE_CYCLIC",
        Distribution::None => "MPI_DISTRIBUTE_NONE",
    };
    let block = axis
        .block
        .map_or("MPI_DISTRIBUTE_DFLT_DARG".to_owned(), |block| {
            block.to_string()
        });
    [
        axis.size.to_string(),
        distribution.to_owned(),
        block,
        axis.processes.to_string(),
    ]
}

fn constructor(
    datatype: &Datatype,
    mut name: impl FnMut(TypeRef) -> String,
) -> (&'static str, String) {
    let distances =
        |in_bytes: bool, all: &[i64]| array(if in_bytes { "MPI_Aint" } else { "int" }, all);
    match *datatype {
        Datatype::Contiguous { count, of } => ("contiguous", format!("{count}, {}", name(of))),
        Datatype::Vector {
            count,
            block,
            stride,
            in_bytes,
            of,
        } => (
            if in_bytes { "create_hvector" } else { "vector" },
            format!("{count}, {block}, {stride}, {}", name(of)),
        ),
        Datatype::Indexed {
            ref blocks,
            ref displacements,
            in_bytes,
            of,
        } => (
            if in_bytes {
                "create_hindexed"
            } else {
                "indexed"
            },
            format!(
                "{}, {}, {}, {}",
                blocks.len(),
                array("int", blocks),
                distances(in_bytes, displacements),
                name(of)
            ),
        ),
        Datatype::IndexedBlock {
            block,
            ref displacements,
            in_bytes,
            of,
        } => (
            if in_bytes {
                "create_hindexed_block"
            } else {
                "create_indexed_block"
            },
            format!(
                "{}, {block}, {}, {}",
                displacements.len(),
                distances(in_bytes, displacements),
                name(of)
            ),
        ),
        Datatype::Subarray {
            ref sizes,
            ref subsizes,
            ref starts,
            fortran,
            of,
        } => {
            let (lists, order) = (
                [sizes, subsizes, starts]
                    .map(|list| array("int", list))
                    .join(", "),
                if fortran { "FORTRAN" } else { "C" },
            );
            (
                "create_subarray",
                format!("{}, {lists}, MPI_ORDER_{order}, {}", sizes.len(), name(of)),
            )
        }
        Datatype::Darray {
            rank,
            ref axes,
            fortran,
            of,
        } => {
            let columns = [0, 1, 2, 3]
                .map(|column| array("int", axes.iter().map(|one| axis(one)[column].clone())));
            let size: i32 = axes.iter().map(|axis| axis.processes).product();
            let (count, lists, order) = (
                axes.len(),
                columns.join(", "),
                if fortran { "FORTRAN" } else { "C" },
            );
            (
                "create_darray",
                format!(
                    "{size}, {rank}, {count}, {lists}, MPI_ORDER_{order}, {}",
                    name(of)
                ),
            )
        }
        Datatype::Struct { ref fields } => {
            let (blocks, places) = (
                array("int", fields.iter().map(|field| field.0)),
                array("MPI_Aint", fields.iter().map(|field| field.1)),
            );
            (
                "create_struct",
                format!(
                    "{}, {blocks}, {places}, {}",
                    fields.len(),
                    array("MPI_Datatype", fields.iter().map(|field| name(field.2)))
                ),
            )
        }
        Datatype::Resized { lower, extent, of } => {
            ("create_resized", format!("{}, {lower}, {extent}", name(of)))
        }
        Datatype::Dup { of } => ("dup", name(of)),
    }
}

/// In the order of their first use, as the runner makes them: an MPI may sort a window's
/// attributes by their keys' handles, and a fault may need that order.
pub fn keys(rank: &RankProgram) -> Vec<u16> {
    let key = |instruction: &Instruction| match *instruction {
        Instruction::Manage(
            _,
            Manage::SetAttr { key, .. } | Manage::DeleteAttr { key } | Manage::FreeKey { key },
        )
        | Instruction::Query(_, Query::Attr(key)) => Some(key),
        _ => None,
    };
    let mut seen = BTreeSet::new();
    let uses = rank.instructions.iter().filter_map(key);
    uses.filter(|&key| seen.insert(key)).collect()
}

impl<'a> Writer<'a> {
    pub(super) fn datatype(&mut self, datatype: TypeRef) -> String {
        match datatype {
            TypeRef::Basic(element) => element.mpi_name().to_owned(),
            TypeRef::Derived(id) => {
                (self.names).one_of("MPI_Datatype", "type", id as usize, self.most.datatypes)
            }
            TypeRef::Null => "MPI_DATATYPE_NULL".to_owned(),
        }
    }

    pub(super) fn keyval(&mut self, key: KeyId) -> String {
        self.names
            .one_of("int", "keyval", key.into(), self.most.keys)
    }

    pub(super) fn free_datatype(&mut self, id: DatatypeId) {
        let name = self.datatype(TypeRef::Derived(id));
        self.push(format!("MPI_Type_free(&{name});"));
    }

    /// The next of the datatypes that hold an address.
    pub(super) fn absolute_type(&mut self, address: &str, count: i64, of: &str) -> String {
        let name = self.names.one_of(
            "MPI_Datatype",
            "absolute",
            self.absolute.len(),
            self.most.absolute,
        );
        let (blocks, addresses) = (array("int", [count]), array("MPI_Aint", [address]));
        self.push(format!(
            "MPI_Type_create_hindexed(1, {blocks}, {addresses}, {of}, &{name});"
        ));
        self.push(format!("MPI_Type_commit(&{name});"));
        self.absolute.push(name.clone());
        name
    }

    /// The windows whose memory the program must get and free.
    fn own_blocks(&self) -> Vec<(WindowId, &'a Window)> {
        let needs_one = |&(id, window): &(WindowId, &Window)| {
            let is_an_array = self.names.windows[self.rank][usize::from(id)]
                .first_write
                .is_some();
            window.needs_block() && !is_an_array
        };
        (0..).zip(&self.own().windows).filter(needs_one).collect()
    }

    pub(super) fn set_up(&mut self) {
        let own = self.own();
        for (id, &comm) in (0..).zip(&own.comms) {
            self.make_comm(id, comm);
        }
        for (id, datatype) in (0..).zip(&own.datatypes) {
            let (call, arguments) = constructor(datatype, |part| self.datatype(part));
            let arguments = self.scattered(datatype).unwrap_or(arguments);
            let name = self.datatype(TypeRef::Derived(id));
            self.push(format!("MPI_Type_{call}({arguments}, &{name});"));
            self.push(format!("MPI_Type_commit(&{name});"));
        }
        for (id, window) in self.own_blocks() {
            let (start, len) = (self.start(id), window.unused + window.block);
            self.push(match window.alloc_mem {
                _ if window.block == 0 => format!("{start} = MPI_BOTTOM;"),
                true => format!("MPI_Alloc_mem({len}, MPI_INFO_NULL, &{start});"),
                false => format!("{start} = malloc({len});"),
            });
            self.pass_unused(id);
        }
        for key in keys(own) {
            let (keyval, log) = (self.keyval(key), self.deletions_of(key));
            self.push(format!(
                "MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, on_delete, &{keyval}, &{log});"
            ));
        }
    }

    pub(super) fn clean_up(&mut self) {
        let own = self.own();
        self.release_the_rest();
        for (id, window) in self.own_blocks() {
            let call = if window.alloc_mem {
                "MPI_Free_mem"
            } else {
                "free"
            };
            let start = self.start(id);
            self.statements
                .extend((window.block > 0).then(|| format!("{call}({start});").into()));
        }
        for name in std::mem::take(&mut self.absolute) {
            self.push(format!("MPI_Type_free(&{name});"));
        }
        let mut datatypes = BTreeSet::from_iter(0..own.datatypes.len() as DatatypeId);
        let mut comms = BTreeSet::from_iter(0..own.comms.len() as CommId);
        for instruction in &own.instructions {
            match instruction {
                Instruction::FreeDatatype(id) => _ = datatypes.remove(id),
                Instruction::FreeComm(id) => _ = comms.remove(id),
                _ => {}
            }
        }
        datatypes.into_iter().for_each(|id| self.free_datatype(id));
        comms.into_iter().for_each(|id| self.free_comm(id));
        self.end_sessions();
    }
}
