//! Reports on quirks and results.
