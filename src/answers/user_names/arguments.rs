//! Naming a kernel's arguments: after its signature, a struct of all of them, or a struct for one.

use itertools::Itertools;

use super::{Namer, mark};
use crate::answers::block::plain_name;
use crate::answers::struct_check::suggests_padding;
use crate::format::declarations::{Definition, DefinitionKind, LaidOut};
use crate::format::{names, parameters};
use crate::model::demangle::Demangled;
use crate::model::{Arg, ArgKind, Kernel, Member, Scalar, ScalarKind, Slot};
use crate::text::{counted, listed_briefly};

/// An argument of up to this size is more likely a number or an address than a struct.
const LARGEST_NUMBER: u64 = 8;
/// NVIDIA aligns parameters within their bank, where the first starts at a multiple of only this.
const SURE_ALIGN: u64 = 16;

impl Namer<'_> {
    pub(super) fn name_kernel(&self, kernel: &mut Kernel) {
        let lacks_a_name = (0..kernel.args.len()).any(|index| kernel.lacks_name_for(index));
        if lacks_a_name || kernel.args.iter().any(is_opaque) {
            self.name_arguments(kernel);
            rename_in_bank(kernel);
        }
        for buffer in &mut kernel.constant_buffers {
            self.name_buffer(buffer);
        }
    }

    fn name_arguments(&self, kernel: &mut Kernel) {
        let before = kernel.args.clone();
        let mut sentences = Vec::new();
        if !self.name_after_signature(kernel, &mut sentences) {
            self.name_after_packed_struct(kernel, &mut sentences);
        }
        for index in 0..kernel.args.len() {
            sentences.extend(self.describe_struct_argument(kernel, index).err());
        }
        let is_named = kernel.args != before;
        let mut structs = Vec::new();
        for (index, (arg, old)) in kernel.args.iter_mut().zip(before).enumerate() {
            if arg.members != old.members {
                structs.push(label(index, arg));
            }
            if *arg != old {
                mark(&mut arg.note);
            }
        }
        if !structs.is_empty() {
            let names = listed_briefly(structs);
            sentences.push(format!(
                "The members of {names} are yours, and the file confirms only their total size."
            ));
        }
        kernel.user_names = Some(self.outcome(is_named, sentences));
    }

    /// Says whether the text has a signature for this kernel, fitting or not.
    fn name_after_signature(&self, kernel: &mut Kernel, sentences: &mut Vec<String>) -> bool {
        let demangled = Demangled::of(&kernel.name);
        let own_name = plain_name(demangled.as_ref().map_or(&kernel.name, |name| name.short()));
        let (fitting, misfits): (Vec<_>, Vec<_>) = self
            .definitions(DefinitionKind::Signature)
            .filter(|known| known.local_name() == own_name || self.is_chosen(known))
            .map(|known| fit_signature(known, kernel).map(|members| (known, members)))
            .partition_result();
        // A prototype or an explicit instance often leaves the names out.
        let fitting = fitting
            .into_iter()
            .max_set_by_key(|(known, _)| known.member_names.len());
        match self.sole(fitting) {
            Ok(Some((signature, members))) => {
                sentences.push(format!(
                    "The names are yours, from the signature of {}.",
                    signature.name
                ));
                names::merge_all(kernel, members);
            }
            Ok(None) if misfits.is_empty() => return false,
            Ok(None) => sentences.extend(misfits.into_iter().take(1)),
            Err(rivals) => sentences.push(rivals),
        }
        true
    }

    /// For a struct that holds all the arguments, as a launch from one buffer passes them.
    fn name_after_packed_struct(&self, kernel: &mut Kernel, sentences: &mut Vec<String>) {
        // For a lone argument, any struct around one member of its size would do.
        let may_fit = |known: &&Definition| {
            known.member_names.len() >= kernel.args.len()
                && (kernel.args.len() > 1 || self.is_chosen(known))
        };
        let structs = self.definitions(DefinitionKind::Struct).filter(may_fit);
        let fitting = structs.filter_map(|known| Some((known, fit_packed_struct(known, kernel)?)));
        match self.sole(fitting.collect()) {
            Ok(Some((packed, members))) => {
                names::merge_all(kernel, members);
                sentences.push(format!(
                    "The names are yours, from {}, whose members have the arguments' offsets and sizes.",
                    packed.name
                ));
            }
            Ok(None) => {}
            Err(rivals) => sentences.push(rivals),
        }
    }

    /// Gives an argument its members, if it has none. The error is a sentence on why not.
    fn describe_struct_argument(&self, kernel: &mut Kernel, index: usize) -> Result<(), String> {
        let arg = &kernel.args[index];
        let Some(found) = is_opaque(arg).then(|| self.struct_for(arg)).flatten() else {
            return Ok(());
        };
        let label = label(index, arg);
        let found = found.map_err(|reason| format!("For {label}, {reason}"))?;
        if let Some(misfit) = misfit(kernel, index, &found) {
            let type_name = found.member.type_name.unwrap_or_default();
            return Err(format!("{type_name} does not fit {label}: {misfit}."));
        }
        names::merge(&mut kernel.args[index], found.member);
        Ok(())
    }

    /// The type of that name or, where the file records none, the one struct of that size.
    fn struct_for(&self, arg: &Arg) -> Option<Result<LaidOut, String>> {
        let named = arg
            .type_name
            .as_deref()
            .and_then(|name| self.declarations.find_type(name));
        if let Some(found) = named {
            return Some(found.map_err(|error| format!("{error}.")));
        }
        let has_size = |known: &&Definition| {
            known.size() == arg.size && (arg.size > Some(LARGEST_NUMBER) || self.is_chosen(known))
        };
        let structs = self.definitions(DefinitionKind::Struct).filter(has_size);
        let sized: Vec<_> = structs.map(|known| (known, ())).collect();
        let is_meant =
            arg.type_name.is_none() || sized.iter().any(|(known, ())| self.is_chosen(known));
        match self.sole(sized) {
            Ok(Some((known, ()))) if is_meant => Some(Ok(known.laid_out().ok()?)),
            Ok(Some((known, ()))) => Some(Err(format!(
                "{} has the right size but another name. If it is meant, choose it.",
                known.name
            ))),
            Ok(None) => self.reason_for_none(arg).map(Err),
            Err(rivals) => Some(Err(rivals)),
        }
    }

    fn reason_for_none(&self, arg: &Arg) -> Option<String> {
        if let Some(name) = &arg.type_name {
            return Some(format!("add the definition of {name} to get its members."));
        }
        let size = arg.size.filter(|&size| size > LARGEST_NUMBER)?;
        let mut structs = self.definitions(DefinitionKind::Struct);
        let unread = structs.find(|known| known.size().is_none());
        Some(match unread.and_then(|known| known.laid_out().err()) {
            Some(error) => {
                format!("no struct has its {size} bytes, but one is not laid out: {error}.")
            }
            None => format!("no struct has its {size} bytes."),
        })
    }
}

fn label(index: usize, arg: &Arg) -> String {
    arg.name.clone().unwrap_or_else(|| format!("arg {index}"))
}

/// Whether the file does not say what the argument's bytes hold.
fn is_opaque(arg: &Arg) -> bool {
    let is_value = arg.kind.is_none_or(|kind| kind == ArgKind::Value);
    is_value && arg.size.is_some() && arg.scalar.is_none() && arg.members.is_empty()
}

/// A member for each argument. One whose type is not known has only the type's name.
fn fit_signature(signature: &Definition, kernel: &Kernel) -> Result<Vec<Member>, String> {
    let refusal =
        |cause: String| format!("The signature of {} does not fit: {cause}.", signature.name);
    if signature.parameters.is_empty()
        && let Err(error) = signature.laid_out()
    {
        return Err(format!("A signature cannot be read: {error}."));
    }
    if signature.parameters.len() != kernel.args.len() {
        let own = counted(signature.parameters.len() as u64, "parameter");
        return Err(refusal(format!(
            "it has {own}, and the kernel {}",
            kernel.args.len()
        )));
    }
    let mut members = Vec::new();
    for (index, parameter) in signature.parameters.iter().enumerate() {
        let name = parameter.name.clone();
        let found = parameter.laid_out().ok();
        if let Some(misfit) = found
            .as_ref()
            .and_then(|found| misfit(kernel, index, found))
        {
            let label = name.unwrap_or_else(|| format!("parameter {index}"));
            return Err(refusal(format!("for {label}, {misfit}")));
        }
        members.push(Member {
            name,
            type_name: Some(parameter.type_name().into()),
            ..found.map(|found| found.member).unwrap_or_default()
        });
    }
    Ok(members)
}

/// A member for each argument, if each has one in its very place and the others are padding.
fn fit_packed_struct(packed: &Definition, kernel: &Kernel) -> Option<Vec<Member>> {
    let mut members = packed.laid_out().ok()?.member.members.into_iter();
    let mut fitted = Vec::new();
    for (index, arg) in kernel.args.iter().enumerate() {
        let (slot, _) = whole_slot(kernel, index)?;
        let member =
            members.find(|member| member.offset >= slot.offset || !suggests_padding(member))?;
        if member.offset != slot.offset || member.size != arg.size || has_other_kind(arg, &member) {
            return None;
        }
        fitted.push(member);
    }
    members
        .all(|rest| suggests_padding(&rest))
        .then_some(fitted)
}

/// The slot that holds all of an argument, and where the slot before it ends.
fn whole_slot(kernel: &Kernel, index: usize) -> Option<(&Slot, u64)> {
    let slots = &kernel.payload.as_ref()?.slots;
    let is_whole = |slot: &Slot| {
        slot.arg == Some(index) && slot.implicit.is_none() && slot.source_offset.is_none()
    };
    let place = slots.iter().position(is_whole)?;
    let previous = slots[..place].last();
    Some((
        &slots[place],
        previous.map_or(0, |slot| slot.offset.saturating_add(slot.size)),
    ))
}

/// What the file records against this type for the argument, if anything.
fn misfit(kernel: &Kernel, index: usize, found: &LaidOut) -> Option<String> {
    let arg = &kernel.args[index];
    let member = &found.member;
    let is_value = arg.kind.is_none_or(|kind| kind == ArgKind::Value);
    if let (Some(own), Some(built)) = (member.size, arg.size)
        && own != built
        && is_value
    {
        return Some(format!(
            "the GPU has {} and the text {own}",
            counted(built, "byte")
        ));
    }
    if has_other_kind(arg, member) {
        return Some("the GPU has another type".into());
    }
    let (slot, previous_end) = whole_slot(kernel, index).filter(|_| !member.members.is_empty())?;
    let is_aligned = slot.offset.is_multiple_of(found.align.min(SURE_ALIGN));
    let is_gap_needed = slot.offset.saturating_sub(previous_end) < found.align;
    (!is_aligned || !is_gap_needed).then(|| {
        format!(
            "an alignment of {} would not put it at offset {}",
            found.align, slot.offset
        )
    })
}

/// Whether one side has a float, or an address, where the other surely has none.
fn has_other_kind(arg: &Arg, member: &Member) -> bool {
    let Some(own) = member.scalar else {
        return false;
    };
    let is_float = |scalar: Scalar| scalar.kind == ScalarKind::Float;
    match arg.scalar.filter(|built| built.kind != ScalarKind::Bits) {
        Some(built) => is_float(built) != is_float(own),
        None => arg.kind == Some(ArgKind::Pointer) && is_float(own),
    }
}

/// The constant bank that holds the payload lists the parameters too.
fn rename_in_bank(kernel: &mut Kernel) {
    let bank = kernel.payload.as_ref().and_then(|payload| payload.bank);
    let named = parameters::as_members(kernel);
    let buffers = kernel.constant_buffers.iter_mut();
    for buffer in buffers.filter(|buffer| bank.is_some() && buffer.bank() == bank) {
        for member in &mut buffer.members {
            let place = named.binary_search_by_key(&member.offset, |parameter| parameter.offset);
            if let Ok(index) = place
                && named[index] != *member
            {
                *member = named[index].clone();
                mark(&mut member.note);
                buffer.user_names.clone_from(&kernel.user_names);
            }
        }
    }
}
