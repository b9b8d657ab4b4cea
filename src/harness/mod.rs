//! Runs tests in batches and decides what each outcome means.
