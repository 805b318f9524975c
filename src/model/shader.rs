//! What shaders add: descriptors, specialisation and stage interfaces.

use super::{BindPoint, RegisterClass, Scalar, Text};

words! {
    /// What has one value of a stage's input or output, where that is not a vertex.
    Rate {
        Patch = "patch",
        Primitive = "primitive",
    }
}

records! {
    #[derive(Default)]
    pub struct Binding {
        /// In Direct3D, the space. Absent, with `binding`, where a library leaves it to its linker.
        pub set: Option<u32>,
        pub binding: Option<u32>,
        pub register_class: Option<RegisterClass>,
        /// Where an API numbers each class of resource apart, the class that `binding` counts in.
        pub namespace: Option<Text>,
        pub name: Option<String>,
        /// The Vulkan descriptor type, OpenGL's `atomic_counter`, or Direct3D's kind of resource.
        pub kind: Text,
        pub type_name: Option<String>,
        /// What an image's view must be, such as `2D array of float`.
        pub view: Option<String>,
        /// Of a Direct3D texture, such as `2darray`.
        pub dimension: Option<Text>,
        /// Of a structured buffer.
        pub stride: Option<u64>,
        /// Absent if only known at run time.
        pub count: Option<u64>,
        /// The count is the one at the specialisation constants' defaults.
        pub specialized: bool,
        /// Where an atomic counter lies in its buffer.
        pub offset: Option<u32>,
        pub input_attachment_index: Option<u32>,
        /// Indices of the module's kernels that use it.
        pub used_by: Vec<usize>,
    }

    /// One of OpenGL's uniforms outside any block, which `glUniform` sets by its location.
    #[derive(Default)]
    pub struct Uniform {
        pub name: Option<String>,
        pub type_name: Option<String>,
        /// Each further element of an array has the next location.
        pub location: Option<u32>,
        /// Indices of the module's kernels that use it.
        pub used_by: Vec<usize>,
    }

    #[derive(Default)]
    pub struct SpecConstant {
        pub id: u32,
        pub name: Option<String>,
        pub type_name: Option<String>,
        /// A boolean or a number; text for a float that JSON cannot hold, or an integer from 2⁵³
        /// on.
        pub default: serde_json::Value,
    }

    #[derive(Default)]
    pub struct Variable {
        pub name: Option<String>,
        pub type_name: Option<String>,
        pub size: Option<u64>,
        /// The size is the one at the specialisation constants' defaults.
        pub specialized: bool,
        /// Whether it starts at the same address as the other aliased variables. Recorded in a
        /// module that may lay out its shared memory.
        pub aliased: Option<bool>,
    }

    /// What a stage states about the patches, primitives or payload that it takes and gives.
    #[derive(Default)]
    pub struct Handover {
        pub input_control_points: Option<u32>,
        pub output_control_points: Option<u32>,
        /// `isoline`, `tri` or `quad`.
        pub domain: Option<Text>,
        /// Of a geometry shader.
        pub input_primitive: Option<Text>,
        /// What a hull shader has the tessellator make.
        pub output_primitive: Option<Text>,
        /// The bytes that a task shader gives, or a mesh shader takes.
        pub payload_size: Option<u32>,
    }

    /// An input or output of a shader stage.
    #[derive(Default)]
    pub struct StageVariable {
        pub name: Option<String>,
        pub type_name: Option<String>,
        pub location: Option<u32>,
        pub component: Option<u32>,
        /// In Direct3D, where `name` is the semantic and `location` the register.
        pub semantic_index: Option<u32>,
        pub components: Option<u32>,
        /// A geometry shader's stream, unless that is 0.
        pub stream: Option<u32>,
        pub built_in: Option<Text>,
        /// What one vertex, primitive or patch holds, from `location` on. Empty for a built-in, and
        /// where that is not known.
        pub vectors: Vec<StageVectors>,
        /// Its lengths are those at the specialisation constants' defaults.
        pub specialized: bool,
        /// Absent if there is a value for each vertex.
        pub rate: Option<Rate>,
        pub in_block: bool,
        /// No instruction of the entry point names it, or its block.
        pub unused: bool,
    }

    /// Equal scalars or vectors in a row, such as a matrix's columns. Each starts a new location.
    #[derive(Copy)]
    pub struct StageVectors {
        pub scalar: Scalar,
        pub count: u32,
        /// The locations to pass over before them, which the block's other members take.
        pub after: Option<u32>,
    }
}

impl StageVariable {
    /// Its name or semantic: `TEXCOORD1`.
    pub fn label(&self) -> String {
        let name = self.name.as_deref().unwrap_or_default();
        match self.semantic_index {
            Some(index @ 1..) => format!("{name}{index}"),
            _ => name.into(),
        }
    }

    /// Its register and components in Direct3D: `1.zw`.
    pub fn register(&self) -> Option<String> {
        let letters = "xyzw".chars().skip(self.component? as usize);
        let letters: String = letters.take(self.components? as usize).collect();
        Some(format!("{}.{letters}", self.location?))
    }
}

impl Binding {
    pub fn point(&self) -> Option<BindPoint> {
        BindPoint::of(self.register_class, self.set, self.binding)
    }

    /// Whether one of its module's buffers describes its bytes.
    pub fn has_block(&self) -> bool {
        matches!(
            &*self.kind,
            "uniform_buffer"
                | "storage_buffer"
                | "constant_buffer"
                | "texture_buffer"
                | "structured_buffer"
        )
    }

    /// The kind in words, with what else an application needs in order to bind it.
    pub fn description(&self) -> String {
        let mut text = self.kind.replace('_', " ");
        if let Some(dimension) = &self.dimension {
            text += &format!(", {dimension}");
        }
        if let Some(stride) = self.stride {
            text += &format!(", stride {stride}");
        }
        if let Some(offset) = self.offset {
            text += &format!(" at offset {offset}");
        }
        if let Some(index) = self.input_attachment_index {
            text += &format!(" {index}");
        }
        text
    }
}

impl StageVectors {
    /// A location has four components of 32 bits. A narrower number takes a whole one.
    pub const COMPONENTS_PER_LOCATION: u32 = 4;

    pub fn components_each(self) -> u32 {
        u32::from(self.scalar.size).div_ceil(4) * u32::from(self.scalar.components)
    }

    pub fn locations_each(self) -> u32 {
        self.components_each()
            .div_ceil(Self::COMPONENTS_PER_LOCATION)
    }
}
