//! Triton's caches: the JSON beside each binary holds what a launch needs and the binary does not record.

use borsh::{BorshDeserialize, BorshSerialize};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::Value;

use super::Child;
use crate::arch::gpu::processor;
use crate::bytes::{Budget, Error, Region, Result, decode_text, limits};
use crate::format::Depth;
use crate::model::{Kernel, Module, Remark};
use crate::text::{counted, shortened};

const BINARY_ENDINGS: [&str; 3] = ["cubin", "hsaco", "ptx"];
const JSON_ENDING: &str = "json";
/// In the order in which Triton appends their addresses to the arguments.
const SCRATCH_BUFFERS: [&str; 2] = ["global", "profile"];

/// A JSON file that is Triton's, or too damaged to tell. Its texts are shortened, since each binary gets a copy.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Metadata {
    file: String,
    content: std::result::Result<Content, String>,
}

#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
struct Content {
    kernel: Option<String>,
    target: Option<String>,
    warps: u32,
    warp_size: Option<u32>,
    shared_bytes: u64,
    /// One for each appended argument: the bytes of its buffer, where they are stated.
    scratch_bytes: Vec<Option<u64>>,
}

/// The keys as Triton writes them. Older versions have fewer.
#[derive(Deserialize)]
struct Stored {
    name: Option<String>,
    #[serde(default)]
    target: Value,
    num_warps: u32,
    warp_size: Option<u32>,
    shared: u64,
    triton_version: Option<String>,
    global_scratch_size: Option<u64>,
    profile_scratch_size: Option<u64>,
}

/// The name without its ending, and whether it is that of the JSON. `None` for a file that is no part of a pair.
pub fn stem(name: &str) -> Option<(&str, bool)> {
    let (stem, ending) = name.rsplit_once('.')?;
    let is_json = ending.eq_ignore_ascii_case(JSON_ENDING);
    (is_json || BINARY_ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known))).then_some((stem, is_json))
}

/// The index of each binary with that of its JSON. Each name comes with the number of the tree that it lies in.
pub fn pairs<'a>(names: impl Iterator<Item = (usize, &'a str)>) -> Vec<(usize, usize)> {
    let (mut jsons, mut binaries) = (FxHashMap::default(), Vec::new());
    for (index, (tree, name)) in names.enumerate() {
        match stem(name) {
            // Of two with one name, neither is known to be the right one.
            Some((stem, true)) => drop(jsons.entry((tree, stem)).and_modify(|it| *it = None).or_insert(Some(index))),
            Some((stem, false)) => binaries.push((index, (tree, stem))),
            None => {}
        }
    }
    binaries.into_iter().filter_map(|(index, key)| Some((index, (*jsons.get(&key)?)?))).collect()
}

/// Gives each binary among an archive's members the facts of its JSON.
pub fn join_members(members: &mut [Child], archive: Region<'_>) {
    let mut by_json = FxHashMap::default();
    for (binary, json) in pairs(members.iter().map(|member| (0, member.name()))) {
        let read =
            |json: &Child| Metadata::read(json, archive.slice(json.offset.saturating_sub(archive.start()), json.size));
        let metadata = by_json.entry(json).or_insert_with(|| members.get(json).and_then(read));
        if let Some(binary) = members.get_mut(binary) {
            binary.hint.triton.clone_from(metadata);
        }
    }
}

impl Metadata {
    /// `None` if the file is sound and not Triton's, or far larger than the 1 KB that Triton writes.
    pub fn read(json: &Child, stored: Result<Region<'_>>) -> Option<Box<Self>> {
        let size = json.packing.and_then(|packing| packing.size).unwrap_or(0).max(json.size);
        let read = |stored: Region<'_>| match json.packing {
            Some(packing) => {
                let mut budget = Budget::new(limits::TRITON_JSON);
                Content::parse(packing.unpack(stored, &mut |size| budget.spend(size))?.bytes())
            }
            None => Content::parse(stored.all()?),
        };
        let content = (size <= limits::TRITON_JSON.most).then(|| stored?.scoped(read))?.transpose()?;
        Some(Box::new(Self {
            file: json.name().into(),
            content: content.map_err(|error| shortened(&error.to_string())),
        }))
    }

    /// Adds the facts to the kernel that they describe. An error leaves the module as it was.
    pub fn apply(&self, module: &mut Module, depth: Depth) -> Result<()> {
        let applied = self.content.as_ref().map_err(Clone::clone).and_then(|content| content.apply(module, depth));
        applied.map_err(|reason| {
            Error::damaged(format_args!("dynamic shared memory is not known, as {} is not usable: {reason}", self.file))
        })
    }
}

impl Content {
    fn parse(bytes: &[u8]) -> Result<Option<Self>> {
        let json: Value = serde_json::from_slice(decode_text(bytes).0.as_bytes()).map_err(Error::damaged)?;
        if json.get("num_warps").is_none() {
            return Ok(None);
        }
        let stored = Stored::deserialize(json).map_err(Error::damaged)?;
        let stated = |key| stored.target.get(key).unwrap_or(&Value::Null);
        let architecture = stated("arch");
        let target = architecture.as_u64().map(|sm| format!("sm_{sm}")).or(architecture.as_str().map(shortened));
        let sizes = [stored.global_scratch_size, stored.profile_scratch_size];
        Ok(Some(Self {
            scratch_bytes: sizes.into_iter().take(stored.scratch_arguments()).collect(),
            warp_size: stored.warp_size.or(stated("warp_size").as_u64().and_then(|size| size.try_into().ok())),
            kernel: stored.name.as_deref().map(shortened),
            target,
            warps: stored.num_warps,
            shared_bytes: stored.shared,
        }))
    }

    fn apply(&self, module: &mut Module, depth: Depth) -> std::result::Result<(), String> {
        let targets = self.target.as_deref().zip(module.target.as_deref());
        if let Some((stated, _)) = targets.filter(|(stated, own)| processor(stated) != processor(own)) {
            return Err(format!("it is for {stated}"));
        }
        let is_alone = module.kernels.len() == 1;
        let is_meant = |kernel: &Kernel| self.kernel.as_ref().map_or(is_alone, |name| *name == shortened(&kernel.name));
        let Some((index, kernel)) = module.kernels.iter_mut().enumerate().find(|(_, kernel)| is_meant(kernel)) else {
            return Err(self
                .kernel
                .as_ref()
                .map_or("it names no kernel".into(), |name| format!("it is for the kernel {name}")));
        };
        kernel.resources.dynamic_shared_bytes = Some(self.shared_bytes);
        self.set_workgroup_size(kernel);
        self.mark_scratch_arguments(kernel, depth.explains(index));
        Ok(())
    }

    fn set_workgroup_size(&self, kernel: &mut Kernel) {
        let lanes = kernel.resources.subgroup_size.or(self.warp_size.map(Into::into)).unwrap_or(32);
        let threads = lanes.saturating_mul(self.warps.into());
        let recorded = kernel.required_workgroup_size.map(|size| size.into_iter().fold(1, u64::saturating_mul));
        match recorded.filter(|&size| size != threads) {
            Some(size) => kernel.remarks.push(Remark::disagreement(format!(
                "Triton's JSON gives {} ({threads} threads), but the binary requires {size} threads.",
                counted(self.warps.into(), "warp")
            ))),
            None => drop(kernel.required_workgroup_size.get_or_insert([threads, 1, 1])),
        }
    }

    fn mark_scratch_arguments(&self, kernel: &mut Kernel, wants_notes: bool) {
        let Some(first) = kernel.args.len().checked_sub(self.scratch_bytes.len()) else { return };
        if kernel.args.iter().skip(first).any(|arg| arg.size != Some(8)) {
            return;
        }
        let appended = kernel.args.iter_mut().enumerate().skip(first);
        for ((index, arg), (buffer, bytes)) in appended.zip(SCRATCH_BUFFERS.iter().zip(&self.scratch_bytes)) {
            let duty = match *bytes {
                Some(0) => "it needs no memory, so pass a null pointer".into(),
                Some(bytes) => format!("it needs {} for each program", counted(bytes, "byte")),
                None => "a launcher must pass it".into(),
            };
            let what = format!("Triton's {buffer} scratch pointer, which the source does not declare: {duty}.");
            kernel.remarks.push(Remark::note(format!("Argument {index} is probably {what}")));
            arg.note = wants_notes.then(|| format!("Probably {what}").into());
        }
    }
}

impl Stored {
    /// Triton 3.3 brought the first. For AMD, some versions append it without stating its size.
    fn scratch_arguments(&self) -> usize {
        let numbers = self.triton_version.iter().flat_map(|it| it.split('.')).map_while(|it| it.parse::<u32>().ok());
        match (self.profile_scratch_size, self.global_scratch_size) {
            (Some(_), _) => 2,
            (None, global) => usize::from(global.is_some() || numbers.ge([3, 3])),
        }
    }
}
