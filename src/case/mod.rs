//! Cases as data, and the tests that they expand to.
