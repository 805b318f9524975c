//! GPU architectures: their names and what they can do.
