//! The one vocabulary in which a call is described, whoever makes it. Quirks are written in it.

use crate::base::error::{Error, Result};
use crate::wire::types::{Op, Type};
use std::fmt;
use std::sync::LazyLock;

macro_rules! keys {
    ($($variant:ident $name:literal $words:expr, $about:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Key { $($variant),* }

        impl Key {
            pub const ALL: [Key; [$($name),*].len()] = [$(Key::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Key::$variant => $name),* }
            }

            /// None for a key whose value is a number.
            pub fn words(self) -> &'static [&'static str] {
                match self { $(Key::$variant => $words),* }
            }

            pub fn about(self) -> &'static str {
                match self { $(Key::$variant => $about),* }
            }
        }
    };
}

keys! {
    Call "call" CALLS, "The procedure. Its `_c` form has the same name.";
    Op "op" &OPS, "The operation of an accumulate.";
    Type "type" &TYPES, "The predefined types that it moves. An integer also counts as the fixed-width one of its size and sign.";
    Layout "layout" SHAPES, "The shape of any of its datatypes.";
    TargetLayout "target_layout" SHAPES, "The shape of the target's datatype.";
    OriginLayout "origin_layout" SHAPES, "The shape of the datatype of the buffer that it reads.";
    ResultLayout "result_layout" SHAPES, "The shape of the datatype of the buffer that it fills.";
    Count "count" &[], "The predefined elements that it moves.";
    Run "run" &[], "The fewest of them that lie together at the target.";
    Piece "piece" &[], "The fewest that are left of such a run, or of the origin's shortest, once it is cut after each 4 KiB.";
    Bytes "bytes" &[], "The bytes that it moves or attaches.";
    Target "target" &["self", "other", "local", "remote", "proc_null"], "The rank that it names. Another rank is `local` over shared memory, and `remote` over a network.";
    Flavor "flavor" &["create", "allocate", "shared", "dynamic"], "How the window was made.";
    Comm "comm" &["world", "self", "dup", "split", "shared", "freed", "group", "topology", "merged", "session", "spawned"], "Where the window's communicator came from, and whether it is freed.";
    CommSize "comm_size" &[], "The ranks of the window.";
    WindowBytes "window_bytes" &[], "The size of the target's part of the window, or of the caller's.";
    DispUnit "disp_unit" &[], "The displacement unit of that part.";
    Parts "parts" &["sizes_differ", "units_differ"], "How the ranks' parts of the window are unlike each other.";
    Windows "windows" &[], "The windows that the rank has, once this call has made one.";
    Alignment "alignment" &[], "The largest power of two, up to 16, that divides that part's base, if allocated parts lie end to end.";
    Epoch "epoch" &["fence", "pscw", "lock", "lock_all"], "The epoch that it is in, opens or closes.";
    Lock "lock" &["shared", "exclusive"], "The lock of that epoch.";
    Assert "assert" &["nocheck", "nostore", "noput", "noprecede", "nosucceed"], "Its assertions, or those that opened its epoch.";
    Group "group" &["first", "same", "changed", "empty", "self"], "The group of its post or start: beside that of the one before, and whether it has no other rank.";
    CompletedBy "completed_by" CALLS, "The first call that completes it at the origin.";
    Hint "hint" HINTS, "The hints that the window was given.";
    Threads "threads" &["single", "multiple", "spawned"], "`multiple` is MPI_THREAD_MULTIPLE. Under it, a call is also `spawned` if its thread is not the main one.";
    Attribute "attribute" &["base", "size", "disp_unit", "create_flavor", "model", "user", "replaced"], "The attribute that it is about. `replaced` is one of several of the user's that is set again.";
    Errhandler "errhandler" &["fatal", "return", "abort", "custom"], "The error handler that it sets or gets.";
    Form "form" &["plain", "large_count"], "`large_count` is the `_c` form.";
}

#[rustfmt::skip]
const CALLS: &[&str] = &[
    "MPI_Put", "MPI_Get", "MPI_Accumulate", "MPI_Get_accumulate", "MPI_Fetch_and_op",
    "MPI_Compare_and_swap", "MPI_Rput", "MPI_Rget", "MPI_Raccumulate", "MPI_Rget_accumulate",
    "MPI_Win_fence", "MPI_Win_post", "MPI_Win_start", "MPI_Win_complete", "MPI_Win_wait",
    "MPI_Win_test", "MPI_Win_lock", "MPI_Win_unlock", "MPI_Win_lock_all", "MPI_Win_unlock_all",
    "MPI_Win_flush", "MPI_Win_flush_all", "MPI_Win_flush_local", "MPI_Win_flush_local_all",
    "MPI_Win_sync", "MPI_Wait", "MPI_Test", "MPI_Waitall", "MPI_Testall", "MPI_Waitany",
    "MPI_Win_create", "MPI_Win_allocate", "MPI_Win_allocate_shared", "MPI_Win_create_dynamic",
    "MPI_Win_free", "MPI_Win_attach", "MPI_Win_detach", "MPI_Win_shared_query", "MPI_Win_get_group",
    "MPI_Win_set_name", "MPI_Win_get_name", "MPI_Win_set_info", "MPI_Win_get_info",
    "MPI_Win_create_errhandler", "MPI_Win_set_errhandler", "MPI_Win_get_errhandler",
    "MPI_Win_call_errhandler", "MPI_Win_create_keyval", "MPI_Win_free_keyval", "MPI_Win_set_attr",
    "MPI_Win_get_attr", "MPI_Win_delete_attr", "MPI_Win_c2f", "MPI_Win_f2c", "MPI_Aint_add",
    "MPI_Aint_diff", "MPI_Testany", "MPI_Waitsome", "MPI_Testsome",
];

/// What it is, how its data lies, and the constructors that went into it; whether its addresses
/// are from `MPI_BOTTOM`; and whether it holds fewer or more elements than the target's.
#[rustfmt::skip]
const SHAPES: &[&str] = &[
    "predefined", "derived", "gaps", "displaced", "unordered", "mixed", "negative_stride",
    "contiguous", "vector", "indexed", "subarray", "struct", "resized", "dup", "darray",
    "empty_part", "absolute", "shorter", "longer",
];

#[rustfmt::skip]
const HINTS: &[&str] = &[
    "no_locks", "accumulate_ordering", "accumulate_ops", "mpi_accumulate_granularity", "same_size",
    "same_disp_unit", "alloc_shared_noncontig", "mpi_minimum_memory_alignment",
    "mpi_assert_memory_alloc_kinds", "other",
];

static OPS: LazyLock<Vec<&str>> = LazyLock::new(|| Op::ALL.iter().map(|op| op.name()).collect());
static TYPES: LazyLock<Vec<&str>> =
    LazyLock::new(|| Type::ALL.iter().map(|one| one.name()).collect());

/// Some of a key's words, a bit each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Words(pub u64);

impl Facts {
    /// With the size and the unit of each part of its window.
    pub fn compare_parts(&mut self, mut parts: impl Iterator<Item = (i64, i64)>) {
        let first = parts.next().unwrap_or_default();
        let unlike = |(sizes, units), part: (i64, i64)| {
            (sizes || part.0 != first.0, units || part.1 != first.1)
        };
        let (sizes, units) = parts.fold((false, false), unlike);
        self.set(Key::Parts, Words(u64::from(sizes) | u64::from(units) << 1));
    }
}

impl Words {
    pub fn meet(self, other: Words) -> bool {
        self.0 & other.0 != 0
    }

    pub fn of(self, key: Key) -> impl Iterator<Item = &'static str> {
        let all = key.words().iter().enumerate();
        all.filter(move |(bit, _)| self.0 >> bit & 1 == 1)
            .map(|(_, word)| *word)
    }
}

impl std::ops::BitOr for Words {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Key {
    pub fn is_number(self) -> bool {
        self.words().is_empty()
    }

    /// A word exactly as it is listed. Any other is no word at all.
    pub fn word(self, word: &str) -> Words {
        Words(
            self.words()
                .iter()
                .position(|own| *own == word)
                .map_or(0, |bit| 1 << bit),
        )
    }

    /// A word as a person may write it: `MPI_Rget` or `rget`, `MPI_UINT64_T` or `uint64`.
    pub fn read(self, text: &str) -> Result<Words> {
        let bare = |word: &str| {
            word.trim()
                .to_lowercase()
                .trim_start_matches("mpi_")
                .to_owned()
        };
        let wanted = bare(text);
        let find = |wanted: &str| {
            let is_its_constant =
                |bit: usize| self == Key::Type && bare(Type::ALL[bit].mpi_name()) == wanted;
            (0..self.words().len())
                .find(|&bit| bare(self.words()[bit]) == wanted || is_its_constant(bit))
        };
        let without = |prefix: &str| find(wanted.strip_prefix(prefix)?);
        (find(wanted.trim_end_matches("_c")))
            .or_else(|| find(&format!("win_{wanted}")))
            .or_else(|| {
                ["mode_", "lock_", "errors_", "win_"]
                    .into_iter()
                    .find_map(without)
            })
            .map(|bit| Words(1 << bit))
            .ok_or_else(|| Error::unknown(self.name(), text, self.words().iter().copied()))
    }
}

/// All that is known of one call. Zero stands for what does not apply to it.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    serde::Serialize,
    serde::Deserialize,
)]
pub struct Facts([u64; Key::ALL.len()]);

impl Facts {
    pub fn words(&self, key: Key) -> Words {
        Words(self.0[key as usize])
    }

    pub fn number(&self, key: Key) -> Option<u64> {
        self.0[key as usize].checked_sub(1)
    }

    pub fn set(&mut self, key: Key, words: Words) {
        self.0[key as usize] = words.0;
    }

    pub fn add(&mut self, key: Key, word: &str) {
        self.0[key as usize] |= key.word(word).0;
    }

    /// A number that MPI would refuse is left out.
    pub fn measure(&mut self, key: Key, number: impl TryInto<u64>) {
        self.0[key as usize] = number
            .try_into()
            .map_or(0, |number| number.saturating_add(1));
    }
}

/// As a trigger that this call fits.
impl fmt::Display for Facts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = |key: Key| match Vec::from_iter(self.words(key).of(key)).as_slice() {
            _ if key.is_number() => self.number(key).map(|number| number.to_string()),
            [] => None,
            [one] => Some((*one).to_owned()),
            many => Some(format!("[{}]", many.join(", "))),
        };
        let known = Key::ALL
            .into_iter()
            .filter_map(|key| Some(format!("{}: {}", key.name(), value(key)?)));
        write!(f, "{{{}}}", Vec::from_iter(known).join(", "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_word_has_a_bit_and_reads_as_itself() {
        for key in Key::ALL {
            assert!(key.words().len() <= 64);
            for word in key.words() {
                assert_eq!(key.read(word), Ok(key.word(word)), "{word}");
            }
        }
    }

    #[test]
    fn mpis_own_spellings_are_read() {
        for (key, text, word) in [
            (Key::Call, "rget", "MPI_Rget"),
            (Key::Call, "MPI_Put_c", "MPI_Put"),
            (Key::Call, "fence", "MPI_Win_fence"),
            (Key::Call, "wait", "MPI_Wait"),
            (Key::Type, "MPI_UINT64_T", "uint64"),
            (Key::Op, "MPI_MAXLOC", "maxloc"),
            (Key::Assert, "MPI_MODE_NOCHECK", "nocheck"),
        ] {
            assert_eq!(key.read(text), Ok(key.word(word)), "{text}");
        }
        assert_eq!(
            Key::Call.read("MPI_Rgte").unwrap_err().help.unwrap(),
            "did you mean `MPI_Rget`?"
        );
    }
}
