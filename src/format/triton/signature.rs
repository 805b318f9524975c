//! The kernel's parameters, from the line of a `.ttir` file that declares it:
//! `tt.func public @scale(%data: !tt.ptr<f32> {tt.divisibility = 16 : i32} loc("data"(#loc)), …)`.

use encoding_rs::UTF_8;
use serde::{Deserialize, Serialize};

use super::launch::{POINTER_BYTES, SCRATCH_BUFFERS};
use crate::bytes::{Error, Result, limits};
use crate::format::names::add_parameters;
use crate::model::{Member, Module, NameOrigin, Scalar, ScalarKind};
use crate::text::{counted, shortened};

/// Triton's IR does not say whether an integer has a sign.
const NUMBERS: [(&str, ScalarKind, u8); 9] = [
    ("i1", ScalarKind::Bool, 1),
    ("i8", ScalarKind::Signed, 1),
    ("i16", ScalarKind::Signed, 2),
    ("i32", ScalarKind::Signed, 4),
    ("i64", ScalarKind::Signed, 8),
    ("f16", ScalarKind::Float, 2),
    ("bf16", ScalarKind::Float, 2),
    ("f32", ScalarKind::Float, 4),
    ("f64", ScalarKind::Float, 8),
];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signature {
    kernel: String,
    parameters: Vec<Parameter>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Parameter {
    /// Older versions of Triton only number them.
    name: Option<String>,
    type_name: String,
}

impl Signature {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let (text, _, _) = UTF_8.decode(bytes);
        let unread = || Error::damaged("it has no whole line that starts with tt.func public");
        let (_, declaration) = text.split_once("tt.func public @").ok_or_else(unread)?;
        let (kernel, list) = declaration.split_once('(').ok_or_else(unread)?;
        let (list, _) = until(list, ')').ok_or_else(unread)?;
        let mut parameters = Vec::new();
        let mut rest = list.trim();
        while !rest.is_empty() {
            let (parameter, after) = until(rest, ',').unwrap_or((rest, ""));
            parameters.push(Parameter::parse(parameter).ok_or_else(unread)?);
            limits::ARGUMENTS.check(parameters.len() as u64)?;
            rest = after;
        }
        Ok(Self {
            kernel: shortened(kernel.trim_matches('"')),
            parameters,
        })
    }

    pub fn apply(&self, module: &mut Module) -> Result<()> {
        let mut kernels = module.kernels.iter_mut();
        let kernel = kernels.find(|kernel| shortened(&kernel.name) == self.kernel);
        let kernel = kernel
            .ok_or_else(|| Error::damaged(format_args!("it is for the kernel {}", self.kernel)))?;
        let appended = kernel.args.get(self.parameters.len()..);
        let is_scratch_alone = appended.is_some_and(|appended| {
            appended.len() <= SCRATCH_BUFFERS.len()
                && appended.iter().all(|arg| arg.size == Some(POINTER_BYTES))
        });
        if !is_scratch_alone {
            let own = counted(self.parameters.len() as u64, "parameter");
            let built = kernel.args.len();
            return Err(Error::damaged(format_args!(
                "it has {own}, and the kernel {built}"
            )));
        }
        let members: Vec<_> = self.parameters.iter().map(Parameter::member).collect();
        for (index, (member, arg)) in members.iter().zip(&kernel.args).enumerate() {
            if member.size.is_some() && member.size != arg.size {
                return Err(Error::damaged(format_args!(
                    "its parameter {index} has another size than the kernel's"
                )));
            }
        }
        add_parameters(kernel, members, NameOrigin::TritonIr);
        Ok(())
    }
}

impl Parameter {
    fn parse(text: &str) -> Option<Self> {
        let (value, rest) = text.trim().strip_prefix('%')?.split_once(": ")?;
        let (type_name, rest) = until(rest, ' ').unwrap_or((rest, ""));
        // A value's name can be changed to make it unique, but its location keeps the source's.
        let located = rest
            .split_once("loc(\"")
            .and_then(|(_, name)| name.split_once('"'));
        let located = located.filter(|(_, after)| !after.starts_with(':'));
        let is_numbered = value
            .strip_prefix("arg")
            .is_some_and(|number| number.parse::<u32>().is_ok());
        let name = located
            .map(|(name, _)| name)
            .or((!is_numbered).then_some(value));
        Some(Self {
            name: name.map(shortened),
            type_name: shortened(type_name),
        })
    }

    fn member(&self) -> Member {
        let pointee = self.type_name.strip_prefix("!tt.ptr<");
        let pointee = pointee.and_then(|rest| rest.split([',', '>']).next());
        let known = NUMBERS.iter().find(|(name, ..)| *name == self.type_name);
        let number = match pointee {
            Some(_) => Some((ScalarKind::Pointer, POINTER_BYTES as u8)),
            None => known.map(|&(_, kind, size)| (kind, size)),
        };
        Member {
            name: self.name.clone(),
            type_name: Some(match pointee {
                Some(pointee) => format!("{pointee} *"),
                None => self.type_name.trim_start_matches("!tt.").into(),
            }),
            size: number.map(|(_, size)| size.into()),
            scalar: number.map(|(kind, size)| Scalar {
                kind,
                size,
                components: 1,
            }),
            ..Member::default()
        }
    }
}

/// Splits at the first such mark that is neither in brackets nor in quotes.
fn until(text: &str, mark: char) -> Option<(&str, &str)> {
    let mut depth = 0_usize;
    let mut is_quoted = false;
    for (index, letter) in text.char_indices() {
        match letter {
            '"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            _ if depth == 0 && letter == mark => {
                return Some((text.get(..index)?, text.get(index + 1..)?));
            }
            '(' | '<' | '{' | '[' => depth += 1,
            ')' | '>' | '}' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    None
}
