//! Finding, fetching and identifying MPIs, and building the runner for them.
