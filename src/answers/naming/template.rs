//! The template that a name is an instance of.

use std::fmt;
use std::hash::{Hash, Hasher};

use itertools::Itertools;
use rustc_hash::FxHasher;

use super::words::{ANONYMOUS, is_filler, top_level_parts};
use super::wrapper::core_of;

/// Generators such as Tensile and cuBLAS's write their parameters into the name, as in
/// `sm90_xmma_gemm_f16f16_tn_n`. A name of this many words is taken to be such an instance.
const LEAST_GENERATED_WORDS: usize = 5;
/// Generated names that share this many first words are one family.
const FAMILY_WORDS: usize = 3;
/// As in `CUB_200700_NS`. Fewer digits may be an architecture, as in `SM100`.
const LEAST_VERSION_DIGITS: usize = 5;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TemplateName {
    /// For a family, the start that its names share.
    pub function: String,
    /// Without the parts that are anonymous or only carry a version.
    pub namespace: String,
    pub(super) form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Form {
    Plain,
    /// A C++ template, or the lambdas of one function.
    Template,
    /// Generated names with a common start.
    Family,
}

impl TemplateName {
    /// `name` is demangled, and has no return type or parameters.
    pub fn of(name: &str) -> Self {
        let name = &name[core_of(name)];
        let parts = top_level_parts(name).filter(|part| *part != ANONYMOUS);
        let mut form = Form::Plain;
        let mut identifiers = Vec::new();
        for part in parts {
            let identifier = part.split(['<', '(', '{']).next().unwrap_or(part);
            if identifier != part {
                form = Form::Template;
            }
            if !is_filler(identifier) {
                identifiers.push(identifier);
            }
        }
        let mut function = identifiers.pop().unwrap_or(name);
        if form == Form::Plain
            && let Some(start) = family_start(function)
        {
            function = start;
            form = Form::Family;
        }
        identifiers.retain(|part| !is_version(part));
        Self {
            function: function.into(),
            namespace: identifiers.join("::"),
            form,
        }
    }

    /// For a name that is no C++, and so may hold any sign.
    pub fn of_file(name: &str) -> Self {
        let start = family_start(name);
        Self {
            function: start.unwrap_or(name).into(),
            namespace: String::new(),
            form: start.map_or(Form::Plain, |_| Form::Family),
        }
    }

    pub fn is_family(&self) -> bool {
        self.form == Form::Family
    }

    /// What stands for the arguments.
    pub fn wildcard(&self) -> &'static str {
        match self.form {
            Form::Plain => "",
            Form::Template => "<…>",
            Form::Family => "*",
        }
    }

    /// Where the function ends in the name of one of its instances.
    pub fn end_in(&self, name: &str) -> usize {
        let core = core_of(name);
        let mut start = core.start;
        let mut end = core.end;
        for part in top_level_parts(&name[core]) {
            if part.starts_with(&self.function) {
                end = start + self.function.len();
            }
            start += part.len() + "::".len();
        }
        end
    }
}

/// Such as `at::native::reduce_kernel<…>` or `sm90_xmma_gemm_*`.
impl fmt::Display for TemplateName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.namespace.is_empty() {
            write!(out, "{}::", self.namespace)?;
        }
        write!(out, "{}{}", self.function, self.wildcard())
    }
}

fn family_start(name: &str) -> Option<&str> {
    // A name that is still mangled has underscores for other reasons.
    if name.starts_with("_Z") {
        return None;
    }
    let word_starts = name
        .bytes()
        .tuple_windows()
        .positions(|(last, next)| last == b'_' && next != b'_');
    let separators: Vec<_> = word_starts.filter(|&position| position > 1).collect();
    let is_generated = separators.len() + 1 >= LEAST_GENERATED_WORDS;
    // Names that people write have as many words, but rarely a number.
    let has_number = name.contains(|letter: char| letter.is_ascii_digit());
    (is_generated && has_number).then(|| &name[..=separators[FAMILY_WORDS - 1]])
}

/// Whether a namespace only carries a version or a list of targets, as `CUB_200700_500_520_NS`,
/// `_V_300001_SM_900`, `_V1` and `__4` do.
pub(super) fn is_version(part: &str) -> bool {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let is_inline_namespace = ["_V", "__"]
        .iter()
        .any(|start| part.strip_prefix(start).is_some_and(is_digits));
    let is_macro_made = part
        .bytes()
        .all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'));
    let has_release = || {
        part.split('_')
            .any(|word| word.len() >= LEAST_VERSION_DIGITS && is_digits(word))
    };
    is_inline_namespace || (is_macro_made && has_release())
}

/// The first of a name's own namespaces that only carries a version.
pub fn version_in(name: &str) -> Option<&str> {
    top_level_parts(name).find(|part| is_version(part))
}

/// A hash of a demangled name that stays the same when only a library's version changes.
pub fn version_free_hash(name: &str) -> u64 {
    let mut hasher = FxHasher::default();
    let (namespaces, last) = name.rsplit_once("::").unwrap_or(("", name));
    for part in namespaces.split("::").filter(|part| !is_version(part)) {
        part.hash(&mut hasher);
    }
    last.hash(&mut hasher);
    hasher.finish()
}
