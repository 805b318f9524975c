//! What a kernel's code comes to: the capabilities that it uses, and the bytes that it leaves
//! unread or should not read.

mod reads;
mod uses;

pub use reads::{marked_members, undeclared_reads, unread_names};
pub use uses::{UsedRow, Uses, lacking_sentence, usual_gpus};

use serde_tuple::{Deserialize_tuple, Serialize_tuple};

use super::findings::{Finding, Findings};
use crate::arch::rows::{NvidiaRow, is_tensor_row};
use crate::model::{Kernel, Module};

/// The starts of the SPIR-V capabilities with which a shader reaches a matrix unit.
const SPIRV_TENSOR_STARTS: [&str; 3] = ["CooperativeMatrix", "CooperativeVector", "JointMatrix"];
const SPIRV_FP64: &str = "Float64";

/// All that the catalog keeps of a kernel's code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize_tuple, Deserialize_tuple)]
pub struct CodeSummary {
    pub uses: Uses,
    /// It multiplies on a matrix unit, of any vendor.
    pub is_tensor: bool,
    pub is_fp64: bool,
    /// Some of the code could not be followed, so it may use more.
    pub is_partial: bool,
    /// Those of [`Findings::OF_CODE`] that it has.
    pub findings: Findings,
}

impl CodeSummary {
    /// `None` if the code was not read. `index` is the kernel's place in the module.
    pub fn of(module: &Module, index: usize, kernel: &Kernel) -> Option<Self> {
        let code = kernel.code.as_deref()?;
        let rows = || code.uses.iter().flatten().map(|(row, _)| &**row);
        // SPIR-V has no rows, so its module's declarations stand in for them.
        let declared = || module.capabilities.iter().map(|name| &**name);
        let is_tensor_capability = |name: &str| {
            SPIRV_TENSOR_STARTS
                .iter()
                .any(|start| name.starts_with(start))
        };
        let findings = [
            code.stub.then_some(Finding::Stub),
            undeclared_reads(kernel)
                .next()
                .map(|_| Finding::UndeclaredRead),
            // A stub reads nothing, which is no news.
            (!code.stub && unread_names(module, index, kernel).next().is_some())
                .then_some(Finding::Unread),
        ];
        Some(Self {
            uses: Uses::of_code(module.vendor(), code),
            is_tensor: rows().any(is_tensor_row) || declared().any(is_tensor_capability),
            is_fp64: rows().any(|row| row == NvidiaRow::Fp64Arithmetic.word())
                || declared().any(|name| name == SPIRV_FP64),
            is_partial: code.partial.is_some(),
            // An unlinked copy never runs, so it has no findings.
            findings: findings
                .into_iter()
                .flatten()
                .filter(|_| !module.unlinked_copy)
                .collect(),
        })
    }

    /// What either of the two has.
    pub fn with(self, other: Self) -> Self {
        Self {
            uses: self.uses.with(other.uses),
            is_tensor: self.is_tensor || other.is_tensor,
            is_fp64: self.is_fp64 || other.is_fp64,
            is_partial: self.is_partial || other.is_partial,
            findings: self.findings.with(other.findings),
        }
    }

    pub fn is_stub(&self) -> bool {
        self.findings.has(Finding::Stub)
    }

    /// For a column of text: `stub`, or the names of the rows.
    pub fn words(&self) -> impl Iterator<Item = &'static str> {
        let stub = self.is_stub().then_some(Finding::Stub.word());
        let tensor = self.is_tensor.then_some("tensor");
        let rows = self.uses.rows().map(|row| row.capability.name);
        stub.into_iter().chain(tensor).chain(rows)
    }
}
