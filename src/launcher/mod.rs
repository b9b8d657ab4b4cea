//! Command lines that start ranks.
