//! `kernscope capabilities`: the capability matrix as JSON.

use serde_json::{Map, Value};

use super::shell::{self, Status};
use crate::arch::device::Device;
use crate::arch::gpu::Vendor;
use crate::arch::matrix::Matrix;
use crate::bytes::{Error, Result};
use crate::model::Target;

#[derive(clap::Args)]
pub struct Capabilities {
    /// Only these products or targets, as in MI300X or sm_90
    #[arg(value_name = "GPU")]
    gpus: Vec<String>,
    /// Changes nothing: the answer is JSON with or without it
    #[arg(long)]
    json: bool,
}

impl Capabilities {
    pub fn run(self) -> Result<Status> {
        let mut devices = Vec::new();
        for name in &self.gpus {
            devices.push(Device::named(name).map_err(Error::usage)?);
        }
        let is_wanted = |target: Target| {
            let has_target = |device: &Device| device.processor.as_str() == target.processor();
            devices.is_empty() || devices.iter().any(has_target)
        };
        let mut table = Map::new();
        for &vendor in Vendor::ALL {
            let matrix = Matrix::of(vendor);
            for (column, &target) in matrix.targets.iter().enumerate() {
                if is_wanted(target.into()) {
                    table.insert(target.into(), matrix.column_as_json(column).into());
                }
            }
        }
        // A GPU that has no column in the matrix gets an empty object.
        for device in &devices {
            table
                .entry(device.processor.as_str())
                .or_insert(Map::new().into());
        }
        shell::print(|out| writeln!(out, "{:#}", Value::Object(table)))?;
        Ok(Status::Done)
    }
}
