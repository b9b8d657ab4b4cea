//! Groups of flags that several commands take.

pub mod cases;
pub mod mpi;
pub mod quirks;
pub mod run;
