//! Each kernel's arguments and buffers, for a terminal.

use std::fmt::Write;

use itertools::Itertools;

use crate::answers::code::{UsedRow, Uses, lacking_sentence};
use crate::answers::findings::statements;
use crate::answers::layout::{ByteMap, Field};
use crate::arch::gpu::Gpu;
use crate::arch::spirv::is_for_opengl;
use crate::model::demangle::Demangled;
use crate::model::{BindPoint, Binding, Buffer, Kernel, Module, RemarkKind, Uniform, path_text};
use crate::text::{listed, printable};

/// Longer names push the rest of their line aside and do not widen the column.
const WIDEST_COLUMN: usize = 40;
const MOST_USERS_NAMED: usize = 8;

pub(super) fn write_module(module: &Module, out: &mut Vec<u8>) {
    let mut text = String::new();
    write_line(&mut text, 0, "");
    write_line(&mut text, 0, &heading(module));
    for (index, kernel) in module.kernels.iter().enumerate() {
        write_line(&mut text, 0, "");
        write_kernel(&mut text, module, index, kernel);
    }
    for buffer in &module.constant_buffers {
        write_line(&mut text, 0, "");
        // Where entry points share a block, each reads its own part of it.
        write_buffer(&mut text, buffer, module.kernels.iter().exactly_one().ok());
        if let Some(users) = &buffer.used_by {
            write_users(&mut text, module, users);
        }
    }
    write_list(
        &mut text,
        "bindings",
        module.bindings.iter().map(binding_line),
    );
    write_list(
        &mut text,
        "uniforms",
        module.uniforms.iter().map(uniform_line),
    );
    if let Some(root) = &module.root_signature {
        let lines = root.entries().map(|entry| {
            format!(
                "{}  {}  visible to {}",
                entry.source,
                entry.registers(),
                entry.visibility
            )
        });
        let title = format!("root signature {}", root.version);
        write_list(&mut text, &title, lines.collect_vec().into_iter());
    }
    let needs = module.device_needs.iter();
    let needs = needs.map(|need| format!("{}: {}", need.feature, need.query));
    write_list(&mut text, "needs", needs);
    out.extend(text.bytes());
}

fn heading(module: &Module) -> String {
    let path = path_text(&module.path);
    let mut parts = vec![module.format.title()];
    parts.extend(is_for_opengl(module).then_some("for OpenGL"));
    parts.extend(module.target.as_deref());
    parts.extend(module.label.as_deref());
    if !path.is_empty() {
        parts.push(&path);
    }
    format!("== {}", parts.join(", "))
}

fn write_kernel(text: &mut String, module: &Module, index: usize, kernel: &Kernel) {
    match Demangled::of(&kernel.name) {
        Some(name) => write_line(text, 0, &name.signature),
        None => write_line(text, 0, &kernel.name),
    }
    for (finding, sentence) in statements(module, Some((index, kernel))) {
        write_line(text, 1, &format!("{}: {sentence}", finding.level()));
    }
    for remark in kernel.remarks.iter().chain(&module.remarks) {
        if remark.kind == RemarkKind::Note {
            write_line(text, 1, &remark.text);
        }
    }
    write_uses(text, module, kernel);
    let arguments = ByteMap::of_arguments(kernel);
    if kernel.args_unread {
        write_line(text, 1, "its arguments are not read");
    } else if arguments.fields.is_empty() {
        write_line(text, 1, "no arguments");
    } else {
        let title = match &kernel.payload {
            Some(payload) if payload.predicted => "arguments, predicted",
            Some(_) => "arguments",
            None => "arguments, which the driver places",
        };
        write_map(text, title, &arguments);
        if let Some(names) = &kernel.user_names {
            write_line(text, 2, &names.note);
        }
    }
    if let Some(payload) = &kernel.thread_payload {
        let map = ByteMap::of_payload(payload, &kernel.args);
        write_map(text, "for each thread", &map);
    }
    for buffer in &kernel.constant_buffers {
        write_buffer(text, buffer, Some(kernel));
    }
}

fn write_uses(text: &mut String, module: &Module, kernel: &Kernel) {
    if let Some(reason) = &kernel.code_unread {
        write_line(text, 1, reason);
    }
    let Some(code) = &kernel.code else { return };
    let rows = UsedRow::of_code(module.vendor(), code)
        .map(|(row, count)| format!("{} ({count})", row.capability.name))
        .join(", ");
    if !rows.is_empty() {
        write_line(text, 1, &format!("uses {rows}"));
    }
    if let Some(reason) = &code.partial {
        write_line(text, 1, &format!("It may use more. {reason}"));
    }
    let uses = Uses::of_code(module.vendor(), code);
    if let Some(sentence) = Gpu::of_module(module).and_then(|own| lacking_sentence(uses, own, None))
    {
        write_line(text, 1, &sentence);
    }
}

fn write_buffer(text: &mut String, buffer: &Buffer, reader: Option<&Kernel>) {
    write_map(
        text,
        &buffer.description(),
        &ByteMap::of_buffer_read_by(buffer, reader),
    );
    if let Some(note) = buffer
        .note
        .as_ref()
        .filter(|_| buffer.register_class.is_some())
    {
        write_line(text, 2, note);
    }
    if let Some(names) = &buffer.user_names {
        write_line(text, 2, &names.note);
    }
}

/// Says which entry points use a shader's block, since not all of them do.
fn write_users(text: &mut String, module: &Module, users: &[usize]) {
    if module.bindings.is_empty() && module.spirv_version.is_none()
        || users.len() == module.kernels.len()
    {
        return;
    }
    let kernels = users.iter().filter_map(|&user| module.kernels.get(user));
    let names: Vec<_> = kernels.map(|kernel| kernel.name.as_str()).collect();
    let users = match names.len() {
        0 => "no entry point".into(),
        1..=MOST_USERS_NAMED => listed(&names),
        count => format!("{count} entry points"),
    };
    write_line(text, 2, &format!("used by {users}"));
}

fn write_list(text: &mut String, title: &str, lines: impl ExactSizeIterator<Item = String>) {
    if lines.len() > 0 {
        write_line(text, 0, "");
        write_line(text, 1, title);
    }
    for line in lines {
        write_line(text, 2, &line);
    }
}

fn binding_line(binding: &Binding) -> String {
    let declared = declaration(binding.type_name.as_deref(), binding.name.as_deref());
    let kind = binding.description();
    let point = binding
        .point()
        .map_or("no register".into(), BindPoint::short);
    // Vulkan's types spell their arrays.
    let array = match binding.count {
        _ if binding.type_name.is_some() || binding.register_class.is_none() => String::new(),
        Some(1) => String::new(),
        Some(count) => format!("[{count}]"),
        None => "[]".into(),
    };
    format!("{point}  {kind}  {declared}{array}")
}

fn uniform_line(uniform: &Uniform) -> String {
    let declared = declaration(uniform.type_name.as_deref(), uniform.name.as_deref());
    match uniform.location {
        Some(location) => format!("location {location}  {declared}"),
        None => format!("no location  {declared}"),
    }
}

fn declaration(type_name: Option<&str>, name: Option<&str>) -> String {
    type_name.into_iter().chain(name).dedup().join(" ")
}

fn write_line(text: &mut String, depth: usize, content: &str) {
    let indent = "  ".repeat(depth);
    writeln!(text, "{indent}{}", printable(content.trim_end())).ok();
}

fn write_map(text: &mut String, title: &str, map: &ByteMap) {
    match map.summary() {
        Some(summary) => write_line(text, 1, &format!("{title}: {summary}")),
        None => write_line(text, 1, title),
    }
    let rows: Vec<_> = map.fields.iter().map(|field| cells(map, field)).collect();
    let [offset_width, bank_width, size_width, name_width, type_width] =
        std::array::from_fn(|column| {
            let widest = rows.iter().map(|row| row[column].len()).max();
            widest.unwrap_or(0).min(WIDEST_COLUMN)
        });
    for (row, note) in rows.iter().zip(map.notes_with_uses()) {
        let [offset, bank, size, name, type_name] = row;
        let line = format!(
            "{offset:>offset_width$} {bank:bank_width$} {size:>size_width$}  \
             {name:name_width$}  {type_name:type_width$}  {note}"
        );
        write_line(text, 2, &line);
    }
    if let Some(doubt) = map.doubt() {
        write_line(text, 2, &doubt);
    }
}

/// The cells of a field's row that are aligned in columns.
fn cells(map: &ByteMap, field: &Field) -> [String; 5] {
    let offset = field
        .offset
        .map_or("-".into(), |offset| map.offset_text(offset));
    let bank = field.offset.and_then(|offset| map.bank_text(offset));
    let size = field.size.map_or("-".into(), |size| size.to_string());
    let name = format!("{}{}", "  ".repeat(field.depth), field.name);
    [
        offset,
        bank.unwrap_or_default(),
        size,
        name,
        field.type_name.clone(),
    ]
}
