//! CUTLASS launches every kernel through the same few functions, so what a kernel is shows only in
//! their argument: `cutlass::device_kernel<flash::enable_sm90_or_later<flash::FlashAttnFwd<…>>>`.

use std::ops::Range;

const ENTRY_POINTS: [&str; 3] = ["device_kernel", "Kernel", "Kernel2"];
/// Libraries that bundle CUTLASS add to its namespace's name.
const NAMESPACE_START: &str = "cutlass";
/// Such a class only compiles its argument out for other targets.
const GUARD_START: &str = "enable_";

/// The part of a demangled name that says what the kernel is. For most, that is all of it.
pub fn core_of(name: &str) -> Range<usize> {
    let is_entry_point = |function: &str| ENTRY_POINTS.contains(&function);
    let is_guard = |class: &str| class.starts_with(GUARD_START);
    let whole = 0..name.len();
    if !name.starts_with(NAMESPACE_START) {
        return whole;
    }
    match only_argument(name, whole.clone(), is_entry_point) {
        Some(class) => only_argument(name, class.clone(), is_guard).unwrap_or(class),
        None => whole,
    }
}

/// The `B<…>` of `a::A<B<…>>`, if `A` is a wrapper and has no other argument.
fn only_argument(
    name: &str,
    within: Range<usize>,
    is_wrapper: impl Fn(&str) -> bool,
) -> Option<Range<usize>> {
    let (outer, rest) = name[within.clone()].split_once('<')?;
    let argument = rest.strip_suffix('>')?.trim_end();
    let mut depth = 0;
    for byte in argument.bytes() {
        depth += i32::from(byte == b'<') - i32::from(byte == b'>');
        if depth < 0 || (depth == 0 && byte == b',') {
            return None;
        }
    }
    let start = within.start + outer.len() + "<".len();
    let is_wrapped = !argument.is_empty() && is_wrapper(outer.rsplit("::").next()?);
    is_wrapped.then_some(start..start + argument.len())
}
