//! Validation plans.
