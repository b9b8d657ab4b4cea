//! Faults injected over the profiling interface, to show what the suite catches.
