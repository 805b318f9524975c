//! Any text as C or C++ declarations, which are checked against layouts and name their bytes.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| exercise::declarations(bytes));
