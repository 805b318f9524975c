//! A signature that the user builds row by row.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::kinds::IMAGE_SHAPES;
use super::typed_types::{check_pointee, is_void, scalar_type, structure};
use super::{Signature, Switch};
use crate::bytes::{Error, Result};
use crate::model::{AddressSpace, Arg, ArgKind, words};
use crate::text::typed;

const POINTER_SIZE: u64 = 8;

/// What [`signature`] takes for granted, since a signature has no code.
pub const ASSUMPTION: &str = "This assumes that the kernel calls get_global_id(0), and uses its \
    images and samplers. If it does not, clear GLOBAL_OFFSET and ENQUEUED_LOCAL_WORK_SIZE among \
    the implicit arguments: they can move every declared argument.";

words! {
    Class {
        Value = "value",
        Struct = "struct",
        Global = "global pointer",
        Constant = "constant pointer",
        Local = "local pointer",
        Image = "image",
        Sampler = "sampler",
        Pipe = "pipe",
        Queue = "queue",
    }
}

/// An argument's class, type and name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row(pub Class, pub String, pub String);

impl Class {
    /// A type to start from. Empty where the class takes none.
    pub fn example(self) -> &'static str {
        match self {
            Self::Value => "int",
            Self::Struct => "char tag, int size[2], double scale",
            Self::Global | Self::Constant | Self::Local => "float",
            Self::Image => "2D",
            Self::Sampler | Self::Pipe | Self::Queue => "",
        }
    }
}

pub fn example() -> Vec<Row> {
    let rows = [
        (Class::Value, "char", "mode"),
        (Class::Global, "float", "out"),
        (Class::Value, "float8", "weights"),
        (Class::Struct, Class::Struct.example(), "tile"),
    ];
    rows.map(|(class, type_name, name)| Row(class, type_name.into(), name.into()))
        .into()
}

/// It rests on the [`ASSUMPTION`]. An error has its row's index.
pub fn signature(rows: &[Row]) -> Result<Signature, (usize, Error)> {
    let mut signature = Signature {
        pointer_size: POINTER_SIZE,
        local_ids: 1,
        ..Signature::default()
    };
    signature
        .uses
        .extend(["GLOBAL_OFFSET", "ENQUEUED_LOCAL_WORK_SIZE"].map(|kind| Switch::new(kind, None)));
    for (index, Row(class, type_name, name)) in rows.iter().enumerate() {
        let in_row = |error| (index, error);
        let arg = argument(*class, typed::plain(type_name).trim()).map_err(in_row)?;
        check_name(name).map_err(in_row)?;
        if *class == Class::Image {
            signature
                .image_shapes
                .insert(index, arg.type_name.clone().unwrap_or_default());
        }
        signature.uses.extend(
            ["BINDLESS_IMAGE", "BINDLESS_SAMPLER"].map(|kind| Switch::new(kind, Some(index))),
        );
        signature.args.push(Arg {
            name: Some(name.trim().to_owned()).filter(|name| !name.is_empty()),
            ..arg
        });
    }
    Ok(signature)
}

/// A star or a length beside the name would change the type, and is not to be passed over.
fn check_name(name: &str) -> Result<()> {
    if typed::plain(name.trim().trim_end_matches(',')).contains(['*', '[', ',']) {
        return Err(Error::usage(format_args!(
            "“{name}” is more than a name: give each argument a row, and choose its kind there"
        )));
    }
    Ok(())
}

/// Refuses a type whose star or address space is not that of the row's class.
fn check_class(class: Class, type_name: &str) -> Result<()> {
    let spaces = [
        ("global", Class::Global),
        ("constant", Class::Constant),
        ("local", Class::Local),
    ];
    let text = typed::folded(type_name);
    let words = text
        .split([' ', '*'])
        .map(|word| word.trim_start_matches("__"));
    let spelled = spaces
        .iter()
        .find(|(space, _)| words.clone().contains(space));
    let wanted = match spelled {
        Some((_, spelled)) if *spelled != class => spelled.word(),
        None if class == Class::Value && text.contains('*') => "pointer",
        _ => return Ok(()),
    };
    Err(Error::usage(format_args!(
        "“{type_name}” is a {wanted}: choose that as the argument's kind"
    )))
}

/// What a local pointer's data is aligned to.
fn pointee_align(pointee: &str) -> Result<u64> {
    if is_void(pointee) {
        return Ok(1);
    }
    let (_, size) = scalar_type(&pointee.replace('*', " "))?;
    Ok(size)
}

fn argument(class: Class, type_name: &str) -> Result<Arg> {
    let of_kind = |kind| Arg {
        kind: Some(kind),
        ..Arg::default()
    };
    let pointee = type_name.trim_end_matches(['*', ' ', ',', ';']);
    if class != Class::Struct {
        check_class(class, type_name)?;
        check_pointee(pointee)?;
    }
    let pointer = |space| Arg {
        address_space: Some(space),
        type_name: Some(format!("{pointee}*")),
        size: Some(POINTER_SIZE),
        ..of_kind(ArgKind::Pointer)
    };
    Ok(match class {
        Class::Value => {
            let (scalar, size) = scalar_type(type_name)?;
            Arg {
                type_name: Some(type_name.into()),
                scalar: Some(scalar),
                size: Some(size),
                ..of_kind(ArgKind::Value)
            }
        }
        Class::Struct => {
            let whole = structure(type_name)?;
            Arg {
                type_name: Some("struct".into()),
                members: whole.members,
                size: whole.size,
                ..of_kind(ArgKind::Value)
            }
        }
        Class::Global => pointer(AddressSpace::Global),
        Class::Constant => pointer(AddressSpace::Constant),
        Class::Local => Arg {
            pointee_align: Some(pointee_align(pointee)?),
            ..pointer(AddressSpace::Local)
        },
        Class::Image => Arg {
            type_name: Some(image_shape(type_name)?.into()),
            ..of_kind(ArgKind::Image)
        },
        Class::Sampler => of_kind(ArgKind::Sampler),
        Class::Pipe => of_kind(ArgKind::Pipe),
        Class::Queue => of_kind(ArgKind::Queue),
    })
}

/// Takes IGC's `2D_DEPTH_ARRAY` and OpenCL's `image2d_array_depth_t`.
fn image_shape(text: &str) -> Result<&'static str> {
    let parts = |text: &str| {
        let text = typed::bare(text).to_uppercase().replace("IMAGE", "");
        let text = ["READ_ONLY", "WRITE_ONLY", "READ_WRITE"]
            .iter()
            .fold(text, |text, access| text.replace(access, ""));
        text.split(['_', '-', ' '])
            .filter(|part| !matches!(*part, "" | "T"))
            .map(String::from)
            .sorted()
            .dedup()
            .collect::<Vec<_>>()
    };
    let shape = IMAGE_SHAPES
        .into_iter()
        .find(|shape| parts(shape) == parts(text));
    shape.ok_or_else(|| {
        Error::usage(format_args!(
            "an image is one of {}",
            IMAGE_SHAPES.join(", ")
        ))
    })
}
