//! Benchmarks of tabhand.
