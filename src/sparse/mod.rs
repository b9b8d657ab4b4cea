//! Sparse storage in windows.
