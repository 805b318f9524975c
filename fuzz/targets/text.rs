//! Any text as a filter, link, allow list, offset, GPU name, kernel name or planner field.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| exercise::text(bytes));
