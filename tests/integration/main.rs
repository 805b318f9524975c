//! Tests through the command and the library. They share one binary, so that they are linked once.

mod corpus;
mod support;
