//! A window's life: made, guarded and filled; read back and freed.

use super::builder::{Builder, GUARD};
use crate::wire::instruction::{
    Asserts, Comm, CommId, Flavor, Instruction, LockMode, Manage, Memory, Place, Query,
    Synchronize, Target, TypeRef, Window, WindowId,
};
use crate::wire::pattern::{Pattern, mix};
use crate::wire::types::Type;

#[derive(Clone, Debug, PartialEq)]
pub enum Init {
    Pattern(Pattern),
    /// The bytes of one element.
    Value(Vec<u8>),
}

/// How the first fill becomes visible to other ranks, where MPI owns the memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Publish {
    /// No other rank will look.
    Never,
    Fence,
    Lock,
}

#[derive(Clone, Debug, PartialEq)]
pub struct WindowPlan {
    pub flavor: Flavor,
    pub comm: CommId,
    /// Make a shared window over `MPI_Comm_split_type` of `comm`.
    pub split_type: bool,
    pub element: Type,
    /// Elements, for each rank of the communicator in turn.
    pub counts: Vec<usize>,
    /// Bytes, likewise.
    pub disp_units: Vec<usize>,
    pub alloc_mem: bool,
    /// An empty part of a created window has `MPI_BOTTOM` for its base.
    pub bottom: bool,
    /// Bytes of each part that come before its guards and elements, and that nothing touches.
    pub unused: usize,
    /// Elements by which a created or dynamic window is off its aligned address.
    pub offset: usize,
    /// Guard bytes inside an allocated or shared window.
    pub pad: bool,
    pub info: Vec<(String, String)>,
    pub init: Init,
    pub large: bool,
    /// Attach all of a dynamic window.
    pub attach: bool,
    pub publish: Publish,
    /// The window in whose memory it lies, `offset` elements in. That one's parts are all alike.
    pub over: Option<Box<OpenWindow>>,
}

impl WindowPlan {
    pub fn new(flavor: Flavor, element: Type, counts: Vec<usize>) -> Self {
        Self {
            flavor,
            comm: 0,
            split_type: true,
            element,
            counts,
            disp_units: vec![element.extent()],
            alloc_mem: true,
            bottom: false,
            unused: 0,
            offset: 0,
            pad: true,
            info: Vec::new(),
            init: Init::Pattern(Pattern::Any),
            large: false,
            attach: true,
            publish: Publish::Lock,
            over: None,
        }
    }

    pub fn count(&self, rank: usize) -> usize {
        self.counts[rank % self.counts.len()]
    }

    pub fn disp_unit(&self, rank: usize) -> usize {
        match self.flavor {
            Flavor::Dynamic => 1,
            _ => self.disp_units[rank % self.disp_units.len()],
        }
    }

    pub fn owned_by_mpi(&self) -> bool {
        matches!(self.flavor, Flavor::Allocate | Flavor::Shared)
    }

    /// The guard bytes before a rank's first element, and at least as many after its last.
    fn lead(&self, rank: usize) -> usize {
        if let Some(under) = &self.over {
            return under.plan.lead(0) + self.offset * self.element.extent();
        }
        if self.bottom && self.count(rank) == 0 {
            return 0;
        }
        if !self.owned_by_mpi() {
            return GUARD + self.offset * self.element.extent();
        }
        if !self.pad || self.count(rank) == 0 {
            return 0;
        }
        num_integer::lcm(self.disp_unit(rank), GUARD)
    }

    fn block(&self, rank: usize) -> usize {
        if let Some(under) = &self.over {
            return under.plan.block(0);
        }
        let least = self.count(rank) * self.element.extent() + 2 * self.lead(rank);
        // A fault with odd sizes should fail the tests that are about them, and not all others.
        if self.owned_by_mpi() && self.pad {
            least.next_multiple_of(GUARD)
        } else {
            least
        }
    }
}

/// Turns element indices into places and displacements. Ranks are those of its communicator.
#[derive(Clone, Debug, PartialEq)]
pub struct OpenWindow {
    pub id: WindowId,
    pub plan: WindowPlan,
}

impl OpenWindow {
    /// An element of `rank`'s part, for that rank itself.
    pub fn place(&self, rank: usize, index: usize) -> Place {
        Place {
            memory: Memory::Window(self.id),
            offset: self.plan.lead(rank) + index * self.plan.element.extent(),
        }
    }

    pub fn target(&self, rank: i32, index: usize, count: i64, datatype: TypeRef) -> Target {
        let owner = rank.max(0) as usize;
        let base: usize = if self.plan.flavor == Flavor::Create {
            self.plan.lead(owner)
        } else {
            0
        };
        let bytes = self.plan.unused + self.place(owner, index).offset - base;
        let disp = bytes / self.plan.disp_unit(owner);
        Target {
            window: self.id,
            rank,
            disp: disp as i64,
            count,
            datatype,
        }
    }

    /// A rank's whole block, guards included.
    pub fn block(&self, rank: usize) -> (Place, usize) {
        (
            Place {
                memory: Memory::Window(self.id),
                offset: 0,
            },
            self.plan.block(rank),
        )
    }
}

impl Builder {
    /// Declares a window and creates it.
    pub fn open(&mut self, plan: WindowPlan) -> OpenWindow {
        let window = OpenWindow {
            id: self.program.ranks[0].windows.len() as WindowId,
            plan,
        };
        self.declare(&window);
        self.create(&window);
        window
    }

    /// Windows are declared in the order of their ids.
    pub fn declare(&mut self, window: &OpenWindow) {
        let plan = &window.plan;
        let comm = match plan.flavor {
            Flavor::Shared if plan.split_type => self.comm(|_| Comm::Shared { of: plan.comm }),
            _ => plan.comm,
        };
        self.program.requirements.large_counts |= plan.large;
        self.program.elements.push(plan.element);
        for (rank, local) in self.local_ranks(window) {
            let (base, size) = match plan.flavor {
                Flavor::Create => (plan.lead(local), plan.count(local) * plan.element.extent()),
                Flavor::Dynamic => (0, 0),
                Flavor::Allocate | Flavor::Shared => (0, plan.block(local)),
            };
            self.program.contents[rank].push(
                plan.lead(local)..plan.lead(local) + plan.count(local) * plan.element.extent(),
            );
            self.program.ranks[rank].windows.push(Window {
                flavor: plan.flavor,
                comm,
                block: plan.block(local),
                base,
                unused: plan.unused,
                size: (plan.unused + size) as i64,
                disp_unit: plan.disp_unit(local) as i64,
                alloc_mem: plan.alloc_mem,
                info: plan.info.clone(),
                large: plan.large,
                over: plan.over.as_ref().map(|under| under.id),
            });
        }
    }

    /// Creates and fills a declared window. Afterwards any rank may access it.
    pub fn create(&mut self, window: &OpenWindow) {
        for (rank, local) in self.local_ranks(window) {
            self.create_part(window, rank, local);
        }
        self.push_all(Instruction::Barrier);
    }

    /// One rank's share of that, after which the others may still be filling theirs.
    pub fn create_part(&mut self, window: &OpenWindow, rank: usize, local: usize) {
        let plan = &window.plan;
        let sync = |call: Synchronize| Instruction::Synchronize(window.id, call);
        if !plan.owned_by_mpi() && plan.over.is_none() {
            self.first_fill(window, rank, local);
        }
        self.push(rank, Instruction::Manage(window.id, Manage::Create));
        if let Some((offset, len)) = whole_region(window, local) {
            self.push(
                rank,
                Instruction::Manage(
                    window.id,
                    Manage::Attach {
                        offset,
                        len,
                        optional: false,
                    },
                ),
            );
        }
        match plan.publish {
            _ if !plan.owned_by_mpi() => {}
            Publish::Never => self.first_fill(window, rank, local),
            Publish::Fence => {
                self.first_fill(window, rank, local);
                self.push(
                    rank,
                    sync(Synchronize::Fence(Asserts {
                        nosucceed: true,
                        ..Asserts::default()
                    })),
                );
            }
            Publish::Lock => {
                self.push(
                    rank,
                    sync(Synchronize::Lock(
                        local as i32,
                        LockMode::Exclusive,
                        Asserts::default(),
                    )),
                );
                self.first_fill(window, rank, local);
                self.push(rank, sync(Synchronize::Unlock(local as i32)));
            }
        }
        self.locked.remove(&window.id);
    }

    /// Observes every byte of the window, and frees it.
    pub fn close(&mut self, window: &OpenWindow) {
        self.push_all(Instruction::Barrier);
        for (rank, local) in self.local_ranks(window) {
            self.close_part(window, rank, local);
        }
    }

    /// One rank's share of that, once the others are known to be done with its part.
    pub fn close_part(&mut self, window: &OpenWindow, rank: usize, local: usize) {
        // A fence or a wait has already shown the owner what others wrote; an unlock has not.
        let lock = self.locked.contains(&window.id);
        let (place, len) = window.block(local);
        if window.plan.over.is_none() {
            self.look(rank, local, place, len, window.plan.element, lock);
        }
        if let Some((offset, _)) = whole_region(window, local) {
            self.push(
                rank,
                Instruction::Manage(window.id, Manage::Detach { offset }),
            );
        }
        self.push(rank, Instruction::Query(window.id, Query::Free));
    }

    /// A rank observes part of its own window, under a lock if asked.
    pub fn look(
        &mut self,
        rank: usize,
        local: usize,
        place: Place,
        len: usize,
        element: Type,
        lock: bool,
    ) {
        let (Memory::Window(window), true) = (place.memory, len > 0) else {
            return;
        };
        if lock {
            self.push(
                rank,
                Instruction::Synchronize(
                    window,
                    Synchronize::Lock(local as i32, LockMode::Shared, Asserts::default()),
                ),
            );
        }
        self.observe(rank, place, len, element);
        if lock {
            self.push(
                rank,
                Instruction::Synchronize(window, Synchronize::Unlock(local as i32)),
            );
        }
    }

    /// Each rank of the test, with its rank in the window's communicator.
    fn local_ranks(&self, window: &OpenWindow) -> Vec<(usize, usize)> {
        (0..self.ranks())
            .map(|rank| (rank, self.program.group(window.plan.comm, rank).me))
            .collect()
    }

    fn first_fill(&mut self, window: &OpenWindow, rank: usize, local: usize) {
        let (element, (place, len)) = (window.plan.element, window.block(local));
        let pattern = match window.plan.init {
            Init::Pattern(pattern) => pattern,
            Init::Value(_) => Pattern::Any,
        };
        let seed = mix(u64::from(window.id), rank as u64);
        if len > 0 {
            self.push(
                rank,
                Instruction::Fill {
                    place,
                    element,
                    count: len / element.extent(),
                    pattern,
                    seed,
                },
            );
        }
        if let (Init::Value(value), count @ 1..) = (&window.plan.init, window.plan.count(local)) {
            self.write_repeated(rank, window.place(local, 0), value, count);
        }
    }

    /// Doubles what is written, so that a program need not carry a large array of one value.
    fn write_repeated(&mut self, rank: usize, place: Place, value: &[u8], count: usize) {
        let (mut done, total) = (count.min(256) * value.len(), count * value.len());
        self.push(
            rank,
            Instruction::Write {
                place,
                bytes: value.repeat(count.min(256)),
            },
        );
        while done < total {
            let len = done.min(total - done);
            self.push(
                rank,
                Instruction::Copy {
                    from: place,
                    to: place.plus(done),
                    len,
                },
            );
            done += len;
        }
    }
}

/// Offset and length of the one region of a dynamic window that is attached whole.
fn whole_region(window: &OpenWindow, local: usize) -> Option<(usize, i64)> {
    let plan = &window.plan;
    let len = plan.count(local) * plan.element.extent();
    (plan.flavor == Flavor::Dynamic && plan.attach && len > 0)
        .then(|| (plan.lead(local), len as i64))
}
