//! The public lookup.
