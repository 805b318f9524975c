//! The JSON beside each binary, which holds what a launch needs and the binary does not record.

use encoding_rs::UTF_8;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::bytes::{Error, Result};
use crate::format::ReadOptions;
use crate::model::{Kernel, Module, Remark, Target};
use crate::text::{counted, shortened};

const DEFAULT_WARP_SIZE: u64 = 32;
pub const POINTER_BYTES: u64 = 8;
/// In the order in which Triton appends their addresses to the arguments.
pub const SCRATCH_BUFFERS: [&str; 2] = ["global", "profile"];

/// Its strings are shortened, since each binary gets a copy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LaunchFacts {
    kernel: Option<String>,
    target: Option<Target>,
    warps: u32,
    warp_size: Option<u32>,
    shared_bytes: u64,
    tensor_memory_columns: Option<u32>,
    /// One for each appended argument: the bytes of its buffer, where they are stated.
    scratch_bytes: Vec<Option<u64>>,
}

/// The keys as Triton writes them. Older versions have fewer.
#[derive(Deserialize)]
struct StoredJson {
    name: Option<String>,
    #[serde(default)]
    target: Value,
    num_warps: u32,
    warp_size: Option<u32>,
    shared: u64,
    tmem_size: Option<u32>,
    triton_version: Option<String>,
    global_scratch_size: Option<u64>,
    profile_scratch_size: Option<u64>,
}

impl LaunchFacts {
    /// `None` if the file is sound JSON, but not Triton's.
    pub fn parse(bytes: &[u8]) -> Result<Option<Self>> {
        let (text, _, _) = UTF_8.decode(bytes);
        let json: Value = serde_json::from_slice(text.as_bytes()).map_err(Error::damaged)?;
        if json.get("num_warps").is_none() {
            return Ok(None);
        }
        let stored = StoredJson::deserialize(json).map_err(Error::damaged)?;
        let stated = |key| stored.target.get(key).unwrap_or(&Value::Null);
        let architecture = stated("arch");
        let target = match architecture.as_u64() {
            Some(sm) => Some(format!("sm_{sm}")),
            None => architecture.as_str().map(shortened),
        };
        let target_warp_size = stated("warp_size")
            .as_u64()
            .and_then(|size| size.try_into().ok());
        let sizes = [stored.global_scratch_size, stored.profile_scratch_size];
        Ok(Some(Self {
            scratch_bytes: sizes.into_iter().take(stored.scratch_arguments()).collect(),
            warp_size: stored.warp_size.or(target_warp_size),
            kernel: stored.name.as_deref().map(shortened),
            target: target.map(Target::from),
            warps: stored.num_warps,
            shared_bytes: stored.shared,
            tensor_memory_columns: stored.tmem_size,
        }))
    }

    pub fn apply(&self, module: &mut Module, options: ReadOptions) -> Result<()> {
        if let (Some(stated), Some(own)) = (&self.target, &module.target)
            && stated.processor() != own.processor()
        {
            return Err(Error::damaged(format_args!("it is for {stated}")));
        }
        let is_alone = module.kernels.len() == 1;
        let is_meant = |kernel: &Kernel| match &self.kernel {
            Some(name) => *name == shortened(&kernel.name),
            None => is_alone,
        };
        let Some((index, kernel)) = module
            .kernels
            .iter_mut()
            .enumerate()
            .find(|(_, kernel)| is_meant(kernel))
        else {
            return Err(match &self.kernel {
                Some(name) => Error::damaged(format_args!("it is for the kernel {name}")),
                None => Error::damaged("it names no kernel"),
            });
        };
        kernel.resources.dynamic_shared_bytes = Some(self.shared_bytes);
        kernel.resources.tensor_memory_columns = self.tensor_memory_columns;
        self.set_workgroup_size(kernel);
        self.mark_scratch_arguments(kernel, options.wants_notes(index));
        Ok(())
    }

    fn set_workgroup_size(&self, kernel: &mut Kernel) {
        let lanes = kernel
            .resources
            .subgroup_size
            .or(self.warp_size.map(Into::into))
            .unwrap_or(DEFAULT_WARP_SIZE);
        let threads = lanes.saturating_mul(self.warps.into());
        let Some(required) = kernel.required_workgroup_size else {
            kernel.required_workgroup_size = Some([threads, 1, 1]);
            return;
        };
        let size = required.into_iter().fold(1, u64::saturating_mul);
        if size != threads {
            let warps = counted(self.warps.into(), "warp");
            kernel.remarks.push(Remark::disagreement(format!(
                "Triton's JSON gives {warps} ({threads} threads), \
                 but the binary requires {size} threads."
            )));
        }
    }

    fn mark_scratch_arguments(&self, kernel: &mut Kernel, wants_notes: bool) {
        let Some(first) = kernel.args.len().checked_sub(self.scratch_bytes.len()) else {
            return;
        };
        if kernel
            .args
            .iter()
            .skip(first)
            .any(|arg| arg.size != Some(POINTER_BYTES))
        {
            return;
        }
        let appended = kernel.args.iter_mut().enumerate().skip(first);
        let buffers = SCRATCH_BUFFERS.iter().zip(&self.scratch_bytes);
        for ((index, arg), (buffer, bytes)) in appended.zip(buffers) {
            let duty = match *bytes {
                Some(0) => "it needs no memory, so pass a null pointer".into(),
                Some(bytes) => format!("it needs {} for each program", counted(bytes, "byte")),
                None => "a launcher must pass it".into(),
            };
            let what = format!(
                "Triton's {buffer} scratch pointer, which the source does not declare: {duty}."
            );
            kernel
                .remarks
                .push(Remark::note(format!("Argument {index} is probably {what}")));
            arg.note = wants_notes.then(|| format!("Probably {what}").into());
        }
    }
}

impl StoredJson {
    /// How many scratch pointers follow the declared arguments. Triton 3.3 added the global one,
    /// and for AMD some versions append it without stating its size.
    fn scratch_arguments(&self) -> usize {
        if self.profile_scratch_size.is_some() {
            return 2;
        }
        let version = self.triton_version.as_deref().unwrap_or_default();
        let numbers = version
            .split('.')
            .map_while(|part| part.parse::<u32>().ok());
        let has_global = self.global_scratch_size.is_some() || numbers.ge([3, 3]);
        usize::from(has_global)
    }
}
