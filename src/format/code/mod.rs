//! Readers of kernels' instructions. Each gives the vendor-neutral [`Code`].
//!
//! They are no disassemblers: they only need to know what an instruction loads from the payload and
//! the buffers, and which capability it needs. Whatever they cannot follow makes the answer vaguer,
//! and never wrong. `docs/code.md` has the methods and their limits.

pub mod amd;
pub mod function;
pub mod nvidia;
pub mod ptx;
pub mod sass;
pub mod spirv;

use super::ReadOptions;
use crate::bytes::Error;
use crate::model::{Code, Format, Kernel, Module, Text};

pub type Outcome = Result<Code, Unread>;

/// A sentence on why a kernel's code was not read.
pub struct Unread(Text);

impl Unread {
    pub fn because(reason: &'static str) -> Self {
        Self(reason.into())
    }
}

impl From<Error> for Unread {
    fn from(error: Error) -> Self {
        Self(format!("The code could not be read: {error}.").into())
    }
}

impl Kernel {
    pub(super) fn set_code(&mut self, outcome: Outcome) {
        match outcome {
            Ok(code) => self.code = Some(Box::new(code)),
            Err(Unread(reason)) => self.code_unread = Some(reason),
        }
    }
}

impl Module {
    /// Gives a reason to each kernel whose code is asked for, and which no reader has seen.
    pub fn mark_unread_code(&mut self, options: ReadOptions) {
        if !options.code {
            return;
        }
        let reason = match self.format {
            Format::AmdHsa | Format::Cubin | Format::Ptx | Format::Spirv => {
                "This report was exported without the code. Open the binary, or export it with \
                 --code."
            }
            Format::Zebin | Format::PatchTokens => "Intel's machine code is not read.",
            Format::AmdPal => "The code of PAL pipelines is not read.",
            Format::AmdIl => "The code of AMDIL binaries is not read.",
            Format::Bitcode => "The code of LLVM bitcode is not read.",
            Format::Dxbc | Format::Dxil => "The code of DirectX shaders is not read.",
            Format::TileIr => "The code of Tile IR is not read.",
        };
        for (index, kernel) in self.kernels.iter_mut().enumerate() {
            if options.covers(index) && kernel.code.is_none() {
                kernel.code_unread.get_or_insert(reason.into());
            }
        }
    }
}
