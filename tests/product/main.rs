//! Tests of the `fencepost` binary, as users run it.

mod cases;
mod explore;
mod faults;
mod harness;
mod install;
mod plan;
mod report;
mod repro;
mod support;
mod survey;
