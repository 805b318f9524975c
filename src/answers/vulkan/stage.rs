//! Vulkan's shader stages.

use crate::model::words;

words! {
    /// The words are those of a kernel's `stage`.
    Stage {
        Vertex = "vertex",
        TessellationControl = "tess_control",
        TessellationEvaluation = "tess_evaluation",
        Geometry = "geometry",
        Fragment = "fragment",
        Compute = "compute",
        Task = "task",
        Mesh = "mesh",
        RayGeneration = "ray_generation",
        Intersection = "intersection",
        AnyHit = "any_hit",
        ClosestHit = "closest_hit",
        Miss = "miss",
        Callable = "callable",
    }
}

impl Stage {
    /// Its bit of `VkShaderStageFlagBits`.
    pub fn flag(self) -> &'static str {
        match self {
            Self::Vertex => "VK_SHADER_STAGE_VERTEX_BIT",
            Self::TessellationControl => "VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT",
            Self::TessellationEvaluation => "VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT",
            Self::Geometry => "VK_SHADER_STAGE_GEOMETRY_BIT",
            Self::Fragment => "VK_SHADER_STAGE_FRAGMENT_BIT",
            Self::Compute => "VK_SHADER_STAGE_COMPUTE_BIT",
            Self::Task => "VK_SHADER_STAGE_TASK_BIT_EXT",
            Self::Mesh => "VK_SHADER_STAGE_MESH_BIT_EXT",
            Self::RayGeneration => "VK_SHADER_STAGE_RAYGEN_BIT_KHR",
            Self::Intersection => "VK_SHADER_STAGE_INTERSECTION_BIT_KHR",
            Self::AnyHit => "VK_SHADER_STAGE_ANY_HIT_BIT_KHR",
            Self::ClosestHit => "VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR",
            Self::Miss => "VK_SHADER_STAGE_MISS_BIT_KHR",
            Self::Callable => "VK_SHADER_STAGE_CALLABLE_BIT_KHR",
        }
    }

    /// Its name in a sentence, before "shader".
    pub fn title(self) -> &'static str {
        match self {
            Self::TessellationControl => "tessellation control",
            Self::TessellationEvaluation => "tessellation evaluation",
            Self::RayGeneration => "ray generation",
            Self::AnyHit => "any-hit",
            Self::ClosestHit => "closest-hit",
            _ => self.word(),
        }
    }

    /// A pipeline can have any number of such shaders.
    pub fn is_ray_tracing(self) -> bool {
        self >= Self::RayGeneration
    }

    /// The feature without which its storage buffers and images must be read-only
    /// (VUID-RuntimeSpirv-NonWritable-06340 and 06341).
    pub fn feature_for_stores(self) -> Option<&'static str> {
        match self {
            Self::Fragment => Some("fragmentStoresAndAtomics"),
            Self::Vertex
            | Self::TessellationControl
            | Self::TessellationEvaluation
            | Self::Geometry => Some("vertexPipelineStoresAndAtomics"),
            _ => None,
        }
    }

    pub fn has_workgroups(self) -> bool {
        matches!(self, Self::Compute | Self::Task | Self::Mesh)
    }
}
