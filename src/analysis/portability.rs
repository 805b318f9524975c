//! What an input's SPIR-V asks of a device, against what Vulkan and OpenCL guarantee.

use std::collections::BTreeMap;

use super::row::Column;
use crate::arch::spirv::{Api, is_for_opencl};
use crate::catalog::{Catalog, KernelId};
use crate::model::Module;

/// A version, capability or extension.
pub struct Requirement {
    pub name: String,
    pub api: Api,
    /// Those that declare it. Each of their entry points needs it, even one that makes no use of it.
    pub modules: Vec<usize>,
}

/// A Vulkan limit of which every device has at least a certain amount.
pub struct Guarantee {
    pub title: &'static str,
    pub name: &'static str,
    pub column: Column,
    pub minimum: u64,
    pub minimum_from_1_4: u64,
}

pub const GUARANTEES: [Guarantee; 2] = [
    Guarantee {
        title: "Bytes of push constants",
        name: "maxPushConstantsSize",
        column: Column::PushBytes,
        minimum: 128,
        minimum_from_1_4: 256,
    },
    Guarantee {
        title: "Work-items in a workgroup",
        name: "maxComputeWorkGroupInvocations",
        column: Column::Workgroup,
        minimum: 128,
        minimum_from_1_4: 256,
    },
];

/// The API that takes the module, if it is SPIR-V.
pub fn api(module: &Module) -> Option<Api> {
    module.spirv_version.as_ref().map(|_| if is_for_opencl(module) { Api::OpenCl } else { Api::Vulkan })
}

/// Versions, then capabilities, then extensions.
pub fn requirements(catalog: &Catalog) -> Vec<Requirement> {
    let mut users: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for index in catalog.file_order() {
        let module = &catalog.modules()[index].module;
        let Some(api) = api(module) else { continue };
        let capabilities = module.capabilities.iter().map(AsRef::as_ref);
        let names = module.spirv_version.as_deref().into_iter().chain(capabilities);
        for name in names.chain(module.extensions.iter().map(String::as_str)) {
            let users = users.entry((name.starts_with("SPV_"), name, api)).or_default();
            users.extend((users.last() != Some(&index)).then_some(index));
        }
    }
    users.into_iter().map(|((_, name, api), modules)| Requirement { name: name.into(), api, modules }).collect()
}

impl Guarantee {
    /// Every Vulkan entry point that has such an amount, with that amount.
    pub fn uses<'a>(&self, catalog: &'a Catalog) -> impl Iterator<Item = (KernelId, u64)> + use<'a> {
        let shaders = catalog.modules().iter().filter(|entry| api(&entry.module) == Some(Api::Vulkan));
        let (kernels, column) = (shaders.flat_map(|entry| entry.kernels.clone()), self.column);
        kernels.filter_map(move |kernel| Some((kernel, catalog.kernels()[kernel].row.values.get(column)?)))
    }
}
