//! Fits each window to the steps: its size, its first values, and how they are published.

use super::flatten::{Item, Placed, grain, reach, walk};
use super::step::{Action, Aimed};
use super::transfer::{At, Count};
use super::window::Declared;
use crate::base::error::{Error, Result};
use crate::program::{Init, OpenWindow, Publish, WindowPlan};
use crate::wire::instruction::{Algorithm, ELEMENT_CELLS, MUTEX_CELLS, Synchronize, WindowId};
use crate::wire::pattern::Pattern;
use crate::wire::types::{Family, Op, Scalar, Type};
use std::ops::Range;

/// What the steps do with one window.
#[derive(Default)]
struct Usage<'i, 'a> {
    transfers: Vec<&'i Placed<'a>>,
    /// The elements that other steps reach.
    end: usize,
    /// The elements of a list.
    appended: usize,
    polled: bool,
    locked: bool,
    attaches: bool,
    creates: bool,
}

pub struct Fitted {
    pub window: OpenWindow,
    /// The most sums and the most products that reach one element, and whether any op is logical.
    depths: (u32, u32),
    logical: bool,
    /// A step creates it.
    pub explicit: bool,
}

impl Fitted {
    /// Values on which every result of the window's ops is exact, and none overflows.
    pub fn pattern(&self, element: Type) -> Pattern {
        let ((sums, products), scalar): ((u32, u32), Scalar) = (self.depths, element.scalars().0);
        if sums + products == 0 || scalar == Scalar::Bool {
            return if self.logical {
                Pattern::Truth
            } else {
                Pattern::Any
            };
        }
        let carries = (sums + 1).next_power_of_two().ilog2()
            + products * u32::from(element.family() == Family::Complex);
        Pattern::Bounded((scalar.precision().saturating_sub(carries) / (products + 1)).max(1) as u8)
    }
}

impl Placed<'_> {
    /// Its first element and its count, in a window of known size.
    pub fn settle(&self, plan: &WindowPlan) -> Result<(i64, i64)> {
        let target = self.target.max(0) as usize;
        let size = plan.count(target) as i64;
        Ok(match (self.at, self.count) {
            (At::Element(at), Count::Given(count)) => (at, count),
            (At::Element(_), _) if self.transfer.layout.is_some() => {
                return Err(Error::new("`count: whole` takes no layout").help("give a number"));
            }
            (At::Element(at), _) => (
                at,
                (size - at).max(0) * plan.element.extent() as i64
                    / self.transfer.element.extent() as i64,
            ),
            (_, Count::Given(count)) => {
                let grain = grain(self.transfer, plan, target);
                (
                    (size - reach(self.transfer, count, plan)?.end).div_euclid(grain) * grain,
                    count,
                )
            }
            _ => unreachable!("flattening refuses it"),
        })
    }

    /// The window's elements that it reaches.
    pub fn span(&self, plan: &WindowPlan) -> Result<Range<i64>> {
        let (at, count) = self.settle(plan)?;
        let span = reach(self.transfer, count, plan)?;
        Ok(at + span.start..at + span.end)
    }
}

pub fn fit(windows: &[Declared], items: &[Item]) -> Result<Vec<Fitted>> {
    let mut usages: Vec<Usage> = windows.iter().map(|_| Usage::default()).collect();
    walk(items, &mut |item| match item {
        Item::Transfer(placed) => usages[placed.step.window].transfers.push(placed),
        Item::Epoch(step, mode, inner) if mode.is_passive() => {
            usages[step.window].locked |= inner.is_empty();
            walk(inner, &mut |item| {
                if let Item::Transfer(placed) = item {
                    usages[placed.step.window].locked = true;
                }
            });
        }
        Item::Plain(step, _) => {
            let usage = &mut usages[step.window];
            match &step.action {
                Action::Aimed(Aimed::Lock(..), _)
                | Action::Synchronize(Synchronize::LockAll(_)) => usage.locked = true,
                Action::Until { at, .. } => {
                    (usage.end, usage.polled) = (usage.end.max(at + 1), true)
                }
                Action::Enter(Algorithm::List, _) => {
                    usage.appended += 1;
                    usage.end = usage.end.max((usage.appended + 1) * ELEMENT_CELLS);
                    usage.polled = true;
                }
                Action::Enter(..) => (usage.end, usage.polled) = (usage.end.max(MUTEX_CELLS), true),
                Action::Create { .. } => usage.creates = true,
                Action::Regions {
                    starts,
                    len: Some(len),
                    ..
                } => {
                    let count = *len as usize / windows[step.window].plan.element.extent();
                    (usage.end, usage.attaches) = (
                        usage.end.max(starts.last().map_or(0, |at| at + count)),
                        true,
                    );
                }
                _ => {}
            }
        }
        _ => {}
    });
    let mut all = ((0..).zip(windows).zip(&usages))
        .map(|((id, declared), usage)| fit_one(id, declared, usage))
        .collect::<Result<Vec<_>>>()?;
    choose_values(&mut all);
    Ok(all)
}

/// The values must suit the ops of every window that lies in the same memory.
fn choose_values(all: &mut [Fitted]) {
    let memory =
        |one: &Fitted| usize::from((one.window.plan.over.as_deref()).unwrap_or(&one.window).id);
    let mut totals = vec![((0, 0), false); all.len()];
    for one in &*all {
        let ((sums, products), logical) = &mut totals[memory(one)];
        *sums += one.depths.0;
        *products += one.depths.1;
        *logical |= one.logical;
    }
    for one in all {
        (one.depths, one.logical) = totals[memory(one)];
        if let Init::Pattern(_) = one.window.plan.init {
            one.window.plan.init = Init::Pattern(one.pattern(one.window.plan.element));
        }
    }
}

fn fit_one(id: WindowId, declared: &Declared, usage: &Usage) -> Result<Fitted> {
    let mut plan = declared.plan.clone();
    if plan.counts.is_empty() {
        let mut end = usage.end.max(1) as i64;
        for placed in &usage.transfers {
            let (at, count): (i64, i64) = match (placed.at, placed.count) {
                (At::Element(at), Count::Given(count)) => (at, count),
                _ => {
                    return Err(Error::new("`last` and `whole` need the window's size")
                        .at(&placed.step.location)
                        .help("give the window a `count`"));
                }
            };
            end = end.max(at + reach(placed.transfer, count, &plan)?.end);
        }
        plan.counts = vec![end as usize];
    }
    let moves_data = usage.polled || !usage.transfers.is_empty();
    plan.pad = declared.pad.unwrap_or(moves_data);
    plan.attach = !usage.attaches;
    plan.publish = match usage.locked {
        true => Publish::Lock,
        false if moves_data => Publish::Fence,
        false => Publish::Never,
    };
    let with_op = |op: Op| {
        usage
            .transfers
            .iter()
            .filter(move |placed| placed.transfer.verb.has_op() && placed.transfer.op == op)
    };
    let depth = |op: Op| -> Result<u32> {
        let mut edges: Vec<(i32, i64, i32)> = Vec::new();
        for placed in with_op(op) {
            let span = placed
                .span(&plan)
                .map_err(|error| error.at(&placed.step.location))?;
            edges.extend([
                (placed.target, span.start, 1),
                (placed.target, span.end, -1),
            ]);
        }
        edges.sort_unstable();
        let depths = edges.iter().scan(0, |depth: &mut i32, edge| {
            *depth += edge.2;
            Some(*depth)
        });
        Ok(depths.max().unwrap_or(0) as u32)
    };
    let depths = (depth(Op::Sum)?, depth(Op::Prod)?);
    let logical = [Op::Land, Op::Lor, Op::Lxor]
        .into_iter()
        .any(|op| with_op(op).next().is_some());
    Ok(Fitted {
        window: OpenWindow { id, plan },
        depths,
        logical,
        explicit: usage.creates,
    })
}
