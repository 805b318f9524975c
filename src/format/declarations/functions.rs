//! Functions. Methods are passed over, and a kernel's parameters are read as a struct.

use super::attributes::introduces_attribute;
use super::lexer::{is_word, looks_like_macro};
use super::library::lists;
use super::parser::Parser;
use super::records::OpenRecord;
use super::specifiers::TAG_WORDS;
use super::{DefinitionKind, Dialect, Parameter};
use crate::bytes::Result;

const FUNCTION_MACRO_WORDS: [&str; 6] = ["HOST", "DEVICE", "INLINE", "FUNC", "API", "EXPORT"];
const AFTER_PARAMETERS: &str =
    "; { : = & && -> [ const volatile noexcept throw try override final requires";

impl Parser {
    /// Where the parameter list is, if the next statement declares a function.
    pub fn parameters_position(&self, is_in_struct: bool) -> Option<usize> {
        let mut index = self.position;
        let mut angles = 0_usize;
        let mut is_operator = false;
        let mut may_define_type = false;
        loop {
            let previous = self.text_at(index.wrapping_sub(1));
            let is_argument = introduces_attribute(previous) || previous == "decltype";
            match self.text_at(index) {
                "" | ";" | "{" | "}" | ")" | "]" | "typedef" => return None,
                "operator" => is_operator = true,
                "(" if is_operator => return Some(index),
                _ if is_operator => {}
                "<" => angles += 1,
                ">" => angles = angles.saturating_sub(1),
                _ if angles > 0 => {}
                "(" if is_argument => {}
                "(" if !is_in_struct && self.is_macro_before_kernel(index) => {}
                "(" if self.opens_pointer(index) || may_define_type => return None,
                "(" => return Some(index).filter(|_| index > self.position),
                "=" | "," | ":" => return None,
                "[" if self.text_at(index + 1) != "[" => return None,
                // In `struct ALIGN(16) Light`, the parentheses are a macro's.
                _ if index > self.position => may_define_type = TAG_WORDS.contains(&previous),
                _ => {}
            }
            index = self.after(index);
        }
    }

    /// An unknown macro's call can stand before a kernel's name, as launch bounds do.
    fn is_macro_before_kernel(&self, parenthesis: usize) -> bool {
        let name = self.text_at(parenthesis.wrapping_sub(1));
        let next = self.text_at(self.after(parenthesis));
        let follows_void = self.text_at(parenthesis.wrapping_sub(2)) == "void";
        looks_like_macro(name)
            && (matches!(next, "__global__" | "void") || (follows_void && is_word(next)))
    }

    pub fn function(&mut self, parameters: usize, open: Option<&mut OpenRecord>) -> Result<()> {
        let start = self.position;
        match open {
            Some(open) => self.method(parameters, open)?,
            None => self.signature(parameters),
        }
        self.position = start;
        self.skip_statement();
        Ok(())
    }

    fn has_word_before(&self, end: usize, words: &[&str]) -> bool {
        (self.position..end).any(|index| words.contains(&self.text_at(index)))
    }

    /// A macro on a line of its own may stand for members, unless its name says what it does.
    fn starts_with_lone_macro(&mut self) -> bool {
        let word = self.peek();
        looks_like_macro(word)
            && self.is_last_in_line()
            && !self.starts_attribute()
            && !FUNCTION_MACRO_WORDS.iter().any(|part| word.contains(part))
            && !self.starts_type()
    }

    /// A macro's call looks much like a method, but may add members or align one.
    fn method(&mut self, parameters: usize, open: &mut OpenRecord) -> Result<()> {
        if self.has_word_before(parameters, &["virtual"]) {
            return Err(self.virtual_refusal());
        }
        if self.starts_with_lone_macro() {
            return Err(self.unknown_macro(self.position));
        }
        let name = self.text_at(parameters - 1);
        let is_operator = self.has_word_before(parameters, &["operator"]);
        let is_special = Some(name) == open.name.as_deref() || (is_operator && name == "=");
        let next = self.text_at(self.after(parameters));
        let is_followed_well =
            lists(AFTER_PARAMETERS, next) || introduces_attribute(next) || looks_like_macro(next);
        let has_return_type = parameters - 1 > self.position;
        let is_bare_call = looks_like_macro(name) && !matches!(next, "{" | "const");
        let is_method = has_return_type && is_followed_well && !is_bare_call;
        if !(is_special || is_operator || is_method) || self.dialect == Dialect::Planner {
            return Err(self.unknown_macro(parameters - 1));
        }
        let start = self.position;
        self.skip_statement();
        let is_defaulted = matches!(
            self.text_at(self.position.saturating_sub(2)),
            "default" | "delete"
        );
        open.record.is_elaborate |= is_special && !is_defaulted;
        self.position = start;
        Ok(())
    }

    /// Lists a function that could be a kernel, and so returns `void`.
    fn signature(&mut self, parameters: usize) {
        let name = self.text_at(parameters - 1);
        let is_method = self.text_at(parameters.wrapping_sub(2)) == "::";
        // A demangled name has no return type.
        let is_bare = parameters == self.position + 1 && !looks_like_macro(name);
        if !is_word(name) || is_method || !(is_bare || self.has_word_before(parameters, &["void"]))
        {
            return;
        }
        let mut open = OpenRecord::named(name);
        self.position = parameters;
        if let Err(error) = self.bracketed("(", |parser| parser.parameters(&mut open)) {
            open.parameters.clear();
            open.fail(error);
        }
        self.close(open, DefinitionKind::Signature).ok();
    }

    fn parameters(&mut self, open: &mut OpenRecord) -> Result<()> {
        if self.peek_second() == ")" {
            self.take("void");
        }
        while !self.is_at_end() {
            let specifiers = self.specifiers()?;
            let mut declarator = self.declarator(&specifiers)?;
            let own = &declarator.declared_type;
            let is_array_alias = own.layout.as_ref().is_ok_and(|layout| layout.is_c_array);
            if declarator.is_array || is_array_alias {
                declarator.declared_type = specifiers.base.pointer();
            }
            open.parameters.push(Parameter {
                name: declarator.name.as_deref().map(String::from),
                declared_type: declarator.declared_type.clone(),
            });
            open.add_member(declarator, None);
            self.skip_initializer();
            if !self.take(",") {
                break;
            }
        }
        Ok(())
    }
}
