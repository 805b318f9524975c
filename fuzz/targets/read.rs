//! Any bytes as an input file: every container and reader at every depth, and all that is made of their models.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    exercise::read(bytes);
});
