//! The things that can be done with every module of an input.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::{ModuleTask, Visited};
use crate::answers::block::Block;
use crate::answers::catalog::UnitCode;
use crate::answers::code::CodeSummary;
use crate::answers::filter::Filter;
use crate::answers::named_layout::NamedLayout;
use crate::answers::user_names::NameRequest;
use crate::bytes::{Region, Result};
use crate::container::scan::UnitId;
use crate::export::Export;
use crate::export::file_name::file_name;
use crate::format::ReadOptions;
use crate::format::rewrite::Rewrite;
use crate::model::{Module, Step};

impl ModuleTask for Export {
    /// The unit's part of the document.
    type Output = ByteBuf;

    fn options(&self) -> ReadOptions {
        self.read_options()
    }

    fn visit(
        &self,
        module: Module,
        data: Region<'_>,
        visited: &mut Visited<ByteBuf>,
    ) -> Result<()> {
        self.write_module(module, data, &mut visited.output, &mut visited.log);
        Ok(())
    }
}

/// Reads the code of an input whose rows are already in the catalog.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReadCode;

impl ModuleTask for ReadCode {
    type Output = UnitCode;

    /// A kernel gives only a few bytes.
    const BATCH_BYTES: u64 = 64 << 20;

    fn options(&self) -> ReadOptions {
        ReadOptions::ROWS_WITH_CODE
    }

    fn visit(&self, module: Module, _: Region<'_>, visited: &mut Visited<UnitCode>) -> Result<()> {
        let kernels = module.kernels.iter().enumerate();
        let summaries = kernels.map(|(index, kernel)| CodeSummary::of(&module, index, kernel));
        visited.output.push(summaries.collect());
        Ok(())
    }
}

/// Gives each module as the whole model.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WholeModules {
    /// Read each kernel's code too.
    pub code: bool,
}

impl ModuleTask for WholeModules {
    type Output = Vec<Module>;

    fn options(&self) -> ReadOptions {
        ReadOptions::REPORT.with_code(self.code)
    }

    fn visit(
        &self,
        module: Module,
        _: Region<'_>,
        visited: &mut Visited<Vec<Module>>,
    ) -> Result<()> {
        visited.output.push(module);
        Ok(())
    }
}

/// Gives each module that has a matching kernel as a file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ExtractModules {
    pub filter: Filter,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ModuleFile {
    /// Other modules can have the same name.
    pub name: String,
    pub bytes: ByteBuf,
}

impl ModuleTask for ExtractModules {
    type Output = Vec<ModuleFile>;

    fn options(&self) -> ReadOptions {
        ReadOptions::ROWS
    }

    fn visit(
        &self,
        module: Module,
        data: Region<'_>,
        visited: &mut Visited<Vec<ModuleFile>>,
    ) -> Result<()> {
        if let Some(module) = self.filter.narrow(module) {
            let bytes = Rewrite::Copy.apply(&module, data)?;
            visited.output.push(ModuleFile {
                name: file_name(&module),
                bytes: bytes.into(),
            });
        }
        Ok(())
    }
}

/// Gives the payloads and buffers that have this name, or all of them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FindBlocks {
    pub name: Option<String>,
}

impl ModuleTask for FindBlocks {
    type Output = Vec<Block>;

    fn options(&self) -> ReadOptions {
        ReadOptions::LAYOUTS
    }

    fn visit(
        &self,
        module: Module,
        _: Region<'_>,
        visited: &mut Visited<Vec<Block>>,
    ) -> Result<()> {
        visited
            .output
            .extend(Block::of_module(&module, self.name.as_deref()));
        Ok(())
    }
}

/// Gives the byte maps that have this name, of the kernels that pass the filter. No code is read.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FindLayouts {
    pub name: String,
    pub filter: Filter,
    pub names: Option<NameRequest>,
}

/// A layout, and the place of its module.
#[derive(Debug, Serialize, Deserialize)]
pub struct FoundLayout {
    pub unit: UnitId,
    pub path: Vec<Step>,
    pub layout: NamedLayout,
}

impl ModuleTask for FindLayouts {
    type Output = Vec<FoundLayout>;

    fn options(&self) -> ReadOptions {
        ReadOptions::LAYOUTS.with_code(self.filter.needs_code())
    }

    fn visit(
        &self,
        mut module: Module,
        _: Region<'_>,
        visited: &mut Visited<Vec<FoundLayout>>,
    ) -> Result<()> {
        let mut layouts = NamedLayout::find(&module, &self.name, &self.filter);
        if let Some(request) = self.names.as_ref().filter(|_| !layouts.is_empty()) {
            request.apply(&mut module)?;
            layouts = NamedLayout::find(&module, &self.name, &self.filter);
        }
        for layout in layouts {
            visited.output.push(FoundLayout {
                unit: visited.unit.clone(),
                path: module.path.clone(),
                layout,
            });
        }
        Ok(())
    }
}
