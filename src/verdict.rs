//! What an outcome means.
