//! Starts ranks on a batch of programs, and leaves nothing behind.

pub mod interrupt;
