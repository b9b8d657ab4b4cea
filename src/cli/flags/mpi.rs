//! Which MPI to use, and how to launch it.
