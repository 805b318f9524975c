//! What SPIR-V modules add: descriptors, specialisation and stage interfaces.

use std::io;

use borsh::{BorshDeserialize, BorshSerialize};

use super::Text;

records! {
    pub struct Binding {
        pub set: u32,
        pub binding: u32,
        pub name: Option<String>,
        /// The Vulkan descriptor type.
        pub kind: Text,
        pub type_name: Option<String>,
        /// Absent if only known at run time.
        pub count: Option<u64>,
        /// The count is the one at the specialisation constants' defaults.
        pub specialized: bool,
        /// Indices of the module's kernels that use it.
        pub used_by: Vec<usize>,
    }

    pub struct SpecConstant {
        pub id: u32,
        pub name: Option<String>,
        pub type_name: Option<String>,
        /// A boolean or a number; text for a float that JSON cannot hold.
        #[borsh(serialize_with = "write_json", deserialize_with = "read_json")]
        pub default: serde_json::Value,
    }

    pub struct Variable {
        pub name: Option<String>,
        pub type_name: Option<String>,
        pub size: Option<u64>,
        /// The size is the one at the specialisation constants' defaults.
        pub specialized: bool,
    }

    /// An input or output of a shader stage.
    pub struct StageVariable {
        pub name: Option<String>,
        pub type_name: Option<String>,
        pub location: Option<u32>,
        pub component: Option<u32>,
        pub built_in: Option<Text>,
    }
}

fn write_json(value: &serde_json::Value, out: &mut impl io::Write) -> io::Result<()> {
    value.to_string().serialize(out)
}

fn read_json(input: &mut impl io::Read) -> io::Result<serde_json::Value> {
    Ok(serde_json::from_slice(&Vec::deserialize_reader(input)?)?)
}
