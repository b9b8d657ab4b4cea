//! What a rank computes by itself, between MPI calls.

use super::types::Scalar;
use serde::{Deserialize, Serialize};

/// Integers wrap, and divide toward zero. Floats round as IEEE 754 says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Min,
    Max,
    And,
    Or,
    Xor,
}

macro_rules! each_pair {
    ($number:ty, $into:expr, $with:expr, |$a:ident, $b:ident| $result:expr) => {{
        const LEN: usize = size_of::<$number>();
        let operands = $with.as_chunks::<LEN>().0.iter().cycle();
        for (left, right) in $into.as_chunks_mut::<LEN>().0.iter_mut().zip(operands) {
            let ($a, $b) = (
                <$number>::from_le_bytes(*left),
                <$number>::from_le_bytes(*right),
            );
            *left = $result.to_le_bytes();
        }
    }};
}

macro_rules! integers {
    ($number:ty, $op:expr, $into:expr, $with:expr) => {
        each_pair!($number, $into, $with, |a, b| match $op {
            Arithmetic::Add => a.wrapping_add(b),
            Arithmetic::Subtract => a.wrapping_sub(b),
            Arithmetic::Multiply => a.wrapping_mul(b),
            // A faulty MPI may deliver a zero, and the runner must live to report it.
            Arithmetic::Divide => a.checked_div(b).unwrap_or(0),
            Arithmetic::Remainder => a.checked_rem(b).unwrap_or(0),
            Arithmetic::Min => a.min(b),
            Arithmetic::Max => a.max(b),
            Arithmetic::And => a & b,
            Arithmetic::Or => a | b,
            Arithmetic::Xor => a ^ b,
        })
    };
}

macro_rules! floats {
    ($number:ty, $op:expr, $into:expr, $with:expr) => {
        each_pair!($number, $into, $with, |a, b| match $op {
            Arithmetic::Add => a + b,
            Arithmetic::Subtract => a - b,
            Arithmetic::Multiply => a * b,
            Arithmetic::Divide => a / b,
            Arithmetic::Remainder => a % b,
            Arithmetic::Min => a.min(b),
            Arithmetic::Max => a.max(b),
            Arithmetic::And => <$number>::from_bits(a.to_bits() & b.to_bits()),
            Arithmetic::Or => <$number>::from_bits(a.to_bits() | b.to_bits()),
            Arithmetic::Xor => <$number>::from_bits(a.to_bits() ^ b.to_bits()),
        })
    };
}

impl Arithmetic {
    /// `into[i] = into[i] op with[i]`; a shorter `with` repeats. False for a long double, which
    /// Rust lacks and the model therefore refuses.
    pub fn apply(self, scalar: Scalar, into: &mut [u8], with: &[u8]) -> bool {
        match scalar {
            Scalar::Signed(1) => integers!(i8, self, into, with),
            Scalar::Signed(2) => integers!(i16, self, into, with),
            Scalar::Signed(4) => integers!(i32, self, into, with),
            Scalar::Signed(8) => integers!(i64, self, into, with),
            Scalar::Unsigned(1) | Scalar::Bool => integers!(u8, self, into, with),
            Scalar::Unsigned(2) => integers!(u16, self, into, with),
            Scalar::Unsigned(4) => integers!(u32, self, into, with),
            Scalar::Unsigned(8) => integers!(u64, self, into, with),
            Scalar::Ieee(4) => floats!(f32, self, into, with),
            Scalar::Ieee(8) => floats!(f64, self, into, with),
            _ => return false,
        }
        true
    }
}
