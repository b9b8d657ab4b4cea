//! Forms and readers of the steps that are too long for a line of the table.

use super::form::Form::{self, Choice, Count, Either, Flag, Integer, Many, Map, Text};
use super::form::Need::{Optional, Required};
use super::form::{Key, Words};
use super::ranks::{RANKS, Ranks};
use super::step::{Action, Aimed};
use super::words::{
    ASSERT, ELEMENT, flag, is_null, is_word, read_asserts, read_element, signed, unsigned,
    unsigned_or,
};
use crate::base::error::Result;
use crate::base::yaml::{Node, Value};
use crate::wire::instruction::{Algorithm, Await, Errhandler, LockMode, Query};
use crate::wire::types::Type;

const MAX_PAUSE: usize = 10_000_000;

/// A step as it is written, once its keys are known to be those of its form.
#[derive(Clone, Copy)]
pub struct Given<'a> {
    pub word: &'static str,
    pub value: &'a Node,
    /// The type of the step's window.
    pub element: Type,
}

impl Given<'_> {
    pub fn refuse_value(self) -> Result<()> {
        let Self { word, value, .. } = self;
        match value.entries() {
            Ok([]) => Ok(()),
            _ => Err(value
                .error(format!("`{word}` takes no value"))
                .help(format!("write `{word}` alone, or `{word}: {{}}`"))),
        }
    }

    /// `lock: next` is short for `lock: {rank: next}`.
    pub fn ranks(self, key: &str) -> Result<Ranks> {
        match self.value.value {
            Value::Map(_) => Ranks::read(self.value.require(key)?),
            _ => Ranks::read(self.value),
        }
    }

    pub fn aimed(self, call: Aimed) -> Result<Action> {
        Ok(Action::Aimed(call, self.ranks("rank")?))
    }

    pub fn queries(self, query: fn(&Node) -> Result<Query>) -> Result<Action> {
        match self.value.one_or_many() {
            [] => Err((self
                .value
                .error(format!("`{}` asks for nothing", self.word)))
            .help("list what it should check")),
            items => Ok(Action::Queries(
                items.iter().map(query).collect::<Result<_>>()?,
            )),
        }
    }
}

#[rustfmt::skip]
const LOCK_MODES: Words<LockMode> = Words::new("lock mode", "lock_", &[
    ("shared", LockMode::Shared),
    ("exclusive", LockMode::Exclusive),
    ("invalid", LockMode::Invalid),
]);
pub const RANK: Key = Key("rank", Required, RANKS);
const MODE: Key = Key("mode", Optional, Choice(|| LOCK_MODES.words()));
pub const LOCK: Form = Either(&[RANKS, Map(&[&[RANK, MODE, ASSERT]])]);

pub fn lock(step: Given) -> Result<Action> {
    let mode = LOCK_MODES.read_or(step.value.get("mode"), LockMode::Shared)?;
    step.aimed(Aimed::Lock(mode, read_asserts(step.value)?))
}

#[rustfmt::skip]
const WAYS: Words<Await> = Words::new("way to wait", "", &[
    ("wait", Await::Wait),
    ("test", Await::Test),
    ("waitall", Await::WaitAll),
    ("testall", Await::TestAll),
    ("waitany", Await::WaitAny),
    ("testany", Await::TestAny),
    ("waitsome", Await::WaitSome),
    ("testsome", Await::TestSome),
]);
const REQUESTS: Key = Key("requests", Optional, Many(&Text));
const WITH: Key = Key("with", Optional, Choice(|| WAYS.words()));
pub const AWAIT: Form = Either(&[Many(&Text), Map(&[&[REQUESTS, WITH]])]);

pub fn await_requests(Given { value, .. }: Given) -> Result<Action> {
    let requests = match value.value {
        Value::Map(_) => value.get("requests"),
        _ => Some(value),
    };
    let names = (requests.filter(|list| !is_null(list) && !is_word(list, "all"))).map(|list| {
        list.one_or_many()
            .iter()
            .map(|name| name.text().map(String::from))
            .collect::<Result<_>>()
    });
    Ok(Action::Await(
        names.transpose()?,
        WAYS.read_or(value.get("with"), Await::Wait)?,
    ))
}

pub const UNTIL: Form = Map(&[&[
    Key("from", Required, RANKS),
    Key("at", Optional, Count),
    Key("equals", Required, ELEMENT),
    Key("local", Optional, Flag),
]]);

pub fn until(Given { value, element, .. }: Given) -> Result<Action> {
    Ok(Action::Until {
        from: Ranks::read(value.require("from")?)?,
        at: unsigned_or(value, "at", 0)?,
        equals: read_element(value.require("equals")?, element)?,
        local: flag(value, "local", false)?,
    })
}

#[rustfmt::skip]
const ALGORITHMS: Words<Algorithm> = Words::new("algorithm", "", &[
    ("swap", Algorithm::Swap),
    ("ticket", Algorithm::Ticket),
    ("peterson", Algorithm::Peterson),
    ("queue", Algorithm::Queue),
    ("list", Algorithm::List),
]);
pub const ENTER: Form = Map(&[&[
    Key("with", Required, Choice(|| ALGORITHMS.words())),
    Key("home", Optional, Count),
]]);

pub fn enter(Given { value, .. }: Given) -> Result<Action> {
    let algorithm = ALGORITHMS.read(value.require("with")?)?;
    Ok(Action::Enter(algorithm, unsigned_or(value, "home", 0)?))
}

pub fn pause(Given { value, .. }: Given) -> Result<Action> {
    match unsigned(value)? {
        ..=MAX_PAUSE => Ok(Action::Pause(value.integer()?)),
        _ => Err((value.error("a pause is at most 10 s")).help("the unit is microseconds")),
    }
}

pub const REGIONS: Form = Map(&[&[
    Key("at", Optional, Count),
    Key("count", Optional, Count),
    Key("regions", Optional, Count),
    Key("optional", Optional, Flag),
]]);

pub fn regions(Given { value, element, .. }: Given, attaches: bool) -> Result<Action> {
    let at = unsigned_or(value, "at", 0)?;
    let count = unsigned_or(value, "count", 1)?;
    let regions = value.get("regions").map_or(Ok(1), Node::integer::<u16>)?;
    Ok(Action::Regions {
        starts: (0..usize::from(regions))
            .map(|region| at + 2 * count * region)
            .collect(),
        len: attaches.then_some((count * element.extent()) as i64),
        optional: flag(value, "optional", false)?,
    })
}

pub const HOLD: Form = Map(&[&[
    Key("windows", Required, Count),
    Key("optional", Optional, Flag),
]]);

pub fn hold(Given { value, .. }: Given) -> Result<Action> {
    Ok(Action::Hold {
        count: value.require("windows")?.integer::<u16>()?.into(),
        optional: flag(value, "optional", false)?,
    })
}

pub const CREATE: Form = Map(&[&[
    Key("size", Optional, Integer),
    Key("disp_unit", Optional, Integer),
]]);

pub fn create(Given { value, .. }: Given) -> Result<Action> {
    Ok(Action::Create {
        size: value.get("size").map(signed).transpose()?,
        disp_unit: value.get("disp_unit").map(signed).transpose()?,
    })
}

#[rustfmt::skip]
pub const ATTRIBUTES: Words<&Query> = Words::new("attribute", "win_", &[
    ("base", &Query::Base),
    ("size", &Query::Size),
    ("disp_unit", &Query::DispUnit),
    ("flavor", &Query::Flavor),
    ("model", &Query::Model),
    ("group", &Query::Group),
    ("name", &Query::Name),
    ("null_name", &Query::NullName),
    ("errhandler", &Query::Errhandler),
    ("default_errhandler", &Query::DefaultErrhandler),
    ("fortran_handle", &Query::FortranHandle),
    ("address_arithmetic", &Query::AddressArithmetic(3)),
]);

#[rustfmt::skip]
pub const HANDLERS: Words<Errhandler> = Words::new("error handler", "errors_", &[
    ("fatal", Errhandler::Fatal),
    ("are_fatal", Errhandler::Fatal),
    ("return", Errhandler::Return),
    ("abort", Errhandler::Abort),
    ("custom", Errhandler::Custom),
]);
