//! The preprocessor's directives: conditions, definitions and `#pragma pack`. No file is included.

use std::rc::Rc;

use indexmap::IndexSet;

use super::lexer::{self, Token, error_at, is_word, spelled};
use super::library::{Libraries, lists};
use super::macros::{Macros, arguments};
use super::parser::Parser;
use super::{Abi, Dialect};
use crate::bytes::{Result, limits};

/// This token stands for a file that is not read, since within a struct it may add members.
pub const INCLUDE: &str = "#include";

const PREDEFINED: &str = "
#define __cplusplus 201703L
#define __align__(n) __attribute__((aligned(n)))
#define __builtin_align__(n) __attribute__((aligned(n)))
#define __device_builtin__
#define __launch_bounds__(...)
#define __cluster_dims__(...)
#define __maxnreg__(...)
#define __has_include(...) 1
#define CL_ALIGNED(n) __attribute__((aligned(n)))
#define XM_ALIGNED_STRUCT(n) struct alignas(n)
#define XM_ALIGNED_DATA(n) alignas(n)
";
const PREDEFINED_FOR_SYSTEM_V: &str = "
#define __GNUC__ 13
#define __linux__ 1
#define __x86_64__ 1
#define __LP64__ 1
";
const PREDEFINED_FOR_MSVC: &str = "
#define _MSC_VER 1940
#define _WIN32 1
#define _WIN64 1
#define _M_X64 100
";
/// The choice of an ABI says whether these are defined, so testing them assumes nothing.
const PLATFORM_MACROS: &str = "__GNUC__ __linux__ __x86_64__ __LP64__ _MSC_VER _WIN32 _WIN64 \
    _M_X64 __APPLE__ __CUDA_ARCH__ __HIP_DEVICE_COMPILE__ __STDC_VERSION__ static_assert \
    __i386__ __arm__ __aarch64__ _M_IX86 _M_ARM _M_ARM64 _M_ARM64EC";

pub struct Preprocessed {
    pub tokens: Vec<Token>,
    pub libraries: Libraries,
    /// The macros that a condition tests and the text does not define.
    pub undefined: Vec<String>,
}

/// An `#if` whose `#endif` is yet to come.
struct Condition {
    line: u32,
    is_active: bool,
    /// No later branch can be taken.
    is_settled: bool,
    /// The macros that it tests and the text does not define.
    undefined: Vec<Rc<str>>,
}

struct Preprocessor {
    abi: Abi,
    macros: Macros,
    conditions: Vec<Condition>,
    pack: Option<u8>,
    /// What `#pragma pack(push)` has saved, each with its label.
    pushed: Vec<(Option<Rc<str>>, Option<u8>)>,
    /// Those that the condition being evaluated has missed.
    missed: Vec<Rc<str>>,
    /// Those that were missed by a condition around anything that could change a layout.
    undefined: IndexSet<Rc<str>>,
    libraries: Libraries,
    output: Vec<Token>,
}

pub fn preprocess(text: &str, abi: Abi) -> Result<Preprocessed> {
    let mut preprocessor = Preprocessor {
        abi,
        macros: Macros::new(),
        conditions: Vec::new(),
        pack: None,
        pushed: Vec::new(),
        missed: Vec::new(),
        undefined: IndexSet::new(),
        libraries: Libraries::default(),
        output: Vec::new(),
    };
    let of_platform = match abi {
        Abi::SystemV => PREDEFINED_FOR_SYSTEM_V,
        Abi::Msvc => PREDEFINED_FOR_MSVC,
    };
    for text in [PREDEFINED, of_platform, text] {
        preprocessor.read(&lexer::tokens(text)?)?;
    }
    if let Some(open) = preprocessor.conditions.last() {
        return Err(error_at(open.line, "this #if lacks its #endif"));
    }
    // GLM has aligned types only with MSVC's language extensions or with SIMD.
    let is_defined = |name| preprocessor.macros.is_defined(name);
    preprocessor.libraries.aligns_glm = is_defined("GLM_FORCE_DEFAULT_ALIGNED_GENTYPES")
        && (abi == Abi::Msvc || is_defined("GLM_FORCE_INTRINSICS"));
    // A macro that is tested, then defined and never used, is an include guard.
    let undefined = preprocessor.undefined.iter();
    let undefined = undefined.filter(|name| !preprocessor.macros.is_unused(name));
    Ok(Preprocessed {
        undefined: undefined.map(|name| name.to_string()).collect(),
        tokens: preprocessor.output,
        libraries: preprocessor.libraries,
    })
}

fn may_change_layout(line: &[Token]) -> bool {
    match line {
        [hash, name, rest @ ..] if hash.is("#") => {
            name.is("define") || name.is("undef") || spelled(rest).contains("pack")
        }
        _ => true,
    }
}

impl Preprocessor {
    fn is_active(&self) -> bool {
        self.conditions.last().is_none_or(|open| open.is_active)
    }

    fn read(&mut self, tokens: &[Token]) -> Result<()> {
        let mut code = Vec::new();
        for line in tokens.chunk_by(|_, next| !next.starts_line) {
            if may_change_layout(line) {
                self.note_dependence();
            }
            match line {
                [hash, directive @ ..] if hash.is("#") => {
                    self.emit(&std::mem::take(&mut code))?;
                    if let Some((name, rest)) = directive.split_first() {
                        self.directive(name, rest)?;
                    }
                }
                _ if self.is_active() => code.extend_from_slice(line),
                _ => {}
            }
        }
        self.emit(&code)
    }

    /// The conditions around the current line prove to matter, whether or not they hold.
    fn note_dependence(&mut self) {
        for condition in &mut self.conditions {
            self.undefined.extend(condition.undefined.drain(..));
        }
    }

    fn emit(&mut self, code: &[Token]) -> Result<()> {
        let expanded = self.macros.expand(code)?;
        let mut tokens = expanded.as_slice();
        while let Some((token, rest)) = tokens.split_first() {
            tokens = rest;
            if !token.is("_Pragma") && !token.is("__pragma") {
                let pack = self.pack;
                self.output.push(Token {
                    pack,
                    ..token.clone()
                });
                continue;
            }
            let malformed = || error_at(token.line, "a pragma needs its parentheses");
            let (lists, after) = arguments(rest).ok_or_else(malformed)?;
            let pragma = lexer::tokens(spelled(&lists.concat()).trim_matches('"'))?;
            self.pragma(&pragma, token.line)?;
            tokens = after;
        }
        Ok(())
    }

    fn directive(&mut self, name: &Token, rest: &[Token]) -> Result<()> {
        match &*name.text {
            "if" | "ifdef" | "ifndef" => {
                let is_shallow = limits::TYPE_DEPTH.check(self.conditions.len() as u64);
                is_shallow.map_err(|error| error_at(name.line, error))?;
                self.conditions.push(Condition {
                    line: name.line,
                    is_active: false,
                    is_settled: !self.is_active(),
                    undefined: Vec::new(),
                });
                return self.branch(name, rest);
            }
            "elif" | "elifdef" | "elifndef" | "else" | "endif" => return self.branch(name, rest),
            _ if !self.is_active() => {}
            "define" => self.macros.define(rest),
            "undef" => self.macros.undefine(&spelled(rest)),
            "include" => self.include(&spelled(rest).to_lowercase(), name)?,
            "pragma" => self.pragma(rest, name.line)?,
            _ => {}
        }
        Ok(())
    }

    fn branch(&mut self, name: &Token, rest: &[Token]) -> Result<()> {
        let stray = || error_at(name.line, format_args!("this #{} has no #if", name.text));
        let mut condition = self.conditions.pop().ok_or_else(stray)?;
        condition.is_active = match &*name.text {
            "endif" => return Ok(()),
            _ if condition.is_settled => false,
            "else" => true,
            "ifdef" | "elifdef" => self.is_defined(&spelled(rest)),
            "ifndef" | "elifndef" => !self.is_defined(&spelled(rest)),
            _ => self.holds(rest, name)?,
        };
        condition.is_settled |= condition.is_active;
        condition.undefined.append(&mut self.missed);
        self.conditions.push(condition);
        Ok(())
    }

    fn is_defined(&mut self, name: &str) -> bool {
        let is_defined = self.macros.is_defined(name);
        if !is_defined && !lists(PLATFORM_MACROS, name) {
            self.missed.push(name.into());
        }
        is_defined
    }

    /// Evaluates the condition of an `#if`, where an unknown name counts as 0.
    fn holds(&mut self, condition: &[Token], directive: &Token) -> Result<bool> {
        let mut resolved = Vec::new();
        let mut is_asked = false;
        for token in condition {
            if token.is("defined") {
                is_asked = true;
            } else if is_asked && is_word(&token.text) {
                is_asked = false;
                let answer = if self.is_defined(&token.text) {
                    "1"
                } else {
                    "0"
                };
                resolved.push(token.with_text(answer));
            } else {
                resolved.push(token.clone());
            }
        }
        let expanded = self.macros.expand(&resolved)?;
        let mut numbers = vec![directive.with_text("(")];
        let mut tokens = expanded.as_slice();
        while let Some((token, rest)) = tokens.split_first() {
            tokens = rest;
            if is_word(&token.text) && !token.is("true") && !token.is("false") {
                self.is_defined(&token.text);
                numbers.push(token.with_text("0"));
                if rest.first().is_some_and(|next| next.is("(")) {
                    tokens = arguments(rest).map_or(&[], |(_, after)| after);
                }
            } else {
                numbers.push(token.clone());
            }
        }
        numbers.push(directive.with_text(")"));
        let mut parser = Parser::new(self.abi, Dialect::Cpp, Libraries::default());
        Ok(parser.read(numbers, Parser::constant)?.number != 0)
    }

    /// Windows' headers `pshpack4.h` and `poppack.h` stand for pragmas.
    fn include(&mut self, file: &str, directive: &Token) -> Result<()> {
        let file = file.trim_matches(['<', '>', '"']).trim_end_matches(".h");
        self.libraries.has_hip |= file.starts_with("hip/");
        self.libraries.has_cuda |= file.starts_with("cuda") || file == "vector_types";
        let pragma = match file.strip_prefix("pshpack") {
            Some(bytes) => format!("pack(push, {bytes})"),
            None if file == "poppack" => "pack(pop)".into(),
            None => {
                self.output.push(directive.with_text(INCLUDE));
                return Ok(());
            }
        };
        self.pragma(&lexer::tokens(&pragma)?, directive.line)
    }

    fn pragma(&mut self, tokens: &[Token], line: u32) -> Result<()> {
        let Some((name, rest)) = tokens.split_first() else {
            return Ok(());
        };
        if name.is("ms_struct") {
            return Err(error_at(
                line,
                "#pragma ms_struct is not read. Choose MSVC's layout",
            ));
        }
        if !name.is("pack") {
            return Ok(());
        }
        let malformed = || error_at(line, "#pragma pack takes (push, N), (pop), (N) or ()");
        let expanded = self.macros.expand(rest)?;
        let (lists, _) = arguments(&expanded).ok_or_else(malformed)?;
        let words: Vec<_> = lists.into_iter().map(spelled).collect();
        let label = words.get(1).filter(|word| is_word(word));
        let label: Option<Rc<str>> = label.map(|word| word.as_str().into());
        match words.first().map_or("", String::as_str) {
            "" => self.pack = None,
            "push" => self.pushed.push((label, self.pack)),
            "pop" => {
                while let Some((pushed_label, pack)) = self.pushed.pop() {
                    self.pack = pack;
                    if label.is_none() || label == pushed_label {
                        break;
                    }
                }
            }
            "show" => {}
            word if is_word(word) => return Err(malformed()),
            _ => {}
        }
        if let Some(bytes) = words
            .last()
            .filter(|word| !word.is_empty() && !is_word(word))
        {
            let bytes = bytes
                .parse()
                .ok()
                .filter(|bytes| [1, 2, 4, 8, 16].contains(bytes));
            let wrong = || error_at(line, "#pragma pack takes 1, 2, 4, 8 or 16");
            self.pack = Some(bytes.ok_or_else(wrong)?);
        }
        Ok(())
    }
}
