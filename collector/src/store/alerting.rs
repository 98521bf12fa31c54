//! Reads for alerts.
