//! The facts of a call's datatypes.

use super::facts::{Key, Words};
use super::layout::Layouts;
use crate::wire::instruction::{Datatype, TypeRef};
use crate::wire::types::{Family, Scalar, Type};
use rustc_hash::FxHashMap;

/// Of one copy of a datatype, but for `shape`.
#[derive(Clone, Copy, Default)]
pub struct Shape {
    pub shape: Words,
    pub types: Words,
    pub elements: i64,
    pub bytes: i64,
    /// In elements, if it has gaps.
    shortest_run: Option<usize>,
}

impl Shape {
    /// The elements in the shortest run of this many copies.
    pub fn run(&self, copies: i64) -> i64 {
        (self.shortest_run).map_or(self.elements.saturating_mul(copies), |run| run as i64)
    }

    /// The elements in the last part of that run, for an MPI that sends it a page at a time.
    pub fn piece(&self, copies: i64) -> i64 {
        const PAGE: i64 = 4096;
        match self.run(copies) {
            run @ ..=0 => run,
            run => (run - 1) % (PAGE / (self.bytes / self.elements)) + 1,
        }
    }
}

/// Of one rank's datatypes.
pub struct Shapes<'a> {
    datatypes: &'a [Datatype],
    layouts: Layouts,
    /// By whether there are several copies.
    known: FxHashMap<(TypeRef, bool), Shape>,
}

pub fn type_words(element: Type) -> Words {
    let is_integer = matches!(element.family(), Family::CInteger | Family::OtherInteger);
    let fixed_width = match element.scalars().0 {
        Scalar::Signed(bytes) if is_integer => format!("int{}", bytes * 8),
        Scalar::Unsigned(bytes) if is_integer => format!("uint{}", bytes * 8),
        _ => String::new(),
    };
    Key::Type.word(element.name()) | Key::Type.word(&fixed_width)
}

/// The shape of some copies of a datatype, wrapped in one that gives their address from `MPI_BOTTOM`.
pub fn from_bottom(shape: Words, copies: i64) -> Words {
    let own = Words(shape.0 & !Key::Layout.word("predefined").0);
    let place: &[&str] = match copies {
        0 => &["empty_part"],
        _ => &["displaced", "absolute"],
    };
    let wrapper = ["derived", "indexed"].iter().chain(place);
    wrapper.fold(own, |all, word| all | Key::Layout.word(word))
}

impl<'a> Shapes<'a> {
    pub fn new(datatypes: &'a [Datatype]) -> Self {
        let layouts = Layouts::of(datatypes).expect("the builder has laid them out");
        Self {
            datatypes,
            layouts,
            known: FxHashMap::default(),
        }
    }

    pub fn of(&mut self, datatype: TypeRef, count: i64) -> Shape {
        let key = (datatype, count > 1);
        if !self.known.contains_key(&key) {
            self.known.insert(key, self.measure(datatype, count > 1));
        }
        self.known[&key]
    }

    fn measure(&self, datatype: TypeRef, several: bool) -> Shape {
        let copies = 1 + i64::from(several);
        let layout = self.layouts.repeated(datatype, copies).unwrap_or_default();
        let runs = &layout.runs;
        let mut shape = self.constructors(datatype);
        for (word, holds) in [
            ("predefined", matches!(datatype, TypeRef::Basic(_))),
            ("derived", matches!(datatype, TypeRef::Derived(_))),
            (
                "gaps",
                runs.windows(2).any(|pair| pair[0].end() != pair[1].offset),
            ),
            ("displaced", layout.span().start != 0),
            ("unordered", !runs.is_sorted_by_key(|run| run.offset)),
            ("mixed", layout.signature().len() > 1),
        ] {
            shape = shape
                | if holds {
                    Key::Layout.word(word)
                } else {
                    Words(0)
                };
        }
        let signature = layout.signature();
        Shape {
            shape,
            types: signature
                .iter()
                .fold(Words(0), |all, &(element, _)| all | type_words(element)),
            shortest_run: runs
                .iter()
                .map(|run| run.count)
                .min()
                .filter(|_| runs.len() > 1),
            elements: layout.elements() as i64 / copies,
            bytes: runs.iter().map(|run| run.len() as i64).sum::<i64>() / copies,
        }
    }

    fn constructors(&self, datatype: TypeRef) -> Words {
        let TypeRef::Derived(id) = datatype else {
            return Words(0);
        };
        let mut datatype = self.datatypes[id as usize].clone();
        let word = |word| Key::Layout.word(word);
        let own = match datatype {
            Datatype::Contiguous { .. } => word("contiguous"),
            Datatype::Vector { stride: ..0, .. } => word("vector") | word("negative_stride"),
            Datatype::Vector { .. } => word("vector"),
            Datatype::Indexed { .. } | Datatype::IndexedBlock { .. } => word("indexed"),
            Datatype::Subarray { .. } => word("subarray"),
            Datatype::Darray { .. } => word("darray"),
            Datatype::Struct { .. } => word("struct"),
            Datatype::Resized { .. } => word("resized"),
            Datatype::Dup { .. } => word("dup"),
        };
        let has_empty_block = match &datatype {
            Datatype::Indexed { blocks, .. } => blocks.contains(&0),
            Datatype::Struct { fields } => fields.iter().any(|field| field.0 == 0),
            _ => false,
        };
        let own = match has_empty_block || self.layouts.is_empty(id) {
            true => own | word("empty_part"),
            false => own,
        };
        (datatype.parts_mut().into_iter()).fold(own, |all, part| all | self.constructors(*part))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_piece_is_what_the_last_page_of_the_shortest_run_holds() {
        let longs = Shapes::new(&[]).of(TypeRef::Basic(Type::Int64), 2);
        let pieces = [0, 1, 512, 513, 1024, 1057].map(|count| longs.piece(count));
        assert_eq!(pieces, [0, 1, 512, 1, 512, 33]);
        let with_gaps = Shape {
            shortest_run: Some(515),
            ..longs
        };
        assert_eq!(with_gaps.piece(4096), 3);
    }
}
