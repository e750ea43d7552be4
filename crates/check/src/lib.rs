//! Flows and snapshot baselines for tabhand.
