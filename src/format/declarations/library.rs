//! The types of the language, and those of the headers that are not included: the C library, CUDA,
//! HIP, OpenCL, Vulkan, Windows and DirectXMath.

use super::types::Layout;
use super::{Abi, Dialect};
use crate::model::ScalarKind::{self, Bool, Float, Pointer, Signed, Unsigned};

/// Names with the kind and size of their number.
const NUMBERS: [(&str, ScalarKind, u8); 15] = [
    ("int8_t INT8 CHAR cl_char", Signed, 1),
    (
        "uint8_t byte char8_t uchar UINT8 BYTE UCHAR cl_uchar",
        Unsigned,
        1,
    ),
    ("int16_t INT16 SHORT cl_short", Signed, 2),
    (
        "uint16_t char16_t ushort UINT16 WORD USHORT HALF cl_ushort cl_half",
        Unsigned,
        2,
    ),
    ("int32_t INT INT32 LONG BOOL GLint cl_int", Signed, 4),
    (
        "uint32_t char32_t uint UINT UINT32 ULONG DWORD GLuint VkBool32 VkFlags cl_uint cl_bool",
        Unsigned,
        4,
    ),
    (
        "int64_t ptrdiff_t intptr_t ssize_t INT64 LONGLONG cl_long",
        Signed,
        8,
    ),
    (
        "uint64_t size_t uintptr_t UINT64 ULONGLONG SIZE_T GLuint64 VkDeviceAddress VkDeviceSize \
         D3D12_GPU_VIRTUAL_ADDRESS CUdeviceptr cudaTextureObject_t cudaSurfaceObject_t cl_ulong",
        Unsigned,
        8,
    ),
    ("__int128_t", Signed, 16),
    ("__uint128_t", Unsigned, 16),
    (
        "half __half _Float16 __fp16 __bf16 __nv_bfloat16 nv_bfloat16 __hip_bfloat16 hip_bfloat16",
        Float,
        2,
    ),
    ("FLOAT GLfloat cl_float", Float, 4),
    ("DOUBLE GLdouble cl_double", Float, 8),
    ("bool _Bool", Bool, 1),
    (
        "cl_mem cl_sampler hipDeviceptr_t hipTextureObject_t hipSurfaceObject_t cudaStream_t hipStream_t",
        Pointer,
        8,
    ),
];

/// Names with the kind, size and number of their components. Each is aligned to its size.
const ALIGNED_VECTORS: [(&str, ScalarKind, u8, u8); 6] = [
    (
        "half2 __half2 __nv_bfloat162 nv_bfloat162 __hip_bfloat162",
        Float,
        2,
        2,
    ),
    (
        "cuComplex cuFloatComplex hipComplex hipFloatComplex",
        Float,
        4,
        2,
    ),
    ("cuDoubleComplex hipDoubleComplex __m128d", Float, 8, 2),
    ("__m128 XMVECTOR XMVECTORF32", Float, 4, 4),
    ("__m128i", Signed, 8, 2),
    ("__m256", Float, 4, 8),
];

/// The components of the vectors of OpenCL, and of CUDA's with a 64-bit `long`.
const ELEMENTS: [(&str, ScalarKind, u8); 13] = [
    ("char", Signed, 1),
    ("uchar", Unsigned, 1),
    ("short", Signed, 2),
    ("ushort", Unsigned, 2),
    ("int", Signed, 4),
    ("uint", Unsigned, 4),
    ("long", Signed, 8),
    ("ulong", Unsigned, 8),
    ("longlong", Signed, 8),
    ("ulonglong", Unsigned, 8),
    ("half", Float, 2),
    ("float", Float, 4),
    ("double", Float, 8),
];

const OPTIONAL_NAMESPACES: [&str; 5] = ["::", "cuda::", "std::", "DirectX::", "PackedVector::"];
/// The largest alignment of a CUDA vector whose name does not state one.
const CUDA_MOST_ALIGN: u64 = 16;

/// What the text says about the libraries that it uses.
#[derive(Clone, Copy, Default)]
pub struct Libraries {
    pub has_cuda: bool,
    pub has_hip: bool,
    /// It has `using namespace glm`.
    pub opens_glm: bool,
    pub aligns_glm: bool,
    /// One of GLM's types was looked up whose layout depends on a macro.
    pub has_default_glm: bool,
}

pub fn without_namespace(mut name: &str) -> &str {
    for namespace in OPTIONAL_NAMESPACES {
        name = name.strip_prefix(namespace).unwrap_or(name);
    }
    name
}

/// Whether the name is a library's, whatever types of the same name the text has.
pub fn is_in_known_namespace(name: &str) -> bool {
    ["std::", "glm::", "DirectX::"]
        .iter()
        .any(|start| name.starts_with(start))
}

pub fn lists(names: &str, name: &str) -> bool {
    names.split(' ').any(|listed| listed == name)
}

pub fn long_size(abi: Abi, dialect: Dialect) -> u8 {
    if abi == Abi::Msvc && dialect == Dialect::Cpp {
        4
    } else {
        8
    }
}

impl Libraries {
    pub fn layout(&mut self, name: &str, abi: Abi, dialect: Dialect) -> Option<Layout> {
        let name = without_namespace(name);
        if dialect == Dialect::Planner && name == "bool" {
            return None;
        }
        if let Some(&(_, kind, size)) = NUMBERS.iter().find(|(names, ..)| lists(names, name)) {
            return Some(Layout::number(kind, size));
        }
        let mut vectors = ALIGNED_VECTORS.iter();
        if let Some(&(_, kind, size, length)) = vectors.find(|(names, ..)| lists(names, name)) {
            return Some(Layout::vector(kind, size, length).aligned_whole());
        }
        let is_opencl = dialect != Dialect::Cpp;
        match name {
            "wchar_t" if abi == Abi::Msvc => Some(Layout::number(Unsigned, 2)),
            "wchar_t" => Some(Layout::number(Signed, 4)),
            "ulong" => Some(Layout::number(Unsigned, long_size(abi, dialect))),
            "dim3" => Some(with_constructors(Layout::vector(Unsigned, 4, 3))),
            "XMMATRIX" => Layout::vector(Float, 4, 4)
                .aligned_whole()
                .array(Some(4))
                .ok(),
            _ if name.starts_with("XM") => direct_x_math(name).map(with_constructors),
            _ if name.starts_with("cl_") => opencl_vector(name.strip_prefix("cl_")?),
            _ if name.starts_with("glm::") => self.glm(name.strip_prefix("glm::")?),
            _ if dialect == Dialect::OpenCl && is_opencl_handle(name) => Some(Layout::pointer()),
            _ if is_opencl => opencl_vector(name),
            _ => match self.cuda_vector(name, abi) {
                None if self.opens_glm => self.glm(name),
                found => found,
            },
        }
    }

    /// CUDA and HIP agree, but for vectors of 32 bytes. Those need a header or a suffix.
    fn cuda_vector(&self, name: &str, abi: Abi) -> Option<Layout> {
        let (name, suffix) = name.split_once('_').unwrap_or((name, ""));
        let (element, length) = split_length(name)?;
        let &(_, kind, mut size) = ELEMENTS.iter().find(|(known, ..)| *known == element)?;
        if matches!(element, "long" | "ulong") {
            size = long_size(abi, Dialect::Cpp);
        }
        let vector = Layout::vector(kind, size, length);
        match (length, suffix) {
            _ if element == "half" => None,
            (1 | 3, "") => Some(vector),
            (2 | 4, "") if vector.size <= CUDA_MOST_ALIGN => Some(vector.aligned_whole()),
            (4, "") if self.has_cuda == self.has_hip => None,
            (4, "") if self.has_hip => Some(vector.aligned_whole()),
            (4, "" | "16a") => Some(vector.aligned(CUDA_MOST_ALIGN)),
            (4, "32a") => Some(vector.aligned(32)),
            _ => None,
        }
    }
}

/// What to do about a type that is not known.
pub fn advice(name: &str, dialect: Dialect) -> String {
    let is_wide_vector = lists("double4 long4 ulong4 longlong4 ulonglong4", name);
    if dialect == Dialect::Planner && name == "bool" {
        "OpenCL C allows no bool in a kernel's arguments".into()
    } else if dialect == Dialect::Planner {
        format!("“{name}” is not a scalar or vector type, such as int or float4")
    } else if is_wide_vector {
        format!(
            "CUDA aligns {name} to 16, and HIP to 32. Add #include <cuda_runtime.h> or \
             #include <hip/hip_runtime.h> above"
        )
    } else if Libraries::default().glm(name).is_some() {
        format!("the type {name} is not known. If it is GLM's, add using namespace glm; above")
    } else {
        format!("the type {name} is not known. Add its definition above, or a typedef for it")
    }
}

pub fn with_constructors(layout: Layout) -> Layout {
    Layout {
        is_plain: false,
        ..layout
    }
}

fn split_length(name: &str) -> Option<(&str, u8)> {
    let element = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    Some((element, name.strip_prefix(element)?.parse().ok()?))
}

fn opencl_vector(name: &str) -> Option<Layout> {
    let (element, length) = split_length(name)?;
    let &(_, kind, size) = ELEMENTS.iter().find(|(known, ..)| *known == element)?;
    let exists = [2, 3, 4, 8, 16].contains(&length) && !element.ends_with("longlong");
    exists.then(|| Layout::vector(kind, size, length).aligned_whole())
}

fn is_opencl_handle(name: &str) -> bool {
    lists("sampler_t queue_t", name) || (name.starts_with("image") && name.ends_with("_t"))
}

/// `XMFLOAT3`, `XMUINT2` and `XMFLOAT4X3`. An `A` at the end aligns to 16.
fn direct_x_math(name: &str) -> Option<Layout> {
    let kinds = [("XMFLOAT", Float), ("XMINT", Signed), ("XMUINT", Unsigned)];
    let mut kinds = kinds.into_iter();
    let (kind, rest) = kinds.find_map(|(start, kind)| Some((kind, name.strip_prefix(start)?)))?;
    let lengths = rest.strip_suffix('A').unwrap_or(rest);
    let length = |text: &str| {
        text.parse::<u8>()
            .ok()
            .filter(|count| (2..=4).contains(count))
    };
    let layout = match lengths.split_once('X') {
        Some((rows, columns)) => {
            let row = Layout::vector(kind, 4, length(columns)?);
            row.array(Some(length(rows)?.into())).ok()?
        }
        None => Layout::vector(kind, 4, length(lengths)?),
    };
    Some(if lengths == rest {
        layout
    } else {
        layout.aligned(16)
    })
}
