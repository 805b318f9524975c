//! What a mnemonic with its suffixes says of an instruction. Each distinct one is looked at once.

use crate::format::code::function::Rows;
use crate::format::code::nvidia::Row;

#[derive(Clone, Copy)]
pub struct Meaning {
    pub role: Role,
    pub rows: Rows,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Each has the bytes that it loads, if its type is known.
    LoadParameter(Option<u64>),
    LoadConstant(Option<u64>),
    LoadLocal,
    StoreLocal,
    Move,
    Add,
    Call,
    /// It writes no memory but that of a call's parameters.
    Harmless,
    /// If it names an address, it may write there.
    Other,
}

struct Mnemonic<'a> {
    text: &'a str,
    /// Split at the dots.
    parts: Vec<&'a str>,
}

impl Meaning {
    pub fn of(text: &str) -> Self {
        let mnemonic = Mnemonic {
            text,
            parts: text.split('.').collect(),
        };
        Self {
            role: mnemonic.role(),
            rows: mnemonic.rows(),
        }
    }
}

impl Mnemonic<'_> {
    fn name(&self) -> &str {
        self.parts.first().unwrap_or(&"")
    }

    /// Whether it has one of these suffixes, with or without a `::` qualifier.
    fn has(&self, suffixes: &[&str]) -> bool {
        let mut own = self.parts.iter().skip(1);
        own.any(|part| suffixes.contains(&part.split("::").next().unwrap_or(part)))
    }

    fn role(&self) -> Role {
        match self.name() {
            "ld" if self.has(&["param"]) => Role::LoadParameter(self.access_size()),
            "ld" if self.has(&["const"]) => Role::LoadConstant(self.access_size()),
            "ld" if self.has(&["local"]) => Role::LoadLocal,
            "st" if self.has(&["local"]) => Role::StoreLocal,
            "st" if self.has(&["param"]) => Role::Harmless,
            "wmma" if self.has(&["load"]) => Role::Harmless,
            "ld" | "ldu" | "ldmatrix" | "prefetch" | "prefetchu" | "tex" | "tld4" | "txq"
            | "suld" | "suq" => Role::Harmless,
            "mov" => Role::Move,
            "add" => Role::Add,
            "call" => Role::Call,
            _ => Role::Other,
        }
    }

    fn access_size(&self) -> Option<u64> {
        let number_after = |letters: &[char]| {
            let number = |part: &&str| part.strip_prefix(letters)?.parse::<u8>().ok();
            self.parts.iter().find_map(number).map(u64::from)
        };
        let bits = number_after(&['b', 's', 'u', 'f'])?;
        Some(bits / 8 * number_after(&['v']).unwrap_or(1))
    }

    fn rows(&self) -> Rows {
        match self.name() {
            "mma" => self.multiply_rows(),
            "wmma" if self.has(&["mma"]) => self.multiply_rows(),
            "wgmma" if self.has(&["mma_async"]) => Row::Wgmma.bit() | self.multiply_rows(),
            "tcgen05" => Row::Tcgen05.bit() | self.tensor_memory_rows(),
            "ldmatrix" => Row::Ldmatrix.bit(),
            "stmatrix" => Row::Stmatrix.bit(),
            "add" | "sub" | "mul" | "mad" | "fma" | "min" | "max" | "set" | "setp" => {
                self.arithmetic_rows()
            }
            "div" | "rcp" | "sqrt" | "rsqrt" => Row::Fp64Arithmetic.when(self.has(&["f64"])),
            "cvt" => Row::Fp4Convert.when(self.converts_to_fp4()),
            "dp2a" | "dp4a" => Row::Dp4a.bit(),
            "st" | "red" if self.has(&["async"]) => Row::Clusters.bit(),
            "atom" | "red" => Row::Fp64AtomicAdd.when(self.has(&["add"]) && self.has(&["f64"])),
            "match" => Row::WarpMatch.bit(),
            "redux" => Row::WarpReduce.bit(),
            "mbarrier" => Row::Mbarrier.bit(),
            "barrier" => Row::Clusters.when(self.has(&["cluster"])),
            "mapa" | "getctarank" => Row::Clusters.bit(),
            "setmaxnreg" => Row::Setmaxnreg.bit(),
            "cp" if self.has(&["commit_group", "wait_group"]) => 0,
            "cp" if self.has(&["bulk"]) => Row::BulkCopy.bit(),
            "cp" if self.has(&["mbarrier"]) => Row::Mbarrier.bit(),
            "cp" => Row::AsyncCopy.when(self.has(&["ca", "cg"])),
            _ => 0,
        }
    }

    fn multiply_rows(&self) -> Rows {
        const INPUTS: [(&[&str], Row); 8] = [
            (&["kind"], Row::MmaF8f6f4),
            (&["e4m3", "e5m2"], Row::MmaFp8),
            (&["bf16"], Row::MmaBf16),
            (&["tf32"], Row::MmaTf32),
            (&["f64"], Row::MmaF64),
            (&["s8", "u8"], Row::MmaInt8),
            (&["s4", "u4"], Row::MmaInt4),
            (&["b1"], Row::MmaB1),
        ];
        let found = INPUTS.iter().find(|(suffixes, _)| self.has(suffixes));
        let input = found.map_or(Row::MmaF16, |&(_, row)| row);
        input.bit() | Row::MmaSparse.when(self.has(&["sp"]))
    }

    fn tensor_memory_rows(&self) -> Rows {
        let mut parts = self.parts.iter();
        match parts.find_map(|part| part.strip_prefix("kind::")) {
            Some("f16" | "tf32") => Row::Tcgen05F16.bit(),
            Some("i8") => Row::Tcgen05Int8.bit(),
            Some("f8f6f4" | "mxf8f6f4") => Row::Tcgen05F8f6f4.bit(),
            Some("mxf4" | "mxf4nvf4") => Row::Tcgen05Fp4.bit(),
            _ => 0,
        }
    }

    /// Arithmetic that mixes halves with floats is done on floats.
    fn arithmetic_rows(&self) -> Rows {
        let is_mixed = self.text.contains("f32");
        match self.parts.last().copied() {
            Some("f64") => Row::Fp64Arithmetic.bit(),
            Some("f16" | "f16x2") => Row::Fp16Arithmetic.when(!is_mixed),
            Some("bf16" | "bf16x2") => Row::Bf16Arithmetic.when(!is_mixed),
            _ => 0,
        }
    }

    /// A conversion names its result's type, and then its source's.
    fn converts_to_fp4(&self) -> bool {
        matches!(self.parts.as_slice(), [.., result, _] if result.starts_with("e2m1x"))
    }
}
