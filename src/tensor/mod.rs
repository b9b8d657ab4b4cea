//! Distributed tensors in windows.
