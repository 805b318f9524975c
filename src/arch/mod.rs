//! GPU architectures: their names and what they can do.

pub mod amd_processors;
pub mod amdil_buffers;
pub mod catalyst_devices;
pub mod cores;
pub mod cuda_releases;
pub mod device;
pub mod direct3d;
pub mod gpu;
pub mod intel_devices;
pub mod intel_payload;
pub mod matrix;
mod names;
pub mod nvidia_bank;
pub mod rows;
pub mod spirv;
pub(crate) mod table;
