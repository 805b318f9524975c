//! Sidecars: files that lie beside a binary and tell more about it. This module pairs the two and
//! fetches the sidecar.
//! What a sidecar means is the business of [`triton`].

use rustc_hash::FxHashMap;

use super::Child;
use crate::bytes::{Budget, Region, Result};
pub use crate::format::triton::Metadata as Sidecar;
use crate::format::triton::{self, FileRole};

/// A binary and one of its sidecars, as indices into a list of files.
pub struct Pair {
    pub binary: usize,
    pub sidecar: usize,
}

/// Whether a file of this name can be half of a pair.
pub fn may_pair(name: &str) -> bool {
    triton::file_role(name).is_some()
}

/// Pairs files by name. Each name comes with the number of its folder or archive, and only files
/// with the same number are paired.
pub fn pairs<'a>(names: impl Iterator<Item = (usize, &'a str)>) -> Vec<Pair> {
    let mut sidecars: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    let mut binaries = Vec::new();
    for (index, (tree, name)) in names.enumerate() {
        match triton::file_role(name) {
            Some((stem, FileRole::Binary)) => binaries.push((index, (tree, stem))),
            Some((stem, role)) => sidecars
                .entry(((tree, stem), role))
                .or_default()
                .push(index),
            None => {}
        }
    }
    let mut pairs = Vec::new();
    for (binary, key) in binaries {
        for role in [FileRole::Json, FileRole::Ir] {
            // Of two sidecars with one name, neither is known to be the right one.
            if let Some(&[sidecar]) = sidecars.get(&(key, role)).map(Vec::as_slice) {
                pairs.push(Pair { binary, sidecar });
            }
        }
    }
    pairs
}

/// Gives each binary among an archive's members its sidecars.
pub fn attach_to_members(members: &mut [Child], archive: Region<'_>) {
    let read_member = |member: &Child| {
        let offset = member.offset.saturating_sub(archive.start());
        read(member, archive.slice(offset, member.size))
    };
    let mut already_read = FxHashMap::default();
    for pair in pairs(members.iter().map(|member| (0, member.name()))) {
        let sidecar = already_read
            .entry(pair.sidecar)
            .or_insert_with(|| members.get(pair.sidecar).and_then(read_member));
        if let Some(binary) = members.get_mut(pair.binary) {
            binary.hint.sidecars.extend(sidecar.clone());
        }
    }
}

/// `None` if the file proves to be something else.
pub fn read(file: &Child, stored: Result<Region<'_>>) -> Option<Sidecar> {
    let unpacked_size = file.packing.and_then(|packing| packing.size).unwrap_or(0);
    let bytes = Sidecar::size_limit(file.name())
        .check(unpacked_size.max(file.size))
        .and(stored)
        .and_then(|stored| stored.scoped(|stored| unpacked(file, stored)));
    Sidecar::parse(file.name(), bytes)
}

fn unpacked(file: &Child, stored: Region<'_>) -> Result<Vec<u8>> {
    let Some(packing) = file.packing else {
        return Ok(stored.all()?.to_vec());
    };
    let mut budget = Budget::new(Sidecar::size_limit(file.name()));
    let unpacked = packing.unpack(stored, &mut |size| budget.spend(size))?;
    Ok(unpacked.bytes().to_vec())
}
