//! Which tests to take.
