//! Libraries of which a program loads only one, as a package's builds for CUDA 12 and 13 are.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Library, SetAside, Verdict};
use crate::answers::catalog::Catalog;

/// More than any package has. It bounds the work when very many libraries share a kernel.
const MOST_LIBRARIES_OF_A_KERNEL: usize = 32;

/// Sets aside each library that is not built, if one that serves the GPU has most of its kernels.
pub fn set_aside(libraries: &mut [Library], catalog: &Catalog) {
    let is_open =
        |library: &Library| library.verdict == Verdict::NotBuilt && library.set_aside.is_none();
    let serves = |library: &Library| library.verdict != Verdict::NotBuilt;
    if !libraries.iter().any(is_open) || !libraries.iter().any(serves) {
        return;
    }
    let mut holders: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
    for (index, library) in libraries
        .iter()
        .enumerate()
        .filter(|(_, library)| serves(library))
    {
        for name in kernel_names(library, catalog) {
            let holders = holders.entry(name).or_default();
            if holders.len() < MOST_LIBRARIES_OF_A_KERNEL {
                holders.push(index);
            }
        }
    }
    for library in libraries.iter_mut().filter(|library| is_open(library)) {
        let names = kernel_names(library, catalog);
        let shared_by_holder = names
            .iter()
            .filter_map(|name| holders.get(name))
            .flatten()
            .counts();
        let closest = shared_by_holder
            .into_iter()
            .max_by_key(|&(&holder, shared)| (shared, holder));
        if let Some((&holder, shared)) = closest
            && 2 * shared > names.len()
        {
            library.set_aside = Some(SetAside::Alternative(holder));
        }
    }
}

fn kernel_names(library: &Library, catalog: &Catalog) -> Vec<u64> {
    let hashes = catalog.version_free_names();
    let kernels = library.kernels.iter().filter_map(|judged| judged.kernel);
    kernels
        .map(|kernel| hashes[catalog.kernels()[kernel].name])
        .unique()
        .collect()
}
