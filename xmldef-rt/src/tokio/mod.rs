//! Servers and clients.
