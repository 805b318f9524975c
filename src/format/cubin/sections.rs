//! A cubin's sections by the function that they belong to, indexed once.
//!
//! Sections are told apart by name. Their types do not suffice: from sm_100 on, a second copy of
//! the module has the same types under `.nv.merc`.

use rustc_hash::FxHashMap;

use crate::bytes::elf::{Elf, Section};
use crate::bytes::{Error, Result};

#[derive(Clone, Copy)]
pub struct Bank<'a> {
    pub slot: u32,
    pub index: usize,
    pub section: &'a Section<'a>,
}

/// What belongs to one function, or to the module as a whole.
#[derive(Default)]
pub struct OwnedSections<'a> {
    pub info: Option<&'a Section<'a>>,
    pub shared_bytes: u64,
    pub banks: Vec<Bank<'a>>,
}

pub struct Sections<'a> {
    /// By function name. The module's own sections have the empty name.
    by_owner: FxHashMap<&'a str, OwnedSections<'a>>,
}

/// The 3 of `.nv.constant3`, and the 0 of `.nv.constant0.NAME`.
pub fn bank_slot(section_name: &str) -> Option<u32> {
    let rest = section_name.strip_prefix(".nv.constant")?;
    rest.split('.').next()?.parse().ok()
}

impl<'a> Sections<'a> {
    pub fn index(elf: &'a Elf<'a>) -> Result<Self> {
        let mut owners: FxHashMap<_, OwnedSections<'_>> = FxHashMap::default();
        let mut info_bytes = 0_u64;
        for (index, section) in elf.sections.iter().enumerate() {
            let Some(name) = section.name.strip_prefix(".nv.") else {
                continue;
            };
            let (role, owner) = name.split_once('.').unwrap_or((name, ""));
            if role == "info" {
                let size = elf.content(section).map_or(0, |content| content.size());
                info_bytes = info_bytes.saturating_add(size);
                owners.entry(owner).or_default().info = Some(section);
            } else if role == "shared" {
                owners.entry(owner).or_default().shared_bytes = section.size;
            } else if let Some(slot) = bank_slot(&section.name) {
                let bank = Bank {
                    slot,
                    index,
                    section,
                };
                owners.entry(owner).or_default().banks.push(bank);
            }
        }
        if info_bytes > elf.data.size() {
            return Err(Error::damaged("the .nv.info sections overlap"));
        }
        Ok(Self { by_owner: owners })
    }

    pub fn take_module(&mut self) -> OwnedSections<'a> {
        self.take("")
    }

    /// Removes the function's sections, so that a repeated symbol cannot have them read twice.
    pub fn take(&mut self, function: &str) -> OwnedSections<'a> {
        self.by_owner.remove(function).unwrap_or_default()
    }
}
