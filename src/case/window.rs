//! A case's `window` and `windows`.

use super::form::Form::{self, Choice, Count, Either, Flag, List, Map, Named, Text};
use super::form::Need::{Nullable, Optional};
use super::form::{Key, Words};
use super::words::{
    ELEMENT, HINTS, TYPE, TYPES, flag, is_null, read_element, read_hints, unsigned, unsigned_or,
};
use crate::base::error::{Location, Result};
use crate::base::yaml::Node;
use crate::program::{Builder, Init, OpenWindow, WindowPlan};
use crate::wire::instruction::{Comm, CommId, Constructor, Flavor, WindowId};
use crate::wire::types::Type;

pub const WINDOW: Form = Named("window", &Map(&[KEYS]));
pub const FLAVOR: Key = Key("flavor", Optional, Choice(|| FLAVORS.words()));
const KEYS: &[Key] = &[
    FLAVOR,
    Key("comm", Optional, Choice(|| COMMS.words())),
    Key("split_type", Optional, Flag),
    Key("type", Optional, TYPE),
    Key("count", Optional, Either(&[Count, List(&Count)])),
    Key("disp_unit", Optional, Either(&[Count, List(&Count)])),
    Key("memory", Optional, Choice(|| MEMORY.words())),
    Key("offset", Optional, Count),
    Key("bottom", Optional, Flag),
    Key("unused", Optional, Count),
    Key("pad", Optional, Flag),
    Key("info", Optional, HINTS),
    Key("init", Nullable, ELEMENT),
    Key("large", Optional, Flag),
    Key("over", Optional, Text),
];
/// Whether it is from `MPI_Alloc_mem`.
const MEMORY: Words<bool> = Words::new("memory", "", &[("alloc_mem", true), ("malloc", false)]);
const MAX_WINDOWS: usize = 256;
const MAX_UNUSED: usize = 1 << 36;

#[rustfmt::skip]
pub const FLAVORS: Words<Flavor> = Words::new("flavor", "win_flavor_", &[
    ("create", Flavor::Create),
    ("allocate", Flavor::Allocate),
    ("shared", Flavor::Shared),
    ("dynamic", Flavor::Dynamic),
]);

/// A rank's arguments, given that rank and the number of ranks.
type Recipe = fn(i32, i32) -> Comm;

#[rustfmt::skip]
const COMMS: Words<Recipe> = Words::new("communicator", "comm_", &[
    ("world", |_, _| Comm::World),
    ("self", |_, _| Comm::Alone),
    ("dup", |_, _| Comm::Dup { of: 0 }),
    ("reversed", |rank, ranks| Comm::Split { of: 0, color: 0, key: ranks - rank }),
    ("rotated", |rank, ranks| Comm::Split { of: 0, color: 0, key: (rank + 1) % ranks }),
    ("pairs", |rank, _| Comm::Split { of: 0, color: rank / 2, key: rank }),
    ("parity", |rank, _| Comm::Split { of: 0, color: rank % 2, key: rank }),
    ("idup", |_, _| remade(Constructor::Idup)),
    ("group", |_, _| remade(Constructor::Group)),
    ("cartesian", |_, _| remade(Constructor::Cartesian)),
    ("graph", |_, _| remade(Constructor::Graph)),
    ("merged", |_, _| remade(Constructor::Merged)),
    ("session", |_, _| remade(Constructor::Session)),
]);

fn remade(by: Constructor) -> Comm {
    Comm::Remade { of: 0, by }
}

/// A window as written. `sizing` fills in what the steps decide.
pub struct Declared {
    pub name: String,
    pub location: Location,
    /// Its `counts` are empty if none is given.
    pub plan: WindowPlan,
    pub pad: Option<bool>,
}

pub fn read_all(body: &Node, builder: &mut Builder) -> Result<Vec<Declared>> {
    match (body.get("window"), body.get("windows")) {
        (Some(_), Some(both)) => Err(both
            .error("the case has both `window` and `windows`")
            .help("move the first into `windows`, under a name")),
        (Some(one), None) => Ok(vec![read("window", one, &mut [], builder)?]),
        (None, Some(many)) if (1..=MAX_WINDOWS).contains(&many.entries()?.len()) => {
            let mut all = Vec::new();
            for (name, one) in many.entries()? {
                let next = read(name.text()?, one, &mut all, builder)?;
                all.push(next);
            }
            Ok(all)
        }
        (None, Some(many)) => Err(many
            .error(format!("a case has 1 to {MAX_WINDOWS} windows"))
            .help("write `windows: {name: {flavor: …}}`")),
        (None, None) => Err(body
            .error("missing key `window`")
            .help("add `window: {flavor: allocate, type: int32}`")),
    }
}

fn read_comm(node: &Node, builder: &mut Builder) -> Result<CommId> {
    let (recipe, ranks) = (COMMS.read(node)?, builder.ranks() as i32);
    Ok(match recipe(0, ranks) {
        Comm::World => 0,
        comm if comm == remade(Constructor::Session) && builder.program().requirements.spawned => {
            return Err((node
                .error("a session's world does not have the ranks that were spawned"))
            .help("choose another `comm`, or drop `spawned` from `needs`"));
        }
        _ => builder.comm(|rank| recipe(rank as i32, ranks)),
    })
}

/// Bytes that need no memory behind them may pass the limit of a count.
fn far(node: &Node) -> Result<usize> {
    match node.integer()? {
        bytes @ ..=MAX_UNUSED => Ok(bytes),
        _ => Err(node
            .error("this is more than 64 GiB")
            .help("use a smaller number")),
    }
}

/// Lays the plan over the memory of the earlier window that `name` gives.
fn lay_over(
    plan: &mut WindowPlan,
    node: &Node,
    name: &Node,
    earlier: &mut [Declared],
) -> Result<()> {
    let wanted = name.text()?;
    let Some(id) = earlier.iter().position(|one| one.name == wanted) else {
        return Err(
            (name.error(format!("no window `{wanted}` comes before this one")))
                .help("declare it first, under `windows`"),
        );
    };
    let under = &mut earlier[id];
    let ([count @ (1..)], [_], 0, None) = (
        &under.plan.counts[..],
        &under.plan.disp_units[..],
        under.plan.unused,
        &under.plan.over,
    ) else {
        return Err((name.error(format!("no window can lie over `{wanted}`")))
            .help("give that one a single `count` and `disp_unit`, and no `unused` or `over`"));
    };
    let of_memory = ["memory", "init", "unused", "bottom", "pad"];
    if let Some(key) = of_memory.into_iter().find_map(|key| node.get(key)) {
        return Err(
            (key.error(format!("the memory is that of `{wanted}`"))).help("move this key there")
        );
    }
    if plan.owned_by_mpi() || plan.element != under.plan.element {
        return Err(name
            .error(format!(
                "only a created or dynamic window of its type can lie over `{wanted}`"
            ))
            .help("write `flavor: create` or `dynamic`, and the same `type`"));
    }
    if plan.counts.is_empty() {
        plan.counts.push(count.saturating_sub(plan.offset));
    }
    if plan.counts.iter().any(|own| plan.offset + own > *count) {
        return Err(
            (name.error(format!("the window ends after `{wanted}` does")))
                .help("lower `offset` or `count`"),
        );
    }
    under.plan.pad = *under.pad.get_or_insert(true);
    plan.alloc_mem = under.plan.alloc_mem || under.plan.owned_by_mpi();
    plan.over = Some(Box::new(OpenWindow {
        id: id as WindowId,
        plan: under.plan.clone(),
    }));
    Ok(())
}

fn read(
    name: &str,
    node: &Node,
    earlier: &mut [Declared],
    builder: &mut Builder,
) -> Result<Declared> {
    super::substitute::refuse_unbound(node)?;
    WINDOW.check_keys(node)?;
    let numbers = |key: &str, number: fn(&Node) -> Result<usize>| -> Result<Vec<usize>> {
        match node.get(key) {
            Some(list) if list.one_or_many().is_empty() => Err(list
                .error(format!("`{key}` is empty"))
                .help("write a number, or remove the key")),
            list => list
                .map_or(&[][..], Node::one_or_many)
                .iter()
                .map(number)
                .collect(),
        }
    };
    let flavor = FLAVORS.read_or(node.get("flavor"), Flavor::Allocate)?;
    let element = TYPES.read_or(node.get("type"), Type::Int32)?;
    let mut plan = WindowPlan::new(flavor, element, numbers("count", unsigned)?);
    plan.large = flag(node, "large", false)? && flavor != Flavor::Dynamic;
    if let Some(units) = node.get("disp_unit") {
        plan.disp_units = numbers("disp_unit", if plan.large { far } else { unsigned })?;
        if plan.disp_units.contains(&0) {
            return Err(units
                .error("a displacement unit is 0")
                .help("use 1 or more"));
        }
    }
    plan.comm = node
        .get("comm")
        .map_or(Ok(0), |word| read_comm(word, builder))?;
    plan.split_type = flag(node, "split_type", true)?;
    plan.alloc_mem = MEMORY.read_or(node.get("memory"), true)?;
    plan.offset = unsigned_or(node, "offset", 0)?;
    plan.info = node.get("info").map_or(Ok(Vec::new()), read_hints)?;
    plan.bottom = flag(node, "bottom", false)? && flavor == Flavor::Create;
    if let Some(unused) = node.get("unused") {
        plan.unused = far(unused)?;
        if flavor == Flavor::Dynamic || plan.bottom {
            return Err((unused
                .error("a window with no memory of its own has no bytes to leave unused"))
            .help("use another flavor, and no `bottom`"));
        }
        let units = plan.disp_units.iter().copied();
        if !(units.chain([element.alignment()])).all(|unit| plan.unused.is_multiple_of(unit)) {
            return Err(
                (unused.error("no displacement leads to the first element, aligned"))
                    .help("use a multiple of `disp_unit` and of the type's size"),
            );
        }
    }
    if let Some(value) = node.get("init").filter(|value| !is_null(value)) {
        plan.init = Init::Value(read_element(value, element)?);
    }
    if let Some(under) = node.get("over") {
        lay_over(&mut plan, node, under, earlier)?;
    }
    Ok(Declared {
        name: name.to_owned(),
        location: node.location.clone(),
        plan,
        pad: node.get("pad").map(Node::boolean).transpose()?,
    })
}
