//! What a rank saw, for the model to judge.

use serde::{Deserialize, Serialize};

/// What a query returned. [`Query`](super::instruction::Query) says what the numbers mean.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Answer {
    pub numbers: Vec<i64>,
    pub text: String,
}

/// A rank reports one for each `Observe`, `Query`, `Await` and `ExpectError`, in their order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Observation {
    Bytes(#[serde(with = "serde_bytes")] Vec<u8>),
    Answer(Answer),
}
