//! The jobs with one answer. Most read one module again, for a click.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::units::{sources_of, with_sidecars};
use super::{Query, Sources};
use crate::answers::predict::intel::Signature;
use crate::answers::predict::intel::spirv::signatures;
use crate::answers::struct_check::{Answer, Question};
use crate::bytes::{Error, Region, Result};
use crate::container::scan::{self, SourceId, Unit, Visitor};
use crate::format::ReadOptions;
use crate::format::declarations::Abi;
use crate::format::host_types::HostTypes;
use crate::format::rewrite::Rewrite;
use crate::model::demangle::Demangled;
use crate::model::{Detail, Module, Step};

/// All that is needed to read one module again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModuleAddress {
    pub unit: Unit,
    pub path: Vec<Step>,
}

impl ModuleAddress {
    fn sources(&self) -> Vec<SourceId> {
        sources_of(std::slice::from_ref(&self.unit))
    }

    /// Reads the module, and hands it to `visit` with its own unpacked bytes.
    fn read<T>(
        &self,
        options: ReadOptions,
        sources: &dyn Sources,
        visit: impl Fn(Module, Region<'_>) -> Result<T>,
    ) -> Result<T> {
        let mut outcome = None;
        let visitor = Visitor {
            options,
            only: Some(&self.path),
            module: &mut |module, data| outcome = Some(visit(module, data)),
        };
        let unit = with_sidecars(&self.unit, sources);
        let source = sources.open(unit.source)?;
        let log = Region::of_source(&*source, |whole| scan::walk(&unit, whole, visitor));
        match (outcome, log.diagnostics.last()) {
            (Some(outcome), _) => outcome,
            (None, Some(diagnostic)) => Err(Error::unreadable(&diagnostic.message)),
            (None, None) => Err(Error::unreadable("the module is no longer there")),
        }
    }
}

/// Demangles a batch of the catalog's names.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Demangle {
    /// The catalog's number for the first name.
    pub first: usize,
    pub names: Vec<String>,
}

impl Query for Demangle {
    /// One for each name, and `None` where it is not a mangled name.
    type Answer = Vec<Option<Demangled>>;

    fn sources(&self) -> Vec<SourceId> {
        Vec::new()
    }

    fn answer(&self, _: &dyn Sources) -> Result<Self::Answer> {
        Ok(self.names.iter().map(|name| Demangled::of(name)).collect())
    }
}

/// Reads one kernel with all that explains it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReadDetail {
    pub module: ModuleAddress,
    /// The kernel's index in the module.
    pub kernel: usize,
}

impl Query for ReadDetail {
    type Answer = Detail;

    fn sources(&self) -> Vec<SourceId> {
        self.module.sources()
    }

    fn answer(&self, sources: &dyn Sources) -> Result<Detail> {
        self.module.read(
            ReadOptions::detail(self.kernel),
            sources,
            |mut module, _| {
                let kernels = std::mem::take(&mut module.kernels);
                let kernel = kernels.into_iter().nth(self.kernel);
                Ok(Detail {
                    module,
                    index: self.kernel,
                    kernel,
                })
            },
        )
    }
}

/// Reads what the prediction of Intel's payload needs to know of a SPIR-V kernel.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReadSignature {
    pub module: ModuleAddress,
    /// The kernel's index in the module.
    pub kernel: usize,
}

impl Query for ReadSignature {
    type Answer = Signature;

    fn sources(&self) -> Vec<SourceId> {
        self.module.sources()
    }

    fn answer(&self, sources: &dyn Sources) -> Result<Signature> {
        self.module.read(
            ReadOptions::detail(self.kernel),
            sources,
            |module, data| match signatures(&module, data, |index| index == self.kernel)?.pop() {
                Some((_, signature)) => Ok(signature),
                None => Err(Error::unsupported(
                    "it is not an OpenCL or SYCL kernel in SPIR-V",
                )),
            },
        )
    }
}

/// Makes a file of one module: a copy, a repaired or edited module, or its metadata.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RewriteModule {
    pub module: ModuleAddress,
    pub rewrite: Rewrite,
}

impl Query for RewriteModule {
    type Answer = ByteBuf;

    fn sources(&self) -> Vec<SourceId> {
        self.module.sources()
    }

    fn answer(&self, sources: &dyn Sources) -> Result<ByteBuf> {
        let bytes = self
            .module
            .read(ReadOptions::REPORT, sources, |module, data| {
                self.rewrite.apply(&module, data)
            })?;
        Ok(bytes.into())
    }
}

/// Compares a GPU layout with a struct in a host's DWARF or declarations.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CheckStruct {
    pub host_file: SourceId,
    pub question: Question,
}

impl Query for CheckStruct {
    type Answer = Answer;

    fn sources(&self) -> Vec<SourceId> {
        vec![self.host_file]
    }

    fn answer(&self, sources: &dyn Sources) -> Result<Answer> {
        let source = sources.open(self.host_file)?;
        Region::of_source(&*source, |data| {
            HostTypes::read(data, Abi::default(), |host| self.question.answer(host))
        })
    }
}
