//! Tests as C programs.
