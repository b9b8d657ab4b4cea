//! What the harness and the runner must agree on. Both compile these same files.

pub mod arithmetic;
pub mod instruction;
pub mod observation;
pub mod pattern;
pub mod protocol;
pub mod types;
