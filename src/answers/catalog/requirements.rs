//! What an input's SPIR-V and DirectX shaders ask of a device.

use std::collections::BTreeMap;

use super::{Catalog, KernelId};
use crate::answers::portability::{Guarantee, api, declarations};
use crate::arch::spirv::Api;

/// A version, capability, extension or feature.
pub struct Requirement {
    pub name: String,
    pub api: Api,
    /// How to ask a device for it, where its module says so.
    pub query: Option<String>,
    /// Those that declare it. Each of their entry points needs it, even one that does not use it.
    pub modules: Vec<usize>,
}

impl Requirement {
    pub fn kernels(&self, catalog: &Catalog) -> Vec<KernelId> {
        let entries = self
            .modules
            .iter()
            .map(|&module| &catalog.modules()[module]);
        entries.flat_map(|entry| entry.kernels.clone()).collect()
    }
}

/// Versions, then capabilities, then extensions.
pub fn requirements(catalog: &Catalog) -> Vec<Requirement> {
    let mut users: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for index in catalog.file_order() {
        let module = &catalog.modules()[index].module;
        let declared = api(module)
            .into_iter()
            .flat_map(|api| declarations(module).map(move |name| (name, api, None)));
        let needs = module.device_needs.iter();
        let needs = needs.map(|need| (&*need.feature, Api::Direct3D, Some(&*need.query)));
        for (name, api, query) in declared.chain(needs) {
            let is_extension = name.starts_with("SPV_");
            let modules = users.entry((is_extension, name, api, query)).or_default();
            if modules.last() != Some(&index) {
                modules.push(index);
            }
        }
    }
    users
        .into_iter()
        .map(|((_, name, api, query), modules)| Requirement {
            name: name.into(),
            api,
            query: query.map(Into::into),
            modules,
        })
        .collect()
}

impl Guarantee {
    pub fn exceeded_by(&self, catalog: &Catalog) -> Vec<KernelId> {
        let above = self
            .uses(catalog)
            .filter(|&(_, amount)| amount > self.minimum);
        above.map(|(kernel, _)| kernel).collect()
    }

    /// Every Vulkan entry point that has such an amount, with that amount. Specialisation constants
    /// count at their defaults.
    pub fn uses<'a>(
        &self,
        catalog: &'a Catalog,
    ) -> impl Iterator<Item = (KernelId, u64)> + use<'a> {
        let limit = self.limit;
        let kernels = catalog
            .modules()
            .iter()
            .flat_map(|entry| entry.kernels.clone());
        kernels.filter_map(move |kernel| {
            let needs = catalog.kernels()[kernel].row.shader.as_ref()?;
            Some((kernel, needs.amount(limit)?.most?))
        })
    }
}
