//! Gives arguments the names and types that their format does not record: from DWARF, or else from
//! the mangled name or the intermediate code.

use super::dwarf::{DebugInfo, Sections};
use super::{Context, ReadOptions};
use crate::bytes::Result;
use crate::bytes::elf::Elf;
use crate::model::demangle::Demangled;
use crate::model::{Arg, ArgKind, Kernel, Member, NameOrigin, Remark, Scalar, ScalarKind};

/// C++'s own types as the demangler spells them, with the sizes that they can have.
const BUILT_IN: [(&str, ScalarKind, &[u8]); 15] = [
    ("bool", ScalarKind::Bool, &[1]),
    ("char", ScalarKind::Signed, &[1]),
    ("signed char", ScalarKind::Signed, &[1]),
    ("unsigned char", ScalarKind::Unsigned, &[1]),
    ("short", ScalarKind::Signed, &[2]),
    ("unsigned short", ScalarKind::Unsigned, &[2]),
    ("int", ScalarKind::Signed, &[4]),
    ("unsigned int", ScalarKind::Unsigned, &[4]),
    ("long", ScalarKind::Signed, &[4, 8]),
    ("unsigned long", ScalarKind::Unsigned, &[4, 8]),
    ("long long", ScalarKind::Signed, &[8]),
    ("unsigned long long", ScalarKind::Unsigned, &[8]),
    ("_Float16", ScalarKind::Float, &[2]),
    ("float", ScalarKind::Float, &[4]),
    ("double", ScalarKind::Float, &[8]),
];
const POINTER_SIZES: &[u8] = &[4, 8];

/// For the kernels of an ELF file. Damaged DWARF costs only the names.
pub fn add_from_debug_info(elf: &Elf<'_>, kernels: &mut [Kernel], context: &mut Context<'_>) {
    if let Err(error) = add_from_dwarf(elf, kernels, context.options) {
        // The page shows a kernel's remarks, but not the warnings of reading it again.
        if let Some(index) = context.options.one_kernel
            && let Some(kernel) = kernels.get_mut(index)
        {
            let text = format!("Its DWARF cannot be read, so names are missing: {error}.");
            kernel.remarks.push(Remark::note(text));
        }
        context.warn(error.context("argument names are missing, as the DWARF cannot be read"));
    }
}

/// Goes on past a kernel that fails, and gives the first failure.
fn add_from_dwarf(elf: &Elf<'_>, kernels: &mut [Kernel], options: ReadOptions) -> Result<()> {
    if !options.names {
        return Ok(());
    }
    let mut wanted = kernels
        .iter_mut()
        .enumerate()
        .filter(|(index, kernel)| options.covers(*index) && !kernel.args.is_empty())
        .peekable();
    if wanted.peek().is_none() {
        return Ok(());
    }
    let Some(sections) = Sections::load(elf)? else {
        return Ok(());
    };
    let info = DebugInfo::index(&sections)?;
    let mut outcome = Ok(());
    for (_, kernel) in wanted {
        match info.parameters(&kernel.name, kernel.args.len()) {
            Ok(Some(parameters)) => add_parameters(kernel, parameters, NameOrigin::Dwarf),
            Err(error) if outcome.is_ok() => {
                outcome = Err(error.context(format_args!("kernel {}", kernel.name)))
            }
            Ok(None) | Err(_) => {}
        }
    }
    outcome
}

/// Demangling every name would slow a large library's report, so only explained kernels get this.
pub fn add_from_mangled_name(kernel: &mut Kernel) {
    if kernel.names_from.is_some() || kernel.args.iter().all(|arg| arg.type_name.is_some()) {
        return;
    }
    let Some(demangled) = Demangled::of(&kernel.name) else {
        return;
    };
    let types = demangled.parameters();
    if types.len() != kernel.args.len() {
        return;
    }
    let parameters: Option<Vec<_>> = types
        .iter()
        .zip(&kernel.args)
        .map(|(type_name, arg)| mangled_parameter(type_name, arg.size))
        .collect();
    if let Some(parameters) = parameters {
        add_parameters(kernel, parameters, NameOrigin::MangledName);
    }
}

/// Shows SPIR-V's own types where the source's are not recorded.
pub fn add_from_ir_types(kernel: &mut Kernel) {
    for arg in &mut kernel.args {
        arg.type_name = arg.type_name.take().or(arg.ir_type.take());
    }
}

pub(super) fn add_parameters(kernel: &mut Kernel, parameters: Vec<Member>, origin: NameOrigin) {
    merge_all(kernel, parameters);
    kernel.names_from = Some(origin);
}

/// Fills in what each argument lacks, from the parameter in its place.
pub fn merge_all(kernel: &mut Kernel, parameters: Vec<Member>) {
    for (index, parameter) in parameters.into_iter().enumerate() {
        let gains_name = parameter.name.is_some() && kernel.lacks_name_for(index);
        if let Some(arg) = kernel.args.get_mut(index) {
            arg.name.take_if(|_| gains_name);
            merge(arg, parameter);
        }
    }
}

/// `None` if the type cannot have the recorded size, which shows that the lists do not match.
fn mangled_parameter(type_name: &str, size: Option<u64>) -> Option<Member> {
    let pointee = type_name.trim_end_matches(['*', '&']);
    let stars = type_name.strip_prefix(pointee)?;
    let known = if stars.is_empty() {
        BUILT_IN
            .iter()
            .find(|(name, ..)| *name == type_name)
            .map(|&(_, kind, sizes)| (kind, sizes))
    } else {
        Some((ScalarKind::Pointer, POINTER_SIZES))
    };
    let mut scalar = None;
    if let (Some((kind, possible_sizes)), Some(size)) = (known, size) {
        let &size = possible_sizes
            .iter()
            .find(|&&possible| u64::from(possible) == size)?;
        scalar = Some(Scalar {
            kind,
            size,
            components: 1,
        });
    }
    // As DWARF's types are spelled: `const float *`, and not `float const*`.
    let plain = pointee
        .strip_suffix(" const")
        .filter(|plain| !plain.ends_with('*'));
    let pointee = match plain {
        Some(plain) => format!("const {plain}"),
        None => pointee.into(),
    };
    let type_name = Some(format!("{pointee} {stars}").trim_end().into());
    // An unknown type of 8 bytes may be an alias for a pointer, so it must not count as a value.
    let size = size.filter(|&size| scalar.is_some() || size != 8);
    Some(Member {
        type_name,
        scalar,
        size,
        ..Member::default()
    })
}

/// Fills in what the argument lacks. What the format itself records wins.
pub fn merge(arg: &mut Arg, parameter: Member) {
    arg.name = arg.name.take().or(parameter.name);
    arg.type_name = arg.type_name.take().or(parameter.type_name);
    let is_pointer = parameter.dimensions.is_empty()
        && parameter
            .scalar
            .is_some_and(|scalar| scalar.kind == ScalarKind::Pointer);
    let kind = if is_pointer {
        ArgKind::Pointer
    } else {
        ArgKind::Value
    };
    // A struct that is passed by its address has another size, and its members are not in these
    // bytes.
    if parameter.size.is_none() || parameter.size != arg.size {
        return;
    }
    if *arg.kind.get_or_insert(kind) != kind {
        return;
    }
    // C has no array parameters, so one with a length is a vector.
    let components = match parameter.dimensions.first() {
        Some(vector) => vector.length.and_then(|length| u8::try_from(length).ok()),
        None => Some(1),
    };
    if let (Some(scalar), Some(components)) = (parameter.scalar, components) {
        arg.scalar = Some(Scalar {
            components,
            ..scalar
        });
    }
    arg.members = parameter.members;
}
