//! Any bytes as a dump, and as the values of some layouts.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| exercise::dump(bytes));
