//! Which quirks to apply.
