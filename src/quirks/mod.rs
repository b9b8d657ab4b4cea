//! The quirk table.

pub mod api;
