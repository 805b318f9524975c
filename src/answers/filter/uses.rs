//! What can follow `uses:`, and stand for a SPIR-V capability.

use itertools::Itertools;

use super::Test;
use crate::answers::code::{UsedRow, Uses};
use crate::answers::findings::Findings;
use crate::arch::spirv::Api;
use crate::text::{listed, nearest};

const TENSOR: &str = "tensor";
const FP64: &str = "fp64";
/// The words that people know some rows by.
const ROW_ALIASES: [(&str, &str); 4] = [
    ("tma", "bulk_copy"),
    ("mfma", "HasMFMA"),
    ("wmma", "HasWMMA"),
    ("cp.async", "async_copy"),
];

/// Every capability and extension that Vulkan or OpenCL lists.
pub fn spirv_names() -> impl Iterator<Item = &'static str> {
    Api::Vulkan.names().chain(Api::OpenCl.names()).unique()
}

/// `typed` is in lower case. `None` if it names nothing that is known.
pub fn test_for(typed: &str) -> Option<Test> {
    let alias = ROW_ALIASES.iter().find(|(alias, _)| *alias == typed);
    let name = alias.map_or(typed, |(_, row)| row);
    let rows = UsedRow::all().iter().copied();
    let uses: Uses = rows
        .filter(|row| row.capability.name.eq_ignore_ascii_case(name))
        .collect();
    match typed {
        TENSOR | "tensor-cores" | "tensor_cores" => Some(Test::UsesTensor),
        FP64 => Some(Test::UsesFp64),
        _ if uses != Uses::default() => Some(Test::Uses(uses)),
        _ if spirv_names().any(|name| name.eq_ignore_ascii_case(typed)) => {
            Some(Test::Declares(typed.into()))
        }
        _ => Findings::named(typed).ok().map(Test::Has),
    }
}

pub fn refusal(typed: &str) -> String {
    let rows = UsedRow::all().iter().map(|row| row.capability.name);
    let known = [TENSOR, FP64].into_iter().chain(rows).chain(spirv_names());
    format!(
        "there is no capability \"{typed}\". Use tensor, a row of the matrix or a SPIR-V \
         capability. The nearest: {}",
        listed(&nearest(typed, known))
    )
}
