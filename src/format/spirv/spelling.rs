//! Type names: GLSL's in a shader, OpenCL C's in a kernel module.

use spirv::{Decoration, Dim, FPEncoding, Op, StorageClass};

use super::Describer;
use super::grammar::op_name;
use super::number::Number;
use super::stream::Id;
use super::types::{Dialect, Image, Shape, Type};
use crate::model::{AddressSpace, ScalarKind};

/// Pointers are followed only so far, since one can point to itself.
const MOST_INDIRECTIONS: u32 = 4;

impl Describer<'_> {
    pub(super) fn type_name(&self, content: &Type) -> String {
        self.spell(content, 0)
    }

    /// A struct without a name is called by its id, as SPIRV-Cross does.
    pub(super) fn struct_name(&self, id: Id) -> String {
        let Some(name) = self.program.name(id) else {
            return format!("_{id}");
        };
        match name.split_once('.') {
            Some(("struct" | "class" | "union", rest)) if self.program.is_opencl => rest.to_owned(),
            _ => name.into_owned(),
        }
    }

    fn spell(&self, content: &Type, indirections: u32) -> String {
        let is_opencl = self.program.is_opencl;
        match &content.shape {
            Shape::Vector(number, 1) => scalar(*number, self.program.dialect()),
            Shape::Vector(number, count) if is_opencl => {
                format!("{}{count}", scalar(*number, Dialect::OpenCl))
            }
            Shape::Vector(number, count) => format!("{}vec{count}", glsl_prefix(*number)),
            Shape::Matrix {
                number,
                rows,
                columns,
            } if rows == columns => format!("{}mat{rows}", glsl_prefix(*number)),
            Shape::Matrix {
                number,
                rows,
                columns,
            } => format!("{}mat{columns}x{rows}", glsl_prefix(*number)),
            Shape::Array(_) => {
                self.spell(content.innermost(), indirections) + &array_suffix(content)
            }
            Shape::Struct(_) => self.struct_name(content.id),
            Shape::Pointer {
                storage, pointee, ..
            } => self.pointer(*storage, *pointee, indirections),
            Shape::Opaque {
                image: Some(image), ..
            } if is_opencl => opencl_image(*image),
            Shape::Opaque {
                op,
                image: Some(image),
                ..
            } => glsl_image(*image, *op == Op::TypeSampledImage),
            Shape::Opaque { op, .. } => self.opaque(content.id, *op),
        }
    }

    fn pointer(
        &self,
        storage: Option<StorageClass>,
        pointee: Option<Id>,
        indirections: u32,
    ) -> String {
        if let Some(block) = pointee
            && self.program.decorations.has(block, Decoration::Block)
        {
            return self.struct_name(block);
        }
        let name = if indirections < MOST_INDIRECTIONS
            && let Some(id) = pointee
            && let Some(pointee) = self.resolve(id)
        {
            self.spell(&pointee, indirections + 1)
        } else {
            "void".into()
        };
        match storage.and_then(address_space) {
            Some(space) if name.ends_with('*') => format!("{name} {space}*"),
            Some(space) => format!("{space} {name}*"),
            None => format!("{name}*"),
        }
    }

    fn opaque(&self, id: Id, op: Op) -> String {
        let name = match op {
            Op::TypeVoid => "void",
            Op::TypeSampler if self.program.is_opencl => "sampler_t",
            Op::TypeSampler => "sampler",
            Op::TypeAccelerationStructureKHR => "accelerationStructureEXT",
            Op::TypePipe => "pipe",
            Op::TypeQueue => "queue_t",
            Op::TypeEvent => "event_t",
            Op::TypeDeviceEvent => "clk_event_t",
            Op::TypeReserveId => "reserve_id_t",
            Op::TypeOpaque => return self.struct_name(id),
            Op::Nop => return format!("_{id}"),
            _ => return op_name(op),
        };
        name.to_owned()
    }
}

pub fn address_space(storage: StorageClass) -> Option<AddressSpace> {
    Some(match storage {
        StorageClass::CrossWorkgroup => AddressSpace::Global,
        StorageClass::UniformConstant => AddressSpace::Constant,
        StorageClass::Workgroup => AddressSpace::Local,
        StorageClass::Generic => AddressSpace::Generic,
        StorageClass::Function => AddressSpace::Private,
        _ => return None,
    })
}

/// `[2][3]`, or nothing for a type that is no array.
pub fn array_suffix(content: &Type) -> String {
    let bounds = content.arrays().map(|array| match array.length {
        Some(length) => format!("[{length}]"),
        None => "[]".into(),
    });
    bounds.collect()
}

pub fn scalar(number: Number, dialect: Dialect) -> String {
    use ScalarKind::{Bits, Bool, Float, Signed, Unsigned};
    let encoding = number.encoding.map(FPEncoding::from_u32);
    let name = match (number.kind, number.width, encoding) {
        (Bool, ..) => "bool",
        (Float, _, Some(Some(FPEncoding::BFloat16KHR))) => "bfloat16_t",
        (Float, _, Some(Some(FPEncoding::Float8E4M3EXT))) => "floate4m3_t",
        (Float, _, Some(Some(FPEncoding::Float8E5M2EXT))) => "floate5m2_t",
        (Float, 16, None) if dialect == Dialect::OpenCl => "half",
        (Float, 32, None) => "float",
        (Float, 64, None) => "double",
        (Bits, 8, _) => "char",
        (Bits, 16, _) => "short",
        (Bits | Signed, 32, _) => "int",
        (Bits, 64, _) => "long",
        (Unsigned, 32, _) => "uint",
        (Float, width, _) => return format!("float{width}_t"),
        (Unsigned, width, _) => return format!("uint{width}_t"),
        (_, width, _) => return format!("int{width}_t"),
    };
    name.to_owned()
}

/// What GLSL puts before `vec`, `mat` or `sampler`.
fn glsl_prefix(number: Number) -> String {
    use ScalarKind::{Bool, Float, Unsigned};
    let encoding = number.encoding.and_then(FPEncoding::from_u32);
    let letter = match (number.kind, number.width, encoding) {
        (Bool, ..) => return "b".into(),
        (Float, _, Some(FPEncoding::BFloat16KHR)) => return "bf16".into(),
        (Float, _, Some(FPEncoding::Float8E4M3EXT)) => return "fe4m3".into(),
        (Float, _, Some(FPEncoding::Float8E5M2EXT)) => return "fe5m2".into(),
        (Float, 32, _) => return String::new(),
        (Float, 64, _) => return "d".into(),
        (Float, ..) => 'f',
        (Unsigned, ..) => 'u',
        _ => 'i',
    };
    if number.width == 32 {
        letter.into()
    } else {
        format!("{letter}{}", number.width)
    }
}

pub fn text_if(is_present: bool, text: &str) -> &str {
    if is_present { text } else { "" }
}

fn glsl_image(image: Image, has_sampler: bool) -> String {
    let dimension = match image.dimension {
        Some(Dim::Dim1D) => "1D",
        Some(Dim::Dim2D) => "2D",
        Some(Dim::Dim3D) => "3D",
        Some(Dim::DimCube) => "Cube",
        Some(Dim::DimRect) => "2DRect",
        Some(Dim::DimBuffer) => "Buffer",
        _ => "",
    };
    let class = match image.dimension {
        Some(Dim::DimSubpassData) => "subpassInput",
        _ if has_sampler => "sampler",
        _ if image.is_storage => "image",
        _ => "texture",
    };
    let prefix = image.texel.map(glsl_prefix).unwrap_or_default();
    let samples = text_if(image.is_multisampled, "MS");
    let layers = text_if(image.is_arrayed, "Array");
    let shadow = text_if(image.is_depth && has_sampler, "Shadow");
    format!("{prefix}{class}{dimension}{samples}{layers}{shadow}")
}

fn opencl_image(image: Image) -> String {
    let dimension = match image.dimension {
        Some(Dim::Dim1D) => "1d",
        Some(Dim::Dim2D) => "2d",
        Some(Dim::Dim3D) => "3d",
        Some(Dim::DimBuffer) => "1d_buffer",
        _ => "",
    };
    let layers = text_if(image.is_arrayed, "_array");
    let samples = text_if(image.is_multisampled, "_msaa");
    let depth = text_if(image.is_depth, "_depth");
    format!("image{dimension}{layers}{samples}{depth}_t")
}
