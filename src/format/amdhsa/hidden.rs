//! The hidden arguments: what a launcher writes after the declared ones.

use crate::model::Text;

/// Holds a place that nothing fills.
pub const NONE: &str = "hidden_none";

macro_rules! hidden_arguments {
    ($($name:literal => $meaning:literal,)*) => {
        /// The same as LLVM's `AMDGPUMetadataVerifier.cpp` accepts.
        pub const NAMES: &[&str] = &[$($name),*];

        #[inline]
        fn known_name(value_kind: &[u8]) -> Option<&'static str> {
            $(if value_kind == $name.as_bytes() { return Some($name); })*
            None
        }

        fn meaning(name: &str) -> Option<&'static str> {
            match name {
                $($name => Some($meaning),)*
                _ => None,
            }
        }
    };
}

hidden_arguments! {
    "hidden_block_count_x" => "The number of full workgroups in x (gridDim.x)",
    "hidden_block_count_y" => "The number of full workgroups in y (gridDim.y)",
    "hidden_block_count_z" => "The number of full workgroups in z (gridDim.z)",
    "hidden_group_size_x" => "The size of a full workgroup in x (blockDim.x)",
    "hidden_group_size_y" => "The size of a full workgroup in y (blockDim.y)",
    "hidden_group_size_z" => "The size of a full workgroup in z (blockDim.z)",
    "hidden_remainder_x" => "The size of the partial last workgroup in x, or 0",
    "hidden_remainder_y" => "The size of the partial last workgroup in y, or 0",
    "hidden_remainder_z" => "The size of the partial last workgroup in z, or 0",
    "hidden_global_offset_x" => "OpenCL's global work offset in x; 0 in HIP",
    "hidden_global_offset_y" => "OpenCL's global work offset in y; 0 in HIP",
    "hidden_global_offset_z" => "OpenCL's global work offset in z; 0 in HIP",
    "hidden_grid_dims" => "The number of dimensions of the grid: 1, 2 or 3",
    "hidden_printf_buffer" => "The address of the buffer that collects printf records",
    "hidden_hostcall_buffer" => "The address of the buffer for calls to the host (printf, \
        assert, malloc), which need PCIe atomics",
    "hidden_multigrid_sync_arg" => "The address of the state that a cooperative launch \
        synchronises on",
    "hidden_heap_v1" => "The address of the heap for malloc and new on the device",
    "hidden_default_queue" => "The address of OpenCL's default device queue",
    "hidden_completion_action" => "The link from an enqueued kernel to its parent",
    "hidden_dynamic_lds_size" => "The bytes of LDS added at launch",
    "hidden_private_base" => "The upper half of the scratch aperture's address",
    "hidden_shared_base" => "The upper half of the LDS aperture's address",
    "hidden_queue_ptr" => "The address of the HSA queue",
    "hidden_none" => "Unused: it keeps later hidden arguments in their places",
}

/// The name of a `.value_kind` that is hidden, known or not.
#[inline]
pub fn name(value_kind: &[u8]) -> Option<Text> {
    if !value_kind.starts_with(b"hidden_") {
        return None;
    }
    match known_name(value_kind) {
        Some(name) => Some(Text::Borrowed(name)),
        None => Some(String::from_utf8_lossy(value_kind).into_owned().into()),
    }
}

pub fn note(name: &str) -> Text {
    let meaning = meaning(name).unwrap_or("A hidden argument that kernscope does not know");
    let duty = if name == NONE {
        "Nothing needs to fill it."
    } else {
        "The launcher must fill it if it is read."
    };
    format!("{meaning}. {duty}").into()
}
