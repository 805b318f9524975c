//! Tests through the command and the library. They share one binary, so that they are linked once.

mod amd;
mod amd_metadata;
mod containers;
mod corpus;
mod extract;
mod nvidia;
mod spirv;
mod spirv_words;
mod support;
