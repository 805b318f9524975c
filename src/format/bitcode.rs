//! LLVM bitcode, which is listed with its container's target and not opened.

use super::FormatReader;
use crate::model::{Format, Module};

pub const READER: FormatReader = FormatReader {
    format: Format::Bitcode,
    matches: |head, _| head.starts_with(b"BC\xc0\xde"),
    read: |_, _| Ok(Module::default()),
};
