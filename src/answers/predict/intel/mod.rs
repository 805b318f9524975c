//! Where Intel's compiler, IGC, would put a kernel's arguments.

mod arguments;
pub mod built;
#[deny(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::indexing_slicing
)]
pub mod form;
pub mod kinds;
mod place;
mod settings;
#[deny(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::indexing_slicing
)]
pub mod spirv;
mod typed_types;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

pub use self::settings::{Order, Rules, Settings, Setup, Switch, UNCONFIRMED_CURBE};
use crate::bytes::{Error, Region, Result};
use crate::model::{Arg, Kernel, Module, Remark};

/// A workgroup has at most this many dimensions, each with its own local IDs.
const DIMENSIONS: u64 = 3;

/// All that a prediction needs to know of a kernel.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Signature {
    pub name: String,
    pub pointer_size: u64,
    /// A local pointer has its `pointee_align`.
    pub args: Vec<Arg>,
    /// By argument, one of [`kinds::IMAGE_SHAPES`].
    pub image_shapes: BTreeMap<usize, String>,
    pub required_simd_width: Option<u64>,
    /// The implicit arguments that the code calls for, where the device and the rules have them.
    pub uses: BTreeSet<Switch>,
    /// How many dimensions of local IDs the code needs: up to the last that it uses.
    pub local_ids: u64,
}

/// The kernel as it would be built: its arguments, both payloads and its SIMD width.
pub fn predict(signature: &Signature, setup: &Setup) -> Result<Kernel> {
    let (payload, thread_payload) =
        place::payloads(arguments::cross_thread(signature, setup)?, setup);
    let mut kernel = Kernel {
        name: signature.name.clone(),
        args: signature.args.clone(),
        payload: Some(payload),
        thread_payload,
        ..Kernel::default()
    };
    kernel.resources.subgroup_size = Some(setup.simd_width);
    Ok(kernel)
}

/// Gives predicted payloads to the OpenCL kernels of a SPIR-V module, and returns the errors.
/// Returns `None` for any other module.
pub fn add_predictions(
    module: &mut Module,
    data: Region<'_>,
    settings: &Settings,
) -> Option<Vec<Error>> {
    let signatures = match spirv::signatures(module, data, |_| true) {
        Ok(signatures) if signatures.is_empty() => return None,
        Ok(signatures) => signatures,
        Err(error) => return Some(vec![error]),
    };
    let mut errors = Vec::new();
    for (index, signature) in signatures {
        let Some(kernel) = module.kernels.get_mut(index) else {
            continue;
        };
        if let Err(error) = add_prediction(kernel, &signature, settings) {
            errors.push(error.context(format_args!("no prediction for kernel {}", kernel.name)));
        }
    }
    Some(errors)
}

fn add_prediction(kernel: &mut Kernel, signature: &Signature, settings: &Settings) -> Result<()> {
    let setup = settings.resolve(signature)?;
    let predicted = predict(signature, &setup)?;
    kernel.args = predicted.args;
    kernel.payload = predicted.payload;
    kernel.thread_payload = predicted.thread_payload;
    kernel.remarks.push(Remark::note(setup.description()));
    for (switch, is_on) in &settings.switches {
        if *is_on && switch.arg.is_some() && !switch.fits(signature) {
            let note = format!("{switch} was asked for, but this kernel has no such argument.");
            kernel.remarks.push(Remark::note(note));
        }
    }
    Ok(())
}
