//! GPU architectures: their names and what they can do.

pub mod amd_processors;
pub mod intel_devices;
pub mod nvidia_bank;
