//! One job of the runner, from start to clean-up.
