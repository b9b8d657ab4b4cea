//! Tests of the `fencepost` binary, as users run it.

#![allow(dead_code)]

mod cases;
mod explore;
mod faults;
mod harness;
mod install;
mod plan;
mod quirks;
mod report;
mod repro;
mod sparse;
mod support;
mod survey;
