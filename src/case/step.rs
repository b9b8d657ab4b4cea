//! Reads steps. They are still the same for all ranks.

use super::matrix::Matrix;
use super::ranks::Ranks;
use super::substitute::{Substitution, refuse_unbound};
use super::transfer::{Transfer, Verb};
use super::window::Declared;
use super::words::{
    flag, is_null, is_word, read_asserts, read_element, read_hints, signed, unsigned, unsigned_or,
};
use crate::error::{Error, Location, Result};
use crate::wire::instruction::{Asserts, Await, Errhandler, LockMode, Manage, Query, Synchronize};
use crate::wire::types::Type;
use crate::yaml::{Node, Value};
use std::sync::Arc;

const MAX_THREADS: usize = 16;
const MAX_DEPTH: usize = 64;
const MAX_PAUSE: usize = 10_000_000;
const BESIDE: [&str; 4] = ["by", "window", "fails", "do"];

const WORDS: [&str; 58] = [
    "put",
    "get",
    "accumulate",
    "get_accumulate",
    "fetch_and_op",
    "compare_and_swap",
    "rput",
    "rget",
    "raccumulate",
    "rget_accumulate",
    "load",
    "store",
    "add",
    "scribble",
    "expect",
    "fence",
    "post",
    "start",
    "complete",
    "wait",
    "test",
    "lock",
    "unlock",
    "lock_all",
    "unlock_all",
    "flush",
    "flush_local",
    "flush_all",
    "flush_local_all",
    "sync",
    "barrier",
    "await",
    "until",
    "pause",
    "repeat",
    "for",
    "threads",
    "epoch",
    "attrs",
    "set_name",
    "set_info",
    "get_info",
    "set_errhandler",
    "call_errhandler",
    "set_attr",
    "get_attr",
    "delete_attr",
    "free_key",
    "shared_query",
    "aligned",
    "attach",
    "detach",
    "create",
    "free",
    "free_comm",
    "by",
    "window",
    "fails",
];

const ERROR_CLASSES: [&str; 22] = [
    "arg",
    "assert",
    "base",
    "buffer",
    "count",
    "disp",
    "group",
    "info",
    "keyval",
    "locktype",
    "no_mem",
    "op",
    "other",
    "rank",
    "rma_attach",
    "rma_conflict",
    "rma_flavor",
    "rma_range",
    "rma_sync",
    "size",
    "type",
    "win",
];

/// How an `epoch` block synchronises.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Fence { asserted: bool },
    Pscw { test: bool, nocheck: bool },
    Lock { mode: LockMode, nocheck: bool },
    LockAll { nocheck: bool },
    Flush { all: bool, local: bool },
}

const MODES: [(&str, Mode); 14] = [
    ("fence", Mode::Fence { asserted: false }),
    ("fence_asserted", Mode::Fence { asserted: true }),
    (
        "pscw",
        Mode::Pscw {
            test: false,
            nocheck: false,
        },
    ),
    (
        "pscw_test",
        Mode::Pscw {
            test: true,
            nocheck: false,
        },
    ),
    (
        "pscw_nocheck",
        Mode::Pscw {
            test: false,
            nocheck: true,
        },
    ),
    (
        "lock",
        Mode::Lock {
            mode: LockMode::Shared,
            nocheck: false,
        },
    ),
    (
        "lock_exclusive",
        Mode::Lock {
            mode: LockMode::Exclusive,
            nocheck: false,
        },
    ),
    (
        "lock_nocheck",
        Mode::Lock {
            mode: LockMode::Shared,
            nocheck: true,
        },
    ),
    ("lock_all", Mode::LockAll { nocheck: false }),
    ("lock_all_nocheck", Mode::LockAll { nocheck: true }),
    (
        "flush",
        Mode::Flush {
            all: false,
            local: false,
        },
    ),
    (
        "flush_all",
        Mode::Flush {
            all: true,
            local: false,
        },
    ),
    (
        "flush_local",
        Mode::Flush {
            all: false,
            local: true,
        },
    ),
    (
        "flush_local_all",
        Mode::Flush {
            all: true,
            local: true,
        },
    ),
];

impl Mode {
    pub fn is_passive(self) -> bool {
        !matches!(self, Self::Fence { .. } | Self::Pscw { .. })
    }
}

/// A call that is made once for each of some ranks.
#[derive(Clone, Copy)]
pub enum Aimed {
    Lock(LockMode, Asserts),
    Unlock,
    Flush,
    FlushLocal,
    SharedQuery { large: bool },
}

pub enum Action {
    Transfer(Box<Transfer>),
    Synchronize(Synchronize),
    Post(Ranks, Asserts),
    Start(Ranks, Asserts),
    Aimed(Aimed, Ranks),
    Barrier,
    /// With no names, all that are open.
    Await(Option<Vec<String>>, Await),
    Until {
        from: Ranks,
        at: usize,
        equals: Vec<u8>,
        local: bool,
    },
    Pause(u32),
    /// Buffers' names, each with a value.
    Add(Vec<(Node, Node)>),
    Expect(Vec<(Node, Node)>),
    Scribble(Vec<Node>),
    Queries(Vec<Query>),
    Manage(Manage),
    /// With a length it attaches, else it detaches.
    Regions {
        starts: Vec<usize>,
        len: Option<i64>,
        optional: bool,
    },
    Create {
        size: Option<i64>,
        disp_unit: Option<i64>,
    },
    Free,
    FreeComm,
    Repeat(usize, Vec<Step>),
    Threads(Vec<Vec<Step>>),
    Epoch(Mode, Vec<Step>),
}

pub struct Step {
    pub location: Location,
    pub label: String,
    pub by: Option<Ranks>,
    pub window: usize,
    /// The error classes that it should return, if it misuses MPI.
    pub fails: Vec<String>,
    pub action: Action,
}

pub struct Reader<'a> {
    pub windows: &'a [Declared],
    pub substitution: Substitution,
    pub advisory: bool,
    pub depth: usize,
}

/// A step's word as written, and its value.
fn split(node: &Node) -> Result<(&Node, Node)> {
    let Value::Map(entries) = &node.value else {
        return node.text().map(|_| {
            (
                node,
                Node {
                    value: Value::Null,
                    location: node.location.clone(),
                },
            )
        });
    };
    let mut words = entries
        .iter()
        .filter(|(key, _)| !key.text().is_ok_and(|key| BESIDE.contains(&key)));
    match (words.next(), words.next()) {
        (Some((word, value)), None) => Ok((word, value.clone())),
        (None, _) => Err(node
            .error("the step says nothing to do")
            .help("add a word such as `put` or `fence`")),
        (Some((first, _)), Some((second, _))) => {
            [first, second]
                .into_iter()
                .try_for_each(|key| canonical(key).map(drop))?;
            Err(second.error("a step has one word").help(format!(
                "start a new step with `- `, or indent `{}` under `{}`",
                second.text()?,
                first.text()?
            )))
        }
    }
}

fn canonical(word: &Node) -> Result<&'static str> {
    static OPTIONS: std::sync::LazyLock<[(&str, &str); 58]> =
        std::sync::LazyLock::new(|| WORDS.map(|word| (word, word)));
    word.choice_after("win_", "step", &*OPTIONS)
}

fn names(list: &Node) -> Result<Vec<String>> {
    list.one_or_many()
        .iter()
        .map(|name| name.text().map(String::from))
        .collect()
}

impl Reader<'_> {
    pub fn steps(&mut self, list: &Node, window: usize) -> Result<Vec<Step>> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(list
                .error(format!("blocks nest more than {MAX_DEPTH} deep"))
                .help("flatten them"));
        }
        let steps = list.list()?.iter().map(|node| {
            self.step(node, window)
                .map_err(|error| error.at(&node.location))
        });
        let steps: Vec<Step> = steps.collect::<Result<_>>()?;
        self.depth -= 1;
        Ok(steps)
    }

    fn step(&mut self, node: &Node, outer_window: usize) -> Result<Step> {
        refuse_unbound(node)?;
        let (word, value): (&Node, Node) = split(node)?;
        let word: &str = canonical(word)?;
        let window: usize = match node.get("window") {
            Some(name) => name.choice(
                "window",
                &Vec::from_iter(
                    self.windows
                        .iter()
                        .map(|window| window.name.as_str())
                        .zip(0..),
                ),
            )?,
            None => outer_window,
        };
        let action: Action = match (word, node.get("do")) {
            ("repeat" | "for" | "threads" | "epoch", _) => {
                self.block(word, &value, node.require("do")?, window)?
            }
            (_, Some(body)) => {
                return Err(body
                    .error(format!("`{word}` takes no `do`"))
                    .help("only `repeat`, `for`, `threads` and `epoch` do"));
            }
            (_, None) => action(word, &value, self.windows[window].plan.element)?,
        };
        let class = |name: &Node| {
            Ok(format!(
                "MPI_ERR_{}",
                name.choice_after(
                    "err_",
                    "error class",
                    &ERROR_CLASSES.map(|class| (class, class))
                )?
                .to_uppercase()
            ))
        };
        let fails: Vec<String> = node
            .get("fails")
            .map_or(&[][..], Node::one_or_many)
            .iter()
            .map(class)
            .collect::<Result<_>>()?;
        if !fails.is_empty()
            && (!self.advisory || node.get("by").is_some() || node.get("do").is_some())
        {
            return Err(
                Error::new("`fails` is for one call of all ranks, in an advisory case")
                    .help("add `advisory: true`, and drop `by`"),
            );
        }
        let label: String = match &action {
            Action::Transfer(transfer) if transfer.verb.has_op() => {
                [word, transfer.op.name()].join(" ")
            }
            Action::Epoch(..) => [word, value.text()?].join(" "),
            _ => word.to_owned(),
        };
        Ok(Step {
            location: node.location.clone(),
            label,
            by: node.get("by").map(Ranks::read_actors).transpose()?,
            window,
            fails,
            action,
        })
    }

    fn block(&mut self, word: &str, value: &Node, body: &Node, window: usize) -> Result<Action> {
        Ok(match word {
            "repeat" => Action::Repeat(unsigned(value)?, self.steps(body, window)?),
            "epoch" => Action::Epoch(
                value.choice("epoch mode", &MODES)?,
                self.steps(body, window)?,
            ),
            "for" => {
                let (matrix, mut steps): (Matrix, Vec<Step>) =
                    (Matrix::read(value, false)?, Vec::new());
                for combination in matrix.combinations() {
                    let turn: Node = self
                        .substitution
                        .apply(body, &matrix.bindings(combination))?;
                    steps.append(&mut self.steps(&turn, window)?);
                }
                Action::Repeat(1, steps)
            }
            _ if !(1..=MAX_THREADS).contains(&unsigned(value)?) => {
                return Err(value
                    .error(format!("there can be 1 to {MAX_THREADS} threads"))
                    .help("use fewer"));
            }
            _ => {
                let mut lanes: Vec<Vec<Step>> = Vec::new();
                for lane in 0..unsigned(value)? {
                    let number: Node = Node {
                        value: Value::Scalar {
                            text: Arc::from(lane.to_string()),
                            quoted: false,
                        },
                        location: value.location.clone(),
                    };
                    let own: Node = self.substitution.apply(body, &[("thread", &number)])?;
                    lanes.push(self.steps(&own, window)?);
                }
                Action::Threads(lanes)
            }
        })
    }
}

fn action(word: &str, value: &Node, element: Type) -> Result<Action> {
    let transfer = |verb: Verb| {
        Ok(Action::Transfer(Box::new(Transfer::read(
            verb,
            word.starts_with('r'),
            value,
            element,
        )?)))
    };
    let bare = |action: Action| match value.entries() {
        Ok([]) => Ok(action),
        _ => Err(value
            .error(format!("`{word}` takes no value"))
            .help(format!("write `{word}` alone, or `{word}: {{}}`"))),
    };
    let keys = |keys: &[&str]| value.allow_keys(keys).map(|()| value);
    // `lock: next` is short for `lock: {rank: next}`.
    let main = |key: &str, others: &[&str]| match value.value {
        Value::Map(_) => keys(&[&[key], others].concat())?
            .require(key)
            .and_then(Ranks::read),
        _ => Ranks::read(value),
    };
    match word {
        "put" | "rput" => transfer(Verb::Put),
        "get" | "rget" => transfer(Verb::Get),
        "accumulate" | "raccumulate" => transfer(Verb::Accumulate),
        "get_accumulate" | "rget_accumulate" => transfer(Verb::GetAccumulate),
        "fetch_and_op" => transfer(Verb::FetchAndOp),
        "compare_and_swap" => transfer(Verb::CompareAndSwap),
        "load" => transfer(Verb::Load),
        "store" => transfer(Verb::Store),
        "add" => Ok(Action::Add(value.entries()?.to_vec())),
        "expect" => Ok(Action::Expect(value.entries()?.to_vec())),
        "scribble" => Ok(Action::Scribble(value.one_or_many().to_vec())),
        "fence" => Ok(Action::Synchronize(Synchronize::Fence(read_asserts(
            keys(&["assert"])?,
        )?))),
        "lock_all" => Ok(Action::Synchronize(Synchronize::LockAll(read_asserts(
            keys(&["assert"])?,
        )?))),
        "post" => Ok(Action::Post(
            main("group", &["assert"])?,
            read_asserts(value)?,
        )),
        "start" => Ok(Action::Start(
            main("group", &["assert"])?,
            read_asserts(value)?,
        )),
        "test" if is_word(value, "once") => Ok(Action::Queries(vec![Query::TestOnce])),
        "test" => bare(Action::Synchronize(Synchronize::Test)),
        "complete" => bare(Action::Synchronize(Synchronize::Complete)),
        "wait" => bare(Action::Synchronize(Synchronize::Wait)),
        "unlock_all" => bare(Action::Synchronize(Synchronize::UnlockAll)),
        "flush_all" => bare(Action::Synchronize(Synchronize::Flush(None))),
        "flush_local_all" => bare(Action::Synchronize(Synchronize::FlushLocal(None))),
        "sync" => bare(Action::Synchronize(Synchronize::Sync)),
        "lock" => {
            let modes: [(&str, LockMode); 3] = [
                ("shared", LockMode::Shared),
                ("exclusive", LockMode::Exclusive),
                ("invalid", LockMode::Invalid),
            ];
            let mode: LockMode = value.get("mode").map_or(Ok(LockMode::Shared), |mode| {
                mode.choice_after("lock_", "lock mode", &modes)
            })?;
            Ok(Action::Aimed(
                Aimed::Lock(mode, read_asserts(value)?),
                main("rank", &["mode", "assert"])?,
            ))
        }
        "unlock" => Ok(Action::Aimed(Aimed::Unlock, main("rank", &[])?)),
        "flush" => Ok(Action::Aimed(Aimed::Flush, main("rank", &[])?)),
        "flush_local" => Ok(Action::Aimed(Aimed::FlushLocal, main("rank", &[])?)),
        "shared_query" => Ok(Action::Aimed(
            Aimed::SharedQuery {
                large: flag(value, "large", false)?,
            },
            main("rank", &["large"])?,
        )),
        "barrier" => bare(Action::Barrier),
        "await" => read_await(value),
        "until" => Ok(Action::Until {
            from: Ranks::read(keys(&["from", "at", "equals", "local"])?.require("from")?)?,
            at: unsigned_or(value, "at", 0)?,
            equals: read_element(value.require("equals")?, element)?,
            local: flag(value, "local", false)?,
        }),
        "pause" if unsigned(value)? > MAX_PAUSE => Err(value
            .error("a pause is at most 10 s")
            .help("the unit is microseconds")),
        "pause" => Ok(Action::Pause(value.integer()?)),
        "attach" | "detach" => {
            let (at, count) = (
                unsigned_or(keys(&["at", "count", "regions", "optional"])?, "at", 0)?,
                unsigned_or(value, "count", 1)?,
            );
            let regions: u16 = value.get("regions").map_or(Ok(1), Node::integer)?;
            Ok(Action::Regions {
                starts: (0..usize::from(regions))
                    .map(|region| at + 2 * count * region)
                    .collect(),
                len: (word == "attach").then_some((count * element.extent()) as i64),
                optional: flag(value, "optional", false)?,
            })
        }
        "create" => Ok(Action::Create {
            size: keys(&["size", "disp_unit"])?
                .get("size")
                .map(signed)
                .transpose()?,
            disp_unit: value.get("disp_unit").map(signed).transpose()?,
        }),
        "free" => bare(Action::Free),
        "free_comm" => bare(Action::FreeComm),
        "call_errhandler" => bare(Action::Queries(vec![Query::CallErrhandler])),
        _ => about_the_window(word, value),
    }
}

fn read_await(value: &Node) -> Result<Action> {
    let ways: [(&str, Await); 5] = [
        ("wait", Await::Wait),
        ("test", Await::Test),
        ("waitall", Await::WaitAll),
        ("testall", Await::TestAll),
        ("waitany", Await::WaitAny),
    ];
    let requests: Option<&Node> = match value.value {
        Value::Map(_) => value
            .allow_keys(&["requests", "with"])
            .map(|()| value.get("requests"))?,
        _ => Some(value),
    };
    let named: Option<&Node> = requests.filter(|list| !is_null(list) && !is_word(list, "all"));
    Ok(Action::Await(
        named.map(names).transpose()?,
        value
            .get("with")
            .map_or(Ok(Await::Wait), |way| way.choice("way to wait", &ways))?,
    ))
}

fn about_the_window(word: &str, value: &Node) -> Result<Action> {
    let attributes: [(&str, &Query); 12] = [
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
    ];
    let handlers: [(&str, Errhandler); 5] = [
        ("fatal", Errhandler::Fatal),
        ("are_fatal", Errhandler::Fatal),
        ("return", Errhandler::Return),
        ("abort", Errhandler::Abort),
        ("custom", Errhandler::Custom),
    ];
    let queries = |query: &dyn Fn(&Node) -> Result<Query>| match value.one_or_many() {
        [] => Err(value
            .error(format!("`{word}` asks for nothing"))
            .help("list what it should check")),
        items => items
            .iter()
            .map(query)
            .collect::<Result<_>>()
            .map(Action::Queries),
    };
    Ok(Action::Manage(match word {
        "attrs" => {
            return queries(&|name| name.choice_after("win_", "attribute", &attributes).cloned());
        }
        "get_info" => return queries(&|key| Ok(Query::Info(key.text()?.to_owned()))),
        "get_attr" => return queries(&|key| Ok(Query::Attr(key.integer()?))),
        "aligned" => {
            return queries(&|bytes| Ok(Query::Misalignment(bytes.integer::<u32>()?.max(1))));
        }
        "set_name" => Manage::SetName(value.text()?.to_owned()),
        "set_info" if is_word(value, "current") => Manage::EchoInfo,
        "set_info" => Manage::SetInfo(read_hints(value)?),
        "set_errhandler" => {
            Manage::SetErrhandler(value.choice_after("errors_", "error handler", &handlers)?)
        }
        "set_attr" => {
            value.allow_keys(&["key", "value"])?;
            Manage::SetAttr {
                key: value.require("key")?.integer()?,
                value: value.require("value")?.integer()?,
            }
        }
        "delete_attr" => Manage::DeleteAttr {
            key: value.integer()?,
        },
        "free_key" => Manage::FreeKey {
            key: value.integer()?,
        },
        _ => {
            return Err(Error::new(format!("`{word}` is not a step"))
                .help("put it beside one, such as `{by: 0, fence: {}}`"));
        }
    }))
}
