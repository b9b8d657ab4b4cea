//! Runs over many releases.
