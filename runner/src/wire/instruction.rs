//! The flat program that one rank interprets.
//!
//! A rank in an instruction is one of the window's communicator. Counts, ranks and displacements
//! are signed and reach MPI unchecked, so that advisory cases can pass bad ones.

use super::arithmetic::Arithmetic;
use super::pattern::Pattern;
use super::types::{Op, Type};
use serde::{Deserialize, Serialize};

pub type BufferId = u32;
pub type CommId = u16;
pub type DatatypeId = u32;
pub type KeyId = u16;
pub type RequestId = u32;
pub type WindowId = u16;

/// Stands for `MPI_PROC_NULL`, whose value differs by vendor.
pub const PROC_NULL: i32 = i32::MIN;
pub const SPARE_BYTES: usize = 64;
pub const MUTEX_CELLS: usize = 3;
/// An element of a list points to the next, and says whether its owner has left. The head is one too.
pub const ELEMENT_CELLS: usize = 2;
/// The smallest chunk of malloc's. Less growth than that in a turn is noise.
pub const LEAST_LEAK: i64 = 24;

/// One rank's part of a test. Communicators, datatypes, buffers and the blocks of created and
/// dynamic windows are made before the first instruction, and freed after the last.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RankProgram {
    pub comms: Vec<Comm>,
    /// Each refers only to earlier ones. All are committed.
    pub datatypes: Vec<Datatype>,
    /// The length of each buffer. They start as zeros, aligned to 16 bytes.
    pub buffers: Vec<usize>,
    pub windows: Vec<Window>,
    pub instructions: Vec<Instruction>,
}

/// Every rank lists the same kinds in the same order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Comm {
    /// The ranks of the test: `MPI_COMM_WORLD`, or its first ranks if the job has more.
    World,
    Alone,
    Dup {
        of: CommId,
    },
    Split {
        of: CommId,
        color: i32,
        key: i32,
    },
    /// `MPI_Comm_split_type`. If it parts the ranks of `of` anywhere, the test is unsupported.
    Shared {
        of: CommId,
    },
    /// The ranks of `of` in their order, by another constructor.
    Remade {
        of: CommId,
        by: Constructor,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Constructor {
    /// `MPI_Comm_idup`, and a wait.
    Idup,
    /// `MPI_Comm_create_group`.
    Group,
    /// `MPI_Cart_create` of a ring.
    Cartesian,
    /// `MPI_Dist_graph_create_adjacent` of a ring.
    Graph,
    /// `MPI_Intercomm_merge` of the lower and the upper half. One rank alone is duplicated.
    Merged,
    /// `MPI_Comm_create_from_group`, of the process set `mpi://WORLD` of a new session.
    Session,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum TypeRef {
    Basic(Type),
    Derived(DatatypeId),
    /// `MPI_DATATYPE_NULL`.
    Null,
}

/// The arguments of MPI's constructors. Where `in_bytes` is set, it is the `h` form.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Datatype {
    Contiguous {
        count: i32,
        of: TypeRef,
    },
    Vector {
        count: i32,
        block: i32,
        stride: i64,
        in_bytes: bool,
        of: TypeRef,
    },
    Indexed {
        blocks: Vec<i32>,
        displacements: Vec<i64>,
        in_bytes: bool,
        of: TypeRef,
    },
    IndexedBlock {
        block: i32,
        displacements: Vec<i64>,
        in_bytes: bool,
        of: TypeRef,
    },
    Subarray {
        sizes: Vec<i32>,
        subsizes: Vec<i32>,
        starts: Vec<i32>,
        fortran: bool,
        of: TypeRef,
    },
    /// The part that process `rank` of a grid has.
    Darray {
        rank: i32,
        axes: Vec<Axis>,
        fortran: bool,
        of: TypeRef,
    },
    /// Block length, byte displacement and type of each field.
    Struct {
        fields: Vec<(i32, i64, TypeRef)>,
    },
    Resized {
        lower: i64,
        extent: i64,
        of: TypeRef,
    },
    Dup {
        of: TypeRef,
    },
}

/// One axis of a distributed array. With no `block`, it is `MPI_DISTRIBUTE_DFLT_DARG`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Axis {
    pub size: i32,
    pub processes: i32,
    pub distribution: Distribution,
    pub block: Option<i32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Distribution {
    Block,
    Cyclic,
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Flavor {
    Create,
    Allocate,
    Shared,
    Dynamic,
}

/// A window, and this rank's block of memory for it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Window {
    pub flavor: Flavor,
    pub comm: CommId,
    /// The block's length. It is `size` less `unused` where MPI allocates the window. A created
    /// window with no block has `MPI_BOTTOM` for its base.
    pub block: usize,
    /// The bytes of the window that come before `base`, and that nothing touches.
    pub unused: usize,
    /// Where a created window starts in its block; guard bytes lie around it. Otherwise 0.
    pub base: usize,
    /// As given to MPI. A dynamic window has size 0 and unit 1.
    pub size: i64,
    pub disp_unit: i64,
    /// Whether the block of a created or dynamic window is from `MPI_Alloc_mem`, or the heap.
    pub alloc_mem: bool,
    /// No hints means `MPI_INFO_NULL`.
    pub info: Vec<(String, String)>,
    /// Use the `_c` form of the call.
    pub large: bool,
    /// It has no block of its own, but lies in that of this window.
    pub over: Option<WindowId>,
}

impl Window {
    /// Whether the program must get the block, and free it.
    pub fn needs_block(&self) -> bool {
        matches!(self.flavor, Flavor::Create | Flavor::Dynamic) && self.over.is_none()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Memory {
    Buffer(BufferId),
    /// This rank's own block.
    Window(WindowId),
    /// A rank's part of a shared window, found by `MPI_Win_shared_query`.
    Peer(WindowId, i32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Place {
    pub memory: Memory,
    pub offset: usize,
}

/// A buffer argument of an RMA call. With no place, it is a null pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Operand {
    pub place: Option<Place>,
    pub count: i64,
    pub datatype: TypeRef,
}

/// `FetchAndOp` and `CompareAndSwap` pass only their places, and the target's datatype.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Call {
    Put {
        origin: Operand,
    },
    Get {
        result: Operand,
    },
    Accumulate {
        origin: Operand,
        op: Op,
    },
    GetAccumulate {
        origin: Operand,
        result: Operand,
        op: Op,
    },
    FetchAndOp {
        origin: Operand,
        result: Operand,
        op: Op,
    },
    CompareAndSwap {
        origin: Operand,
        compare: Operand,
        result: Operand,
    },
}

/// Where an RMA call lands. On a dynamic window `disp` is an offset in the target's block, and
/// the runner adds the block's address with `MPI_Aint_add`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Target {
    pub window: WindowId,
    pub rank: i32,
    pub disp: i64,
    pub count: i64,
    pub datatype: TypeRef,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rma {
    pub call: Call,
    pub target: Target,
    /// Use the request-based form, and keep the request under this number.
    pub request: Option<RequestId>,
    /// Use the `_c` form.
    pub large: bool,
    pub absolute: Absolute,
}

/// The arguments that are given as `MPI_BOTTOM`, or as displacement 0 of a dynamic window, with one
/// copy of an `hindexed` datatype whose one block has their address, count and datatype.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Absolute {
    pub origin: bool,
    pub result: bool,
    pub target: bool,
}

/// The `MPI_MODE_` flags.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Asserts {
    pub nocheck: bool,
    pub nostore: bool,
    pub noput: bool,
    pub noprecede: bool,
    pub nosucceed: bool,
    /// Adds a bit that no flag has.
    pub invalid: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum LockMode {
    Shared,
    Exclusive,
    /// A number that is neither.
    Invalid,
}

/// Groups are made with `MPI_Group_incl` and freed straight after the call. An empty one is
/// `MPI_GROUP_EMPTY`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Synchronize {
    Fence(Asserts),
    Post(Vec<i32>, Asserts),
    Start(Vec<i32>, Asserts),
    Complete,
    Wait,
    /// `MPI_Win_test` until it says yes.
    Test,
    Lock(i32, LockMode, Asserts),
    Unlock(i32),
    LockAll(Asserts),
    UnlockAll,
    /// With no rank, the `_all` form.
    Flush(Option<i32>),
    FlushLocal(Option<i32>),
    Sync,
}

/// How to complete requests. Each form loops until all are done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Await {
    Wait,
    Test,
    WaitAll,
    TestAll,
    WaitAny,
    TestAny,
    WaitSome,
    TestSome,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Errhandler {
    Fatal,
    Return,
    Abort,
    /// From `MPI_Win_create_errhandler`; its handle is freed straight after it is set.
    Custom,
}

/// A call on a window that moves no data and observes nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Manage {
    /// The runner then notes the default error handler and sets `MPI_ERRORS_RETURN`. For a
    /// dynamic window, it gathers the blocks' addresses over the communicator.
    Create,
    /// After the first refusal of an `optional` one, the runner passes over later optional ones,
    /// and over the detaching of all that it did not attach.
    Attach {
        offset: usize,
        len: i64,
        optional: bool,
    },
    Detach {
        offset: usize,
    },
    SetName(String),
    SetInfo(Vec<(String, String)>),
    /// `MPI_Win_set_info` with what `MPI_Win_get_info` returns.
    EchoInfo,
    SetErrhandler(Errhandler),
    /// A key is made on first use, with a delete callback that keeps a log.
    SetAttr {
        key: KeyId,
        value: i64,
    },
    DeleteAttr {
        key: KeyId,
    },
    /// `MPI_Win_free_keyval`.
    FreeKey {
        key: KeyId,
    },
    /// Makes this many more windows like this one, of [`SPARE_BYTES`] each, that nothing uses. If
    /// they are `optional`, the runner stops at the first that any rank is refused, and passes
    /// over later optional ones.
    Hold {
        count: u32,
        optional: bool,
    },
    /// Frees up to this many of those, the oldest first.
    Release {
        count: u32,
    },
}

/// A call on a window that yields one [`Answer`](super::observation::Answer). Each variant says
/// which numbers that holds; true is 1.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Query {
    /// Found; the attribute less the base that made the window (`MPI_BOTTOM` if dynamic).
    Base,
    /// Found; the value.
    Size,
    /// Found; the value.
    DispUnit,
    /// Found; the position in [`Flavor`], or -1.
    Flavor,
    /// Found; 0 for separate, 1 for unified, or -1.
    Model,
    /// Whether the group is `MPI_IDENT` to the communicator's; its size; this rank in it.
    Group,
    /// The length that the call returned. The text is the name.
    Name,
    /// The same, for `MPI_WIN_NULL`.
    NullName,
    /// Whether `MPI_Win_get_info` has the key. The text is its value.
    Info(String),
    /// Whether it says of the key just what it said at the last [`Query::Info`] for it.
    SameInfo(String),
    /// The position in [`Errhandler`], or -1; whether freeing the handle made it null.
    Errhandler,
    /// The position in [`Errhandler`] of the one that the new window had, or -1.
    DefaultErrhandler,
    /// `MPI_Win_call_errhandler` with `MPI_ERR_OTHER`. How often the custom handler ran; how often
    /// of those it got that code and this window.
    CallErrhandler,
    /// Found; the value, or 0.
    Attr(KeyId),
    /// Key and value of each delete callback on this window since the last such query, sorted. A
    /// callback with the wrong extra state has key -1. It may follow `Free`.
    Deleted,
    /// `MPI_Win_shared_query`: size; unit; the address; the address of this rank's own base.
    Shared { rank: i32, large: bool },
    /// The base's address modulo this.
    Misalignment(u32),
    /// Whether `MPI_Win_f2c` undoes `MPI_Win_c2f`.
    FortranHandle,
    /// `MPI_Aint_diff(MPI_Aint_add(base, this), base)`; whether the sum is `MPI_Get_address` of
    /// that byte.
    AddressArithmetic(i64),
    /// The flag of one `MPI_Win_test`.
    TestOnce,
    /// `MPI_Win_free`: whether the handle is now `MPI_WIN_NULL`.
    Free,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Algorithm {
    /// Tries a compare-and-swap until it works.
    Swap,
    Ticket,
    Peterson,
    /// Mellor-Crummey and Scott's: each rank waits on its own part, for the one before it.
    Queue,
    /// The standard's linked list: each rank follows the pointers, appends an element, and waits
    /// for the owner of the one before it.
    List,
}

impl Algorithm {
    pub fn has_cells_on_every_rank(self) -> bool {
        matches!(self, Self::Queue | Self::List)
    }
}

/// Mutual exclusion made of atomic calls and flushes, whose values steer the calls after them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mutex {
    pub algorithm: Algorithm,
    /// The rank that has the cells which all share.
    pub home: usize,
    pub me: usize,
    /// On each rank, [`MUTEX_CELLS`] of `int32` that start as zeros; a list has the whole window.
    pub parts: Vec<Target>,
    /// The displacement from one cell to the next.
    pub stride: i64,
    /// The first cell of the element that it appends to a list.
    pub element: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Instruction {
    Rma(Box<Rma>),
    Synchronize(WindowId, Synchronize),
    Manage(WindowId, Manage),
    Query(WindowId, Query),
    /// Over the ranks of the test.
    Barrier,
    /// `MPI_Send` of nothing, to this rank of the test.
    Send(u32),
    Receive(u32),
    /// Notes the bytes in use on the heap, the open descriptors and the mappings.
    NoteUsage,
    /// Answers with how much each of those grew in a turn, in whichever stretch of `turns` turns
    /// between the notes it grew least. It forgets the notes.
    Growth {
        turns: u32,
    },
    /// Answers with how many of the requests are not `MPI_REQUEST_NULL` afterwards.
    Await(Vec<RequestId>, Await),
    /// `MPI_Fetch_and_op` with `MPI_NO_OP`, then a flush (or a local one), until the element at
    /// the target has these bytes.
    Poll {
        target: Target,
        until: Vec<u8>,
        local: bool,
    },
    FreeComm(CommId),
    FreeDatatype(DatatypeId),
    Fill {
        place: Place,
        element: Type,
        count: usize,
        pattern: Pattern,
        seed: u64,
    },
    Write {
        place: Place,
        #[serde(with = "serde_bytes")]
        bytes: Vec<u8>,
    },
    Copy {
        from: Place,
        to: Place,
        len: usize,
    },
    /// [`Arithmetic::apply`] to `count` elements at `into` and `with_count` at `with`.
    Compute {
        op: Arithmetic,
        element: Type,
        into: Place,
        count: usize,
        with: Place,
        with_count: usize,
    },
    /// Reports these bytes as they are now. The type serves only to print them.
    Observe {
        place: Place,
        len: usize,
        element: Type,
    },
    /// Sleeps outside MPI, to give a faulty one time to run ahead.
    Pause {
        microseconds: u32,
    },
    /// Runs the following instructions in threads, this many in each, and joins them. Their
    /// observations are reported in the order of the instructions.
    Fork(Vec<u32>),
    /// The next instruction should fail with one of these `MPI_ERR_` classes. The runner answers
    /// with the name of the class that it got (or `MPI_SUCCESS`) as text, in place of that
    /// instruction's own answer. MPI's state is undefined after that, so the test ends there,
    /// once all ranks have met at a barrier.
    ExpectError(Vec<String>),
    Enter(Box<Mutex>),
    Leave(Box<Mutex>),
}

/// What a test uses that an MPI may lack. It is the same for all ranks, so that they agree.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Requirements {
    pub types: Vec<Type>,
    /// The `_c` calls of MPI 4.0.
    pub large_counts: bool,
    pub errors_abort: bool,
    /// `MPI_Win_get_info` and `MPI_Win_set_info`.
    pub window_info: bool,
    /// Windows in the unified memory model.
    pub unified: bool,
    /// `MPI_THREAD_MULTIPLE`.
    pub threads: bool,
    /// A way to see the heap, descriptors and mappings.
    pub usage: bool,
    /// The first rank has spawned the others, and their merged communicator stands for the world.
    pub spawned: bool,
}
